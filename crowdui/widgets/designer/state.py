"""The designer's state: the settings, and the design and the study that they give. It knows nothing of widgets."""

import math
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import is_path
from crowdui.base.numbers import number, whole
from crowdui.design.design import Design
from crowdui.planning.plan import plan
from crowdui.planning.result import Plan
from crowdui.stopping.rule import Rule
from crowdui.stopping.told import for_unsure_items, told_truly, untrue_prior
from crowdui.stopping.triage import Foreseen
from crowdui.study.cost import Cost, gold_count, scored_count, sitting_count
from crowdui.study.questions import read_questions
from crowdui.study.sources import as_study, is_study
from crowdui.study.study import Study
from crowdui.widgets.designer.arguments import NAMES, Arguments, of_study
from crowdui.widgets.designer.questions import Questions
from crowdui.widgets.designer.search import Search
from crowdui.widgets.designer.shares import renaming

EXAMPLE = {"carpet": 0.8, "granite": 0.2}
_OF_COLUMNS = ("field:", "side:")


@dataclass(frozen=True, eq=False)
class Draft:
    """Everything that the designer has been told. A change gives another draft."""

    questions: Questions
    arguments: Arguments
    fee: float = 0.0
    assumed_items: int = 1000

    @classmethod
    def of(cls, start: Any = None, **options: Any) -> "Draft":
        """`options` are those of `optimize` and of `Study.create`."""
        asked, currency = options.pop("questions", None), options.pop("currency", None)
        if asked is not None and start is not None:
            raise CrowdUIError("Give `questions`, or something to start from, and not both.")
        names = [name for name in NAMES if name != "pair" or isinstance(options.get(name), Mapping)]
        given = {name: options.pop(name) for name in names if name in options}
        given = {name: value for name, value in given.items() if value is not None}
        designs = {"": EXAMPLE if start is None else start} if asked is None else read_questions(asked)
        if is_study(start):
            study = as_study(start, given.get("items"), given.get("gold"))
            designs, given = {name: part.design for name, part in study.parts.items()}, of_study(study, start) | given
        elif "pair" in given and asked is None and not (is_path(start) or isinstance(start, Design)):
            options["pair"] = list(given["pair"])
        draft = cls(Questions.of(designs, options), Arguments().updated(**given))
        return (draft.changed("currency", currency) if currency else draft).checked()

    @property
    def search(self) -> Search:
        return self.questions.search

    @property
    def design(self) -> Design:
        return self.search.design

    @cached_property
    def study(self) -> Study:
        return self.arguments.study(self.questions.designs)

    @property
    def has_items(self) -> bool:
        return "items" in self.arguments.given

    @property
    def count(self) -> int:
        """The items that need a label."""
        study = self.study
        return len(study.items) - len(study.gold) - len(study.practice) if self.has_items else self.assumed_items

    @property
    def gold_per_worker(self) -> int:
        """Until there are items, the page and the cost assume that gold will come with them."""
        study = self.study
        return study.gold_per_worker if self.has_items else gold_count(study.items_per_worker, study.gold_share)

    @property
    def scored(self) -> int:
        return scored_count(self.gold_per_worker, self.study.scored_gold)

    @cached_property
    def foreseen(self) -> Foreseen | None:
        """How the study will go, if models choose the items that people get."""
        study = self.study
        return for_unsure_items(study, study.models, Rule.of(study), study.max_answers)[1] if study.models else None

    @property
    def untrue_prior(self) -> str | None:
        return untrue_prior(self.design, self.foreseen.mix) if self.foreseen and self.foreseen.answers else None

    @property
    def cost(self) -> Cost:
        """The cost of the task that the Build button would write or, with models, of serving the study."""
        study, gold = self.study, self.gold_per_worker
        items, each = (self.count, study.items_per_worker - gold) if self.count else (len(study.gold), gold)
        wanted = (math.ceil(self.foreseen.answers), each, 1) if self.foreseen else (items, each, study.answers_per_item)
        paid = [part.design for part in study.parts.values() if part.gold or not self.has_items]
        return Cost(paid, sitting_count(*wanted), study.base_pay, gold, self.scored, self.fee)

    def checked(self) -> "Draft":
        _ = self.study, self.foreseen
        return self

    def changed(self, name: str, value: Any) -> "Draft":
        """With a control's value. It is not yet checked against the others."""
        if name == "count":
            return replace(self, assumed_items=whole(value, "The number of items", 1, 10**9))
        if name == "fee":
            if not 0 <= (fee := number(value or 0, "The fee") / 100) <= 1:
                raise CrowdUIError(f"The fee must be from 0% to 100%, but got {value}.")
            return replace(self, fee=fee)
        if name != "currency" and (name in NAMES or name.startswith(_OF_COLUMNS)):
            arguments = self.arguments.changed(name, value)
            paired = name.startswith("side:") and len(arguments.pair) != 1
            questions = self.questions.paired(arguments.pair) if paired else self.questions
            return replace(self, questions=questions, arguments=arguments)
        questions, arguments = self.questions.changed(name, value), self.arguments
        if name == "labels":
            arguments = self._relabelled(questions.search.design.labels)
        elif name == "name":
            arguments = arguments.defining(dict(zip(questions.searches, self._definitions.values(), strict=True)))
        elif name in ("workers", "currency"):
            arguments = arguments.updated(**{"answers_per_item" if name == "workers" else name: None})
        return replace(self, questions=questions, arguments=arguments)

    def with_questions(self, questions: Questions) -> "Draft":
        """With more questions, or fewer. A lone one has no name, so it gains or loses one."""
        before, now = self.questions.searches, questions.searches
        defined = {new: own for old, own in self._definitions.items() for new in now if now[new] is before[old]}
        return replace(self, questions=questions, arguments=self.arguments.defining(defined)).checked()

    @property
    def _definitions(self) -> dict[str, Mapping[str, str]]:
        defined = "definitions" in self.arguments.given
        return {name: self.study.parts[name].definitions if defined else {} for name in self.questions.searches}

    def _relabelled(self, labels: Sequence[str]) -> Arguments:
        """The pair and the definitions follow their labels."""
        now, shown, pair = renaming(self.design.labels, labels), self.questions.shown, self.arguments.pair
        defined = {now[label]: text for label, text in self._definitions[shown].items() if label in now}
        if set(pair) <= set(self.design.labels):
            pair = {now[label]: field for label, field in pair.items() if label in now}
        return self.arguments.defining(self._definitions | {shown: defined}).updated(pair=pair or None)

    def _with_prior(self, shares: Sequence[float]) -> "Draft":
        search = self.search.with_options({"prior": dict(zip(self.design.labels, shares, strict=True))})
        return replace(self, questions=self.questions.with_search(search))

    def with_true_prior(self) -> "Draft":
        """That of the items that the models send to people."""
        with warnings.catch_warnings(action="ignore"):  # only those of the last round are true
            draft = told_truly(self, Draft._with_prior, lambda one: (one.design, one.foreseen))
        return replace(draft).checked()

    def planned(self, budget: str) -> tuple["Draft", Plan]:
        """With the question, the workers and the pay that `plan` picks for a budget, in whole units."""
        study, given = self.study, self.arguments.given
        found = plan(
            study,
            items=self.count,
            budget=number(budget, "The budget"),
            keep_question=self.search.family != "best" or bool(study.pair),
            gold_share=given.get("gold_share"),
            fee=self.fee,
        )
        offers, searches = found.questions or {"": found.best}, self.questions.searches
        questions = replace(self.questions, searches={n: one.adopting(offers[n].design) for n, one in searches.items()})
        return replace(self, questions=questions, arguments=self.arguments.updated(**found.settings)).checked(), found


class Form:
    """A draft, and the values in its boxes that were refused. Those stay on show until they are mended or dropped."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.refused: dict[str, tuple[Any, str]] = {}  # a control's value, and why

    def change(self, name: str, value: Any) -> None:
        """One value may be what another lacked, as fields are for a table's own columns, so those are tried again."""
        if name == "shown":
            self.draft = self.ready().changed(name, value)
            return None
        renumbered = name in ("labels", "prior")
        waiting = {
            other: typed
            for other, (typed, _) in self.refused.items()
            if other != name and not (renumbered and other.startswith(("prior", "recall")))
        }
        self.refused = {}
        try:
            if waiting:
                return self._apply(waiting | {name: value})
        except CrowdUIError as error:
            if "items" in waiting and name.startswith(_OF_COLUMNS):  # it means nothing without that table
                self.refused = {one: (typed, str(error)) for one, typed in (waiting | {name: value}).items()}
                return None
        for one, typed in {name: value, **waiting}.items():
            try:
                self._apply({one: typed})
            except CrowdUIError as error:
                self.refused[one] = typed, str(error)
        return None

    def ready(self) -> Draft:
        """The draft, if it is what the boxes say."""
        for _, reason in self.refused.values():
            raise CrowdUIError(f"First mend the designer's box that is marked, or click “Put it back”. {reason}")
        if len(self.draft.arguments.pair) == 1:
            raise CrowdUIError("A pair has two sides. Choose the label of the other, or of neither.")
        return self.draft

    @property
    def arguments(self) -> Arguments:
        """As the boxes have them, even for a table that was refused: the remedy may be to choose its columns."""
        arguments = self.draft.arguments
        for name, (value, _) in self.refused.items():
            with suppress(CrowdUIError):
                if name == "items" or name.startswith(_OF_COLUMNS):
                    arguments = arguments.changed(name, value)
        return arguments

    def _apply(self, changes: Mapping[str, Any]) -> None:
        draft = self.draft
        for name, value in changes.items():
            draft = draft.changed(name, value)
        self.draft = draft.checked()
