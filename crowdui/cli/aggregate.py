"""`crowdui aggregate`."""

from pathlib import Path
from typing import Any

import click

from crowdui.base.lists import split_list
from crowdui.cli.options import parse_costs
from crowdui.cli.reading import design_or_study, reading_options

# Spelt out here because --help must not import numpy. A test holds them to the library's.
METHODS = (
    *("auto", "map", "heuristic", "full", "calibrated", "majority", "skill"),
    *("blend", "ordinal", "ordinal-no-lambda", "olympic"),
)


@click.command("aggregate", short_help="Turn answers into labels, with a confidence for each.")
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option("--design", type=click.Path(), help="The design.json that the answers were collected with.")
@click.option("--study", type=click.Path(), help="A study.toml, for its gold and the design of each arm.")
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="auto",
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}. The default, auto, picks one and says why.",
)
@click.option("--order", metavar="LOW,MID,HIGH", help="For ordered labels: all of them, from lowest to highest.")
@click.option("--gold", type=click.Path(), help="Known labels (task,label). They overrule the model, and teach it.")
@click.option("--truth", type=click.Path(), help="True labels (task,label), used only to score the result.")
@click.option("--costs", metavar="LABEL=COST,...", help="The cost of missing a label, or of TRUE:GIVEN=COST.")
@click.option("--arm", metavar="NAME", help="Use only this arm's answers. By default the arms are pooled.")
@click.option("--out", type=click.Path(), help="Where to write the labels as CSV. By default, to stdout.")
@click.option("--workers-out", type=click.Path(), help="Where to write the table of workers as CSV.")
@reading_options
def command(
    files: tuple[str, ...],
    design: str | None,
    study: str | None,
    method: str,
    order: str | None,
    gold: str | None,
    truth: str | None,
    costs: str | None,
    arm: str | None,
    out: str | None,
    workers_out: str | None,
    reading: dict[str, Any],
) -> None:
    """Label every task in FILES, and write task,label,confidence and p_<label> for each label.

    Takes whatever `crowdui ingest` takes. A study's database brings its own design and gold.
    """
    from crowdui.aggregation.aggregate import label_tasks
    from crowdui.aggregation.inputs import read_votes
    from crowdui.aggregation.summary import csv_bytes
    from crowdui.base.files import protect_inputs, write_files
    from crowdui.study.gold import read_labels

    source, inputs = design_or_study(design, study)
    protect_inputs([out, workers_out], [*files, *inputs, gold, truth])
    true_labels = read_labels(truth) if truth else None
    encoded = read_votes(
        files, source, gold=gold, order=None if order is None else split_list(order), arm=arm, **reading
    )
    result = label_tasks(encoded, method=method, costs=parse_costs(costs))
    del encoded
    summary = result.summary(true_labels)

    tables = ((out, result.labels), (workers_out, result.workers))
    write_files({Path(path): csv_bytes(table) for path, table in tables if path})
    if not out:
        click.echo(csv_bytes(result.labels), nl=False)
    click.echo(summary, err=not out)
    if written := " and ".join(filter(None, (out, workers_out))):
        click.echo(f"\nWrote {written}.", err=not out)
