"""`crowdui design`."""

import json
from pathlib import Path
from typing import Any

import click

import crowdui
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import protect_inputs, write_files
from crowdui.base.money import CURRENCIES
from crowdui.base.summary import as_text
from crowdui.base.text import split_list
from crowdui.cli.messages import say
from crowdui.cli.options import design_arguments, design_options, finish_design, parse_tags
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
@click.option("--tags", metavar="TAG=SHARE,...", help="In place of labels: design a yes-or-no question for each tag.")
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
    "--currency", type=click.Choice(CURRENCIES, case_sensitive=False), help="Kept in the design.  [default: USD]"
)
@click.option("--out", metavar="FILE", help="Where to save the design, such as design.json. For tags, a folder.")
def command(out: str | None, tags: str | None, **options: Any) -> None:
    """Find the best question and its bonus table.

    It also evaluates your own cuts, confidence levels, shadow point or table.

    \b
    crowdui design --labels carpet,granite --prior 0.8,0.2 --worker-accuracy 0.8 --out design.json
    crowdui design --labels A,tie,B --pair A,B --out pair.json
    crowdui design --tags dog=0.4,snow=0.03 --out tags
    """
    protect_inputs([out], [options["labels_file"]])
    if tags is not None:
        if any(options[name] for name in ("labels", "labels_file", "prior", "pair")):
            raise click.UsageError("Every tag has the labels yes and no. Drop --labels, --prior and --pair.")
        options["labels"] = ""
    arguments = design_arguments(options)
    for name in ("thresholds", "confidence", "shadow", "table"):
        if options[name] is not None:
            options[name] = (_table if name == "table" else split_list)(options[name])
    if tags is None:
        design = crowdui.optimize(**arguments, **options)
        finish_design(design, design.summary(), out)
    else:
        del arguments["prior"]
        _finish_tags(crowdui.optimize_tags(parse_tags(tags), **arguments, **options), out)


def _finish_tags(designs: dict[str, Any], out: str | None) -> None:
    from crowdui.design.design_file import to_json
    from crowdui.design.tags import tag_blocks

    if out and Path(out).suffix.lower() == ".json":
        raise CrowdUIError("Each tag gets a file of its own, so --out must name a folder, like tags.")
    paths = {name: Path(out, f"{name}.json").as_posix() for name in designs} if out else {}
    write_files({path: to_json(designs[name]) for name, path in paths.items()})
    say(as_text(tag_blocks(designs)))
    if out:
        lines = (" = ".join(json.dumps(text, ensure_ascii=False) for text in entry) for entry in paths.items())
        click.echo("\n".join(["", "In study.toml, in place of `design`:", "", "[questions]", *lines]))
    click.echo(f"Wrote {len(paths)} designs in {out}" if out else "Not saved: add --out tags to keep them.", err=True)
