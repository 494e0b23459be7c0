"""`crowdui notebook`."""

import click

import crowdui


@click.command(short_help="Write a Jupyter notebook for a pilot with your own design and files.")
@click.argument("source", metavar="STUDY.toml|DESIGN.json")
@click.argument("items", required=False)
@click.option("--gold", metavar="FILE", help="Items whose label you know (task,label).")
@click.option("--answers", metavar="FILE", multiple=True, help="An export or a database to review. It can be repeated.")
@click.option("--out", metavar="FILE", default="pilot.ipynb", show_default=True, help="The notebook to write.")
@click.option("--force", is_flag=True, help="Replace the notebook if it exists.")
def command(source: str, items: str | None, gold: str | None, answers: tuple[str, ...], out: str, force: bool) -> None:
    """Write a notebook in which to adjust the design, answer the items, review the labels and read a report.

    Give a study file, or a design and ITEMS (a table or a folder of media). With no items, it has no annotator.
    """
    written = crowdui.write_notebook(source, items, gold=gold, answers=answers, out=out, force=force)
    click.echo(f"Wrote {written}. Open it in Jupyter (pip install jupyterlab, if you have none), and run its cells.")
