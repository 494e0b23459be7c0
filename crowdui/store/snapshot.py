"""Read all that a study's database holds, even while it is served."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.store.blocks import blocked_workers
from crowdui.store.database import Database, reading
from crowdui.store.erasure import erased_counts
from crowdui.store.restart_checks import PAY_SETTINGS
from crowdui.store.terms import stored_designs, stored_labels, stored_pair, stored_settings
from crowdui.study.checks import CHECKED, QUESTION, SWAPPED, TERMS
from crowdui.study.pair import Pair
from crowdui.study.questions import ByQuestion


@dataclass(frozen=True, eq=False)
class StoredStudy:
    """What a database holds, at one instant. As in a `Study`, each of several `questions` has its own labels.

    `answers` has task, worker, label, assignment (one a sitting), arm, design and seconds. Where they apply, it also
    has question, swapped, checked, terms and p_<label>. Those of `blocked` workers are among them, for they earn pay.
    """

    path: Path
    title: str
    answers: pd.DataFrame
    workers: pd.DataFrame  # worker, arm, source, assignment, stage, joined, seen, answers, not_loaded, late
    sittings: pd.DataFrame  # worker, number, assignment, terms, ending, holding, began, seen, answers
    languages: dict[str, str]  # the code of the one that each worker read
    arms: Mapping[str, Design]
    gold: Mapping[str, str]
    practice: Mapping[str, str]
    corrections: Mapping[str, str]
    not_loaded: dict[str, int]  # reports of "did not load" by task, the most reported first
    unanswered: tuple[str, ...]  # ordinary items that were given out and have no answer
    items_total: int | None  # all the ordinary items. Formats 1 and 2 lack this and the next
    items_per_worker: int | None
    blocked: frozenset[str]
    erased: dict[str, int]  # as `erased_counts` gives them
    pair: Pair | None
    systems: dict[str, dict[str, str]]  # who made each side of a pair: {column: {task: name}}
    currency: str
    base_pay: int
    scored_gold: int | None
    seed: int
    had_models: bool  # whether models chose the items to ask about
    question: str = ""
    questions: Mapping[str, "StoredStudy"] = field(default_factory=dict)

    @property
    def parts(self) -> Mapping[str, "StoredStudy"]:
        return self.questions or {"": self}


# An answer from a notebook has no slot, and must not fall into a sitting that has terms of its own.
_ANSWERS = """
    SELECT a.task, a.worker, a.label,
        coalesce(t.assignment, coalesce(nullif(w.assignment, ''), w.name) || iif(
            (SELECT terms FROM sittings WHERE worker = w.name AND number = 1) != '', '/notebook', '')) AS assignment,
        a.arm, a.seconds, a.swapped, coalesce(s.checked, g.checked, '[]') AS checked,
        coalesce(t.terms, p.terms, '') AS terms, a.percents, a.by_question
    FROM answers a JOIN workers w ON w.name = a.worker
        LEFT JOIN slots s INDEXED BY slots_by_task ON s.worker = a.worker AND s.task = a.task
        LEFT JOIN sittings t ON t.worker = s.worker AND t.number = s.sitting
        LEFT JOIN promises p ON p.worker = a.worker LEFT JOIN promised g ON g.worker = a.worker AND g.task = a.task
    WHERE a.status = 'answered' AND a.task NOT IN (SELECT task FROM known WHERE role = 'practice')
        AND (NOT :gold_only OR a.task IN (SELECT task FROM known WHERE role = 'gold'))
    ORDER BY a.id"""
_WORKERS = """
    SELECT w.name AS worker, w.arm, w.source, w.assignment, w.stage, w.joined, w.seen,
        count(*) FILTER (WHERE a.status = 'answered') AS answers,
        count(*) FILTER (WHERE a.status = 'broken') AS not_loaded,
        count(*) FILTER (WHERE a.status = 'late') AS late
    FROM workers w LEFT JOIN answers a ON a.worker = w.name GROUP BY w.name ORDER BY w.rowid"""
_SITTINGS = """
    SELECT worker, number, assignment, terms, ending, holding, began, active AS seen, coalesce(answers, 0) AS answers
    FROM sittings LEFT JOIN (
        SELECT worker, sitting AS number, count(*) AS answers FROM slots JOIN answers USING (worker, task)
        WHERE status != 'broken' GROUP BY 1, 2) USING (worker, number)
    ORDER BY began, number"""
_NOT_LOADED = "SELECT task, count(*) FROM answers WHERE status = 'broken' GROUP BY task ORDER BY 2 DESC, 1"
_UNANSWERED = """
    SELECT task FROM slots WHERE state != 'done' UNION SELECT task FROM answers WHERE status != 'answered'
    EXCEPT SELECT task FROM contents EXCEPT SELECT task FROM known"""


def read_store(path: StrPath, *, gold_only: bool = False) -> StoredStudy:
    """Read a study's database, even while it is served. `gold_only` keeps just the answers that pay rests on."""
    path = as_path(path)
    with reading(path) as db:
        settings, pair = stored_settings(db), stored_pair(db)
        if not settings:
            raise CrowdUIError(f"{path} holds no study yet. Collect answers with `crowdui.serve` or the annotator.")
        rows = _frame(db.execute(_ANSWERS, {"gold_only": gold_only}))
        rows = rows.drop(columns=[SWAPPED] * (not pair) + [CHECKED, TERMS] * (not rows[TERMS].any()))
        screens = [json.loads(cell) for cell in rows.pop("by_question") if isinstance(cell, str)]
        shared = {
            "workers": _frame(db.execute(_WORKERS)),
            "sittings": _frame(db.execute(_SITTINGS)),
            "languages": dict(db.execute("SELECT name, language FROM workers")),
            "not_loaded": dict(db.execute(_NOT_LOADED)),
            "unanswered": tuple(db.column(_UNANSWERED)),
            **{name: settings.get(name) for name in ("items_total", "items_per_worker")},
            "blocked": blocked_workers(db),
            "erased": erased_counts(db),
            "systems": _systems(db),
            "had_models": settings.get("had_models", False),
            **{name: settings[name] for name in ("title", *PAY_SETTINGS)},
        }
        parts = {}
        for name, designs in stored_designs(db).items():
            arms = {arm: Design.from_dict(design) for arm, design in designs.items()}
            parts[name] = StoredStudy(
                path=path,
                answers=_answers(rows, screens, name, arms),
                arms=arms,
                gold=stored_labels(db, "gold", name),
                practice=stored_labels(db, "practice", name),
                corrections=stored_labels(db, "correction", name),
                pair=pair,
                question=name,
                **shared,
            )
    return parts.get("") or _whole(parts)


def _whole(parts: dict[str, StoredStudy]) -> StoredStudy:
    def keys(name: str) -> ByQuestion:
        return ByQuestion((key for part in parts.values() for key in getattr(part, name)), parts)

    return replace(
        next(iter(parts.values())),
        answers=pd.concat([part.answers for part in parts.values()]).sort_index(kind="stable", ignore_index=True),
        arms=keys("arms"),
        gold=keys("gold"),
        practice=keys("practice"),
        corrections=keys("corrections"),
        question="",
        questions=parts,
    )


def _frame(rows: sqlite3.Cursor) -> pd.DataFrame:
    return pd.DataFrame(rows.fetchall(), columns=[column[0] for column in rows.description])


def _systems(db: Database) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for task, systems in db.execute("SELECT task, systems FROM contents WHERE systems != '{}'"):
        for column, name in json.loads(systems).items():
            found.setdefault(column, {})[task] = name
    return found


def _answers(
    rows: pd.DataFrame, screens: list[dict[str, Any]], question: str, arms: Mapping[str, Design]
) -> pd.DataFrame:
    """One question's answers. `screens` has each row's answers to several questions."""
    answers = rows.astype({"seconds": float, **({SWAPPED: bool} if SWAPPED in rows else {})})
    percents = answers.pop("percents")
    answers.insert(5, "design", answers["arm"].map({name: design.fingerprint for name, design in arms.items()}))
    if question:
        answers["label"] = [screen[question][0] for screen in screens]
        answers.insert(7, QUESTION, question)
    if CHECKED in answers:
        cells = [cell for cell in answers[CHECKED].unique() if question in json.loads(cell)]
        answers[CHECKED] = answers[CHECKED].isin(cells)
    for name, design in arms.items():
        if kind_of(design).stated:
            own = answers["arm"] == name
            given: Iterable[object] = (
                (one[question][1] for one in screens) if question else map(json.loads, percents[own])
            )
            beliefs = np.array(list(given), float).reshape(-1, len(design.labels))
            for label, chances in zip(design.labels, beliefs.T / 100, strict=True):
                stated = pd.Series(chances, answers.index[own])
                answers[f"p_{label}"] = answers[f"p_{label}"].fillna(stated) if f"p_{label}" in answers else stated
    return answers
