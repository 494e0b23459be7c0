"""The result for several questions about the same items."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from crowdui.aggregation.agreement import Agreement
from crowdui.aggregation.audit.labelled import Labelled
from crowdui.aggregation.audit.shares import UNCORRECTED, uncorrected_shares
from crowdui.aggregation.audit.sheet import audit_sheet
from crowdui.aggregation.by_item import label_columns, tags_among
from crowdui.aggregation.items import OWN_PREFIX, ItemColumns
from crowdui.aggregation.result import UNSURE, Result
from crowdui.aggregation.votes import NONE
from crowdui.answers.about import about, said_once
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold
from crowdui.base.summary import Block, Rows
from crowdui.base.text import listing
from crowdui.design.names import TAGS, YES
from crowdui.study.checks import QUESTION
from crowdui.study.gold import LabelSource
from crowdui.study.questions import ByQuestion
from crowdui.tables.cells import as_cells


@dataclass(frozen=True, eq=False, repr=False)
class Several(Result):
    """Users know it as a `Result` whose `questions` is not empty."""

    @classmethod
    def of(cls, parts: Mapping[str, Result], items: ItemColumns) -> "Several":
        """`items` is of all the questions' tasks."""
        tags = tuple(tags_among({name: part.label_names for name, part in parts.items()}))
        labels = with_questions({name: part.labels for name, part in parts.items()}, 1)
        labels = labels.iloc[np.argsort(labels["task"].factorize()[0], kind="stable")].reset_index(drop=True)
        compared = [part.wins for part in parts.values() if part.wins]
        return cls(
            labels=labels[[*labels.columns.difference(list(items.joined), sort=False), *items.joined]],
            workers=with_questions({name: part.workers for name, part in parts.items()}, 1),
            method="+".join(dict.fromkeys(part.method for part in parts.values())),
            reason="Each question is aggregated by itself.",
            agreement=Agreement(math.nan, math.nan),
            gold=ByQuestion((task for part in parts.values() for task in part.gold), parts),
            converged=all(part.converged for part in parts.values()),
            questions=parts,
            wins=compared[0] if len(compared) == 1 else None,
            _items=items,
            _tags=tags,
            _left_out=next(iter(parts.values()))._left_out,
        )

    @property
    def posterior(self) -> NoReturn:
        self._refuse("posterior")

    def score(self, truth: LabelSource) -> NoReturn:
        self._refuse("score")

    def check_audit(self, audit: LabelSource, *, by: str | None = None) -> NoReturn:
        self._refuse("check_audit")

    @cached_property
    def by_item(self) -> pd.DataFrame:
        firsts = self.labels.drop_duplicates("task").reset_index(drop=True)
        tasks, own = pd.Index(firsts["task"]), {n: part.labels.set_index("task") for n, part in self.questions.items()}
        table = label_columns({name: labels["label"] for name, labels in own.items()}, self._tags, tasks)
        for name, labels in own.items():
            if name in self._tags:
                yes = [f"p_{label}" for label in self.questions[name].label_names if fold(label) == YES]
                table[f"p_{name}"] = labels[yes].sum(axis=1)
            else:
                table[f"{name}_confidence"] = labels["confidence"]
        items = firsts[list(self._items.joined)].rename(columns=lambda name: OWN_PREFIX * (name in table) + name)
        return pd.concat([firsts[["task"]], table.reset_index(drop=True), items], axis=1)

    def pick_audit(
        self, size: int = 100, *, by: str | None = None, audit: "LabelSource | None" = None, seed: int = 0
    ) -> pd.DataFrame:
        table, labelled = self.labels.drop_duplicates("task"), self._least_certain()
        sheet = audit_sheet(table, labelled, self._items.groups(table, labelled.tasks, by), self._items, size, seed)
        earlier = {
            name: {} if audit is None else part._known(audit, "the audit") for name, part in self.questions.items()
        }
        tasks = pd.Index(as_cells(sheet["task"]))
        if lost := {task for known in earlier.values() for task in known}.difference(tasks):
            warn(f"{len(lost):,} of the earlier audit's tasks are not in this sample, so they are not carried over.")
        blanks = label_columns({name: pd.Series(of, dtype=str) for name, of in earlier.items()}, self._tags, tasks)
        content = sheet.iloc[:, 2:].drop(columns=TAGS if self._tags else [], errors="ignore")
        content = content.rename(columns=lambda name: OWN_PREFIX * (name in self.questions) + name)
        return pd.concat([sheet.iloc[:, :2], blanks.reset_index(drop=True), content], axis=1)

    @said_once()
    def shares(self, audit: "LabelSource | None" = None, *, by: str | None = None) -> pd.DataFrame:
        tables = {}
        for name, part in self.questions.items():
            with about(name):
                tables[name] = uncorrected_shares(*part._grouped(by)) if audit is None else part.shares(audit, by=by)
        if audit is None:
            warn(UNCORRECTED)
        return with_questions(tables, 0)

    def __repr__(self) -> str:
        return f"<Result: {self.labels['task'].nunique():,} tasks labelled for {listing(self.questions)}>"

    def _blocks(self, truth: "LabelSource | None" = None) -> list[Block]:
        facts = (
            f"Tasks: {self.labels['task'].nunique():,}. Questions: {len(self.questions)}. "
            f"Answers: {self.workers['answers'].sum():,}. Workers: {self.workers['worker'].nunique():,}."
        )
        blocks: list[Block] = [facts, *filter(None, [self._left_out])]
        for name, part in self.questions.items():
            if name not in self._tags:
                with about(name):
                    own = replace(part, _left_out="")._blocks(truth)
                blocks += [f"Question: {name}", *(block for block in own if block != UNCORRECTED)]
        if self._tags:
            blocks += ["Tags, each aggregated by itself as a yes or a no:", self._tag_rows(truth)]
            spammers = self.workers[self.workers["spammer"] & self.workers[QUESTION].isin(self._tags)]["worker"]
            if len(spammers):
                blocks.append(f"Likely spammers on some tag: {listing(spammers.value_counts().index, most=5)}.")
        return [*blocks, UNCORRECTED]

    def _least_blocks(self) -> list[Block]:
        tasks = self.labels.nsmallest(5, "confidence")[["task", QUESTION, "label", "confidence"]]
        rows = [(*map(str, row[:3]), f"{row[3]:.1%}") for row in tasks.itertuples(index=False)]
        return ["Least certain labels:", [tuple(tasks.columns), *rows]]

    def _tag_rows(self, truth: "LabelSource | None") -> Rows:
        scored = () if truth is None else ("accuracy", "recall", "precision")
        rows: Rows = [
            ("tag", "tasks with it", "uncorrected share", "confidence", f"under {UNSURE:.0%}", "method", *scored)
        ]
        for name in self._tags:
            part, figures = self.questions[name], []
            yes, sure = part.labels["label"].map(fold) == YES, part.labels["confidence"]
            if truth is not None:
                with about(name):
                    scores = part.score(truth)
                own = scores.by_label[scores.by_label["label"].map(fold) == YES]
                figures = [scores.accuracy, own["recall"].mean(), own["precision"].mean()]
            counts = (f"{yes.sum():,}", f"{yes.mean():.1%}", f"{sure.mean():.1%}", f"{(sure < UNSURE - 1e-9).sum():,}")
            rows.append((name, *counts, part.method, *(f"{one:.1%}".replace("nan%", "-") for one in figures)))
        return rows

    def _least_certain(self) -> Labelled:
        """Each task with the posterior of its least certain question. It is gold only if it is gold for them all."""
        tasks = pd.Index(as_cells(self.labels["task"].drop_duplicates()))
        parts = [Labelled.of(part.labels, part.gold) for part in self.questions.values()]
        posterior, gold = np.zeros((len(tasks), max(len(part.labels) for part in parts))), np.zeros(len(tasks), int)
        posterior[:, 0] = 1
        for part in parts:
            rows = tasks.get_indexer(part.tasks)
            less = part.posterior.max(axis=1) < posterior[rows].max(axis=1)
            posterior[rows[less]] = np.pad(part.posterior[less], ((0, 0), (0, posterior.shape[1] - len(part.labels))))
            gold[rows[part.gold == NONE]] = NONE
        labels = list(dict.fromkeys(label for part in parts for label in part.labels))
        return Labelled(tasks, labels, posterior, posterior.argmax(axis=1), gold, object)

    def _refuse(self, name: str) -> NoReturn:
        raise CrowdUIError(
            f"`{name}` is for one question, and there are several ({listing(self.questions)}). "
            f"Use `questions[{next(iter(self.questions))!r}].{name}`."
        )


def with_questions(tables: Mapping[str, pd.DataFrame], place: int) -> pd.DataFrame:
    """Each question's table under the one before, with its name in the column at `place`."""
    whole = pd.concat(tables.values(), ignore_index=True)
    whole.insert(place, QUESTION, np.repeat(list(tables), list(map(len, tables.values()))))
    return whole
