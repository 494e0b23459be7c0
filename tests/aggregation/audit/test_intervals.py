"""The mathematics of a corrected share, against enumeration and textbook formulas."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from crowdui import Interval
from crowdui.aggregation.audit.intervals import Slope, corrected, fit_slope, part_of_sum, proportion, stands_for


def column(values):
    return np.asarray(values, float)[:, None]


def estimate(predicted, true, rows, slope=None):
    rows, everyone = list(rows), column(predicted)
    sample, weights = (everyone[rows], column(true)[rows]), np.ones(len(rows))
    fitted = fit_slope(*sample, weights) if slope is None else Slope(np.array([slope]), np.zeros((len(rows), 1)))
    return corrected(everyone, *sample, weights, fitted)


def test_over_every_possible_sample_the_estimate_and_its_variance_are_unbiased():
    predicted = [0.9, 0.6, 0.7, 0.2, 0.8, 0.5, 0.4, 0.55, 0.3, 0.65, 0.45, 0.35]
    true = [1, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0]
    found = [estimate(predicted, true, rows, slope=0.3) for rows in combinations(range(12), 4)]
    unclipped = [
        np.mean([true[at] - 0.3 * predicted[at] for at in rows]) + 0.3 * np.mean(predicted)
        for rows in combinations(range(12), 4)
    ]
    possible = [
        np.clip(one, got.found[0] / 12, (got.found[0] + 8) / 12) for one, got in zip(unclipped, found, strict=True)
    ]
    assert [one.value[0] for one in found] == pytest.approx(possible)
    assert np.mean(unclipped) == pytest.approx(0.5)
    assert np.mean([one.variance[0] for one in found]) == pytest.approx(np.var(unclipped))


def test_the_slope_is_that_of_least_squares_in_a_large_sample():
    rng = np.random.default_rng(0)
    predicted = rng.random(20_000)
    true = rng.random(20_000) < 0.1 + 0.6 * predicted
    slope = fit_slope(column(predicted), column(true), np.ones(20_000))
    assert slope.value[0] == pytest.approx(np.polyfit(predicted, true, 1)[0], abs=0.001)


@pytest.mark.parametrize("hits", [0, 1, 3, 10, 50])
def test_with_no_predictions_the_upper_end_is_near_wilsons(hits):
    wilson = stats.binomtest(hits, 100).proportion_ci(method="wilson")
    found = proportion(np.arange(100) < hits, np.ones(100), 10**6)
    assert found.value == pytest.approx(hits / 100, abs=1e-5)
    assert found.high == pytest.approx(wilson.high, abs=0.002)
    assert found.low <= wilson.low + 0.002


@pytest.mark.parametrize(
    "cells",  # of 10,000 tasks: said and true, said but false, missed
    [(300, 0, 0), (150, 0, 150), (300, 300, 0), (150, 150, 150), (30, 0, 270), (0, 300, 300), (2500, 400, 300)],
)
def test_the_exact_coverage_of_a_sample_of_fifty(cells):
    """Every table of counts that such a sample can give, with its hypergeometric chance."""
    sizes = [*cells, 10_000 - sum(cells)]
    predicted, true = np.repeat([1, 1, 0, 0], sizes), np.repeat([1, 0, 1, 0], sizes)
    starts, held = np.cumsum([0, *sizes[:-1]]), []
    tables = np.array([(*some, 50 - sum(some)) for some in product(range(26), range(10), range(10))])
    for counts, chance in zip(tables, stats.multivariate_hypergeom.pmf(tables, sizes, 50), strict=True):
        if chance > 2e-4:
            rows = np.concatenate([start + np.arange(count) for start, count in zip(starts, counts, strict=True)])
            _, low, high = estimate(predicted, true, rows).interval()
            held.append((low <= true.mean() <= high, chance))
    inside, chances = np.array(held).T
    assert chances.sum() > 0.97 and inside @ chances / chances.sum() > 0.93


def test_an_audit_of_every_task_is_exact():
    assert estimate([0.9, 0.8, 0.7, 0.2], [1, 0, 0, 0], range(4)).interval() == (0.25, 0.25, 0.25)


def test_weights_stand_for_all_the_tasks_and_each_for_itself_at_least():
    assert stands_for(np.array([1.0, 3.0]), 100) == pytest.approx([25, 75])
    assert stands_for(np.array([0.01, 1.0, 2.0]), 10) == pytest.approx([1, 3, 6])
    assert stands_for(np.array([0.2, 5.0]), 2) == pytest.approx([1, 1])


def test_a_recall_from_two_normal_counts_is_fiellers_interval():
    found = part_of_sum(Interval(80, 60, 100), Interval(40, 30, 50))
    grid = np.linspace(0, 1, 100_001)
    inside = grid[((1 - grid) * 80 - grid * 40) ** 2 <= (20 * (1 - grid)) ** 2 + (10 * grid) ** 2]
    assert found == pytest.approx((2 / 3, inside[0], inside[-1]), abs=1e-4)
