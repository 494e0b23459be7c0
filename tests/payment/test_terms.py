"""Answers that carry their terms are paid by those, and by nothing else."""

import warnings
from pathlib import Path

import pandas as pd
import pytest

from crowdui import CrowdUIError, CrowdUIWarning, Study, optimize, optimize_tags, pay

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
PRIOR = {"carpet": 0.8, "granite": 0.2}
# 2¢ for carpet and 8¢ for granite, if right. A random guess can be sure of 1.6¢, so no answer earns 1¢.
PAPER = optimize(PRIOR, noise=0.85, thresholds=[0.8], max_bonus=8)
CARPET, GRANITE = (next(c.id for c in PAPER.choices if c.label == label) for label in PRIOR)
DOUBLE = optimize(PRIOR, noise=0.7, family="skip", confidence=[0.75], rule="multiplicative", max_bonus=10)
SAYS = {choice.label: choice.id for choice in DOUBLE.choices}
GOLD = {f"c{n}": "carpet" for n in range(10)} | {f"g{n}": "granite" for n in range(10)}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sitting(terms, checked, others=(), *, design=PAPER, assignment="X1", **columns):
    """One sitting's answers, from {task: answer}."""
    rows = [(task, answer, task in checked) for task, answer in {**checked, **dict(others)}.items()]
    known = {"worker": "ann", "assignment": assignment, "design": design.fingerprint, "terms": terms, **columns}
    return pd.DataFrame(rows, columns=["task", "label", "checked"]).assign(**known)


def test_only_checked_answers_earn_whatever_gold_or_draw_is_given_later():
    answers = sitting("GBP:2", {"c0": CARPET, "g0": GRANITE}, {"g1": GRANITE, "t": GRANITE})
    for options in ({}, {"gold": GOLD | {"t": "granite"}}, {"scored_gold": 1, "seed": 5}):
        payout = pay(answers, PAPER, **{"gold": GOLD} | options)
        assert (payout.total_cents, payout.currency) == (10, "GBP")


def test_a_check_with_no_answer_earns_less_than_a_guess_and_the_statement_says_so():
    (statement,) = pay(sitting("USD:4", {"g0": GRANITE}), PAPER, gold=GOLD).bonuses["statement"]
    assert statement == (
        "We checked 1 of your answers. 1 earned 8¢. The items that we check and that you did not answer (3) earned 3¢ "
        "in all. Your bonus is 11¢."
    )
    assert pay(sitting("USD:4:max", {"g0": GRANITE}), PAPER, gold=GOLD).total_cents == 8
    assert pay(sitting("USD:4", {}, {"g0": GRANITE}), PAPER, gold=GOLD).total_cents == 0


def test_the_multiplicative_rule_starts_from_all_the_checks_that_were_promised():
    answers = sitting("USD:4", {"c0": SAYS["carpet"], "c1": SAYS[None]}, design=DOUBLE)
    (statement,) = pay(answers, DOUBLE, gold=GOLD).bonuses["statement"]
    assert statement.endswith(  # 40 × 1 × 3/4 × 0.74²
        "From a start of 40¢, 1 kept all, 1 kept 3/4, each one that you did not answer (2) kept 74%, which left 16¢. "
        "Your bonus is 16¢."
    )


def test_sittings_with_and_without_terms_are_each_paid_their_own_way():
    released = sitting("", {}, {"g0": GRANITE, "g1": GRANITE}, assignment="X0")
    answers = pd.concat([released, sitting("USD:1", {"c0": CARPET}, {"g2": GRANITE})])
    assert pay(answers, PAPER, gold=GOLD).total_cents == 16 + 2


def test_answers_from_a_page_that_recorded_no_terms_draw_a_warning_if_the_terms_may_be_wrong():
    items = pd.DataFrame({"task": [*GOLD, *"tuvwxyz"], "text": "x"})
    released = sitting("", {}, {"c0": CARPET, "g0": GRANITE, **dict.fromkeys("tuv", GRANITE)})
    settings = {"items_per_worker": 5, "gold_share": 0.4}
    ran, later = (Study.create(PAPER, items, gold, **settings) for gold in (GOLD, GOLD | {"t": "granite"}))
    with pytest.warns(CrowdUIWarning, match="'X1' has 3 gold items where the study deals 2"):
        pay(released, later)
    with pytest.warns(CrowdUIWarning, match="every answer to this gold is scored"):
        pay(released, PAPER, gold=GOLD)
    with warnings.catch_warnings(action="error"):
        assert pay(released, ran).total_cents == pay(released, PAPER, gold=GOLD, currency="GBP").total_cents == 10


def test_the_rest_of_a_sitting_pays_only_the_difference():
    for answers, cents in (({"c0": CARPET}, 3), ({"c0": CARPET, "g0": GRANITE}, 7)):
        call = {"answers": sitting("USD:2", answers), "design": PAPER, "gold": GOLD, "out": "bonuses.csv"}
        assert pay(**call).total_cents == cents
        pay(**call, mark_paid=True)


def test_a_copy_that_lost_the_terms_pays_no_more():
    answers = sitting("USD:1", {"c0": CARPET}, {"g0": GRANITE})
    pay(answers, PAPER, gold=GOLD, out="bonuses.csv")
    pay(answers, PAPER, gold=GOLD, mark_paid=True)
    assert pay(answers[["task", "worker", "label"]], PAPER, gold=GOLD).total_cents == 0


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        (sitting("USD:2", {"c0": CARPET, "lost": CARPET}), {}, "promised a bonus on 'lost'"),
        (sitting("USD:1", {"c0": CARPET, "c1": CARPET}), {}, "does not fit its terms"),
        (sitting("GBP:1", {"c0": CARPET}), {"currency": "USD"}, "GBP in what workers were promised"),
        (
            pd.concat([sitting("GBP:1", {"c0": CARPET}), sitting("USD:1", {"c1": CARPET}, assignment="X2")]),
            {},
            "GBP and USD",
        ),
    ],
)
def test_what_cannot_be_paid_as_promised_is_refused(answers, options, message):
    with pytest.raises(CrowdUIError, match=message):
        pay(answers, PAPER, gold=GOLD, out="bonuses.csv", **options)
    assert not Path("bonuses.csv").exists()


def test_a_designs_currency_is_used_unless_another_is_given():
    pounds = optimize(PRIOR, noise=0.85, thresholds=[0.8], max_bonus=8, currency="gbp")
    answers = pd.DataFrame({"task": ["g0"], "worker": "ann", "label": GRANITE})
    assert pay(answers, pounds, gold=GOLD).currency == "GBP"
    with pytest.warns(CrowdUIWarning, match="design is in GBP"):
        assert pay(answers, pounds, gold=GOLD, currency="USD").currency == "USD"


def test_each_question_of_a_screen_is_paid_by_its_own_design_and_gold():
    slider = optimize(["low", "high"], noise=0.7, family="full", rule="quadratic", max_bonus=10)
    tags = optimize_tags({"dog": 0.5})
    gold = pd.DataFrame(
        [(task, "floor", label) for task, label in GOLD.items()]
        + [(f"c{n}", "size", ("low", "high")[n % 2]) for n in range(6)]
        + [(f"c{n}", "dog", ("yes", "no")[n % 2]) for n in range(6)],
        columns=["task", "question", "label"],
    )
    items = pd.DataFrame({"task": [*GOLD, "t"], "text": "x"})
    study = Study.create(questions={"floor": PAPER, "size": slider, **tags}, items=items, gold=gold)
    stated = {"design": slider, "question": "size", "p_low": 0.6, "p_high": 0.4}
    answers = pd.concat(
        [
            sitting("USD:3", {"c0": CARPET}, {"c1": CARPET, "c2": CARPET}, question="floor"),
            sitting("USD:3", {"c1": "low"}, {"c0": "low", "c2": "low"}, **stated),
            sitting("USD:3", {"c2": "yes"}, {"c0": "yes", "c1": "no"}, design=tags["dog"], question="dog"),
        ]
    )
    assert pay(answers, study, out="bonuses.csv").total_cents == 2 + 6 + tags["dog"].pay_for("yes", "yes")  # 6.4¢
    pay(answers, study, mark_paid=True)
    assert pay(answers, study).total_cents == 0


def test_many_labels_are_paid_with_gold_of_only_some():
    design = optimize([f"breed {n}" for n in range(300)])
    gold = {f"t{n}": f"breed {n}" for n in range(20)}
    says = {choice.label: choice.id for choice in design.choices}
    answers = sitting("USD:3", {"t0": says["breed 0"], "t1": says["breed 299"]}, design=design)
    with warnings.catch_warnings(action="error"):
        assert pay(answers, design, gold=gold).total_cents == design.flat_bonus
