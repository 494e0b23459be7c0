"""`crowdui simulate`."""

from typing import Any

import click

import crowdui
from crowdui.base.files import protect_inputs, write_files


@click.command(short_help="Draw answers to a design from simulated workers.")
@click.argument("design")
@click.option("--items", type=int, help="How many items.  [default: 1000]")
@click.option("--own-items", is_flag=True, help="Answer a study's own items. The default for a pair or questions.")
@click.option("--true-labels", metavar="FILE", help="In place of --items: a task,label file of the items to answer.")
@click.option("--workers", type=int, help="Answers for each item.  [default: the design's]")
@click.option("--pool", type=int, help="How many people share the work.  [default: about 50 answers each]")
@click.option("--prior", metavar="P,P,...", help="The items' true mix, if not the one that workers are told.")
@click.option("--noise", metavar="E", help="The workers' true noise, if not the design's.")
@click.option("--samples", metavar="N|A-B", help="The workers' true numbers of samples, if not the design's.")
@click.option("--hard-items", metavar="SHARE", help="The true share of items that mislead, if not the design's.")
@click.option("--bias", default="0", metavar="SD", help="How far workers lean to labels, in log odds. 1 is strong.")
@click.option("--spammers", default="0", metavar="SHARE", help="The share of workers who ignore the item.")
@click.option("--ordinal", is_flag=True, help="Draw ratings from the ordinal model, for ordered labels.")
@click.option("--lean", default="0", metavar="SHARE", help="For a pair: the share of answers that just go to the left.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same answers.")
@click.option("--out", metavar="FILE", help="Where to write the answers.  [default: stdout]")
@click.option("--truth", metavar="FILE", help="Where to write each item's true label.")
def command(
    design: str,
    items: int | None,
    own_items: bool,
    true_labels: str | None,
    prior: str | None,
    out: str | None,
    truth: str | None,
    **options: Any,
) -> None:
    """Draw answers to DESIGN from a pool of the model's workers, who differ in their numbers of samples.

    DESIGN may be a study, which may have several questions or a pair.
    """
    from crowdui.simulation.simulate import USUAL_ITEMS
    from crowdui.study.sources import files_in, resolved
    from crowdui.tables.write import table_bytes

    if (items is not None) + bool(true_labels) + own_items > 1:
        raise click.UsageError("Give only one of --items, --own-items and --true-labels.")
    protect_inputs([out, truth], [*files_in(source := resolved(design)), true_labels])
    if not isinstance(source, crowdui.Study):
        if own_items:
            raise click.UsageError("--own-items needs a study.toml in place of the design.")
    elif items is None and not (own_items or source.pair or source.questions):
        items = USUAL_ITEMS
    shares: Any = None if prior is None else prior.split(",")
    answers, labels = crowdui.simulate(source, items=true_labels or items, prior=shares, **options)
    write_files({path: table_bytes(frame, path) for path, frame in ((out, answers), (truth, labels)) if path})
    if out is None:
        click.echo(table_bytes(answers, None), nl=False)
    people, tasks = answers["worker"].nunique(), labels["task"].nunique()
    click.echo(f"Simulated {len(answers):,} answers to {tasks:,} items, from {people:,} workers.", err=True)
