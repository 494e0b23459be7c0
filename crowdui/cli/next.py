"""`crowdui next`."""

from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.files import protect_inputs, write_file
from crowdui.base.text import split_list
from crowdui.cli.inputs import answer_options, models_option, question_options
from crowdui.cli.messages import say
from crowdui.cli.options import parse_costs


@click.command(short_help="Pick the items that need more answers, and stop on the rest.")
@click.argument("files", nargs=-1)
@click.option("--items", metavar="FILE", help="Every item, as a table or a folder of media. The list shows them.")
@click.option("--gold", metavar="FILE", help="Known labels (task,label). These items need no more answers.")
@click.option("--spend", metavar="AMOUNT", help="The most that this batch may cost, in dollars, pounds or euros.")
@click.option("--price", metavar="AMOUNT", help="Of one answer, in the same unit, like 0.05.  [default: the study's]")
@click.option("--order", metavar="LOW,MID,HIGH", help="For ordered labels: all of them, from lowest to highest.")
@click.option("--costs", metavar="LABEL=COST,...", help="The cost of missing a label, or of TRUE:GIVEN=COST.")
@click.option("--arm", metavar="NAME", help="Use only this arm's answers.")
@click.option("--stop-at", metavar="P", help="An item is settled once its label is this certain.  [default: 0.93]")
@click.option("--step", type=int, default=1, show_default=True, help="More answers for each item of the batch.")
@click.option("--min-answers", type=int, help="Never stop on fewer answers than this.  [default: 1]")
@click.option("--max-per-item", type=int, help="The most answers for one item.  [default: the study's, or 20]")
@click.option("--budget", metavar="ANSWERS", type=int, help="The most answers in all, with those so far and gold.")
@click.option("--dependence", metavar="D", help="How far to temper certainty, 0 to 1.  [default: as in aggregate]")
@click.option(
    "--out", metavar="DIR|FILE.csv", help="A folder for `crowdui build`, or the list alone.  [default: stdout]"
)
@models_option
@question_options
@answer_options
def command(
    files: tuple[str, ...], inputs: list[Path], order: str | None, costs: str | None, out: str | None, **options: Any
) -> None:
    """Given all the answers so far in FILES, list the items to ask about next, the most useful first.

    It needs no design. With a study and no FILES, this is the first batch.

    \b
    crowdui next export.csv --gold gold.csv --spend 50 --price 0.05
    """
    from crowdui.tables.write import table_bytes, table_format

    levels = None if order is None else split_list(order)
    batch = crowdui.next_batch(files or None, order=levels, costs=parse_costs(costs), **options)
    if out is None:
        click.echo(table_bytes(batch.table(), None), nl=False)
        then = ""
    elif table_format(out):
        protect_inputs([out], inputs)
        then = f"\nWrote {write_file(out, table_bytes(batch.table(), out))}."
    else:
        path = batch.save(out, protect=inputs)
        then = f"\nWrote {path}. Give it to `crowdui build`." if len(batch) else ""
    say(batch.summary() + then, err=out is None)
