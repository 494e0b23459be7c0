"""Warn when the gold that was scored does not follow the prior."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from scipy.special import chdtrc

from crowdui.base.arrays import Floats
from crowdui.base.errors import warn
from crowdui.design.design import Design
from crowdui.design.gold_mix import gold_mix_effect
from crowdui.payment.records import GoldAnswer


def warn_of_gold_mix(answers: Iterable[GoldAnswer], arms: Mapping[str, Design]) -> None:
    """Say so when the scored gold is far enough from the prior to change which answer pays best."""
    scored = [answer for answer in answers if not answer.terms]  # checks were dealt in the prior's proportions
    for arm, design in {design.fingerprint: (arm, design) for arm, design in arms.items()}.values():
        own = [answer for answer in scored if answer.design == design.fingerprint]
        tally = Counter(answer.truth for answer in own)
        counts = np.array([tally[label] for label in design.labels], float)
        random = all(answer.ours or answer.scored_gold for answer in own)
        if own and _departs(counts, np.asarray(design.prior), random):
            _describe_mix(design, counts / counts.sum(), f"In the arm {arm!r}, the" if len(arms) > 1 else "The")


def _departs(counts: Floats, prior: Floats, random: bool) -> bool:
    """Whether a share is off by more than a tenth of itself and, where gold was dealt or drawn, by more than luck."""
    expected = prior * counts.sum()
    by_luck = random and chdtrc(len(prior) - 1, ((counts - expected) ** 2 / expected).sum()) > 0.01
    return not by_luck and not all(math.isclose(a, b, rel_tol=0.1) for a, b in zip(counts, expected, strict=True))


def _describe_mix(design: Design, mix: Floats, start: str) -> None:
    effect = gold_mix_effect(design, list(mix + 1e-9))
    cuts = list(zip(design.thresholds, effect.thresholds, strict=False))
    if effect.changed < 0.01 and all(abs(told - paid) < 0.02 for told, paid in cuts):
        return
    shares = ", ".join(
        f"{share:.0%} {label} (prior {p:.0%})" for label, share, p in zip(design.labels, mix, design.prior, strict=True)
    )
    moves = "".join(f"the cut at {told:.1%} in effect lies at {paid:.1%}, and " for told, paid in cuts)
    warn(
        f"{start} scored gold is {shares}. For a worker who knew that, {moves}the model predicts that "
        f"{effect.changed:.0%} of honest answers would no longer pay best. These amounts still follow the table. "
        "To keep the thresholds, promise a draw of a set number (`scored_gold`), which follows the "
        "prior, and give every worker enough gold of each label to fill it."
    )
