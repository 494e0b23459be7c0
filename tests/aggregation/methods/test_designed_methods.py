"""MAP, the heuristic, the full distribution and majority vote, against brute force."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from crowd_frames import frame
from encoded import read_votes

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, aggregate
from crowdui.aggregation.methods import registry as methods

PRIOR = {"carpet": 0.8, "granite": 0.2}


@pytest.fixture(scope="module")
def cut():
    return crowdui.optimize(PRIOR, noise=0.6, samples=3, workers=5, thresholds=[0.8])


def chance_of_over(truth):
    """Three samples, each true with probability 0.7. A belief is over the prior when most say carpet."""
    draws = itertools.product(PRIOR, repeat=3)
    return sum(math.prod(0.7 if s == truth else 0.3 for s in draw) for draw in draws if draw.count("carpet") >= 2)


def every_tally(design):
    over, under = (choice.id for choice in design.choices)
    return frame(**{f"t{n}": " ".join([over] * n + [under] * (5 - n)) for n in range(6)})


def joint(n):
    return {x: p * chance_of_over(x) ** n * (1 - chance_of_over(x)) ** (5 - n) for x, p in PRIOR.items()}


def test_map_gives_the_exact_posterior(cut):
    labels = aggregate(every_tally(cut), cut, method="map").labels
    assert list(labels.columns) == ["task", "label", "confidence", "p_carpet", "p_granite"]
    assert labels["p_carpet"].tolist() == pytest.approx([joint(n)["carpet"] / sum(joint(n).values()) for n in range(6)])
    assert labels["confidence"].tolist() == labels[["p_carpet", "p_granite"]].max(axis=1).tolist()


@pytest.mark.parametrize("method", ["map", "heuristic"])
def test_the_labels_have_the_error_that_the_design_predicts(cut, method):
    from crowdui.design.forecast import performance

    given = aggregate(every_tally(cut), cut, method=method).labels["label"]
    accuracy = sum(math.comb(5, n) * joint(n)[label] for n, label in enumerate(given))
    assert accuracy == pytest.approx(performance(cut, method=method).accuracy)


def test_full_distribution_pools_the_workers_samples():
    slider = crowdui.optimize(PRIOR, noise=0.6, family="full")
    leads = [2, -1, -3]  # each worker's carpet samples less the granite ones
    odds = [4 * Fraction(7, 3) ** lead for lead in leads]
    stated = [float(one / (1 + one)) for one in odds]
    answers = pd.DataFrame({"task": "t", "worker": list("abc"), "p_carpet": stated, "p_granite": 1 - np.array(stated)})
    pooled = 4 * (7 / 3) ** sum(leads)
    for method in ("full", "map", "auto"):
        assert aggregate(answers, slider, method=method).labels["p_carpet"][0] == pytest.approx(pooled / (1 + pooled))


def test_opposite_certainties_do_not_break_the_slider():
    slider = crowdui.optimize(["a", "b"], noise=0.6, family="full")
    answers = pd.DataFrame({"task": "t", "worker": list("xyz"), "p_a": [1, 0, 0], "p_b": [0, 1, 1]})
    labels = aggregate(answers, slider).labels
    assert labels["label"][0] == "b"
    assert 0.9 < labels["confidence"][0] < 1


def test_majority_gives_vote_shares_and_ties_go_to_the_commoner_label_then_the_first():
    labels = aggregate(frame(t1="b b b a", t2="a b"), method="majority").labels
    assert labels[["label", "confidence"]].to_numpy().tolist() == [["b", 0.75], ["b", 0.5]]
    assert aggregate(frame(t1="b a"), method="majority").labels["label"][0] == "a"


def test_a_skip_is_no_vote():
    design = crowdui.optimize({"a": 0.3, "b": 0.7}, noise=0.6, confidence=[0.8])
    with pytest.warns(CrowdUIWarning, match="does not match"):
        labels = aggregate(frame(t1="skip skip a", t2="skip skip"), design, method="majority").labels
    assert labels[["label", "confidence"]].to_numpy().tolist() == [["a", 1.0], ["b", 0.7]]


@pytest.mark.filterwarnings("ignore:Tied")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{"family": "plain"}, {"choices": 4}, {"family": "full"}, {"ordered": True}])
def test_every_method_listed_for_a_design_runs_without_a_warning(options):
    design = crowdui.optimize({"a": 0.5, "b": 0.3, "c": 0.2}, noise=0.5, workers=3, **options)
    answers, truth = crowdui.simulate(design, items=150, workers=7)
    votes = read_votes(answers, design, gold=truth.head(20)).arms[0].votes
    for method in methods.methods_for(design, gold=True):
        result = aggregate(answers, design, method=method, gold=truth.head(20))
        assert result.score(truth).accuracy > 0.75
        assert [design.labels[at] for at in methods.predict(votes, method)] == result.labels["label"].tolist()


@pytest.mark.parametrize(
    ("method", "remedy"),
    [
        ("map", "`design`"),
        ("heuristic", "`design`"),
        ("full", "probability"),
        ("calibrated", "probability"),
        ("ordinal", "`order`"),
        ("olympic", "`order`"),
        ("vote", "no method 'vote'"),
    ],
)
def test_a_method_that_cannot_run_names_what_it_needs(method, remedy):
    with pytest.raises(CrowdUIError, match=remedy):
        aggregate(frame(t1="a a b"), method=method)


def test_costs_move_the_labels_to_where_expected_cost_is_least(cut):
    result = aggregate(every_tally(cut), cut, method="map", costs={"granite": 30})
    cheapest = ["granite" if 30 * joint(n)["granite"] > joint(n)["carpet"] else "carpet" for n in range(6)]
    assert result.labels["label"].tolist() == cheapest != aggregate(every_tally(cut), cut).labels["label"].tolist()


def test_a_designs_costs_trade_precision_for_recall_unless_overruled():
    design = crowdui.optimize({"ok": 0.9, "defect": 0.1}, noise=0.7, workers=5, costs={"defect": 10})
    answers, truth = crowdui.simulate(design, items=1500)
    careful, even = (aggregate(answers, design, costs=costs).score(truth).by_label.iloc[1] for costs in (None, {}))
    assert careful["recall"] > even["recall"] + 0.1
    assert careful["precision"] < even["precision"]


def test_resampling_a_worker_twice_counts_twice():
    votes = read_votes(frame(t1="a b b")).arms[0].votes
    drawn = votes.take(np.array([0, 0, 1]), worker=np.arange(3))
    assert [methods.predict(one, "majority")[0] for one in (votes, drawn)] == [1, 0]
