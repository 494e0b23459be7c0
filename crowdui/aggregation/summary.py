"""A result as text for a terminal, as static HTML for a notebook, and as CSV."""

import math
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from crowdui.aggregation.scores import Scores, places
from crowdui.aggregation.votes import ratio
from crowdui.base.labels import listing
from crowdui.base.progress import progress
from crowdui.tables.columns import Column
from crowdui.tables.read import csv_text

if TYPE_CHECKING:
    from crowdui.aggregation.result import Result

UNSURE = 0.8
MOST_ROWS = 20
ROWS_AT_ONCE = 20_000
DECIMALS = 9
_SHARES = ("confidence", "accuracy", "recall", "precision", "share", "gold_accuracy")


def as_text(result: "Result", scores: Scores | None) -> str:
    parts = ["\n".join(_facts(result)), _text_table(_by_label(result))]
    if scores:
        parts += ["\n".join(_score_lines(scores, len(result.gold)))]
        parts += [_text_table(scores.by_label), _text_table(scores.calibration)]
    return "\n\n".join(parts)


def as_html(result: "Result") -> str:
    facts = "<br>".join(map(escape, _facts(result)))
    tables = {
        "Labels given": _by_label(result),
        "Least certain tasks": result.labels.nsmallest(5, "confidence")[["task", "label", "confidence"]],
        "Least accurate workers": result.workers.sort_values("accuracy", kind="stable").head(5)[
            ["worker", "answers", "accuracy", "lean", "spammer"]
        ],
    }
    shown = "".join(
        f"<div><b>{title}</b>{_readable(table).to_html(index=False, border=0)}</div>" for title, table in tables.items()
    )
    return f'<div><p>{facts}</p><div style="display:flex;flex-wrap:wrap;gap:0 2em">{shown}</div></div>'


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A result's table as CSV, made a part at a time so that millions of rows need little memory."""
    starts = progress(range(0, len(table), ROWS_AT_ONCE), "Writing")
    parts = (csv_text(table.iloc[at : at + ROWS_AT_ONCE].round(DECIMALS), header=at == 0) for at in starts)
    return b"".join(part.encode() for part in parts)


def _facts(result: "Result") -> list[str]:
    labels, workers, agreement = result.labels, result.workers, result.agreement
    gold = f" ({len(result.gold):,} gold)" if result.gold else ""
    lines = [
        f"Tasks: {len(labels):,}{gold}. Answers: {workers['answers'].sum():,}. "
        f"Workers: {workers['worker'].nunique():,}.",
        f"Method: {result.method}. {result.reason}",
        f"Confidence: {labels['confidence'].mean():.1%} on average, "
        f"and under {UNSURE:.0%} for {(labels['confidence'] < UNSURE - 1e-9).sum():,} of the tasks.",
    ]
    if result.costs:
        lines.append("Each label is the one with the least expected cost, which need not be the most probable.")
    if not math.isnan(agreement.observed):
        alpha = "" if math.isnan(agreement.alpha) else f" (Krippendorff's alpha {agreement.alpha:.2f})"
        lines.append(f"Agreement: two answers to a task match {agreement.observed:.1%} of the time{alpha}.")
    if len(spammers := workers[workers["spammer"]].sort_values("answers", ascending=False, kind="stable")):
        share = spammers["answers"].sum() / workers["answers"].sum()
        lines.append(f"Likely spammers, with {share:.0%} of the answers: {listing(spammers['worker'], most=5)}.")
    return lines


def _by_label(result: "Result") -> pd.DataFrame:
    """How many tasks got each label, in the labels' own order."""
    names = [name[2:] for name in result.labels.columns if name.startswith("p_")]
    given = places(Column.from_series(result.labels["label"]), names)
    tasks, confidence = (np.bincount(given, weights, len(names)) for weights in (None, result.labels["confidence"]))
    table = {"label": names, "tasks": tasks, "share": tasks / len(given), "confidence": ratio(confidence, tasks)}
    return pd.DataFrame(table)


def _score_lines(scores: Scores, gold: int) -> list[str]:
    lines = [
        f"Against the truth of {scores.tasks:,} tasks{', gold left out' if gold else ''}:",
        f"  accuracy {scores.accuracy:.2%}",
        f"  log loss {scores.log_loss:.3f}",
        f"  calibration error {scores.calibration_error:.1%}",
    ]
    if scores.mean_absolute_error is not None:
        lines.append(f"  mean absolute error {scores.mean_absolute_error:.3f} levels")
    if scores.mean_cost is not None:
        lines.append(f"  mean cost {scores.mean_cost:.3f} a task")
    return lines


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    """Shares as percents, and of a long table only the rows with the most tasks."""
    if len(table) > MOST_ROWS:
        table = table.nlargest(MOST_ROWS, "tasks").rename(columns={"label": f"label (top {MOST_ROWS} of {len(table)})"})
    percents = {name: table[name].map(_percent) for name in _SHARES if name in table}
    return table.assign(**percents)


def _percent(share: float) -> str:
    return "-" if math.isnan(share) else f"{share:.1%}"


def _text_table(table: pd.DataFrame) -> str:
    with pd.option_context("display.unicode.east_asian_width", True):
        return "\n".join(f"  {line}" for line in _readable(table).to_string(index=False).splitlines())
