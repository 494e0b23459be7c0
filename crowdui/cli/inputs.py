"""The inputs that every command which reads answers takes in the same way."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from crowdui.base.files import as_path, paths_in
from crowdui.design.names import check_name

Command = Callable[..., Any]

encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of files that are not Unicode, such as cp1252.  [default: a guess]"
)
models_option = click.option(
    "--models", metavar="FILE", help="Predictions: task,p_<label>... or task,label, with a model column for several."
)
_OPTIONS = (
    click.option(
        "--design", multiple=True, metavar="[NAME=]FILE", help="The design that workers saw. Repeat for each arm."
    ),
    click.option("--study", metavar="FILE", help="In place of --design: a study.toml, with its gold and terms."),
    click.option("--task-column", metavar="NAME", help="The column that names the item, in the gold too."),
    click.option("--worker-column", metavar="NAME", help="The column that names the worker."),
    click.option("--label-column", metavar="NAME", help="The column with the answer. 'Q*' takes several, one an item."),
    click.option(
        "--rows", type=click.Choice(["answers", "workers", "tasks", "counts"]), help="What a plain table's rows are."
    ),
    encoding_option,
)


def _names(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> list[str] | None:
    return list(given) or None


question_option = click.option(
    "--question",
    multiple=True,
    metavar="NAME|all",
    callback=_names,
    help="Read only this one of several questions. 'all' takes each field and each tick of an export for one.",
)


def question_options(command: Command) -> Command:
    """Add the options for the questions to read and the workers to leave out. They go above `answer_options`."""
    exclude = click.option(
        "--exclude", multiple=True, metavar="ID,...|FILE", help="Leave out these workers' answers. They are still paid."
    )
    return question_option(exclude(command))


def item_options(command: Command) -> Command:
    """Add the options for reading a study's items and gold."""
    task = click.option("--task-column", metavar="NAME", help="The column of the items and the gold with their ids.")
    label = click.option("--label-column", metavar="NAME", help="The column of the gold with its labels.")
    return task(label(encoding_option(command)))


def answer_options(command: Command) -> Command:
    """Add the options. The command gets either flag as `design`, and as `inputs` the files that it must not replace."""

    @wraps(command)
    def gathered(design: Sequence[str], study: str | None, **given: Any) -> Any:
        from crowdui.answers.exclusion import names_a_file, read_excluded
        from crowdui.study.sources import files_in, resolved
        from crowdui.study.study import Study

        if design and study:
            raise click.UsageError("Give --design or --study, not both.")
        source = (
            Study.load(study, encoding=given["encoding"]) if study else resolved(parse_arms(design), given["encoding"])
        )
        inputs = [
            *files_in(source),
            *paths_in([given.get(name) for name in ("files", "gold", "models", "truth", "items", "audit")]),
        ]
        if "exclude" in given:
            inputs += paths_in([one for one in given["exclude"] if names_a_file(one)])
            given["exclude"] = {worker for one in given["exclude"] for worker in read_excluded(one, given["encoding"])}
        return command(design=source, inputs=inputs, **given)

    result: Command = gathered
    for option in reversed(_OPTIONS):
        result = option(result)
    return result


def parse_arms(given: Sequence[str]) -> dict[str, str] | str | None:
    """`{name: file}` from NAME=FILE, or from FILE, which names its arm. A study's file stands alone."""
    if len(given) == 1 and given[0].lower().endswith(".toml"):
        return given[0]
    arms: dict[str, str] = {}
    for text in given:
        name, _, file = text.partition("=")
        if not file or as_path(text).exists():
            name, file = re.sub(r"[^\w-]+", "-", Path(text).stem).strip("-") or "main", text
        check_name(name)
        if name.casefold() in map(str.casefold, arms):
            raise click.UsageError(f"Two arms are named {name!r}. Name each, as in a={file}.")
        arms[name] = file
    return arms or None
