"""`crowdui report`."""

from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.text import split_list
from crowdui.cli.inputs import answer_options, models_option, question_options
from crowdui.cli.messages import say


@click.command(short_help="Describe the answers, or compare a pilot's arms, in one HTML page.")
@click.argument("files", nargs=-1, required=True)
@click.option("--gold", metavar="FILE", help="Known labels (task,label) that earned a bonus. They also score.")
@click.option("--truth", metavar="FILE", help="True labels (task,label), used only to score.")
@click.option("--audit", metavar="FILE", help="True labels for a random sample, which correct the shares.")
@click.option("--items", metavar="FILE", help="A table with a row for each task, for --by.")
@click.option("--by", metavar="COLUMN", help="Also give the shares within each value of this column.")
@click.option("--order", metavar="LOW,MID,HIGH", help="For ordered labels: all of them, from lowest to highest.")
@click.option("--pair", metavar="A,B", help="For win rates: the two labels that say which side wins.")
@click.option("--systems", metavar="COLUMN,COLUMN", help="The columns that name who made each side.")
@click.option("--workers", type=int, help="Compare the arms with this many answers an item.  [default: the designs']")
@click.option("--simulated", is_flag=True, help="Say on the page that the answers are simulated.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the resampling.")
@click.option("--out", metavar="FILE", default="report.html", show_default=True, help="The page.")
@models_option
@question_options
@answer_options
def command(files: tuple[str, ...], inputs: list[Path], order: str | None, **options: Any) -> None:
    """Report on the answers in FILES: whether arms differ, error against workers, cost, and what to do next.

    A database from the server or the annotator needs no options. Other files need --study, or --design for each arm.
    For answers that have no design, the page has agreement, workers, shares and a paragraph on the methods.
    """
    levels = None if order is None else split_list(order)
    say(f"{crowdui.report(files, order=levels, **options).summary()}\n\nWrote {options['out']}.")
