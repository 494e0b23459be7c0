"""A command's inputs: answers, arms, gold, corrections and terms, from files, databases, a study or designs.

Every function that reads answers starts here, so all take the same forms and settle a conflict in the same way.
Designs that are given replace the databases'. For a task's label, each of these overrules those before it: the
databases' gold, the study's gold, a reviewer's correction, and gold that is given.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Source, Sources, as_sources, read_sources
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import is_database, paths_in
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.store.snapshot import StoredStudy, read_store
from crowdui.study.gold import LabelSource, read_labels
from crowdui.study.predictions import ModelSource, Predictions, read_predictions
from crowdui.study.settings import checked
from crowdui.study.sources import DesignSource, as_arms, files_in, resolved
from crowdui.study.study import Study


@dataclass(frozen=True, eq=False)
class Collected:
    """Everything but the answers themselves, which `read` reads."""

    sources: Sequence[Source]
    options: ReadOptions
    arms: Mapping[str, Design]
    gold: Mapping[str, str]  # what bonuses are paid on
    known: Mapping[str, str]  # what labelling may use: the gold, and reviewers' corrections
    practice: frozenset[str]
    study: Study | None
    stores: Sequence[StoredStudy]
    files: tuple[Path, ...]  # of the study, the designs, the gold and the models
    models: Predictions | None = None

    @property
    def studies(self) -> list[Study | StoredStudy]:
        """All that state terms of pay. The last has the most say."""
        return [*self.stores, *filter(None, [self.study])]

    def read(self, *, arm: str | None = None, keep_repeats: bool = False) -> pd.DataFrame:
        return read_sources(self.sources, self.arms, self.options, arm=arm, keep_repeats=keep_repeats)

    def term(self, name: str, given: Any = None) -> Any:
        """A term of pay, or None if nothing states it. A value that is given may not contradict a study."""
        if conflict := self.conflict(name, given):
            raise CrowdUIError(f"{conflict} Pay must follow what workers were told: leave out the one that differs.")
        return next(iter(self._stated(name, given).values()), None)

    def conflict(self, name: str, given: Any = None) -> str | None:
        stated = self._stated(name, given)
        found = ", but ".join(f"{'all' if value is None else value} in {where}" for where, value in stated.items())
        return f"{name} is {found}." if len(set(stated.values())) > 1 else None

    def _stated(self, name: str, given: Any) -> dict[str, Any]:
        stated = {str(study.path or "the study"): getattr(study, name) for study in self.studies}
        return stated if given is None else stated | {f"`{name}`": checked(name, given)}


def collect(
    answers: Sources | None,
    design: DesignSource | None,
    gold: "LabelSource | None",
    options: ReadOptions,
    *,
    labels: Sequence[str] | None = None,
    models: "ModelSource | None" = None,
) -> Collected:
    """Gather the inputs. With no design, the gold's labels are matched to `labels`."""
    sources, design = [] if answers is None else as_sources(answers), resolved(design, options.encoding)
    study = design if isinstance(design, Study) else None
    stores = [read_store(source, gold_only=True) for source in sources if is_database(source)]
    arms = _agreed(stores, "arms", {}, lambda arm: arm.fingerprint) if design is None else as_arms(design)
    labels = list(dict.fromkeys(label for arm in arms.values() for label in arm.labels)) or labels
    given = {} if gold is None else read_labels(gold, labels, **options.for_labels)
    of_study = dict(study.gold) if study else {}
    stored, corrections = _agreed(stores, "gold", of_study | given), _agreed(stores, "corrections", given)
    practice = frozenset(task for one in (*stores, study) if one for task in one.practice)
    if overruled := [task for task, label in given.items() if corrections.get(task, label) != label]:
        warn(f"The gold that was given overrules a reviewer's correction of {listing(overruled, most=3)}.")
    return Collected(
        sources=sources,
        options=replace(options, labels=labels or ()),
        arms=arms,
        gold={task: label for task, label in (stored | of_study | given).items() if task not in practice},
        known=stored | of_study | corrections | given,
        practice=practice,
        study=study,
        stores=stores,
        files=(*files_in(design), *paths_in([gold, models])),
        models=_models(models, study, options),
    )


def _models(given: "ModelSource | None", study: Study | None, options: ReadOptions) -> Predictions | None:
    """Those that are given replace the study's."""
    if given is None:
        return study.models if study else None
    found = read_predictions(given, options.encoding, options.task_column, options.label_column)
    return found.among(study.items.tasks) if study else found


def _agreed(
    stores: Iterable[StoredStudy], part: str, overruled: Mapping[str, str], meaning: Callable[[Any], object] = str
) -> dict[str, Any]:
    """The databases' arms, gold or corrections as one. They may differ only in what is overruled anyway."""
    joined: dict[str, Any] = {}
    for store in stores:
        for name, value in getattr(store, part).items():
            if meaning(joined.setdefault(name, value)) != meaning(value) and name not in overruled:
                what, remedy = ("design for the arm", "design") if part == "arms" else ("gold label for", "gold")
                raise CrowdUIError(
                    f"{store.path} has another {what} {name!r} than a database before it. Use each database by "
                    f"itself, or settle it with `{remedy}`."
                )
    return joined


def read_answers(
    source: Sources,
    design: DesignSource | None = None,
    *,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
    keep_repeats: bool = False,
) -> pd.DataFrame:
    """Read answers from any platform's export, a plain table or a study's database.

    The shape and the usual column names are recognised. A warning says what was left out, and why.

    Args:
        source: A file, a study's database or a frame (of pandas, polars or Arrow), or a list of those.
        design: A design, a study, the file of either, a list of designs or `{arm: design}`. Every answer must then
            be one of its choices.
        task_column: The column that names the item.
        worker_column: The column that names the worker.
        label_column: The column that holds the answer, or a pattern such as `"Q*"` for several.
        rows: Whether a plain table has a row for each of the `"answers"`, `"workers"` or `"tasks"`.
            `"counts"` is a row for each task, with a column of votes for each label.
        encoding: The encoding of files that are not Unicode, such as `"cp1252"`. By default it is guessed.
        keep_repeats: Keep a worker's second answer to a gold item if another HIT asked for it, since it earns a
            bonus. Otherwise only the first answer counts.

    Returns:
        A frame that starts `task, worker, label`, with ids as text.

    >>> wide = pd.DataFrame({"task": ["t1", "t2"], "ann": ["cat", "dog"], "bob": ["cat", "cat"]})
    >>> crowdui.read_answers(wide).iloc[1].tolist()
    ['t1', 'bob', 'cat']
    """
    options = ReadOptions(task_column, worker_column, label_column, rows, encoding)
    arms = {} if design is None else as_arms(design, encoding)  # databases alone need not agree to be read
    return read_sources(as_sources(source), arms, options, arm=None, keep_repeats=keep_repeats)
