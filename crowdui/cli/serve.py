"""`crowdui serve`."""

from typing import Any

import click

import crowdui
from crowdui.cli.inputs import item_options


@click.command(short_help="Host the task for Prolific, Connect or your colleagues.")
@click.argument("study", metavar="(STUDY.toml | DESIGN.json")
@click.argument("items", metavar="ITEMS)", required=False)
@click.option("--gold", metavar="FILE", help="Known labels (task,label), mixed in unmarked to pay the bonus on.")
@click.option("--db", metavar="FILE", default="study.db", show_default=True, help="Where the answers are kept.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--public-url", metavar="URL", help="The address that workers use, when a proxy stands in front.")
@click.option(
    "--colleague", "colleagues", metavar="NAME", multiple=True, help="Print a personal link. It can be repeated."
)
@click.option("--completion-code", metavar="CODE", help="Shown after the last answer. By default, a random one.")
@click.option("--completion-url", metavar="URL", help="Where to send a worker who has finished.")
@click.option(
    "--after", metavar="FILE", multiple=True, help="An earlier round's database, whose workers are remembered."
)
@item_options
def command(study: str, items: str | None, gold: str | None, colleagues: tuple[str, ...], **options: Any) -> None:
    """Host the task, and keep its answers in a database, until Ctrl+C. Run it again to carry on.

    ITEMS is a table or a folder of media. For practice items, several designs or stopping early, write a study file
    with `crowdui init`.

    \b
    Example:
      crowdui serve design.json items.csv --gold gold.csv --colleague ann
    """
    import gc
    import shlex
    import signal
    from contextlib import suppress
    from dataclasses import replace

    from crowdui.study.sources import as_study

    endings = {name: value for name in ("completion_code", "completion_url") if (value := options.pop(name))}
    reading = {name: options.pop(name) for name in ("encoding", "task_column", "label_column")}
    loaded, db = replace(as_study(study, items, gold, **reading), **endings), shlex.quote(options["db"])
    options["after"] = options["after"] or None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), crowdui.serve(loaded, colleagues=",".join(colleagues) or (), **options) as server:
        gc.freeze()  # or every full collection would walk the whole list of items, while workers wait
        click.echo(server.summary())
        hint = "" if colleagues else "To try it yourself, add --colleague me, and use a spare --db. "
        click.echo(f"{hint}Ctrl+C stops.", err=True)
        server.wait()
    labels = f"crowdui aggregate {db}" + (f" --study {shlex.quote(study)}" if loaded.models else "")
    click.echo(f"Stopped. Next: `{labels}` for the labels, `crowdui pay {db}` for the bonuses.", err=True)
