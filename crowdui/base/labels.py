"""Match what people typed to known names, whatever the case or the spaces."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")


def fold(text: str) -> str:
    """What is left of a label without its case and stray spaces. A spreadsheet's 1.0 is 1."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())
    whole = _WHOLE_NUMBER.fullmatch(folded)
    return whole[1] if whole else folded


def label_matcher(known: Iterable[str], *, aliases: Mapping[str, str] | None = None) -> Callable[[str], str | None]:
    """A function from typed text to the known label that it means, or None when it means none or several.

    An exact spelling wins over a folded one, and a label over an alias (a map from other wordings to labels).
    """
    own = {label: label for label in known}
    exact = {**(aliases or {}), **own}
    folded: dict[str, str | None] = {}
    for spellings in (aliases or {}, own):
        meanings: dict[str, set[str]] = {}
        for spelling, label in spellings.items():
            meanings.setdefault(fold(spelling), set()).add(label)
        folded |= {key: labels.pop() if len(labels) == 1 else None for key, labels in meanings.items()}
    return lambda typed: exact[typed] if typed in exact else folded.get(fold(typed))


def listing(names: Iterable[object], *, most: int = 8) -> str:
    """Names for a message: quoted, and no more than a reader wants."""
    texts = [str(name) for name in names]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"
