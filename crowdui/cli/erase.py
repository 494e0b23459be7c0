"""`crowdui erase`."""

from typing import Any

import click

import crowdui


@click.command(short_help="Erase a participant who withdraws.")
@click.argument("db", metavar="STUDY.db...", nargs=-1, required=True)
@click.argument("worker", metavar="ID")
@click.option("--forfeit", is_flag=True, help="Erase even if a bonus is still owed, which then can never be paid.")
@click.option("--ledger", metavar="FILE", help="The record of payments. By default, bonuses.ledger by the database.")
def command(db: tuple[str, ...], worker: str, **options: Any) -> None:
    """Erase a participant's id and answers from the database, its earlier rounds and the ledger. It cannot be undone.

    It works while the study is served. The items that the participant answered go to others.

    \b
    Example:
      crowdui erase study.db 5f8a0c1e9b7d3a2c4e6f8a0b
    """
    from crowdui.base.text import in_words

    click.echo(f"Erased {worker} from {in_words([str(path) for path in crowdui.erase(db, worker, **options)])}.")
    click.echo("Exported answers, bonus lists, statements, block lists and backups may still name them.", err=True)
