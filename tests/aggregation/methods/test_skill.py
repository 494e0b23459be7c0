"""Learning workers, with and without a design; tempering; and the table of workers."""

import numpy as np
import pandas as pd
import pytest
from crowd_frames import coin, crowd, frame
from encoded import read_votes

import crowdui
from crowdui import aggregate
from crowdui.aggregation.methods import confusion
from crowdui.aggregation.tempering import fit_dependence
from crowdui.base import arrays

PRIOR = {"carpet": 0.8, "granite": 0.2}


def accuracy(answers, truth, *args, **options):
    return aggregate(answers, *args, **options).score(truth).accuracy


@pytest.fixture(scope="module")
def design():
    return crowdui.optimize(PRIOR, noise=0.7, choices=4)


def test_skill_comes_close_to_knowing_every_workers_matrix():
    matrices = np.array([coin(0.9, 3)] * 4 + [coin(0.45, 3)] * 6 + [[[0.9, 0.1, 0], [0.6, 0.4, 0], [0.5, 0, 0.5]]] * 4)
    answers, truth = crowd(matrices, tasks=1000)
    logs = pd.DataFrame(np.log(matrices[answers["worker"], :, answers["label"]] + 1e-9)).groupby(answers["task"]).sum()
    best = (logs.idxmax(axis=1) == truth).mean()
    assert accuracy(answers, truth) > best - 0.02 > accuracy(answers, truth, method="majority") + 0.04


def test_held_out_evidence_matches_recounting_without_the_answer():
    one = read_votes(crowd([coin(0.7, 3)] * 4, tasks=12, each=3)[0]).arms[0].votes
    taught = np.random.default_rng(0).dirichlet(np.ones(3), 12)
    seen = confusion.count(one, taught)
    expected = np.zeros((12, 3))
    for task, worker, choice in zip(one.task, one.worker, one.choice, strict=True):
        others = (one.worker == worker) & (one.task != task)
        hits, totals = (taught[one.task[rows]].sum(axis=0) for rows in (others & (one.choice == choice), others))
        expected[task] += np.log((hits + 1) / (totals + 3))
    assert confusion._held_out(one, confusion.Matrices(seen.hits + 1, seen.totals + 3), taught) == pytest.approx(
        expected
    )


def test_working_in_chunks_changes_nothing(design, monkeypatch):
    plain, rich = crowd([coin(0.7, 3)] * 6, tasks=60)[0], crowdui.simulate(design, items=60, spammers=0.3)[0]

    def posteriors():
        results = (aggregate(plain, order=[0, 1, 2]), aggregate(rich, design, method="skill"))
        return np.concatenate([result.posterior.to_numpy().ravel() for result in results])

    whole = posteriors()
    monkeypatch.setattr(arrays, "CHUNK_CELLS", 400)
    assert posteriors() == pytest.approx(whole, abs=1e-6)


def test_a_rare_label_is_learned_to_be_rare():
    answers, truth = crowd([coin(0.85)] * 12, tasks=2000, each=3, prior=[0.97, 0.03])
    assert accuracy(answers, truth) > 0.97 > accuracy(answers, truth, method="majority")


def test_gold_overturns_a_crowd_that_is_mostly_wrong():
    answers, truth = crowd([coin(0.15)] * 7 + [coin(0.85)] * 3)
    assert accuracy(answers, truth) < 0.1
    assert accuracy(answers, truth, gold=truth[:20]) > 0.9


def test_gold_overturns_a_design_whose_choices_were_read_backwards():
    design = crowdui.optimize(["a", "b"], noise=0.6, family="plain")
    answers, truth = crowdui.simulate(design, items=300)
    answers["label"] = answers["label"].map({"a": "b", "b": "a"})
    assert accuracy(answers, truth, design, gold=truth.head(20)) > 0.9


@pytest.mark.parametrize("options", [{"family": "plain"}, {"choices": 2}, {"choices": 4}, {"family": "full"}])
def test_auto_beats_map_on_a_bad_crowd_and_matches_it_on_the_models_own(options):
    design = crowdui.optimize(PRIOR, noise=0.7, **options)
    bad, own = (crowdui.simulate(design, items=1500, **how) for how in ({"bias": 0.5, "spammers": 0.2}, {}))
    assert accuracy(*bad, design) > accuracy(*bad, design, method="map") + 0.02
    assert accuracy(*own, design) > accuracy(*own, design, method="map") - 0.005


def test_with_identical_workers_skill_is_map():
    design = crowdui.optimize(PRIOR, noise=0.85, samples=5)
    answers, _ = crowdui.simulate(design, items=300)
    learned, assumed = (aggregate(answers, design, method=method).labels for method in ("skill", "map"))
    pd.testing.assert_frame_equal(learned, assumed)


def test_auto_moves_from_map_to_skill_with_answers_enough_or_a_contradiction(design):
    def picked(**how):
        result = aggregate(crowdui.simulate(design, **how)[0], design)
        return f"{result.method}: {result.reason}"

    assert picked(items=10).startswith("map: There are too few")
    assert picked(items=300, pool=2000).startswith("map")
    assert picked(items=300).startswith("skill: There are answers enough")
    assert picked(items=300, pool=2000, prior=[0.4, 0.6]).startswith("skill: The answers contradict")


def test_gold_sharpens_confidence_for_independent_workers_and_softens_it_for_a_herd():
    answers, truth = crowd([coin(0.7)] * 20, tasks=800, each=9)
    blind, taught = (aggregate(answers, gold=gold).score(truth[300:]) for gold in (None, truth[:300]))
    assert taught.log_loss < blind.log_loss
    assert taught.calibration_error < 0.04

    misleading = truth.where(np.random.default_rng(1).random(800) > 0.25, 1 - truth)
    answers, _ = crowd([coin(0.95)] * 20, tasks=800, each=9)
    blind, taught = (aggregate(answers, gold=gold).score(misleading[300:]) for gold in (None, misleading[:300]))
    assert taught.calibration_error < 0.07 < 0.15 < blind.calibration_error


def test_dependence_is_near_zero_for_the_models_workers_and_high_for_copies(design):
    answers, truth = crowdui.simulate(design, items=500, workers=2)
    copies = pd.concat(answers.assign(worker=answers["worker"] + suffix) for suffix in "abcde")

    def dependence(answers, gold):
        return fit_dependence(read_votes(answers, design, gold=gold).arms[0].votes)

    assert dependence(answers, None) == 0
    assert dependence(crowdui.simulate(design, items=truth)[0], truth) < 0.04
    assert dependence(copies, truth) == pytest.approx(4 / 9, abs=0.2)  # ten answers worth two


def test_the_table_of_workers_finds_accuracy_lean_and_spammers():
    leaner, constant = [[0.55, 0.45, 0], [0, 1, 0], [0, 0.45, 0.55]], [[0, 0, 1]] * 3
    answers, truth = crowd([coin(0.85, 3)] * 8 + [leaner, coin(1 / 3, 3), constant], tasks=600)
    workers = aggregate(answers, gold=truth[:50]).workers.set_index("worker")
    right = answers["label"] == truth[answers["task"]].to_numpy()
    on_gold = right[answers["task"] < 50].groupby(answers["worker"])
    assert workers["answers"].tolist() == answers.groupby("worker").size().tolist()
    assert workers["accuracy"].tolist() == pytest.approx(right.groupby(answers["worker"]).mean().tolist(), abs=0.07)
    assert workers["gold_answers"].tolist() == on_gold.size().tolist()
    assert workers["gold_accuracy"].tolist() == pytest.approx(on_gold.mean().tolist())
    assert workers.index[workers["spammer"]].tolist() == [9, 10]
    assert workers["lean"].drop(9).tolist() == [""] * 8 + ["1", "2"]


def test_an_honest_worker_whose_answer_never_varies_is_no_spammer():
    design = crowdui.optimize(PRIOR, noise=0.7, family="plain")
    answers, _ = crowdui.simulate(design, items=600, pool=20)
    assert (answers.groupby("worker")["label"].nunique() == 1).any()
    assert not aggregate(answers, design).workers["spammer"].any()


def test_agreement_matches_a_count_over_pairs():
    answers = frame(t1="0 0 1", t2="2 1", t3="2 2 2 0", t4="1")
    units = [list(map(int, said)) for _, said in answers.groupby("task")["label"] if len(said) > 1]
    values = [value for unit in units for value in unit]

    def mean_distance(units, distance):
        return sum(distance(a, b) / (len(unit) - 1) for unit in units for a in unit for b in unit) / len(values)

    for order, distance in ((None, lambda a, b: a != b), ("0,1,2", lambda a, b: (a - b) ** 2)):
        agreement = aggregate(answers, order=order).agreement
        assert agreement.alpha == pytest.approx(1 - mean_distance(units, distance) / mean_distance([values], distance))
        assert agreement.observed == pytest.approx(1 - mean_distance(units, lambda a, b: a != b))


@pytest.mark.parametrize("corrections", [1, 3, 40])
@pytest.mark.filterwarnings("ignore:Most of the gold goes against")
def test_gold_that_holds_only_the_crowds_mistakes_does_not_turn_the_labels_round(corrections):
    answers, truth = crowd([coin(0.75)] * 10, tasks=600, each=3)
    before = crowdui.aggregate(answers).labels.set_index("task")["label"]
    mistakes = truth[truth != before[truth.index]][:corrections]
    after = crowdui.aggregate(answers, gold=mistakes).labels.set_index("task")["label"]
    assert sorted(after.index[after != before]) == sorted(mistakes.index)
