"""The worker's page, as the designer shows it."""

import secrets
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from crowdui.pages.content import Shown, data_address
from crowdui.pages.page import Page, practice_labels
from crowdui.pages.render import hit_page
from crowdui.study.parts import MAIN_ARM
from crowdui.widgets.designer.state import Draft

_ITEMS = 2


class Preview:
    """`media` has the address behind each token in the page."""

    def __init__(self) -> None:
        self.media: dict[str, str] = {}
        self._shown_for: object = None

    def page(self, draft: Draft) -> str:
        study = draft.study
        if self._shown_for is not draft.arguments:
            self.media, self._pictures = {}, dict[Path, str]()
        page = Page.of(study, MAIN_ARM, scored=draft.scored, address=self._picture)
        if self._shown_for is not draft.arguments:
            tasks = list(islice(study.work(), _ITEMS)) or study.items.tasks[:_ITEMS]
            self._slots = [self._slot(draft, page, task) for task in tasks]
            self._examples = [(self._slot(draft, page, task), one) for task, one in practice_labels(study).items()]
            self._shown_for = draft.arguments
        return hit_page(page, self._slots, examples=self._examples, templates=study.templates)

    def _slot(self, draft: Draft, page: Page, task: str) -> Mapping[str, str]:
        content = draft.arguments.items.loaded.show(draft.study.items[task], page)
        if not content.parts:
            return {"text": content.problem or "Only the annotator can show this item."}
        tokens = {name: self._token(value) for name, value in content.parts.items()}
        return content.parts.like(tokens) if isinstance(content.parts, Shown) else tokens

    def _picture(self, path: Path) -> str:
        if path not in self._pictures:
            self._pictures[path] = self._token(data_address(path))
        return self._pictures[path]

    def _token(self, value: str) -> str:
        if not value.startswith(("data:image/", "data:audio/", "data:video/")) or "<" in value:
            return value
        self.media = self.media | {(token := secrets.token_hex()): value}
        return token
