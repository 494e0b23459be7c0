"""The language that a worker reads. Sentences are written in English, and looked up whole in a gettext catalogue."""

from collections.abc import Sequence

from crowdui.base.money import format_money
from crowdui.base.text import in_words


class Language:
    """English, which needs no catalogue. `crowdui.base.catalogue` gives the others.

    `say` and `say_count` take literal text, so that `pybabel extract` finds it.
    """

    code = "en"  # as in HTML's `lang`
    direction = "ltr"

    def say(self, sentence: str, **values: object) -> str:
        """The sentence, with each {name} filled in. With no values they stay, for a script to fill."""
        return sentence.format(**values) if values else sentence

    def say_count(self, one: str, many: str, count: int, **values: object) -> str:
        """The form of a sentence that suits its {count}."""
        return (one if count == 1 else many).format(count=self.number(count), **values)

    def own(self, text: str) -> str:
        """The requester's own words, such as a label. Only the requester's catalogue can translate them."""
        return text

    def number(self, value: int) -> str:
        return f"{value:,}"

    def percent(self, percent: float) -> str:
        return f"{percent:.10g}%"

    def money(self, cents: float, currency: str) -> str:
        return format_money(cents, currency)

    def all_of(self, parts: Sequence[str]) -> str:
        """a, b and c."""
        return in_words(parts)

    def series(self, parts: Sequence[str]) -> str:
        """a, b, c."""
        return ", ".join(parts)


ENGLISH = Language()
