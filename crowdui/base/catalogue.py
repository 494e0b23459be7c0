"""Languages from gettext catalogues: `templates/locale/<code>.po`, and a study's own, which come first."""

import io
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from string import Formatter

from babel import Locale, UnknownLocaleError
from babel.lists import format_list
from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po
from babel.numbers import format_currency, format_decimal, format_percent
from babel.support import Translations

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import read_bytes, templates_folder
from crowdui.base.language import ENGLISH, Language
from crowdui.base.text import listing

FOLDER = "locale"
OWN_WORDS = "study"  # the msgctxt of the requester's labels, title, instructions and so on
_ISOLATE, _END_ISOLATE, _RIGHT_TO_LEFT = "\u2068", "\u2069", "\u200f"


class Translated(Language):
    """Its `catalogues` are tried in order, and English stands in for what they all lack."""

    def __init__(self, locale: Locale, catalogues: Sequence[Catalog]) -> None:
        self.code, self.direction, self._locale = str(locale).replace("_", "-"), locale.text_direction, locale
        self._texts = Translations()
        for catalogue in catalogues:
            compiled = io.BytesIO()
            write_mo(compiled, catalogue)
            self._texts.add_fallback(Translations(io.BytesIO(compiled.getvalue())))
        self._formats = ENGLISH if locale.language == "en" else None

    def say(self, sentence: str, **values: object) -> str:
        return self._filled(self._texts.gettext(sentence), values)

    def say_count(self, one: str, many: str, count: int, **values: object) -> str:
        return self._filled(self._texts.ngettext(one, many, count), values | {"count": self.number(count)})

    def own(self, text: str) -> str:
        return text and str(self._texts.pgettext(OWN_WORDS, text))

    def number(self, value: int) -> str:
        return format_decimal(value, locale=self._locale)

    def percent(self, percent: float) -> str:
        return format_percent(f"{percent / 100:.10g}", locale=self._locale, decimal_quantization=False)

    def money(self, cents: float, currency: str) -> str:
        if self._formats:
            return self._formats.money(cents, currency)
        amount = f"{cents / 100:.{2 if abs(cents) >= 100 else 4}f}"
        return format_currency(amount, currency, locale=self._locale, decimal_quantization=False)

    def all_of(self, parts: Sequence[str]) -> str:
        return self._formats.all_of(parts) if self._formats else format_list(parts, locale=self._locale)

    def series(self, parts: Sequence[str]) -> str:
        return self.say(", ").join(parts)

    def _filled(self, sentence: str, values: Mapping[str, object]) -> str:
        """In a right-to-left sentence, a Latin label would swap places with the numbers beside it unless isolated."""
        if not values:
            return sentence
        if self.direction == "ltr":
            return sentence.format(**values)
        isolated = {name: f"{_ISOLATE}{value}{_END_ISOLATE}" for name, value in values.items()}
        return _RIGHT_TO_LEFT + sentence.format(**isolated)


def shipped() -> list[str]:
    return sorted(["en", *(file.stem for file in (templates_folder() / FOLDER).glob("*.po"))])


def load_language(code: str, templates: Path | None = None) -> Language:
    """A language by its code, such as de or pt-BR. A region falls back on its language's catalogue."""
    try:
        locale = Locale.parse(code.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise CrowdUIError(f"{code!r} is not a language's code. Give one such as {listing(shipped())}.") from None
    names = list(dict.fromkeys([code, code.replace("-", "_"), str(locale), locale.language]))
    own = [_read(file, locale) for file in _files(templates, names)] if templates else []
    builtin = [_builtin(file) for file in _files(templates_folder(), names)]
    if locale.language == "en":
        return Translated(locale, own) if own or locale.territory else ENGLISH
    if not own and not builtin:
        raise CrowdUIError(
            f"There is no catalogue for the language {code!r}. Use one of {listing(shipped())}, or translate "
            f"{_template()} and save it as {FOLDER}/{code}.po in the study's templates folder."
        )
    if not builtin:
        _warn_of_gaps(code, own)
    return Translated(locale, [*own, *builtin])


def _files(templates: Path, names: Sequence[str]) -> list[Path]:
    return [file for name in names if (file := templates / FOLDER / f"{name}.po").is_file()]


def _template() -> Path:
    return templates_folder() / FOLDER / "messages.pot"


@cache
def _builtin(file: Path) -> Catalog:
    return _read(file, Locale.parse(file.stem))


def _read(file: Path, locale: Locale) -> Catalog:
    """The finished messages of a catalogue. Its header may be left out, or be the template's."""
    content = read_bytes(file).removeprefix(b"\xef\xbb\xbf")
    try:
        written = read_po(io.BytesIO(content), locale, abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        raise CrowdUIError(f"{file} is not a gettext catalogue in UTF-8: {error}. Correct it, or remove it.") from None
    finished = Catalog(written.locale or locale, fuzzy=False)
    for message in written:
        if message.id and not message.fuzzy and all(_forms(message.string)):
            _check(message, file)
            finished[message.id] = message
    return finished


def _forms(text: str | Sequence[str] | None) -> Sequence[str]:
    return [text or ""] if text is None or isinstance(text, str) else text


def _check(message: Message, file: Path) -> None:
    """A translation must keep every value, since they state the pay. A plural form may spell out its count."""
    if message.context == OWN_WORDS:
        return
    wanted, optional = _names(_forms(message.id)[-1]), {"{count}"} if message.pluralizable else set()
    for form in _forms(message.string):
        if not wanted - optional <= _names(form) <= wanted:
            raise CrowdUIError(
                f"{file}, line {message.lineno}: {form!r} must have the same names in braces as the English: "
                f"{', '.join(sorted(wanted)) or 'none'}. Correct it."
            )


def _names(sentence: str) -> set[str]:
    try:
        parts = list(Formatter().parse(sentence))
    except ValueError:
        return {"a stray brace"}
    return {f"{{{name}{spec or ''}{how or ''}}}" for _, name, spec, how in parts if name is not None}


def _warn_of_gaps(code: str, catalogues: Sequence[Catalog]) -> None:
    wanted = [_forms(message.id)[0] for message in read_po(io.BytesIO(read_bytes(_template()))) if message.id]
    if gaps := [text for text in wanted if not any(text in catalogue for catalogue in catalogues)]:
        warn(
            f"The catalogue for {code!r} lacks {len(gaps)} of {len(wanted)} sentences, such as {gaps[0]!r}. Workers "
            f"will read those in English. {_template()} lists them all."
        )
