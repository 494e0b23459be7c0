"""What the browser gets of an item. It is never told the item's task, nor which field is on which side of a pair."""

import base64
import mimetypes
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from crowdui.base.files import read_bytes
from crowdui.base.language import ENGLISH, Language
from crowdui.pages.markdown import item_html
from crowdui.study.items import CONTENT_COLUMNS, FIELD_KINDS, MEDIA_KINDS, Item
from crowdui.study.pair import Pair

Address = Callable[[Path], str]  # turns a local file into its address
_USUAL_ORDER = (*MEDIA_KINDS, "text")
_SAYS_NOTHING = {*FIELD_KINDS, *(column for columns in CONTENT_COLUMNS.values() for column in columns)}


class Place(NamedTuple):
    """Where the screen shows one field. `side` is 1 or 2 in a pair, and otherwise 0."""

    key: str
    kind: str
    caption: str = ""
    side: int = 0


class Shown(dict[str, str]):
    """An item's text, HTML and addresses by key. `places` lays them out, and is empty for the usual four fields."""

    def __init__(self, values: Mapping[str, str], places: Sequence[Place] = ()) -> None:
        super().__init__(values)
        self.places = tuple(place for place in places if place.key in values)

    def like(self, values: Mapping[str, str]) -> "Shown":
        """Other values in the same places."""
        return Shown(values, self.places)


def data_address(path: Path) -> str:
    """A local file as an address that holds it, for a page that must stand alone."""
    kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(read_bytes(path)).decode()}"


def shown(
    item: Item,
    address: Address = data_address,
    swapped: bool = False,
    pair: Pair | None = None,
    language: Language = ENGLISH,
) -> Shown:
    """The usual fields are `text`, `image_url` and so on. Named ones go by kind and place: `markdown1`, `image2`."""
    pair = pair if pair and set(pair.fields) <= item.kinds.keys() else None  # an imagined item has no sides
    places, values = _places(item.kinds, swapped, pair, language), {}
    for name, kind, value in item.fields:
        text = address(value) if isinstance(value, Path) else value
        values[places[name].key] = item_html(text) if kind == "markdown" else text
    return _laid_out(values, item.kinds, places, pair)


def every_field(kinds: Mapping[str, str], value: Callable[[str], str], pair: Pair | None, language: Language) -> Shown:
    """An item that has every field, each with the `value` of its key."""
    places = _places(kinds, False, pair, language)
    return _laid_out({place.key: value(place.key) for place in places.values()}, kinds, places, pair)


def local_files(item: Item, swapped: bool = False, pair: Pair | None = None) -> dict[str, Path]:
    """The item's local files, each under a name that tells only its kind and its place on the screen."""
    places = _places(item.kinds, swapped, pair, ENGLISH)
    return {places[name].key.removesuffix("_url"): file for name, file in item.media.items() if isinstance(file, Path)}


def _laid_out(values: dict[str, str], kinds: Mapping[str, str], places: dict[str, Place], pair: Pair | None) -> Shown:
    in_order = {place.key: values[place.key] for place in places.values() if place.key in values}
    return Shown(in_order, () if _is_usual(kinds, pair) else list(places.values()))


def _is_usual(kinds: Mapping[str, str], pair: Pair | None) -> bool:
    return pair is None and list(kinds.items()) == [(kind, kind) for kind in _USUAL_ORDER if kind in kinds]


def _places(kinds: Mapping[str, str], swapped: bool, pair: Pair | None, language: Language) -> dict[str, Place]:
    """Each field's place, in the order of the screen. A pair goes where the first of its fields is listed."""
    if _is_usual(kinds, pair):
        return {kind: Place(CONTENT_COLUMNS[kind][0], kind) for kind in kinds}
    sides = dict(zip(pair.fields[::-1] if swapped else pair.fields, pair.labels, strict=True)) if pair else {}
    names = dict.fromkeys(one for name in kinds for one in (sides if name in sides else [name]))
    places = {}
    for at, name in enumerate(names, 1):
        key, kind = f"{kinds[name]}{at}", kinds[name]
        if name in sides:
            places[name] = Place(key, kind, language.own(sides[name]), list(sides).index(name) + 1)
        else:
            needs_caption = len(kinds) > 1 and name.casefold() not in _SAYS_NOTHING
            places[name] = Place(key, kind, spoken(name, language) if needs_caption else "")
    return places


def spoken(name: str, language: Language) -> str:
    """The name of a column or a question, as a worker reads it."""
    return language.own(name).replace("_", " ")
