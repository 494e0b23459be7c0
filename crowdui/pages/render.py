"""The Jinja2 environment, in which a user's templates come first and a user's text stays text."""

import re
import traceback
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from html import unescape
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from rcssmin import cssmin
from rjsmin import jsmin

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import templates_folder
from crowdui.base.language import ENGLISH, Language
from crowdui.design.kinds.base import BROKEN
from crowdui.pages.escaping import escape_text
from crowdui.pages.form import NO_TAGS
from crowdui.pages.options import KEYS
from crowdui.pages.own_templates import outdated, refusal
from crowdui.pages.page import Page

__all__ = ["check_shown", "environment", "escape_text", "hit_page", "render"]


def _is_rtl(text: str) -> bool:
    return any(unicodedata.bidirectional(char) in ("R", "AL") for char in text)


def _split_at_rtl_labels(text: str, labels: Iterable[str]) -> list[str]:
    """Every second part is a right-to-left label. Unless isolated, it swaps places with the numbers beside it."""
    rtl_labels = [name for name in labels if name in text and _is_rtl(name)] if _is_rtl(text) else []
    pattern = "|".join(map(re.escape, sorted(rtl_labels, key=len, reverse=True)))
    return re.split(f"({pattern})", text) if rtl_labels else [text]


def _isolate(text: str, labels: Iterable[str]) -> Markup:
    parts = enumerate(map(escape_text, _split_at_rtl_labels(text, labels)))
    return Markup().join(Markup("<bdi>{}</bdi>").format(part) if at % 2 else part for at, part in parts)


def _literal(text: str, labels: Iterable[str]) -> str:
    """Text for Label Studio's config, which reads $word as a variable. It has no escape, so a word joiner splits it."""
    parts = enumerate(_split_at_rtl_labels(text, labels))
    isolated = "".join(f"\u2068{part}\u2069" if at % 2 else part for at, part in parts)
    return isolated.replace("$", "\u2060$\u2060")


def _paragraphs(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"\n\s*\n", text) if part.strip()]


def _tight(card: str) -> Markup:
    """A card in fewer bytes, since a platform limits the size of a template. The script makes it focusable again."""
    card = str(card).replace(' tabindex="-1"', "", 1)
    return Markup(re.sub(r'(?<=\w)="([\w-]+)"(?=[ >])', r"=\1", re.sub(r">\s*\n\s*<", "><", card.strip())))


@lru_cache(maxsize=32)
def environment(templates: Path | None = None, language: Language = ENGLISH) -> jinja2.Environment:
    """Looks in `templates` first. The built-in template is always there as `builtin/<name>`, to extend."""
    builtin = jinja2.FileSystemLoader(templates_folder())
    own = [] if templates is None else [jinja2.FileSystemLoader(templates, encoding="utf-8-sig")]
    made = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*own, builtin, jinja2.PrefixLoader({"builtin": builtin})]),
        autoescape=True,
        finalize=escape_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters.update(isolate=_isolate, paragraphs=_paragraphs, literal=_literal, tight=_tight)
    made.filters.update(lean_css=lambda css: Markup(cssmin(str(css))), lean_js=lambda js: Markup(jsmin(str(js))))
    if language.direction == "rtl":  # its sentences isolate their own values
        made.filters.update(isolate=lambda text, _: text, literal=lambda text, _: _literal(text, ()))
    made.globals.update(BROKEN=BROKEN, NO_TAGS=NO_TAGS, KEYS=KEYS)
    made.globals.update(language=language, say=language.say, say_count=language.say_count)
    made.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "sort_keys": True}
    return made


def render(name: str, templates: Path | None = None, language: Language = ENGLISH, /, **context: Any) -> str:
    """Render a template. A mistake in one of the user's own is reported with its file and line."""
    try:
        return environment(templates, language).get_template(name).render(context)
    except Exception as error:
        if templates is None:
            raise
        frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).is_relative_to(templates)]
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else f"A template in {templates}"
        raise CrowdUIError(
            f"{place}: {type(error).__name__}: {error}. Correct it, or remove it to use the built-in one."
        ) from error


def check_shown(page: Page, templates: Path | None, html: str, *, served: bool = False) -> None:
    """Refuse a user's own template that would leave out a part of the study. `html` shows `page.variables(1)`."""
    if templates is None:
        return
    frames = ["server/item.html", "server/controls.html", "server/intro.html"] if served else ["hit.html"]
    item, words = page.variables(1), " ".join(unescape(html).split())
    meanings = [question.tag.meaning if question.tag else "" for question in page.questions]
    meanings += [text for question in page.questions if not question.tag for text in question.definitions.values()]
    needs = {
        "named fields": ("item.html", [item[place.key] for place in item.places]),
        "several questions": ("item.html", list(filter(None, page.fields.suffixes.values()))),
        "guidelines": ("intro.html", [unescape(page.guidelines)]),
        "definitions": ("item.html", meanings),
    }
    for need, (macros, signs) in needs.items():
        if not all(" ".join(sign.split()) in words for sign in signs):
            raise refusal(templates, [macros, *frames], need)
    for need, has in {"named fields": item.places, "several questions": page.several}.items():
        if has and (file := outdated(templates, need, unused=("hit.",) if served else ("server/",))):
            raise refusal(templates, [str(file.relative_to(templates))], need)


def hit_page(
    page: Page,
    slots: Iterable[Mapping[str, str]],
    *,
    examples: Iterable[tuple[Mapping[str, str], str | Mapping[str, str]]] = (),
    templates: Path | None = None,
    compact: bool = False,
) -> str:
    """A whole page with a card for each of `slots`. When `compact`, the browser copies the first card's controls."""
    compact = compact or bool(page.several) or page.layout == "search"
    context = {"page": page, "examples": list(examples), "compact": compact}
    if templates and (page.has_named_fields or page.several or page.guidelines or page.definitions):
        sample = render("hit.html", templates, page.language, slots=[page.variables(1)], **context)
        check_shown(page, templates, sample)
    return render("hit.html", templates, page.language, slots=list(slots), **context)
