"""Read all that a study's database holds, even while it is served."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.store.database import connect, explained, transaction
from crowdui.store.restart_checks import PAY_SETTINGS, stored_designs, stored_labels, stored_settings


@dataclass(frozen=True, eq=False)
class StoredStudy:
    """What a database holds, at one instant."""

    path: Path
    title: str
    answers: pd.DataFrame  # task, worker, label, assignment (one a sitting), arm, design, seconds, p_<label>
    workers: pd.DataFrame  # worker, arm, source, assignment, stage, joined, seen, answers, not_loaded, late
    languages: dict[str, str]  # the code of the one that each worker read
    arms: dict[str, Design]
    gold: dict[str, str]
    practice: dict[str, str]
    corrections: dict[str, str]
    not_loaded: dict[str, int]  # reports of "did not load" by task, the most reported first
    currency: str
    base_pay: int
    scored_gold: int | None
    seed: int
    had_models: bool  # whether models chose the items to ask about


_ANSWERS = """
    SELECT a.task, a.worker, a.label,
        coalesce(nullif(w.assignment, ''), w.name) || iif(s.sitting > 1, '/' || s.sitting, '') AS assignment,
        a.arm, a.seconds, a.percents
    FROM answers a JOIN workers w ON w.name = a.worker
        LEFT JOIN slots s ON w.sitting > 1 AND s.worker = a.worker AND s.task = a.task
    WHERE a.status = 'answered' AND a.task NOT IN (SELECT task FROM known WHERE role = 'practice')
        AND (NOT :gold_only OR a.task IN (SELECT task FROM known WHERE role = 'gold'))
    ORDER BY a.id"""


_WORKERS = """
    SELECT w.name AS worker, w.arm, w.source, w.assignment, w.stage, w.joined, w.seen,
        count(*) FILTER (WHERE a.status = 'answered') AS answers,
        count(*) FILTER (WHERE a.status = 'broken') AS not_loaded,
        count(*) FILTER (WHERE a.status = 'late') AS late
    FROM workers w LEFT JOIN answers a ON a.worker = w.name GROUP BY w.name ORDER BY w.rowid"""


_NOT_LOADED = "SELECT task, count(*) FROM answers WHERE status = 'broken' GROUP BY task ORDER BY 2 DESC, 1"


def read_store(path: StrPath, *, gold_only: bool = False) -> StoredStudy:
    """Read a study's database, even while it is served. `gold_only` keeps just the answers that pay rests on."""
    path = as_path(path)
    with closing(connect(path)) as db, explained(path), transaction(db, write=False):
        settings = stored_settings(db)
        if not settings:
            raise CrowdUIError(f"{path} holds no study yet. Collect answers with `crowdui serve` or the annotator.")
        arms = {name: Design.from_dict(design) for name, design in stored_designs(db).items()}
        language = "language" if db.value("PRAGMA user_version") > 1 else "'en'"
        return StoredStudy(
            path=path,
            answers=_with_designs(_frame(db.execute(_ANSWERS, {"gold_only": gold_only})), arms),
            workers=_frame(db.execute(_WORKERS)),
            languages=dict(db.execute(f"SELECT name, {language} FROM workers")),
            arms=arms,
            gold=stored_labels(db, "gold"),
            practice=stored_labels(db, "practice"),
            corrections=stored_labels(db, "correction"),
            not_loaded=dict(db.execute(_NOT_LOADED)),
            had_models=settings.get("had_models", False),
            **{name: settings[name] for name in ("title", *PAY_SETTINGS)},
        )


def _frame(rows: sqlite3.Cursor) -> pd.DataFrame:
    return pd.DataFrame(rows.fetchall(), columns=[column[0] for column in rows.description])


def _with_designs(answers: pd.DataFrame, arms: dict[str, Design]) -> pd.DataFrame:
    percents = answers.pop("percents")
    answers.insert(5, "design", answers["arm"].map({name: design.fingerprint for name, design in arms.items()}))
    answers["seconds"] = answers["seconds"].astype(float)
    for name, design in arms.items():
        if kind_of(design).stated:
            rows = answers["arm"] == name
            beliefs = np.array(json.loads(f"[{','.join(percents[rows])}]"), float).reshape(-1, len(design.labels))
            for label, chances in zip(design.labels, beliefs.T / 100, strict=True):
                stated = pd.Series(chances, answers.index[rows])
                answers[f"p_{label}"] = answers[f"p_{label}"].fillna(stated) if f"p_{label}" in answers else stated
    return answers
