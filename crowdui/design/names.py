"""The names of families, rules and arms, kept free of numpy so that the command line starts quickly."""

import re

from crowdui.base.errors import CrowdUIError

FAMILIES = (
    *("best", "plain", "threshold", "skip", "confidence", "shadow"),
    *("pay-if-right", "cant-tell", "sure-or-not", "full"),
)
TABLE_RULES = ("table", "multiplicative")
SLIDER_RULES = ("quadratic", "log")


def check_arm_name(name: str) -> None:
    """An arm names a folder of a bundle, and stands in files and addresses."""
    if not re.fullmatch(r"\w([\w -]*\w)?", name):
        raise CrowdUIError(f"The arm name {name!r} cannot be used. Use letters, digits, spaces, _ and -.")
