from itertools import product

import numpy as np
import pandas as pd
import pytest
from encoded import read_votes

from crowdui import CrowdUIError, CrowdUIWarning, Design, aggregate, fit, optimize, simulate
from crowdui.design.accuracy import Setting
from crowdui.design.told_prior import round_prior
from crowdui.design.worker_model import WorkerModel
from crowdui.fitting import worker_samples
from crowdui.fitting.tallies import PSEUDO_ITEMS, Tallies, cell_likelihoods

TRUE_PRIOR, TRUE_WORKERS = (0.8, 0.2), WorkerModel(0.7)


def guess(prior=(0.6, 0.4), **options):
    return optimize(dict(zip("abc", prior, strict=False)), **{"noise": 0.5, **options})


def pilot(design, **options):
    return simulate(design, **{"items": 400, "workers": 5, "prior": TRUE_PRIOR, "noise": 0.7, **options})


def reached(design, prior, workers=TRUE_WORKERS):
    decision = Setting(design.prior, design.workers).deciding(design.joint_evidence)
    return Setting(prior, design.workers).of_choices(design.likelihood(workers), decision).accuracy


@pytest.mark.parametrize(
    ("told", "prior", "options"),
    [((0.6, 0.4), TRUE_PRIOR, {}), ((0.6, 0.4), TRUE_PRIOR, {"choices": 4}), ((0.4, 0.35, 0.25), (0.7, 0.2, 0.1), {})],
)
def test_a_pilot_begun_on_a_wrong_guess_leads_to_nearly_the_best_design(told, prior, options):
    design, best = guess(told, **options), guess(prior, noise=0.7, **options)
    found = fit(pilot(design, prior=prior)[0], design)
    assert reached(found.design, prior) >= best.accuracy - 0.01
    assert found.design.accuracy == pytest.approx(reached(found.design, prior), abs=0.03)
    assert found.prior["a"].low < prior[0] < found.prior["a"].high
    assert found.noise.low < 0.7 < found.noise.high < found.noise.low + 0.25
    assert not found.contradictions
    assert found.hard_items.value == found.floor.value == 0 < found.floor.high


def test_cell_likelihoods_are_the_designs_own():
    design = guess((0.5, 0.3, 0.2), confidence=0.6)
    expected = [design.likelihood(WorkerModel(0.7, n)) for n in (1, 4)]
    assert cell_likelihoods(design, TRUE_WORKERS, [1, 4]) == pytest.approx(np.array(expected), abs=0.002)


def test_the_likelihood_with_own_samples_matches_a_brute_force_sum(monkeypatch):
    """With no loop among workers and items, belief propagation is exact."""
    monkeypatch.setattr(worker_samples, "_MISFIT_SHARES", (1e-12,))
    design, shares = guess(family="plain"), np.array([0.3, 0.7])
    rows = [(0, 0, 0), (0, 1, 1), (1, 1, 1), (1, 2, 1), (2, 1, 0), (3, 2, 0)]
    answers = pd.DataFrame([(item, who, "ab"[said]) for item, who, said in rows], columns=["task", "worker", "label"])
    likelihoods = cell_likelihoods(design, TRUE_WORKERS, [2, 5])
    tallies = Tallies.of(read_votes(answers, design).arms[0].votes, design)
    prior, found = worker_samples.WorkerSamples(tallies).fit(likelihoods, shares, np.array([0.5, 0.5]))
    total = sum(
        shares[list(n)].prod() * prior[list(true)].prod() * np.prod([likelihoods[n[w], c, true[i]] for i, w, c in rows])
        for n in product(range(2), repeat=3)
        for true in product(range(2), repeat=4)
    )
    assert found == pytest.approx(np.log(total) + PSEUDO_ITEMS * np.log(prior).sum(), abs=0.01)


@pytest.mark.parametrize(
    "options", [{"family": "full"}, {"ordered": True}, {"family": "skip", "rule": "multiplicative"}]
)
def test_the_next_design_keeps_the_pilots_kind_costs_and_words(options):
    design = guess(costs={"b": 3}, question="Is it an <a>?", workers=7, **options)
    found = fit(pilot(design)[0], design)
    for name in ("kind", "rule", "costs", "question", "workers"):
        assert getattr(found.design, name) == getattr(design, name)
    assert found.prior["a"].value == pytest.approx(0.8, abs=0.08)
    assert "<a>" not in found._repr_html_()


@pytest.mark.parametrize("told", [(0.5, 0.5), TRUE_PRIOR])
def test_old_plain_answers_need_no_design(told):
    answers, truth = pilot(guess(told, family="plain"), noise=0.6, items=800)
    found = fit(answers.drop(columns="design"), gold=truth.head(150))
    assert found.prior["a"].value == pytest.approx(0.8, abs=0.05)
    assert found.worker_accuracy.value == pytest.approx(WorkerModel(0.6).plain_accuracy(2), abs=0.04)
    later, truth = simulate(found.design, items=2000, prior=TRUE_PRIOR, noise=0.6, hard_items=0, seed=1)
    assert found.accuracy.low < aggregate(later, found.design).score(truth).accuracy < found.accuracy.high
    assert found.accuracy.value > 0.9


def test_enriched_gold_does_not_move_the_prior():
    design = guess(choices=4)
    answers, truth = pilot(design)
    more, gold = simulate(design, items={f"g{at}": "b" for at in range(200)}, workers=5, pool=40, noise=0.7, seed=1)
    found = fit(pd.concat([answers, more.assign(worker="g" + more["worker"])]), design, gold=gold)
    assert found.prior["a"].value == pytest.approx((truth["label"] == "a").mean(), abs=0.05)


def test_spammers_are_reported_and_do_not_bend_the_prior():
    design = guess()
    with pytest.warns(CrowdUIWarning, match="from habit"):
        found = fit(pilot(design, spammers=0.2)[0], design)
    assert found.prior["a"].value == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda answers: answers["label"].sample(frac=1, random_state=0).to_numpy(), "told from guesses"),
        (lambda answers: answers["label"].map({"a": "b", "b": "a"}), "No noise explains"),
        (lambda answers: answers["label"].mask(answers.index % 5 == 1, answers["label"].shift()), "same mistakes"),
    ],
)
def test_answers_that_contradict_the_model_are_named(spoil, message):
    design = guess((0.5, 0.5), family="plain")
    answers, truth = pilot(design, noise=0.6)
    with pytest.warns(CrowdUIWarning) as caught:
        found = fit(answers.assign(label=spoil(answers)), design, gold=truth.head(200))
    assert any(message in str(warning.message) for warning in caught)
    assert message in " ".join(found.summary().split())


def test_it_says_when_models_cannot_be_told_apart():
    design = guess((0.5, 0.5), family="plain")
    answers, _ = pilot(design)
    found = fit(answers.assign(worker=range(len(answers))), design)
    assert "cannot tell" in found.summary()
    for rival in found.rivals:
        assert rival.model.samples != found.design.model.samples
        assert rival.model.plain_accuracy(2) == pytest.approx(found.worker_accuracy.value, abs=0.03)


@pytest.mark.parametrize(
    ("fitted", "told"),
    [((0.787, 0.213), (0.8, 0.2)), ((0.968, 0.032), (0.97, 0.03)), ((0.998, 0.002), (0.998, 0.002))],
)
def test_the_prior_to_tell_is_round_but_keeps_rare_labels(fitted, told):
    assert round_prior(np.array(fitted)).tolist() == list(told)


def test_a_real_crowds_rare_label_is_found(data):
    found = fit(pd.read_csv(data / "crowd/product/labels.csv").sort_values("task").head(4000))
    assert found.prior["0"].value == pytest.approx(0.88, abs=0.05)


def test_answers_that_cannot_be_checked_are_refused():
    design = guess()
    with pytest.raises(CrowdUIError, match="two or more answers or a gold label"):
        fit(pilot(design, workers=1)[0], design)


def test_the_command_writes_the_next_design_whatever_the_order_of_rows(cli):
    design = guess()
    design.save("d.json")
    answers, _ = pilot(design)
    answers.to_csv("a.csv", index=False)
    answers[::-1].to_csv("b.csv", index=False)
    options = ("--design", "d.json", "--choices", 3, "--workers", 12, "--out", "next.json")
    assert cli("fit", "a.csv", *options).stdout == cli("fit", "b.csv", *options).stdout
    chosen = Design.load("next.json")
    assert (len(chosen.choices), chosen.workers) == (3, 12)
    assert "replace" in cli("fit", "a.csv", "--design", "d.json", "--out", "d.json", ok=False).stderr


def test_with_costs_the_next_design_is_judged_by_them():
    pilot = optimize({"ok": 0.9, "defect": 0.1}, costs={"defect": 10}, workers=5, noise=0.6)
    found = fit(simulate(pilot, items=200)[0], pilot)
    assert f"cost of mistakes: {found.design.forecast.performance.cost:.4g} an item" in found.summary()


@pytest.mark.slow
def test_sixty_labels_are_fitted_and_more_than_a_hundred_are_refused():
    some, many = (optimize([f"breed {n}" for n in range(count)], workers=3) for count in (60, 120))
    answers, truth = simulate(some, items=200)
    accuracy = fit(answers, some, gold=truth.head(60)).accuracy
    assert accuracy.low < some.accuracy < accuracy.high
    with pytest.raises(CrowdUIError, match="No forecast can be fitted for more than 100 labels"):
        fit(simulate(many, items=20)[0], many)
