"""The designer's study as files. The user's own files are named, and what exists only in the notebook is copied."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, is_path, relative_path
from crowdui.design.design_file import to_json
from crowdui.study.gold import label_table
from crowdui.study.predictions import Predictions
from crowdui.study.study import Study
from crowdui.study.study_file import study_file_text
from crowdui.tables.write import csv_text
from crowdui.widgets.designer.arguments import FILES


def files_of(study: Study, given: Mapping[str, Any], path: Path, homes: Mapping[str, Path]) -> dict[Path, str]:
    """`given` are the arguments that made `study`. Each question's design goes to its home, or else beside `path`."""
    if path.suffix.lower() != ".toml":
        raise CrowdUIError(f"A study file's name must end in .toml, and {path} does not. Try study.toml.")
    start, folder = "" if path.stem == "study" else f"{path.stem}-", path.resolve().parent
    designs = {name: homes.get(name) or path.with_name(f"{start}{name or 'design'}.json") for name in study.parts}
    if len(set(designs.values())) < len(designs):
        designs = {name: path.with_name(f"{start}{name}.json") for name in designs}
    files, places = {designs[name]: to_json(part.design) for name, part in study.parts.items()}, {}
    for role in (role for role in FILES if role in given):
        source = given[role].source if isinstance(given[role], Predictions) else given[role]
        if is_path(source) and as_path(source).exists():
            places[role] = as_path(source)
        else:
            places[role] = path.with_name(f"{path.stem}-{role}.csv")
            files[places[role]] = csv_text(_table(study, role, given))
    values = {name: value for name, value in given.items() if name != "encoding"}
    values |= {role: relative_path(place, folder) for role, place in places.items()}
    named = {name: relative_path(place, folder) for name, place in designs.items()}
    values |= {"questions": named} if study.questions else {"design": named[""]}
    return {path: study_file_text(values | {"currency": study.currency}), **files}


def _table(study: Study, role: str, given: Mapping[str, Any]) -> pd.DataFrame:
    task = given.get("task_column", "task")
    if role == "items":
        return pd.DataFrame({task: study.items.tasks, **study.items.columns()})
    if role == "blocked":
        return pd.DataFrame({"worker": sorted(study.blocked)})
    if role == "models" and isinstance(given[role], Predictions):
        raise CrowdUIError("These models' scores are in no file. Save them, and name the file in the box “Models”.")
    return label_table(given[role], f"the {role}", None)
