"""The options of the commands that label the tasks as `aggregate` does, and then work on the labels."""

from collections.abc import Sequence
from typing import Any

import click

import crowdui
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, is_database
from crowdui.base.text import split_list
from crowdui.cli.inputs import Command, models_option, question_options
from crowdui.cli.options import parse_costs

_OPTIONS = (
    click.option("--items", metavar="FILE", help="A table with a row for each task: its content, and any groups."),
    click.option("--gold", metavar="FILE", help="As for `crowdui aggregate`, like the four below."),
    click.option("--method", metavar="NAME", default="auto", help="How to label the tasks.  [default: auto]"),
    click.option("--order", metavar="LOW,MID,HIGH", help="For ordered labels: all of them, from lowest to highest."),
    click.option("--costs", metavar="LABEL=COST,...", help="The cost of missing a label, or of TRUE:GIVEN=COST."),
    click.option("--arm", metavar="NAME", help="Use only this arm's answers."),
    models_option,
    question_options,
)


def labelling_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def labelled(files: Sequence[str], order: str | None, costs: str | None, **options: Any) -> "crowdui.Result":
    """The result for these options. A file of labels in place of the answers gets a refusal of its own."""
    levels = None if order is None else split_list(order)
    try:
        return crowdui.aggregate(files, order=levels, costs=parse_costs(costs), **options)
    except CrowdUIError as error:
        for file in (file for file in files if _holds_labels(file, options["encoding"])):
            raise CrowdUIError(
                f"{file} holds labels, which do not say what was gold. Give the answers that they were made from, "
                "with the options that `crowdui aggregate` had."
            ) from error
        raise


def _holds_labels(file: str, encoding: str | None) -> bool:
    from crowdui.tables.read import read_table

    if not as_path(file).is_file() or is_database(file):
        return False
    first = list(read_table(file, encoding=encoding).columns[:4])
    return [name for name in first if name != "question"][:3] == ["task", "label", "confidence"]
