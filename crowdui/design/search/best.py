"""Find the best question of a family, or of all of them."""

from dataclasses import replace
from statistics import fmean

from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import whole
from crowdui.design import questions
from crowdui.design.accuracy import Setting
from crowdui.design.base_design import BaseDesign, D
from crowdui.design.checks import MAX_CHOICES
from crowdui.design.forecast import forecast_of, plain_design
from crowdui.design.search.annealing import best_in
from crowdui.design.search.cuts import best_cuts
from crowdui.design.search.families import Family, Priced, Shadow
from crowdui.design.search.levels import best_levels
from crowdui.design.search.objective import Objective, models_of
from crowdui.design.wording import is_percent

MAX_CUT_CHOICES = 12
QUICK = 0.25  # the effort of a quick look
# A simpler question wins unless the other's error is lower by this much, or by this share, whichever is less.
SIMPLER_WITHIN, SIMPLER_WITHIN_SHARE = 0.0005, 0.02


def search(base: D, family: str, choices: int | None, rule: str = "table", effort: float = 1.0) -> D:
    """The best design for `base`'s items, workers and bonus limit. `effort` under 1 is a quick look."""
    labels = len(base.labels)
    size = _size(family, labels, choices)
    if family == "plain":
        return plain_design(base)
    if labels == 2 and family in ("best", "threshold", "shadow", "pay-if-right"):
        return _two_labels(base, family, size, effort)
    if family in ("threshold", "skip", "confidence"):
        levels = best_levels(base, (size - 1) // labels, capped=rule == "table")
        return questions.confidence(base.labels, levels).applied_to(base, rule)
    extra = min(size - labels, labels)
    families: dict[str, Family] = {"pay-if-right": Priced(base), "shadow": Shadow(base)}
    if extra:
        families |= {"cant-tell": Priced(base, flat=True), "sure-or-not": Priced(base, extra, flat=size > 2 * labels)}
    if family != "best":
        found = _annealed(base, families[family], effort, every_choice=True)
        if found is None:
            raise CrowdUIError(f"No {family} table for {labels} labels fits {base.max_bonus} cents. Raise `max_bonus`.")
        return found
    if effort < 1 and extra:  # a quick look tries only the richest family
        return _best_of(base, [families["cant-tell" if extra == 1 else "sure-or-not"]], effort)
    return _best_of(base, list(families.values()), effort)


def _size(family: str, labels: int, choices: int | None) -> int:
    """The number of choices, which some families fix."""
    fixed = {"plain": labels, "shadow": labels, "pay-if-right": labels, "skip": labels + 1, "cant-tell": labels + 1}
    fixed["sure-or-not"] = 2 * labels
    by_levels = family == "confidence" or (family == "threshold" and labels > 2)
    if choices is None:
        return fixed.get(family, 2 * labels + 1 if family == "confidence" else labels + 1 if by_levels else labels)
    size = whole(choices, "The number of choices", labels, MAX_CHOICES if labels > 2 else MAX_CUT_CHOICES)
    if fixed.get(family, size) != size:
        raise CrowdUIError(f"With {labels} labels, {family} has {fixed[family]} choices. Drop `choices={size}`.")
    if by_levels and (size % labels != 1 or size > 5 * labels + 1):
        sizes = ", ".join(str(levels * labels + 1) for levels in range(1, 6))
        raise CrowdUIError(f"This question has each label at each level, and a skip. Set `choices` to one of {sizes}.")
    return size


def _two_labels(base: D, family: str, size: int, effort: float) -> D:
    found = best_cuts(base, range(1 if family == "best" else size - 1, size), effort**5)
    cuts = found.cuts
    if not cuts:
        note = f"No cut between the beliefs that workers can reach fits {base.max_bonus} cents. Raise the bonus limit."
        return replace(plain_design(base), notes=(note,))
    if family == "pay-if-right":
        prices = [cuts[0].denominator - cuts[0].numerator, cuts[0].numerator]
        design = questions.priced(base.labels, prices, [(0, 0)] * 2, 0).applied_to(base)
    else:  # with two labels, a shadow point is a threshold
        design = questions.thresholds(base.labels, base.prior[0], cuts).applied_to(base)
    plain = plain_design(base)
    if family == "best" and len(cuts) == 1 and _same_answers(design, plain):
        design = plain
    notes = [] if found.proven else ["There were too many tables to try them all, so this is the best of those tried."]
    if design.thresholds and found.round_limit and not all(map(is_percent, cuts)):
        notes.append(f"With a bonus limit of {found.round_limit} cents, this question could be in whole percentages.")
    if len(design.choices) < size:
        notes.append(f"It has {len(design.choices)} choices: no table with more did better within this limit.")
    return replace(design, notes=tuple(notes))


def _same_answers(design: BaseDesign, other: BaseDesign) -> bool:
    return all((design.responses(model) == other.responses(model)).all() for model in models_of(design))


def _annealed(base: D, family: Family, effort: float, *, every_choice: bool) -> D | None:
    question = best_in(family, Objective.of(base), every_choice=every_choice, effort=effort)
    return None if question is None else question.applied_to(base)


def _best_of(base: D, families: list[Family], effort: float) -> D:
    """The simplest question that is about as good as the best. Families come simplest first."""
    plain = plain_design(base)
    # A family with several choices fewer seldom rivals the richest, so it gets a quick look.
    most = max(family.extra for family in families)
    efforts = [effort * (1 if family.extra >= most / 2 else QUICK) for family in families]
    found = [_annealed(base, one, share, every_choice=False) for one, share in zip(families, efforts, strict=True)]
    designs = sorted([plain, *filter(None, found)], key=lambda design: len(design.choices))
    strict = [design for design in designs if not forecast_of(design).ties]
    worst_case = ties.worst_error if (ties := forecast_of(plain).ties) else 1
    # Ties stay only where avoiding them does worse than the plain question does when they all go wrong.
    if any(forecast_of(design).performance.error <= worst_case * (1 + 1e-9) for design in strict):
        designs = strict
    costs = [_mean_cost(design) for design in designs]
    margin = min(SIMPLER_WITHIN, SIMPLER_WITHIN_SHARE * min(costs))
    return next(design for design, cost in zip(designs, costs, strict=True) if cost <= min(costs) + margin)


def _mean_cost(design: BaseDesign) -> float:
    if design.noise_range is None:
        return forecast_of(design).performance.cost
    setting = Setting(design.prior, design.workers, design.costs)
    return fmean(setting.of_choices(design.likelihood(model)).cost for model in models_of(design))
