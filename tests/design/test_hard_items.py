import brute_design as brute
import numpy as np
import pandas as pd
import pytest

from crowdui import CrowdUIError, optimize, simulate, simulate_pilot
from crowdui.design import accuracy
from crowdui.design.forecast import performance

CARPET = {"carpet": 0.8, "granite": 0.2}
THREE = {"a": 0.7, "b": 0.2, "c": 0.1}


@pytest.mark.parametrize(("prior", "family"), [(CARPET, "threshold"), (THREE, "plain"), (THREE, "cant-tell")])
def test_the_error_is_that_of_a_brute_force(prior, family):
    design = optimize(prior, noise=0.6, samples="1-3", hard_items=0.1, workers=4, family=family)
    assert 1 - design.accuracy == pytest.approx(brute.error_with_hard_items(design))


def test_noise_alone_is_the_papers_model_and_all_else_a_typical_crowd():
    paper, typical, default = optimize(CARPET, noise=0.7), optimize(CARPET, worker_accuracy=0.8), optimize(CARPET)
    assert [one.model.hard_items for one in (paper, typical, default)] == [0, 0.06, 0.09]
    assert "equally hard" in " ".join(paper.summary().split())
    text, (low, high) = " ".join(typical.summary().split()), typical.forecast.real_range
    assert "typical real crowd" in text
    assert f"{low:.1%} to {high:.1%}" in text
    assert low < 1 - typical.accuracy < high


def test_more_workers_approach_the_floor_and_never_pass_it():
    design = optimize(["a", "b"], worker_accuracy=0.75, hard_items=0.1)
    errors = [performance(design, workers).error for workers in (1, 9, 99, 999)]
    assert design.forecast.floor.error == pytest.approx(0.1)
    assert errors[0] == pytest.approx(0.25, abs=1e-3)
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] == pytest.approx(0.1, abs=1e-3)


def test_a_sampled_forecast_agrees_with_the_exact_one(monkeypatch):
    design = optimize(THREE, workers=5, family="plain")
    exact = performance(design), design.forecast.ceiling
    monkeypatch.setattr(accuracy, "EXACT_ENTRIES", 0)
    estimates = performance(design), accuracy.Setting(design.prior, 5).ceiling(design.model)
    for known, estimate in zip(exact, estimates, strict=True):
        assert known.stderr == 0 < estimate.stderr
        assert estimate.error == pytest.approx(known.error, abs=4 * estimate.stderr)


def test_simulated_workers_err_as_forecast():
    design = optimize(THREE, family="plain")
    answers, truth = simulate(design, items=20_000)
    counts = pd.crosstab(answers["task"], answers["label"]).to_numpy()
    wrong = np.array(design.labels)[counts.argmax(axis=1)] != truth["label"]
    assert wrong.mean() == pytest.approx(design.forecast.plain_majority.error, abs=0.008)


def test_a_pilots_arms_meet_the_same_hard_items():
    plain = optimize(["a", "b"], worker_accuracy=0.8, hard_items=0.15)
    answers, truth = simulate_pilot({"one": plain, "two": plain}, items=300, workers=60)
    right = answers["label"] == answers["task"].map(truth.set_index("task")["label"])
    assert right.groupby([answers["task"], answers["arm"]]).mean().unstack().corr().iloc[0, 1] > 0.9


def test_workers_cannot_be_righter_than_the_hard_items_allow():
    with pytest.raises(CrowdUIError, match="Lower `hard_items`"):
        optimize(CARPET, worker_accuracy=0.9, hard_items=0.2)
