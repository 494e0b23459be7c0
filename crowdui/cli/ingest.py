"""`crowdui ingest`."""

from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.files import protect_inputs, write_file
from crowdui.cli.inputs import answer_options


@click.command("ingest", short_help="Turn any platform's export into one table of answers.")
@click.argument("files", nargs=-1, required=True)
@click.option(
    "--out", metavar="FILE", help="Where to write the answers: .csv, .tsv, .jsonl or .parquet.  [default: stdout]"
)
@answer_options
def command(files: tuple[str, ...], inputs: list[Path], out: str | None, **options: Any) -> None:
    """Read FILES into one table that starts task,worker,label, and say what was left out.

    Takes results from MTurk, Turkle, Label Studio, SageMaker, Toloka, Qualtrics and Google Forms, a study's
    database, and long or wide tables as CSV, TSV, Excel or JSON. The shape is recognised by itself.
    """
    from crowdui.tables.write import table_bytes

    protect_inputs([out], inputs)
    answers = crowdui.read_answers(files, keep_repeats=True, **options)
    if out:
        write_file(out, table_bytes(answers, out))
    else:
        click.echo(table_bytes(answers, None), nl=False)
    tasks, workers = answers["task"].nunique(), answers["worker"].nunique()
    counts = f"answers: {len(answers):,}, tasks: {tasks:,}, workers: {workers:,}"
    click.echo(f"Wrote {out} ({counts})." if out else f"Read {counts}.", err=not out)
