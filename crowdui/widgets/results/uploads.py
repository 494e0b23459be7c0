"""Files that come through the browser, and the items' content that an export carries along."""

import html
import json
import re
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from crowdui.answers.read import Source
from crowdui.base.errors import CrowdUIError
from crowdui.study.items import CONTENT_NAMES, TASK_NAMES, Item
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


def items_in_export(source: Source, task_column: str | None = None) -> dict[str, Item]:
    """What a table of answers shows of its tasks: `text` or `image_url` beside `task`, also as `Input.text_3`."""
    table, found = read_table(source, expect=TASK_NAMES), {}
    if table.find("annotations") and table.find("data") and table.find("id"):  # Label Studio nests the content
        records = zip(table["id"].tolist(), table["data"].tolist(), strict=True)
        table = read_table(pd.DataFrame([{"id": task, **json.loads(data or "{}")} for task, data in records]))
    escaped = table.find("Input.design") is not None  # the input files that crowdui builds are HTML-escaped
    for before, after in sorted({(slot[1], slot[2]) for slot in map(_CONTENT_COLUMN.fullmatch, table.columns) if slot}):
        ids = [before + name + after for name in ([task_column] if task_column else TASK_NAMES)]
        columns = [table.get(*ids, *([] if after else [task_column or "HITId"]))]
        columns += [table.get(*(before + name + after for name in names)) for names in CONTENT_NAMES.values()]
        if escaped:
            columns = [cells.map(html.unescape) for cells in columns]
        for at in np.unique(columns[0].codes, return_index=True)[1].tolist():
            task, text, *places = (cells[at] for cells in columns)
            kinds = zip(list(CONTENT_NAMES)[1:], places, strict=True)
            media = {kind: place for kind, place in kinds if place.startswith(("https://", "http://"))}
            if text or media:
                found[task] = Item(task, text, media)
    return found
