"""One way to show a result: paragraphs and tables, as text for a terminal or as HTML for a notebook."""

import re
import textwrap
from collections.abc import Iterable
from html import escape

from tabulate import tabulate

Rows = list[tuple[str, ...]]  # a table, with its header first
Block = str | Rows  # a text of several lines keeps its own line breaks
NO_MATHS = "tex2jax_ignore mathjax_ignore"  # classes that keep MathJax from reading two dollar amounts as a formula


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
            return textwrap.indent(_text_table(block), "  ")
        return block if "\n" in block else textwrap.fill(block, 100, break_on_hyphens=False)

    return "\n\n".join(map(text, blocks))


def as_html(blocks: Iterable[Block]) -> str:
    """It sets no colour, so it follows the notebook's theme."""
    paragraph = '<p style="white-space:pre-wrap">{}</p>'
    parts = (paragraph.format(_coded(_html_text(one))) if isinstance(one, str) else _html_table(one) for one in blocks)
    return f'<div class="{NO_MATHS}" style="max-width:60em">{"".join(parts)}</div>'


def _html_text(text: str) -> str:
    """No formula spans two elements, so a dollar in its own is safe even where a viewer drops the classes."""
    return escape(text).replace("$", "<span>$</span>")


def _coded(html: str) -> str:
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", html)


def _html_table(rows: Rows) -> str:
    """Each cell states its alignment, since notebooks align every cell to the right."""

    def row(cells: tuple[str, ...], tag: str) -> str:
        style = "padding:0.3em 0.7em;white-space:pre-wrap;text-align:"
        html = (
            f'<{tag} style="{style}{"right" if at else "left"}">{_html_text(one)}</{tag}>'
            for at, one in enumerate(cells)
        )
        return f"<tr>{''.join(html)}</tr>"

    body = "".join(row(cells, "td") for cells in rows[1:])
    return f'<table style="margin-left:0"><thead>{row(rows[0], "th")}</thead><tbody>{body}</tbody></table>'


def _text_table(rows: Rows) -> str:
    align = ("left", *["right"] * (len(rows[0]) - 1))
    return tabulate(rows[1:], rows[0], "plain", disable_numparse=True, colalign=align, preserve_whitespace=True)
