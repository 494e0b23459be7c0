"""Stated probabilities, and their calibration on gold."""

import numpy as np
import pandas as pd
import pytest
from encoded import read_votes
from scipy.special import expit

from crowdui import CrowdUIError, CrowdUIWarning, aggregate


def overconfident(share=0.5, tasks=1000):
    """People who treble their log odds and lean to "yes"."""
    rng = np.random.default_rng(0)
    truth = rng.random(tasks) < share
    task, worker = np.repeat(np.arange(tasks), 5), rng.random((tasks, 30)).argsort(axis=1)[:, :5].ravel()
    stated = expit(3 * (rng.normal(truth[task] - 0.5, 1)) + 2).round(2)
    answers = {"task": task, "worker": worker, "label": np.where(stated > 0.5, "yes", "no"), "probability": stated}
    return pd.DataFrame(answers), pd.Series(np.where(truth, "yes", "no"))


def test_calibration_beats_taking_people_at_their_word():
    answers, truth = overconfident()
    result = aggregate(answers, gold=truth[:100])
    with pytest.warns(CrowdUIWarning, match="at their word"):
        trusting = aggregate(answers, method="full", gold=truth[:100]).score(truth)
    scores = result.score(truth)
    assert result.method == "calibrated"
    assert scores.accuracy > 0.83 > trusting.accuracy + 0.1
    assert scores.calibration_error < 0.05 < 0.2 < trusting.calibration_error


def test_without_gold_stated_probabilities_are_not_trusted():
    answers, _ = overconfident(tasks=50)
    assert "stated probabilities are not used" in aggregate(answers).reason
    with pytest.raises(CrowdUIError, match="`gold`"):
        aggregate(answers, method="calibrated")


def test_gold_enriched_with_the_rare_label_does_not_inflate_it():
    answers, truth = overconfident(share=0.1, tasks=2000)
    result = aggregate(answers, gold=truth.groupby(truth).head(50))
    assert result.posterior["yes"].mean() == pytest.approx(0.1, abs=0.05)
    assert result.score(truth).accuracy > 0.92


@pytest.mark.parametrize(
    ("column", "values", "yes"),
    [
        ("probability", [0.9, 0.2, 0.6], [0.9, 0.2, 0.6]),
        ("probability", [0.1, 0.8, 0.4], [0.9, 0.2, 0.6]),  # of the first label
        ("probability", [0.9, 0.8, 0.6], [0.9, 0.2, 0.6]),  # of the worker's own answer
        ("confidence", [90, 80, 60], [0.9, 0.2, 0.6]),
        ("confidence", [0.8, 0.6, 0.2], [0.9, 0.2, 0.6]),  # 0 is a guess
        ("confidence", [0.9, None, 0.7], [0.9, 0.2, 0.7]),
        ("confidence", [5, 3, 1], [10.5 / 11, 2.5 / 11, 6.5 / 11]),
    ],
)
def test_a_column_of_numbers_is_read_on_its_own_scale(column, values, yes):
    answers = pd.DataFrame({"task": list("abc"), "worker": "w", "label": ["yes", "no", "yes"], column: values})
    assert read_votes(answers).arms[0].votes.beliefs[:, 1] == pytest.approx(yes)


def test_a_probability_is_read_rightly_when_one_answer_is_rare():
    stated = [0.9] * 99 + [0.1]
    answers = pd.DataFrame({"task": range(100), "worker": "w", "label": [1] * 99 + [0], "probability": stated})
    assert read_votes(answers).arms[0].votes.beliefs[:, 1] == pytest.approx(stated)


def test_numbers_on_no_known_scale_are_left_out():
    answers = pd.DataFrame({"task": list("ab"), "worker": "w", "label": ["yes", "no"], "confidence": [-3, 250]})
    with pytest.warns(CrowdUIWarning, match="runs from -3 to 250"):
        assert read_votes(answers).arms[0].votes.beliefs is None
