"""What programs and people write in a cell that has no value."""

import math
import re
from collections.abc import Collection

from crowdui.tables.cells import cell_number

NOT_APPLICABLE = frozenset({"N/A", "n/a"})  # in a survey, this is one of the choices
MISSING = NOT_APPLICABLE | {"NA", "NaN", "nan", "NAN", "<NA>", "NULL", "null", "\\N", "#N/A", "#NULL!", "#DIV/0!"}
_CODE = re.compile(r"-99+([.,]0+)?")  # Qualtrics' "seen but unanswered", and SPSS users' habit
_MARKS = frozenset(".-–—*?")


def missing_markers(texts: Collection[str]) -> set[str]:
    """Those of a column's distinct texts that stand for no value.

    A lone mark such as `.` counts only among numbers, and -99 only where the scale does not reach so far down.
    """
    found = {text for text in texts if text in MISSING}
    codes = {text for text in texts if text.startswith("-99") and _CODE.fullmatch(text)}
    marks = {text for text in texts if text in _MARKS}
    if codes or marks:
        rest = [cell_number(text) for text in set(texts) - found - codes - marks]
        found |= set() if any(value < -10 for value in rest) else codes
        found |= marks if rest and not any(map(math.isnan, rest)) else set()
    return found
