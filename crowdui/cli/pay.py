"""`crowdui pay`."""

from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.cli.inputs import answer_options
from crowdui.cli.messages import say
from crowdui.platforms import BONUS_LISTS


@click.command("pay", short_help="Work out bonuses, and write the list to pay from.")
@click.argument("files", nargs=-1, required=True)
@click.option("--gold", metavar="FILE", help="Known labels (task,label), which earn the bonus.")
@click.option(
    "--platform",
    type=click.Choice(BONUS_LISTS, case_sensitive=False),
    default="plain",
    show_default=True,
    help="The list's format.",
)
@click.option("--out", metavar="FILE", help="Where to write the list. Without it, only a preview is shown.")
@click.option("--mark-paid", is_flag=True, help="Record that you have paid the list that was written.")
@click.option("--discard", is_flag=True, help="Drop a list that you have not paid, and make a new one.")
@click.option("--distinct", metavar="WORKER", multiple=True, help="A worker whose id only looks respelt. Repeatable.")
@click.option("--ledger", metavar="FILE", help="The record of payments. By default, bonuses.ledger by the study.")
@click.option("--scored-gold", type=int, metavar="N", help="With --design: score a draw of N gold answers, not all.")
@click.option("--seed", type=int, help="With --design: the seed of that draw.  [default: 0]")
@click.option("--currency", metavar="CODE", help="With --design: USD, GBP or EUR.  [default: the design's, or USD]")
@answer_options
def command(files: tuple[str, ...], inputs: list[Path], **options: Any) -> None:
    """Score the answers in FILES against gold, by the design's own rule, and write the bonuses still due.

    Writing a list is not paying. Pay it on the platform, then run the same command with --mark-paid. Until then a
    rerun gives the same list, and after that nobody is paid for the same answers again.
    """
    payout = crowdui.pay(files, **options)
    if payout.state == "preview":
        click.echo(payout.bonuses.drop(columns="statement").to_string(index=False))
    say(payout.summary(), err=any(not path.is_file() for path in payout.files))
