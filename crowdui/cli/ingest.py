"""`crowdui ingest`."""

from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.errors import warn
from crowdui.base.files import protect_inputs, write_file
from crowdui.base.text import listing
from crowdui.cli.inputs import answer_options, question_option


@click.command("ingest", short_help="Turn any platform's export into one table of answers.")
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--out", metavar="FILE", help="Where to write the answers: .csv, .tsv, .jsonl or .parquet.  [default: stdout]"
)
@question_option
@answer_options
def command(files: tuple[str, ...], inputs: list[Path], out: str | None, **options: Any) -> None:
    """Read FILES into one table that starts task,worker,label, and say what was read and what was left out.

    Takes the exports of MTurk, Turkle, Label Studio, SageMaker, Toloka, Prodigy, Argilla, doccano, Potato, Zooniverse,
    Figure Eight, jsPsych, Qualtrics and Google Forms, a study's database, and plain tables as CSV, TSV, Excel, JSON or
    Parquet. A table whose shape is unclear is refused, with the options that would read it.
    """
    from crowdui.tables.cells import tally
    from crowdui.tables.markers import missing_markers
    from crowdui.tables.write import table_bytes

    protect_inputs([out], inputs)
    answers = crowdui.read_answers(files, keep_repeats=True, **options)
    if out:
        write_file(out, table_bytes(answers, out))
    else:
        click.echo(table_bytes(answers, None), nl=False)
    if not options["design"] and "design" not in answers and (markers := missing_markers(tally(answers["label"]))):
        warn(
            f"In a plain table {listing(sorted(markers))} marks a missing value. To keep it as a label, "
            "give later commands the design, or the platform's own file."
        )
    if out:
        tasks, workers = answers["task"].nunique(), answers["worker"].nunique()
        click.echo(f"Wrote {out} (answers: {len(answers):,}, tasks: {tasks:,}, workers: {workers:,}).")
