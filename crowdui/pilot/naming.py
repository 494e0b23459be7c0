"""The arms of a pilot, from the ways in which users give them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath
from crowdui.base.labels import listing
from crowdui.design.design import Design, as_design
from crowdui.study.study import DesignSource, Study, is_study_file

ArmSource: TypeAlias = Study | DesignSource | Iterable[Design | StrPath]


def study_in(source: ArmSource | None) -> Study | None:
    """The study, if `source` is one or names a `study.toml`."""
    if is_study_file(source):
        return Study.load(source)
    return source if isinstance(source, Study) else None


def named_arms(source: ArmSource) -> dict[str, Design]:
    """`{arm: design}`. A design given with no name is called after its file, or else after its family."""
    if study := study_in(source):
        return dict(study.arms)
    if isinstance(source, Mapping):
        pairs = [(str(name), as_design(design)) for name, design in source.items()]
    elif isinstance(source, Iterable) and not isinstance(source, str):
        pairs = [_named(one) for one in source]
    else:
        assert not isinstance(source, Study)
        pairs = [_named(source)]
    arms = dict(pairs)
    if not arms:
        raise CrowdUIError("A pilot needs designs. Give one for each arm.")
    if len(arms) < len(pairs):
        names = listing(name for name, _ in pairs)
        raise CrowdUIError(f"Two arms have one name ({names}). Name each: NAME=FILE, or in Python {{name: design}}.")
    if len({frozenset(design.labels) for design in arms.values()}) > 1:
        found = "; ".join(f"{name} has {listing(design.labels)}" for name, design in arms.items())
        raise CrowdUIError(f"Arms can be compared only on the same labels, but {found}.")
    return arms


def _named(source: Design | StrPath) -> tuple[str, Design]:
    design = as_design(source)
    return design.family if isinstance(source, Design) else Path(source).stem, design


def files_in(given: object) -> tuple[Path, ...]:
    """The files that arguments name, which no output may replace."""
    if isinstance(given, Study):
        return given.sources
    if isinstance(given, Mapping | list | tuple):
        return tuple(
            path for one in (given.values() if isinstance(given, Mapping) else given) for path in files_in(one)
        )
    return (Path(given),) if isinstance(given, str | os.PathLike) else ()
