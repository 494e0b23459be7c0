"""What the results widget was given."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Source
from crowdui.base.files import as_path, is_database, read_bytes
from crowdui.study.items import Item
from crowdui.study.sources import files_in
from crowdui.widgets.results.uploads import items_in_export


@dataclass(frozen=True, eq=False)
class Inputs:
    """The arguments of `aggregate`."""

    answers: tuple[Source, ...] = ()
    design: Any = None
    gold: Any = None
    models: Any = None
    exclude: tuple[str, ...] = ()
    order: Any = None
    arm: str | None = None
    method: str = "auto"
    costs: Any = None
    pair: Any = None
    systems: Any = None
    reading: ReadOptions = field(default_factory=ReadOptions)

    @cached_property
    def exported_items(self) -> dict[str, Item]:
        """The items whose content is in the files of answers."""
        found: dict[str, Item] = {}
        for source in self.answers:
            if not is_database(source):
                with suppress(ValueError):  # the answers were read, so this only means that it holds no content
                    found |= items_in_export(source, self.reading)
        return found

    @property
    def files(self) -> list[Any]:
        """All that an export may not replace, but for the gold."""
        return [*self.answers, *files_in(self.design), self.models]

    def passed_on(self, *names: str) -> dict[str, Any]:
        """These and the ways of reading, as arguments of another function."""
        given = {name: getattr(self, name) for name in names} | {"exclude": self.exclude or None}
        reading = ("task_column", "worker_column", "label_column", "rows", "encoding", "question")
        given |= {name: getattr(self.reading, name) for name in reading}
        return {name: value for name, value in given.items() if value is not None}


def identity(source: Source, *, uploaded: bool) -> str:
    """A file is known by its content, since every upload may be called results.csv. A live database is not."""
    if not isinstance(source, str | os.PathLike):
        return str(id(source))
    still = as_path(source).is_file() and (uploaded or not is_database(source))
    return hashlib.sha256(read_bytes(source)).hexdigest() if still else str(source)
