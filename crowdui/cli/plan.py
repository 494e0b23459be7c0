"""`crowdui plan`."""

import warnings
from typing import Any

import click
from click.core import ParameterSource

import crowdui
from crowdui.base.errors import CrowdUIWarning
from crowdui.base.files import protect_inputs
from crowdui.base.money import CURRENCIES
from crowdui.cli.inputs import models_option
from crowdui.cli.messages import say
from crowdui.cli.options import design_arguments, design_options, finish_design, parse_recall
from crowdui.platforms import FEES


@click.command(short_help="Turn a budget or an accuracy target into a question, workers and costs.")
@click.argument("file", metavar="[DESIGN]", required=False, type=click.Path())
@click.option("--design", metavar="FILE", help="Another way to give DESIGN.")
@click.option("--items", type=int, help="How many items need a label.  [default: the study's, or those in --models]")
@models_option
@click.option("--gold", metavar="FILE", help="With --models: known labels (task,label) to check them on.")
@click.option("--budget", metavar="AMOUNT", help="The most to spend, in dollars, pounds or euros.")
@click.option("--accuracy", metavar="P", help="The accuracy to reach, like 0.95.")
@click.option(
    "--budget-for", type=click.Choice(["worst", "expected"]), default="worst", show_default=True, help="What must fit."
)
@click.option("--keep-question", is_flag=True, help="Try no other question. --choices and --family imply it.")
@design_options
@click.option("--base-pay", metavar="CENTS", help="For a sitting at the plain question.  [default: $12 an hour]")
@click.option("--items-per-worker", type=int, help="In a sitting or HIT, gold included.  [default: a study's, or 20]")
@click.option("--gold-share", metavar="SHARE", help="The share of gold.  [default: the least that makes looking pay]")
@click.option("--seconds", metavar="S", help="For one item at the plain question.  [default: a study's, or 9]")
@click.option("--reading-seconds", metavar="S", help="For the instructions.  [default: a study's, or 60]")
@click.option(
    "--extra-time",
    metavar="SHARE",
    default="0.15",
    show_default=True,
    help="How much longer a richer question takes, and again each time its choices double.",
)
@click.option(
    "--platform", metavar="NAME", default="prolific", show_default=True, help=f"Whose prices: {', '.join(FEES)}."
)
@click.option("--academic", is_flag=True, help="Use the platform's academic fee.")
@click.option("--fee", metavar="SHARE", help="The fee on all pay, like 0.2 or 20%.  [default: the platform's]")
@click.option("--min-wage", metavar="AMOUNT", help="The least base pay for an hour.  [default: the platform's]")
@click.option(
    "--currency",
    type=click.Choice(CURRENCIES, case_sensitive=False),
    help="[default: the design's]",
)
@click.option("--out", metavar="FILE", help="Where to save the chosen design.")
@click.pass_context
def command(context: click.Context, /, file: str | None, design: str | None, out: str | None, **options: Any) -> None:
    """Find the most accurate study that a budget buys, or the cheapest that reaches an accuracy.

    Describe the items and the workers with a DESIGN file or a study.toml, or with the options of `crowdui design`.

    \b
    crowdui plan --labels ok,defect --prior 0.9,0.1 --worker-accuracy 0.75 --items 2000 --budget 1500
    """

    from crowdui.study.sources import files_in, resolved

    if file and design:
        raise click.UsageError("Give the design once.")
    protect_inputs(
        [out], [*files_in(source := resolved(file or design)), *map(options.get, ("models", "gold", "labels_file"))]
    )
    given = {name for name in options if context.get_parameter_source(name) is not ParameterSource.DEFAULT}
    options["keep_question"] |= bool(given & {"choices", "family"})
    recall = parse_recall(options["recall"])
    result = crowdui.plan(_source(source, options, given - {"recall"}), recall=recall, **options)
    if result.questions and not out:
        say(result.summary())
    else:
        finish_design(result.design, result.summary(), out)


def _source(path: Any, options: dict[str, Any], given: set[str]) -> Any:
    """The design's file, or the design that the options describe. Those options are taken out either way."""
    if path:
        options.update(labels="", prior=None, labels_file=None)
    arguments = design_arguments(options)
    del arguments["recall"]  # a goal of the plan
    if path and (clash := given - options.keys()):
        raise click.UsageError(
            f"The design describes the items and the workers. Drop --{min(clash).replace('_', '-')}."
        )
    with warnings.catch_warnings():  # about a number of workers that is only a starting point
        warnings.simplefilter("ignore", CrowdUIWarning)
        return path or crowdui.optimize(**arguments)
