"""`crowdui audit`."""

from pathlib import Path
from typing import Any

import click

import crowdui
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
    if not result.questions and "label" not in sheet:
        sheet.insert(2, "label", None)
    wanted = _to_fill(result)
    write_file(out, table_bytes(sheet.astype(dict.fromkeys(wanted, "string")), out))
    labels = "; ".join(f"{name}: {text}" if result.questions else text for name, text in wanted.items())
    bare = set(sheet.columns) <= {"task", "weight", *wanted}
    content = "It has only their ids. To show their content, remove it and add --items.\n" if bare else ""
    click.echo(
        f"Wrote {out}, with {counted(int(sheet[list(wanted)].isna().any(axis=1).sum()), 'task')} to check. Fill in the "
        f"true labels ({labels}) from the top, skip none, and keep the weights.\n{content}"
        f"Then run `crowdui shares` on the same answers, with --audit {out}."
    )


def _to_fill(result: "crowdui.Result") -> dict[str, str]:
    """The sheet's empty columns, with what each takes."""
    tags = result._tags if result.questions else ()
    parts = result.questions or {"label": result}
    own = {name: ", ".join(part.label_names[:20]) for name, part in parts.items() if name not in tags}
    return own | ({"tags": f"those that apply, as in {'|'.join(tags[:20])}, or none"} if tags else {})
