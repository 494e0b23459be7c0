"""Whether a question deserves to be recommended over the plain one."""

from statistics import fmean

from crowdui.design.base_design import BaseDesign
from crowdui.design.forecast import forecast_of, setting_of
from crowdui.design.search.objective import models_of
from crowdui.design.search.smooth import smooth_beliefs

WORTHWHILE = 0.02  # the share of the plain question's mistakes that another must save, where items differ
_DRAWS = 20_000


def costs_by_crowd(design: BaseDesign) -> list[float]:
    """The cost with the design's own workers, and where items differ, with workers whose beliefs are smooth."""
    setting, models, looks = setting_of(design), models_of(design), design.model.looks(len(design.labels))
    if design.noise_range is None:
        own = forecast_of(design).performance.cost
    else:
        own = fmean(setting.of_choices(design.look_likelihood(model), looks=looks).cost for model in models)
    if not design.model.hard_items:
        return [own]
    smooth = (smooth_beliefs(design.prior, model) for model in models)
    found = (setting.of_choices(design.respond(at).T @ mass, looks=looks, draws=_DRAWS) for at, mass in smooth)
    return [own, fmean(one.cost for one in found)]


def beats(design: BaseDesign, plain: BaseDesign) -> bool:
    """Better on the whole, and worse with no crowd. With a range of noise, that includes its middle."""
    own, rival = costs_by_crowd(design), costs_by_crowd(plain)
    margin = WORTHWHILE if design.model.hard_items else 1e-9
    pairs = [*zip(own, rival, strict=True), [forecast_of(one).performance.cost for one in (design, plain)]]
    return sum(own) < (1 - margin) * sum(rival) and all(ours <= theirs * (1 + 1e-9) for ours, theirs in pairs)
