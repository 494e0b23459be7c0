"""crowdui simulate"""

from pathlib import Path
from typing import Any

import click

_FILE = click.Path(path_type=Path)


@click.command(short_help="Draw answers to a design from simulated workers.")
@click.argument("design", type=_FILE)
@click.option("--items", type=int, help="How many items.  [default: 1000]")
@click.option("--true-labels", type=_FILE, help="In place of --items: a task,label file of the items to answer.")
@click.option("--workers", type=int, help="Answers for each item.  [default: the design's]")
@click.option("--pool", type=int, help="How many people share the work.  [default: about 50 answers each]")
@click.option("--prior", metavar="P,P,...", help="The items' true mix, if not the one that workers are told.")
@click.option("--noise", metavar="E", help="The workers' true noise, if not the design's.")
@click.option("--samples", metavar="N|A-B", help="The workers' true numbers of samples, if not the design's.")
@click.option("--bias", default="0", metavar="SD", help="How far workers lean to labels, in log odds. 1 is strong.")
@click.option("--spammers", default="0", metavar="SHARE", help="The share of workers who ignore the item.")
@click.option("--ordinal", is_flag=True, help="Draw ratings from the ordinal model, for ordered labels.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same answers.")
@click.option("--out", type=_FILE, help="Where to write the answers.  [default: stdout]")
@click.option("--truth", type=_FILE, help="Where to write each item's true label.")
def command(
    design: Path,
    items: int | None,
    true_labels: Path | None,
    prior: str | None,
    out: Path | None,
    truth: Path | None,
    **options: Any,
) -> None:
    """Draw answers to DESIGN from a pool of the model's workers, each with her own number of samples."""
    from crowdui.base.files import protect_inputs, write_files
    from crowdui.simulation.simulate import simulate
    from crowdui.tables.read import csv_text

    if items is not None and true_labels:
        raise click.UsageError("Give --items or --true-labels, not both.")
    protect_inputs([out, truth], [design, true_labels])
    shares: Any = None if prior is None else prior.split(",")
    answers, labels = simulate(design, items=true_labels or (1000 if items is None else items), prior=shares, **options)
    write_files({path: csv_text(frame) for path, frame in ((out, answers), (truth, labels)) if path})
    if out is None:
        click.echo(csv_text(answers), nl=False)
    people = answers["worker"].nunique()
    click.echo(f"Simulated {len(answers):,} answers to {len(labels):,} items, from {people:,} workers.", err=True)
