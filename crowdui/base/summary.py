"""Paragraphs and tables, laid out as text for a terminal or as HTML for a notebook."""

import textwrap
from collections.abc import Iterable
from html import escape
from unicodedata import category, east_asian_width

Rows = list[tuple[str, ...]]  # a table, with its header first
Block = str | Rows


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(textwrap.fill(one, 100) if isinstance(one, str) else _text_table(one) for one in blocks)


def as_html(blocks: Iterable[Block]) -> str:
    parts = (f"<p>{escape(one)}</p>" if isinstance(one, str) else _html_table(one) for one in blocks)
    return f'<div style="max-width:60em">{"".join(parts)}</div>'


def _text_table(rows: Rows) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def line(row: tuple[str, ...]) -> str:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        return "  " + "   ".join([row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]).rstrip()

    return "\n".join(map(line, rows))


def _width(text: str) -> int:
    """The columns that a text takes in a terminal, where East Asian letters take two and accents none."""
    return sum(2 if east_asian_width(letter) in "WF" else category(letter) != "Mn" for letter in text)


def _html_table(rows: Rows) -> str:
    def line(row: tuple[str, ...], tag: str) -> str:
        rest = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row[1:])
        return f'<tr><{tag} style="text-align:left">{escape(row[0])}</{tag}>{rest}</tr>'

    body = "".join(line(row, "td") for row in rows[1:])
    return f'<table style="margin-left:0"><thead>{line(rows[0], "th")}</thead><tbody>{body}</tbody></table>'
