import itertools
import shlex
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pilot_worlds import PRIOR, plain, threshold

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning


def test_every_kind_of_question_is_matched_and_stays_the_same_question():
    arms = {
        "plain": plain(max_bonus=60),
        "cut": threshold(max_bonus=60),
        "levels": crowdui.optimize(PRIOR, noise=0.5, thresholds=[0.5, 0.8], max_bonus=60),
        "slider": crowdui.optimize(PRIOR, noise=0.5, family="full", rule="log", max_bonus=60),
        "skip": crowdui.optimize(PRIOR, noise=0.5, confidence=0.75, rule="multiplicative", max_bonus=60),
    }
    matched = crowdui.match_bonuses(arms, scored=3)
    pay = [design.forecast.expected_total(3) for design in matched.values()]
    assert matched.mismatch == pytest.approx(1 - min(pay) / max(pay)) and matched.mismatch <= 0.05
    beliefs = np.random.default_rng(0).dirichlet([1, 1], 500)
    for name in ("plain", "cut", "levels", "skip"):
        assert (matched[name].respond(beliefs) == arms[name].respond(beliefs)).all()
        assert crowdui.Design.from_dict(matched[name].to_dict()) == matched[name]
    assert "only with 3 scored answers" in matched.summary()
    assert dict(crowdui.match_bonuses(matched, scored=3)) == dict(matched)


@pytest.mark.parametrize("limit", [9, 12, 20, 35])
def test_the_best_paid_of_the_close_multiples_is_taken(limit):
    units = plain(max_bonus=1), threshold(max_bonus=3)
    pays = [
        (a * units[0].forecast.expected_bonus, b * units[1].forecast.expected_bonus)
        for a, b in itertools.product(range(1, limit + 1), range(1, limit // 3 + 1))
    ]
    gaps = [round(1 - min(pair) / max(pair), 9) for pair in pays]
    best = max(min(pair) for pair, gap in zip(pays, gaps, strict=True) if gap <= max(0.05, min(gaps)))
    matched = crowdui.match_bonuses(units, max_bonus=limit)
    assert min(matched.expected_bonus.values()) == pytest.approx(best)


def test_a_table_that_cannot_be_scaled_is_topped_up_by_label():
    arms = {"low": threshold(thresholds=0.95), "high": threshold(thresholds=0.55)}
    matched = crowdui.match_bonuses(arms)
    added = np.subtract(matched["low"].table, arms["low"].table)
    assert matched.mismatch <= 0.05 and added.any() and (added == added[0]).all()
    assert np.max(matched["low"].table) <= 20


def test_a_mismatch_that_stays_is_stated():
    with pytest.warns(CrowdUIWarning, match=r"still differ by \d+%.*`max_bonus`"):
        matched = crowdui.match_bonuses([plain(max_bonus=1), threshold(thresholds=0.55)])
    assert f"({matched.mismatch:.1%})" in matched.summary() and matched.mismatch > 0.8


@pytest.mark.parametrize(
    ("arms", "options", "message"),
    [
        ({}, {}, "one for each arm"),
        (plain(), {}, "second design"),
        ([plain(), plain()], {}, "one name"),
        ([plain(), crowdui.optimize(["a", "b"], noise=0.5, thresholds=0.6)], {}, "same labels"),
        (threshold(), {"max_bonus": 2}, "needs 3 cents"),
    ],
)
def test_arms_that_cannot_be_matched_are_refused(arms, options, message):
    with pytest.raises(CrowdUIError, match=message):
        crowdui.match_bonuses(arms, **options)


def test_simulated_arms_share_the_items_and_no_worker():
    arms = crowdui.match_bonuses(threshold())
    answers, truth = crowdui.simulate_pilot(arms, items=20, workers=4, pool=8, seed=3)
    assert truth["label"].value_counts().to_dict() == {"carpet": 16, "granite": 4}
    assert set(answers.groupby(["arm", "task"]).size()) == {4}
    assert answers.groupby("arm")["worker"].nunique().tolist() == [8, 8] and answers["worker"].nunique() == 16
    assert answers.equals(crowdui.simulate_pilot(arms, items=20, workers=4, pool=8, seed=3)[0])


def test_a_study_of_matched_arms_is_simulated_on_its_own_items_and_gold():
    items = pd.DataFrame({"task": list("abcdefgh"), "text": "x"})
    gold = {"a": "granite", "b": "granite", "c": "carpet"}
    study = crowdui.Study.create(crowdui.match_bonuses(threshold()), items, gold, practice={"h": "carpet"})
    answers, truth = crowdui.simulate_pilot(study, workers=3)
    assert set(answers["task"]) == set("abcdefg") and gold.items() <= dict(truth.to_numpy()).items()


def test_every_arm_gets_workers_from_one_crowd():
    arms = {"a": plain(noise=0.01), "b": replace(plain(), model=plain(noise=0.6).model)}
    with pytest.warns(CrowdUIWarning, match="different workers"):
        answers, truth = crowdui.simulate_pilot(arms, items=100, workers=5)
    assert (answers["label"] == answers["task"].map(dict(truth.to_numpy()))).mean() > 0.98


def test_the_command_writes_arms_for_a_study_and_a_command_that_runs(cli):
    threshold().save("my design.json")
    output = cli("pilot", "my design.json", "--simulate", "--items", 10, "--workers", 3).stdout
    arms = tomllib.loads(output[output.index("[arms]") :].partition("\n\n")[0])["arms"]
    assert list(arms) == ["plain", "my-design"] and crowdui.match_bonuses(arms).mismatch <= 0.05
    assert "simulated answers" in cli(*shlex.split(output.splitlines()[-1])[1:]).stdout
    assert "These answers are simulated" in Path("report.html").read_text(encoding="utf-8")


def test_the_command_never_replaces_the_designs_that_it_read(cli):
    before = threshold().save("cut.json").read_bytes()
    assert "would replace" in cli("pilot", "cut.json", "--out", ".", ok=False).stderr
    assert "Add --simulate" in cli("pilot", "cut.json", "--items", 5, ok=False).stderr
    assert Path("cut.json").read_bytes() == before and not Path("plain.json").exists()
