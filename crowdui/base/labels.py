"""Labels as people type them, whatever the case or the spaces."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

from crowdui.base.errors import CrowdUIError
from crowdui.base.text import split_list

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


def parse_prior(labels: str | None, prior: str | None) -> list[str] | dict[str, str]:
    """The labels with their shares, or alone if they have none or one is named twice, which `optimize` refuses."""
    if labels is None:
        raise CrowdUIError("Name the `labels`, like carpet,granite, and give a `prior` like 0.8,0.2.")
    names = split_list(labels)
    if prior is None:
        return names
    shares = split_list(prior)
    if len(shares) != len(names):
        raise CrowdUIError(
            f"There are {len(names)} labels, but the prior has {len(shares)} shares. "
            "Give one for each label, with a point for decimals: 0.8,0.2."
        )
    return dict(zip(names, shares, strict=True)) if len(set(names)) == len(names) else names
