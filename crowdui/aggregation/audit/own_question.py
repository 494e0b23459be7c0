"""One question's part of an audit that may be of several."""

import warnings
from collections.abc import Collection, Sequence

import pandas as pd

from crowdui.answers.known import by_rows, labels_of_one, names_questions
from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import label_matcher
from crowdui.study.checks import QUESTION
from crowdui.study.gold import LabelSource, label_table
from crowdui.tables.cells import mapped, passing
from crowdui.tables.columns import has, name_of, with_columns


def own_audit(
    audit: LabelSource, question: str, labels: Sequence[str] | None, tags: Collection[str], encoding: str | None
) -> pd.DataFrame:
    """The audit as `task, label` and any weights, with the rows that are not filled in."""
    table = label_table(by_rows(audit), "the audit", encoding)
    if not names_questions(table, question, tags):
        return table
    if (asked := has(table, QUESTION)) and (own := passing(table[asked], label_matcher([question]))).any():
        return table[own].drop(columns=asked)
    if has(table, f"{question}_confidence", f"p_{question}"):
        raise CrowdUIError(
            f"{name_of(table)} holds the aggregated labels themselves, or a copy of them. An audit is true labels, "
            "given without seeing these. Make a sheet for them with `pick_audit`."
        )
    with warnings.catch_warnings(action="ignore"):  # an audit's empty rows get a warning of their own
        header, known = labels_of_one(table, question, labels, tags)
    if not known:
        raise CrowdUIError(f"{name_of(table)} has no label for it. Fill them in, or pick another `question`.")
    columns = {"task": table[header], "label": mapped(table[header], lambda task: known.get(task, ""))}
    return with_columns(table, columns | ({"weight": table[name]} if (name := has(table, "weight")) else {}))
