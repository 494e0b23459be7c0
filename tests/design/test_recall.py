import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crowdui import CrowdUIError, aggregate, match_bonuses, optimize, report, simulate, simulate_pilot
from crowdui.design.recall import costs_for

TOXIC = {"ok": 0.97, "toxic": 0.03}


@given(seed=st.integers(0, 1000), goal=st.floats(0.05, 0.99))
def test_the_costs_flag_the_fewest_answers_that_reach_the_recall(seed, goal):
    joint = np.random.default_rng(seed).dirichlet(np.ones(12), 2).T * [0.8, 0.2]
    flagged = joint[:, 1] * (costs_for(joint, (0, goal)) or [[0, 1], [1, 0]])[1][0] > joint[:, 0]
    expected = joint[:, 1] > joint[:, 0]
    for row in np.argsort(joint[:, 0] / joint[:, 1]):
        expected[row] |= joint[expected, 1].sum() < goal * 0.2 - 1e-12
    assert (flagged == expected).all()


@pytest.mark.parametrize("method", ["map", "auto"])
def test_aggregation_finds_the_share_that_was_asked_for(method):
    design = optimize(TOXIC, worker_accuracy=0.85, workers=5, recall={"toxic": 0.9})
    answers, truth = simulate(design, items=20_000)
    found = aggregate(answers, design, method=method).score(truth).by_label.set_index("label").loc["toxic"]
    assert design.forecast.recall[1] >= 0.9 > optimize(TOXIC, worker_accuracy=0.85, workers=5).forecast.recall[1]
    assert found["recall"] == pytest.approx(0.9, abs=0.03)
    assert found["precision"] > design.forecast.precision[1] - 0.05


def test_a_few_tasks_are_labelled_by_the_designs_own_costs():
    design = optimize(TOXIC, worker_accuracy=0.85, workers=5, recall={"toxic": 0.9})
    assert aggregate(simulate(design, items=50)[0], design).costs == design.costs


def test_a_pilots_arms_are_pooled_though_each_needs_other_costs():
    arms = match_bonuses(optimize(TOXIC, worker_accuracy=0.85, workers=15, recall={"toxic": 0.8}))
    answers, truth = simulate_pilot(arms, items=3000, workers=5, pool=100)
    assert len({design.costs for design in arms.values()}) == 2
    assert aggregate(answers, arms).score(truth).by_label["recall"][1] > 0.75
    assert "toxic" in report(answers, arms, truth=truth).html


def test_goals_for_two_labels_are_both_reached():
    design = optimize({"a": 0.8, "b": 0.15, "c": 0.05}, workers=7, recall={"b": 0.85, "c": 0.85})
    assert min(design.forecast.recall[1:]) >= 0.85


def test_goals_that_cannot_all_be_reached_are_refused():
    with pytest.raises(CrowdUIError, match=r"not predicted to find 99% of ok and 99% of toxic"):
        optimize(TOXIC, workers=3, recall={"ok": 0.99, "toxic": 0.99})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recall": 0.9}, "must name its label"),
        ({"recall": {"rude": 0.9}}, "'rude', which is not a label"),
        ({"recall": {"toxic": 90}}, "above 0 and below 1"),
        ({"recall": {"toxic": 0.9}, "costs": {"toxic": 5}}, "Give one of the two"),
    ],
)
def test_a_bad_goal_is_refused(options, message):
    with pytest.raises(CrowdUIError, match=message):
        optimize(TOXIC, **options)
