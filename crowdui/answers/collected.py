"""A command's inputs: answers, arms, gold, corrections and terms, from files, databases, a study or designs.

Every function that reads answers starts here, so all take the same forms and settle a conflict in the same way.
Designs that are given replace those of their round's database. For a task's label, each of these overrules those before
it: the databases' gold, the study's gold, a reviewer's correction, and gold that is given.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from crowdui.answers.exclusion import Exclusion, read_excluded
from crowdui.answers.held import HeldAnswers
from crowdui.answers.known import known_labels
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Reading, Source, Sources, as_sources
from crowdui.answers.screens import for_questions, picked_by, screens_of, with_other_rounds
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import is_database, paths_in
from crowdui.base.text import counted, listing
from crowdui.design.design import Design
from crowdui.design.names import NO, YES
from crowdui.store.snapshot import StoredStudy, read_store
from crowdui.study.checks import QUESTION
from crowdui.study.gold import LabelSource
from crowdui.study.pair import Pair
from crowdui.study.predictions import ModelSource, Predictions, read_predictions
from crowdui.study.questions import ByQuestion
from crowdui.study.settings import checked
from crowdui.study.sources import DesignSource, files_in, resolved
from crowdui.study.study import Study
from crowdui.study.workers import WorkerSource


@dataclass(frozen=True, eq=False)
class Collected:
    """Everything but the answers themselves, which `read` gives.

    With several questions, `questions` has the inputs of each, and only those have designs, labels and `read`.
    """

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
    exclusion: Exclusion = field(default_factory=Exclusion)
    question: str = ""  # its name, if it has one
    questions: Mapping[str, "Collected"] = field(default_factory=dict)
    tags: tuple[str, ...] = ()  # the questions, picked or not, that are answered by yes or no
    _answers: HeldAnswers | None = None

    @property
    def parts(self) -> Mapping[str, "Collected"]:
        """Each question's inputs. With one question, these are their own only part."""
        return self.questions or {self.question: self}

    @property
    def unused(self) -> int:
        """Once they are read, how many items were answered by workers who are left out."""
        return sum(self._answers.left_out.values()) if self._answers else 0

    @property
    def left_out(self) -> str:
        """The same as a sentence that names them, or nothing."""
        if not self._answers or not (workers := self._answers.left_out):
            return ""
        what = counted(self.unused, "answer") + (" to each question" if len(self._answers.screens) > 1 else "")
        who = "excluded or blocked" if self.exclusion.blocked else "excluded"
        return (
            f"Left out {what} by {counted(len(workers), f'{who} worker')}: {listing(workers, most=5)}. "
            "What they earned is still owed."
        )

    @property
    def pair(self) -> Pair | None:
        """As a study or its database has it, or else as a design has it, which names no fields."""
        known = [one.pair for one in reversed(self.studies) if one.pair]
        designs = [design for part in self.parts.values() for design in part.arms.values()]
        designed = [Pair((d.pair[0], d.pair[1]), ("", "")) for d in designs if d.pair]
        return next(iter([*known, *designed]), None)

    def keep_answers(self) -> None:
        """For a caller that will read them more than once."""
        if self._answers:
            self._answers.keeps = True

    @property
    def studies(self) -> list[Study | StoredStudy]:
        """All that state terms of pay. The last has the most say."""
        return [*self.stores, *filter(None, [self.study])]

    def read(self, *, arm: str | None = None, keep_repeats: bool = False) -> pd.DataFrame:
        """One question's answers. `keep_repeats` gives all that earn pay, with those of workers who are left out."""
        if self.questions:
            raise one_question_only(self.questions)
        answers = self.read_all(arm=arm, keep_repeats=keep_repeats)
        if not len(answers):
            raise CrowdUIError(f"There are no answers to the question {self.question!r}. Pick another `question`.")
        return answers

    def read_all(self, *, arm: str | None = None, keep_repeats: bool = False) -> pd.DataFrame:
        """The same for any number of questions. One of several may have no answers."""
        if self._answers is None:
            raise CrowdUIError("No file of answers was given. Name at least one.")
        answers = self._answers.read(arm, keep_repeats)
        if self.questions or len(self._answers.screens) == 1:
            return answers
        own = answers[(answers[QUESTION] == self.question).to_numpy()].reset_index(drop=True)
        return own.drop(columns=[name for name in own.select_dtypes("float").columns if own[name].isna().all()])

    def answered(self, arm: str | None = None) -> dict[str, "Collected"]:
        """The parts that have answers. A warning names the others."""
        if not self.questions:
            return dict(self.parts)
        found = set(self.read_all(arm=arm)[QUESTION].unique())
        if lacking := [name for name in self.questions if name not in found]:
            warn(f"There are no answers to {listing(lacking)}.")
        return {name: part for name, part in self.questions.items() if name in found}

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
    exclude: WorkerSource | None = None,
    ahead: bool = False,
) -> Collected:
    """Gather the inputs. With no design, the gold's labels are matched to `labels`.

    With `ahead`, a study may be that of a round which follows all the databases.
    """
    sources, design = [] if answers is None else as_sources(answers), resolved(design, options.encoding)
    study = design if isinstance(design, Study) else None
    stores = [read_store(source, gold_only=True) for source in sources if is_database(source)]
    screens = with_other_rounds({} if design is None else screens_of(design), stores, ahead=ahead and bool(study))
    options = picked_by(design, replace(options, labels=_labels(*screens.values()) or labels or ()))
    reading = Reading(sources, screens, options)
    screens = for_questions(screens, reading.questions)
    if models is not None and len(screens) > 1:
        raise CrowdUIError(
            f"`models` predict one question, and there are several ({listing(screens)}). Pick a `question`."
        )
    if len(screens) > 1 and study and not study.questions:
        raise CrowdUIError(
            f"The study has one question, and the answers are to several ({listing(screens)}). Pick its `question`."
        )
    blocked = frozenset(worker for one in (*stores, study) if one for worker in one.blocked)
    exclusion = Exclusion(read_excluded(exclude, options.encoding), blocked)
    whole = Collected(
        sources=sources,
        options=options,
        arms={},
        gold={},
        known={},
        practice=frozenset(task for one in (*stores, study) if one for task in one.practice),
        study=study,
        stores=stores,
        files=(*files_in(design), *paths_in([gold, models])),
        models=_models(models, study, options),
        exclusion=exclusion,
        tags=tuple(reading.tags),
        _answers=HeldAnswers(reading, screens, exclusion) if sources else None,
    )
    known = {
        name: _labels(arms) or ((YES, NO) if name in reading.tags else labels if len(screens) == 1 else None)
        for name, arms in screens.items()
    }
    given = {} if gold is None else known_labels(gold, known, options, others=reading.tags)
    parts = {name: _part(whole, name, arms, given.get(name, {})) for name, arms in screens.items()}
    if len(parts) == 1:
        return next(iter(parts.values()))
    keys = {
        name: ByQuestion((key for part in parts.values() for key in getattr(part, name)), parts)
        for name in ("arms", "gold", "known")
    }
    return replace(whole, questions=parts, arms=keys["arms"], gold=keys["gold"], known=keys["known"])


def one_question_only(questions: Iterable[str]) -> CrowdUIError:
    return CrowdUIError(f"This takes one question, and there are several ({listing(questions)}). Pick a `question`.")


def _part(whole: Collected, name: str, arms: Mapping[str, Design], given: dict[str, str]) -> Collected:
    """The inputs of one question."""
    study = whole.study and whole.study.questions.get(name, whole.study)
    stores = [one.questions.get(name, one) for one in whole.stores if name in one.questions or not one.questions]
    of_study = dict(study.gold) if study else {}
    stored, corrections = _agreed(stores, "gold", of_study | given), _agreed(stores, "corrections", given)
    if overruled := [task for task, label in given.items() if corrections.get(task, label) != label]:
        warn(f"The gold that was given overrules a reviewer's correction of {listing(overruled, most=3)}.")
    return replace(
        whole,
        options=replace(whole.options, labels=_labels(arms) or whole.options.labels),
        question=name,
        arms=arms,
        gold={task: label for task, label in (stored | of_study | given).items() if task not in whole.practice},
        known=stored | of_study | corrections | given,
        study=study,
        stores=stores,
    )


def _labels(*screens: Mapping[str, Design]) -> list[str]:
    return list(dict.fromkeys(label for arms in screens for design in arms.values() for label in design.labels))


def _models(given: "ModelSource | None", study: Study | None, options: ReadOptions) -> Predictions | None:
    """Those that are given replace the study's."""
    if given is None:
        return study.models if study else None
    found = read_predictions(given, options.encoding, options.task_column, options.label_column)
    return found.among(study.items.tasks) if study else found


def _agreed(stores: Iterable[StoredStudy], part: str, overruled: Mapping[str, str]) -> dict[str, str]:
    """The databases' gold or corrections as one. They may differ only in what is overruled anyway."""
    joined: dict[str, str] = {}
    for store in stores:
        for task, label in getattr(store, part).items():
            if joined.setdefault(task, label) != label and task not in overruled:
                raise CrowdUIError(
                    f"{store.path} has another gold label for {task!r} than a database before it. Use each database "
                    "by itself, or settle it with `gold`."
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
    question: str | Sequence[str] | None = None,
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
        question: The one to read out of several, or a list of them. `"all"` reads each field of an export as a
            question, and each of several ticks as a yes or a no. A study or a `question` column needs no option.
        keep_repeats: Keep a worker's second answer to a gold item if another HIT asked for it, since it earns a
            bonus. Otherwise only the first answer counts.

    Returns:
        A frame that starts `task, worker, label`, with ids as text. With several questions, `question` follows.

    >>> wide = pd.DataFrame({"task": ["t1", "t2"], "ann": ["cat", "dog"], "bob": ["cat", "cat"]})
    >>> crowdui.read_answers(wide).iloc[1].tolist()
    ['t1', 'bob', 'cat']
    """
    design = resolved(design, encoding)
    options = picked_by(design, ReadOptions(task_column, worker_column, label_column, rows, encoding, question))
    screens = {} if design is None else screens_of(design)  # databases alone need not agree to be read
    reading = Reading(as_sources(source), screens, options)
    return reading.answers(for_questions(screens, reading.questions), arm=None, keep_repeats=keep_repeats)
