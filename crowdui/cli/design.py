"""`crowdui design`."""

from typing import Any

import click

import crowdui
from crowdui.base.errors import CrowdUIError
from crowdui.base.money import CURRENCIES
from crowdui.base.text import split_list
from crowdui.cli.options import design_arguments, design_options, finish_design
from crowdui.design.names import SLIDER_RULES, TABLE_RULES


def _table(text: str) -> Any:
    rows = [row.rpartition("=") for row in text.split(";") if row.strip()]
    names = [name.strip() for name, _, _ in rows]
    cents = [split_list(row) for _, _, row in rows]
    if not any(names):
        return cents
    if not all(names) or len(set(names)) < len(names):
        raise CrowdUIError("Give every row of --table a name of its own, or name none: 'carpet=2,0;granite=0,8'.")
    return dict(zip(names, cents, strict=True))


@click.command()
@design_options
@click.option("--workers", type=int, default=9, show_default=True, help="Answers for each item.")
@click.option("--thresholds", metavar="T,...", help='Your own cuts on the first label, asked as "more than".')
@click.option("--at-least", is_flag=True, help='Ask those cuts as "at least".')
@click.option("--confidence", metavar="T,...", help="Your own confidence levels. Below the lowest, workers skip.")
@click.option("--shadow", metavar="P,Q,...", help="Your own shadow point.")
@click.option("--table", metavar="ROW;ROW", help="Your own bonus table in cents, like 'carpet=2,0;granite=0,8'.")
@click.option("--rule", type=click.Choice(TABLE_RULES + SLIDER_RULES), help="How the bonus is worked out.")
@click.option("--ordered", is_flag=True, help="The labels are a rating scale, from lowest to highest.")
@click.option("--question", help="The question in your own words.")
@click.option("--wording", multiple=True, metavar="TEXT", help="A choice in your own words. Repeat for each, in order.")
@click.option(
    "--currency", type=click.Choice(CURRENCIES, case_sensitive=False), default="USD", help="For the printed amounts."
)
@click.option("--out", metavar="FILE", help="Where to save the design, such as design.json.")
def command(out: str | None, currency: str, **options: Any) -> None:
    """Find the best question and its bonus table.

    It also evaluates your own cuts, confidence levels, shadow point or table.

    \b
    crowdui design --labels carpet,granite --prior 0.8,0.2 --worker-accuracy 0.8 --out design.json
    """
    arguments = design_arguments(options)
    for name in ("thresholds", "confidence", "shadow", "table"):
        if options[name] is not None:
            options[name] = (_table if name == "table" else split_list)(options[name])
    design = crowdui.optimize(**arguments, **options)
    finish_design(design, design.summary(currency), out)
