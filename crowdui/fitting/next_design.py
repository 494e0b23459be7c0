"""The design to use after a pilot."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from crowdui.base.arrays import Floats
from crowdui.design.design import Design
from crowdui.design.forecast import performance
from crowdui.design.kinds import kind_of
from crowdui.design.optimize import optimize
from crowdui.design.recall import named_goals
from crowdui.design.search.best import QUICK, search
from crowdui.design.worker_model import WorkerModel

_DRAWS = 10_000
_MORE_ROBUST = 0.98


def next_design(
    pilot: Design, prior: Floats, model: WorkerModel, wishes: Mapping[str, Any], nearby: Sequence[WorkerModel] = ()
) -> Design:
    """The best design for the model, like the pilot's in all that `wishes`, which are for `optimize`, leave open."""
    options: dict[str, Any] = {"workers": pilot.workers, "max_bonus": pilot.max_bonus, "costs": pilot.costs}
    if pilot.recall and "costs" not in wishes:
        options |= {"costs": None, "recall": named_goals(pilot.labels, pilot.recall)}
    if "family" not in wishes:
        if pilot.rule == "multiplicative":
            options |= {"family": pilot.family, "rule": pilot.rule, "choices": len(pilot.choices)}
        elif kind_of(pilot).searched:
            options["choices"] = max(len(pilot.labels), len(pilot.choices))
        elif "choices" not in wishes:
            options |= {"ordered": True} if pilot.ordered else {"family": "full", "rule": pilot.rule}
    shares = dict(zip(pilot.labels, prior.tolist(), strict=True))
    crowd: dict[str, Any] = {"noise": model.noise, "samples": model.samples, "hard_items": model.hard_items}
    options |= {"pair": pilot.pair or None, "tag": pilot.tag or None, "currency": pilot.currency, **wishes}
    design = optimize(shares, **crowd, **options)
    if nearby and kind_of(design).searched and not design.recall and not design.pair:
        design = _most_robust(design, nearby, options.get("family", "best"), options.get("choices"))
    if design.family != pilot.family:
        return design
    same = [choice.id for choice in design.choices] == [choice.id for choice in pilot.choices]
    texts = [choice.text for choice in pilot.choices] if same and design.shadow == pilot.shadow else []
    return design.reword(texts, question=pilot.question)


def _most_robust(design: Design, nearby: Sequence[WorkerModel], family: str, choices: int | None) -> Design:
    """Under the paper's model, the best table for one noise may cut right beside a belief, and fail at the next noise.

    So the tables that are best for the nearby models are tried too, and judged on all of them.
    """

    def mean_cost(one: Design) -> float:
        return fmean(performance(one, model=model, draws=_DRAWS).cost for model in (design.model, *nearby))

    found = (search(replace(design, model=model), family, choices, design.rule, QUICK) for model in nearby)
    others = dict.fromkeys(replace(one, model=design.model) for one in found)
    best = min((one for one in others if not one.forecast.ties), key=mean_cost, default=design)
    return best if mean_cost(best) < _MORE_ROBUST * mean_cost(design) else design
