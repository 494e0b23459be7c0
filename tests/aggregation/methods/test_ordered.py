"""Ordered labels: the ordinal model, the Olympic judge and the blend."""

import math

import numpy as np
import pandas as pd
import pytest
from crowd_frames import frame
from encoded import read_votes

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, aggregate
from crowdui.aggregation.methods import ordinal

LEVELS = ["low", "mid", "high", "top"]
EVEN = np.full(4, 0.25)


def chances(level, sharpness, thresholds):
    weights = [math.exp(sum(sharpness * (level - tau) for tau in thresholds[:rating]) - 50) for rating in range(4)]
    return np.array(weights) / sum(weights)


@pytest.fixture(scope="module")
def world():
    """Ratings drawn from the model, one at a time, and the parameters behind them."""
    rng = np.random.default_rng(0)
    tau, log_lambda = rng.normal([0.5, 1.5, 2.5], 0.7, (25, 3)), rng.normal(0, 0.7, 25)
    truth, log_alpha = rng.integers(4, size=600), rng.normal(0.7, 0.7, 600)
    rows = [
        (
            task,
            worker,
            rng.choice(LEVELS, p=chances(truth[task], math.exp(log_alpha[task] + log_lambda[worker]), tau[worker])),
        )
        for task in range(600)
        for worker in rng.choice(25, 8, replace=False)
    ]
    answers = pd.DataFrame(rows, columns=["task", "worker", "label"])
    return answers, pd.Series(np.array(LEVELS)[truth]), tau, log_lambda, log_alpha


def rated(answers, **options):
    return read_votes(answers, order=LEVELS, **options).arms[0].votes.as_ratings()


def test_ordinal_recovers_the_parameters_it_was_simulated_from(world):
    answers, _, tau, log_lambda, log_alpha = world
    fit = ordinal.fit_ordinal(rated(answers), EVEN)
    assert np.abs(fit.raters.tau - tau).mean() < 0.2
    assert fit.raters.gamma == pytest.approx(tau.mean(axis=0), abs=0.2)
    assert np.corrcoef(fit.raters.log_lambda, log_lambda)[0, 1] > 0.9
    assert fit.raters.kappa + fit.raters.rho == pytest.approx(log_alpha.mean() + log_lambda.mean(), abs=0.3)
    assert np.corrcoef(fit.log_alpha, log_alpha)[0, 1] > 0.4


@pytest.mark.parametrize("with_lambda", [True, False])
def test_the_objective_never_falls_and_the_posterior_matches_a_plain_sum(world, with_lambda):
    votes = rated(world[0].head(160), gold=world[1][:5])
    fit = ordinal.fit_ordinal(votes, EVEN, with_lambda=with_lambda)
    raters, rows = fit.raters, np.flatnonzero(votes.task == 7)
    assert (np.diff(fit.objective) > -1e-9).all()
    assert raters.log_lambda.any() == with_lambda

    def likelihood(level, clarity):
        sharpness = np.exp(raters.kappa + clarity + raters.log_lambda)
        each = zip(votes.worker[rows], votes.choice[rows], strict=True)
        return math.prod(chances(level, sharpness[worker], raters.tau[worker])[rating] for worker, rating in each)

    sums = np.array([sum(math.exp(-(u**2) / 2) * likelihood(z, u) for u in ordinal.CLARITY) for z in range(4)])
    assert np.exp(fit.logs[7]) / np.exp(fit.logs[7]).sum() == pytest.approx(sums / sums.sum())


def test_the_models_beat_the_judge(world):
    answers, truth = world[:2]
    error = {
        method: aggregate(answers, order=LEVELS, method=method).score(truth).mean_absolute_error
        for method in ("auto", "ordinal", "ordinal-no-lambda", "olympic")
    }
    assert max(error["auto"], error["ordinal"], error["ordinal-no-lambda"]) < 0.7 * error["olympic"]


def test_clamping_to_gold_corrects_a_crowd_that_rates_too_high():
    truth = pd.Series(np.arange(120) % 3)
    answers = pd.DataFrame([(task, w, level + 1) for task, level in truth.items() for w in range(3)])
    answers.columns = ["task", "worker", "label"]
    result = aggregate(answers, order=range(4), method="ordinal", gold=truth[:45])
    assert result.labels["confidence"][:45].eq(1).all()
    assert result.score(truth).accuracy == 1


def test_the_judge_drops_the_extremes_and_rounds_halves_up():
    answers = frame(t1="low low mid top top", t2="low mid high top", t3="low top top", t4="low high")
    with pytest.warns(CrowdUIWarning, match="1 of the tasks have fewer than three"):
        labels = aggregate(answers, order="low,mid,high,top", method="olympic").labels
    assert labels["label"].tolist() == ["mid", "high", "top", "mid"]
    assert list(labels.columns[3:]) == [f"p_{level}" for level in LEVELS]


def test_a_design_gives_the_order_and_the_blend():
    design = crowdui.optimize(LEVELS, noise=0.6, ordered=True)
    answers, truth = crowdui.simulate(design, items=200, ordinal=True)
    result = aggregate(answers, design)
    assert (result.method, result.order) == ("blend", tuple(LEVELS))
    assert result.score(truth).mean_absolute_error < 0.2


def test_an_order_can_rearrange_a_designs_labels(world):
    design = crowdui.optimize(sorted(LEVELS), noise=0.6, family="plain")
    answers = world[0].head(400)
    shuffled, direct = (aggregate(answers, one, order=LEVELS, method="ordinal").posterior for one in (design, None))
    pd.testing.assert_frame_equal(shuffled[LEVELS], direct)


@pytest.mark.parametrize(
    ("order", "message"),
    [("low,mid", "'w1' answered 'high' to 't1'"), ("low,high,LOW", "each once"), ({"low", "high"}, "as a list")],
)
def test_a_bad_order_is_refused(order, message):
    with pytest.raises(CrowdUIError, match=message):
        aggregate(frame(t1="low high"), order=order)


def test_past_its_limit_ordinal_refuses_and_auto_does_without_it(monkeypatch):
    monkeypatch.setattr(ordinal, "MAX_CELLS", 70)
    answers = frame(t1="low low mid", t2="top top high")
    with pytest.raises(CrowdUIError, match="at most 10 workers × levels²"):
        aggregate(answers, order=LEVELS, method="ordinal")
    assert aggregate(answers, order=LEVELS).labels["label"].tolist() == ["low", "top"]


@pytest.mark.parametrize("prior", [[0.1, 0.2, 0.4, 0.2, 0.1], [0.4, 0.1, 0.05, 0.1, 0.35]])
def test_auto_uses_the_order_only_for_raters_who_do(prior):
    design = crowdui.optimize(dict(enumerate(prior)), noise=0.7, ordered=True, workers=7)
    answers, truth = crowdui.simulate(design, items=600)
    with pytest.warns(CrowdUIWarning, match="does not match"):
        exact = aggregate(answers, design, method="map").score(truth).accuracy
    assert aggregate(answers, design).score(truth).accuracy > exact - 0.01
    assert aggregate(crowdui.simulate(design, items=300, ordinal=True)[0], design).method == "blend"
