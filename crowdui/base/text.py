"""Lists and counts, as people type and read them."""

import csv
from collections.abc import Iterable, Sequence


def split_list(text: str) -> list[str]:
    """Comma-separated values. One that holds a comma goes in double quotes."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def listing(names: Iterable[object], *, most: int = 8) -> str:
    """Names for a message: quoted, and no more than a reader wants."""
    texts = [str(name) for name in names]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def in_words(parts: Sequence[str], last: str = "and") -> str:
    """A list for a sentence: a, b and c."""
    return f"{', '.join(parts[:-1])} {last} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
