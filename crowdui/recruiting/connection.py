"""Requests to Prolific. The token is read from the environment for each one, and kept nowhere."""

import os
import re
from typing import Any, TypeVar

import requests
from pydantic import TypeAdapter
from requests.adapters import HTTPAdapter, Retry

from crowdui.base.errors import CrowdUIError

T = TypeVar("T")

_PROLIFIC = "https://api.prolific.com"
_SECONDS = 30
_LOCAL = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/.*)?")
_UNCLEAR = (408, 429, *range(500, 600))
_RETRY = Retry(5, backoff_factor=0.5, status_forcelist=_UNCLEAR, allowed_methods=None, raise_on_status=False)


class RefusedError(CrowdUIError):
    """Prolific said no, so it did nothing."""

    status = 0


class UnclearError(CrowdUIError):
    """No clear reply came, so Prolific may or may not have done what was asked."""


def is_local(url: str) -> bool:
    return bool(_LOCAL.fullmatch(url))


def api_address() -> str:
    address = os.environ.get("PROLIFIC_URL", _PROLIFIC).strip().rstrip("/").removesuffix("/api/v1")
    if not (is_local(address) or re.fullmatch(r"https://[\w.-]+(:\d+)?", address)):
        raise CrowdUIError(f"PROLIFIC_URL must start with https://. To use {_PROLIFIC}, remove that variable.")
    return address


def _token() -> str:
    if not re.fullmatch(r"[!-~]+", token := os.environ.get("PROLIFIC_TOKEN", "").strip()):
        raise CrowdUIError(
            "The environment variable PROLIFIC_TOKEN must hold your Prolific API token, and nothing else. Set it in "
            "the terminal before you start crowdui or Jupyter. Do not put it in a file or a notebook."
        )
    return token


def _authorised(request: requests.PreparedRequest) -> requests.PreparedRequest:
    request.headers["Authorization"] = f"Token {_token()}"
    return request


def call(method: str, path: str, reply: type[T], body: object = None, *, repeatable: bool = True) -> T:
    """One call of the API. One that is `repeatable` is sent again, ever more slowly, while there is no clear reply."""
    with requests.Session() as session:
        session.mount(address := api_address(), HTTPAdapter(max_retries=_RETRY if repeatable else 0))
        url = f"{address}/api/v1/{path}"
        try:
            got = session.request(method, url, json=body, auth=_authorised, timeout=_SECONDS, allow_redirects=False)
        except requests.RequestException as error:
            raise UnclearError(f"No reply came from {address} ({type(error).__name__}). Check the network.") from None
    if 400 <= got.status_code < 500 and got.status_code not in _UNCLEAR:
        remedy = " Check PROLIFIC_TOKEN." if got.status_code in (401, 403) else ""
        refusal = RefusedError(f"Prolific refused {method} /{path} ({got.status_code}): {_reason(got)}.{remedy}")
        refusal.status = got.status_code
        raise refusal
    if got.status_code >= 300:
        raise UnclearError(f"Prolific is busy or failing ({got.status_code}): {_reason(got)}.")
    try:
        return TypeAdapter(reply).validate_python(None if reply is object else got.json())
    except ValueError:
        raise UnclearError(f"Prolific's reply to {method} /{path} is not as documented. Upgrade crowdui.") from None


def _reason(reply: requests.Response) -> str:
    try:
        found = reply.json()
    except ValueError:
        return reply.reason
    for key in ("error", "detail"):
        found = found.get(key, found) if isinstance(found, dict) else found
    return _words(found).replace(_token(), "(your token)").rstrip(".")[:600]


def _words(detail: Any) -> str:
    """An error's detail is text, a list, or lists by field."""
    if isinstance(detail, dict):
        return "; ".join(f"{name}: {_words(value)}" for name, value in detail.items())
    return " ".join(map(_words, detail)) if isinstance(detail, list) else str(detail)
