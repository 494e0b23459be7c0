"""`crowdui shares`."""

from pathlib import Path
from typing import Any

import click

from crowdui.base.files import protect_inputs, write_file
from crowdui.cli.inputs import answer_options
from crowdui.cli.labelling import labelled, labelling_options


@click.command("shares", short_help="Each label's share, corrected by an audit, with a 95% interval.")
@click.argument("files", nargs=-1, required=True)
@click.option("--audit", metavar="FILE", help="True labels for a random sample, such as a sheet of `crowdui audit`.")
@click.option("--by", metavar="COLUMN", help="Shares within each value of this column of the items or the answers.")
@click.option("--margin", metavar="SHARE", help="Say how large an audit gives intervals of ± this, like 0.02 or 2%.")
@click.option("--out", metavar="FILE", help="Also write label,share,low,high: .csv, .tsv, .jsonl or .parquet.")
@labelling_options
@answer_options
def command(
    inputs: list[Path], audit: str | None, by: str | None, margin: str | None, out: str | None, **options: Any
) -> None:
    """Label the tasks in FILES as `crowdui aggregate` does, and give each label's share of them.

    With --audit, the shares are corrected for the labels' bias, and the labels' accuracy and recall are given too.
    Without it they are uncorrected, and have no interval.
    """
    from crowdui.aggregation.audit.findings import share_rows
    from crowdui.aggregation.several import with_questions
    from crowdui.answers.about import about
    from crowdui.base.numbers import chance
    from crowdui.base.summary import as_text
    from crowdui.tables.write import table_bytes

    if margin is not None and audit is None:
        raise click.UsageError("--margin needs an --audit to judge from. Start with one of 100 tasks.")
    wanted = None if margin is None else chance(margin, "The `margin`")
    protect_inputs([out], inputs)
    result = labelled(**options)
    if audit is None:
        lines = [as_text([share_rows(shares := result.shares(by=by))])]
    else:
        lines, tables = [], {}
        for name, part in result.parts.items():
            with about(name if result.questions else ""):
                found = part.check_audit(audit, by=by)
            lines += [f"Question: {name}", found.summary()] if result.questions else [found.summary()]
            if wanted:
                lines.append(f"For ±{100 * wanted:g} points, audit about {found.size_for(wanted):,} tasks in all.")
            tables[name] = found.shares
        shares = with_questions(tables, 0) if result.questions else tables[result.question]
    if out:
        write_file(out, table_bytes(shares, out))
        lines.append(f"Wrote {out}.")
    click.echo("\n\n".join(lines))
