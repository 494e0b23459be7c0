"""The forms in which every function takes a design or a study."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard, TypeVar

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, is_path, paths_in
from crowdui.design.arms import Designs, named_arms
from crowdui.design.design import Design
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.study import Study

DesignSource: TypeAlias = Study | Designs  # a path may also be that of a study.toml
S = TypeVar("S", bound=DesignSource | None)


def is_study(source: object) -> bool:
    return isinstance(source, Study) or _is_study_file(source)


def resolved(source: S, encoding: str | None = None) -> S | Study | list[Any]:
    """The same source, in a form that can be used again at no cost: a study.toml as its `Study`."""
    if _is_study_file(source):
        return Study.load(source, encoding=encoding)
    return list(source) if isinstance(source, Iterator) else source


def as_arms(source: DesignSource, encoding: str | None = None) -> dict[str, Design]:
    found = resolved(source, encoding)
    return dict(found.arms) if isinstance(found, Study) else named_arms(found)


def as_design(source: DesignSource) -> Design:
    """The design of a source that has only one."""
    design, *others = (arms := as_arms(source)).values()
    if others:
        raise CrowdUIError(f"This takes one design, and got several ({', '.join(arms)}). Give one of them.")
    return design


def as_study(
    source: DesignSource,
    items: ItemSource | None = None,
    gold: "LabelSource | None" = None,
    encoding: str | None = None,
    task_column: str | None = None,
    label_column: str | None = None,
) -> Study:
    """A study, or the shorthand of a design and items with every default."""
    found = resolved(source, encoding)
    if isinstance(found, Study):
        if items is not None or gold is not None:
            raise CrowdUIError("A study names its own items and gold. Give it alone, or give a design with the items.")
        if task_column or label_column:
            raise CrowdUIError("A study names its own columns. Set task_column and label_column in its file.")
        return found
    if items is None:
        as_arms(source)  # a mistyped study's name is no design either, and that is the fault to name
        raise CrowdUIError("A design needs items: give a file or a folder of them too, or give a study.toml alone.")
    return Study.create(found, items, gold, encoding=encoding, task_column=task_column, label_column=label_column)


def files_in(source: DesignSource | None) -> list[Path]:
    """The files behind a resolved source, which no output may replace."""
    if isinstance(source, Study):
        return list(source.sources)
    return paths_in(list(source.values()) if isinstance(source, Mapping) else source)


def _is_study_file(source: object) -> TypeGuard[StrPath]:
    return is_path(source) and Path(source).suffix.lower() == ".toml"
