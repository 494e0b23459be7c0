"""`crowdui pay`."""

from typing import Any

import click

from crowdui.cli.reading import reading_options


@click.command("pay", short_help="Work out bonuses, and write the list to pay from.")
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option("--study", type=click.Path(), help="The study.toml. A study's database needs none.")
@click.option("--design", type=click.Path(), help="In place of a study: the design.json that workers saw.")
@click.option("--gold", type=click.Path(), help="With --design: the known labels, as task,label.")
@click.option(
    "--platform",
    type=click.Choice(["prolific", "mturk", "plain"], case_sensitive=False),
    default="plain",
    show_default=True,
    help="The list's format.",
)
@click.option("--out", type=click.Path(), help="Where to write the list. Without it, only a preview is shown.")
@click.option("--mark-paid", is_flag=True, help="Record that you have paid the list that was written.")
@click.option("--discard", is_flag=True, help="Drop a list that you have not paid, and make a new one.")
@click.option("--ledger", type=click.Path(), help="The record of payments. By default, bonuses.ledger by the study.")
@click.option("--scored-gold", type=int, metavar="N", help="With --design: score a draw of N gold answers, not all.")
@click.option("--seed", type=int, help="With --design: the seed of that draw.  [default: 0]")
@click.option("--currency", metavar="CODE", help="With --design: USD, GBP or EUR.  [default: USD]")
@reading_options
def command(
    files: tuple[str, ...], study: str | None, design: str | None, reading: dict[str, Any], **options: Any
) -> None:
    """Score the answers in FILES against gold, by the design's own rule, and write the bonuses still due.

    Writing a list is not paying. Pay it on the platform, then run the same command with --mark-paid. Until then a
    rerun gives the same list, and after that nobody is paid for the same answers again.
    """
    from crowdui.payment.pay import pay
    from crowdui.study.study import Study

    if study and design:
        raise click.UsageError("Give --study, or --design and --gold, not both.")
    payout = pay(files, Study.load(study) if study else design, **options, **reading)
    if payout.state == "preview":
        click.echo(payout.bonuses.drop(columns="statement").to_string(index=False))
    click.echo(payout.summary(), err=any(not path.is_file() for path in payout.files))
