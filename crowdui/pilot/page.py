"""Lay a pilot's findings out for the report's template."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from crowdui.aggregation.votes import NONE
from crowdui.base.money import format_money
from crowdui.base.numbers import Interval
from crowdui.base.plots import COLOURS
from crowdui.base.text import counted
from crowdui.design.forecast import plain_design
from crowdui.pages.render import render
from crowdui.pilot.arms import PilotArm
from crowdui.pilot.charts import SYMBOLS, charts
from crowdui.pilot.findings import Findings
from crowdui.pilot.intervals import ALPHA
from crowdui.pilot.labelling import Labelling
from crowdui.pilot.matching import pay_lines
from crowdui.pilot.share_test import ShareTest
from crowdui.pilot.spending import Spending
from crowdui.pilot.verdict import points
from crowdui.study.settings import BASE_CENTS_PER_ITEM, Settings

UNKNOWN = "–"
_MOST_CHOICES = 12


def render_report(findings: Findings | None, labelling: Labelling | None, *, whole_page: bool) -> str:
    """The arms' findings, the account of the labels, or both."""
    context = labelling.context() if labelling else {}
    if findings:
        heading = "Simulated pilot report" if findings.pilot.simulated else "Pilot report"
        context |= {"body": "report/body.html", "heading": heading, **_pilot_context(findings)}
    else:
        heading = "Report on simulated answers" if labelling and labelling.simulated else "Report on the answers"
        context |= {"body": "report/no_design.html", "heading": heading, "title": ""}
    return render("report/page.html" if whole_page else context["body"], percent=percent, **context)


def _pilot_context(findings: Findings) -> dict[str, Any]:
    pilot = findings.pilot
    weighted = pilot.arms[0].design.costs is not None
    measure = "Cost-weighted error" if weighted else "Error"
    main, panels = charts(findings.points, measure)
    return {
        "findings": findings,
        "pilot": pilot,
        "title": pilot.study.title if pilot.study and pilot.study.title != Settings.title else "",
        "overview": overview(findings),
        "arms": [_arm(findings, arm, at) for at, arm in enumerate(pilot.arms)],
        "tests": [(test, describe_test(test)) for test in findings.tests],
        "measure": measure,
        "weighted": weighted,
        "main": main,
        "panels": panels,
        "size": counted(findings.size, "worker"),
        "costs": list(_cost_rows(findings)),
        "assumed": _assumed(findings),
        "spread": spread,
        "lead": partial(spread, style=points),
        "points": points,
    }


def overview(findings: Findings) -> str:
    pilot = findings.pilot
    total = sum(len(arm.votes.task) for arm in pilot.arms)
    answers = counted(total, "simulated answer" if pilot.simulated else "answer")
    people, known = counted(pilot.arms[0].votes.n_workers, "worker"), (pilot.truth != NONE).sum()
    items = f"{counted(len(pilot.tasks), 'item')} ({known:,} with a known label)"
    return f"{answers} from {people} in {counted(len(pilot.arms), 'arm')}, to {items}."


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.1%}"


def spread(interval: Interval | None, style: Callable[[float], str] = percent) -> str:
    return UNKNOWN if interval is None else f"{style(interval.low)} to {style(interval.high)}"


def describe_test(test: ShareTest) -> str:
    if math.isnan(test.p):
        return f"Cannot be tested: {test.obstacle}."
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}" if test.p < 0.1 else f"p = {test.p:.2f}"
    return f"The answers differ ({p})." if test.p < ALPHA else f"No difference shown ({p})."


def _arm(findings: Findings, arm: PilotArm, at: int) -> dict[str, Any]:
    design = arm.design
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
        "methods": [point for point in findings.points if (point.arm, point.workers) == (arm.name, findings.size)],
        "automatic": findings.automatic.get(arm.name),
    }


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
    if all(one.base_pay is not None for one in findings.spending.values()):
        return ""
    return (
        f"No base pay is on record, so the cost of 1,000 labels assumes a study's defaults: "
        f"{format_money(BASE_CENTS_PER_ITEM, findings.currency)} an answer, and {Settings.gold_share:.0%} gold."
    )
