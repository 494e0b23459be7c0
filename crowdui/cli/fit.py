"""`crowdui fit`"""

from typing import Any

import click

from crowdui.cli.options import parse_costs
from crowdui.cli.reading import design_or_study, reading_options
from crowdui.design.names import FAMILIES


@click.command(short_help="Estimate the prior and the workers from a pilot, and design the next question.")
@click.argument("files", nargs=-1, required=True, type=click.Path())
@click.option("--design", type=click.Path(), help="The pilot's design.json. With none, it asked the plain question.")
@click.option("--study", type=click.Path(), help="In place of --design: the pilot's study.toml, with its gold.")
@click.option("--gold", type=click.Path(), help="Known labels (task,label).")
@click.option("--arm", metavar="NAME", help="The arm to fit, if the pilot had several.")
@click.option("--workers", type=int, help="Answers for each item, in the next design.  [default: the pilot's, or 9]")
@click.option("--choices", type=int, help="The most choices in the next design.  [default: the pilot's]")
@click.option("--family", type=click.Choice(FAMILIES), help="What to search.  [default: the best of the pilot's kind]")
@click.option("--max-bonus", metavar="CENTS", type=int, help="For one answer.  [default: the pilot's, or 20]")
@click.option("--costs", metavar="LABEL=COST,...", help="What mistakes cost.  [default: the pilot's]")
@click.option("--out", metavar="FILE", help="Where to save the next design, such as next.json.")
@reading_options
def command(
    files: tuple[str, ...],
    design: str | None,
    study: str | None,
    gold: str | None,
    costs: str | None,
    out: str | None,
    reading: dict[str, Any],
    **options: Any,
) -> None:
    """Fit the prior and the workers to the pilot's answers in FILES, with intervals, and write the design to use next.

    Takes whatever `crowdui ingest` takes. A study's database brings its own design and gold.
    """
    from crowdui.base.files import protect_inputs
    from crowdui.fitting.fit import fit

    source, inputs = design_or_study(design, study)
    protect_inputs([out], [*files, gold, *inputs])
    found = fit(files, source, gold=gold, costs=parse_costs(costs), **options, **reading)
    if out:
        found.design.save(out)
    click.echo(found.summary())
    click.echo(f"Wrote {out}" if out else "Not saved: add --out next.json to keep the design.", err=True)
