"""What gold answers earn. Each HIT or sitting is scored by itself, as its page promised."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from crowdui.answers.checks import split_arms
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.payment.ledger import GoldAnswer
from crowdui.study.dealing import GoldDealer, draw_scored
from crowdui.tables.columns import column


@dataclass(frozen=True)
class ScoredSitting:
    design: Design
    scored: list[GoldAnswer]
    cents: int


def gold_answers(
    answers: pd.DataFrame, arms: Mapping[str, Design], gold: Mapping[str, str], scored_gold: int | None, seed: int
) -> list[GoldAnswer]:
    found, answers = [], answers[answers["task"].isin(gold)]
    for arm, rows in split_arms(answers, arms).items() if len(answers) else ():
        part, terms = answers[rows], (arms[arm].fingerprint, scored_gold, seed)
        columns = [column(part, name).tolist() for name in ("worker", "task", "assignment", "design")]
        for worker, task, assignment, fingerprint, answer in zip(*columns, _as_given(part, arms[arm]), strict=True):
            found.append(GoldAnswer(worker, task, assignment, bool(fingerprint), answer, gold[task], *terms))
    return found


def score_sittings(
    answers: pd.DataFrame, arms: Mapping[str, Design], gold: Mapping[str, str], scored_gold: int | None, seed: int
) -> dict[str, list[ScoredSitting]]:
    """What these answers earn by themselves, with no regard to a ledger."""
    return score(gold_answers(answers, arms, gold, scored_gold, seed), by_fingerprint(arms))


def by_fingerprint(arms: Mapping[str, Design]) -> dict[str, Design]:
    return {design.fingerprint: design for design in arms.values()}


def _as_given(answers: pd.DataFrame, design: Design) -> Sequence[str | tuple[float, ...]]:
    if not kind_of(design).stated:
        return answers["label"].tolist()
    beliefs = answers.reindex(columns=[f"p_{label}" for label in design.labels])
    for worker, task in answers.loc[beliefs.isna().any(axis=1), ["worker", "task"]].to_numpy():
        raise CrowdUIError(
            f"A slider is paid on the chances stated, and {worker!r} has none for {task!r}. "
            f"Give the columns {listing(beliefs.columns)}."
        )
    return list(map(tuple, beliefs.to_numpy().tolist()))


def pair_up(old: Sequence[GoldAnswer], new: Sequence[GoldAnswer]) -> dict[int, int]:
    """For each new answer that is an old one read again, the old one's position.

    One worker's answers to one item are the same answer, unless both show that crowdui asked for them separately.
    """
    free: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, answer in enumerate(old):
        free[answer.worker, answer.task].append(at)
    pairs: dict[int, int] = {}
    for test in (_in_same_sitting, lambda a, b: _could_be_same(a, b) and a.answer == b.answer, _could_be_same):
        for at, answer in enumerate(new):
            candidates = () if at in pairs else free.get((answer.worker, answer.task), ())
            if (match := next((other for other in candidates if test(old[other], answer)), None)) is not None:
                pairs[at] = match
                free[answer.worker, answer.task].remove(match)
    return pairs


def _in_same_sitting(one: GoldAnswer, other: GoldAnswer) -> bool:
    return (one.assignment, one.design) == (other.assignment, other.design)


def _could_be_same(one: GoldAnswer, other: GoldAnswer) -> bool:
    return not (one.ours and other.ours) or (one.design == other.design and not (one.assignment and other.assignment))


def same_terms(one: GoldAnswer, other: GoldAnswer) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in ("answer", "design", "scored_gold", "seed"))


def merge(paid: Sequence[GoldAnswer], current: Sequence[GoldAnswer]) -> list[GoldAnswer]:
    """Every answer once. One that was paid keeps its terms, but takes corrected gold and details that it lacked."""
    merged, pairs = list(paid), pair_up(paid, current)
    for at, answer in enumerate(current):
        if at not in pairs:
            merged.append(answer)
        elif (old := paid[pairs[at]]).design == answer.design:
            ours, assignment = old.ours or answer.ours, old.assignment or answer.assignment
            merged[pairs[at]] = old._replace(truth=answer.truth, ours=ours, assignment=assignment)
    if changed := sum(not same_terms(paid[old], current[new]) for new, old in pairs.items()):
        warn(
            f"{changed:,} of these answers were already paid with another design, draw or content, and stay as they "
            "were paid. If they belong to another study, give it a ledger of its own with `ledger`."
        )
    return merged


def score(answers: Iterable[GoldAnswer], designs: Mapping[str, Design]) -> dict[str, list[ScoredSitting]]:
    """Each worker's sittings. On a page that crowdui did not build, a worker's answers are one sitting."""
    sittings: dict[tuple[str, str, str], list[GoldAnswer]] = defaultdict(list)
    for answer in answers:
        sittings[answer.worker, answer.design, answer.assignment if answer.ours else ""].append(answer)
    by_worker: dict[str, list[ScoredSitting]] = defaultdict(list)
    for (worker, fingerprint, assignment), given in sorted(sittings.items()):
        design = designs[fingerprint]
        scored = _draw(given, design, f"{worker}/{assignment}")
        by_worker[worker].append(ScoredSitting(design, scored, design.total_bonus((a.answer, a.truth) for a in scored)))
    return by_worker


def _draw(given: list[GoldAnswer], design: Design, key: str) -> list[GoldAnswer]:
    """The answers that are scored. Their labels follow the prior, as far as the worker's gold items allow."""
    count, seed = given[0].scored_gold, given[0].seed
    if count is None or len(given) <= count:
        return given
    drawn: list[str] = []
    if not _was_dealt(given, design):  # dealt gold follows the prior already, and a second quota would bias it
        places = {f"{n} {label}": label for label in design.labels for n in range(count)}
        quota = Counter(places[place] for place in GoldDealer(design, places, seed=seed).deal(count, key))
        for label, wanted in quota.items():
            drawn += draw_scored((a.task for a in given if a.truth == label), wanted, seed=seed, key=key)
    drawn += draw_scored({answer.task for answer in given} - set(drawn), count - len(drawn), seed=seed, key=key)
    by_task = {answer.task: answer for answer in given}
    return [by_task[task] for task in drawn]


def _was_dealt(given: list[GoldAnswer], design: Design) -> bool:
    if not (given[0].ours and given[0].assignment):
        return False
    counts = Counter(answer.truth for answer in given)
    gaps = (abs(counts[label] - len(given) * p) for label, p in zip(design.labels, design.prior, strict=True))
    return design.rule == "multiplicative" or max(gaps) < 1
