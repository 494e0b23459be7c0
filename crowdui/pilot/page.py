"""Lay a report out for its templates."""

import re
from functools import partial
from html import unescape
from typing import Any

import numpy as np

from crowdui.base.plots import COLOURS
from crowdui.base.summary import NO_MATHS, Rows
from crowdui.base.text import counted
from crowdui.design.design import Design
from crowdui.design.explain import explain
from crowdui.design.forecast import plain_design
from crowdui.pages.render import render
from crowdui.pilot import text
from crowdui.pilot.account import Account, QuestionAccount
from crowdui.pilot.advice import tells_little
from crowdui.pilot.arms import PilotArm
from crowdui.pilot.charts import SYMBOLS, charts
from crowdui.pilot.findings import Findings
from crowdui.pilot.glossary import terms_in
from crowdui.pilot.spending import Costs
from crowdui.pilot.verdict import points

_MOST_CHOICES = 12
_WIDEST_BONUS_TABLE = 3  # columns, which is what a phone has room for


def render_report(account: Account, *, whole_page: bool) -> str:
    if any(question.findings for question in account.questions.values()):
        heading = "Simulated pilot report" if account.simulated else "Pilot report"
    else:
        heading = "Report on simulated answers" if account.simulated else "Report on the answers"
    costs = account.costs
    sections = render(
        "report/sections.html",
        account=account,
        questions=[_question(name, one, costs) for name, one in account.questions.items()],
        cost_rows=costs and text.cost_rows(costs),
        unlabelled=[(why, list(tasks)) for why, tasks in account.unlabelled.groupby("reason", sort=False)["task"]],
        percent=text.percent,
        spread=text.spread,
        lead=partial(text.spread, style=points),
        points=points,
        counted=counted,
    )
    terms = terms_in(unescape(re.sub(r"<[^>]*>", " ", sections)))
    template = "report/page.html" if whole_page else "report/body.html"
    return render(template, account=account, heading=heading, sections=sections, terms=terms, no_maths=NO_MATHS)


def _question(name: str, question: QuestionAccount, costs: Costs | None) -> dict[str, Any]:
    found = question.findings
    return {
        "name": name,
        "accuracy": found and _accuracy(found, costs),
        "labels": question.labelling and question.labelling.context(),
        "wins": question.wins and list(question.wins._blocks()),
        "two_systems": question.wins and len(question.wins.rates) == 2,  # then the first block says which wins
    }


def _accuracy(findings: Findings, costs: Costs | None) -> dict[str, Any]:
    weighted = findings.pilot.weighted
    main, panels = charts(findings.points, "Wrong labels, by cost" if weighted else "Labels that are wrong")
    return {
        "findings": findings,
        "arms": [_arm(findings, arm, at, costs) for at, arm in enumerate(findings.pilot.arms)],
        "tests": [(test, text.describe_test(test)) for test in findings.tests],
        "weighted": text.WEIGHTED if weighted else "",
        "main": main,
        "panels": panels,
        "size": counted(findings.size, "worker"),
        "seen": "Simulated" if findings.pilot.simulated else "Measured",
    }


def _arm(findings: Findings, arm: PilotArm, at: int, costs: Costs | None) -> dict[str, Any]:
    design, measured = arm.design, findings.measured.get(arm.name)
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
        "wrong": text.wrong_labels(findings, arm.name),
        "price": costs and costs.money(costs.arms[arm.name].full_study.expected),
        "bonus": _bonus_table(design, costs.currency if costs else None),
        "shares": [(asked.choices[choice].text, shares[choice], predicted[choice]) for choice in shown],
        "more_choices": len(shares) - len(shown),
        "methods": [point for point in findings.points if (point.arm, point.workers) == (arm.name, findings.size)],
        "automatic": None if measured is None or tells_little(measured) else findings.automatic[arm.name],
    }


def _bonus_table(design: Design, currency: str | None) -> Rows:
    """The table that workers saw, or a line for each choice if that is too wide."""
    told = explain(design, currency)
    if len(told.header) <= _WIDEST_BONUS_TABLE:
        return [("Bonus for", *told.header[1:]), *told.rows]
    lines = [(choice.text, pay) for choice, pay in zip(design.choices, told.pay, strict=True)]
    return [("Bonus for", "Amount"), *lines[:_MOST_CHOICES]]
