"""The `%crowdui` magic: the three widgets, with options written as on the command line."""

import argparse
import shlex
from collections.abc import Mapping
from typing import Any, NoReturn

from IPython.core.error import UsageError

import crowdui
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import parse_prior
from crowdui.design.names import FAMILIES

_OBJECTS = ("start", "design", "answers", "items", "gold", "display")  # may name a variable in place of a file


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def register(ipython: Any) -> None:
    def magic(line: str) -> Any:
        """Open a widget: `%crowdui design`, `%crowdui annotate` or `%crowdui results`. Each takes `--help`."""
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


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("%crowdui", description="Wherever a file is asked for, the name of a variable will do.")
    commands = parser.add_subparsers(required=True, metavar="design|annotate|results")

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
    add("--choices", type=int)
    add("--family", choices=FAMILIES)
    add("--max-bonus", type=int, metavar="CENTS")
    add("--ordered", action="store_true", help="the labels are a scale, from lowest to highest")

    add = command("annotate", "annotate", "Label items by keyboard.")
    add("design", help="a design, a study, or labels such as cat,dog")
    add("items", nargs="?", help="a table of items, or a folder of media")
    add("--db", help="where answers are saved (study.db)")
    add("--worker", help="who is answering (your login name)")
    add("--arm")
    add("--display", help="your function that shows one item")
    add("--shuffle", action="store_true")

    add = command("results", "results", "Turn answers into labels, and review them.")
    add("answers", nargs="*", help="exports or a database; with none, upload them")
    add("--design", "--study", action="append", help="the study, or the design of each arm, that workers saw")
    add("--items", help="the items, to show beside their labels")
    add("--method")
    add("--order", metavar="LOW,MID,HIGH")
    add("--arm")
    add("--label-column", metavar="NAME")
    add("--display", help="your function that shows one item")
    return parser
