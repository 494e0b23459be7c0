"""One way to show a result: paragraphs and tables, as text for a terminal or as HTML for a notebook."""

import re
import textwrap
from collections.abc import Iterable
from html import escape

from tabulate import tabulate

Rows = list[tuple[str, ...]]  # a table, with its header first
Block = str | Rows  # a text of several lines keeps its own line breaks


class Summarised:
    """A result that gives its `_blocks`, and so can be printed, or displayed in a notebook."""

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def summary(self) -> str:
        """The result as text."""
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        return as_html(self._blocks())


def as_text(blocks: Iterable[Block]) -> str:
    def text(block: Block) -> str:
        if not isinstance(block, str):
            return textwrap.indent(_table(block, "plain"), "  ")
        return block if "\n" in block else textwrap.fill(block, 100, break_on_hyphens=False)

    return "\n\n".join(map(text, blocks))


def as_html(blocks: Iterable[Block]) -> str:
    paragraph = '<p style="white-space:pre-wrap">{}</p>'
    parts = (paragraph.format(escape(one)) if isinstance(one, str) else _table(one, "html") for one in blocks)
    body = "".join(parts).replace("<table>", '<table style="margin-left:0">')
    body = re.sub(r'<(t[dh])(?: style="([^"]*)")?>', r'<\1 style="padding:0.3em 0.7em;\2">', body)
    # The classes keep MathJax from reading two dollar amounts as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:60em">{body}</div>'


def _table(rows: Rows, style: str) -> str:
    align = ("left", *["right"] * (len(rows[0]) - 1))
    return tabulate(rows[1:], rows[0], style, disable_numparse=True, colalign=align, preserve_whitespace=True)
