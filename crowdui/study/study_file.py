"""Read and write `study.toml`."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, protect_inputs, relative_path, write_file
from crowdui.base.text import in_words
from crowdui.design.design import Design
from crowdui.study.gold import read_known_items, read_labels
from crowdui.study.items import FIELD_KINDS, read_items
from crowdui.study.pair import read_pair
from crowdui.study.settings import BASE_CENTS_PER_ITEM, SETTINGS, Settings, checked, refuse_unknown
from crowdui.tables.text import read_text

FORMAT = 2
_FILES = {
    "design": ("design.json", "The question, from `crowdui design`. To compare several, use [arms] below instead."),
    "items": ("items.csv", "A table (task, and text, image_url, audio_url or video_url), or a folder of media."),
    "gold": ("gold.csv", "Items whose label you know (task,label). They are mixed in unmarked, and earn the bonus."),
    "practice": ("practice.csv", "A few items (task,label) shown with their answers first. They are never scored."),
    "models": ("scores.csv", "Predictions (task, and p_<label> or label). People then see only the unsure items."),
    "guidelines": ("guide.md", "Markdown, with any example pictures. Workers read it first, and can open it again."),
    "blocked": ("blocked.csv", "Server only: workers who may not take part, one id on each line."),
    "templates": ("templates", "A folder of Jinja2 templates that replace the built-in ones of the same name."),
}
_COLUMNS = {
    "task_column": (
        "task",
        "The column with the ids, in the items, the gold and the practice. By default a usual name.",
    ),
    "label_column": ("label", "The column with the labels, in the gold and the practice. By default a usual name."),
}
_TABLES: dict[str, tuple[dict[str, str], str]] = {
    "fields": (
        {"prompt": "markdown", "answer_a": "markdown", "answer_b": "markdown"},
        f"The columns to show, in order. Each is {in_words(FIELD_KINDS, 'or')}. Keep the tables last.",
    ),
    "pair": ({"A": "answer_a", "B": "answer_b"}, "Two fields side by side, as label = field, swapped at random."),
    "definitions": ({"tie": "Neither is clearly better."}, "What a label means. It is at hand while answering."),
    "questions": (
        {"better": "pair.json", "helpful": "rating.json"},
        "For several questions or tags on one screen, remove `design` above and name one for each.",
    ),
    "arms": (
        {"plain": "plain.json", "tuned": "design.json"},
        "To compare questions, remove `design` above and name one for each arm.",
    ),
}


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
            raise CrowdUIError(f"{path} is not a study file. Give its study.toml.") from error
        raise CrowdUIError(
            f'{path} is not valid TOML: {error}. Put text in straight quotes ("like this"), write paths with /, '
            "use ordinary spaces, and give each setting once."
        ) from error


def study_arguments(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A study file's values as the arguments of `Study.create`. Its paths are relative to `folder`."""
    version = values.pop("format", FORMAT)
    if type(version) is int and version > FORMAT:
        raise CrowdUIError(f"format {version} is newer than this crowdui reads ({FORMAT}). Upgrade crowdui.")
    if version not in range(1, FORMAT + 1):
        raise CrowdUIError(f"format must be 1 or {FORMAT}, not {version!r}.")
    refuse_unknown(values, [*_FILES, *_COLUMNS, *_TABLES, *SETTINGS])
    for name in _TABLES.keys() & values.keys():
        _check_table(name, values[name])
    if len(values.keys() & {"design", "arms", "questions"}) != 1:
        raise CrowdUIError('Give either design = "design.json", or an [arms] table, or a [questions] table.')
    if "items" not in values:
        raise CrowdUIError('The items are missing. Add items = "items.csv".')
    for name in _COLUMNS:
        if not isinstance(values.get(name, ""), str):
            raise CrowdUIError(f"{name} must be a column's name in quotes, not {values[name]!r}.")
    values |= {name: _path(name, values[name], folder) for name in _FILES if name in values}
    for name, argument in {"arms": "design", "questions": "questions"}.items():
        if name in values:
            values[argument] = {
                key: _path(f"The {name[:-1]} {key!r}", v, folder) for key, v in values.pop(name).items()
            }
    if version == 1:  # its workers may have been promised the default of its day
        size = checked("items_per_worker", values.get("items_per_worker", Settings.items_per_worker))
        values.setdefault("base_pay", BASE_CENTS_PER_ITEM * size)
    return values


def _check_table(name: str, table: object) -> None:
    """In TOML, a setting that is typed under a table's heading becomes part of that table."""
    key, value = next(iter(_TABLES[name][0].items()))
    if not isinstance(table, dict):
        raise CrowdUIError(f'{name} must be a table: a line [{name}], then lines such as {key} = "{value}".')
    for key, value in table.items():
        if name != "definitions" and isinstance(value, dict) and value:
            while isinstance(value, dict) and value:
                part, value = next(iter(value.items()))
                key += f".{part}"
            raise CrowdUIError(f'Under [{name}], a name with a dot needs quotes: "{key}" = "{value}".')
    for key in sorted(table.keys() & {*_FILES, *_COLUMNS, *SETTINGS}):
        value = str(table[key]).lower()
        meant = {"fields": value in FIELD_KINDS, "questions": value.endswith(".json") and key != "design"}
        if name != "definitions" and not meant.get(name):  # a definition's key is checked against the labels
            raise CrowdUIError(f"{key} is under [{name}], where it is no setting. Move it above [{name}].")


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
    fields: Mapping[str, str] | None = None,
    pair: Mapping[str, str] | None = None,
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
    _check_files(
        {name: file for name, file in files.items() if as_path(file).exists()}, fields, pair, encoding, **columns
    )
    values: dict[str, Any] = {name: relative_path(file, path.resolve().parent) for name, file in files.items()}
    values |= {name: column for name, column in {**columns, "fields": fields, "pair": pair}.items() if column}
    write_file(path, study_file_text({**values, "title": Settings.title}))
    return [file for file in files.values() if not as_path(file).exists()]


def _check_files(
    files: Mapping[str, str],
    fields: Mapping[str, str] | None,
    pair: Mapping[str, str] | None,
    encoding: str | None,
    task_column: str | None = None,
    label_column: str | None = None,
) -> None:
    """Read the files as the study will, as far as they exist."""
    design = Design.load(files["design"]) if "design" in files else None
    labels = design.labels if design else None
    items = read_items(files["items"], encoding, task_column, fields, to_show=True) if "items" in files else None
    if pair and items and design:
        read_pair(pair, items, [design])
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
        blocks.append(f"# {meaning}\n{'' if name in values else '# '}{name} = {_toml(values.get(name, example))}\n")
    for name, (table, meaning) in _TABLES.items():
        lines = [f"[{name}]", *(f"{_key(key)} = {_toml(value)}" for key, value in values.get(name, table).items())]
        blocks.append(f"# {meaning}\n" + "".join(f"{'' if name in values else '# '}{line}\n" for line in lines))
    return "\n".join(blocks)


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key(key)} = {_toml(one)}" for key, one in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)
