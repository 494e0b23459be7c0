from fractions import Fraction
from itertools import product

import brute_design as brute
import numpy as np
import pytest

from crowdui import CrowdUIError, optimize
from crowdui.design.explain import explain
from crowdui.design.gold_mix import gold_mix_effect

pytestmark = pytest.mark.filterwarnings("ignore:With this question")
CARPET = {"carpet": 0.8, "granite": 0.2}
THREE = {"a": 0.7, "b": 0.2, "c": 0.1}


def test_expected_and_guessing_bonus():
    design = optimize(THREE, noise=0.7, samples="1-3", choices=4)
    honest = 0
    for chances, belief in brute.looks(design):
        row = design.bonus_cents[brute.best_rows(design.bonus_cents, belief)[0]]
        honest += sum(p * chance * cents for p, chance, cents in zip(design.prior, chances, row, strict=True))
    assert design.forecast.expected_bonus == pytest.approx(honest)
    assert design.forecast.guess_bonus == pytest.approx(max(np.dot(row, design.prior) for row in design.bonus_cents))


@pytest.mark.parametrize("rule", ["quadratic", "log"])
def test_a_slider_is_bounded_and_pays_best_for_the_truth(rule):
    design = optimize(THREE, family="full", rule=rule)
    grid = [(a / 20, b / 20, (20 - a - b) / 20) for a in range(21) for b in range(21 - a)]
    pay = np.array([[design.pay_for(report, label) for label in design.labels] for report in grid])
    assert -1e-9 <= pay.min() < 0.01 and 19.5 < pay.max() <= 20
    assert (np.array(grid) @ pay.T).argmax(axis=1).tolist() == list(range(len(grid)))


def test_a_sliders_total_is_rounded_once():
    design = optimize(CARPET, family="full")
    assert design.pay_for((0.7, 0.3), "carpet") == pytest.approx(18.2)
    assert design.total_bonus([((0.7, 0.3), "carpet")] * 3) == 55


def test_double_or_nothing():
    design = optimize(CARPET, confidence=0.6, rule="multiplicative", max_bonus=100)
    right, skip, wrong = ("carpet", "carpet"), ("skip", "carpet"), ("carpet", "granite")
    assert design.bonus_cents is None
    assert design.total_bonus([right, right]) == 200
    assert design.total_bonus([right, skip]) == 120
    assert design.total_bonus([right, right, wrong]) == design.total_bonus([]) == 0


def test_honest_levels_maximise_the_whole_multiplicative_bonus():
    design = optimize(CARPET, confidence=(0.6, 0.9), rule="multiplicative", max_bonus=10_000)
    honest = {0.95: "carpet-90", 0.7: "carpet-60", 0.55: "skip", 0.2: "granite-60", 0.05: "granite-90"}

    def expected(answers, beliefs):
        return sum(
            np.prod([p if label == "carpet" else 1 - p for p, label in zip(beliefs, truth, strict=True)])
            * design.total_bonus(zip(answers, truth, strict=True))
            for truth in product(design.labels, repeat=2)
        )

    for beliefs in product(honest, repeat=2):
        best = max(product(honest.values(), repeat=2), key=lambda answers, held=beliefs: expected(answers, held))
        assert best == tuple(honest[belief] for belief in beliefs)


@pytest.mark.parametrize("options", [{"prior": CARPET, "choices": 3}, {"prior": THREE, "choices": 6}])
def test_a_table_against_one_more_sample_makes_the_same_partition(options):
    design = optimize(**options, noise=0.7, samples="1-4")
    table, noise, k = design.sample_table(), Fraction(7, 10), len(design.labels)
    assert min(map(min, table)) == 0
    for _, belief in brute.looks(design):
        predictive = [noise / k + (1 - noise) * chance for chance in belief]
        assert brute.best_rows(table, predictive) == brute.best_rows(design.bonus_cents, belief)


def test_enriched_gold_moves_a_threshold():
    design = optimize({"rare": 0.05, "common": 0.95}, thresholds=0.05, samples=5)
    assert gold_mix_effect(design, (50, 50)).thresholds[0] == pytest.approx(0.003, abs=0.0005)
    assert gold_mix_effect(design, (50, 50)).changed > 0.5
    assert gold_mix_effect(design, (5, 95)).changed == 0


def test_an_answer_that_the_model_never_gives_still_counts_for_its_label():
    design = optimize(CARPET, noise=0.85, samples=4, family="plain")
    assert not design.likelihood()[1].any()
    carpet, granite = design.evidence()[1]
    assert 1 < granite - carpet < 5


def test_a_foreign_answer_is_not_paid():
    with pytest.raises(CrowdUIError, match="'carpet' is no choice"):
        optimize(CARPET).total_bonus([("carpet", "carpet")])


@pytest.mark.parametrize(
    "options", [{"prior": CARPET}, {"prior": THREE, "choices": 6}, {"prior": THREE, "table": [[3, 0, 0], [1, 1, 1]]}]
)
def test_the_check_and_the_example_follow_the_table(options):
    design = optimize(**options)
    told = explain(design, "GBP")
    assert told.check.options[told.check.answer] == f"{design.bonus_cents[1][1]}p"
    assert len(set(told.check.options)) == 4
    percent = int(told.example.split("%")[0].split()[-1])
    belief = [percent, 100 - percent, 0][: len(design.labels)]
    assert f"choose “{design.choices[brute.best_rows(design.bonus_cents, belief)[0]].text}”" in told.example


def test_labels_given_as_numbers_are_scored_as_numbers():
    assert optimize({0: 0.7, 1: 0.3}, family="plain").total_bonus([(0, 0), (1, 0), ("1", 1)]) == 40
