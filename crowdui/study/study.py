"""A study: how to run one design, or one for each arm. Building, serving and paying all read the same one."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeGuard

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath
from crowdui.design.design import Design, as_design
from crowdui.study.gold import GoldDealer, LabelSource, read_known_items
from crowdui.study.items import Items, ItemSource, read_items
from crowdui.study.settings import BASE_CENTS_PER_ITEM, SETTINGS, Settings, checked, refuse_unknown
from crowdui.study.study_file import read_study_file

MAIN_ARM = "main"
DesignSource = Design | StrPath | Mapping[str, Design | StrPath]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Study(Settings):
    """Designs, items, known labels and settings. Make one with `Study.load` or `Study.create`."""

    arms: Mapping[str, Design]
    items: Items
    gold: Mapping[str, str]
    practice: Mapping[str, str]
    templates: Path | None = None
    path: Path | None = None
    sources: tuple[Path, ...] = ()  # the files it was read from, which no output may replace

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.templates is not None and not self.templates.is_dir():
            raise CrowdUIError(f"The templates folder {self.templates} does not exist. Check the path.")

    @classmethod
    def load(cls, path: StrPath) -> "Study":
        """Read a `study.toml`. The paths in it are relative to its folder."""
        values = read_study_file(Path(path))
        try:
            study = cls.create(**values)
        except CrowdUIError as error:
            raise CrowdUIError(f"{path}: {error}") from error
        return replace(study, path=Path(path), sources=(Path(path), *study.sources))

    @classmethod
    def create(
        cls,
        design: DesignSource,
        items: ItemSource,
        gold: "LabelSource | None" = None,
        *,
        practice: "LabelSource | None" = None,
        templates: StrPath | None = None,
        **settings: Any,
    ) -> "Study":
        """Make a study from a design (or `{arm: design}`) and items (a file, a folder of media or a frame).

        `settings` are those of `study.toml`.
        """
        refuse_unknown(settings, SETTINGS)
        settings = {name: checked(name, value) for name, value in settings.items() if value is not None}
        designs = design if isinstance(design, Mapping) else {MAIN_ARM: design}
        arms = _read_arms(designs)
        settings.setdefault("answers_per_item", max(arm.workers for arm in arms.values()))
        settings.setdefault("base_pay", BASE_CENTS_PER_ITEM * settings.get("items_per_worker", cls.items_per_worker))

        labels = next(iter(arms.values())).labels
        pool, gold_labels = read_known_items(gold, read_items(items), labels, "gold")
        pool, practice_labels = read_known_items(practice, pool, labels, "practice")
        if len(practice_labels) == len(pool):
            raise CrowdUIError("Every item is a practice item, so none is left to label. List only a few as practice.")
        if shown := gold_labels.keys() & practice_labels.keys():
            warn(f"{len(shown)} gold item(s), such as {min(shown)!r}, are also practice, so they are never scored.")
        sources = (*designs.values(), items, gold, practice)
        return cls(
            arms=MappingProxyType(arms),
            items=pool,
            gold=MappingProxyType({task: label for task, label in gold_labels.items() if task not in shown}),
            practice=MappingProxyType(practice_labels),
            templates=None if templates is None else Path(templates).resolve(),
            sources=tuple(Path(source) for source in sources if isinstance(source, str | os.PathLike)),
            **settings,
        )

    @property
    def design(self) -> Design:
        """The design of a study with one arm."""
        if len(self.arms) > 1:
            raise CrowdUIError(f"This study has several arms ({', '.join(self.arms)}). Pick one from `arms`.")
        return next(iter(self.arms.values()))

    def work(self) -> Iterator[str]:
        """The tasks that need a label: every item that is neither gold nor practice."""
        return (task for task in self.items.tasks if task not in self.gold and task not in self.practice)

    @cached_property
    def dealers(self) -> Mapping[str, GoldDealer]:
        """Each arm's dealer of gold."""
        return {arm: GoldDealer(design, self.gold, seed=self.seed) for arm, design in self.arms.items()}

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
        return min(self.gold_per_worker, self.scored_gold or self.gold_per_worker)

    def deal_gold(self, arm: str, key: str) -> list[str]:
        """The gold tasks for one HIT or sitting, which `key` names."""
        return self.dealers[arm].deal(self.gold_per_worker, key)

    def _gold_wanted(self) -> int:
        if next(self.work(), None) is None:
            return min(self.items_per_worker, len(self.gold))
        if self.items_per_worker == 1:
            raise CrowdUIError("With items_per_worker = 1 there is no room to mix gold in. Raise it to 2 or more.")
        return min(max(1, round(self.gold_share * self.items_per_worker)), self.items_per_worker - 1)

    def __repr__(self) -> str:
        return (
            f"<Study {self.title!r}: {len(self.items):,} items, {len(self.gold):,} gold, "
            f"{len(self.practice):,} practice; arms: {', '.join(self.arms)}>"
        )


def _read_arms(designs: Mapping[str, Design | StrPath]) -> dict[str, Design]:
    if not designs:
        raise CrowdUIError("A study needs a design. Name at least one arm.")
    for name in designs:  # an arm names a folder of the bundle, and stands in files and addresses
        if not isinstance(name, str) or not re.fullmatch(r"\w([\w -]*\w)?", name):
            raise CrowdUIError(f"The arm name {name!r} cannot be used. Use letters, digits, spaces, _ and -.")
    arms = {name: as_design(design) for name, design in designs.items()}
    if len({frozenset(design.labels) for design in arms.values()}) > 1:
        found = "; ".join(f"{name} has {', '.join(design.labels)}" for name, design in arms.items())
        raise CrowdUIError(f"Every arm must have the same labels, but {found}.")
    return arms


def is_study_file(source: object) -> TypeGuard[StrPath]:
    """Whether an argument that may be a design or a study names a `study.toml`."""
    return isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".toml"


def as_study(source: Study | DesignSource, items: ItemSource | None = None, gold: "LabelSource | None" = None) -> Study:
    """A study from a `Study`, a `study.toml`, or the shorthand of a design and items with every default."""
    if is_study_file(source):
        source = Study.load(source)
    if isinstance(source, Study):
        if items is not None or gold is not None:
            raise CrowdUIError("A study names its own items and gold. Give it alone, or give a design with the items.")
        return source
    if items is None:
        if isinstance(source, str | os.PathLike):
            as_design(source)  # a mistyped study's name is no design either, and that is the fault to name
        raise CrowdUIError("A design needs items: give a file or a folder of them too, or give a study.toml alone.")
    return Study.create(source, items, gold)
