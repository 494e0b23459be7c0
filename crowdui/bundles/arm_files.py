"""What the bundles of all platforms have in common."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crowdui.answers.exports.own_bundles import FORMAT, FORMAT_COLUMN, QUESTIONS, Asked
from crowdui.design.design import Design
from crowdui.design.design_file import to_json
from crowdui.design.kinds import kind_of
from crowdui.design.names import MAX_TABLE_LABELS
from crowdui.pages.content import Address, Shown
from crowdui.pages.page import Page, practice_labels
from crowdui.study.checks import TERMS, Terms
from crowdui.study.study import Study
from crowdui.tables.write import csv_text


@dataclass(frozen=True)
class ArmFiles:
    """One arm's share of a bundle: the platform's own files, and what the rest of the bundle is made from."""

    files: dict[str, str]
    page: Callable[[Address], Page]  # with the guidelines' pictures at these addresses
    first: list[tuple[str, bool]]  # the tasks that the preview shows, and whether each is swapped
    facts: list[str]  # for the summary


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1) + "\n"


def practice_examples(study: Study, page: Page, address: Address) -> list[tuple[Shown, str | dict[str, str]]]:
    known = practice_labels(study).items()
    return [(page.show(study.items[task], address), own if study.questions else own[""]) for task, own in known]


def about(page: Page, arm: str) -> dict[str, Any]:
    """What goes out with every HIT or task, and comes back with its results to say what was asked and promised."""
    told = {
        "design": " ".join(question.design.fingerprint for question in page.questions),
        "arm": arm,
        "labels": [] if page.several else _labels(page.design),
        FORMAT_COLUMN: FORMAT,
        TERMS: Terms(page.currency, page.scored, page.at_most).text,
    }
    if page.several or page.pair:
        told[QUESTIONS] = json.dumps([_asked(page, one)._asdict() for one in page.questions], ensure_ascii=False)
    return told


def _labels(design: Design) -> list[str]:
    """Only a slider's answers need them, so a long list is not repeated in every row."""
    return list(design.labels) if kind_of(design).stated or not design.many_labels else []


def _asked(page: Page, question: Page) -> Asked:
    name, design, mirror = question.name, question.design, page.fields.mirrors.get(question.name)
    return Asked(
        name,
        page.fields.suffixes[name],
        design.fingerprint,
        json.dumps(_labels(design), ensure_ascii=False),
        (mirror.choices or list(mirror.order)) if mirror else None,
        list(question.tag.choices) if question.tag else None,
    )


def design_files(page: Page) -> dict[str, str]:
    """Each question's design, and its bonus schedule."""
    if not page.several:
        return {"bonus_schedule.csv": _bonus_schedule(page), "design.json": to_json(page.design)}
    files = {f"bonus_schedules/{one.name}.csv": _bonus_schedule(one) for one in page.several}
    return files | {f"designs/{one.name}.json": to_json(one.design) for one in page.several}


def _bonus_schedule(page: Page) -> str:
    """What each answer earns under each true label. A slider, or a vast table, gets the page's own rows."""
    design = page.design
    if not design.choices or (design.flat_bonus and len(design.labels) > MAX_TABLE_LABELS):
        return csv_text(pd.DataFrame(page.explanation.rows, columns=list(page.explanation.header)))
    unit = "share_kept" if design.factors else "cents"
    rows = zip(design.choices, np.array(design.factors or design.table, float), strict=True)
    columns = ["choice", "text", *(f"{unit}_if_{label}" for label in design.labels)]
    return csv_text(pd.DataFrame([[c.id, c.text, *row] for c, row in rows], columns=columns))
