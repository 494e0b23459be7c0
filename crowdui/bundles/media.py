"""Media in a bundle: local files under names that hide their labels, and a check on remote addresses."""

import hashlib
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from crowdui.base.errors import warn
from crowdui.base.files import read_bytes, write_file
from crowdui.base.progress import progress
from crowdui.study.items import Item
from crowdui.study.study import Study

FOLDER = "media"
_SAMPLE = 2000  # items enough to see a pattern in their addresses


class Media:
    """Names each local file after its content, so that neither its label nor its being gold shows."""

    def __init__(self, base: str | None) -> None:
        self.names: dict[Path, str] = {}
        self._base = f"{FOLDER}/" if base is None else base.rstrip("/") + "/"

    def address(self, path: Path) -> str:
        """Where a worker's browser will find the file."""
        return self._base + self._name(path)

    def on_disk(self, path: Path) -> str:
        """Where the preview finds it."""
        return f"{FOLDER}/{self._name(path)}"

    def copy_to(self, folder: Path) -> None:
        """Copy in the order of the new names, so that the files' dates give nothing away either."""
        for name, path in progress(sorted((name, path) for path, name in self.names.items()), "Copying media"):
            write_file(folder / FOLDER / name, read_bytes(path))

    def _name(self, path: Path) -> str:
        if path not in self.names:
            suffix = path.suffix.lower() if re.fullmatch(r"\.[a-zA-Z0-9]{1,5}", path.suffix) else ""
            self.names[path] = hashlib.sha256(read_bytes(path)).hexdigest()[:20] + suffix
        return self.names[path]


def warn_of_giveaways(study: Study) -> None:
    """Warn if a worker who reads the addresses in the page's source could tell a label, or which items are gold."""
    gold = [_address_words(study.items[task]) for task in islice(study.gold, _SAMPLE)]
    work = [_address_words(study.items[task]) for task in islice(study.work(), _SAMPLE)]
    remedy = "Rename the files, or give local files, which crowdui renames."
    for label in next(iter(study.arms.values())).labels:
        wanted = _words([label])
        found = [wanted <= words for words in gold + work]
        if wanted and any(found) and not all(found):
            warn(f"Some media addresses hold the label {label!r}, and workers can read them. {remedy}")
            return
    if len(gold) > 1 and work and (marks := set.intersection(*gold).difference(*work)):
        warn(f"Only the gold's media addresses hold {min(marks)!r}, so workers can tell which items are gold. {remedy}")


def _address_words(item: Item) -> set[str]:
    places = item.media.values()
    return _words(unquote(place) for place in places if isinstance(place, str) and place[:4].lower() == "http")


def _words(texts: Iterable[str]) -> set[str]:
    """Words of three letters or more, so that `Carpet_01` and `carpet01` hold "carpet" and a hash holds nothing."""
    words = (part.strip("0123456789") for text in texts for part in re.split(r"[\W_]+", text.casefold()))
    return {word for word in words if word.isalpha() and len(word) > 2}
