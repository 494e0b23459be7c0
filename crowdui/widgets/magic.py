"""The `%crowdui` magic: the widgets, with options written as on the command line."""

import argparse
import shlex
from collections.abc import Mapping
from typing import Any, NoReturn

from IPython.core.error import UsageError

import crowdui
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import parse_prior
from crowdui.base.text import split_list
from crowdui.design.names import FAMILIES

# These may name a variable in place of a file.
_OBJECTS = ("start", "design", "study", "answers", "items", "gold", "models", "audit", "display")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def register(ipython: Any) -> None:
    def magic(line: str) -> Any:
        """Open a widget: `%crowdui design`, `annotate`, `live` or `results`. Each takes `--help`."""
        try:
            return run(line, ipython.user_ns)
        except CrowdUIError as error:
            raise UsageError(str(error)) from None

    ipython.register_magic_function(magic, "line", "crowdui")


def run(line: str, variables: Mapping[str, Any]) -> Any:
    """The widget that a line asks for, or None if it asked for help."""
    try:
        options = vars(_parser().parse_args(_words(line) or ["--help"]))
    except SystemExit:  # argparse has printed the help
        return None
    call = options.pop("call")
    for name in options.keys() & _OBJECTS:
        words = options[name] if isinstance(options[name], list) else [options[name]]
        values = [variables.get(word, word) for word in words]
        options[name] = values[0] if len(values) == 1 else values or None
    if call == "annotate" and _is_label_list(options["design"]):
        options["design"] = parse_prior(options["design"], None)
    if "labels" in options or "prior" in options:
        if "start" in options:
            raise UsageError("Give a design to start from, or --labels, and not both.")
        options["start"] = parse_prior(options.pop("labels", None), options.pop("prior", None))
    return getattr(crowdui, call)(**options)


def _words(line: str) -> list[str]:
    """Split as a shell does, but leave the backslashes of Windows paths alone."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise UsageError(f"{error}. Check the quotes.") from None


def _is_label_list(value: Any) -> bool:
    return isinstance(value, str) and "," in value and not value.lower().endswith((".json", ".toml"))


def _by_name(text: str) -> dict[str, str]:
    pairs = [part.rpartition("=") for part in split_list(text)]
    if not all(name and value for name, _, value in pairs):
        raise argparse.ArgumentTypeError(f"write each as name=value, with commas between them, not {text!r}")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("%crowdui", description="Wherever a file is asked for, the name of a variable will do.")
    commands = parser.add_subparsers(required=True, metavar="design|annotate|live|results")

    def command(name: str, call: str, purpose: str) -> Any:
        one = commands.add_parser(name, help=purpose, description=purpose, argument_default=argparse.SUPPRESS)
        one.set_defaults(call=call)
        one.add_argument("--gold", help="known labels (task,label)")
        return one.add_argument

    add = command("design", "designer", "Design a question by eye.")
    add("start", nargs="?", help="a design or a study to start from")
    add("--items", help="a table of items, or a folder of media")
    add("--labels", metavar="A,B,...")
    add("--prior", metavar="P,Q,...", help="each label's share of the items")
    add("--worker-accuracy", metavar="P", help="how often one worker is right on an even mix of labels")
    add("--hard-items", metavar="SHARE", help="the share of items that mislead most workers")
    add("--noise", metavar="E")
    add("--samples", metavar="N|LOW-HIGH")
    add("--workers", type=int, help="answers for each item")
    add("--recall", type=_by_name, metavar="LABEL=SHARE", help="the share of a label's items to find")
    add("--choices", type=int)
    add("--family", choices=FAMILIES)
    add("--max-bonus", type=int, metavar="CENTS")
    add("--ordered", action="store_true", help="the labels are a scale, from lowest to highest")
    add("--models", help="a model's scores for the items")
    add("--fields", type=_by_name, metavar="COLUMN=KIND,...", help="the columns to show")
    add("--pair", type=_by_name, metavar="LABEL=COLUMN,LABEL=COLUMN", help="two fields to compare")
    add("--guidelines", help="a Markdown file")
    add("--media-url", metavar="URL", help="where you will upload a built task's media")
    add("--currency")

    add = command("annotate", "annotate", "Label items by keyboard.")
    add("design", help="a design, a study, or labels such as cat,dog")
    add("items", nargs="?", help="a table of items, or a folder of media")
    add("--db", help="where answers are saved (study.db)")
    add("--worker", help="who is answering (your login name)")
    add("--arm")
    add("--display", help="your function that shows one item")
    add("--shuffle", action="store_true")

    add = command("live", "live", "Host a study, and watch it.")
    add("study", help="a study, or a design")
    add("items", nargs="?", help="with a design: a table of items, or a folder of media")
    add("--db", help="where answers are saved (study.db)")
    add("--host")
    add("--port", type=int)
    add("--public-url", metavar="URL", help="the address that workers use, when a proxy stands in front")
    add("--colleague", dest="colleagues", action="append", metavar="NAME", help="someone who gets a personal link")
    add("--after", action="append", metavar="DB", help="an earlier round, whose workers are remembered")

    add = command("results", "results", "Turn answers into labels, and review them.")
    add("answers", nargs="*", help="exports or a database; with none, upload them")
    add("--design", "--study", action="append", help="the study, or the design of each arm, that workers saw")
    add("--items", help="the items, to show beside their labels")
    add("--fields", type=_by_name, metavar="COLUMN=KIND,...", help="the items' columns to show")
    add("--models", help="a model's scores for the items")
    add("--audit", help="true labels for a random sample")
    add("--exclude", type=split_list, metavar="WORKER,...", help="workers to leave out")
    add("--question", help="one of several questions, or all")
    add("--method")
    add("--order", metavar="LOW,MID,HIGH")
    add("--arm")
    add("--label-column", metavar="NAME")
    add("--display", help="your function that shows one item")
    return parser
