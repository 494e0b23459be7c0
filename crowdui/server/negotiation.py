"""Which of a study's languages a browser gets."""

import re
from collections.abc import Sequence

from crowdui.base.language import Language

_WISH = re.compile(r"\s*([a-z0-9-]+)\s*(?:;\s*q=([01](?:\.\d*)?))?\s*")


def negotiate(header: str, languages: Sequence[Language]) -> Language:
    """The best for an Accept-Language header, or else the first. Another region's form of a language will do."""
    if len(languages) > 1:
        found = filter(None, map(_WISH.fullmatch, header.lower().split(",")))
        wishes = [(wish[1], weight) for wish in found if (weight := float(wish[2] or 1))]
        for code, _ in sorted(wishes, key=lambda wish: -wish[1]):
            if near := [one for one in languages if one.code.split("-")[0] == code.split("-")[0]]:
                return next((one for one in near if one.code.lower() == code), near[0])
    return languages[0]
