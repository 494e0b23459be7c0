"""The forecast for crowds that do not follow the paper's exact model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from encoded import read_votes

from crowdui import aggregate, fit, optimize, simulate
from crowdui.design.forecast import performance
from crowdui.design.worker_model import WorkerModel
from crowdui.fitting.error_curve import ErrorCurve
from crowdui.fitting.matching import Matcher, hard_items_for
from crowdui.fitting.measure import Measured, measure

PLAIN = optimize(["a", "b"], worker_accuracy=0.72, hard_items=0.15, family="plain")


def crowd(design=PLAIN, **options):
    answers, truth = simulate(design, **{"items": 400, "workers": 5, **options})
    return answers, truth.set_index("task")["label"]


def measured(answers, design, gold):
    return measure(read_votes(answers, design, gold=gold).arms[0].votes)


def curve_through(errors, gold=10_000):
    """A curve from errors with 1, 3 and 9 answers that so much gold confirms."""
    even = np.full(2, 0.5)
    return ErrorCurve.fit(
        Measured(
            np.array([1, 3, 9.0]), np.array(errors), np.zeros(3), np.eye(3) / 9 / gold, even, even, 10_000, gold, False
        )
    )


def width(interval):
    return interval.high - interval.low


@pytest.mark.parametrize("options", [{"family": "plain"}, {"choices": 4}, {"family": "full"}, {"ordered": True}])
def test_the_forecast_is_what_aggregate_reaches_with_hard_items(options):
    design = optimize({"a": 0.6, "b": 0.4}, worker_accuracy=0.72, hard_items=0.15, **options)
    answers, truth = crowd(design, items=600)
    found = fit(answers, design, gold=truth[:300], workers=9)
    study, truth = crowd(found.design, items=2000, workers=9, seed=1, noise=design.model.noise, hard_items=0.15)
    reached = aggregate(study, found.design).score(truth).accuracy
    assert found.accuracy.value == found.design.accuracy == pytest.approx(reached, abs=0.05)
    assert found.accuracy.low < reached < found.accuracy.high
    assert found.floor.low < design.forecast.floor.error < found.floor.high
    assert found.hard_items.low < 0.15 < found.hard_items.high


def test_gold_shows_the_mistakes_that_agreement_hides():
    answers, truth = crowd(noise=0.2, hard_items=0.0, items=600)
    truth[::4] = truth[::4].map({"a": "b", "b": "a"})  # on these the whole crowd is wrong
    found = fit(answers, PLAIN, gold=truth[:200], family="plain")
    assert found.accuracy.value == pytest.approx(0.75, abs=0.06)
    assert found.floor.value > 0.18


def test_less_gold_gives_a_wider_interval_and_says_why():
    answers, truth = crowd()
    blind, checked = fit(answers, PLAIN), fit(answers, PLAIN, gold=truth[:150])
    assert width(blind.accuracy) > 1.4 * width(checked.accuracy)
    assert "only gold shows" in " ".join(blind.notes)
    assert "only gold shows" not in " ".join(checked.notes)


def test_one_answer_an_item_is_enough_with_gold():
    answers, truth = crowd(workers=1)
    found = fit(answers, PLAIN, gold=truth[:150])
    assert found.accuracy.low < PLAIN.accuracy < found.accuracy.high
    assert "so few answers" in " ".join(found.notes)


def test_a_small_pilot_does_not_pass_for_the_papers_model():
    design = optimize(["a", "b"], noise=0.6, family="plain")
    assert fit(crowd(design, items=60)[0], design).hard_items.value > 0


def test_enriched_gold_is_weighted_back():
    design = optimize({"a": 0.9, "b": 0.1}, worker_accuracy=0.85, family="plain", workers=3)
    answers, _ = crowd(design, workers=3, pool=30)
    more, gold = crowd(design, items={f"g{at}": "ab"[at % 2] for at in range(300)}, workers=3, pool=30, seed=1)
    found = measured(pd.concat([answers, more]), design, gold)
    assert found.enriched
    assert found.gold < 220
    assert found.mix_bounds[1, 0] < 0.1 < found.mix_bounds[1, 1] < 0.25
    assert found.expected[-1] + found.residual[-1] == pytest.approx(1 - design.accuracy, abs=0.03)


def test_gold_that_every_worker_answers_is_scored_at_the_other_items_depth():
    answers, _ = crowd(workers=1, pool=20)
    more, gold = crowd(items={f"g{at}": "ab"[at % 2] for at in range(300)}, workers=20, pool=20, seed=1)
    found = measured(pd.concat([answers, more]), PLAIN, gold)
    assert found.answers.tolist() == [1]
    assert found.expected + found.residual == pytest.approx([0.28], abs=0.06)


def test_a_curve_that_has_levelled_off_has_a_high_floor():
    level, falling = curve_through([0.3, 0.24, 0.22]), curve_through([0.3, 0.19, 0.07])
    assert level.at(9).value == pytest.approx(0.22, abs=0.02)
    assert falling.at(np.inf).high < level.at(np.inf).low


def test_matching_gives_back_the_model_whose_errors_were_measured():
    curve = curve_through([performance(PLAIN, answers).error for answers in (1, 3, 9)])
    model = Matcher(replace(PLAIN, model=WorkerModel(0.9)), PLAIN.prior, curve, np.full(2, 0.5)).best(9)
    assert model.hard_items == pytest.approx(0.15, abs=0.03)
    assert model.plain_accuracy(2) == pytest.approx(0.72, abs=0.03)


def test_on_an_even_mix_the_floor_is_the_share_of_hard_items():
    assert hard_items_for((0.25,) * 4, 0.12) == pytest.approx(0.12)


def test_the_next_design_keeps_the_pilots_recall():
    design = optimize({"a": 0.8, "b": 0.2}, worker_accuracy=0.85, recall={"b": 0.8})
    answers, truth = crowd(design)
    assert fit(answers, design, gold=truth[:100]).design.recall == design.recall


def test_a_real_crowds_forecast_holds(data):
    answers, truth = (pd.read_csv(data / "crowd/dog" / name) for name in ("labels.csv", "truth.csv"))
    turn = answers.sample(frac=1, random_state=0).groupby("task").cumcount().sort_index()
    gold = truth.sample(150, random_state=0)
    found = fit(answers[turn < 4], gold=gold, family="plain", workers=9)
    assert found.accuracy.low < aggregate(answers[turn < 9], gold=gold).score(truth).accuracy < found.accuracy.high
    assert found.accuracy.high < 0.93
