"""What gold answers earn. Each HIT or sitting is scored by itself, as its page promised."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from crowdui.answers.beliefs import numbers
from crowdui.answers.checks import split_arms
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import listing
from crowdui.design.design import Design
from crowdui.design.gold_mix import gold_mix_effect
from crowdui.design.numbers import Floats
from crowdui.payment.ledger import GoldAnswer
from crowdui.payment.ledger_location import Terms
from crowdui.study.gold import GoldDealer, draw_scored
from crowdui.tables.read import Table, read_table


@dataclass(frozen=True)
class Sitting:
    design: Design
    scored: list[GoldAnswer]
    cents: int


def gold_answers(answers: pd.DataFrame, terms: Terms) -> list[GoldAnswer]:
    table = read_table(answers[answers["task"].isin(terms.gold)], name="the gold answers")
    if not len(table):
        raise CrowdUIError(
            f"Nobody has answered a gold item. The gold is {listing(terms.gold, most=3)}, and the answers are to "
            f"{listing(answers['task'].unique(), most=3)}. Check the gold, and --task-column."
        )
    found = []
    for arm, rows in split_arms(table, terms.arms).items():
        design, part = terms.arms[arm], table.take(rows)
        columns = [part.get(name).tolist() for name in ("worker", "task", "assignment", "design")]
        for worker, task, assignment, mark, answer in zip(*columns, _reports(part, design), strict=True):
            pay = (design.fingerprint, terms.scored_gold, terms.seed)
            found.append(GoldAnswer(worker, task, assignment, bool(mark), answer, terms.gold[task], *pay))
    return found


def _reports(table: Table, design: Design) -> Sequence[str | tuple[float, ...]]:
    if design.kind != "slider":
        return table["label"].tolist()
    names = [f"p_{label}" for label in design.labels]
    beliefs = np.column_stack([numbers(table.columns.get(name, table.get(""))) for name in names])
    missing = np.isnan(beliefs).any(axis=1)
    if missing.any():
        at = int(missing.argmax())
        raise CrowdUIError(
            f"A slider is paid on the chances stated, and {table['worker'][at]!r} has none for {table['task'][at]!r}. "
            f"Give the columns {listing(names)}."
        )
    return list(map(tuple, beliefs.tolist()))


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
            "were paid. If they belong to another study, give it a ledger of its own with --ledger."
        )
    return merged


def score(answers: Iterable[GoldAnswer], designs: Mapping[str, Design]) -> dict[str, list[Sitting]]:
    """Each worker's sittings. On a page that crowdui did not build, all her answers are one sitting."""
    sittings: dict[tuple[str, str, str], list[GoldAnswer]] = defaultdict(list)
    for answer in answers:
        sittings[answer.worker, answer.design, answer.assignment if answer.ours else ""].append(answer)
    by_worker: dict[str, list[Sitting]] = defaultdict(list)
    for (worker, fingerprint, assignment), given in sorted(sittings.items()):
        design = designs[fingerprint]
        scored = _draw(given, design, f"{worker}/{assignment}")
        by_worker[worker].append(Sitting(design, scored, design.total_bonus((a.answer, a.truth) for a in scored)))
    return by_worker


def _draw(given: list[GoldAnswer], design: Design, key: str) -> list[GoldAnswer]:
    """The answers that are scored. Their labels follow the prior, as far as those she was given allow."""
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


def warn_of_gold_mix(sittings: Iterable[Sitting], arms: Mapping[str, Design]) -> None:
    """Say so when the scored gold is far enough from the prior to change which answer pays best."""
    scored = [answer for sitting in sittings for answer in sitting.scored]
    for arm, design in {design.fingerprint: (arm, design) for arm, design in arms.items()}.values():
        own = [answer for answer in scored if answer.design == design.fingerprint]
        tally = Counter(answer.truth for answer in own)
        counts = np.array([tally[label] for label in design.labels], float)
        random = all(answer.ours or answer.scored_gold for answer in own)
        if own and _departs(counts, np.asarray(design.prior), random):
            _describe_mix(design, counts / counts.sum(), f"In the arm {arm!r}, the" if len(arms) > 1 else "The")


def _departs(counts: Floats, prior: Floats, random: bool) -> bool:
    """Whether a share is off by more than a tenth of itself and, where gold was dealt or drawn, by more than luck."""
    expected = prior * counts.sum()
    by_luck = random and chdtrc(len(prior) - 1, ((counts - expected) ** 2 / expected).sum()) > 0.01
    return not by_luck and not all(math.isclose(a, b, rel_tol=0.1) for a, b in zip(counts, expected, strict=True))


def _describe_mix(design: Design, mix: Floats, start: str) -> None:
    effect = gold_mix_effect(design, list(mix + 1e-9))
    cuts = list(zip(design.thresholds, effect.thresholds, strict=False))
    if effect.changed < 0.01 and all(abs(told - paid) < 0.02 for told, paid in cuts):
        return
    shares = ", ".join(
        f"{share:.0%} {label} (prior {p:.0%})" for label, share, p in zip(design.labels, mix, design.prior, strict=True)
    )
    moves = "".join(f"the cut at {told:.1%} in effect lies at {paid:.1%}, and " for told, paid in cuts)
    warn(
        f"{start} scored gold is {shares}. For a worker who knew that, {moves}the model predicts that "
        f"{effect.changed:.0%} of honest answers would no longer pay best. These amounts still follow the table. "
        "To keep the thresholds, promise a draw of a set number (scored_gold, or --scored-gold), which follows the "
        "prior, and give every worker enough gold of each label to fill it."
    )
