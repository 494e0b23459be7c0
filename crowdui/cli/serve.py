"""crowdui serve"""

import click


@click.command(short_help="Host the task for Prolific, Connect or your colleagues.")
@click.argument("study", metavar="(STUDY.toml | DESIGN.json")
@click.argument("items", metavar="ITEMS)", required=False)
@click.option("--gold", metavar="FILE", help="Known labels (task,label), mixed in unmarked to pay the bonus on.")
@click.option("--db", metavar="FILE", default="study.db", show_default=True, help="Where the answers are kept.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--public-url", metavar="URL", help="The address that workers use, when a proxy stands in front.")
@click.option("--colleague", "colleagues", metavar="NAME", multiple=True, help="Print a link for her. Repeatable.")
@click.option("--completion-code", metavar="CODE", help="Shown after the last answer. By default, a random one.")
@click.option("--completion-url", metavar="URL", help="Where to send a worker who has finished.")
def command(
    study: str,
    items: str | None,
    gold: str | None,
    db: str,
    host: str,
    port: int,
    public_url: str | None,
    colleagues: tuple[str, ...],
    completion_code: str | None,
    completion_url: str | None,
) -> None:
    """Host the task, and keep its answers in a database, until Ctrl+C. Run it again to carry on.

    ITEMS is a table or a folder of media. For practice items, several designs or stopping early, write a study file
    with `crowdui init`.

    \b
    Example:
      crowdui serve design.json items.csv --gold gold.csv --colleague ann
    """
    import gc
    import signal
    from contextlib import suppress
    from dataclasses import replace

    from crowdui.server.serve import serve
    from crowdui.study.study import as_study

    loaded = as_study(study, items, gold)
    loaded = replace(
        loaded,
        completion_code=completion_code or loaded.completion_code,
        completion_url=completion_url or loaded.completion_url,
    )
    names = ",".join(colleagues) or ()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        serve(loaded, db=db, host=host, port=port, colleagues=names, public_url=public_url) as server,
    ):
        gc.freeze()  # or every full collection would walk the whole list of items, while workers wait
        click.echo(server.summary())
        click.echo("To try it yourself, add --colleague me, and use a spare --db. Ctrl+C stops.", err=True)
        server.wait()
    click.echo(f"Stopped. Next: `crowdui aggregate {db}` for the labels, `crowdui pay {db}` for the bonuses.", err=True)
