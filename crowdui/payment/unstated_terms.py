"""Warn when a page of ours made a promise that its answers do not record, and the inputs may not match it."""

import pandas as pd

from crowdui.answers.collected import Collected
from crowdui.base.errors import warn
from crowdui.study.checks import TERMS
from crowdui.study.study import Study
from crowdui.tables.columns import column

_UNSTATED = "These answers do not say what their page promised"


def warn_of_unstated_terms(frame: pd.DataFrame, inputs: Collected, stated: bool) -> None:
    """`stated` says whether the caller gave a draw or a currency. A database knows its own terms."""
    ours = frame[(column(frame, TERMS) == "") & (column(frame, "design") != "")]
    if ours.empty or inputs.stores or inputs.questions:
        return
    if inputs.study:
        _warn_of_added_gold(ours, inputs.study)
    elif not stated:
        warn(
            f"{_UNSTATED}, so every answer to this gold is scored. Give the `Study` that they ran with, or its "
            "`scored_gold`, `seed` and `currency`."
        )


def _warn_of_added_gold(answers: pd.DataFrame, study: Study) -> None:
    """A Label Studio project is one assignment too, but it is shared or longer than a HIT."""
    answers = answers.assign(assignment=column(answers, "assignment"), gold=answers["task"].isin(study.gold))
    each = answers[answers["assignment"] != ""].groupby("assignment")
    is_hit = (each["worker"].nunique() == 1) & (each.size() <= study.items_per_worker)
    if study.gold and len(gold := each["gold"].sum()[is_hit]) and gold.max() > study.gold_per_worker:
        warn(
            f"{_UNSTATED}, and the assignment {gold.idxmax()!r} has {gold.max()} gold items where the study deals "
            f"{study.gold_per_worker}. If gold was added afterwards, these are not the amounts promised: give the "
            "gold that they ran with."
        )
