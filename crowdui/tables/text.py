"""A user's file as bytes, and as text."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

import chardet

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, read_bytes
from crowdui.tables.limits import check_unpacked

# Unicode, and the code pages that spreadsheets save in. Rarer candidates only make the guess worse.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "big5"),
)


def cut_short(name: str, how: str) -> CrowdUIError:
    return CrowdUIError(
        f"{name} seems to be cut short: {how}. Download or copy it again "
        "(from Turkle, use the admin page's download: its API cuts files off)."
    )


def read_unpacked(path: StrPath) -> bytes:
    """A file's bytes, unpacked if it is gzipped."""
    data = read_bytes(path)
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        file, parts, size = gzip.GzipFile(fileobj=io.BytesIO(data)), [], 0
        while part := file.read(2**22):
            parts.append(part)
            check_unpacked(str(path), len(data), size := size + len(part))
        return b"".join(parts)
    except EOFError as error:
        raise cut_short(str(path), "it ends before its packed data does") from error
    except (OSError, zlib.error) as error:
        raise CrowdUIError(f"Cannot unpack {path}: {error}. Download or copy it again.") from error


@contextmanager
def open_text(data: bytes, name: str, encoding: str | None = None) -> Iterator[TextIO]:
    """Bytes as text. `encoding` is for a file that is not Unicode, whose encoding is otherwise guessed."""
    _check_encoding(encoding)
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    is_unicode = found.lower().startswith(("ascii", "utf"))
    if not is_unicode and encoding is None:
        warn(f"{name} is not UTF-8, so it was read as {found}. If letters look wrong, give its `encoding`.")
    try:
        yield io.TextIOWrapper(io.BytesIO(data), found if is_unicode else encoding or found, newline="")
    except UnicodeError as error:
        if re.search("end of data|truncated", str(error)):
            raise cut_short(name, "it ends in the middle of a character") from error
        raise CrowdUIError(
            f"{name} is not a table or a text in {encoding or found}. Give its `encoding`, or save it as UTF-8."
        ) from error


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise CrowdUIError(f"There is no encoding {encoding!r}. Give one such as cp1252 or cp1250.") from None


def read_text(path: StrPath, encoding: str | None = None) -> str:
    """A text file that a person saved, in whatever encoding and with whatever line ends."""
    with open_text(read_unpacked(path), str(path), encoding) as text:
        return re.sub(r"\r\n?", "\n", text.read()).strip("\ufeff\x1a")
