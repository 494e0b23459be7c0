"""Estimate the prior and the workers from a pilot, and design the question to use next."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np

from crowdui.aggregation.encode import Arm, as_order, encode_inputs
from crowdui.aggregation.methods.registry import estimate
from crowdui.aggregation.tempering import fit_dependence
from crowdui.aggregation.votes import NONE, Votes
from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.arrays import Floats, whole_shares
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.numbers import Interval
from crowdui.base.text import listing
from crowdui.design.checks import MAX_LABELS
from crowdui.design.design import Design
from crowdui.design.forecast import performance
from crowdui.design.kinds import kind_of
from crowdui.design.mistake_costs import Costs
from crowdui.design.optimize import optimize
from crowdui.design.search.best import QUICK, search
from crowdui.design.worker_model import WorkerModel
from crowdui.fitting import misfit
from crowdui.fitting.profile import NOISES, Curve, Profile, affordable_samples
from crowdui.fitting.result import Fit, Rival
from crowdui.fitting.tallies import Tallies
from crowdui.study.gold import LabelSource
from crowdui.study.sources import DesignSource

MIN_ITEMS = 10
_GOLD_TO_TEMPER = 20
_RIVALS = 3
_DRAWS = 10_000
_MORE_ROBUST = 0.98
_TOO_WEAK = "The answers cannot be told from guesses, so do not rely on this fit. Check the task, or add gold."


def fit(
    answers: Sources,
    design: DesignSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    arm: str | None = None,
    workers: int | None = None,
    choices: int | None = None,
    family: str | None = None,
    max_bonus: int | None = None,
    costs: Costs | None = None,
    order: Sequence[Any] | str | None = None,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Fit:
    """Estimate the prior and the workers from a pilot, and design the question to use next.

    Args:
        answers: Anything that `read_answers` takes. A study's database brings its own design and gold.
        design: The pilot's design or study. With none, the answers are taken to be to the plain question.
        gold, order: As in `aggregate`.
        arm: The arm to fit, if there are several.
        workers, choices, family, max_bonus, costs: For the next design, as in `optimize`. By default, the pilot's.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        The estimates with 95% intervals, and the next design.

    >>> answers, _ = crowdui.simulate("design.json", items=400, workers=5)
    >>> share = crowdui.fit(answers, "design.json").prior["granite"]
    >>> share.low < 0.2 < share.high
    True
    """
    inputs = collect(
        answers,
        design,
        gold,
        ReadOptions(task_column, worker_column, label_column, rows, encoding),
        labels=(levels := as_order(order)),
    )
    encoded = encode_inputs(inputs, order=levels, arm=arm)
    if len(encoded.arms) > 1:
        names = listing(one.name for one in encoded.arms)
        raise CrowdUIError(f"The answers are to several questions ({names}). Pick one with `arm`.")
    pilot = encoded.arms[0]
    votes = pilot.votes
    _check_enough(pilot)
    asked = votes.design or _plain_question(pilot.labels)
    tallies = Tallies.of(votes, asked)
    profile = Profile.search(tallies, [asked] if votes.design else _maybe_told(asked, tallies))
    contradictions, dependence = misfit.check(profile)
    doubts = [_TOO_WEAK] if misfit.like_guesses(profile) else []
    if contradictions:
        profile = profile.anchored(_robust_mix(votes, profile))
    curve = profile.chosen
    if len(votes.known) >= _GOLD_TO_TEMPER:
        dependence = _gold_dependence(votes, profile)

    prior, bounds = curve.prior[curve.peak], profile.prior_bounds()
    wishes = {"workers": workers, "choices": choices, "family": family, "max_bonus": max_bonus, "costs": costs}
    model = curve.model(curve.peak)
    chosen = _next_design(asked, round_prior(prior, bounds), [curve.model(at) for at in _near(profile)], wishes)
    rivals = _rivals(profile, chosen)
    plausible = NOISES[profile.plausible(curve)].tolist()
    skills = [one.model(at).plain_accuracy(votes.n_labels) for one in profile.curves for at in _ends(profile, one)]
    for text in (*doubts, *(f"The answers contradict the model. {text}" for text in contradictions)):
        warn(text)
    return Fit(
        design=chosen,
        prior={
            label: Interval(*map(float, (p, *ends))) for label, p, ends in zip(asked.labels, prior, bounds, strict=True)
        },
        noise=Interval(model.noise, round(plausible[0] - 0.01, 2), round(plausible[-1] + 0.01, 2)),
        worker_accuracy=Interval(model.plain_accuracy(votes.n_labels), min(skills), max(skills)),
        accuracy=_accuracy(profile, chosen, rivals),
        dependence=round(dependence, 2),
        rivals=rivals,
        contradictions=tuple(contradictions),
        pilot=votes.design,
        notes=(*_notes(votes, profile), *doubts),
    )


def round_prior(prior: Floats, bounds: Floats | None = None) -> Floats:
    """The prior to tell workers: in steps of 5%, or of 1% or 0.1% where those would move a share too far."""
    room = np.minimum(0.025, prior / 4) if bounds is None else np.minimum(np.ptp(bounds, axis=1), prior) / 4
    for steps in (20, 100, 1000):
        parts = whole_shares(prior, steps)
        if parts.min() > 0 and (np.abs(parts / steps - prior) <= np.maximum(room, 0.005)).all():
            return parts / steps
    return (1 + whole_shares(prior, 1000 - len(prior))) / 1000


def _check_enough(pilot: Arm) -> None:
    votes = pilot.votes
    if not 2 <= votes.n_labels <= MAX_LABELS:
        raise CrowdUIError(
            f"A fit takes from 2 to {MAX_LABELS} labels, and the answers have {listing(pilot.labels)}. "
            "Give the `design`, or check which column holds the answer."
        )
    if (checkable := int((votes.checkable & (votes.per_task > 0)).sum())) < MIN_ITEMS:
        raise CrowdUIError(
            f"Only {checkable} item(s) have two or more answers or a gold label, and a fit takes at least {MIN_ITEMS}. "
            "Ask several workers about each item, or give `gold`."
        )


def _plain_question(labels: tuple[str, ...]) -> Design:
    return optimize(labels, noise=0.5, samples=affordable_samples(len(labels))[0], family="plain")


def _maybe_told(plain: Design, tallies: Tallies) -> list[Design]:
    """With no design we do not know the prior in the workers' minds: an even one, or the mix that they met."""
    mix = misfit.free_fit(tallies, plain.likelihood(), np.array(plain.prior)).prior
    knowing = replace(plain, prior=tuple(round_prior(mix).tolist()))
    return [plain] if np.allclose(knowing.prior, plain.prior, atol=0.02) else [plain, knowing]


def _robust_mix(votes: Votes, profile: Profile) -> Floats:
    """The mix of labels from a fit that allows for each worker's own ways, for when the model does not hold."""
    if votes.design:  # the method skill would lean on the design's prior, which is the guess under test
        return np.asarray(profile.chosen.prior[profile.chosen.peak])
    mix = np.maximum(estimate(votes, "skill").prior, 0.001)
    return np.asarray(mix / mix.sum())


def _gold_dependence(votes: Votes, profile: Profile) -> float:
    curve = profile.chosen
    return fit_dependence(replace(votes, design=replace(curve.design, model=curve.model(curve.peak))))


def _next_design(pilot: Design, prior: Floats, models: list[WorkerModel], wishes: dict[str, Any]) -> Design:
    """The best design for the first of the models, of the pilot's kind and size unless another is asked for."""
    options: dict[str, Any] = {"workers": pilot.workers, "max_bonus": pilot.max_bonus, "costs": pilot.costs}
    if wishes["family"] is None:
        if pilot.rule == "multiplicative":
            options |= {"family": pilot.family, "rule": pilot.rule, "choices": len(pilot.choices)}
        elif kind_of(pilot).searched:
            options["choices"] = max(len(pilot.labels), len(pilot.choices))
        elif wishes["choices"] is None:
            options |= {"ordered": True} if pilot.ordered else {"family": "full", "rule": pilot.rule}
    options |= {name: value for name, value in wishes.items() if value is not None}
    shares = dict(zip(pilot.labels, prior.tolist(), strict=True))
    design = optimize(shares, noise=models[0].noise, samples=models[0].samples, **options)
    if kind_of(design).searched:
        design = _most_robust(design, models, options.get("family", "best"), options.get("choices"))
    if design.family != pilot.family:
        return design
    same = [choice.id for choice in design.choices] == [choice.id for choice in pilot.choices]
    texts = [choice.text for choice in pilot.choices] if same and design.shadow == pilot.shadow else []
    return design.reword(texts, question=pilot.question)


def _most_robust(design: Design, models: list[WorkerModel], family: str, choices: int | None) -> Design:
    """The best table for one noise may cut right beside a belief, and do badly at a noise that is just as plausible.

    So the tables that are best at the nearby noises are tried too, and judged on all of them.
    """

    def mean_cost(one: Design) -> float:
        return fmean(performance(one, model=model, draws=_DRAWS).cost for model in models)

    found = (search(replace(design, model=model), family, choices, design.rule, QUICK) for model in models[1:])
    others = dict.fromkeys(replace(one, model=design.model) for one in found)
    best = min((one for one in others if not one.forecast.ties), key=mean_cost, default=design)
    return best if mean_cost(best) < _MORE_ROBUST * mean_cost(design) else design


def _near(profile: Profile) -> list[int]:
    """The fitted noise, then others that lie evenly through the likelihood's weight, whichever side that is on."""
    curve = profile.chosen
    weight = np.cumsum(np.exp((curve.fit - curve.fit.max()) / profile.inflation[0]))
    low, high = np.searchsorted(weight, [0.07 * weight[-1], 0.93 * weight[-1]])
    spread = np.linspace(min(low, curve.peak - 1), max(high, curve.peak + 1), 4).round().clip(0, len(NOISES) - 1)
    return list(dict.fromkeys([curve.peak, *map(int, spread)]))


def _ends(profile: Profile, curve: Curve) -> list[int]:
    plausible = profile.plausible(curve)
    return plausible[:1] + plausible[-1:]


def _rivals(profile: Profile, design: Design) -> tuple[Rival, ...]:
    """Other peaks that explain the answers about as well: those that would change the next design's accuracy most."""
    found = []
    for curve in profile.curves:
        plausible = np.array(profile.plausible(curve), int)
        for run in np.split(plausible, np.flatnonzero(np.diff(plausible) > 3) + 1):
            if len(run) and not (curve is profile.chosen and curve.peak in run):
                model = curve.model(int(run[curve.fit[run].argmax()]))
                found.append(Rival(model, _accuracy_with(design, model), curve.design.prior))
    found.sort(key=lambda rival: -abs(rival.accuracy - design.accuracy))
    return tuple(found[:_RIVALS])


def _accuracy(profile: Profile, design: Design, rivals: tuple[Rival, ...]) -> Interval:
    curve = profile.chosen
    others = [_accuracy_with(design, curve.model(at)) for at in _ends(profile, curve)]
    others += [design.accuracy, *(rival.accuracy for rival in rivals)]
    return Interval(design.accuracy, min(others), max(others))


def _accuracy_with(design: Design, model: WorkerModel) -> float:
    return performance(design, model=model, draws=_DRAWS).accuracy


def _notes(votes: Votes, profile: Profile) -> Iterable[str]:
    tallies, curve = profile.tallies, profile.chosen
    items, people = int(np.count_nonzero(votes.per_task)), len(np.unique(votes.worker))
    used = int(tallies.items.sum())
    text = f"Fitted to {len(votes.task):,} answers to {items:,} items ({len(votes.known):,} gold) by {people:,} workers"
    yield text + (f", through a sample of {used:,} of the items." if used < items else ".")
    if tallies.typical[tallies.gold != NONE].any():
        yield "Most items are gold, so the prior rests on their mix. It is wrong if they were picked by label."
    if votes.design is None:
        held = "to hold no label more likely" if np.ptp(curve.design.prior) == 0 else "to know the mix of labels"
        yield f"With no design, the answers are taken to be to the plain question, by workers who seem {held}."
