"""A study cut down to some of its items, and a study as the files that `Study.load` reads."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from crowdui.design.design_file import to_json
from crowdui.study.checks import QUESTION
from crowdui.study.questions import ByQuestion
from crowdui.study.settings import SETTINGS
from crowdui.study.study import Study
from crowdui.study.study_file import study_file_text
from crowdui.tables.write import csv_text


def cut_down(study: Study, tasks: Iterable[str], **settings: Any) -> Study:
    """The same study with only these tasks, the gold that is dealt and the practice items, and with no models."""
    golds = {
        name: {task: label for task, label in part.gold.items() if task in part.dealt_gold}
        for name, part in study.parts.items()
    }
    asked = {name: replace(question, gold=golds[name]) for name, question in study.asked.items()}
    gold: Mapping[str, str] = ByQuestion((t for of in golds.values() for t in of), asked) if asked else golds[""]
    items = study.items.only(dict.fromkeys([*tasks, *gold, *study.practice]))
    return replace(study, items=items, gold=gold, asked=asked, dealt=None, models=None, **settings)


def with_content(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """A table with a `task` column, and what those items show."""
    return table.assign(**{name: list(cells) for name, cells in study.items.only(table["task"]).columns().items()})


def study_files(study: Study, items: pd.DataFrame) -> dict[str, str]:
    """`study.toml` and the files that it names, for a study of one arm. `items` lists the tasks that need labels."""
    values: dict[str, Any] = {name: value for name in SETTINGS if (value := getattr(study, name)) is not None}
    tables = {"items": with_content(study, items)}
    for role in ("gold", "practice"):
        rows = [
            (task, name, label) for name, part in study.parts.items() for task, label in getattr(part, role).items()
        ]
        known = pd.DataFrame(rows, columns=["task", QUESTION, "label"])
        if rows:
            tables[role] = known if study.questions else known.drop(columns=QUESTION)
            if study.items.named:  # a field may be called `label` or `question`, so the content goes with the items
                tables["items"] = pd.concat([tables["items"], with_content(study, known[["task"]].drop_duplicates())])
            else:
                tables[role] = with_content(study, tables[role])
    tables["items"] = tables["items"].drop_duplicates("task")
    if study.blocked:
        tables["blocked"] = pd.DataFrame({"worker": sorted(study.blocked)})
    texts = {f"{name}.csv": csv_text(table) for name, table in tables.items()}
    values |= {name: f"{name}.csv" for name in tables}

    designs = {name: f"{name and name + '-'}design.json" for name in study.parts}
    texts |= {designs[name]: to_json(part.design) for name, part in study.parts.items()}
    values |= {"questions": designs} if study.questions else {"design": designs[""]}
    defined = {name: dict(part.definitions) for name, part in study.parts.items() if part.definitions}
    more = {
        "definitions": defined.get("", defined),
        "fields": study.items.named,
        "pair": study.pair and dict(zip(study.pair.labels, study.pair.fields, strict=True)),
        "guidelines": study.guidelines and study.guidelines.path.as_posix(),
        "templates": study.templates and study.templates.resolve().as_posix(),
    }
    return {**texts, "study.toml": study_file_text(values | {name: value for name, value in more.items() if value})}
