"""`crowdui next`"""

from typing import Any

import click

from crowdui.cli.reading import design_or_study, reading_options


@click.command(short_help="Pick the items that need more answers, and stop on the rest.")
@click.argument("files", nargs=-1, type=click.Path())
@click.option("--study", type=click.Path(), help="A study.toml. Its stopping settings are the defaults.")
@click.option("--design", type=click.Path(), help="In place of a study: the design.json.")
@click.option("--items", type=click.Path(), help="With --design: every item, as a table or a folder of media.")
@click.option("--gold", type=click.Path(), help="With --design: known labels (task,label).")
@click.option("--stop-at", metavar="P", help="An item is settled once its label is this certain.  [default: 0.93]")
@click.option("--step", type=int, default=1, show_default=True, help="More answers for each item of the batch.")
@click.option("--min-answers", type=int, help="Never stop on fewer answers than this.  [default: 1]")
@click.option("--max-per-item", type=int, help="The most answers for one item.  [default: the study's, or 20]")
@click.option("--budget", metavar="ANSWERS", type=int, help="The most answers in all, with those so far and gold.")
@click.option("--dependence", metavar="D", help="How far to temper certainty, 0 to 1.  [default: what gold shows]")
@click.option(
    "--out", metavar="DIR|FILE.csv", help="A folder for `crowdui build`, or the list alone.  [default: stdout]"
)
@reading_options
def command(
    files: tuple[str, ...],
    study: str | None,
    design: str | None,
    items: str | None,
    gold: str | None,
    out: str | None,
    reading: dict[str, Any],
    **rule: Any,
) -> None:
    """Given all the answers so far in FILES, list the items to ask about next, the least certain first.

    With no FILES, this is the first batch.
    """
    from crowdui.base.files import protect_inputs, write_file
    from crowdui.stopping.next_batch import next_batch
    from crowdui.tables.read import csv_text

    source, _ = design_or_study(design, study)
    batch = next_batch(files or None, source, items, gold=gold, **rule, **reading)
    inputs = [*files, design, gold, *(batch.study.sources if batch.study else ())]
    if out is None:
        click.echo(csv_text(batch.table()), nl=False)
        then = ""
    elif out.lower().endswith(".csv"):
        protect_inputs([out], inputs)
        then = f"\nWrote {write_file(out, csv_text(batch.table()))}."
    else:
        path = batch.save(out, protect=inputs)
        then = f"\nWrote {path}. Give it to `crowdui build`." if len(batch) else ""
    click.echo(batch.summary() + then, err=out is None)
