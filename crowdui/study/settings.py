"""A study's settings: each one's default, meaning and check, written once for Python and for `study.toml`."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import CURRENCIES

MAX_ITEMS_PER_WORKER = 1000
BASE_CENTS_PER_ITEM = 3  # $12 an hour at nine seconds an item


class _Kind(NamedTuple):
    """What a setting takes: in words, as a test, and how to store a value that passes."""

    words: str
    allows: Callable[[Any], bool]
    clean: Callable[[Any], Any]


def _whole(low: int, high: float = math.inf, unit: str = "") -> _Kind:
    span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    return _Kind(
        f"a whole number{unit} {span}",
        lambda value: isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high,
        int,
    )


def _number(words: str, allows: Callable[[Any], bool]) -> _Kind:
    return _Kind(words, lambda value: isinstance(value, Real) and not isinstance(value, bool) and allows(value), float)


def _text(words: str, allows: Callable[[str], bool], clean: Callable[[str], str] = str) -> _Kind:
    return _Kind(words, lambda value: isinstance(value, str) and allows(value.strip()), lambda v: clean(v.strip()))


def _is_web_address(value: str) -> bool:
    try:
        parts = urlsplit(value)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and value.isprintable()


_WORDS = _text("text in quotes", lambda _: True)
_NAME = _text("text in quotes, not empty", bool)
_ADDRESS = _text("an address that starts with https:// or http://", _is_web_address)
_CURRENCY = _text(f"one of {', '.join(CURRENCIES)}", lambda code: code.upper() in CURRENCIES, str.upper)
_SHARE = _number("a number above 0 and below 1, such as 0.2", lambda share: 0 < share < 1)
_CONFIDENCE = _number("a number above 0 and below 1, such as 0.9", lambda level: 0 < level < 1)
_FRACTION = _number("a number from 0 to 1", lambda value: 0 <= value <= 1)
_MINUTES = _number("a number of minutes above 0", lambda minutes: 0 < minutes < math.inf)


def _setting(default: Any, kind: _Kind, meaning: str, example: Any = None) -> Any:
    return field(default=default, metadata={"kind": kind, "meaning": meaning, "example": example})


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Settings:
    """Everything about a study but its files. A bad value is refused, by name."""

    title: str = _setting("Label some items", _NAME, "The heading of the page.")
    instructions: str = _setting(
        "", _WORDS, "Plain text, shown above the items. A blank line starts a paragraph.", "Look closely at each item."
    )
    consent: str = _setting("", _WORDS, "What workers agree to before they start.", "Taking part is voluntary.")
    answers_per_item: int = _setting(
        1, _whole(1), "Workers for each item; the most, when stopping early. By default, the design's workers.", 9
    )
    items_per_worker: int = _setting(
        20, _whole(1, MAX_ITEMS_PER_WORKER), "Items in one HIT, or one sitting on the server, gold included."
    )
    gold_share: float = _setting(0.2, _SHARE, "The share of those items that is gold.")
    scored_gold: int | None = _setting(
        None, _whole(1), "Pay the bonus on this many gold answers of each HIT or sitting. By default, on all.", 3
    )
    base_pay: int = _setting(
        0,
        _whole(0, unit=" of cents"),
        f"Cents for one HIT or sitting, before the bonus. By default, {BASE_CENTS_PER_ITEM} times items_per_worker.",
        60,
    )
    currency: str = _setting("USD", _CURRENCY, f"One of {', '.join(CURRENCIES)}. Amounts are in its hundredths.")
    seed: int = _setting(0, _whole(0, 2**63 - 1), "Fixes the order of the items and every draw of gold.")
    media_url: str | None = _setting(
        None, _ADDRESS, "Build only: where you will upload the bundle's media folder.", "https://example.org/media/"
    )
    stop_at: float | None = _setting(
        None, _CONFIDENCE, "Server only: stop asking about an item once its label is this certain.", 0.93
    )
    min_answers: int = _setting(1, _whole(1), "Server only: never stop on fewer answers than this.")
    dependence: float = _setting(
        0.0, _FRACTION, "Server only: how far answers to one item repeat each other, when stopping. 0 is not at all."
    )
    max_answers: int | None = _setting(None, _whole(1), "Server only: the budget, in answers.", 5000)
    completion_code: str | None = _setting(None, _NAME, "Server only: shown after the last answer.", "C1A2B3")
    completion_url: str | None = _setting(
        None, _ADDRESS, "Server only: where to send a worker who has finished.", "https://example.org/done"
    )
    hold_minutes: float = _setting(30, _MINUTES, "How long a worker may hold items before others get them.")

    def __post_init__(self) -> None:
        for setting in fields(Settings):
            value = getattr(self, setting.name)
            if value is not None or setting.default is not None:
                object.__setattr__(self, setting.name, checked(setting.name, value))
        if self.min_answers > self.answers_per_item:
            raise CrowdUIError(
                f"min_answers ({self.min_answers}) is above answers_per_item ({self.answers_per_item}). Lower it."
            )


SETTINGS = {setting.name: setting for setting in fields(Settings)}


def checked(name: str, value: Any) -> Any:
    """One setting's value as it is stored, or a refusal that says what it takes."""
    kind: _Kind = SETTINGS[name].metadata["kind"]
    if not kind.allows(value):
        raise CrowdUIError(f"{name} must be {kind.words}, not {value!r}.")
    return kind.clean(value)


def refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a misspelt setting, which would otherwise leave its default in force unnoticed."""
    known = list(known)
    for name in names:
        if name not in known:
            near = get_close_matches(name.lower(), known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(known)}."
            raise CrowdUIError(f"{name!r} is not a setting. {remedy}")
