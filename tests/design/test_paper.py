"""The paper's synthetic claims, and the figures with which docs/paper.md qualifies them."""

import numpy as np
import pytest

from crowdui import optimize
from crowdui.design.forecast import performance

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
EVEN = (1 / 3,) * 3


def design(prior, **options):
    return optimize(dict(zip("abc", prior, strict=False)), **{"noise": 0.7, "max_bonus": 100, **options})


def error(prior, **options):
    return 1 - design(prior, **options).accuracy


def best_cut(prior, workers):
    return design((prior, 1 - prior), noise=0.85, samples="1-20", workers=workers, family="threshold").thresholds[0]


@pytest.mark.parametrize("prior", [0.7, 0.8, 0.9])
def test_the_best_threshold_drifts_from_a_half_to_the_prior(prior):
    assert best_cut(prior, 1) == 0.5
    assert best_cut(prior, 51) == pytest.approx(prior, abs=0.06)


def test_but_the_drift_is_not_steady():
    assert best_cut(0.7, 3) < 0.64 < best_cut(0.7, 2)


@pytest.mark.parametrize("prior", [(0.7, 0.2, 0.1), (0.1, 0.45, 0.45)])
def test_the_best_shadow_point_leaves_uniform_for_the_prior(prior):
    def loss(point, workers):
        options = {"samples": "1-10", "workers": workers, "max_bonus": 1000}
        return error(prior, shadow=point, **options) - error(prior, family="shadow", **options)

    assert loss(EVEN, 1) <= 1e-9 < loss(prior, 1)
    assert loss(prior, 15) < 0.002 < loss(EVEN, 15)


def test_but_the_prior_itself_need_not_be_best_with_many_workers():
    options = {"samples": "1-10", "workers": 15, "max_bonus": 1000}
    errors = [error((0.5, 0.3, 0.2), shadow=point, **options) for point in ((0.5, 0.3, 0.2), (0.405, 0.4, 0.195))]
    assert errors == pytest.approx([0.0130, 0.0125], abs=5e-5)


def test_the_best_skip_threshold_falls_as_noise_rises():
    noises = (0.5, 0.6, 0.7, 0.8, 0.9)
    levels = [design(EVEN, noise=noise, samples="1-10", workers=5, family="skip").thresholds[0] for noise in noises]
    assert (np.diff(levels) < 0).all()


def test_the_best_shadow_point_changes_little_with_the_samples():
    prior = (0.7, 0.2, 0.1)
    points = [design(prior, samples=samples, family="shadow").shadow for samples in ("1-5", "1-10")]
    assert points[0] == pytest.approx(points[1], abs=0.1)


def test_but_a_skip_threshold_for_other_samples_can_cost_a_point():
    errors = [error(EVEN, noise=0.6, samples="1-5", workers=5, confidence=level) for level in (0.53, 0.64)]
    assert errors == pytest.approx([0.110, 0.123], abs=5e-4)
    options = {"noise": 0.6, "samples": "1-10", "workers": 5}
    assert error(EVEN, confidence=0.64, **options) == pytest.approx(error(EVEN, family="skip", **options))


def errors_by_method(prior):
    best = design((prior, 1 - prior), family="threshold")
    return 1 - best.accuracy, performance(best, method="heuristic").error, best.forecast.plain_majority.error


@pytest.mark.parametrize("prior", [0.6, 0.7, 0.8, 0.9])
def test_the_heuristic_is_nearly_map_and_both_beat_majority_vote(prior):
    with_map, heuristic, majority = errors_by_method(prior)
    assert with_map - 1e-12 <= heuristic <= with_map + 0.002
    assert heuristic < majority - 0.01


def test_but_the_lead_over_majority_vote_shrinks_again_with_skew():
    leads = [majority - with_map for with_map, _, majority in map(errors_by_method, (0.5, 0.66, 0.8, 0.96))]
    assert leads == pytest.approx([0, 0.198, 0.129, 0.016], abs=5e-4)
