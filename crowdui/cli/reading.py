"""The options that say how to read answer files, for every command that reads them."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from crowdui.base.files import StrPath
    from crowdui.study.study import Study

_OPTIONS = {
    "task_column": click.option("--task-column", metavar="NAME", help="The column that names the item."),
    "worker_column": click.option("--worker-column", metavar="NAME", help="The column that names the worker."),
    "label_column": click.option(
        "--label-column", metavar="NAME", help="The column or field with the answer. 'Q*' takes several, one an item."
    ),
    "rows": click.option(
        "--rows", type=click.Choice(["answers", "workers", "tasks"]), help="What each row of a plain table stands for."
    ),
}


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options. The command gets those that were given as `reading`, for `read_answers(..., **reading)`."""

    @wraps(command)
    def gathered(**given: Any) -> Any:
        reading = {name: value for name in _OPTIONS if (value := given.pop(name)) is not None}
        return command(reading=reading, **given)

    result: Callable[..., Any] = gathered
    for option in reversed(_OPTIONS.values()):
        result = option(result)
    return result


def design_or_study(design: str | None, study: str | None) -> "tuple[Study | str | None, list[StrPath | None]]":
    """What --design or --study gives, and the files behind it, which no output may replace."""
    from crowdui.study.study import Study

    if design and study:
        raise click.UsageError("Give --design or --study, not both.")
    if not study:
        return design, [design]
    loaded = Study.load(study)
    return loaded, list(loaded.sources)
