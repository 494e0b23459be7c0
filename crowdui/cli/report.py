"""`crowdui report`."""

from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.cli.inputs import answer_options
from crowdui.cli.messages import say


@click.command(short_help="Compare a pilot's arms, and write the analysis as one HTML page.")
@click.argument("files", nargs=-1, required=True)
@click.option("--gold", metavar="FILE", help="Known labels (task,label) that earned a bonus. They also score.")
@click.option("--truth", metavar="FILE", help="True labels (task,label), used only to score.")
@click.option("--workers", type=int, help="Compare the arms with this many answers an item.  [default: the designs']")
@click.option("--simulated", is_flag=True, help="Say on the page that the answers are simulated.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the resampling.")
@click.option("--out", metavar="FILE", default="report.html", show_default=True, help="The page.")
@answer_options
def command(files: tuple[str, ...], inputs: list[Path], **options: Any) -> None:
    """Report on the answers in FILES: whether arms differ, error against workers, cost, and what to do next.

    A database from the server or the annotator needs no options. Other files need --study, or --design for each arm.
    """
    say(f"{crowdui.report(files, **options).summary()}\n\nWrote {options['out']}.")
