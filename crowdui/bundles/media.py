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
from crowdui.study.study import Study

FOLDER = "media"
_SAMPLE = 2000  # items enough to see a pattern in their addresses


class Media:
    """Names each local file after its content, so that neither its label nor its being gold shows."""

    def __init__(self, base: str | None) -> None:
        self.names: dict[Path, str] = {}  # of the files that a page uses
        self._digests: dict[Path, str] = {}
        self._base = f"{FOLDER}/" if base is None else base.rstrip("/") + "/"

    def address(self, path: Path) -> str:
        """Where a worker's browser will find the file."""
        return self._base + self._name(path)

    def on_disk(self, path: Path) -> str:
        """Where the preview finds it."""
        return f"{FOLDER}/{self._name(path)}"

    def identity(self, place: str | Path) -> str:
        """What stands for a file or an address, wherever the file is kept."""
        if not isinstance(place, Path):
            return place
        if place not in self._digests:
            suffix = place.suffix.lower() if re.fullmatch(r"\.[a-zA-Z0-9]{1,5}", place.suffix) else ""
            self._digests[place] = hashlib.sha256(read_bytes(place)).hexdigest()[:20] + suffix
        return self._digests[place]

    def copy_to(self, folder: Path) -> None:
        """Copy in the order of the new names, so that the files' dates give nothing away either."""
        for name, path in progress(sorted((name, path) for path, name in self.names.items()), "Copying media"):
            write_file(folder / FOLDER / name, read_bytes(path))

    def _name(self, path: Path) -> str:
        if path not in self.names:
            self.names[path] = self.identity(path)
        return self.names[path]


def warn_of_giveaways(study: Study) -> None:
    """Warn if the addresses in the page's source tell a label, a pair's sides or which items are gold."""
    gold, work = ([study.items[task] for task in islice(tasks, _SAMPLE)] for tasks in (study.gold, study.work()))
    of_gold, of_work = ([_address_words(*item.media.values()) for item in items] for items in (gold, work))
    seen, always = set().union(*of_gold, *of_work), set.intersection(*of_gold, *of_work)
    remedy = "Rename the files, or give local files, which crowdui renames."
    screen = study.screen(next(iter(study.arms)))
    for label in (one for name, asked in screen.items() for one in ([name] if asked.tag else asked.labels)):
        wanted = _words([label])
        if wanted <= seen and not wanted <= always and any(wanted <= words for words in of_gold + of_work):
            warn(f"Some media addresses hold the label {label!r}, and workers can read them. {remedy}")
            return
    if len(gold) > 1 and work and (marks := set.intersection(*of_gold).difference(*of_work)):
        warn(f"Only the gold's media addresses hold {min(marks)!r}, so workers can tell which items are gold. {remedy}")
    if study.pair and len(gold + work) > 1:
        sides = [[_address_words(item.media.get(name, "")) for item in gold + work] for name in study.pair.fields]
        for name, own, other in zip(study.pair.fields, sides, sides[::-1], strict=True):
            if marks := set.intersection(*own).difference(*other):
                warn(f"Only the addresses of {name} hold {min(marks)!r}, so workers can tell its side. {remedy}")
                return


def _address_words(*places: str | Path) -> set[str]:
    return _words(unquote(place) for place in places if isinstance(place, str) and place[:4].lower() == "http")


def _words(texts: Iterable[str]) -> set[str]:
    """Words of three letters or more, so that `Carpet_01` and `carpet01` hold "carpet" and a hash holds nothing."""
    words = (part.strip("0123456789") for text in texts for part in re.split(r"[\W_]+", text.casefold()))
    return {word for word in words if word.isalpha() and len(word) > 2}
