"""`crowdui ingest`."""

from typing import Any

import click

from crowdui.cli.reading import design_or_study, reading_options


@click.command("ingest", short_help="Turn any platform's export into one table of answers.")
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option("--design", type=click.Path(), help="Check every answer against this design.json.")
@click.option("--study", type=click.Path(), help="The same for a study.toml, each arm by its own design.")
@click.option("--out", type=click.Path(), help="Where to write the answers as CSV. By default, to stdout.")
@reading_options
def command(
    files: tuple[str, ...], design: str | None, study: str | None, out: str | None, reading: dict[str, Any]
) -> None:
    """Read FILES into one table that starts task,worker,label, and say what was left out.

    Takes results from MTurk, Turkle, Label Studio, SageMaker, Toloka, Qualtrics and Google Forms, a study's
    database, and long or wide tables as CSV, TSV, Excel or JSON. The shape is recognised by itself.
    """
    from crowdui.answers.read import read_answers
    from crowdui.base.files import protect_inputs, write_file
    from crowdui.study.study import Study
    from crowdui.tables.read import csv_text

    source, inputs = design_or_study(design, study)
    protect_inputs([out], [*files, *inputs])
    answers = read_answers(files, source.arms if isinstance(source, Study) else source, keep_repeats=True, **reading)
    if out:
        write_file(out, csv_text(answers))
    else:
        click.echo(csv_text(answers).encode(), nl=False)
    counts = (
        f"answers: {len(answers):,}, tasks: {answers['task'].nunique():,}, workers: {answers['worker'].nunique():,}"
    )
    click.echo(f"Wrote {out} ({counts})." if out else f"Read {counts}.", err=not out)
