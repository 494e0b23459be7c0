"""Aggregation under a design whose items differ."""

import itertools

import numpy as np
import pandas as pd
import pytest
from crowd_frames import frame
from encoded import read_votes

import crowdui
from crowdui import aggregate
from crowdui.aggregation.contradiction import contradicts_design
from crowdui.aggregation.posterior import Tempering

QUESTIONS = [{"family": "plain"}, {"choices": 4}, {"family": "full"}]


def typical(common=0.8, accuracy=0.7, **options):
    return crowdui.optimize({"a": common, "b": round(1 - common, 2)}, worker_accuracy=accuracy, **options)


def test_map_sums_over_the_looks():
    design = typical(family="plain")
    (says_a, says_b), looks = design.look_likelihood(), design.model.looks(2)
    joint = (says_a * says_b**4) @ looks * design.prior
    posterior = aggregate(frame(t1="a b b b b"), design, method="map").posterior
    assert posterior.iloc[0].tolist() == pytest.approx(joint / joint.sum())


def test_sliders_are_summed_over_the_looks_and_the_samples():
    design, leads = typical(family="full", samples="1-3"), [2, -1, -3, 0]
    model = design.model

    def chance(lead):
        """[look]: of drawing so many more samples of a than of b."""
        draws = (draw for n in (1, 2, 3) for draw in itertools.product((0, 1), repeat=n))
        fitting = (draw for draw in draws if len(draw) - 2 * sum(draw) == lead)
        return sum(model.sample_likelihood(2)[list(draw)].prod(axis=0) for draw in fitting)

    joint = np.prod([chance(lead) for lead in leads], axis=0) @ model.looks(2) * design.prior
    beliefs = model.beliefs(design.prior, np.array([[lead, 0] for lead in leads]))
    answers = pd.DataFrame({"task": "t", "worker": list("wxyz"), "p_a": beliefs[:, 0], "p_b": beliefs[:, 1]})
    for method in ("full", "map", "auto"):
        posterior = aggregate(answers, design, method=method).posterior
        assert posterior.iloc[0].tolist() == pytest.approx(joint / joint.sum(), abs=1e-4)


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(("common", "accuracy", "workers"), [(0.8, 0.7, 9), (0.8, 0.85, 3), (0.97, 0.85, 9)])
def test_auto_reaches_the_designs_accuracy_with_an_honest_confidence(common, accuracy, workers, question):
    design = typical(common, accuracy, workers=workers, **question)
    answers, truth = crowdui.simulate(design, items=2000)
    result = aggregate(answers, design)
    assert result.score(truth).accuracy == pytest.approx(design.accuracy, abs=0.02)
    assert result.labels["confidence"].mean() == pytest.approx(design.accuracy, abs=0.02)
    assert not result.workers["spammer"].any()


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(("common", "items"), [(0.97, 80), (0.8, 2000)])
def test_the_designs_own_crowd_does_not_contradict_it(common, items, question):
    design = typical(common, 0.85, **question)
    draws = (crowdui.simulate(design, items=items, seed=seed)[0] for seed in range(3))
    assert not any(contradicts_design(read_votes(answers, design).arms[0].votes) for answers in draws)


@pytest.mark.parametrize("question", QUESTIONS)
def test_auto_beats_map_on_a_bad_crowd(question):
    design = typical(accuracy=0.75, **question)
    answers, truth = crowdui.simulate(design, items=1500, bias=0.5, spammers=0.3)
    learned, assumed = (aggregate(answers, design, method=method).score(truth) for method in ("auto", "map"))
    assert learned.accuracy > assumed.accuracy + 0.01
    assert learned.log_loss < assumed.log_loss


def test_tempering_discounts_the_evidence_and_not_the_prior():
    prior = np.array([0.97, 0.03])
    logs = np.log(prior) + np.array([[0, 0], [0, 4.0]])
    posterior = Tempering(0.25, 0).apply(logs, np.array([5, 5]), prior)
    assert posterior[:, 1] / posterior[:, 0] == pytest.approx(3 / 97 * np.exp([0, 2]))
