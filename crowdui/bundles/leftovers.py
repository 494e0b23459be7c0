"""Write a bundle, and clear away what an earlier build left in its folder."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from crowdui.answers.exports.own_bundles import CHECKS_FILE
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import read_bytes, write_files
from crowdui.base.text import listing
from crowdui.bundles.arm_files import json_text

RECORD = ".crowdui-build.json"  # a digest of each file that was built. It tells them from the user's own
_FORMAT = 1
_EARLIER_PROJECTS = ".earlier-projects"
_PLATFORM_FILES = ("template.html", "input.csv", "config.xml", "tasks.json")


def write_bundle(out: Path, files: Mapping[Path, str], inputs: Iterable[Path]) -> None:
    """A file is removed only if crowdui wrote it, nobody has changed it, and it is none of the `inputs`.

    An earlier project may still be running, so its checks are never lost. In a folder that is no longer Label
    Studio's, they move out of sight.
    """
    earlier, kept = _read_record(out), {path.resolve() for path in (*inputs, *files)}
    left = {
        path: digest
        for path, digest in earlier.items()
        if path.is_file() and path.resolve() not in kept and _digest(read_bytes(path)) == digest
    }
    all_checks = [path for path in left if path.match(CHECKS_FILE.format(project="*"))]
    checks = {path: left.pop(path) for path in all_checks if path.with_name("tasks.json") in files}
    moved = {out / _EARLIER_PROJECTS / path.name: read_bytes(path).decode() for path in all_checks if path in left}
    digests = checks | {path: _digest(text.encode()) for path, text in files.items()}
    record = {"format": _FORMAT, "files": {path.relative_to(out).as_posix(): digests[path] for path in sorted(digests)}}
    write_files({**files, **moved, out / RECORD: json_text(record)})
    for path in left:
        with suppress(OSError):  # a file that stays is named below, and a folder that is not empty stays
            path.unlink()
            path.parent.rmdir()
    others = {*earlier, *(path.with_name(name) for path in (*files, out / RECORD) for name in _PLATFORM_FILES)}
    if stale := [path for path in others - checks.keys() if path.is_file() and path.resolve() not in kept]:
        warn(
            f"{out} also holds {listing(sorted(path.relative_to(out) for path in stale))}, which this bundle does not "
            "use. They are left alone, since you may have made or changed them."
        )


def _read_record(out: Path) -> dict[Path, str]:
    if not (path := out / RECORD).is_file():
        return {}
    text = read_bytes(path)
    try:
        record = json.loads(text)
        version, files = record["format"], {out / name: digest for name, digest in record["files"].items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        version = None
    if version != _FORMAT:
        raise CrowdUIError(f"{path} is damaged, or from a newer crowdui. Remove it, or build in another folder.")
    return {file: digest for file, digest in files.items() if file.resolve().is_relative_to(out.resolve())}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
