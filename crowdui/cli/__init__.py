"""The command line: parse, call, print.

Each command is the `command` of the module named after it. Those modules import the library inside the
function, so that `--help` stays quick.
"""

import warnings
from importlib import import_module
from typing import Any

import click

from crowdui.base.errors import CrowdUIError, CrowdUIWarning

COMMANDS = (
    *("demo", "design", "plan", "init", "build", "serve", "simulate"),
    *("ingest", "aggregate", "next", "pay", "fit", "pilot", "report", "notebook"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"crowdui.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("always", CrowdUIWarning)
            warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
            try:
                return super().invoke(ctx)
            except CrowdUIError as error:
                raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="crowdui")
def main() -> None:
    """Ask crowds a better question, pay for honest answers, and get more accurate labels.

    New here? Run `crowdui demo`.
    """
