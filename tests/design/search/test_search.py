import re
from itertools import combinations_with_replacement, product

import brute_design as brute
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdui import CrowdUIWarning, optimize
from crowdui.design import accuracy
from crowdui.design.alternatives import upgrades, wrong_guesses
from crowdui.design.forecast import performance, plain_design

pytestmark = pytest.mark.filterwarnings("ignore:With this question")
CARPET = {"carpet": 0.8, "granite": 0.2}
THREE = {"a": 0.7, "b": 0.2, "c": 0.1}


@settings(max_examples=15)
@given(
    first=st.sampled_from([0.2, 0.55, 0.6, 0.75, 0.8]),
    noise=st.sampled_from([0.5, 0.7, 0.85]),
    samples=st.sampled_from([2, 3, "1-3"]),
    workers=st.integers(1, 4),
    size=st.sampled_from([(2, 9), (2, 3), (3, 4)]),
    miss=st.sampled_from([1, 5]),
)
def test_two_labels_beat_every_table_within_the_limit(first, noise, samples, workers, size, miss):
    choices, cap = size
    prior, costs = {"a": first, "b": 1 - first}, {"b": miss}
    design = optimize(prior, noise=noise, samples=samples, workers=workers, choices=choices, max_bonus=cap, costs=costs)
    looks = list(brute.looks(design))
    rising = list(combinations_with_replacement(range(cap + 1), choices - 1))
    tables = (list(zip((0, *one), (*two[::-1], 0), strict=True)) for one, two in product(rising, rising))
    partitions = {tuple(rows) for rows, tied in (brute.likelihood(set_of(t), looks) for t in tables) if not tied}
    assert design.forecast.performance.cost == pytest.approx(min(brute.cost(design, rows) for rows in partitions))


def set_of(rows):
    return list(dict.fromkeys(rows))


@pytest.mark.parametrize("prior", [CARPET, THREE, dict.fromkeys("ab", 0.5), dict.fromkeys("abc", 1 / 3)])
@pytest.mark.parametrize("family", ["best", "shadow", "pay-if-right", "cant-tell", "sure-or-not"])
def test_an_optimised_table_is_whole_strict_and_as_accurate_as_reported(prior, family):
    design = optimize(prior, noise=0.7, samples="1-4", workers=3, family=family)
    rows, tied = brute.likelihood(design.bonus_cents, brute.looks(design))
    alike = len(set(prior.values())) == 1
    assert not tied or (alike and design.forecast.ties.alike)
    assert (design.forecast.ties is not None) == tied
    assert 1 - design.accuracy == pytest.approx(brute.cost(design, rows))
    cents = np.array(design.bonus_cents)
    assert cents.dtype.kind == "i"
    assert (cents.min(axis=0) == 0).all()
    assert cents.max() <= 20 < cents.max() + cents.max() // np.gcd.reduce(cents, axis=None)


@pytest.mark.parametrize("choices", [2, 3, 4, 5])
@pytest.mark.parametrize("first", [0.55, 0.8, 0.95, 0.1])
def test_the_wording_of_a_cut_is_what_the_table_pays_for(first, choices):
    design = optimize({"a": first, "b": 1 - first}, noise=0.8, workers=15, choices=choices, family="threshold")
    cuts = [brute.fraction(cut) for cut in design.thresholds]
    for row, cut in enumerate(reversed(cuts)):
        assert brute.best_rows(design.bonus_cents, [cut, 1 - cut]) == [row, row + 1]
        side, words = (1 - cut, "(less than|under)") if first > 0.8 else (cut, "more than")  # the rare label's side
        number = f"({float(side * 100):g}%|{side.numerator} in {side.denominator} )"
        assert re.search(f"{words} (an? )?{number}", design.choices[row].text)
    assert cuts


def test_a_round_number_well_inside_the_best_interval_is_asked():
    assert optimize(CARPET, noise=0.85, samples=5, workers=25).thresholds == (0.8,)  # 75% is simpler, but at the edge
    assert optimize(CARPET, noise=0.7).thresholds == (0.75,)


def test_an_awkward_cut_names_the_limit_that_would_make_it_round():
    prior, options = {"ok": 0.9, "defect": 0.1}, {"noise": 0.7, "workers": 5, "costs": {"defect": 10}}
    design, higher = optimize(prior, **options), optimize(prior, **options, max_bonus=23)
    assert design.choices[0].text == "less than a 1 in 11 (about 9%) chance that it is defect"
    assert "limit of 23 cents" in design.notes[0]
    assert (higher.thresholds, higher.accuracy) == ((0.92,), design.accuracy)


def test_the_plain_question_is_kept_when_nothing_beats_it():
    design = optimize(CARPET, noise=0.7, workers=1, choices=4)
    assert design.family == "plain"
    assert "The plain question is as good" in design.notes[0]


@pytest.mark.parametrize("family", ["skip", "confidence"])
def test_levels_beat_their_neighbours(family):
    design = optimize(THREE, noise=0.7, workers=3, family=family, max_bonus=60)
    for level in (0.4, 0.5, 0.6, 0.75, 0.85, 0.95):
        other = optimize(THREE, noise=0.7, workers=3, confidence={*design.thresholds[:-1], level}, max_bonus=200)
        assert other.forecast.ties or design.accuracy >= other.accuracy - 1e-9


def test_costs_steer_the_search_toward_the_dear_label():
    equal, dear = (optimize(THREE, noise=0.7, workers=4, costs=costs) for costs in (None, {"c": 10}))
    assert dear.forecast.recall[2] > equal.forecast.recall[2] + 0.2
    rows, _ = brute.likelihood(equal.bonus_cents, brute.looks(equal))
    assert dear.forecast.performance.cost < brute.cost(dear, rows)


def test_worker_accuracy_sets_the_noise():
    design = optimize(dict.fromkeys("abc", 1 / 3), worker_accuracy="80%", samples="1-3", workers=1, family="plain")
    assert brute.error_with_hard_items(design) == pytest.approx(0.2, abs=1e-3)


def test_plain_workers_is_the_fewest_that_match():
    design = optimize(CARPET, noise=0.7)
    needed, plain = design.forecast.plain_workers, plain_design(design)
    assert performance(plain, needed).accuracy >= design.accuracy > performance(plain, needed - 1).accuracy


@pytest.mark.filterwarnings("error")
def test_it_says_when_workers_cannot_overturn_the_prior():
    with pytest.warns(CrowdUIWarning, match="cannot overturn the prior"):
        design = optimize({"ok": 0.99, "bad": 0.01}, noise=0.9, samples=1, workers=2)
    assert design.accuracy == pytest.approx(0.99)
    assert "cannot overturn" in design.summary()


def test_an_estimate_lies_within_its_stated_error(monkeypatch):
    design = optimize(THREE, noise=0.7, family="plain")
    exact = performance(design), design.forecast.ceiling
    monkeypatch.setattr(accuracy, "EXACT_ENTRIES", 0)
    estimates = performance(design), accuracy.Setting(design.prior, 9).ceiling(design.model)
    for known, estimate in zip(exact, estimates, strict=True):
        assert known.stderr == 0 < estimate.stderr < 0.001
        assert estimate.error == pytest.approx(known.error, abs=4 * estimate.stderr)
        assert estimate.recall == pytest.approx(known.recall, abs=0.01)


@pytest.mark.slow
def test_many_labels_give_a_strict_table_and_an_estimate():
    prior = dict(zip("abcdefg", (0.4, 0.2, 0.15, 0.1, 0.06, 0.05, 0.04), strict=True))
    design = optimize(prior, noise=0.8, samples="1-3", workers=15, choices=14)
    assert design.forecast.performance.stderr > 0
    assert not brute.likelihood(design.bonus_cents, brute.looks(design))[1]
    assert design.accuracy > design.plain_accuracy + 0.03


def test_the_outlook_matches_the_designs_that_it_speaks_of():
    prior = {"ok": 0.97, "bad": 0.03}
    found = upgrades(optimize(prior, noise=0.7))
    assert [(one.choices, one.max_bonus) for one in found] == [(3, 20), (4, 20), (2, 50)]
    for one in found:
        design = optimize(prior, noise=0.7, choices=one.choices, max_bonus=one.max_bonus)
        assert one.performance.accuracy == pytest.approx(design.accuracy)


def test_a_design_for_a_range_of_noise_does_best_on_average():
    noises = np.linspace(0.5, 0.9, 5).round(6)

    def mean_error(design):
        return np.mean([1 - optimize(CARPET, noise=e, table=design.bonus_cents).accuracy for e in noises])

    wide = optimize(CARPET, noise=(0.5, 0.9))
    assert mean_error(wide) < mean_error(optimize(CARPET, noise=0.5)) - 0.001
    assert all(mean_error(wide) <= mean_error(optimize(CARPET, noise=e)) + 1e-9 for e in noises)
    guesses = wrong_guesses(wide)
    assert [guess.noise for guess in guesses] == [0.5, 0.7, 0.9]
    assert all(one.best.error <= one.refitted.error <= one.unchanged.error + 1e-12 for one in guesses)
    assert any(one.unchanged.error > one.refitted.error for one in guesses)
