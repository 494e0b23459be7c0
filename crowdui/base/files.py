"""Users' paths, and writing files whole or not at all."""

import os
import re
import secrets
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path, PurePath
from typing import Any, TypeGuard

from crowdui.base.errors import CrowdUIError

StrPath = str | os.PathLike[str]


def is_path(value: object) -> TypeGuard[StrPath]:
    return isinstance(value, str | os.PathLike)


def as_path(path: StrPath) -> Path:
    """A path that a user gave, with `~` expanded."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def write_files(contents: Mapping[Any, str | bytes]) -> None:
    """Write several files, making their folders. None is replaced until all are on disk. Text is UTF-8."""
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for name, content in contents.items():
            _check_target(path := as_path(name))
            data = content.encode() if isinstance(content, str) else content
            if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
                path.write_bytes(data)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.resolve().with_name(f".crowdui-{secrets.token_hex(6)}.tmp")
            with drafts[path].open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as error:
        raise CrowdUIError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _check_target(path: Path) -> None:
    suffix = path.suffix.lower()
    if path.is_dir():
        raise CrowdUIError(f"Cannot write {path}: it is a folder. Give a file name.")
    if suffix in (".xlsx", ".xls"):
        raise CrowdUIError(f"Cannot write {path}: crowdui writes no workbooks. For a table, name a .csv file.")
    owner = re.sub(r"-(wal|shm|journal|lock)$", "", str(path.resolve()))  # these files hold part of a database
    if is_database(owner) or (suffix in (".db", ".sqlite", ".ledger") and path.exists()):
        raise CrowdUIError(f"Cannot write {path}: that would replace a database or a ledger. Choose another name.")


def is_database(source: object) -> TypeGuard[StrPath]:
    """Whether this is the path of a SQLite database, whatever its name."""
    if not is_path(source) or not (path := as_path(source)).is_file():
        return False
    # Closing a file that we opened by hand would drop this process's SQLite locks on it, so SQLite has to look.
    try:
        with closing(sqlite3.connect(f"{database_uri(path.resolve())}?mode=ro&immutable=1", uri=True)) as db:
            db.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT
    return path.stat().st_size >= len(b"SQLite format 3\0")


def database_uri(path: PurePath) -> str:
    """An absolute path as SQLite's URI. SQLite refuses a host, so a Windows share's goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def write_file(path: StrPath, content: str | bytes) -> Path:
    """Write one file, whole or not at all."""
    write_files({path: content})
    return as_path(path)


def read_bytes(path: StrPath) -> bytes:
    """A file's bytes, or a refusal that names it."""
    try:
        return as_path(path).read_bytes()
    except OSError as error:
        raise CrowdUIError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def paths_in(given: object) -> list[Path]:
    """The files that an argument names, by itself or in a list."""
    if isinstance(given, list | tuple):
        return [path for one in given for path in paths_in(one)]
    return [as_path(given)] if is_path(given) else []


def protect_inputs(outputs: Iterable[StrPath | None], inputs: Iterable[object]) -> None:
    """Refuse an output that would replace an input or another output."""
    taken = {path.resolve() for path in paths_in(list(inputs))}
    for path in paths_in(list(outputs)):
        if path.resolve() in taken:
            raise CrowdUIError(f"Writing {path} would replace another file of this command. Choose another name.")
        taken.add(path.resolve())


def relative_path(path: StrPath, folder: Path) -> str:
    """A path as seen from a folder, with forward slashes. On another drive it stays absolute."""
    place, folder = as_path(path).resolve(), folder.resolve()
    return Path(os.path.relpath(place, folder) if place.drive == folder.drive else place).as_posix()


def templates_folder() -> Path:
    """The built-in templates: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "templates"
    return inside if inside.is_dir() else package.parent / "templates"
