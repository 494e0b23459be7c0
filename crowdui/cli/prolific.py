"""`crowdui prolific`, and its steps."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import crowdui
from crowdui.cli.messages import DATABASE, say

if TYPE_CHECKING:
    from crowdui.recruiting.notice import Notice

_USUAL_DB = "study.db"


def _name_in_messages(ctx: click.Context, _: click.Parameter, db: str) -> str:
    """A step that is copied from a message must act on this study, and not on a study.db beside it."""
    ctx.meta[DATABASE] = "" if db == _USUAL_DB else f" {shlex.quote(db)}"
    return db


_db = click.argument("db", metavar="[STUDY.db]", default=_USUAL_DB, callback=_name_in_messages)
_yes = click.option("--yes", is_flag=True, help="Go ahead without being asked.")
_ledger = click.option("--ledger", metavar="FILE", help="The record of payments. By default, as in `crowdui pay`.")


class _Steps(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, step, rest = super().resolve_command(ctx, args)
        ctx.find_root().obj = step or self  # whose flags a message names
        return name, step, rest


@click.group("prolific", cls=_Steps, short_help="Publish a served study on Prolific, follow it, and pay.")
def command() -> None:
    """Run a study on Prolific, while `crowdui serve` hosts it. Put your API token in PROLIFIC_TOKEN.

    The usual steps are draft, publish, approve and pay. Each takes the study's database, by default study.db. A step
    that spends money shows the amount, and asks first.
    """


def _asking(yes: bool) -> Callable[["Notice"], bool]:
    def ask(proposal: "Notice") -> bool:
        say(replace(proposal, needs_yes=False).summary())
        if not (yes or sys.stdin.isatty()):
            raise click.ClickException("Nothing has been done. To go ahead, add --yes.")
        return yes or click.confirm("Go ahead?", abort=True)

    return ask


def _follow(start: Callable[["crowdui.Prolific"], "Notice"], db: str) -> None:
    """However the command is ended, the study is paused, since nobody would be admitted."""
    import signal

    for name in {"SIGTERM", "SIGHUP"}.intersection(dir(signal)):
        if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(getattr(signal, name), signal.default_int_handler)
    study = crowdui.Prolific(db)
    say(start(study).summary())
    try:
        click.echo("Following it until the work is done. Ctrl+C pauses the study.", err=True)
        last = study.wait()
    except KeyboardInterrupt:
        last = study.pause()
    say(last.summary())


@command.command(short_help="Make a draft from the study, and show its cost.")
@_db
@click.option("--project", metavar="ID", help="A project's id or title. By default, your only one in the currency.")
@click.option("--places", type=int, metavar="N", help="By default, as many as the work needs.")
@click.option("--description", metavar="TEXT", help="What workers read before they take a place.")
def draft(db: str, **options: Any) -> None:
    """Make a draft with the study's address, places, reward, time, block list and codes. Run it again to update it."""
    say(crowdui.Prolific(db).draft(**options).summary())


@command.command(short_help="Show what the places and the bonuses can cost.")
@_db
def cost(db: str) -> None:
    """Show what the places cost with Prolific's fees, and the most that the bonuses can add."""
    say(crowdui.Prolific(db).cost().summary())


@command.command(short_help="Publish the draft, and follow it.")
@_db
@click.option("--max-places", type=int, metavar="N", help="Add places as needed up to N. By default, a fifth more.")
@_yes
def publish(db: str, max_places: int | None, yes: bool) -> None:
    """Publish the draft, and follow it until the work is done. Leave it running: it admits the workers."""
    _follow(lambda study: study.publish(max_places=max_places, yes=_asking(yes)), db)


@command.command(short_help="Carry on following a published study.")
@_db
def follow(db: str) -> None:
    """Admit the workers that Prolific lists, free returned places, and add, pause or stop as the work requires."""
    _follow(lambda study: study.follow(), db)


@command.command(short_help="Show the places, the work and the bonuses.")
@_db
@_ledger
def status(db: str, ledger: str | None) -> None:
    """Show the places, the submissions, the work and the bonuses, and what to do next."""
    say(crowdui.Prolific(db, ledger=ledger).status().summary())


@command.command("add-places", short_help="Offer more places than you first agreed to.")
@_db
@click.option("--total", type=int, metavar="N", required=True, help="The new number of places, in all.")
@_yes
def add_places(db: str, total: int, yes: bool) -> None:
    """Add places, and follow the study. This also reopens one that has stopped."""
    _follow(lambda study: study.add_places(total=total, yes=_asking(yes)), db)


@command.command(short_help="Pause the study, until the next follow.")
@_db
def pause(db: str) -> None:
    """Pause the study on Prolific. Those at work can finish, and `crowdui prolific follow` resumes it."""
    say(crowdui.Prolific(db).pause().summary())


@command.command(short_help="Stop the study before the work is done.")
@_db
def stop(db: str) -> None:
    """Stop the study on Prolific, whether or not the work is done."""
    say(crowdui.Prolific(db).stop().summary())


@command.command(short_help="Approve those who finished.")
@_db
@_yes
def approve(db: str, yes: bool) -> None:
    """Approve those who finished, which pays their base pay. Others are listed for you, and never rejected."""
    say(crowdui.Prolific(db).approve(yes=_asking(yes)).summary())


@command.command(short_help="Pay the bonuses that are due.")
@_db
@_ledger
@click.option("--on-top", is_flag=True, help="Pay even those to whom Prolific shows a bonus that the ledger does not.")
@_yes
def pay(db: str, ledger: str | None, on_top: bool, yes: bool) -> None:
    """Pay the bonuses that are due, and record them in the ledger. `crowdui pay` shows each worker's beforehand."""
    say(crowdui.Prolific(db, ledger=ledger).pay(yes=_asking(yes), on_top=on_top).summary())


@command.command(short_help="Settle a payment whose outcome is unknown.")
@_db
@_ledger
@click.option("--paid", type=bool, metavar="yes|no", help="Whether the bonuses that Prolific does not show were paid.")
@_yes
def settle(db: str, ledger: str | None, paid: bool | None, yes: bool) -> None:
    """Look on Prolific for a payment that had no clear reply, and record it if it shows. This sends no money."""
    notice = crowdui.Prolific(db, ledger=ledger).settle(paid=paid, yes=_asking(yes))
    say(notice.summary().replace("`paid=True` or `paid=False`", "--paid yes or --paid no"))
