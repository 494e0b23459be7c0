"""Write python.md and commands.md from the docstrings and the help. Run it after changing either."""

import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path

import click

import crowdui
from crowdui.cli import COMMANDS, main

NOTICE = "<!-- Written by docs/make_reference.py. Do not edit. -->"


def signature(name, function):
    """Without the annotations, whose aliases expand into more than a reader wants."""
    parameters = inspect.signature(function).parameters.values()
    plain = inspect.Signature([one.replace(annotation=one.empty) for one in parameters if one.name != "self"])
    return f"{name}{plain}"


def function_section(name, function):
    about, arguments, rest = re.split(r"\n\nArgs:\n|\n\nReturns:\n", inspect.getdoc(function))
    returns, example = rest.split("\n\n", 1)
    rows = (" ".join(row.split()).split(": ", 1) for row in re.split(r"\n(?=    \w)", arguments))
    table = "\n".join(f"| `{names}` | {meaning} |" for names, meaning in rows)
    returned = inspect.signature(function).return_annotation.__name__
    link = f" [`{returned}`](#{anchor(returned)})" if returned in crowdui.__all__ else ""
    call = textwrap.fill(signature(name if "." in name else f"crowdui.{name}", function), 100, subsequent_indent="    ")
    return (
        f"### {name}\n\n```text\n{call}\n```\n\n{about}\n\n| Argument | Meaning |\n|---|---|\n{table}\n\n"
        f"Returns{link}: {returns.strip()[0].lower()}{returns.strip()[1:]}\n\n```pycon\n{example}\n```"
    )


def anchor(name):
    return f"class-{name.lower()}"


def class_section(name, kind):
    rows, sections = [], []
    for member, value in inspect.getmembers(kind):
        owner = next(one for one in kind.__mro__ if member in vars(one))
        is_member = inspect.isroutine(value) or isinstance(value, property | cached_property)
        if is_member and "Args:" in (value.__doc__ or "") and owner.__module__.startswith("crowdui"):
            sections.append(function_section(f"{name}.{member}", value))
        elif is_member and member[0] != "_" and owner.__module__.startswith("crowdui") and value.__doc__:
            shown = member if isinstance(value, property | cached_property) else signature(member, value)
            rows.append(f"| `{shown}` | {' '.join(value.__doc__.split())} |")
    table = "\n\n| Member | Meaning |\n|---|---|\n" + "\n".join(rows) if rows else ""
    return "\n\n".join([f"### class {name}\n\n{inspect.getdoc(kind)}{table}", *sections])


def python_page():
    names = {name: getattr(crowdui, name) for name in crowdui.__all__}
    return [
        f"# Python reference\n\n{NOTICE}",
        "The examples run in the folder that `crowdui demo` writes, after `import crowdui` and `import pandas as pd`.",
        "## Functions",
        *(function_section(name, one) for name, one in names.items() if inspect.isfunction(one)),
        "## Classes",
        *(class_section(name, one) for name, one in names.items() if inspect.isclass(one)),
    ]


def commands_page():
    sections = [f"# Command reference\n\n{NOTICE}"]
    root = click.Context(main, info_name="crowdui", terminal_width=110, **main.context_settings)
    for name in COMMANDS:
        context = click.Context(command := main.get_command(root, name), root, name)
        sections.append(f"## {name}\n\n```console\n{context.get_help()}\n```")
        for step, inner in getattr(command, "commands", {}).items():
            sections.append(f"### {name} {step}\n\n```console\n{click.Context(inner, context, step).get_help()}\n```")
    return sections


def pages():
    return {"python.md": "\n\n".join(python_page()) + "\n", "commands.md": "\n\n".join(commands_page()) + "\n"}


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text, "utf-8")
