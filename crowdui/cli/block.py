"""`crowdui block`."""

import click

import crowdui


@click.command(short_help="Give workers no more work, and leave out their answers.")
@click.argument("db", metavar="STUDY.db")
@click.argument("workers", metavar="[ID | FILE]...", nargs=-1)
@click.option("--undo", is_flag=True, help="Unblock them, so that their answers count again.")
def command(db: str, workers: tuple[str, ...], undo: bool) -> None:
    """Block workers by their ids, or by a file with one on each line, and print all who are blocked.

    It works while the study is served. A sitting that is under way ends, and the items that they answered go to others.
    What they earned stays owed.

    \b
    Example:
      crowdui block study.db w17 w4
    """
    from crowdui.answers.exclusion import read_excluded
    from crowdui.base.text import counted

    blocked = crowdui.block(db, [name for one in workers for name in read_excluded(one, None)], undo=undo)
    click.echo("".join(f"{name}\n" for name in blocked), nl=False)
    click.echo(f"{counted(len(blocked), 'worker')} blocked in {db}.", err=True)
