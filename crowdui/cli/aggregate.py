"""`crowdui aggregate`."""

from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import protect_inputs, write_files
from crowdui.base.text import in_words, split_list
from crowdui.cli.inputs import answer_options, models_option, question_options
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
@click.option("--by-item", is_flag=True, help="With several questions, write one row for each task, with its tags.")
@click.option("--pair", metavar="A,B", help="For win rates: the two labels that say which side wins.")
@click.option(
    "--systems", metavar="COLUMN,COLUMN", help="The columns that name who made each side.  [default: a guess]"
)
@click.option("--wins-out", metavar="FILE", help="Where to write a pair's win rates.")
@click.option("--workers-out", metavar="FILE", help="Where to write the table of workers.")
@models_option
@question_options
@answer_options
def command(
    files: tuple[str, ...],
    inputs: list[Path],
    order: str | None,
    costs: str | None,
    truth: str | None,
    out: str | None,
    workers_out: str | None,
    wins_out: str | None,
    by_item: bool,
    **options: Any,
) -> None:
    """Label every task in FILES, and write task,label,confidence and p_<label> for each label.

    Takes whatever `crowdui ingest` takes. A study's database brings its own design and gold. With --models, every
    task that has a prediction gets a label, and FILES may be left out. With several questions there is a row for each
    task and question. For a pair, it also gives win rates.
    """
    protect_inputs([out, workers_out, wins_out], inputs)
    levels = None if order is None else split_list(order)
    result = crowdui.aggregate(files or None, order=levels, costs=parse_costs(costs), **options)
    summary = result.summary(_truth(truth, result, options))
    labels = result.by_item if by_item else result.labels
    tables = {out: labels, workers_out: result.workers}
    if wins_out:
        if result.wins is None:
            raise CrowdUIError(
                "`wins_out` is for one question that compares a pair. Give `pair`, or pick a `question`."
            )
        tables[wins_out] = result.wins.rates
    write_files({path: result._bytes_of(table, path) for path, table in tables.items() if path})
    if not out:
        click.echo(result._bytes_of(labels, None), nl=False)
    say(summary, err=not out)
    if written := in_words(list(filter(None, tables))):
        hint = " For one row a task, add --by-item." if result.questions and not by_item else ""
        click.echo(f"\nWrote {written}.{hint}", err=not out)


def _truth(file: str | None, result: "crowdui.Result", options: dict[str, Any]) -> Any:
    """The true labels, read with the same options as the answers."""
    from crowdui.answers.known import known_labels
    from crowdui.answers.options import ReadOptions

    if file is None:
        return None
    reading = ReadOptions(**{name: options[name] for name in ("encoding", "task_column", "label_column")})
    labels = {name: part._question_labels for name, part in result.parts.items()}
    tags = next(iter(result.parts.values()))._tags
    known = known_labels(file, labels, reading, name="the truth", others=tags)
    return known if result.questions else known[result.question]
