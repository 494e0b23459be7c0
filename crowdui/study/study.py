"""A study: how to run one design, or one for each arm. Building, serving and paying all read the same one."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from crowdui.base.catalogue import load_language
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, paths_in
from crowdui.base.language import Language
from crowdui.design.arms import Designs, check_same_labels, named_arms
from crowdui.design.design import Design
from crowdui.design.names import check_arm_name
from crowdui.study.cost import gold_count, scored_count, sitting_count
from crowdui.study.dealing import GoldDealer
from crowdui.study.gold import LabelSource, read_known_items
from crowdui.study.items import Items, ItemSource, read_items
from crowdui.study.predictions import ModelSource, Predictions, read_predictions
from crowdui.study.settings import BASE_CENTS_PER_ITEM, SETTINGS, STOP_AT, Settings, checked, refuse_unknown
from crowdui.study.study_file import read_study_file, study_arguments

MAIN_ARM = "main"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Study(Settings):
    """Designs, items, known labels and settings. Make one with `Study.load` or `Study.create`.

    It has `arms`, `items`, `gold`, `practice`, and each setting of a study.toml under the same name.
    """

    arms: Mapping[str, Design]
    items: Items
    gold: Mapping[str, str]
    practice: Mapping[str, str]
    models: Predictions | None = None
    dealt: frozenset[str] | None = None  # the gold that workers are dealt, if that is not all of it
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
        design: Designs,
        items: ItemSource,
        gold: "LabelSource | None" = None,
        *,
        practice: "LabelSource | None" = None,
        models: "ModelSource | None" = None,
        templates: StrPath | None = None,
        encoding: str | None = None,
        task_column: str | None = None,
        label_column: str | None = None,
        **settings: Any,
    ) -> "Study":
        """Make a study from a design (or several) and items (a file, a folder of media or a frame).

        `gold` and `practice` are known labels, and `models` are as in `aggregate`. The other arguments are those of
        a study.toml.
        """
        refuse_unknown(settings, SETTINGS)
        settings = {name: checked(name, value) for name, value in settings.items() if value is not None}
        check_same_labels(arms := named_arms(design, alone=MAIN_ARM))
        for name in arms:
            check_arm_name(name)
        settings.setdefault("answers_per_item", max(arm.workers for arm in arms.values()))
        settings.setdefault("base_pay", BASE_CENTS_PER_ITEM * settings.get("items_per_worker", cls.items_per_worker))
        if models is not None:
            settings = {"stop_at": STOP_AT, "min_answers": 0} | settings

        labels = next(iter(arms.values())).labels
        reading = (encoding, task_column, label_column)
        pool, gold_labels = read_known_items(gold, read_items(items, encoding, task_column), labels, "gold", *reading)
        pool, practice_labels = read_known_items(practice, pool, labels, "practice", *reading)
        if len(practice_labels) == len(pool):
            raise CrowdUIError("Every item is a practice item, so none is left to label. List only a few as practice.")
        if shown := gold_labels.keys() & practice_labels.keys():
            warn(f"{len(shown)} gold item(s), such as {min(shown)!r}, are also practice, so they are never scored.")
        files = list(design.values()) if isinstance(design, Mapping) else design
        return cls(
            arms=MappingProxyType(arms),
            items=pool,
            gold=MappingProxyType({task: label for task, label in gold_labels.items() if task not in shown}),
            practice=MappingProxyType(practice_labels),
            models=None
            if models is None
            else read_predictions(models, encoding, task_column, label_column).among(pool.tasks),
            templates=None if templates is None else as_path(templates).resolve(),
            sources=tuple(paths_in([files, items, gold, practice, models])),
            **settings,
        )

    @property
    def design(self) -> Design:
        """The design of a study with one arm."""
        if len(self.arms) > 1:
            raise CrowdUIError(f"This study has several arms ({', '.join(self.arms)}). Pick one from `arms`.")
        return next(iter(self.arms.values()))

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
        return self.dealable(self._gold_wanted()) if self.gold else 0

    def dealable(self, wanted: int) -> int:
        """As much of `wanted` gold as can follow the prior. Less draws a warning, and none is refused."""
        dealer = min(self.dealers.values(), key=lambda dealer: dealer.capacity)
        if not dealer.capacity:
            raise CrowdUIError(
                f"No gold item has the label {' or '.join(map(repr, dealer.lacking(1)))}, so the bonus would pay "
                "workers never to give it. Add gold of every label, or run without gold and without a bonus."
            )
        if wanted > dealer.capacity:
            more = " and ".join(f"{n} more {label!r}" for label, n in dealer.lacking(wanted).items())
            warn(
                f"Each worker gets {dealer.capacity} gold item(s), not {wanted}: gold is dealt in the prior's "
                f"proportions, with no item twice. For {wanted}, add {more}."
            )
        return min(wanted, dealer.capacity)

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
        return self.dealers[arm].deal(self.gold_per_worker, key)

    def _gold_wanted(self) -> int:
        if next(self.work(), None) is None:
            return min(self.items_per_worker, len(self.gold))
        if self.items_per_worker == 1:
            raise CrowdUIError("With items_per_worker = 1 there is no room to mix gold in. Raise it to 2 or more.")
        return gold_count(self.items_per_worker, self.gold_share)

    def __repr__(self) -> str:
        return (
            f"<Study {self.title!r}: {len(self.items):,} items, {len(self.gold):,} gold, "
            f"{len(self.practice):,} practice; arms: {', '.join(self.arms)}>"
        )
