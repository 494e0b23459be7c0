"""Markdown as HTML, with raw HTML off. An item's Markdown holds no address that a browser would follow."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from crowdui.base.errors import CrowdUIError, warn
from crowdui.pages.escaping import UNSAFE, escape_text
from crowdui.pages.maths import maths_as_typed
from crowdui.study.guidelines import Guidelines
from crowdui.study.items import SUFFIXES

_FOR_GUIDELINES = MarkdownIt("js-default")  # CommonMark with tables and strikethrough
_FOR_ITEMS = MarkdownIt("js-default", {"breaks": True}).disable("reference")  # a reference's line would vanish
_FOR_ITEMS.use(maths_as_typed)
_REMOTE = re.compile(r"https?://|data:image/", re.IGNORECASE)
_TOP_HEADING = 3  # under the page's title and the panel's


@lru_cache(maxsize=4096)  # an item is shown to several workers, and parsing is most of the work of a page
def item_html(text: str) -> Markup:
    """Links and pictures become text that shows their address. Headings stay out of the page's outline."""
    tokens = _FOR_ITEMS.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag, token.attrs = "p", {"class": "cui-heading"} if token.nesting == 1 else {}
        if token.children:
            token.children = list(_without_addresses(token.children))
    return _html(_FOR_ITEMS, tokens)


def _without_addresses(tokens: Sequence[Token]) -> Iterator[Token]:
    address = ""
    for token in tokens:
        if token.type == "image":
            source = unquote(str(token.attrs["src"]))
            yield _text(f"![{token.content}]({source.partition(',')[0] if source.startswith('data:') else source})")
        elif token.type == "link_open":
            address = "" if token.markup == "autolink" else unquote(str(token.attrs["href"]))
        elif token.type == "link_close":
            yield _text(address and f" ({address})")
        else:
            yield token


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def guideline_pictures(guidelines: Guidelines | None) -> list[Path]:
    """The local files that the guidelines show. One that is missing is refused."""
    if guidelines is None:
        return []
    pictures = _of_type(_FOR_GUIDELINES.parse(guidelines.text), "image")
    return list(dict.fromkeys(file for picture in pictures if (file := _file(picture, guidelines))))


def guidelines_html(guidelines: Guidelines, address: Callable[[Path], str]) -> Markup:
    """`address` turns a local picture into its address. Links open in a new tab, so that no answer is lost."""
    tokens = _FOR_GUIDELINES.parse(guidelines.text)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = sorted({token.tag for token in headings})
    for token in headings:
        token.tag = f"h{min(_TOP_HEADING + levels.index(token.tag), 6)}"
    for picture in _of_type(tokens, "image"):
        if file := _file(picture, guidelines):
            picture.attrs["src"] = address(file)
        picture.attrs |= {"loading": "lazy", "referrerpolicy": "no-referrer"}
    for link in _of_type(tokens, "link_open"):
        link.attrs |= {"target": "_blank", "rel": "noreferrer"}
    if any(re.search(r"<img\b|!\[[^]]*]\(", text.content) for text in _of_type(tokens, "text")):
        warn(
            f"{guidelines.path} has a picture that workers will see as text. Write it as ![what it shows](file.png), "
            "and a name with spaces as (<my file.png>)."
        )
    return _html(_FOR_GUIDELINES, tokens)


def _of_type(tokens: Sequence[Token], kind: str) -> list[Token]:
    return [child for token in tokens for child in token.children or () if child.type == kind]


def _file(picture: Token, guidelines: Guidelines) -> Path | None:
    source = str(picture.attrs["src"])
    if _REMOTE.match(source):
        return None
    name, folder = unquote(source), guidelines.path.parent
    file = folder / name.replace("\\", "/")
    if SUFFIXES.get(file.suffix.lower()) != "image":
        kinds = ", ".join(suffix for suffix, kind in SUFFIXES.items() if kind == "image")
        raise CrowdUIError(f"{guidelines.path}: {name!r} is no picture that a browser shows. Use one of {kinds}.")
    if not file.is_file():
        raise CrowdUIError(
            f"{guidelines.path}: cannot find the picture {name!r}. "
            f"Give an address that starts with https://, or the path of a file from {folder}."
        )
    return file.resolve()


def _html(parser: MarkdownIt, tokens: list[Token]) -> Markup:
    for token in tokens:
        if style := token.attrs.pop("style", None):  # a column's alignment. The server forbids inline styles
            token.attrs["class"] = "cui-" + str(style).removeprefix("text-align:")
        if token.type == "fence":
            token.info = ""  # or it would be a class of the writer's choosing
    return escape_text(Markup(parser.renderer.render(tokens, parser.options, {}).strip()), UNSAFE)
