"""Read and write `study.toml`."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, protect_inputs, relative_path, write_file
from crowdui.design.design import Design
from crowdui.study.gold import read_known_items, read_labels
from crowdui.study.items import read_items
from crowdui.study.settings import SETTINGS, Settings, refuse_unknown
from crowdui.tables.text import read_text

FORMAT = 1
_FILES = {
    "design": ("design.json", "The question, from `crowdui design`. To compare several, use [arms] below instead."),
    "items": ("items.csv", "A table (task, and text, image_url, audio_url or video_url), or a folder of media."),
    "gold": ("gold.csv", "Items whose label you know (task,label). They are mixed in unmarked, and earn the bonus."),
    "practice": ("practice.csv", "A few items (task,label) shown with their answers first. They are never scored."),
    "models": ("scores.csv", "Predictions (task, and p_<label> or label). People then see only the unsure items."),
    "templates": ("templates", "A folder of Jinja2 templates that replace the built-in ones of the same name."),
}
_COLUMNS = {
    "task_column": (
        "task",
        "The column with the ids, in the items, the gold and the practice. By default a usual name.",
    ),
    "label_column": ("label", "The column with the labels, in the gold and the practice. By default a usual name."),
}
_ARMS_EXAMPLE = """\
# To compare questions, remove `design` above and name one for each arm. Keep this table last.
# [arms]
# plain = "plain.json"
# tuned = "design.json"
"""


def read_study_file(path: Path, encoding: str | None) -> dict[str, Any]:
    """The file's values, not yet checked."""
    try:
        return tomllib.loads(read_text(path, encoding))
    except RecursionError:
        raise CrowdUIError(
            f"{path} is nested too deeply to be a study file. Give each setting a plain value."
        ) from None
    except tomllib.TOMLDecodeError as error:
        if path.suffix.lower() != ".toml":
            raise CrowdUIError(f"{path} is not a study file. Give the study.toml that `crowdui init` wrote.") from error
        raise CrowdUIError(
            f'{path} is not valid TOML: {error}. Put text in straight quotes ("like this"), write paths with /, '
            "use ordinary spaces, and give each setting once."
        ) from error


def study_arguments(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A study file's values as the arguments of `Study.create`. Its paths are relative to `folder`."""
    version = values.pop("format", FORMAT)
    if type(version) is int and version > FORMAT:
        raise CrowdUIError(f"format {version} is newer than this crowdui reads ({FORMAT}). Upgrade crowdui.")
    if version != FORMAT:
        raise CrowdUIError(f"format must be {FORMAT}, not {version!r}.")
    refuse_unknown(values, [*_FILES, *_COLUMNS, "arms", *SETTINGS])
    if ("design" in values) == ("arms" in values):
        raise CrowdUIError('Give either design = "design.json" or an [arms] table, and not both.')
    if "items" not in values:
        raise CrowdUIError('The items are missing. Add items = "items.csv".')
    for name in _COLUMNS:
        if not isinstance(values.get(name, ""), str):
            raise CrowdUIError(f"{name} must be a column's name in quotes, not {values[name]!r}.")
    values |= {name: _path(name, values[name], folder) for name in _FILES if name in values}
    if "arms" in values:
        arms = values.pop("arms")
        if not isinstance(arms, dict):
            raise CrowdUIError('arms must be a table: a line [arms], then name = "design.json" for each arm.')
        if misplaced := arms.keys() & {*_FILES, *_COLUMNS, *SETTINGS}:
            raise CrowdUIError(f"{min(misplaced)} is under [arms], where it would name an arm. Move it above [arms].")
        values["design"] = {arm: _path(f"The arm {arm!r}", design, folder) for arm, design in arms.items()}
    return values


def _path(name: str, value: object, folder: Path) -> Path:
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        raise CrowdUIError(f"{name} must be a path in quotes, written with /, not {value!r}.")
    return folder / as_path(value.strip())


def start_study_file(
    path: Path,
    *,
    design: str,
    items: str,
    gold: str | None,
    force: bool,
    encoding: str | None = None,
    **columns: str | None,
) -> list[str]:
    """Write a new study file for these files, and return those of them that do not exist yet."""
    if path.suffix.lower() != ".toml":
        raise CrowdUIError(f"A study file's name must end in .toml, and {path} does not. Try {path / 'study.toml'}.")
    if path.exists() and not force:
        raise CrowdUIError(f"{path} already exists. Choose another name with `out`, or replace it with `force=True`.")
    files = {"design": design, "items": items}
    if gold is not None or Path("gold.csv").is_file():
        files["gold"] = gold or "gold.csv"
    protect_inputs([path], files.values())
    _check_files({name: file for name, file in files.items() if as_path(file).exists()}, encoding, **columns)
    values = {name: relative_path(file, path.resolve().parent) for name, file in files.items()}
    values |= {name: column for name, column in columns.items() if column}
    write_file(path, study_file_text({**values, "title": Settings.title}))
    return [file for file in files.values() if not as_path(file).exists()]


def _check_files(
    files: Mapping[str, str], encoding: str | None, task_column: str | None = None, label_column: str | None = None
) -> None:
    """Read the files as the study will, as far as they exist."""
    labels = Design.load(files["design"]).labels if "design" in files else None
    items = read_items(files["items"], encoding, task_column) if "items" in files else None
    if "gold" in files and items and labels:
        read_known_items(files["gold"], items, labels, "gold", encoding, task_column, label_column)
    elif "gold" in files:
        read_labels(files["gold"], labels, encoding=encoding, task_column=task_column, label_column=label_column)


def study_file_text(values: Mapping[str, Any]) -> str:
    """A commented study file. `values` are set; every other setting stands as a comment, ready to be switched on."""
    blocks = [f"# A crowdui study. Paths are relative to this file.\nformat = {FORMAT}\n"]
    entries: dict[str, tuple[Any, str]] = {**_FILES, **_COLUMNS}
    for name, setting in SETTINGS.items():
        entries[name] = setting.metadata["example"] or setting.default, setting.metadata["meaning"]
    for name, (example, meaning) in entries.items():
        value = json.dumps(values.get(name, example), ensure_ascii=False)
        blocks.append(f"# {meaning}\n{'' if name in values else '# '}{name} = {value}\n")
    return "\n".join([*blocks, _ARMS_EXAMPLE])
