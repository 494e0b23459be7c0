"""The annotator: answer a design's question about your items, in the notebook."""

import getpass
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import pandas as pd

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, paths_in
from crowdui.base.language import ENGLISH, Language
from crowdui.design.design import Design
from crowdui.design.optimize import optimize
from crowdui.pages.page import practice_labels
from crowdui.pages.render import render
from crowdui.store.snapshot import read_store
from crowdui.study.gold import LabelSource
from crowdui.study.sources import DesignSource, as_study
from crowdui.study.study import Study
from crowdui.widgets import content
from crowdui.widgets.annotator.state import Session
from crowdui.widgets.items import Display, NotebookItems, load_items
from crowdui.widgets.view import Action, View, joined

_EXAMPLES = 6


def _script(language: Language) -> str:
    return "\n".join([render("question.js", None, language), joined("widgets/view.js", "widgets/annotator.js")])


class Annotator(View):
    """Made by `annotate`. `answers` holds everyone's answers so far, and `arm` is this annotator's."""

    _name = "annotator"
    _esm = _script(ENGLISH)
    _css = "\n".join([render("page.css"), joined("widgets/widgets.css", "widgets/annotator.css")])

    def __init__(
        self, source: Any, items: Any, gold: Any, display: Display | None, language: str | None, **where: Any
    ) -> None:
        super().__init__()
        self._turns = count()
        with self._noting_warnings():
            study, self._loaded = _study(source, items, gold, display)
            self._session = Session(study if language is None else replace(study, language=language), **where)
        self._language = self._session.page.language
        self._esm = _script(self._language)
        self._redraw()

    @property
    def answers(self) -> pd.DataFrame:
        return read_store(self._session.store.path).answers

    @property
    def arm(self) -> str:
        return self._session.arm

    def close(self) -> None:
        """Remove the widget, and let go of the database."""
        if hasattr(self, "_session"):
            self._session.store.close()
        super().close()

    def __repr__(self) -> str:
        session = self._session
        return f"<Annotator {session.worker!r}: {len(session.answers):,} of {len(session.tasks):,} answered>"

    def _actions(self) -> Mapping[str, Action]:
        session = self._session
        moves: dict[str, Action] = {
            "answer": self._answer,
            "skip": session.skip,
            "back": session.back,
            "change": session.back_to_last,
            "reopen": session.reopen_skipped,
        }
        return {name: partial(self._move, move) for name, move in moves.items()}

    def _move(self, move: Action, at: int, **values: Any) -> None:
        if at == self._session.at:  # else another view of this widget has moved on, and the user saw another item
            move(**values)

    def _answer(self, value: str, seconds: float) -> None:
        session, form = self._session, self._session.page.fields.from_value(value)
        if session.item and (answers := session.page.read(form, session.is_swapped(session.at))):
            session.answer(answers, seconds=seconds)

    def _context(self) -> dict[str, Any]:
        session, page, item = self._session, self._session.page, self._session.item
        session.reread()
        swapped = item is not None and session.is_swapped(session.at)
        shown = self._loaded.show(item, page, swapped=swapped) if item else content.Content()
        earlier = session.answers.get(item.task) if item else None
        practice = list(practice_labels(session.study).items())[:_EXAMPLES]
        return {
            "session": session,
            "content": shown,
            "output": self._mount(shown),
            "earlier": page.posted(earlier, swapped) if earlier else "",
            "last": self._last(),
            "examples": [(self._loaded.show(session.study.items[task], page).parts, known) for task, known in practice],
            "turn": next(self._turns),
        }

    def _last(self) -> str:
        """What was just answered, unless that item is on show."""
        session, at = self._session, self._session.last
        if at is None or at == session.at or not (answers := session.answers.get(session.tasks[at])):
            return ""
        return session.page.answered(at + 1, answers, session.is_swapped(at))

    def _static_context(self) -> dict[str, Any]:
        return {"session": self._session}


def annotate(
    design: DesignSource | Sequence[str],
    items: Any = None,
    *,
    gold: "LabelSource | None" = None,
    db: StrPath = "study.db",
    worker: str | None = None,
    arm: str | None = None,
    display: Display | None = None,
    shuffle: bool = False,
    language: str | None = None,
) -> Annotator:
    """Label items by keyboard. Each answer is saved to `db` at once, and the same call carries on later.

    Args:
        design: A design, `{arm: design}`, a study, the file of either, or a list of labels for the plain question.
            For named fields, a pair, guidelines or several questions, give a study.
        items: A file, a folder, a DataFrame, or a list, dict or Series of texts, paths, addresses, PIL images,
            arrays or `(samples, rate)` sounds. A study brings its own.
        gold: Known labels. They are mixed in unmarked, and the bonus is then shown.
        db: The database, in the server's format. Several annotators can share it.
        worker: Who is answering. By default, your login name.
        arm: The annotator's arm, where there are several. By default, one of those with the fewest annotators.
        display: Your own function to show one item, or one row of a table.
        shuffle: Give each annotator the items in an order of their own. With gold, they always are.
        language: What the annotator reads, such as "de". By default, the study's first language.

    Returns:
        A widget to display.

    >>> crowdui.annotate(["fine", "spam"], ["See you at three.", "You have WON!"], db="spam.db", worker="me")
    <Annotator 'me': 0 of 2 answered>
    """
    name = getpass.getuser() if worker is None else str(worker).strip()
    return Annotator(design, items, gold, display, language, db=db, worker=name, arm=arm, shuffle=shuffle)


def _study(source: Any, items: Any, gold: Any, display: Display | None) -> tuple[Study, NotebookItems]:
    if isinstance(source, list | tuple) and not any(map(_is_design, source)):
        source = optimize(source, family="plain")
    loaded = None if items is None else load_items(items, display, to_show=True)
    study = as_study(source, None if loaded is None else loaded.items, gold)
    if study.pair and display:
        raise CrowdUIError("A pair's sides are swapped at random, which your own `display` cannot do. Leave it out.")
    return study, loaded or load_items(study.items, display)


def _is_design(value: Any) -> bool:
    return isinstance(value, Design) or any(path.suffix == ".json" and path.exists() for path in paths_in(value))
