"""Drive a widget as its page does, with no browser."""

import html
import re


def act(widget, action, *buffers, **values):
    """Send an action, and return what the widget then says of it."""
    widget._receive({"action": action, "values": values, "id": "1"}, buffers)
    return notices(widget)


def typed(widget, **values):
    """Set controls in turn, with `_0` for `:0`, and return what the widget says of the last."""
    said = [act(widget, "set", name=re.sub(r"_(\d)$", r":\1", name), value=value) for name, value in values.items()]
    return said[-1]


def notices(widget):
    return _text(widget._frame["notices"])


def shown(widget):
    """The words on show."""
    return _text(widget._frame["body"])


def upload(widget, role, *files):
    for place, path in enumerate(files):
        data = path.read_bytes()
        for offset in (0, len(data) // 2):
            piece = data[offset:] if offset else data[: len(data) // 2]
            act(widget, "piece", piece, name=path.name, offset=offset, place=place)
    return act(widget, "uploaded", role=role)


def _text(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?bdi>", "", markup))).split())
