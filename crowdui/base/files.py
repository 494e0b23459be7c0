"""Write files whole or not at all, and find the templates."""

import os
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path

from crowdui.base.errors import CrowdUIError

StrPath = str | os.PathLike[str]


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write several files, making their folders. None is replaced until all are on disk. Text is UTF-8."""
    drafts: dict[Path, Path] = {}
    path = Path()
    try:
        for path, content in contents.items():
            _check_target(path)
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
    if suffix in (".db", ".sqlite", ".ledger") and path.exists():
        raise CrowdUIError(f"Cannot write {path}: that would replace a database or a ledger. Choose another name.")


def write_file(path: StrPath, content: str | bytes) -> Path:
    """Write one file, whole or not at all."""
    write_files({Path(path): content})
    return Path(path)


def read_bytes(path: StrPath) -> bytes:
    """A file's bytes, or a refusal that names it."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise CrowdUIError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def protect_inputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Refuse an output that would replace an input or another output."""
    taken = {Path(path).resolve() for path in inputs if path is not None}
    for path in outputs:
        if path is None:
            continue
        if Path(path).resolve() in taken:
            raise CrowdUIError(f"Writing {path} would replace another file of this command. Choose another name.")
        taken.add(Path(path).resolve())


def templates_folder() -> Path:
    """The built-in templates: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "templates"
    return inside if inside.is_dir() else package.parent / "templates"
