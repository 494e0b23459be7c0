"""A user's text as HTML that shows it as typed, wherever it is pasted."""

import re

from markupsafe import Markup, escape

# Platforms read a $ as the start of a variable, and Mechanical Turk refuses characters as wide as emoji.
UNSAFE = re.compile(r"[$\U00010000-\U0010ffff]")


def escape_text(value: object, unsafe: re.Pattern[str] | None = None) -> Markup:
    """Text as HTML, with every `unsafe` character written as its number. With no `unsafe`, HTML is left alone."""
    if isinstance(value, Markup) and unsafe is None:
        return value
    return Markup((unsafe or UNSAFE).sub(lambda found: f"&#{ord(found[0])};", str(escape(value))))
