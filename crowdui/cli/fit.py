"""`crowdui fit`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, protect_inputs, write_files
from crowdui.base.text import in_words
from crowdui.cli.inputs import answer_options, models_option, question_options
from crowdui.cli.messages import say
from crowdui.cli.options import finish_design, parse_costs
from crowdui.design.names import FAMILIES


@click.command(short_help="Learn the crowd from a pilot, design the next question, and forecast its accuracy.")
@click.argument("files", nargs=-1, required=True)
@click.option("--gold", metavar="FILE", help="Known labels (task,label). About 100 make the forecast much surer.")
@click.option("--arm", metavar="NAME", help="The arm to fit, if the pilot had several.")
@click.option("--workers", type=int, help="Answers for each item, in the next design.  [default: the pilot's, or 9]")
@click.option("--choices", type=int, help="The most choices in the next design.  [default: the pilot's]")
@click.option("--family", type=click.Choice(FAMILIES), help="What to search.  [default: the best of the pilot's kind]")
@click.option("--max-bonus", metavar="CENTS", type=int, help="For one answer.  [default: the pilot's, or 20]")
@click.option("--costs", metavar="LABEL=COST,...", help="What mistakes cost.  [default: the pilot's]")
@click.option(
    "--out", metavar="FILE|DIR", help="Where to save the next design, such as next.json. A folder for several."
)
@models_option
@question_options
@answer_options
def command(files: tuple[str, ...], inputs: list[Path], costs: str | None, out: str | None, **options: Any) -> None:
    """Learn the items and the crowd from the pilot's answers in FILES, and write the design to use next.

    It forecasts the accuracy that `crowdui aggregate` will reach, and the error that no number of workers gets under.
    Takes whatever `crowdui ingest` takes. A study's database brings its own design and gold.
    """
    protect_inputs([out], inputs)
    found = crowdui.fit(files, costs=parse_costs(costs), **options)
    if not found.questions:
        finish_design(found.design, found.summary(), out)
        return
    written = _save_each(found.designs, as_path(out), inputs) if out else []
    say(found.summary())
    click.echo(f"Wrote {in_words(written)}" if written else "Not saved: add --out next to keep the designs.", err=True)


def _save_each(designs: Mapping[str, "crowdui.Design"], out: Path, inputs: list[Path]) -> list[str]:
    """In the folder `out`, or beside a name such as next.json. An export's questions may be called anything."""
    from crowdui.design.design_file import to_json

    start = f"{out.with_suffix('')}-" if out.suffix.lower() == ".json" else f"{out}{os.sep}"
    files = {start + re.sub(r"[^\w-]+", "-", name) + ".json": to_json(design) for name, design in designs.items()}
    if len(set(map(str.casefold, files))) < len(designs):
        raise CrowdUIError("Two questions' names give the same file name. Fit each by itself, with `question`.")
    protect_inputs(files, inputs)
    write_files(files)
    return list(files)
