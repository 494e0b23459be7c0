"""Designs by the names of their arms, from the ways in which users give them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, is_path
from crowdui.base.text import listing
from crowdui.design.design import Design

Designs: TypeAlias = Design | StrPath | Mapping[str, Design | StrPath] | Iterable[Design | StrPath]


def named_arms(designs: Designs, *, alone: str | None = None) -> dict[str, Design]:
    """`{arm: design}`. An unnamed design is called after its file or its family, or `alone` if it is the only one."""
    if isinstance(designs, Mapping):
        pairs = [(str(name), _loaded(design)) for name, design in designs.items()]
    else:
        given = list(designs) if isinstance(designs, Iterable) and not isinstance(designs, str) else [designs]
        pairs = [(Path(one).stem if is_path(one) else _loaded(one).family, _loaded(one)) for one in given]
        pairs = [(alone, pairs[0][1])] if alone and len(pairs) == 1 else pairs
    if not pairs:
        raise CrowdUIError("No design was given. Give one for each arm.")
    if len(dict(pairs)) < len(pairs):
        raise CrowdUIError(f"Two arms have one name ({listing(n for n, _ in pairs)}). Name each: {{name: design}}.")
    return dict(pairs)


def check_same_labels(arms: Mapping[str, Design]) -> None:
    if len({frozenset(design.labels) for design in arms.values()}) > 1:
        found = "; ".join(f"{name} has {listing(design.labels)}" for name, design in arms.items())
        raise CrowdUIError(f"Every arm must have the same labels, but {found}.")


def _loaded(design: object) -> Design:
    if is_path(design):
        return Design.load(design)
    if not isinstance(design, Design):
        raise CrowdUIError(f"Expected a design or the path of a design.json, but got {type(design).__name__}.")
    return design
