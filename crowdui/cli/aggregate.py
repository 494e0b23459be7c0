"""`crowdui aggregate`."""

from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.files import protect_inputs, write_files
from crowdui.base.text import split_list
from crowdui.cli.inputs import answer_options, models_option
from crowdui.cli.messages import say
from crowdui.cli.options import parse_costs

# Spelt out here because --help must not import numpy. A test holds them to the library's.
METHODS = (
    *("auto", "map", "heuristic", "full", "calibrated", "majority", "skill"),
    *("blend", "ordinal", "ordinal-no-lambda", "olympic"),
)


@click.command("aggregate", short_help="Turn answers into labels, with a confidence for each.")
@click.argument("files", nargs=-1)
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="auto",
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}. The default, auto, picks one and says why.",
)
@click.option("--order", metavar="LOW,MID,HIGH", help="For ordered labels: all of them, from lowest to highest.")
@click.option("--gold", metavar="FILE", help="Known labels (task,label). They overrule the model, and teach it.")
@click.option("--items", metavar="FILE", help="A table with a row for each task. Its columns go beside the labels.")
@click.option("--truth", metavar="FILE", help="True labels (task,label), used only to score the result.")
@click.option("--costs", metavar="LABEL=COST,...", help="The cost of missing a label, or of TRUE:GIVEN=COST.")
@click.option("--arm", metavar="NAME", help="Use only this arm's answers. By default the arms are pooled.")
@click.option(
    "--out", metavar="FILE", help="Where to write the labels: .csv, .tsv, .jsonl or .parquet.  [default: stdout]"
)
@click.option("--workers-out", metavar="FILE", help="Where to write the table of workers.")
@models_option
@answer_options
def command(
    files: tuple[str, ...],
    inputs: list[Path],
    order: str | None,
    costs: str | None,
    truth: str | None,
    out: str | None,
    workers_out: str | None,
    **options: Any,
) -> None:
    """Label every task in FILES, and write task,label,confidence and p_<label> for each label.

    Takes whatever `crowdui ingest` takes. A study's database brings its own design and gold. With --models, every
    task that has a prediction gets a label, and FILES may be left out.
    """
    from crowdui.aggregation.result import DECIMALS
    from crowdui.study.gold import read_labels
    from crowdui.tables.write import table_bytes

    protect_inputs([out, workers_out], inputs)
    reading = {name: options[name] for name in ("encoding", "task_column", "label_column")}
    true_labels = read_labels(truth, **reading) if truth else None
    levels = None if order is None else split_list(order)
    result = crowdui.aggregate(files or None, order=levels, costs=parse_costs(costs), **options)
    summary = result.summary(true_labels)
    chances = result.labels.filter(regex="^(confidence$|p_)").columns  # the user's own numbers stay as they are
    labels = result.labels.round(dict.fromkeys(chances, DECIMALS))
    tables = ((out, labels), (workers_out, result.workers.round(DECIMALS)))
    write_files({path: table_bytes(table, path) for path, table in tables if path})
    if not out:
        click.echo(table_bytes(labels, None), nl=False)
    say(summary, err=not out)
    if written := " and ".join(filter(None, (out, workers_out))):
        click.echo(f"\nWrote {written}.", err=not out)
