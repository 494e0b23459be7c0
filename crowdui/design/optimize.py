"""From a prior to a design."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from statistics import fmean
from typing import Any

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.money import check_currency
from crowdui.base.numbers import chance, distribution
from crowdui.design import custom_questions, pairs
from crowdui.design.base_design import BaseDesign
from crowdui.design.checks import as_bonus_limit, as_workers, check_labels, check_plain_enough
from crowdui.design.design import Design
from crowdui.design.forecast import aimed, plain_design
from crowdui.design.hard_items import TYPICAL_ACCURACY, TYPICAL_SHARE, WORST_SHARE
from crowdui.design.mistake_costs import Costs, cost_matrix
from crowdui.design.names import FAMILIES, TAG_LABELS
from crowdui.design.recall import recall_goals
from crowdui.design.search.best import is_searched, search
from crowdui.design.summary import goals_in_words
from crowdui.design.wording import pair_question, question_text, rare_label, slider_question
from crowdui.design.worker_model import Samples, WorkerModel, usual_samples


def optimize(
    prior: Mapping[Any, float] | Sequence[str],
    *,
    noise: float | tuple[float, float] | None = None,
    samples: Samples | None = None,
    worker_accuracy: float | tuple[float, float] | None = None,
    hard_items: float | None = None,
    workers: int = 9,
    choices: int | None = None,
    family: str = "best",
    max_bonus: int = 20,
    costs: Costs | None = None,
    recall: Mapping[Any, float] | None = None,
    thresholds: float | Sequence[float] | None = None,
    at_least: bool = False,
    confidence: float | Sequence[float] | None = None,
    shadow: Sequence[float] | Mapping[str, float] | None = None,
    table: Sequence[Sequence[int]] | Mapping[str, Sequence[int]] | None = None,
    rule: str | None = None,
    ordered: bool = False,
    question: str | None = None,
    wording: Mapping[str, str] | Sequence[str] | None = None,
    pair: Sequence[Any] | None = None,
    tag: str | None = None,
    currency: str | None = None,
) -> Design:
    """Find the most accurate question and the bonus that makes honest answers pay best, or evaluate your own.

    Args:
        prior: Each label's share of the items, or just the labels if they are equally common.
        noise: The chance that one sample of an item tells a worker nothing, or a (low, high) range of it. Given alone,
            it means the paper's exact model, in which all items are equally hard.
        samples: How many samples workers take: 4, "1-5", or {n: share of workers}. By default "1-5", or fewer with
            many labels.
        worker_accuracy: In place of `noise`, how often one worker is right on an even mix of labels. By default 0.7.
        hard_items: The share of the items that mislead most workers. By default, as in a typical real crowd.
        workers: Answers for each item.
        choices: The most choices to offer. By default, one for each label.
        family: best, plain, threshold, skip, confidence, shadow, pay-if-right, cant-tell, sure-or-not or full.
        max_bonus: The most that one answer can earn, in cents.
        costs: What mistakes cost: {"defect": 10} makes a missed defect cost ten of any other mistake.
        recall: In place of `costs`, the share of a label's items to find, such as {"defect": 0.9}.
        thresholds: Your own cuts on the first label, asked as "more than".
        at_least: Ask those cuts as "at least".
        confidence: Your own confidence levels. One level is "answer if you are this sure, else skip".
        shadow: Your own shadow point.
        table: Your own bonus table in cents, with a row for each choice and a column for each label.
        rule: "multiplicative" for skip and confidence questions; "quadratic" or "log" for the slider.
        ordered: The labels are a scale, from lowest to highest.
        question: The question in your own words.
        wording: The choices in your own words, in order or by id.
        pair: The labels of two sides that are compared, such as ("A", "B"). The design treats them alike.
        tag: Word the question as whether this tag applies. The labels are yes and no.
        currency: USD, GBP or EUR. A study pays in it unless it names its own.

    Returns:
        The question, its bonus and its predictions.

    >>> design = crowdui.optimize({"carpet": 0.8, "granite": 0.2}, noise=0.85, samples=5, workers=25)
    >>> design.choices[0].text
    'more than 80% carpet'
    """
    labels, shares = _read_prior(prior)
    given = {"thresholds": thresholds, "confidence": confidence, "shadow": shadow, "table": table}
    source = _check_request(family, rule, at_least, ordered, [name for name, v in given.items() if v is not None])
    is_plain = not (source or is_searched(len(labels), family, choices))
    check_plain_enough(len(labels), plain=is_plain and not (costs is not None or recall))
    if samples is None:
        samples = usual_samples(len(labels), by_accuracy=(is_plain or ordered) and noise is None)
    model, noise_range = _read_workers(len(labels), noise, worker_accuracy, samples, hard_items)
    sides = () if pair is None else pairs.read_sides(labels, pair)
    told = pairs.evened(labels, shares, sides, ordered=ordered) if sides else shares
    if tag is not None:
        _check_tag(tag, labels, fits=not (sides or ordered) and family in ("best", "plain", "threshold"))
    slider = BaseDesign(
        labels=labels,
        prior=told,
        model=model,
        workers=as_workers(workers),
        kind="slider",
        family="full",
        question=pair_question("full", sides, len(labels)) if sides else slider_question(labels, rare_label(shares)),
        rule="quadratic",
        max_bonus=as_bonus_limit(max_bonus),
        costs=cost_matrix(labels, costs),
        noise_range=noise_range,
        recall=recall_goals(labels, recall, costs=costs),
        currency=None if currency is None else check_currency(currency),
        pair=sides,
        tag=tag or "",
    )
    if source == "ordered":
        asked = pair_question("rating", sides, len(labels)) if sides else question_text("rating")
        design = replace(plain_design(slider), kind="rating", family="rating", question=asked)
    elif source == "thresholds":
        design = custom_questions.from_thresholds(slider, thresholds, at_least=at_least)
    elif source == "confidence":
        design = custom_questions.from_confidence(slider, confidence, rule or "table")
    elif source == "shadow":
        design = custom_questions.from_shadow(slider, shadow)
    elif source == "table":
        design = custom_questions.from_table(slider, table)
    elif family == "full":
        design = replace(slider, rule=rule or slider.rule)
    else:
        design = search(slider, family, choices, rule or "table")
    if (source or family == "full") and choices not in (None, len(design.choices)):
        raise CrowdUIError(f"This question has {len(design.choices) or 'no'} choices. Drop `choices={choices}`.")
    if sides:
        pairs.check_even_handed(design)
    if told != shares:
        design = replace(design, notes=(*design.notes, "The sides are swapped at random, so their shares are evened."))
    if noise is None and worker_accuracy is None:
        guess = "The workers' accuracy is a default guess. Give `worker_accuracy`, or fit it from a pilot."
        design = replace(design, notes=(*design.notes, guess))
    return _finished(Design(**{one.name: getattr(design, one.name) for one in fields(design)}), wording, question)


def _finished(design: Design, wording: Mapping[str, str] | Sequence[str] | None, question: str | None) -> Design:
    """In the user's words, with the costs that reach its recall, and with a warning if its answers buy nothing."""
    if wording is not None or question is not None:
        design = design.reword(wording or (), question=question)
    design = aimed(design)
    if not design.forecast.reaches_recall:
        raise CrowdUIError(
            f"With {design.workers} an item, workers are not predicted to find {goals_in_words(design)} at once. "
            "Lower the `recall`, or raise `workers`."
        )
    if problem := design.forecast.futility:
        warn(problem)
    return design


def _check_tag(tag: object, labels: Sequence[str], *, fits: bool) -> None:
    if not isinstance(tag, str) or not tag.strip() or labels != TAG_LABELS or not fits:
        raise CrowdUIError(
            "A `tag` is a name, with the labels yes and no, in that order. Its question is plain or has one threshold."
        )


def _read_prior(prior: Any) -> tuple[tuple[str, ...], tuple[float, ...]]:
    if hasattr(prior, "items"):  # a mapping, or a Series from value_counts
        named = list(prior.items())
    elif isinstance(prior, Iterable) and not isinstance(prior, str):
        names = sorted(prior, key=str) if isinstance(prior, set | frozenset) else list(prior)
        named = [(name, 1 / len(names)) for name in names if not isinstance(name, float)]
    else:
        named = []
    if not named:
        raise CrowdUIError('The prior must name the labels, like {"carpet": 0.8, "granite": 0.2}.')
    labels = tuple(str(name).strip() for name, _ in named)
    check_labels(labels)
    return labels, distribution((share for _, share in named), "the prior")


def _read_workers(
    labels: int, noise: Any, accuracy: Any, samples: Samples, hard_items: Any
) -> tuple[WorkerModel, tuple[float, float] | None]:
    """The workers, and the range of noise if one was given. With a range, the workers are its middle."""
    if noise is not None and accuracy is not None:
        raise CrowdUIError("The workers' accuracy sets the noise. Give one of the two.")
    given = noise if noise is not None else TYPICAL_ACCURACY if accuracy is None else accuracy
    ends = list(given) if isinstance(given, list | tuple) else [given]
    if len(ends) not in (1, 2):
        raise CrowdUIError(f"A range is its lowest and its highest value, but got {given}.")
    if noise is None:
        errors = [1 - chance(end, "The workers' accuracy") for end in ends]
        if hard_items is None:  # a typical crowd's, as far as the best workers of a range leave room for them
            hard_items = float(f"{min(TYPICAL_SHARE * fmean(errors), WORST_SHARE * min(errors)):.3g}")
        ends = [WorkerModel.from_accuracy(end, labels, samples, hard_items).noise for end in ends]
    noises = [chance(end, "The noise") for end in ends]
    low, high = min(noises), max(noises)
    if low == high:
        return WorkerModel(low, samples, hard_items or 0), None
    return WorkerModel(round((low + high) / 2, 6), samples, hard_items or 0), (low, high)


def _check_request(family: str, rule: str | None, at_least: bool, ordered: bool, given: list[str]) -> str | None:
    """Refuse options that contradict each other. Returns the one that fixes the question, if any does."""
    if family not in FAMILIES:
        raise CrowdUIError(f"There is no family {family!r}. Use one of: {', '.join(FAMILIES)}.")
    given = [*given, "ordered"] if ordered else given
    if len(given) > 1:
        raise CrowdUIError(f"Each of {' and '.join(given)} fixes the question. Give only one.")
    source = given[0] if given else None
    fitting = {
        "thresholds": ("threshold",),
        "confidence": ("threshold", "skip", "confidence"),
        "shadow": ("shadow",),
        "ordered": ("plain",),
    }
    if source and family not in ("best", *fitting.get(source, ())):
        raise CrowdUIError(f"The option {source} does not go with the family {family}. Drop one of them.")
    if at_least and source != "thresholds":
        raise CrowdUIError("`at_least` words your own cuts. Give `thresholds` too.")
    by_levels = source == "confidence" or family in ("skip", "confidence")
    rules = ("quadratic", "log") if family == "full" else ("table", "multiplicative") if by_levels else ("table",)
    if rule is not None and rule not in rules:
        raise CrowdUIError(
            f"This question is paid by the rule {' or '.join(rules)}, not {rule!r}. The multiplicative rule is for "
            "the families skip and confidence, and the quadratic and log rules are for full."
        )
    return source
