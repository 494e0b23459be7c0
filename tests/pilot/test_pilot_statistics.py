"""Are the report's figures right, and wrong no more often than it says? `benchmarks/pilot.py` tries many more."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pilot_worlds import PRIOR, World, plain, threshold
from scipy.stats import binom, chi2_contingency

import crowdui
from crowdui.pilot.share_test import holm

TRIALS = 60
MOST_MISSES = binom.ppf(0.99, TRIALS, 0.05)
UNEVEN = World(skill_spread=0.8, lean=1, spammers=0.25)


@pytest.mark.parametrize("sizes", [{"workers": 12, "pool": 12}, {"workers": 3, "pool": (6, 30)}])
@pytest.mark.slow
def test_arms_that_are_the_same_seldom_differ_or_win_though_their_workers_do(sizes):
    design, rng = plain(workers=3), np.random.default_rng(0)
    true_error, counts = UNEVEN.error(design, 0.5, 3), np.zeros(4)
    for _ in range(TRIALS):
        answers, truth = UNEVEN.pilot({"a": (design, 0.5), "b": (design, 0.5)}, rng, items=40, **sizes)
        report = crowdui.report(answers, design, truth=truth)
        _, low, high = report._findings.own_points["a"].observed
        by_answer = chi2_contingency(pd.crosstab(answers["arm"], answers["label"])).pvalue
        counts += (
            report.tests["p"][0] < 0.05,
            report.winner is not None,
            not low <= true_error <= high,
            by_answer < 0.05,
        )
    assert counts[:3].max() <= MOST_MISSES < counts[3]


@pytest.mark.slow
def test_the_interval_for_a_gap_covers_it_with_few_items_that_differ():
    world, rng = World(item_spread=0.9), np.random.default_rng(0)
    arms = {"plain": (plain(workers=5), 1.2), "cut": (threshold(workers=5), 0.2)}
    true_lead, misses = world.error(*arms["plain"], 5) - world.error(*arms["cut"], 5), 0
    for _ in range(TRIALS):
        answers, truth = world.pilot(arms, rng, items=20, workers=20, pool=20)
        gap = crowdui.report(answers, {name: arm[0] for name, arm in arms.items()}, truth=truth).gaps.iloc[0]
        misses += not gap["low"] <= (true_lead if gap["better"] == "cut" else -true_lead) <= gap["high"]
    assert misses <= MOST_MISSES


def test_resampled_error_is_the_mean_over_every_set_of_workers():
    design = threshold(workers=3)
    answers, truth = World().pilot({"a": (design, 0.2)}, np.random.default_rng(1), items=10, workers=6, pool=6)
    errors = crowdui.report(answers, design, truth=truth).errors.set_index(["method", "workers"])["observed"]
    for name, method, size in (("MAP", "map", 2), ("MAP", "map", 6), ("heuristic", "heuristic", 3)):
        teams = combinations(answers["worker"].unique(), size)
        results = [crowdui.aggregate(answers[answers["worker"].isin(team)], design, method=method) for team in teams]
        exact = np.mean([1 - result.score(truth).accuracy for result in results])
        assert errors[name, size] == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize(
    ("items", "workers", "outcome", "words"),
    [
        (400, 80, "winner", "“What is the chance that this is carpet rather than granite?” wins"),
        (20, 200, "too small", "these 20 items the lead is real"),
        (20, 10, "too small", "Luck alone"),
        (400, 3, "too small", "between people"),
    ],
)
def test_a_better_question_wins_only_in_a_pilot_large_enough(items, workers, outcome, words):
    arms = crowdui.match_bonuses(threshold(noise=0.7))
    answers, truth = crowdui.simulate_pilot(arms, items=items, workers=workers)
    report = crowdui.report(answers, arms, truth=truth)
    assert report.outcome == outcome and words in report.recommendation


def test_a_large_pilot_can_show_that_arms_are_alike():
    arms = {"a": plain(noise=0.2), "b": plain(noise=0.2)}
    answers, truth = crowdui.simulate_pilot(arms, items=400, workers=9, pool=45)
    assert crowdui.report(answers, arms, truth=truth).outcome == "alike"


def test_no_arm_wins_because_the_others_model_is_wrong():
    arms = {"plain": plain(noise=0.7), "cut": threshold(noise=0.7)}
    world = World(skill_spread=0, lean=0, spammers=0, item_spread=0)
    cuts = {"plain": (arms["plain"], 0), "cut": (arms["cut"], 0.5)}
    answers, truth = world.pilot(cuts, np.random.default_rng(0), items=200, workers=20, pool=60)
    report = crowdui.report(answers, arms, truth=truth)
    assert (report.gaps["better"][0], report.outcome, report.winner) == ("cut", "depends", None)


def test_arms_that_saw_other_items_more_do_not_differ_for_that():
    """Every worker is right. One arm gave most of its answers to carpet, and the other to granite."""
    rows = [
        (f"{label}{item}", f"{arm}{worker}", label, arm)
        for arm, usual in zip("ab", PRIOR, strict=True)
        for label in PRIOR
        for item in range(5)
        for worker in range(20 if label == usual else 3)
    ]
    assert crowdui.report(pd.DataFrame(rows, columns=["task", "worker", "label", "arm"]), plain()).tests["p"][0] == 1


def test_enriched_gold_is_weighted_to_the_prior_and_truth_that_refutes_it_is_not():
    labels = {f"t{n}": list(PRIOR)[n % 2] for n in range(100)}
    answers = pd.DataFrame([(task, worker, "carpet") for task in labels for worker in "xy"])
    answers.columns = ["task", "worker", "label"]
    assert crowdui.report(answers, plain(), gold=labels).errors["observed"][0] == pytest.approx(0.2)
    refuted = crowdui.report(answers, plain(), truth=labels)
    assert refuted.errors["observed"][0] == pytest.approx(0.5) and "do not follow the prior" in refuted.summary()


def test_no_arm_wins_on_known_items_that_lack_a_label():
    arms = {"plain": plain(), "cut": threshold()}
    answers, truth = crowdui.simulate_pilot(arms, items=200, workers=30)
    report = crowdui.report(answers, arms, gold=truth[truth["label"] == "carpet"])
    assert report.outcome == "too small" and "known to be 'granite'" in report.summary()


def test_with_costs_the_arms_are_compared_on_what_mistakes_cost():
    arms = {"plain": plain(), "cut": threshold(costs={"granite": 10})}
    answers, truth = crowdui.simulate_pilot(arms, items=1000, workers=5, pool=100)
    report = crowdui.report(answers, arms, truth=truth)
    seen = report.errors.dropna()
    assert (
        np.allclose(seen["observed"], seen["predicted"], atol=0.02) and "Mistakes are weighted by cost" in report.html
    )


def test_holm_leaves_out_pairs_that_have_no_test():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03])) == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)
