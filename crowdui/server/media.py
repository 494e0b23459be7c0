"""Local files on served pages. An item's address differs for each worker, and names neither the item nor a side."""

from pathlib import Path

from crowdui.pages.content import Shown, local_files
from crowdui.pages.markdown import guideline_pictures
from crowdui.pages.page import Page
from crowdui.server.links import Links
from crowdui.store.sittings import Sittings
from crowdui.store.store import Store
from crowdui.study.items import Item


class Media:
    """Makes the addresses `media/<ticket>/<name>`, and looks them up. No part of one is ever used as a path."""

    def __init__(self, store: Store, links: Links, sittings: Sittings) -> None:
        self._store, self._study, self._links, self._sittings = store, store.study, links, sittings
        items, pictures = self._study.items, guideline_pictures(self._study.guidelines)
        self._same_for_all = {
            **{links.key("practice", task): self._files(items[task], False) for task in self._study.practice},
            **{links.key("guidelines", str(file)): {"image": file} for file in pictures},
        }

    def show(self, page: Page, worker: str, task: str, ticket: str) -> Shown:
        return self._show(page, self._study.items[task], ticket, self._store.is_swapped(worker, task))

    def show_practice(self, page: Page, item: Item) -> Shown:
        return self._show(page, item, self._links.key("practice", item.task), False)

    def guideline_address(self, file: Path) -> str:
        return f"media/{self._links.key('guidelines', str(file))}/image"

    def file(self, ticket: str, name: str) -> Path | None:
        if ticket in self._same_for_all:
            return self._same_for_all[ticket].get(name)
        with self._store.transaction(write=False):
            showing = self._sittings.showing(ticket)
        if showing is None or showing[1] not in self._study.items:
            return None
        return self._files(self._study.items[showing[1]], self._store.is_swapped(*showing)).get(name)

    def _show(self, page: Page, item: Item, ticket: str, swapped: bool) -> Shown:
        names = {file: name for name, file in self._files(item, swapped).items()}
        return page.show(item, lambda file: f"media/{ticket}/{names[file]}", swapped)

    def _files(self, item: Item, swapped: bool) -> dict[str, Path]:
        return local_files(item, swapped, self._study.pair) if item.media else {}
