"""`crowdui build`."""

import shlex
from typing import Any

import click

import crowdui
from crowdui.cli.inputs import item_options
from crowdui.cli.messages import say
from crowdui.platforms import BUNDLES


@click.command(short_help="Write the task page and its input for a platform.")
@click.argument("source", metavar="STUDY.toml|DESIGN.json")
@click.argument("items", required=False)
@click.option("--gold", metavar="FILE", help="Items whose label you know (task,label). They earn the bonus.")
@click.option(
    "--platform",
    type=click.Choice(BUNDLES, case_sensitive=False),
    default="mturk",
    show_default=True,
    help="Whose formats to write.",
)
@click.option("--out", metavar="DIR", required=True, help="The folder to write to.")
@click.option("--media-url", metavar="URL", help="Where you will upload the bundle's copies of local media.")
@click.option("--templates", metavar="DIR", help="Jinja2 templates that replace the built-in ones of the same name.")
@item_options
def command(source: str, items: str | None, **options: Any) -> None:
    """Write the task page, its input and settings, the bonus schedule and a preview, for a platform.

    Give a study file, or a design and ITEMS (a table or a folder of media) for a study with every default.
    """
    summary = crowdui.build(source, items, **options).summary()
    if items is None:
        summary = summary.replace("`crowdui.pay`", f"`crowdui pay --study {shlex.quote(source)}`")
    say(summary)
