"""The closed forms, against sums over every outcome."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, norm

from crowdui import optimize
from crowdui.stopping.answer_model import AnswerModel
from crowdui.stopping.lookahead import chance_to_settle, expected_gain, worth

SIGNALS = np.linspace(-12, 16, 200_001)


def joint(first, distance):
    """[signal, label]: a signal has unit variance, and a mean of 0 under the first label and `distance` otherwise."""
    densities = np.column_stack([first * norm.pdf(SIGNALS), (1 - first) * norm.pdf(SIGNALS, distance)])
    return densities * (SIGNALS[1] - SIGNALS[0])


@pytest.mark.parametrize(("first", "distance", "miss"), list(product([0.1, 0.5, 0.85], [0.4, 2.5], [1, 7])))
def test_the_gain_is_the_fall_in_cost_over_every_signal(first, distance, miss):
    posterior, losses = np.array([[first, 1 - first]]), np.array([[0, 1], [miss, 0]])
    fall = (posterior @ losses).min() - (joint(first, distance) @ losses).min(axis=1).sum()
    gain = expected_gain(posterior, losses, np.full((2, 2), distance**2 / 3), np.array([3.0]))
    assert gain[0] == pytest.approx(fall, abs=1e-6)


@pytest.mark.parametrize(("first", "distance"), list(product([0.5, 0.8], [0.7, 2.5])))
def test_the_chance_to_settle_counts_every_signal_that_ends_sure(first, distance):
    mass = joint(first, distance)
    settled = mass[mass.max(axis=1) >= 0.9 * mass.sum(axis=1)].sum()
    assert chance_to_settle(np.array([first]), 0.9, np.array([distance**2]))[0] == pytest.approx(settled, abs=1e-3)


@pytest.mark.parametrize("first", [0.5, 0.7, 0.9])
def test_the_normal_gain_is_near_that_of_real_votes(first):
    crowd, votes = np.array([[0.75, 0.35], [0.25, 0.65]]), np.arange(9)
    outcomes = np.column_stack([first * binom.pmf(votes, 8, 0.75), (1 - first) * binom.pmf(votes, 8, 0.35)])
    posterior = np.array([[first, 1 - first]])
    gain = expected_gain(posterior, 1 - np.eye(2), AnswerModel(posterior[0], crowd, None).separation, np.array([8.0]))
    assert gain[0] == pytest.approx(1 - first - outcomes.min(axis=1).sum(), abs=0.015)


def test_labels_that_are_ruled_out_change_no_gain():
    two, four = np.array([[0.6, 0.4]]), np.array([[0, 0.4, 0, 0.6]])
    gains = [expected_gain(p, 1 - np.eye(p.size), np.full((p.size, p.size), 2.0), np.ones(1)) for p in (two, four)]
    assert gains[0] == pytest.approx(gains[1])


def test_correlated_answers_are_worth_the_precision_that_they_add():
    def precision(answers):
        return np.linalg.inv(0.7 * np.eye(answers) + 0.3).sum()

    assert worth(np.array([0, 4]), 3, 0.3) == pytest.approx([precision(3), precision(7) - precision(4)])


def test_hard_items_make_answers_correlated():
    design = optimize(["a", "b"], worker_accuracy=0.7, hard_items=0.15, family="plain")
    by_look, looks = design.look_likelihood(), design.model.looks(2)
    pairs = np.einsum("cl,dl,l->cd", by_look, by_look, looks[:, 0])
    right = pairs[0].sum()
    model = AnswerModel(np.full(2, 0.5), design.likelihood(), design)
    assert model.design_dependence == pytest.approx((pairs[0, 0] - right**2) / (right * (1 - right)))
