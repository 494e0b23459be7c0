"""Whether a user's own templates can show a study. Copies of earlier built-in ones would silently leave parts out."""

from collections.abc import Iterable
from pathlib import Path

from crowdui.base.errors import CrowdUIError

# For each thing that a page may need, the files that take part in it, each with a word that only a fit copy holds.
_SIGNS = {
    "named fields": {"page.css": "fields.css", "hit.js": "dropEmpty"},
    "several questions": {
        "page.css": "several.css",
        "hit.js": "dropEmpty",
        "intro.html": "page.several",
        "question.js": "several.js",
        "question/keys.js": "checkbox",
        "question/sight.js": "cui-question",
        "server/practice.html": "asked",
    },
    "a search": {"page.css": "search.css", "item.html": "cui-labels", "question.js": "search.js"},
}


def outdated(templates: Path | None, need: str, unused: tuple[str, ...] = ()) -> Path | None:
    """A template of the user's that is unfit for the `need`. Those whose names start with `unused` do not count."""
    for name, sign in _SIGNS[need].items():
        if templates and not name.startswith(unused) and (file := templates / name).is_file():
            text = file.read_text(encoding="utf-8", errors="replace")
            if sign not in text and f"builtin/{name}" not in text:
                return file
    return None


def refusal(templates: Path, names: Iterable[str], need: str) -> CrowdUIError:
    """It blames those of the `names` that the user has."""
    files = " or ".join(str(templates / name) for name in names if (templates / name).is_file())
    return CrowdUIError(
        f"{files or f'A template in {templates}'} cannot show {need}, which this study has. Remove it, or make your "
        "changes again in a copy of the built-in one."
    )
