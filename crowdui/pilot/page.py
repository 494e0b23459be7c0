"""Lay a pilot's findings out for the report's template."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crowdui.aggregation.votes import NONE
from crowdui.base.money import format_money
from crowdui.base.numbers import Interval
from crowdui.base.plots import COLOURS, GREY
from crowdui.base.text import counted
from crowdui.design.forecast import plain_design
from crowdui.pages.render import render
from crowdui.pilot.arms import PilotArm
from crowdui.pilot.charts import SYMBOLS, chart
from crowdui.pilot.error_curves import Point
from crowdui.pilot.findings import Findings
from crowdui.pilot.intervals import ALPHA
from crowdui.pilot.matching import pay_lines
from crowdui.pilot.share_test import ShareTest
from crowdui.pilot.spending import Spending
from crowdui.pilot.verdict import points
from crowdui.study.settings import BASE_CENTS_PER_ITEM, Settings

UNKNOWN = "–"
_MOST_CHOICES = 12


@dataclass(frozen=True)
class Figure:
    image: str
    legend: list[tuple[str, str, str]]  # a symbol, its colour and a name


def render_report(findings: Findings, template: str) -> str:
    pilot = findings.pilot
    weighted = pilot.arms[0].design.costs is not None
    measure = "Cost-weighted error" if weighted else "Error"
    main, panels = _figures(findings, measure)
    return render(
        template,
        findings=findings,
        pilot=pilot,
        title=pilot.study.title if pilot.study and pilot.study.title != Settings.title else "",
        overview=overview(findings),
        arms=[_arm(findings, arm, at) for at, arm in enumerate(pilot.arms)],
        tests=[(test, describe_test(test)) for test in findings.tests],
        measure=measure,
        weighted=weighted,
        main=main,
        panels=panels,
        size=counted(findings.size, "worker"),
        costs=list(_cost_rows(findings)),
        assumed=_assumed(findings),
        percent=percent,
        spread=spread,
        lead=_lead,
        points=points,
    )


def overview(findings: Findings) -> str:
    pilot = findings.pilot
    answers = counted(
        sum(len(arm.votes.task) for arm in pilot.arms), "simulated answer" if pilot.simulated else "answer"
    )
    people, known = counted(pilot.arms[0].votes.n_workers, "worker"), (pilot.truth() != NONE).sum()
    items = f"{counted(len(pilot.tasks), 'item')} ({known:,} with a known label)"
    return f"{answers} from {people} in {counted(len(pilot.arms), 'arm')}, to {items}."


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.1%}"


def spread(interval: Interval | None) -> str:
    return UNKNOWN if interval is None else f"{interval.low:.1%} to {interval.high:.1%}"


def describe_test(test: ShareTest) -> str:
    if math.isnan(test.p):
        return f"Cannot be tested: {test.obstacle}."
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}" if test.p < 0.1 else f"p = {test.p:.2f}"
    return f"The answers differ ({p})." if test.p < ALPHA else f"No difference shown ({p})."


def _lead(gap: Interval | None) -> str:
    return UNKNOWN if gap is None else f"{points(-gap.high)} to {points(-gap.low)}"


def _arm(findings: Findings, arm: PilotArm, at: int) -> dict[str, Any]:
    design, own = arm.design, [point for point in findings.points if point.arm == arm.name]
    asked = design if design.choices else plain_design(design)  # a slider's answer counts for its likeliest label
    shares = np.bincount(arm.votes.choice, minlength=len(asked.choices)) / len(arm.votes.choice)
    predicted = asked.likelihood() @ design.prior
    shown = np.sort(np.argsort(-shares, kind="stable")[:_MOST_CHOICES])
    return {
        "name": arm.name,
        "design": design,
        "colour": COLOURS[at],
        "symbol": SYMBOLS[at],
        "size": f"{counted(len(arm.people), 'worker')}, {counted(len(arm.votes.task), 'answer')}",
        "pay": pay_lines(design, findings.currency),
        "shares": [(asked.choices[choice].text, shares[choice], predicted[choice]) for choice in shown],
        "more_choices": len(shares) - len(shown),
        "own": findings.own_points[arm.name],
        "methods": [point for point in own if point.workers == findings.size],
        "automatic": findings.automatic[arm.name],
        "points": own,
    }


def _figures(findings: Findings, measure: str) -> tuple[Figure, dict[str, Figure]]:
    """Every arm with its own method, and a panel for each arm with all its methods."""
    curves: dict[str, dict[str, list[Point]]] = {}
    for point in findings.points:
        curves.setdefault(point.arm, {}).setdefault(point.method, []).append(point)
    own = [next(iter(methods.values())) for methods in curves.values()]
    names = [f"{curve[0].arm} ({curve[0].method})" for curve in own]
    main = _figure(own, names, COLOURS, top=_top(own, bands=True), y=measure, main=True)
    top = _top([curve for methods in curves.values() for curve in methods.values()], bands=False)
    panels = {}
    for colour, (arm, methods) in zip(COLOURS, curves.items(), strict=False):
        each = list(methods.values())
        names = [curve[0].method + " (mismatched)" * (not curve[0].matched) for curve in each]
        others = iter(("#172033", "#7a4fb5"))
        colours = [colour, *(next(others) if curve[0].matched else GREY for curve in each[1:])]
        panels[arm] = _figure(each, names, colours, top=top, y=measure, main=False)
    return main, panels


def _figure(curves: Sequence[Sequence[Point]], names: Sequence[str], colours: Sequence[str], **options: Any) -> Figure:
    image = chart([(curve, at, colours[at]) for at, curve in enumerate(curves)], **options)
    return Figure(image, [(SYMBOLS[at], colours[at], name) for at, name in enumerate(names)])


def _top(curves: Sequence[Sequence[Point]], *, bands: bool) -> float:
    every = [point for curve in curves for point in curve]
    seen = [point.observed.high if bands else point.observed.value for point in every if point.observed]
    return min(1, 1.08 * max(0.01, *seen, *(point.predicted or 0 for point in every)))


def _cost_rows(findings: Findings) -> Iterator[tuple[str, list[str]]]:
    def money(cents: float | None) -> str:
        return UNKNOWN if cents is None else format_money(cents, findings.currency)

    def column(one: Spending) -> dict[str, str]:
        total = None if one.base_pay is None or one.bonuses is None else one.base_pay + one.bonuses
        return {
            "Bonus for a scored answer, predicted": money(one.expected_bonus),
            "Bonus for a scored answer, observed": money(one.earned_bonus),
            "Bonuses earned": money(one.bonuses),
            "Base pay": money(one.base_pay),
            "Cost of the pilot": money(total),
            "Seconds for an answer, median": UNKNOWN if one.seconds is None else f"{one.seconds:.1f}",
            f"1,000 labels, with {counted(findings.size, 'worker')} each": money(1000 * findings.size * one.per_answer),
        }

    columns = [column(one) for one in findings.spending.values()]
    for name in columns[0]:
        if (cells := [one[name] for one in columns]) != [UNKNOWN] * len(columns):
            yield name, cells


def _assumed(findings: Findings) -> str:
    if not any(one.assumed for one in findings.spending.values()):
        return ""
    return (
        f"No base pay is on record, so the cost of 1,000 labels assumes a study's defaults: "
        f"{format_money(BASE_CENTS_PER_ITEM, findings.currency)} an answer, and {Settings.gold_share:.0%} gold."
    )
