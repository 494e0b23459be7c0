"""Find the best question of a family, or of all of them."""

from contextlib import suppress
from dataclasses import replace
from statistics import fmean

from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import whole
from crowdui.design import questions
from crowdui.design.alike import alike_labels
from crowdui.design.base_design import BaseDesign, D
from crowdui.design.checks import MAX_CHOICES
from crowdui.design.forecast import aimed, forecast_of, plain_design
from crowdui.design.mistake_costs import Matrix
from crowdui.design.names import MANY_LABELS
from crowdui.design.search.annealing import best_in
from crowdui.design.search.cuts import best_cuts
from crowdui.design.search.families import Family, Priced, Shadow
from crowdui.design.search.levels import best_levels
from crowdui.design.search.merit import beats, costs_by_crowd
from crowdui.design.search.objective import Objective
from crowdui.design.wording import is_percent

MAX_CUT_CHOICES = 12
QUICK = 0.25  # the effort of a quick look
RECALL_POWERS = (1, 0.5, 0.75, 1.5)  # of the costs that the plain question needs for a recall
# A simpler question wins unless the other's error is lower by this much, or by this share, whichever is less.
SIMPLER_WITHIN, SIMPLER_WITHIN_SHARE = 0.0005, 0.02


def search(base: D, family: str, choices: int | None, rule: str = "table", effort: float = 1.0) -> D:
    """The best design for `base`'s items, workers and bonus limit. `effort` under 1 is a quick look.

    The family "best" gives the plain question unless another beats it.
    """
    size, plain = _size(family, len(base.labels), choices), plain_design(base)
    if family == "plain":
        return plain
    if not is_searched(len(base.labels), family, choices):
        return replace(plain, notes=(f"With more than {MANY_LABELS} labels, no other question is searched for.",))
    if base.recall:  # the costs that reach it depend on the question, so several are tried
        starts = [replace(plain, costs=costs) for costs in _costs_near(plain)]
        rivals = [aimed(_within(start, family, size, rule, effort * QUICK)) for start in starts]
        found = min(rivals, key=lambda rival: (not forecast_of(rival).reaches_recall, sum(costs_by_crowd(rival))))
    else:
        found = _within(base, family, size, rule, effort)
    if family != "best" or (found.family != "plain" and beats(found, plain)):
        return found
    return replace(plain, notes=(f"The plain question is as good here as any other found with {size} choices.",))


def is_searched(labels: int, family: str, choices: int | None) -> bool:
    """Whether more than the plain question is tried. With many labels, that takes a family or more choices."""
    return family != "plain" and (labels <= MANY_LABELS or family != "best" or choices not in (None, labels))


def _costs_near(plain: BaseDesign) -> list[Matrix | None]:
    """The costs of mistakes that the plain question needs for its recall, and milder and stronger ones."""
    if plain.costs is None:
        return [None]
    powers = RECALL_POWERS if len(plain.labels) == 2 else RECALL_POWERS[:2]
    return [tuple(tuple(cost and cost**power for cost in row) for row in plain.costs) for power in powers]


def _within(base: D, family: str, size: int, rule: str, effort: float) -> D:
    labels = len(base.labels)
    if labels == 2 and family in ("best", "threshold", "shadow", "pay-if-right"):
        return _two_labels(base, family, size, effort) if alike_labels(base)[1] else _two_alike(base, family, size)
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
    size = whole(choices, "The number of choices", labels, max(labels, MAX_CHOICES) if labels > 2 else MAX_CUT_CHOICES)
    if fixed.get(family, size) != size:
        raise CrowdUIError(f"With {labels} labels, {family} has {fixed[family]} choices. Drop `choices={size}`.")
    if by_levels and (size % labels != 1 or size > 5 * labels + 1):
        sizes = ", ".join(str(levels * labels + 1) for levels in range(1, 6))
        raise CrowdUIError(f"This question has each label at each level, and a skip. Set `choices` to one of {sizes}.")
    return size


def _two_labels(base: D, family: str, size: int, effort: float) -> D:
    if family == "best":
        found = best_cuts(base, range(1, size), effort**5, rival=plain_design(base))
    else:
        found = best_cuts(base, range(size - 1, size), effort**5)
    cuts = found.cuts
    if not cuts:
        note = f"No cut between the beliefs that workers can reach fits {base.max_bonus} cents. Raise the bonus limit."
        return replace(plain_design(base), notes=(note,))
    if family == "pay-if-right":
        prices = [cuts[0].denominator - cuts[0].numerator, cuts[0].numerator]
        design = questions.priced(base.labels, prices, [(0, 0)] * 2, 0).applied_to(base)
    else:  # with two labels, a shadow point is a threshold
        design = questions.thresholds(base.labels, base.prior, cuts).applied_to(base)
    notes = [] if found.proven else ["There were too many tables to try them all, so this is the best of those tried."]
    if design.thresholds and found.round_limit and not all(map(is_percent, cuts)):
        notes.append(f"With a bonus limit of {found.round_limit} cents, this question could be in whole percentages.")
    if len(design.choices) < size:
        notes.append(f"It has {len(design.choices)} choices: no table with more did better within this limit.")
    return replace(design, notes=tuple(notes))


def _two_alike(base: D, family: str, size: int) -> D:
    """Cuts that mirror each other, as many as the limit can pay for. With two choices, that is the plain question."""
    rivals = [plain_design(base)]
    for count in range(3, size + 1):
        with suppress(CrowdUIError):
            levels = best_levels(base, (count - 1) // 2, capped=True, skip=count % 2 == 1)
            rivals.append(questions.mirrored(base.labels, levels, middle=count % 2 == 0).applied_to(base))
    best = _simplest_good(rivals) if family == "best" else rivals[-1]
    if family != "best" and best is rivals[0]:
        return replace(best, notes=("The labels are alike, so the fair question of this kind is the plain one.",))
    return best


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
    strict = [design for design in designs if (ties := forecast_of(design).ties) is None or ties.alike]
    worst_case = ties.worst_error if (ties := forecast_of(plain).ties) else 1
    # Other ties stay only where avoiding them does worse than the plain question does when they all go wrong.
    if any(forecast_of(design).performance.error <= worst_case * (1 + 1e-9) for design in strict):
        designs = strict
    return _simplest_good([plain, *(design for design in designs if design is not plain and beats(design, plain))])


def _simplest_good(designs: list[D]) -> D:
    costs = [fmean(costs_by_crowd(design)) for design in designs]
    margin = min(SIMPLER_WITHIN, SIMPLER_WITHIN_SHARE * min(costs))
    return next(design for design, cost in zip(designs, costs, strict=True) if cost <= min(costs) + margin)
