"""`crowdui backup`."""

import click

import crowdui


@click.command(short_help="Copy a study's database safely, even while it is served.")
@click.argument("db", metavar="STUDY.db")
@click.option("--out", metavar="FILE", help="A new file, or a folder. By default, beside it with the time in its name.")
def command(db: str, out: str | None) -> None:
    """Copy a study's database into one whole file. A plain copy of one that is being served lacks the latest answers.

    Its ledger of bonuses is copied too, if it has one.

    \b
    Example:
      crowdui backup study.db --out backups/
    """
    from crowdui.server.backup import ledger_copy

    copy = crowdui.backup(db, out)
    click.echo(f"Wrote {' and '.join(str(file) for file in (copy, ledger_copy(copy)) if file.exists())}.")
