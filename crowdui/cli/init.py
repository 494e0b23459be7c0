"""`crowdui init`."""

from typing import Any

import click

from crowdui.base.files import as_path
from crowdui.base.text import split_list
from crowdui.cli.inputs import item_options


def _table(_: click.Context, option: click.Parameter, text: str | None) -> dict[str, str] | None:
    if text is None:
        return None
    entries = [part.partition("=") for part in split_list(text)]
    table = {name.strip(): value.strip() for name, _, value in entries}
    if len(table) < len(entries) or not all([*table, *table.values()]):
        raise click.BadParameter(f"give each name once, as {option.metavar}")
    return table


@click.command(short_help="Write a commented study file to edit.")
@click.argument("design", default="design.json")
@click.argument("items", default="items.csv")
@click.option("--gold", metavar="FILE", help="Items whose label you know. By default gold.csv, if there is one.")
@click.option(
    "--fields",
    metavar="COLUMN=KIND,...",
    callback=_table,
    help="The columns to show. A kind is text, markdown, code, image, audio or video.",
)
@click.option("--pair", metavar="LABEL=FIELD,...", callback=_table, help="Two fields to compare side by side.")
@click.option("--out", metavar="FILE", default="study.toml", show_default=True, help="The file to write.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@item_options
def command(out: str, **options: Any) -> None:
    """Write a study file with every setting explained, for DESIGN (design.json) and ITEMS (items.csv).

    Those of the files that exist are checked first.
    """
    from crowdui.study.study_file import start_study_file

    missing = start_study_file(as_path(out), **options)
    click.echo(f"Wrote {out}. Edit it, then give it to `crowdui build` or `crowdui serve`.")
    if missing:
        click.echo(f"It names {' and '.join(missing)}, which you have yet to make.")
