"""People see only the items that models are unsure of. All the answers here are simulated."""

import tomllib
from functools import partial

import numpy as np
import pandas as pd
import pytest
from model_worlds import World

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, Study, aggregate, next_batch, plan
from crowdui.stopping.rule import Rule
from crowdui.stopping.triage import Population

pytestmark = pytest.mark.filterwarnings("ignore:Tied", "ignore:Looking earns")


@pytest.fixture(scope="module")
def world():
    return World(4000, share=0.05, skill=2.8)


@pytest.fixture(scope="module")
def gold(world):
    return world.truth[world.scores.nlargest(800, "p_toxic")["task"]].sample(120, random_state=0)


@pytest.fixture(scope="module")
def design():
    return crowdui.optimize({"ok": 0.95, "toxic": 0.05}, worker_accuracy=0.85)


@pytest.fixture(scope="module")
def planned(world, gold, design):
    return plan(design, models=world.scores, gold=gold, budget=60)


def test_answers_placed_by_the_models_beat_as_many_placed_at_random():
    world = World(3000, skill=2.5)
    pool, bought = world.answers(5), pd.Series(0, world.truth.index)
    turn, answers = pool.groupby("task").cumcount(), None
    for _ in range(5):
        batch = next_batch(answers, gold=world.gold, models=world.scores, budget=1000, max_per_item=5)
        assert len(batch) == 200
        bought[batch.items["task"]] += 1
        answers = pool[turn < pool["task"].map(bought)]
    assert batch.by_models > 1000
    assert not len(next_batch(answers, gold=world.gold, models=world.scores, budget=1000))
    placed, even = (aggregate(one, gold=world.gold, models=world.scores) for one in (answers, pool[turn == 0][-1000:]))
    assert world.error(placed.labels) < world.error(even.labels) - 0.015


def test_every_part_of_a_batch_holds_a_random_share_and_an_unchecked_model_settles_nothing():
    world = World(3000, skill=3)
    batch = next_batch(None, models=world.scores.assign(p_ok=1 - world.scores["p_toxic"]))
    assert (batch.settled, len(batch)) == (0, 3000)
    for size in (100, 400):
        assert 0.04 * size <= (batch.items["certainty"][:size] > 0.9).sum() <= 0.1 * size


def test_an_item_with_no_prediction_is_never_settled_by_the_mix_of_labels(world, gold, design):
    with pytest.warns(CrowdUIWarning, match="not true of the items"):
        batch = next_batch(None, design, world.items, gold=gold, models=world.scores[50:])
    assert set(world.truth.index[:50].difference(gold.index)) <= set(batch.items["task"])
    assert batch.by_models > 2000


def test_with_costs_the_most_useful_items_are_those_whose_label_could_change(world):
    batch = next_batch(None, gold=world.gold, models=world.scores, costs={"toxic": 20}, spend=1, price=0.01)
    assert 0.02 < world.scores.set_index("task")["p_toxic"][batch.items["task"]].median() < 0.15


def test_the_foreseen_error_matches_a_sum_over_every_answer():
    chances = np.repeat([[0.6, 0.4], [0.4, 0.6], [0.999, 0.001]], [300, 200, 500], axis=0)
    design = crowdui.optimize(["a", "b"], noise=0.4, samples=1, family="plain")
    alone, *_, end = Population.of(chances).foresee(design, Rule(0.99, 0, 1))
    wrong = design.likelihood()[1, 0]
    assert alone.performance.error == pytest.approx(0.5 * 0.4 + 0.5 * 0.001, abs=0.001)
    assert end.performance.error == pytest.approx(0.5 * wrong + 0.5 * 0.001, abs=0.003)
    assert end.answers == pytest.approx(500 * 10 / 9, abs=2)


def test_a_plan_under_one_answer_an_item_is_carried_out_as_foreseen(world, gold, planned, tmp_path, recwarn):
    best, told = planned.best, planned.design
    assert best.worst_cost <= 6000
    assert best.triage.asked < best.triage.answers < best.items / 3
    assert told.prior[1] > 0.15
    study = Study.create(told, world.items, gold, models=world.scores, **planned.settings)
    pool, _ = crowdui.simulate(told, items=world.truth.to_dict(), workers=9, pool=45)
    turn, bought, answers = pool.groupby("task").cumcount(), pd.Series(0, world.truth.index), None
    for _ in range(5):
        batch = next_batch(answers, study)
        bought[batch.items["task"]] += 1
        answers = pool[turn < pool["task"].map(bought)]
    assert not [one for one in recwarn if "not true of the items" in str(one.message)]
    assert bought.sum() == pytest.approx(best.triage.answers, rel=0.15)
    assert np.average(world.truth == "toxic", weights=bought) == pytest.approx(told.prior[1], abs=0.08)
    assert aggregate(answers, study).score(world.truth).accuracy == pytest.approx(best.performance.accuracy, abs=0.01)

    crowdui.build(batch.save(tmp_path / "batch"), out=tmp_path / "hit", platform="turkle")
    assert not [file for file in (tmp_path / "hit").rglob("*.*") if "certainty" in file.read_text("utf-8")]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Beside the models alone")
def test_a_plan_reaches_a_recall_and_more_money_buys_precision(world, gold, design):
    poor, rich = (plan(design, models=world.scores, gold=gold, budget=n, recall={"toxic": 0.9}) for n in (10, 300))
    assert min(poor.best.performance.recall[1], rich.best.performance.recall[1]) > 0.89
    assert rich.best.performance.precision[1] > poor.best.performance.precision[1] + 0.1
    assert "go to people" in rich.summary()


@pytest.fixture(scope="module")
def rare():
    """A model so weak that a recall of 90% turns on items of which very few are toxic."""
    world = World(4000, share=0.03, skill=2.2)
    gold = world.truth[world.scores.nlargest(800, "p_toxic")["task"]].sample(150, random_state=0)
    design = crowdui.optimize(["ok", "toxic"], worker_accuracy=0.85, family="plain")
    return partial(plan, design, models=world.scores, gold=gold, budget=120, recall={"toxic": 0.9})


def test_the_question_serves_the_recall_of_all_the_items_and_not_of_those_sent(rare):
    planned = rare()
    best = planned.best
    assert best.design.prior[1] <= 0.03
    assert best.design.recall == (0, 0.9)
    assert best.sitting.expected_bonus > 1.2 * best.sitting.guess_bonus
    assert best.performance.error < 0.85 * planned.models.alone.error
    assert planned.summary().count("2 choices") == 1


def test_a_plan_says_when_its_answers_add_little_to_the_models(rare):
    with pytest.warns(CrowdUIWarning, match=r"predicted to save only \d% of the mistakes"):
        rare(budget=10)


def test_the_printed_settings_can_be_pasted_into_a_study_file(planned):
    printed = planned.summary().split("beside its models:\n")[1].split("\n\n")[0]
    assert tomllib.loads(printed) == planned.settings


def test_a_plan_says_what_it_cannot_know_or_do(world, design):
    with pytest.warns(CrowdUIWarning, match="Nothing checks the models"):
        plan(design, models=world.scores, budget=50, keep_question=True)
    with pytest.raises(CrowdUIError, match="One sitting can cost"):
        plan(design, models=world.scores, budget=0.2)
    with pytest.raises(CrowdUIError, match="number of `items`"):
        plan(design, budget=50)


def test_workers_are_dealt_the_gold_that_is_like_their_work(world, gold, planned):
    doubt = world.scores.set_index("task")["p_toxic"].map(lambda p: min(p, 1 - p))
    known = pd.concat([gold, world.truth[doubt.nsmallest(50).index.difference(gold.index)]])
    dealt = next_batch(None, Study.create(planned.design, world.items, known, models=world.scores, **planned.settings))
    assert set(dealt.study.gold) < set(gold.index)
    easy = world.truth[doubt.sort_values().index].groupby(world.truth).head(20)
    with pytest.warns(CrowdUIWarning, match="may stand out as the easy ones"):
        next_batch(None, Study.create(planned.design, world.items, easy, models=world.scores, **planned.settings))
