import numpy as np
import pandas as pd
import pytest

from crowdui import CrowdUIError, aggregate, optimize, read_answers, simulate

TWO = {"carpet": 0.8, "granite": 0.2}
THREE = {"a": 0.7, "b": 0.2, "c": 0.1}


@pytest.fixture(scope="module")
def design():
    return optimize(TWO, noise=0.7, thresholds=0.75)


def shares_by_truth(answers, truth):
    """[choice, label]: how often each choice was given."""
    return pd.crosstab(answers["label"], answers["task"].map(truth.set_index("task")["label"]), normalize="columns")


@pytest.mark.parametrize(
    ("prior", "options"),
    [
        (TWO, {"family": "plain"}),
        (TWO, {"thresholds": 0.8}),
        (TWO, {"thresholds": 0.8, "at_least": True}),
        (TWO, {"choices": 4}),
        (TWO, {"family": "full"}),
        (TWO, {"confidence": [0.6, 0.9], "rule": "multiplicative"}),
        (THREE, {"shadow": [0.7, 0.2, 0.1]}),
        (THREE, {"family": "cant-tell"}),
        (THREE, {"family": "full"}),
        (["low", "mid", "high"], {"ordered": True}),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:The method map does not match")
def test_simulated_error_agrees_with_predicted_error(prior, options):
    design, items = optimize(prior, noise=0.7, workers=5, **options), 12_000
    answers, truth = simulate(design, items=items)
    accuracy = aggregate(answers, design, method="map").score(truth).accuracy
    assert accuracy == pytest.approx(
        design.accuracy, abs=3.5 * np.sqrt(design.accuracy * (1 - design.accuracy) / items)
    )


def test_items_get_distinct_workers_with_even_loads(design):
    answers, _ = simulate(design, items=200, workers=5, pool=20)
    assert (answers.groupby("task")["worker"].nunique() == 5).all()
    assert answers["worker"].value_counts().tolist() == [50] * 20


def test_each_worker_keeps_her_own_number_of_samples():
    design = optimize(["a", "b"], noise=0.7, samples={1: 0.5, 21: 0.5}, family="plain")
    answers, truth = simulate(design, items=1000, workers=10, pool=10)
    right = answers["label"] == answers["task"].map(truth.set_index("task")["label"])
    assert sorted(right.groupby(answers["worker"]).mean()) == pytest.approx([0.65] * 5 + [0.92] * 5, abs=0.05)


def test_workers_hold_the_told_prior_while_items_follow_the_true_one(design):
    answers, truth = simulate(design, items=6000, prior={"granite": 0.7, "carpet": 0.3}, noise=0.5, samples=3)
    assert (truth["label"] == "granite").mean() == pytest.approx(0.7, abs=0.02)
    # Three samples, each 75% right: her belief is over 75% carpet when at least two say carpet.
    assert shares_by_truth(answers, truth).loc["over-75"].tolist() == pytest.approx([27 / 32, 5 / 32], abs=0.01)


def test_spammers_ignore_the_item_and_half_never_vary(design):
    answers, truth = simulate(design, items=4000, workers=10, pool=10, spammers=1)
    shares = shares_by_truth(answers, truth)
    assert shares["carpet"].tolist() == pytest.approx(shares["granite"].tolist(), abs=0.02)
    assert (answers.groupby("worker")["label"].nunique() == 1).sum() == 5


def test_bias_makes_workers_differ(design):
    def spread(bias):
        answers, _ = simulate(design, items=500, pool=30, samples=4, bias=bias)
        return (answers["label"] == "over-75").groupby(answers["worker"]).mean().std()

    assert spread(1) > 3 * spread(0)


def test_ordinal_ratings_miss_by_little_more_often_than_by_much():
    design = optimize(list("01234"), noise=0.7, ordered=True)
    answers, _ = simulate(design, items=dict.fromkeys(range(2000), "0"), ordinal=True)
    counts = answers["label"].value_counts().sort_index()
    assert counts.is_monotonic_decreasing
    assert counts["1"] > 5 * counts["4"]


def test_a_slider_gives_whole_percents_that_read_back():
    design = optimize(THREE, noise=0.7, family="full")
    answers, _ = simulate(design, items=50, spammers=0.2)
    percents = 100 * read_answers(answers, design)[["p_a", "p_b", "p_c"]].to_numpy()
    assert percents == pytest.approx(percents.round())
    assert percents.sum(axis=1) == pytest.approx(100)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": 0}, "number of items"),
        ({"items": 10**8}, "number of items"),
        ({"pool": 3}, "size of the pool"),
        ({"seed": -1}, "seed"),
        ({"spammers": 20}, "spammers from 0 to 1"),
        ({"prior": {"carpet": 0.5, "marble": 0.5}}, "one share for each"),
        ({"prior": 0.5}, "one share for each"),
        ({"items": {"x": "marble"}}, "'marble' is not a label"),
        ({"items": {"x": "carpet"}, "prior": [0.5, 0.5]}, "not both"),
        ({"ordinal": True}, "ordered labels"),
    ],
)
def test_refusals(design, options, message):
    with pytest.raises(CrowdUIError, match=message):
        simulate(design, **{"items": 10, **options})


def test_the_command_repeats_for_a_seed_and_keeps_given_labels(cli, design, tmp_path):
    design.save("d.json")
    (tmp_path / "known.csv").write_text("task,label\n007,Granite\nNA,carpet\n")
    first, again, other = (cli("simulate", "d.json", "--items", 20, "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other
    cli("simulate", "d.json", "--true-labels", "known.csv", "--out", "a.csv", "--truth", "t.csv")
    assert (tmp_path / "t.csv").read_text() == "task,label\n007,granite\nNA,carpet\n"
    assert read_answers("a.csv", design)["task"].tolist() == ["007"] * 9 + ["NA"] * 9
    assert "replace" in cli("simulate", "d.json", "--out", "d.json", ok=False).stderr


def test_a_series_gives_the_true_prior_by_its_labels():
    _, truth = simulate(optimize(["a", "b"]), items=200, prior=pd.Series({"b": 0.95, "a": 0.05}))
    assert (truth["label"] == "b").mean() > 0.85
