"""Print the library's messages. They name Python's arguments and functions, which here become flags and commands."""

import codecs
import io
import logging
import re
import sys

import click

DATABASE = "crowdui.database"  # a key of `Context.meta`: what follows the name of a step on Prolific
_COMMANDS = {  # those that are not called what their function is
    "optimize": "design",
    "next_batch": "next",
    "match_bonuses": "pilot",
    "read_answers": "ingest",
    "pick_audit": "audit",
    "write_notebook": "notebook",
}
_PLAIN = str.maketrans({"−": "-", "–": "-", "×": "x", "±": "+/-", "≤": "<=", "“": '"', "”": '"', "’": "'", "…": "..."})


class Notes(logging.Handler):
    """Prints what the library logs, such as how it read a file, on stderr."""

    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


def allow_any_letter() -> None:
    """Spell out what the output's encoding lacks. On Windows, redirected output is in a code page such as cp1252."""
    codecs.register_error("crowdui", _spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.encoding.lower().startswith("utf"):
            stream.reconfigure(errors="crowdui")


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_PLAIN)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def with_flags(message: object, ctx: click.Context) -> str:
    """`ctx` is the root context, whose `obj` is the command that was given."""
    flags = {one.name: one.opts[0] for one in ctx.obj.params if isinstance(one, click.Option)}
    flags |= {"Study": flags["study"]} if "study" in flags else {}

    def flag(found: re.Match[str]) -> str:
        value = "" if found[2] in (None, "True") else " " + re.sub(r"^'([\w-]+)'$", r"\1", found[2])
        return flags[found[1]] + value if found[1] in flags else found[0]

    text = re.sub(r"`(\w+)(?:=([^`]+))?`", flag, str(message))
    db = ctx.meta.get(DATABASE, "")
    text = re.sub(r"`Prolific\.(\w+)`", lambda found: f"`crowdui prolific {found[1].replace('_', '-')}{db}`", text)
    return re.sub(r"`(?:crowdui\.)?(\w+)`", lambda found: _as_command(found[1], found[0]), text)


def _as_command(function: str, written: str) -> str:
    is_function = written.startswith("`crowdui.") and function.islower()
    return f"`crowdui {_COMMANDS.get(function, function)}`" if is_function or function == "pick_audit" else written


def say(message: str, *, err: bool = False) -> None:
    click.echo(with_flags(message, click.get_current_context().find_root()), err=err)
