"""`crowdui simulate`."""

from typing import Any

import click

import crowdui
from crowdui.base.files import protect_inputs, write_files


@click.command(short_help="Draw answers to a design from simulated workers.")
@click.argument("design")
@click.option("--items", type=int, help="How many items.  [default: 1000]")
@click.option("--true-labels", metavar="FILE", help="In place of --items: a task,label file of the items to answer.")
@click.option("--workers", type=int, help="Answers for each item.  [default: the design's]")
@click.option("--pool", type=int, help="How many people share the work.  [default: about 50 answers each]")
@click.option("--prior", metavar="P,P,...", help="The items' true mix, if not the one that workers are told.")
@click.option("--noise", metavar="E", help="The workers' true noise, if not the design's.")
@click.option("--samples", metavar="N|A-B", help="The workers' true numbers of samples, if not the design's.")
@click.option("--hard-items", metavar="SHARE", help="The true share of items that mislead, if not the design's.")
@click.option("--bias", default="0", metavar="SD", help="How far workers lean to labels, in log odds. 1 is strong.")
@click.option("--spammers", default="0", metavar="SHARE", help="The share of workers who ignore the item.")
@click.option("--ordinal", is_flag=True, help="Draw ratings from the ordinal model, for ordered labels.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same answers.")
@click.option("--out", metavar="FILE", help="Where to write the answers.  [default: stdout]")
@click.option("--truth", metavar="FILE", help="Where to write each item's true label.")
def command(
    design: str,
    items: int | None,
    true_labels: str | None,
    prior: str | None,
    out: str | None,
    truth: str | None,
    **options: Any,
) -> None:
    """Draw answers to DESIGN from a pool of the model's workers, who differ in their numbers of samples."""
    from crowdui.study.sources import files_in, resolved
    from crowdui.tables.write import table_bytes

    if items is not None and true_labels:
        raise click.UsageError("Give --items or --true-labels, not both.")
    protect_inputs([out, truth], [*files_in(source := resolved(design)), true_labels])
    shares: Any = None if prior is None else prior.split(",")
    answers, labels = crowdui.simulate(
        source, items=true_labels or (1000 if items is None else items), prior=shares, **options
    )
    write_files({path: table_bytes(frame, path) for path, frame in ((out, answers), (truth, labels)) if path})
    if out is None:
        click.echo(table_bytes(answers, None), nl=False)
    people = answers["worker"].nunique()
    click.echo(f"Simulated {len(answers):,} answers to {len(labels):,} items, from {people:,} workers.", err=True)
