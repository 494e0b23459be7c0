"""Write templates/locale/messages.pot, the list of all that a worker reads, from the source and the templates.

python docs/make_catalogue.py
"""

import io
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

ROOT = Path(__file__).parents[1]
TEMPLATE = ROOT / "templates" / "locale" / "messages.pot"
HEADER = """\
# All that a worker reads. Save it as locale/<code>.po in a study's templates folder, and fill in each msgstr.
# Keep every {name} as it is. Plural forms follow the language of the file's name.
"""
READERS = {"crowdui": ("python", ["py"]), "templates": ("jinja2.ext:babel_extract", ["html", "js", "xml"])}


def template_text() -> str:
    catalogue, keywords = Catalog(), {"say": None, "say_count": (1, 2)}
    for folder, (method, endings) in READERS.items():
        methods = [("cli/**", "ignore"), *((f"**.{ending}", method) for ending in endings)]  # its `say` only prints
        for file, _, message, _, _ in extract_from_dir(ROOT / folder, methods, {"**": {"silent": "false"}}, keywords):
            catalogue.add(message, locations=[(f"{folder}/{Path(file).as_posix()}", None)])
    for message in catalogue:
        message.flags.discard("python-format")  # a percent sign is only ever itself
    text = io.BytesIO()
    write_po(text, catalogue, width=120, omit_header=True, include_lineno=False)
    return f"{HEADER}\n{text.getvalue().decode().rstrip()}\n"


if __name__ == "__main__":
    TEMPLATE.write_text(template_text(), encoding="utf-8")
