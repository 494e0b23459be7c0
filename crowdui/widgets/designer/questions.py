"""The questions on one screen, each with its own search, and the one that the designer's controls are for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import is_path
from crowdui.base.text import split_list
from crowdui.design.design import Design
from crowdui.design.names import TAG_LABELS, check_name
from crowdui.study.sources import as_design
from crowdui.widgets.designer.search import Search

_FIRST = "main"  # the name that a lone question gets when another joins it
_STARTS = {"tag": dict(zip(TAG_LABELS, (0.2, 0.8), strict=True)), "rating": list("12345"), "choice": ["this", "that"]}


@dataclass(frozen=True, eq=False)
class Questions:
    """A lone question has an empty name."""

    searches: Mapping[str, Search]
    shown: str = ""

    @classmethod
    def of(cls, designs: Mapping[str, Any], options: Mapping[str, Any]) -> "Questions":
        """From a design, its file or a prior for each."""
        searches = {name: Search.of(as_design(one) if is_path(one) else one, options) for name, one in designs.items()}
        return cls(searches, next(iter(searches)))

    @property
    def search(self) -> Search:
        return self.searches[self.shown]

    @property
    def designs(self) -> dict[str, Design]:
        return {name: search.design for name, search in self.searches.items()}

    def with_search(self, search: Search) -> "Questions":
        return replace(self, searches={**self.searches, self.shown: search})

    def changed(self, name: str, value: Any) -> "Questions":
        """Every question is put to the same workers, so their number and their currency are set for all."""
        if name == "shown":
            return replace(self, shown=value)
        if name == "name":
            return self._renamed(value.strip())
        if name in ("workers", "currency"):
            return replace(self, searches={key: one.changed(name, value) for key, one in self.searches.items()})
        return self.with_search(self.search.changed(name, value))

    def paired(self, sides: Collection[str]) -> "Questions":
        """Those that have both sides among their labels treat them alike, and the others need not."""

        def fitted(search: Search) -> Search:
            labels = search.design.labels
            pair = tuple(label for label in labels if label in sides) if set(sides) <= set(labels) else ()
            return search if pair == search.design.pair else search.changed("pair", pair or None)

        return replace(self, searches={name: fitted(search) for name, search in self.searches.items()})

    def added(self, names: str, kind: str) -> "Questions":
        """More questions of a kind: "tag", "rating" or "choice". They are for the same crowd as the one on show."""
        searches, design = {name or _FIRST: one for name, one in self.searches.items()}, self.search.design
        crowd = {name: getattr(design, name) for name in ("workers", "max_bonus", "currency")}
        if (accuracy := round(design.model.plain_accuracy(len(design.labels)), 2)) > 0.5:
            crowd["worker_accuracy"] = min(accuracy, 0.99)
        if not (new := split_list(names)):
            raise CrowdUIError("Type a name for the question first, or several with commas between them.")
        for name in new:
            self._check_free(name, searches)
            options = {"ordered": kind == "rating", "tag": name if kind == "tag" else None}
            searches[name] = Search.of(_STARTS[kind], crowd | options)
        return Questions(searches, new[0])

    def without_shown(self) -> "Questions":
        first, *others = (name for name in self.searches if name != self.shown)
        if not others:
            return Questions({"": self.searches[first]})
        return Questions({name: self.searches[name] for name in (first, *others)}, first)

    def _renamed(self, name: str) -> "Questions":
        self._check_free(name, {key: one for key, one in self.searches.items() if key != self.shown})
        search = self.search.with_options({"tag": name}) if self.search.design.tag else self.search
        pairs = ((name, search) if key == self.shown else (key, one) for key, one in self.searches.items())
        return Questions(dict(pairs), name)

    @staticmethod
    def _check_free(name: str, searches: Mapping[str, Search]) -> None:
        check_name(name, "question")
        if name in searches:
            raise CrowdUIError(f"There is already a question called {name!r}. Give each its own name.")
