"""What the widgets share. The kernel renders a widget's whole HTML, and the browser sends back named actions."""

import logging
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import anywidget
import ipywidgets
import traitlets

from crowdui.base.errors import CrowdUIError, CrowdUIWarning
from crowdui.base.files import templates_folder
from crowdui.base.language import ENGLISH, Language
from crowdui.base.summary import NO_MATHS
from crowdui.pages.render import render
from crowdui.widgets.content import Content
from crowdui.widgets.saving import Overwrites

Notice = tuple[str, str]  # "error", "warning" or "done", and the text
Action = Callable[..., str | None]  # it may return a line that says what it did


def joined(*names: str) -> str:
    """Scripts or styles as one text, which is how a widget takes them."""
    return "\n".join((templates_folder() / name).read_text(encoding="utf-8") for name in names)


class View(anywidget.AnyWidget):
    """Shows a plain state object through `templates/widgets/<name>.html`, or `<name>_static.html` with no kernel."""

    _name: ClassVar[str]
    _controls: ClassVar[Mapping[str, str]] = {}  # the titles of those that messages know by a name in Python
    _language: Language = ENGLISH
    _css = "\n".join([render("page.css"), joined("widgets/widgets.css")])
    _frame = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self._notices: list[Notice] = []
        self._overwrites = Overwrites()
        self._outputs: dict[int, Any] = {}
        self.on_msg(lambda _, message, buffers: self._receive(message, buffers))

    def _actions(self) -> Mapping[str, Action]:
        raise NotImplementedError

    def _context(self) -> dict[str, Any]:
        raise NotImplementedError

    def _static_context(self) -> dict[str, Any]:
        raise NotImplementedError

    def _receive(self, message: Mapping[str, Any], buffers: Sequence[memoryview] = ()) -> None:
        if "action" not in message:  # anywidget has messages of its own
            return
        if message["action"] != "refresh":  # which the user did not ask for, so it takes no notice away
            self._notices = []
            self._overwrites.next_action()
            with self._guarded():
                if done := self._actions()[message["action"]](*buffers, **message.get("values", {})):
                    self._notices.append(("done", done))
        self._redraw(message.get("id"))

    def _redraw(self, reply_to: str | None = None) -> None:
        body = None
        with self._guarded():
            body = render(f"widgets/{self._name}.html", None, self._language, **self._context())
        self._notices = list(dict.fromkeys(self._notices))
        self._frame = {
            "body": body,
            "notices": render("widgets/notices.html", notices=self._worded_notices()),
            "failed": any(kind == "error" for kind, _ in self._notices),
            "reply_to": reply_to,
        }

    def _worded(self, message: str) -> str:
        """A library's message, with this widget's controls in place of the arguments that they set."""
        titles = {name: f"“{title}”" for name, title in self._controls.items()}
        return re.sub(r"`([\w.]+)`", lambda found: titles.get(found[1], found[0]), message)

    def _worded_notices(self) -> list[Notice]:
        return [(kind, self._worded(text)) for kind, text in dict.fromkeys(self._notices)]

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Jupyter shows nothing of what a handler raises, so every failure becomes a notice in the widget."""
        try:
            with self._noting_warnings():
                yield
        except CrowdUIError as error:
            self._notices.append(("error", str(error)))
        except Exception as error:
            logging.getLogger("crowdui").exception("A widget failed")
            self._notices.append(("error", f"{type(error).__name__}: {error}. Jupyter's log console has the details."))

    @contextmanager
    def _noting_warnings(self) -> Iterator[None]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", CrowdUIWarning)
            try:
                yield
            finally:
                self._notices += [("warning", str(one.message)) for one in caught]

    def _mount(self, content: Content, slot: int = 0) -> str:
        """Hand what only Jupyter can show to an Output widget, and return the id by which the page embeds it."""
        if not content.outputs:
            return ""
        if slot not in self._outputs:
            self._outputs[slot] = ipywidgets.Output()
        self._outputs[slot].outputs = content.outputs
        return str(self._outputs[slot].model_id)

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        static = render(f"widgets/{self._name}_static.html", notices=self._worded_notices(), **self._static_context())
        return {**data, "text/html": f'<div class="{NO_MATHS}">{static}</div>'}, metadata
