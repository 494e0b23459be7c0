"""The command line: parse, call, print.

Each command is the `command` of the module named after it. Those modules import the library inside the
function, so that `--help` stays quick.
"""

import logging
import warnings
from importlib import import_module
from typing import Any

import click

from crowdui.base.errors import CrowdUIError, CrowdUIWarning, warn
from crowdui.cli.messages import Notes, allow_any_letter, with_flags

COMMANDS = (
    *("demo", "design", "plan", "init", "build", "serve", "block", "erase", "backup", "simulate"),
    *("ingest", "aggregate", "audit", "shares", "next", "pay", "prolific", "fit", "pilot", "report", "notebook"),
)


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        allow_any_letter()
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"crowdui.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        ctx.obj, given = command, rest
        if isinstance(command, click.Group) and rest and rest[0] in command.commands:
            ctx.obj, given = command.commands[rest[0]], rest[1:]
        if ctx.obj and not ctx.resilient_parsing:
            _check_repeats(ctx.obj, click.Context(ctx.obj, ctx, name), given)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", CrowdUIWarning)
            warnings.showwarning = lambda text, *_, **__: click.echo(f"Warning: {with_flags(text, ctx)}", err=True)
            log, notes = logging.getLogger("crowdui"), Notes()
            level = log.level
            log.setLevel(logging.INFO)
            log.addHandler(notes)
            try:
                return super().invoke(ctx)
            except CrowdUIError as error:
                raise click.ClickException(with_flags(error, ctx)) from error
            finally:
                log.removeHandler(notes)
                log.setLevel(level)


def _check_repeats(command: click.Command, ctx: click.Context, args: list[str]) -> None:
    """click keeps only the last value of an option that is given twice, which would drop an input in silence."""
    given = command.make_parser(ctx).parse_args(list(args))[2]
    for option in dict.fromkeys(given):
        if given.count(option) > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            if option.metavar == "FILE" and option.name not in ("out", "workers_out"):
                raise click.UsageError(f"{option.opts[0]} takes one file. Give it once.", ctx)
            warn(f"{option.opts[0]} was given more than once, and only the last counts.")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="crowdui")
def main() -> None:
    """Ask crowds a better question, pay for honest answers, and get more accurate labels.

    New here? Run `crowdui demo`.
    """
