"""The library's messages name Python's arguments, in backticks. On the command line they name its flags."""

import re

import click


def with_flags(message: object, command: click.Command) -> str:
    flags = {one.name: one.opts[0] for one in command.params if isinstance(one, click.Option)}
    flags |= {"Study": flags["study"]} if "study" in flags else {}

    def flag(found: re.Match[str]) -> str:
        value = "" if found[2] in (None, "True") else " " + re.sub(r"^'([\w-]+)'$", r"\1", found[2])
        return flags[found[1]] + value if found[1] in flags else found[0]

    return re.sub(r"`(\w+)(?:=([^`]+))?`", flag, str(message))


def say(message: str, *, err: bool = False) -> None:
    click.echo(with_flags(message, click.get_current_context().command), err=err)
