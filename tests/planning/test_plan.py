from dataclasses import replace

import pandas as pd
import pytest
from hit_layout import deal_hits

from crowdui import CrowdUIError, CrowdUIWarning, Design, Study, optimize, plan

PRIOR = {"carpet": 0.8, "granite": 0.2}


@pytest.fixture(scope="module")
def design():
    return optimize(PRIOR, noise=0.7, thresholds=0.75, max_bonus=18)  # 6¢ for carpet and 18¢ for granite


def test_costs_and_wages_add_up_by_hand(design):
    terms = {"base_pay": 100, "gold_share": 0.25, "seconds": 12, "extra_time": 0.2, "fee": "20%"}
    offer = plan(design, items=150, accuracy=0.93, keep_question=True, **terms).best
    (carpet_right, _), (_, granite_right) = design.likelihood()
    bonus = 5 * (0.8 * carpet_right * 6 + 0.2 * granite_right * 18)
    assert (offer.design.workers, offer.sittings) == (9, 90)
    assert offer.expected_cost == pytest.approx(90 * (120 + bonus) * 1.2)
    assert offer.worst_cost == pytest.approx(90 * (120 + 4 * 6 + 18) * 1.2)
    assert offer.sitting.base_wage == pytest.approx(1200)  # 120¢ for six minutes
    assert offer.sitting.wage == pytest.approx(10 * (120 + bonus))


@pytest.mark.parametrize("gold_share", [0.05, 0.15, 0.35])
def test_the_worst_case_is_the_dearest_hit_that_build_deals(design, gold_share):
    found = plan(design, items=900, accuracy=0.9, keep_question=True, gold_share=gold_share)
    items = pd.DataFrame({"task": range(920), "text": "x"})
    gold = {task: "carpet" if task % 2 else "granite" for task in range(20)}
    study = Study.create(found.design, items, gold, **found.settings)
    hits = deal_hits(study, "main")
    top = {"carpet": 6, "granite": 18}
    assert len(hits) * study.answers_per_item == found.best.sittings
    assert max(sum(top.get(study.gold.get(task), 0) for task in hit) for hit in hits) == found.best.sitting.top_bonus


def test_a_target_takes_the_fewest_workers_and_costs_less_than_the_plain_question(design):
    found = plan(design, items=2000, accuracy=0.95)
    assert found.plain.design.workers == 24
    assert found.best.expected_cost < 0.65 * found.plain.expected_cost
    for offer in (found.best, found.plain, *found.others):
        assert replace(offer.design, workers=offer.design.workers - 1).accuracy < 0.95 <= offer.design.accuracy
        assert found.best.expected_cost <= 1.02 * offer.expected_cost
    assert found.plain.sitting.expected_bonus <= found.best.sitting.expected_bonus


@pytest.mark.parametrize("budget_for", ["worst", "expected"])
def test_a_budget_is_kept_and_used(design, budget_for):
    found = plan(design, items=2000, budget=1500, budget_for=budget_for)
    cost, workers = getattr(found.best, f"{budget_for}_cost"), found.design.workers
    assert cost <= 150_000 < cost * (workers + 1) / workers
    assert found.design.accuracy > found.plain.design.accuracy + 0.03


def test_a_large_budget_is_not_spent_on_nothing(design):
    found = plan(design, items=100, budget=10**6, keep_question=True)
    assert replace(design, workers=found.design.workers - 1).accuracy < 0.999 <= found.design.accuracy


def test_the_plain_question_wins_when_richer_ones_are_slow(design):
    assert plan(design, items=500, accuracy=0.9, extra_time=4).design.family == "plain"


def test_the_cost_of_mistakes_steers_a_budget():
    found = plan(optimize(PRIOR, noise=0.7, costs={"granite": 10}), items=500, budget=300)
    assert found.design.forecast.recall[1] > found.design.forecast.recall[0]
    assert "Cost of mistakes" in found.summary()


def test_gold_is_the_least_that_makes_looking_pay(design):
    sitting = plan(design.scaled(4), items=100, accuracy=0.9, keep_question=True, base_pay=100).best.sitting
    gain = (sitting.expected_bonus - sitting.guess_bonus) / sitting.gold
    assert gain * (sitting.gold - 1) < sitting.base_pay / 10 <= gain * sitting.gold


def test_pay_under_the_minimum_draws_a_warning_with_the_remedy(design):
    terms = {"items": 100, "accuracy": 0.9, "keep_question": True, "currency": "GBP"}
    with pytest.warns(CrowdUIWarning, match="under the minimum of £6.00.*`base_pay` to 40 "):
        plan(design, base_pay=39, **terms)
    assert not list(plan(design, base_pay=40, **terms).cautions())


@pytest.mark.parametrize(
    "options", [{"family": "full"}, {"ordered": True}, {"confidence": 0.75, "rule": "multiplicative"}]
)
def test_any_kind_of_design_can_be_kept(options):
    design = optimize({"<a>": 0.6, "b": 0.4}, noise=0.6, **options)
    found = plan(design, items=100, accuracy=0.9, keep_question=True)
    assert found.design.fingerprint == design.fingerprint
    assert found.best.expected_cost < found.best.worst_cost
    assert "<a>" not in found._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "`budget`"),
        ({"budget": 1}, "over the budget"),
        ({"budget": 200, "accuracy": 0.99}, "No question reaches 99% with this budget"),
        ({"accuracy": 95}, "accuracy"),
        ({"budget": 500, "fee": 20}, "fee"),
        ({"budget": 500, "base_pay": 0.5}, "in cents"),
        ({"budget": 500, "platform": "connect", "currency": "GBP"}, "pays in USD"),
    ],
)
def test_refusals(design, options, message):
    with pytest.raises(CrowdUIError, match=message):
        plan(design, items=1000, keep_question=True, **options)


def test_the_command_takes_a_description_or_a_design(cli):
    goal = ("--items", 500, "--accuracy", "90%", "--academic")
    text = cli("plan", "--labels", "a,b", "--prior", "0.8,0.2", "--choices", 2, *goal, "--out", "d.json").stdout
    assert "33.3%" in text
    assert f"answers_per_item = {Design.load('d.json').workers}" in text
    assert cli("plan", "d.json", "--keep-question", *goal).stdout == text
    assert "Drop --noise" in cli("plan", "d.json", "--noise", 0.5, *goal, ok=False).stderr
