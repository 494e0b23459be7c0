"""Files that come through the browser, and the items' content that an export carries along."""

import html
import json
import re
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import pandas as pd

from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Source
from crowdui.base.errors import CrowdUIError
from crowdui.study.items import CONTENT_COLUMNS, Item
from crowdui.tables.cells import mapped
from crowdui.tables.columns import ITEM_NAMES, column, find
from crowdui.tables.read import read_table

MAX_UPLOAD_BYTES = 200_000_000
_CONTENT_COLUMN = re.compile(r"(input[.:]|)(?:text|(?:image|audio|video)(?:_url)?)(_\d+|)", re.IGNORECASE)


class Uploads:
    """Puts each file together from its pieces, under its own name, in a folder that goes when this object does."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="crowdui-")
        self._files: list[Path] = []
        self._taken = 0

    def add(self, name: str, piece: bytes | memoryview, offset: int, place: int) -> None:
        """A piece of the file that is at `place` among those chosen together."""
        if offset + len(piece) > MAX_UPLOAD_BYTES:
            raise CrowdUIError(f"{name} is over {MAX_UPLOAD_BYTES // 10**6} MB. Open it by its path instead.")
        if offset == 0:
            self._taken += 1
            plain = PureWindowsPath(name).name.strip(".") or "upload"
            self._files[place:] = [Path(self._folder.name, str(self._taken), plain)]
            self._files[place].parent.mkdir()
        with self._files[place].open("ab") as file:
            file.write(piece)

    def take(self) -> list[Path]:
        files, self._files = self._files, []
        return files

    def holds(self, path: object) -> bool:
        return isinstance(path, Path) and path.is_relative_to(self._folder.name)

    def tidied(self, message: str) -> str:
        """A message that names each upload as the user knows it."""
        return re.sub(re.escape(self._folder.name) + r"[/\\]\d+[/\\]", "", message)


def items_in_export(source: Source, options: ReadOptions) -> dict[str, Item]:
    """What a table of answers shows of its tasks: `text` or `image_url` beside `task`, also as `Input.text_3`."""
    table, found = read_table(source, expect=ITEM_NAMES, encoding=options.encoding), {}
    if all(find(table, name) for name in ("annotations", "data", "id")):  # Label Studio nests the content
        records = zip(column(table, "id"), column(table, "data"), strict=True)
        table = read_table(pd.DataFrame([{"id": task, **json.loads(data or "{}")} for task, data in records]))
    escaped = find(table, "Input.design") is not None  # the input files that crowdui builds are HTML-escaped
    for before, after in sorted({(slot[1], slot[2]) for slot in map(_CONTENT_COLUMN.fullmatch, table.columns) if slot}):
        ids = [before + name + after for name in ([options.task_column] if options.task_column else ITEM_NAMES)]
        columns = [column(table, *ids, *([] if after else [options.task_column or "HITId"]))]
        columns += [column(table, *(before + name + after for name in names)) for names in CONTENT_COLUMNS.values()]
        columns = [mapped(cells, html.unescape) if escaped else cells for cells in columns]
        for task, text, *places in zip(*(cells[~columns[0].duplicated()] for cells in columns), strict=True):
            kinds = zip(list(CONTENT_COLUMNS)[1:], places, strict=True)
            media = {kind: place for kind, place in kinds if place.startswith(("https://", "http://"))}
            if text or media:
                found[task] = Item(task, text, media)
    return found
