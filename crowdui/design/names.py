"""The names of families, rules and arms, kept free of numpy so that the command line starts quickly."""

import re

from crowdui.base.errors import CrowdUIError

FAMILIES = (
    *("best", "plain", "threshold", "skip", "confidence", "shadow"),
    *("pay-if-right", "cant-tell", "sure-or-not", "full"),
)
TABLE_RULES = ("table", "multiplicative")
SLIDER_RULES = ("quadratic", "log")
YES, NO = TAG_LABELS = ("yes", "no")
TAGS, NO_TAGS = "tags", "none"  # the column that lists an item's tags, and its cell for an item with none

MANY_LABELS = 12  # with more, a search is slow and seldom beats the plain question, and a table is too wide to read
MAX_TABLE_LABELS = 100  # with more there is only the plain question, whose table is one number
MAX_LABELS = 1000


def check_name(name: str, what: str = "arm") -> None:
    """The name of an arm or a question can name a file, and stands in tables and addresses."""
    if not re.fullmatch(r"\w([\w -]*\w)?", name):
        raise CrowdUIError(f"The {what} name {name!r} cannot be used. Use letters, digits, spaces, _ and -.")
