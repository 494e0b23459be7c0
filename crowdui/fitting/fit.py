"""Learn the items and the crowd from a pilot, design the question to use next, and forecast its accuracy."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crowdui.aggregation.aggregate import encode_parts
from crowdui.aggregation.encode import Arm, Encoded, as_order
from crowdui.aggregation.methods.auto import pick
from crowdui.aggregation.methods.registry import estimate
from crowdui.aggregation.model_table import model_table
from crowdui.aggregation.tempering import fit_dependence
from crowdui.aggregation.votes import Votes
from crowdui.answers.about import about, costs_by_question, said_once
from crowdui.answers.collected import Collected, collect
from crowdui.answers.options import ReadOptions
from crowdui.answers.read import Sources
from crowdui.base.arrays import Floats
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.numbers import Interval
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.mistake_costs import Costs
from crowdui.design.names import MAX_TABLE_LABELS
from crowdui.design.optimize import optimize
from crowdui.design.told_prior import round_prior
from crowdui.fitting import misfit
from crowdui.fitting.error_curve import ErrorCurve
from crowdui.fitting.estimates import Estimates, by_likelihood, by_matching, spanning
from crowdui.fitting.matching import MANY, hard_items_for
from crowdui.fitting.measure import Measured, measure
from crowdui.fitting.profile import Profile, affordable_samples
from crowdui.fitting.result import Fit
from crowdui.fitting.several import SeveralFits
from crowdui.fitting.tallies import Tallies, typical_items
from crowdui.study.gold import LabelSource
from crowdui.study.predictions import ModelSource
from crowdui.study.sources import DesignSource
from crowdui.study.workers import WorkerSource

MIN_ITEMS = 10
_SOME_GOLD = 20
_ENOUGH_GOLD = 50
_TOO_WEAK = "The answers cannot be told from guesses, so do not rely on this fit. Check the task, or add `gold`."


def fit(
    answers: Sources,
    design: DesignSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    models: "ModelSource | None" = None,
    arm: str | None = None,
    workers: int | None = None,
    choices: int | None = None,
    family: str | None = None,
    max_bonus: int | None = None,
    costs: Costs | None = None,
    order: Sequence[Any] | str | None = None,
    question: str | Sequence[str] | None = None,
    exclude: WorkerSource | None = None,
    task_column: str | None = None,
    worker_column: str | None = None,
    label_column: str | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Fit:
    """Learn the items and the crowd from a pilot, design the next question, and forecast what `aggregate` reaches.

    Args:
        answers: Anything that `read_answers` takes. A study's database brings its own design and gold.
        design: The pilot's design or study. With none, the answers are taken to be to the plain question.
        gold: Known labels, as in `aggregate`. Only they show how often the whole crowd is wrong.
        models: As in `aggregate`. The `accuracy` and the `floor` are then those of people and models together.
        order, question, exclude: As in `aggregate`.
        arm: The arm to fit, if there are several.
        workers, choices, family, max_bonus, costs: For the next design, as in `optimize`. By default, the pilot's.
        task_column, worker_column, label_column, rows, encoding: How to read the files, as in `read_answers`.

    Returns:
        The next design, with its `accuracy`, the `floor` under its error and the other estimates as 95% intervals.
        With several questions, `questions` has those of each.

    >>> answers, _ = crowdui.simulate("design.json", items=400, workers=5)
    >>> share = crowdui.fit(answers, "design.json").prior["granite"]
    >>> share.low < 0.2 < share.high
    True
    """
    levels, options = as_order(order), ReadOptions(task_column, worker_column, label_column, rows, encoding, question)
    inputs = collect(answers, design, gold, options, labels=levels, models=models, exclude=exclude)
    encoded, fits = encode_parts(inputs, order=levels, arm=arm), {}
    wishes = {"workers": workers, "choices": choices, "family": family, "max_bonus": max_bonus}
    with said_once():
        for name, own in costs_by_question({name: one.arms[0].labels for name, one in encoded.items()}, costs).items():
            with about(name if inputs.questions else ""):
                fits[name] = _fit(encoded[name], inputs.parts[name], wishes | {"costs": own})
    left_out = (inputs.left_out,) if inputs.left_out else ()
    if inputs.questions:
        return SeveralFits(fits, left_out)
    return replace(only := fits[inputs.question], notes=(*only.notes, *left_out))


def _fit(encoded: Encoded, inputs: Collected, wishes: Mapping[str, Any]) -> Fit:
    """Of one question."""
    if len(encoded.arms) > 1:
        names = listing(one.name for one in encoded.arms)
        raise CrowdUIError(f"The answers were given under several designs ({names}). Pick one with `arm`.")
    pilot = encoded.answered().arms[0]
    votes = pilot.votes
    _check_enough(pilot)
    asked = votes.design or _plain_question(pilot.labels)
    if inputs.pair and inputs.pair.compares(asked) and not asked.pair:  # so that the next design can be swapped too
        wishes = {**wishes, "pair": inputs.pair.labels}
    tallies = Tallies.of(votes, asked)
    profile = Profile.search(tallies, [asked] if votes.design else _maybe_told(asked, tallies))
    checks = misfit.check(profile)
    measured = measure(votes, _mix_by_likelihood(votes, profile, checks))
    curve = ErrorCurve.fit(measured)

    wishes = {name: value for name, value in wishes.items() if value is not None}
    assumed_exact = votes.design is not None and not votes.design.model.hard_items
    if assumed_exact and checks.bears_out_model:
        found = by_likelihood(profile, asked, wishes)
    else:
        held_even = None if votes.design else profile.chosen.design is asked
        found = by_matching(measured, curve, asked, wishes, held_even=held_even)

    contradictions = [*(checks.contradictions if assumed_exact else ()), *([checks.habit] if checks.habit else [])]
    doubts = [_TOO_WEAK] if misfit.like_guesses(profile) else []
    for text in (*doubts, *(f"The answers contradict the model. {text}" for text in contradictions if votes.design)):
        warn(text)
    chosen, shares = found.design, zip(asked.labels, found.mix.tolist(), found.mix_bounds.tolist(), strict=True)
    floor = spanning(chosen.forecast.floor.error, (curve.at(np.inf).low, curve.at(MANY).high))
    fitted = Fit(
        design=chosen,
        prior={label: Interval(share, *ends) for label, share, ends in shares},
        noise=found.noise,
        worker_accuracy=found.worker_accuracy,
        hard_items=spanning(chosen.model.hard_items, (hard_items_for(chosen.prior, end) for end in floor[1:])),
        accuracy=_accuracy(found, curve.at(chosen.workers)),
        floor=floor,
        dependence=round(_gold_dependence(votes, profile) if len(votes.known) >= _SOME_GOLD else checks.dependence, 2),
        rivals=found.rivals,
        contradictions=tuple(contradictions),
        pilot=votes.design,
        notes=(*_notes(votes, tallies, measured), *doubts),
    )
    return _with_models(fitted, encoded.arms[0]) if inputs.models else fitted


def _with_models(fitted: Fit, pilot: Arm) -> Fit:
    """The same design and crowd, with the errors that the pilot's question gives beside the models."""
    votes = pilot.votes
    curve = ErrorCurve.fit(measure(votes))
    error = curve.at(fitted.design.workers)
    return replace(
        fitted,
        accuracy=Interval(1 - error.value, 1 - error.high, 1 - error.low),
        floor=curve.at(np.inf),
        people_alone=fitted.accuracy,
        models=model_table(votes, pilot.labels, estimate(votes, pick(votes)[0])),
    )


def _check_enough(pilot: Arm) -> None:
    votes = pilot.votes
    if votes.design and votes.n_labels > MAX_TABLE_LABELS:
        raise CrowdUIError(
            f"No forecast can be fitted for more than {MAX_TABLE_LABELS} labels, and this design has {votes.n_labels}. "
            "With `gold`, `crowdui.aggregate` gives each worker's accuracy, and an audit gives that of the labels."
        )
    if not 2 <= votes.n_labels <= MAX_TABLE_LABELS:
        raise CrowdUIError(
            f"A fit takes from 2 to {MAX_TABLE_LABELS} labels, and the answers have {listing(pilot.labels)}. "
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


def _mix_by_likelihood(votes: Votes, profile: Profile, checks: misfit.Misfit) -> Floats | None:
    """The mix of labels, where `aggregate` would lean on the design's guess for want of gold.

    The likelihood takes hard items for the label that they look like, so the design's share of them is put back.
    """
    design, own = votes.design, profile.curves[0]
    if design is None or len(votes.known) >= _SOME_GOLD:
        return None
    if design.family in ("plain", "rating") and checks.contradictions:  # then the crowd's own leanings are learned
        return None
    seen, hard, labels = own.prior[own.peak], design.model.hard_items, votes.n_labels
    mix = np.maximum((seen - hard / (labels - 1)) / (1 - hard * labels / (labels - 1)), seen / 2)
    return np.asarray(mix / mix.sum())


def _gold_dependence(votes: Votes, profile: Profile) -> float:
    curve = profile.chosen
    return fit_dependence(replace(votes, design=replace(curve.design, model=curve.model(curve.peak))))


def _accuracy(found: Estimates, measured: Interval) -> Interval:
    """The next design's accuracy, given the `measured` error of the pilot's question with as many workers.

    What a new question gains is only a prediction, so the interval runs from none of that gain to all of it.
    """
    error = 1 - found.design.accuracy
    worst = min(measured.high + max(error - measured.value, 0), 1)
    best = [1 - measured.low * error / max(measured.value, 1e-9)] if found.design.model.hard_items else []
    return spanning(1 - error, (1 - worst, *best, *found.accuracies))


def _notes(votes: Votes, tallies: Tallies, measured: Measured) -> Iterator[str]:
    items, people, gold = int(np.count_nonzero(votes.per_task)), len(np.unique(votes.worker)), len(votes.known)
    used = int(tallies.items.sum())
    text = f"Fitted to {len(votes.task):,} answers to {items:,} items ({gold:,} gold) by {people:,} workers"
    yield text + (f", through a sample of {used:,} of the items." if used < items else ".")
    if votes.design is None:
        yield "With no `design`, the answers are taken to be to the plain question."
    if typical_items(votes)[votes.known].any():
        yield "Most items are gold, so the prior rests on their mix. It is wrong if they were picked by label."
    if measured.enriched:
        yield "The gold has more of the rare labels than the other items do, so it is weighted back to their mix."
    if gold < _ENOUGH_GOLD:
        yield (
            f"The intervals are wide, because only gold shows how often workers agree on a wrong label, and there is "
            f"{'little' if gold else 'none'}. Give `gold` for about 100 of the items to narrow them."
        )
    if measured.answers[-1] < 2.5:
        yield "With so few answers an item, what more of them would gain is largely taken from typical crowds."
