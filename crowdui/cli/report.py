"""`crowdui report`."""

from pathlib import Path
from typing import Any

import click

from crowdui.cli.pilot import parse_arms
from crowdui.cli.reading import reading_options


@click.command(short_help="Compare a pilot's arms, and write the analysis as one HTML page.")
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option("--study", type=click.Path(), help="A study.toml, for its arms, gold and pay.")
@click.option("--design", "designs", multiple=True, metavar="[NAME=]FILE", help="An arm's design. Repeat for each arm.")
@click.option("--gold", type=click.Path(), help="Known labels (task,label) that earned a bonus. They also score.")
@click.option("--truth", type=click.Path(), help="True labels (task,label), used only to score.")
@click.option("--workers", type=int, help="Compare the arms with this many answers an item.  [default: the designs']")
@click.option("--simulated", is_flag=True, help="Say on the page that the answers are simulated.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the resampling.")
@click.option("--out", type=click.Path(path_type=Path), default="report.html", show_default=True, help="The page.")
@reading_options
def command(
    files: tuple[str, ...], study: str | None, designs: tuple[str, ...], reading: dict[str, Any], **options: Any
) -> None:
    """Report on the answers in FILES: whether arms differ, error against workers, cost, and what to do next.

    A database from the server or the annotator needs no options. Other files need --study, or --design for each arm.
    """
    from crowdui.pilot.report import report
    from crowdui.study.study import Study

    if study and designs:
        raise click.UsageError("Give --design or --study, not both.")
    made = report(files, Study.load(study) if study else parse_arms(designs) or None, **options, **reading)
    click.echo(f"{made.summary()}\n\nWrote {options['out']}.")
