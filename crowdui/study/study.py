"""A study: how to run one design, or one for each arm. Building, serving and paying all read the same one."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from crowdui.base.catalogue import load_language
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path, is_path, paths_in
from crowdui.base.language import Language
from crowdui.design.arms import Designs
from crowdui.design.design import Design
from crowdui.study import checks
from crowdui.study.cost import gold_count, scored_count, sitting_count
from crowdui.study.dealing import GoldDealer
from crowdui.study.gold import LabelSource
from crowdui.study.guidelines import Guidelines, read_guidelines
from crowdui.study.items import Items, ItemSource, read_items
from crowdui.study.pair import Pair, read_pair
from crowdui.study.parts import MAIN_ARM, design_currency, read_designs, read_parts
from crowdui.study.predictions import ModelSource, Predictions, read_predictions
from crowdui.study.questions import Question
from crowdui.study.settings import SETTINGS, STOP_AT, Settings, checked, refuse_unknown
from crowdui.study.study_file import read_study_file, study_arguments
from crowdui.study.wage import FAIR_WAGE, Times, pay_for, predicted_times, slower
from crowdui.study.workers import WorkerSource, read_workers


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Study(Settings):
    """Designs, items, known labels and settings. Make one with `Study.load` or `Study.create`.

    It has `arms`, `items`, `gold`, `practice`, and each setting of a study.toml under the same name. With several
    questions, `questions` has each as a study of its own, and only those have designs and labels.
    """

    arms: Mapping[str, Design]
    items: Items
    gold: Mapping[str, str]
    practice: Mapping[str, str]
    definitions: Mapping[str, str] = field(default_factory=dict)
    asked: Mapping[str, Question] = field(default_factory=dict)  # what `questions` is made from
    question: str = ""  # its name, if this is one of a study's questions
    pair: Pair | None = None
    guidelines: Guidelines | None = None
    blocked: frozenset[str] = frozenset()
    models: Predictions | None = None
    dealt: frozenset[str] | None = None  # the gold that workers are dealt, if that is not all of it
    pay_is_default: bool = False  # then a database that was started with another base pay keeps its own
    templates: Path | None = None
    path: Path | None = None
    sources: tuple[Path, ...] = ()  # the files it was read from, which no output may replace

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.templates is not None and not self.templates.is_dir():
            raise CrowdUIError(f"The templates folder {self.templates} does not exist. Check the path.")
        _ = self.languages  # a missing or faulty catalogue is refused now

    @classmethod
    def load(cls, path: StrPath, *, encoding: str | None = None) -> "Study":
        """Read a study.toml, whose paths are relative to its folder. `encoding` is as in `read_answers`."""
        values = read_study_file(path := as_path(path), encoding)
        try:
            study = cls.create(**study_arguments(values, path.parent), encoding=encoding)
        except CrowdUIError as error:
            raise CrowdUIError(f"{path}: {error}") from error
        return replace(study, path=path, sources=(path, *study.sources))

    @classmethod
    def create(
        cls,
        design: Designs | None = None,
        items: ItemSource | None = None,
        gold: "LabelSource | None" = None,
        *,
        questions: Mapping[str, Design | StrPath] | None = None,
        fields: Mapping[str, str] | None = None,
        pair: Mapping[str, str] | None = None,
        guidelines: StrPath | None = None,
        definitions: Mapping[Any, Any] | None = None,
        practice: "LabelSource | None" = None,
        models: "ModelSource | None" = None,
        blocked: WorkerSource | None = None,
        templates: StrPath | None = None,
        encoding: str | None = None,
        task_column: str | None = None,
        label_column: str | None = None,
        **settings: Any,
    ) -> "Study":
        """Make a study from a design (or several) and items (a file, a folder of media or a frame).

        `gold` and `practice` are known labels, and `models` are as in `aggregate`. The other arguments are those of
        a study.toml, with a dict for each of its tables. `questions` takes the place of `design`.
        """
        refuse_unknown(settings, SETTINGS)
        settings = {name: checked(name, value) for name, value in settings.items() if value is not None}
        arms, asked = read_designs(design, questions)
        designs = [*arms.values(), *asked.values()]
        if items is None:
            raise CrowdUIError("A study needs `items`: a file, a folder of media or a frame.")
        if asked and models is not None:
            raise CrowdUIError("A study with several questions cannot have models. Make a study for each question.")
        settings.setdefault("answers_per_item", max(one.workers for one in designs))
        settings["currency"] = settings.get("currency") or design_currency(designs)
        if models is not None:
            settings = {"stop_at": STOP_AT, "min_answers": 0} | settings

        pool = read_items(items, encoding, task_column, fields, to_show=True)
        parts = read_parts(arms, asked, pool, gold, practice, definitions, encoding, task_column, label_column)
        files = [list(one.values()) if isinstance(one, Mapping) else one for one in (design, questions)]
        study = cls(
            **parts._asdict(),
            pair=None if pair is None else read_pair(pair, parts.items, designs),
            guidelines=None if guidelines is None else read_guidelines(guidelines, encoding),
            blocked=frozenset() if blocked is None else read_workers(blocked, encoding),
            models=None
            if models is None
            else read_predictions(models, encoding, task_column, label_column).among(parts.items.tasks),
            templates=None if templates is None else as_path(templates).resolve(),
            sources=tuple(
                paths_in([*files, items, gold, practice, models, guidelines, blocked if is_path(blocked) else None])
            ),
            **settings,
        )
        if study.pair:
            study.pair.warn_of_one_sided(asked)
        if "base_pay" in settings:
            return study
        return replace(study, base_pay=pay_for(study.sitting_seconds, FAIR_WAGE[study.currency]), pay_is_default=True)

    @property
    def design(self) -> Design:
        """The design of a study with one arm and one question."""
        if len(self.arms) > 1:
            raise CrowdUIError(f"This study has several arms ({', '.join(self.arms)}). Pick one from `arms`.")
        return next(iter(self.arms.values()))

    @cached_property
    def questions(self) -> Mapping[str, "Study"]:
        """Each of several questions, as a study of the same items. It is empty if there is only one."""
        return MappingProxyType({name: self._only(name, question) for name, question in self.asked.items()})

    @property
    def parts(self) -> Mapping[str, "Study"]:
        """The same, but a study with one question is its own only part, under an empty name."""
        return self.questions or {"": self}

    def screen(self, arm: str) -> dict[str, Design]:
        """What a worker of this arm is asked about each item, by the names of `parts`."""
        return {name: part.arms[arm] for name, part in self.parts.items()}

    def _only(self, name: str, question: Question) -> "Study":
        return replace(
            self,
            arms=MappingProxyType({MAIN_ARM: question.design}),
            gold=question.gold,
            practice=question.practice,
            definitions=question.definitions,
            asked={},
            question=name,
            dealt=None if self.dealt is None else self.dealt.intersection(question.gold),
        )

    @cached_property
    def times(self) -> Times:
        """As predicted for the plain question, but with `seconds_per_item` if that is set."""
        guide = f"{self.instructions} {self.guidelines.text if self.guidelines else ''}"
        times = predicted_times(self.items, len(self.parts), guide, len(self.practice))
        return Times(self.seconds_per_item / self._pace, times.reading) if self.seconds_per_item else times

    @property
    def sitting_seconds(self) -> float:
        """How long a HIT or sitting is predicted to take, in the slowest arm."""
        return self.times.sitting(self.items_per_worker, self._pace)

    @property
    def _pace(self) -> float:
        return max(slower(design) for arm in self.arms for design in self.screen(arm).values())

    @cached_property
    def languages(self) -> tuple[Language, ...]:
        """Those that workers may get. The first is for a browser that asks for none of them."""
        codes = [self.language] if isinstance(self.language, str) else self.language
        return tuple(load_language(code, self.templates) for code in dict.fromkeys(codes))

    def title_in(self, language: Language) -> str:
        return language.say("Label some items") if self.title == Settings.title else language.own(self.title)

    def work(self) -> Iterator[str]:
        """The tasks that need a label: every item that is neither gold nor practice."""
        return (task for task in self.items.tasks if task not in self.gold and task not in self.practice)

    @cached_property
    def dealt_gold(self) -> Mapping[str, str]:
        return self.gold if self.dealt is None else {task: self.gold[task] for task in self.dealt}

    @cached_property
    def dealers(self) -> Mapping[str, GoldDealer]:
        """Each arm's dealer of gold."""
        return {arm: GoldDealer(design, self.dealt_gold, seed=self.seed) for arm, design in self.arms.items()}

    @cached_property
    def gold_per_worker(self) -> int:
        """How many items of each HIT or sitting are gold, in every arm. When nothing else is left, all are."""
        if not self.gold or not self.questions:
            return self.dealable(self._gold_wanted()) if self.gold else 0
        wanted, parts = self._gold_wanted(), [part for part in self.questions.values() if part.gold]
        return min(wanted, len(parts) * min(part.dealable(math.ceil(wanted / len(parts))) for part in parts))

    def dealable(self, wanted: int) -> int:
        """As much of `wanted` gold as can follow the prior. Less draws a warning, and none is refused."""
        dealer = min(self.dealers.values(), key=lambda dealer: dealer.capacity)
        return dealer.check(wanted, f" of {self.question!r}" if self.question else "")

    @property
    def scored_per_worker(self) -> int:
        """How many answers of each HIT or sitting earn a bonus: the number that the page promises."""
        return scored_count(self.gold_per_worker, self.scored_gold)

    def sittings(self, *, fixed: bool) -> int:
        """The HITs (`fixed`) or sittings on the server that give every item of one arm all its answers."""
        gold, work = self.gold_per_worker, len(self.items) - len(self.gold) - len(self.practice)
        pool, each = (work, min(work, self.items_per_worker - gold)) if work else (len(self.gold), gold)
        needed = sitting_count(pool, each, self.answers_per_item, fixed=fixed)
        if fixed or self.max_answers is None:
            return needed
        return min(needed, math.ceil(self.max_answers / len(self.arms) / (each + gold if work else gold)))

    def deal_gold(self, arm: str, key: str) -> list[str]:
        """The gold tasks for one HIT or sitting, which `key` names."""
        return list(self.deal(arm, key).tasks)

    def deal(self, arm: str, key: str, seen: Collection[str] = ()) -> checks.Deal:
        """The gold of one HIT or sitting, for a worker who has `seen` some tasks. `key` must be a secret."""
        dealers = {name: part.dealers[arm] for name, part in self.parts.items() if part.gold}
        return checks.deal(dealers, self.gold_per_worker, self.scored_per_worker, key, seen)

    def _gold_wanted(self) -> int:
        if next(self.work(), None) is None:
            return min(self.items_per_worker, len(self.gold))
        if self.items_per_worker == 1:
            raise CrowdUIError("With items_per_worker = 1 there is no room to mix gold in. Raise it to 2 or more.")
        return gold_count(self.items_per_worker, self.gold_share)

    def __repr__(self) -> str:
        what = "questions" if self.asked else "arms"
        return (
            f"<Study {self.title!r}: {len(self.items):,} items, {len(self.gold):,} gold, "
            f"{len(self.practice):,} practice; {what}: {', '.join(self.asked or self.arms)}>"
        )
