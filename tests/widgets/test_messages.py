"""A notebook shows the library's own messages, and has no command line."""

import ast
import re
from pathlib import Path

import pytest

import crowdui
from crowdui.base.files import templates_folder
from crowdui.cli import COMMANDS

PACKAGE = Path(crowdui.__file__).parent
FOR_A_TERMINAL = ("cli", "demo", "magic.py", "study_file.py")  # the last writes the comments of a study file
FLAG_OR_COMMAND = re.compile(
    rf"(?<![\w(-])--[a-z][a-z-]+(?![\w:-])|[`>\n ] ?crowdui ({'|'.join(COMMANDS)})( [-A-Z]|[`<])"
)


def texts(path):
    """Every string but the docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]


@pytest.mark.parametrize("text", ["Build again with --media-url.", "Use `crowdui serve`.", "<code>crowdui fit</code>"])
def test_the_search_finds_flags_and_commands(text):
    assert FLAG_OR_COMMAND.search(text)


def test_no_message_of_the_library_names_a_flag_or_a_command():
    modules = [path for path in PACKAGE.rglob("*.py") if not set(path.relative_to(PACKAGE).parts) & {*FOR_A_TERMINAL}]
    pages = [path for folder in ("widgets", "report") for path in (templates_folder() / folder).glob("*.html")]
    found = [(path.name, text) for path in modules for text in texts(path)]
    found += [(path.name, line) for path in pages for line in path.read_text(encoding="utf-8").splitlines()]
    assert [(name, text) for name, text in found if FLAG_OR_COMMAND.search(text)] == []
