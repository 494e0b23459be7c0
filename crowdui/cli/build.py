"""`crowdui build`"""

import click


@click.command(short_help="Write the task page and its input for a platform.")
@click.argument("source", metavar="STUDY.toml|DESIGN.json")
@click.argument("items", required=False)
@click.option("--gold", metavar="FILE", help="Items whose label you know (task,label). They earn the bonus.")
@click.option(
    "--platform",
    type=click.Choice(["mturk", "turkle", "labelstudio"], case_sensitive=False),
    default="mturk",
    show_default=True,
    help="Whose formats to write.",
)
@click.option("--out", metavar="DIR", required=True, help="The folder to write to.")
@click.option("--media-url", metavar="URL", help="Where you will upload the bundle's copies of local media.")
@click.option("--templates", metavar="DIR", help="Jinja2 templates that replace the built-in ones of the same name.")
def command(
    source: str,
    items: str | None,
    gold: str | None,
    platform: str,
    out: str,
    media_url: str | None,
    templates: str | None,
) -> None:
    """Write the task page, its input and settings, the bonus schedule and a preview, for a platform.

    Give a study file, or a design and ITEMS (a table or a folder of media) for a study with every default.
    """
    from crowdui.bundles.build import build

    bundle = build(source, items, gold=gold, out=out, platform=platform, media_url=media_url, templates=templates)
    click.echo(bundle.summary())
