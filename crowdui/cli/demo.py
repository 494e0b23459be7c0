"""`crowdui demo`."""

from pathlib import Path

import click


@click.command(short_help="Design, build and simulate a small study. Start here.")
@click.option(
    "--out",
    metavar="DIR",
    type=click.Path(path_type=Path),
    default="crowdui-demo",
    show_default=True,
    help="The folder to write to.",
)
def command(out: Path) -> None:
    """Design the carpet or granite question, build its task, and simulate it beside the plain question."""
    from crowdui.demo.run import run_demo

    click.echo(run_demo(out))
