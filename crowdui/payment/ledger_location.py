"""The terms of pay, gathered from a study, its database or the options, and the place of its ledger."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crowdui.answers.read import Designs, Source, as_arms
from crowdui.base.errors import CrowdUIError
from crowdui.design.design import Design
from crowdui.payment.ledger import LEDGER_NAME, open_ledger
from crowdui.store.database import is_served, is_store
from crowdui.store.store import StoredStudy, read_store
from crowdui.study.gold import LabelSource, read_labels
from crowdui.study.settings import checked
from crowdui.study.study import Study, is_study_file


@dataclass(frozen=True)
class Terms:
    arms: Mapping[str, Design]
    gold: Mapping[str, str]
    scored_gold: int | None
    seed: int
    currency: str | None  # None when nothing states it
    live: bool  # a server is still collecting these answers
    study_files: tuple[Path, ...]  # the first is the study's home
    other_files: tuple[Path, ...]

    @property
    def designs(self) -> dict[str, Design]:
        """By fingerprint."""
        return {design.fingerprint: design for design in self.arms.values()}


def gather_terms(
    sources: Sequence[Source], design: "Study | Designs", gold: "LabelSource | None", options: Mapping[str, Any]
) -> Terms:
    """What workers were promised. `options` may state what a study would, but never contradict one."""
    if is_study_file(design):
        design = Study.load(design)
    stores = [read_store(path, gold_only=True) for path in _paths(sources) if is_store(path)]
    studies: list[Study | StoredStudy] = [*stores]
    if isinstance(design, Study):
        if gold is not None:
            raise CrowdUIError("A study names its own gold. Give the study alone, or a design with the gold.")
        studies.append(design)
        arms, gold = dict(design.arms), design.gold or None
        files = [*_paths([design.path]), *(store.path for store in stores), *design.sources]
    else:
        arms = as_arms(design) or _agreed("design of arm", [store.arms for store in stores])
        named = design.values() if isinstance(design, Mapping) else [design]
        files = [*(store.path for store in stores), *_paths([*named, gold])]
        files.sort(key=_in_bundle)
    if not arms:
        raise CrowdUIError("Pay needs the terms that workers were promised. Give --study, or --design and --gold.")

    labels = list(dict.fromkeys(label for arm in arms.values() for label in arm.labels))
    known = _agreed("gold label of", [store.gold for store in stores]) if gold is None else read_labels(gold, labels)
    known = {task: label for task, label in known.items() if not any(task in study.practice for study in studies)}
    if not known:
        raise CrowdUIError("There is no gold to score answers against, so no bonus is due. To pay one, give --gold.")
    return Terms(
        arms,
        known,
        scored_gold=_setting("scored_gold", studies, options),
        seed=_setting("seed", studies, options) or 0,
        currency=_setting("currency", studies, options),
        live=any(is_served(store.path) for store in stores),
        study_files=tuple(files),
        other_files=tuple(_paths(sources)),
    )


def _paths(sources: Iterable[object]) -> list[Path]:
    return [Path(source) for source in sources if isinstance(source, str | os.PathLike)]


def _in_bundle(path: Path) -> bool:
    """A built bundle holds a copy of the design. It may be deleted or published, so it is no home for a ledger."""
    return (path.parent / "bonus_schedule.csv").exists()


def _agreed(what: str, parts: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    joined: dict[str, Any] = {}
    for part in parts:
        for name, value in part.items():
            if joined.setdefault(name, value) != value:
                raise CrowdUIError(f"The databases differ on the {what} {name!r}. Pay each by itself.")
    return joined


def _setting(name: str, studies: Sequence[Study | StoredStudy], options: Mapping[str, Any]) -> Any:
    stated = [(str(study.path or "the study"), getattr(study, name)) for study in studies]
    if options[name] is not None:
        stated.append((f"--{name.replace('_', '-')}", checked(name, options[name])))
    if len({value for _, value in stated}) > 1:
        found = ", but ".join(f"{'all' if value is None else value} in {where}" for where, value in stated)
        raise CrowdUIError(
            f"{name} is {found}. Pay must follow what workers were told: leave out the one that differs."
        )
    return stated[0][1] if stated else None


def find_ledger(terms: Terms) -> Path:
    """The ledger beside any file of the study, so that every way of calling finds the same one; else a new one.

    One that knows these designs also counts if it is beside the answers, in the working folder, or one folder below
    the study, where a database that these answers were exported from may be kept.
    """
    near = _ledgers_in(path.parent for path in terms.study_files) or _ledgers_in([Path()])
    found = [path for path in near if path.exists()]
    folders = [Path(), *(path.parent for path in terms.other_files)]
    if not found and terms.study_files and not any(map(is_store, terms.other_files)):
        folders += sorted(below.parent for path in near for below in path.parent.glob(f"*/{LEDGER_NAME}"))
    for path in _ledgers_in(folders):
        if path.exists() and not any(map(path.samefile, found)):
            with open_ledger(path) as ledger:
                if ledger.fingerprints() & terms.designs.keys():
                    found.append(path)
    if len(found) > 1:
        raise CrowdUIError(f"Both {found[0]} and {found[1]} could be this study's ledger. Choose one with --ledger.")
    return (found or near)[0]


def _ledgers_in(folders: Iterable[Path]) -> list[Path]:
    return list({folder.resolve(): folder / LEDGER_NAME for folder in folders}.values())
