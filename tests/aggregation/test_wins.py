"""Win rates for pairs, their intervals, and the lean toward a side."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from page_studies import pair_study
from scipy import integrate, stats
from scipy.special import expit

import crowdui
from crowdui import CrowdUIError
from crowdui.aggregation.pairs.preference import Preference

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")

PAIR = crowdui.optimize(["A", "B"], pair=("A", "B"), worker_accuracy=0.85, family="plain", workers=3)


def wins(answers, design=None, **options):
    return crowdui.aggregate(answers, design, method="majority", **options).wins


def rate_of(found, system="A"):
    return found.rates.set_index("system").loc[system]


def arena(strengths, items, *, answers=3, lean=0.0, seed=0):
    """Pairs from elsewhere: each item shows two systems in a fixed order, and some items are close."""
    rng, rows = np.random.default_rng(seed), []
    for item in range(items):
        left, right = rng.choice(list(strengths), 2, replace=False)
        chance = expit(2 * rng.normal(strengths[left] - strengths[right]))
        for judge in rng.choice(40, answers, replace=False):
            first = rng.random() < lean or rng.random() < chance
            rows.append((item, f"j{judge}", left, right, "model_a" if first else "model_b"))
    return pd.DataFrame(rows, columns=["question_id", "judge", "model_a", "model_b", "label"])


def test_the_likelihood_is_the_integral_over_an_items_strength():
    model = Preference(np.array([0.3, np.log(3), np.log(0.4), 0.5, -2, -3, -1]), undecided=True)
    slips = np.exp([0, -2, -3, -1]) / np.exp([0, -2, -3, -1]).sum()

    def shown_first(strength):
        loss, win = expit(-3 * strength - 0.5 - 1.2), expit(3 * strength + 0.5 - 1.2)
        return slips[0] * np.array([loss, 1 - loss - win, win]) + slips[1:]

    def density(strength):  # two wins when shown first, and a tie and a loss when shown second
        second = shown_first(-strength)[::-1]
        return shown_first(strength)[2] ** 2 * second[1] * second[0] * stats.norm.pdf(strength, 0.3)

    found = model.log_likelihood(np.array([[1, 1, 0, 0, 0, 0, 0, 0, 2]]), model.weights(np.array([0.3])))
    assert np.exp(found.item()) == pytest.approx(integrate.quad(density, -8, 8)[0], rel=0.002)


@pytest.mark.parametrize("lean", [0.4, -0.4])
def test_a_lean_is_measured_and_leaves_the_win_rate_where_it_was(lean):
    answers, truth = crowdui.simulate(PAIR, items=4000, prior=[0.7, 0.3], lean=lean, seed=1)
    found, true = wins(answers, PAIR), (truth["label"] == "A").mean()
    assert found.lean.value == pytest.approx(0.5 + lean / 2, abs=0.015)
    assert f"lean to the {'left' if lean > 0 else 'right'}" in found.summary()
    assert rate_of(found).win_rate == pytest.approx(true, abs=0.03)
    assert rate_of(found).answer_share < true - 0.1


@pytest.mark.slow
@pytest.mark.parametrize("true", [0.5, 0.7])
def test_a_crowd_that_leans_left_gives_an_unbiased_win_rate_with_intervals_that_cover(true):
    draws = (crowdui.simulate(PAIR, items=400, prior=[true, 1 - true], lean=0.3, seed=seed)[0] for seed in range(60))
    rates = pd.DataFrame([rate_of(wins(answers, PAIR)) for answers in draws])
    assert rates["win_rate"].mean() == pytest.approx(true, abs=0.012)
    assert ((rates["low"] <= true) & (true <= rates["high"])).mean() >= 0.9
    assert (rates["high"] - rates["low"]).mean() < 0.16


def test_systems_are_rated_from_pairs_that_were_collected_elsewhere(cli):
    strengths = {"big": 0.8, "mid": 0.3, "small": 0.0}
    arena(strengths, 1500, lean=0.25).to_csv("arena.csv", index=False)
    said = cli("aggregate", "arena.csv", "--pair", "model_a,model_b", "--wins-out", "wins.csv", "--out", "labels.csv")
    rates = pd.read_csv("wins.csv").set_index("system")
    assert list(rates.index) == list(strengths) and "lean to the left" in said.stdout
    for system, own in strengths.items():
        true = np.mean([stats.norm.cdf(own - other) for name, other in strengths.items() if name != system])
        assert rates["low"][system] < true < rates["high"][system] < rates["low"][system] + 0.12


def test_the_order_in_which_the_pair_and_its_systems_are_named_does_not_matter():
    answers = arena({"big": 1, "small": 0}, 60)
    usual = wins(answers, pair="model_a,model_b").rates
    turned = wins(answers, pair="model_b,model_a", systems="model_b,model_a").rates
    assert usual["system"].tolist() == ["big", "small"] and usual["win_rate"].sum() == pytest.approx(1)
    pd.testing.assert_frame_equal(usual, turned, atol=0.005)


def test_with_one_answer_an_item_the_rate_is_a_count_in_which_a_tie_is_half():
    labels = ["A"] * 30 + ["tie"] * 10 + ["B"] * 10
    found = wins(pd.DataFrame({"task": range(50), "worker": range(50), "label": labels}), pair=("A", "B"))
    assert not found.by_item and found.lean is None and rate_of(found).win_rate == pytest.approx(0.7)
    assert "hardly ever swapped" in found.summary()


def test_a_scale_counts_for_the_side_that_it_leans_to():
    scale = ["A much", "A", "even", "B", "B much"]
    answers = pd.DataFrame({"task": range(10), "worker": "w", "label": [*scale, *["A much"] * 5]})
    assert rate_of(wins(answers, pair=("A", "B"), order=scale)).win_rate == pytest.approx(0.75)


def test_an_even_split_goes_to_either_side():
    answers = pd.DataFrame([(n, worker, label) for n in range(400) for worker, label in ("xA", "yB")])
    answers.columns = ["task", "worker", "label"]
    for options in ({"design": PAIR, "method": "map"}, {"pair": ("A", "B"), "method": "majority"}):
        assert (crowdui.aggregate(answers, **options).labels["label"] == "A").mean() == pytest.approx(0.5, abs=0.06)


def test_a_study_names_its_systems_and_its_gold_is_left_out(cli):
    study = pair_study(Path.cwd())[0]
    cli("simulate", study, "--lean", 0.2, "--workers", 3, "--out", "own.csv")
    cli("aggregate", "own.csv", "--study", study, "--wins-out", "wins.csv")
    assert pd.read_csv("wins.csv").set_index("system")["items"].to_dict() == {"alpha": 4, "beta": 4}
    others = crowdui.simulate(study, items=20)[0]
    assert set(crowdui.aggregate(others, study).wins.rates["system"]) == {"A (answer_a)", "B (answer_b)"}


def test_a_pair_that_the_answers_lack_or_an_id_of_several_pairs_is_refused():
    answers = arena({"big": 1, "mid": 0.5, "small": 0}, 20, answers=1)
    with pytest.raises(CrowdUIError, match="The labels are 'model_a', 'model_b'"):
        wins(answers, pair=("A", "B"))
    with pytest.raises(CrowdUIError, match="question_id,model_a,model_b"):
        wins(answers.assign(question_id=answers["question_id"] // 2, judge=range(20)), pair="model_a,model_b")


@pytest.mark.parametrize("name", ["rte", "bluebird", "zencrowd", "science"])
def test_three_real_answers_and_a_lean_still_cover_what_the_whole_crowd_says(data, name):
    answers = pd.read_csv(data / "crowd" / name / "labels.csv", usecols=["task", "worker", "label"])
    with_all = rate_of(wins(answers, pair=(1, 0)), "1").win_rate
    few, rng = answers.sample(frac=1, random_state=0).groupby("task").head(3), np.random.default_rng(0)
    swapped, by_side = rng.random((2, len(few))) < [[0.5], [0.3]]
    rate = rate_of(wins(few.assign(swapped=swapped, label=few["label"].mask(by_side, 1 - swapped)), pair=(1, 0)), "1")
    assert rate.low < with_all < rate.high
