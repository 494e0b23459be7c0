"""`crowdui audit`."""

from pathlib import Path
from typing import Any

import click

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import as_path, protect_inputs, write_file
from crowdui.base.text import counted
from crowdui.cli.inputs import answer_options
from crowdui.cli.labelling import labelled, labelling_options


@click.command("audit", short_help="Pick a random sample of the tasks for a person to check.")
@click.argument("files", nargs=-1, required=True)
@click.option("--size", type=int, default=100, show_default=True, help="How many tasks.")
@click.option("--by", metavar="COLUMN", help="Give each value of this column of the items about as many tasks.")
@click.option("--audit", metavar="FILE", help="An earlier, smaller audit, whose labels are carried over.")
@click.option("--seed", type=int, default=0, show_default=True, help="Fixes the sample.")
@click.option("--out", metavar="FILE", default="audit.csv", show_default=True, help="The sheet, which must be new.")
@labelling_options
@answer_options
def command(
    inputs: list[Path], size: int, by: str | None, audit: str | None, seed: int, out: str, **options: Any
) -> None:
    """Write a sheet of task,weight,label for the answers in FILES, with the label left for a person to fill in.

    The sheet shows the items' content, given --items or --study, and never the crowd's label. Once it is filled
    in, give it to `crowdui shares`.
    """
    from crowdui.tables.write import table_bytes

    protect_inputs([out], inputs)
    if as_path(out).is_file():
        raise CrowdUIError(f"{out} exists, and may hold an auditor's work. Remove it, or name another `out`.")
    result = labelled(**options)
    sheet = result.pick_audit(size, by=by, audit=audit, seed=seed)
    if "label" not in sheet:
        sheet.insert(2, "label", None)
    write_file(out, table_bytes(sheet.astype({"label": "string"}), out))
    click.echo(
        f"Wrote {out}, with {counted(int(sheet['label'].isna().sum()), 'task')} to check. Fill in the true labels "
        f"({', '.join(result.posterior.columns[:20])}) from the top, skip none, and keep the weights.\n"
        f"Then run `crowdui shares` on the same answers, with --audit {out}."
    )
