"""Pick a method from what there is to go on, and say why.

Every data set gets the same rule. The constants of the methods that it picks were chosen on the twelve public
crowds of docs/benchmarks.md and on simulations, so expect a smaller lead on other data.
"""

import numpy as np

from crowdui.aggregation.contradiction import contradicts_design, ignores_order
from crowdui.aggregation.guessing import guess_weight
from crowdui.aggregation.votes import Votes
from crowdui.design.kinds import kind_of

ENOUGH_FOR_A_WORKER = 15  # answers that can be checked against gold or another worker's
ENOUGH_FOR_THE_CROWD = 200
ENOUGH_GOLD = 10  # tasks, to calibrate stated probabilities on


def pick(votes: Votes) -> tuple[str, str]:
    """The method for these answers, and the reason for it."""
    if len((votes := votes.people).task) == 0:
        return "map" if votes.design else "skill", "There are no answers."
    design, gold = votes.design, len(votes.known)
    if (
        votes.order is not None
        and votes.n_labels > 2
        and (design is None or design.ordered or design.family == "plain")
    ):
        if ignores_order(votes):
            return "skill", "The ratings fit the design's model, in which near misses are no commoner than far ones."
        return "blend", "The labels are ordered, so three models are averaged and the middle level is taken."
    if votes.beliefs is not None and gold >= ENOUGH_GOLD:
        return "calibrated", f"Workers stated probabilities, and there are {gold:,} gold tasks to calibrate them on."
    if design is None or design.ordered:
        return "skill", _without_design(votes)
    checked = np.bincount(votes.worker[votes.checkable[votes.task]])
    if checked.sum() >= ENOUGH_FOR_THE_CROWD:
        if votes.many_labels:
            return "skill", "There are answers enough to learn the workers, and which labels they confuse."
        if kind_of(design).searched and checked[checked >= ENOUGH_FOR_A_WORKER].sum() >= checked.sum() / 2:
            return "skill", "There are answers enough to learn each worker, starting from the design's model."
        if contradicts_design(votes):
            return "skill", "The answers contradict the design's model, and there are enough to learn the crowd's own."
    if guess_weight(votes):
        return "skill", "The answers agree far less than the design's model predicts."
    if votes.from_slider:
        return "full", (
            f"The sliders are taken at their word: calibrating them takes {ENOUGH_GOLD} gold tasks, "
            "and the answers do not yet show the design's model to be wrong."
        )
    return "map", "There are too few answers to learn each worker, so the design's model is used."


def _without_design(votes: Votes) -> str:
    if not votes.checkable[votes.task].any():
        return (
            "With one answer a task and no gold, no worker can be checked: each answer stands, at a guessed confidence."
        )
    reason = "Each worker's reliability is learned from the answers, since no design says how workers behave."
    if votes.beliefs is not None:
        reason += f" The stated probabilities are not used: calibrating them takes {ENOUGH_GOLD} gold tasks."
    return reason
