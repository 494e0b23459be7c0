"""A report's findings in words and small tables, for the terminal and for the page."""

import math
from collections.abc import Callable, Iterator

from crowdui.base.numbers import Interval
from crowdui.base.summary import Block, Rows
from crowdui.base.text import counted, listing
from crowdui.pilot.account import Account, QuestionAccount
from crowdui.pilot.advice import tells_little
from crowdui.pilot.findings import Findings
from crowdui.pilot.intervals import ALPHA
from crowdui.pilot.share_test import ShareTest
from crowdui.pilot.spending import LABELS, Costs, Spending

UNKNOWN = "–"
WEIGHTED = "Mistakes are weighted by cost: in every figure for wrong labels, each counts as its share of the costliest."


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.1%}"


def spread(interval: Interval | None, style: Callable[[float], str] = percent) -> str:
    return UNKNOWN if interval is None else f"{style(interval.low)} to {style(interval.high)}"


def describe_test(test: ShareTest) -> str:
    if math.isnan(test.p):
        return f"Cannot be tested: {test.obstacle}."
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}" if test.p < 0.1 else f"p = {test.p:.2f}"
    return f"The answers differ ({p})." if test.p < ALPHA else f"No difference shown ({p})."


def wrong_labels(findings: Findings, arm: str) -> str:
    """An arm's error with its interval, unless that is too wide to mean anything."""
    point = findings.own_points[arm]
    if point.observed is None or point.measured is None:
        return "not known"
    if tells_little(point.measured):
        return "too little to tell"
    return f"{percent(point.observed.value)} ({spread(point.observed)})"


def recommendation(question: QuestionAccount) -> str:
    if question.findings:
        return question.findings.verdict.text
    return question.labelling.advice if question.labelling else ""


def cost_rows(costs: Costs) -> Rows:
    def money(cents: float | None) -> str:
        return UNKNOWN if cents is None else costs.money(cents)

    def column(one: Spending) -> dict[str, str]:
        total = None if one.base_pay is None or one.bonuses is None else one.base_pay + one.bonuses
        return {
            "Bonus for one gold answer, predicted": money(one.expected_bonus),
            "Bonus for one gold answer, on average": money(one.earned_bonus),
            "Seconds for a typical item": UNKNOWN if one.seconds is None else f"{one.seconds:.1f}",
            "Bonuses earned": money(one.bonuses),
            "Base pay": money(one.base_pay),
            "Cost of these answers": money(total),
            f"{LABELS:,} labels, at most": money(one.full_study.worst),
            f"{LABELS:,} labels, predicted": money(one.full_study.expected),
        }

    columns = [column(one) for one in costs.arms.values()]
    rows = [(name, *(one[name] for one in columns)) for name in columns[0]]
    header = (f"In {costs.currency}", *(costs.arms if len(columns) > 1 else ["Amount"]))
    return [header, *(row for row in rows if set(row[1:]) != {UNKNOWN})]


def blocks(account: Account) -> Iterator[Block]:
    """The main findings."""
    yield account.overview
    for name, question in account.questions.items():
        if account.several:
            yield f"{name}\n{'-' * len(name)}"
        if question.findings:
            yield from _on_accuracy(question.findings)
        if question.wins:
            yield from question.wins._blocks()
        if question.labelling:
            yield from question.labelling.blocks()
    if costs := account.costs:
        header, *rows = cost_rows(costs)
        yield [header, *(row for row in rows if row[0].startswith(("Cost", f"{LABELS:,}")))]
        yield costs.assumed
    for reason, tasks in account.unlabelled.groupby("reason", sort=False)["task"]:
        yield f"No label for {counted(len(tasks), 'item')} ({reason}): {listing(tasks)}."
    yield from (f"Note: {caution}" for caution in account.cautions)


def _on_accuracy(found: Findings) -> Iterator[Block]:
    yield found.verdict.text
    if len(found.own_points) > 1:
        yield "\n".join(f"{name}: {title}" for name, title in found.pilot.titles.items())
        rows = [(name, wrong_labels(found, name), percent(one.predicted)) for name, one in found.own_points.items()]
        yield [("", "labels wrong (95% interval)", "predicted"), *rows]
    elif not found.measured:
        (only,) = found.own_points.values()
        workers = counted(found.size, "worker")
        yield f"The design predicts that {percent(only.predicted)} of the labels are wrong, with {workers} an item."
    if found.pilot.weighted:
        yield WEIGHTED
    yield from (f"{test.first} and {test.second}: {describe_test(test)}" for test in found.tests)
    yield from (f"Note: {caution}" for caution in found.cautions)
