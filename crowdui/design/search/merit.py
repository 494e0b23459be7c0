"""Whether a question deserves to be recommended over the plain one."""

from functools import lru_cache
from statistics import fmean

from crowdui.design.base_design import BaseDesign
from crowdui.design.forecast import forecast_of, setting_of
from crowdui.design.search.objective import WORTHWHILE, models_of
from crowdui.design.search.smooth import smooth_crowd

_DRAWS = 20_000


@lru_cache(maxsize=32)
def costs_by_crowd(design: BaseDesign) -> tuple[float, ...]:
    """The cost with the design's own workers, and where items differ, with workers whose beliefs are smooth."""
    setting, models, looks = setting_of(design), models_of(design), design.model.looks(len(design.labels))
    if design.noise_range is None:
        own = forecast_of(design).performance.cost
    else:
        own = fmean(setting.of_choices(design.look_likelihood(model), looks=looks).cost for model in models)
    if not design.model.hard_items:
        return (own,)
    smooth = smooth_crowd(design.prior, design.model)
    likelihood = design.respond(smooth.beliefs).T @ smooth.mass
    return own, setting.of_choices(likelihood, looks=smooth.looks, draws=_DRAWS).cost


def beats(design: BaseDesign, plain: BaseDesign) -> bool:
    """Better with every crowd, and by the design's own forecast, which is for the middle of a range of noise."""
    if (reaches := forecast_of(design).reaches_recall) != forecast_of(plain).reaches_recall:
        return reaches
    most = 1 - (WORTHWHILE if design.model.hard_items else 1e-9)
    better = all(ours < most * theirs for ours, theirs in zip(*map(costs_by_crowd, (design, plain)), strict=True))
    return better and forecast_of(design).performance.cost <= forecast_of(plain).performance.cost * (1 + 1e-9)
