"""Who a request is from, and the links that say so. Keys derive from the database's secret, so a restart keeps them."""

import hmac
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from crowdui.base.errors import CrowdUIError
from crowdui.base.language import ENGLISH, Language
from crowdui.platforms import LINKS, PLATFORMS

COLLEAGUE = "colleague"
MAX_NAME = 64
# An id goes into a list of payments, so it can hold no comma, no line break and no formula.
_ID = re.compile(rf"[A-Za-z0-9][A-Za-z0-9_.@-]{{0,{MAX_NAME - 1}}}")


@dataclass(frozen=True)
class Visitor:
    """What a link says of its holder. `assignment` is the platform's id for the submission, if the link has it."""

    name: str
    source: str
    assignment: str = ""
    cookie: str = ""
    browser: str = ""  # a random name for the browser, if it keeps cookies
    language: Language = ENGLISH


class Links:
    def __init__(self, secret: str, base: str, colleagues: Iterable[str] = ()) -> None:
        self._secret, self.base = secret.encode(), base
        self.token = self.key("requester")
        self.requester = f"{base}requester?token={self.token}"
        self.colleagues = {name: self._colleague(name) for name in colleagues}

    def handouts(self) -> list[tuple[str, str]]:
        """What the requester gives to the platforms and to colleagues."""
        return [
            *((f"{link.name} for {PLATFORMS[name].title}", self.base + link.query) for name, link in LINKS.items()),
            *((f"Link for {name}", url) for name, url in self.colleagues.items()),
        ]

    def key(self, *purpose: str) -> str:
        return hmac.new(self._secret, json.dumps(purpose).encode(), "sha256").hexdigest()[:32]

    def fits(self, given: str, *purpose: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.key(*purpose).encode())

    def visitor(self, query: Mapping[str, str], cookie: str = "") -> Visitor | None:
        """The holder of a link, or None if it names nobody."""
        fields = {name.lower(): value.strip() for name, value in query.items()}
        if name := fields.get(COLLEAGUE):
            return Visitor(name, COLLEAGUE) if self.fits(fields.get("key", ""), COLLEAGUE, name) else None
        for source, link in LINKS.items():
            name, assignment = fields.get(link.worker_field, ""), fields.get(link.submission_field, "")
            if _ID.fullmatch(name) and name not in self.colleagues:
                return Visitor(name, source, assignment if _ID.fullmatch(assignment) else "", cookie)
        return None

    def _colleague(self, name: str) -> str:
        return f"{self.base}?{urlencode({COLLEAGUE: name, 'key': self.key(COLLEAGUE, name)})}"


def colleague_names(names: str | Iterable[str]) -> list[str]:
    """Distinct, trimmed names, from a list or from one string with commas."""
    listed = [str(name).strip() for name in (names.split(",") if isinstance(names, str) else names)]
    for name in listed:
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise CrowdUIError(f"{name!r} cannot be a colleague's name. Give 1 to {MAX_NAME} visible characters.")
    return list(dict.fromkeys(listed))


def public_base(url: str | None) -> str | None:
    """The address that links start with, ending in a slash."""
    if url is not None and not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", url.strip()):
        raise CrowdUIError(f"{url!r} is not a public address. Give one such as https://study.example.org, with no '?'.")
    return url and url.strip().rstrip("/") + "/"
