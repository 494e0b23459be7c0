"""Paragraphs and tables, laid out as a design's summary is."""

import textwrap
from collections.abc import Iterable
from html import escape

from crowdui.design.summary import Block, _html_table, _text_table


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(textwrap.fill(one, 100) if isinstance(one, str) else _text_table(one) for one in blocks)


def as_html(blocks: Iterable[Block]) -> str:
    parts = (f"<p>{escape(one)}</p>" if isinstance(one, str) else _html_table(one) for one in blocks)
    return f'<div style="max-width:60em">{"".join(parts)}</div>'
