"""A study's settings: each one's default, meaning and check, written once for Python and for `study.toml`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, StringConstraints, TypeAdapter

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import CURRENCIES, check_currency

MAX_ITEMS_PER_WORKER = 1000
BASE_CENTS_PER_ITEM = 3  # the default base pay of a study file in format 1
STOP_AT = 0.93

# A type's title says what it takes, in the words of a refusal.
_Text = Annotated[str, StringConstraints(strip_whitespace=True), Field(title="text in quotes")]
_Name = Annotated[_Text, Field(min_length=1, title="text in quotes, not empty")]
_Address = Annotated[
    _Text,
    Field(pattern=r"^[^\x00-\x1f]*$", title="an address that starts with https:// or http://"),
    AfterValidator(lambda text: HttpUrl(text) and text),
]
_Currency = Annotated[str, AfterValidator(check_currency), Field(title=f"one of {', '.join(CURRENCIES)}")]
_Count = Annotated[int, Field(ge=1, title="a whole number of at least 1")]
_Whole = Annotated[int, Field(ge=0, title="a whole number of at least 0")]
_Size = Annotated[int, Field(ge=1, le=MAX_ITEMS_PER_WORKER, title=f"a whole number from 1 to {MAX_ITEMS_PER_WORKER}")]
_Cents = Annotated[int, Field(ge=0, title="a whole number of cents of at least 0")]
_Seed = Annotated[int, Field(ge=0, lt=2**63, title=f"a whole number from 0 to {2**63 - 1}")]
_Share = Annotated[float, Field(gt=0, lt=1, title="a number above 0 and below 1")]
_Fraction = Annotated[float, Field(ge=0, le=1, title="a number from 0 to 1")]
_Code = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\s*[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*\s*$")]
_Languages = Annotated[
    _Code | Annotated[tuple[_Code, ...], Field(min_length=1)],
    BeforeValidator(lambda value: tuple(value) if isinstance(value, list) else value),
    Field(title='a code such as "de", or a list such as ["en", "de"]'),
]
_Minutes = Annotated[float, Field(gt=0, allow_inf_nan=False, title="a number of minutes above 0")]
_Seconds = Annotated[float, Field(gt=0, le=3600, title="a number of seconds above 0, up to 3600")]


def _setting(default: Any, meaning: str, example: Any = None) -> Any:
    return field(default=default, metadata={"meaning": meaning, "example": example})


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Settings:
    """Everything about a study but its files. A bad value is refused, by name."""

    title: _Name = _setting("Label some items", "The heading of the page.")
    instructions: _Text = _setting(
        "", "Plain text, shown above the items. A blank line starts a paragraph.", "Look closely at each item."
    )
    consent: _Text = _setting("", "What workers agree to before they start.", "Taking part is voluntary.")
    language: _Languages = _setting(
        "en", "What workers read: en, de, es, fr, pt, zh or ar. From a list, the worker's browser picks.", "de"
    )
    answers_per_item: _Count = _setting(
        1, "Workers for each item; the most, when stopping early. By default, the design's workers.", 9
    )
    items_per_worker: _Size = _setting(20, "Items in one HIT, or one sitting on the server, gold included.")
    gold_share: _Share = _setting(0.2, "The share of those items that is gold.")
    scored_gold: _Count | None = _setting(
        None, "Pay the bonus on this many gold answers of each HIT or sitting. By default, on all.", 3
    )
    seconds_per_item: _Seconds | None = _setting(
        None, "How long an item takes, if you have timed it. By default, predicted from its words and questions.", 12
    )
    base_pay: _Cents = _setting(
        0, "Cents for one HIT or sitting, before the bonus. By default, $12, £9 or €11 an hour for its time.", 90
    )
    currency: _Currency = _setting(
        "USD", f"One of {', '.join(CURRENCIES)}. Amounts are in its hundredths. By default, the design's."
    )
    seed: _Seed = _setting(0, "Varies the order of the items. It does not give away where the gold is.")
    media_url: _Address | None = _setting(
        None, "Build only: where you will upload the bundle's media folder.", "https://example.org/media/"
    )
    stop_at: _Share | None = _setting(
        None, "Server only: stop asking about an item once its label is this certain. Models switch it on.", STOP_AT
    )
    min_answers: _Whole = _setting(1, "Server only: never stop on fewer answers than this. With models, 0 by default.")
    dependence: _Fraction = _setting(
        0.0, "Server only: how far answers to one item repeat each other, when stopping. 0 is not at all."
    )
    max_answers: _Count | None = _setting(None, "Server only: the budget, in answers.", 5000)
    sittings_per_worker: _Count = _setting(1, "Server only: how many sittings a worker from a platform may take.")
    completion_code: _Name | None = _setting(None, "Server only: shown after the last answer.", "C1A2B3")
    completion_url: _Address | None = _setting(
        None, "Server only: where to send a worker who has finished.", "https://example.org/done"
    )
    hold_minutes: _Minutes = _setting(30, "How long a worker may hold items before others get them.")

    def __post_init__(self) -> None:
        for name in SETTINGS:
            object.__setattr__(self, name, checked(name, getattr(self, name)))
        if self.min_answers > self.answers_per_item:
            raise CrowdUIError(
                f"min_answers ({self.min_answers}) is above answers_per_item ({self.answers_per_item}). Lower it."
            )


SETTINGS = {setting.name: setting for setting in fields(Settings)}
_adapter = cache(lambda name: TypeAdapter(Settings.__annotations__[name]))


def checked(name: str, value: Any) -> Any:
    """One setting's value as it is stored, or a refusal that says what it takes."""
    try:
        return _adapter(name).validate_python(value.item() if isinstance(value, np.generic) else value, strict=True)
    except ValueError:
        schema = _adapter(name).json_schema()
        raise CrowdUIError(
            f"{name} must be {schema.get('title') or schema['anyOf'][0]['title']}, not {value!r}."
        ) from None


def refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a misspelt setting, which would otherwise leave its default in force unnoticed."""
    known = list(known)
    for name in names:
        if name not in known:
            near = get_close_matches(name.lower(), known, n=1)
            remedy = f"Did you mean {near[0]}?" if near else f"The settings are {', '.join(known)}."
            raise CrowdUIError(f"{name!r} is not a setting. {remedy}")
