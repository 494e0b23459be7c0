"""What gold answers earn. Each HIT or sitting is scored by itself, as its page promised."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import pandas as pd

from crowdui.answers.checks import split_arms
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.pay_rules import multiplicative_total, round_cents, unanswered_pay
from crowdui.payment.records import GoldAnswer
from crowdui.study.checks import CHECKED, TERMS, Terms
from crowdui.study.dealing import GoldDealer, draw_scored
from crowdui.tables.columns import column


@dataclass(frozen=True)
class ScoredSitting:
    scored: list[GoldAnswer]
    cents: int
    unanswered: int = 0  # checks that were promised, and have no answer


def gold_answers(
    answers: pd.DataFrame,
    arms: Mapping[str, Design],
    gold: Mapping[str, str],
    scored_gold: int | None,
    seed: int,
    *,
    question: str = "",
    beside: Collection[Design] = (),
) -> list[GoldAnswer]:
    """The answers to gold, for one question. `beside` has the designs of the other questions on its screen."""
    found, answers = [], answers[answers["task"].isin(gold)]
    for arm, rows in split_arms(answers, arms).items() if len(answers) else ():
        part, design = answers[rows], arms[arm]
        ids = [column(part, name).tolist() for name in ("worker", "task", "assignment", "design", TERMS)]
        unanswered = unanswered_pay([design, *beside]) if any(ids[-1]) else 0
        rows_of = zip(*ids, checks_of(part).tolist(), _as_given(part, design), strict=True)
        for worker, task, assignment, fingerprint, terms, checked, answer in rows_of:
            given = (worker, task, assignment, bool(fingerprint or terms), answer, gold[task], design.fingerprint)
            if not terms:
                found.append(GoldAnswer(*given, scored_gold, seed, question))
            elif pd.isna(checked):
                found.append(GoldAnswer(*given, Terms.parse(terms).checks, seed, question))
            else:
                found.append(GoldAnswer(*given, None, 0, question, terms, checked, unanswered))
    return found


def checks_of(answers: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each answer earns a bonus. It is missing where a file does not say."""
    return answers.reindex(columns=[CHECKED])[CHECKED].astype("boolean")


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


def score(answers: Iterable[GoldAnswer], designs: Mapping[str, Design]) -> dict[str, list[ScoredSitting]]:
    """Each worker's sittings. On a page that crowdui did not build, a worker's answers are one sitting."""
    sittings: dict[tuple[str, str, str], list[GoldAnswer]] = defaultdict(list)
    for one in answers:
        sittings[one.worker, "" if one.question else one.design, one.assignment if one.ours else ""].append(one)
    by_worker: dict[str, list[ScoredSitting]] = defaultdict(list)
    for (worker, _, assignment), given in sorted(sittings.items()):
        if any(answer.terms for answer in given):
            by_worker[worker].append(_by_terms(given, designs))
            continue
        for question, fingerprint in sorted({(answer.question, answer.design) for answer in given}):
            own = [answer for answer in given if (answer.question, answer.design) == (question, fingerprint)]
            scored = _draw(own, designs[fingerprint], f"{worker}/{assignment}")
            cents = designs[fingerprint].total_bonus((answer.answer, answer.truth) for answer in scored)
            by_worker[worker].append(ScoredSitting(scored, cents))
    return by_worker


def _by_terms(given: list[GoldAnswer], designs: Mapping[str, Design]) -> ScoredSitting:
    """A sitting whose checks were chosen when it was dealt. One with no answer earns a fixed amount, or share."""
    if not (scored := [answer for answer in given if answer.checked]):
        return ScoredSitting([], 0)
    first = scored[0]
    terms = Terms.parse(first.terms)
    missing = 0 if terms.at_most else terms.checks - len(scored)
    if len(scored) > terms.checks or any(answer.terms != first.terms for answer in scored):
        raise CrowdUIError(
            f"{first.worker!r} has {len(scored)} checked answers in the assignment {first.assignment!r}, which does "
            f"not fit its terms ({listing(sorted({answer.terms for answer in scored}))}). Perhaps a spreadsheet ran "
            "sittings together. Give the platform's own download, or the database."
        )
    amounts = [Fraction(designs[answer.design].pay_for(answer.answer, answer.truth)) for answer in scored]
    if (design := designs[first.design]).rule == "multiplicative":
        cents = multiplicative_total([*amounts, *[Fraction(first.unanswered, 100)] * missing], design.max_bonus)
    else:
        cents = sum(amounts, Fraction(first.unanswered * missing))
    return ScoredSitting(scored, round_cents(cents), missing)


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
