"""A question's choices as its buttons show them, and the key that gives each."""

import re
import string
from dataclasses import dataclass

KEYS = "1234567890" + string.ascii_lowercase
_NUMBER = re.compile(r"\+?([-−]?[0-9]+(?:[.,][0-9]+)?)(?![.,]?\w|\s?%)")


@dataclass(frozen=True)
class Option:
    """A choice as its button shows it."""

    id: str
    text: str
    pay: str
    key: str
    rule: str = ""  # when to choose it, if its text does not say
    definition: str = ""  # of its label, if that goes on the button

    @property
    def line(self) -> str:
        """As a search lists it: text, notes and id between tabs. What is empty or goes without saying is left off."""
        text, notes = (" ".join(one.split()) for one in (self.text, f"{self.definition} {self.rule} {self.pay}"))
        return "\t".join([text, notes, "" if self.id == text else self.id]).rstrip("\t")

    @property
    def is_own_key(self) -> bool:
        return self.key == _number(self.text)


def keys_for(texts: list[str]) -> list[str]:
    """A choice that is a number is its own key. Beside such choices, any other has a letter, and never a digit."""
    numbers = list(map(_number, texts))
    spare = iter(string.ascii_lowercase if any(numbers) else KEYS)
    return [number if number and numbers.count(number) == 1 else next(spare, "") for number in numbers]


def _number(text: str) -> str:
    """The number that a text starts with, as it is typed, or nothing."""
    found = _NUMBER.match(text.lstrip("\u200f\u2068"))
    return found[1].replace("−", "-").replace(",", ".") if found else ""
