"""The report and the pilot for several questions, tags, pairs, many labels and blocked workers."""

import re
from pathlib import Path

import pandas as pd
import pytest
from page_studies import BREEDS, breeds_study, pair_study, tags_study
from pilot_worlds import plain

import crowdui
from crowdui.store.store import Store

SIDES = {"A": 0.4, "B": 0.4, "tie": 0.2}


def collected(study_file, truth, workers=6):
    """A database in which each worker is right on every item, but for w0, who gives each question's last label."""
    study = crowdui.Study.load(study_file)
    with Store(path := study_file.parent / "study.db", study) as store, store.transaction():
        for worker in range(workers):
            store.join(f"w{worker}", source="prolific")
            for at, (task, labels) in enumerate(truth.items()):
                screen = {}
                for name, label in labels.items():
                    choices = study.parts[name].design.choices
                    screen[name] = next(one.id for one in choices if one.label == label) if worker else choices[-1].id
                store.record(f"w{worker}", task, screen, swapped=bool(study.pair and (at + worker) % 2))
    return path


@pytest.mark.parametrize("make", [pair_study, tags_study, breeds_study])
def test_a_database_is_reported_without_its_blocked_worker_who_is_still_paid(tmp_path, make):
    path = collected(*make(tmp_path))
    assert crowdui.report(path).errors.query("workers == 1")["observed"].max() > 0.05
    crowdui.block(path, "w0")
    report = crowdui.report(path)
    assert "from 5 workers" in report.summary() and "by &#39;w0&#39;. What they earned is still owed" in report.html
    assert report.errors.query("workers == 3")["observed"].max() == 0
    assert report.costs["bonuses"].item() == crowdui.pay(path).total_cents > 0
    assert report.costs["base_pay"].item() == 6 * crowdui.Study.load(tmp_path / "study.toml").base_pay
    assert report.unlabelled.empty and "nan%" not in report.html


def test_each_question_is_reported_as_it_would_be_alone(tmp_path):
    study = crowdui.Study.load(tags_study(tmp_path)[0])
    answers, truth = crowdui.simulate(study, items=60, workers=3)
    report = crowdui.report(answers, study, truth=truth)
    assert (report.outcome, report.winner) == ("several questions", None)
    assert list(report.questions) == list(study.questions) == report.errors["question"].unique().tolist()
    own = (table.query("question == 'snow'").drop(columns="question") for table in (answers, truth))
    alone = crowdui.report(next(own), study.questions["snow"].design, truth=next(own))
    assert report.questions["snow"].recommendation == alone.recommendation
    assert f"snow: {alone.recommendation}" in report.recommendation
    picked = crowdui.report(answers, study, truth=truth, question="snow")
    assert picked.recommendation == alone.recommendation
    assert picked.costs.empty and "paid for all the questions together" in picked.html


def test_an_item_that_lacks_one_of_its_labels_is_named_with_the_question():
    rows = [(task, "ann", name, "yes") for task in "ab" for name in ("clear", "safe")]
    report = crowdui.report(pd.DataFrame(rows[:-1], columns=["task", "worker", "question", "label"]))
    assert report.unlabelled.to_numpy().tolist() == [["b", "no answer (safe)"]]
    assert [one.outcome for one in report.questions.values()] == ["no design"] * 2


def test_a_pair_has_the_win_rates_of_aggregate_and_its_lean(cli):
    design = crowdui.optimize(SIDES, pair=("A", "B"), family="plain", worker_accuracy=0.8, workers=5)
    answers, _ = crowdui.simulate(design, items=200, lean=0.3, prior=[0.7, 0.2, 0.1])
    report = crowdui.report(answers, design)
    assert report.wins.rates.equals(crowdui.aggregate(answers, design).wins.rates)
    assert all(words in report.html for words in ("A beats B", "Workers lean to the left", "Win rates"))
    answers.drop(columns="design", errors="ignore").assign(left="alpha", right="beta").to_csv("export.csv", index=False)
    assert "alpha beats beta" in cli("report", "export.csv", "--pair", "A,B", "--systems", "left,right").stdout


def test_a_pair_beside_a_rating_has_its_winner_at_the_top(tmp_path):
    report = crowdui.report(collected(*pair_study(tmp_path)))
    assert report.questions["clear"].wins is None and set(report.wins.rates["system"]) == {"alpha", "beta"}
    glance = report.html.partition("at a glance")[2].partition("</section>")[0]
    assert "win rate of" in glance
    assert len(re.findall(r'"Workers an item"><bdi>[1-9]<', glance)) == 2


def test_excluded_workers_are_left_out_as_if_they_had_not_answered(cli):
    answers, truth = crowdui.simulate_pilot(design := plain(workers=3), items=30, workers=6)
    gone = answers["worker"][0]
    without = crowdui.report(answers[answers["worker"] != gone], design, truth=truth)
    assert crowdui.report(answers, design, truth=truth, exclude=[gone]).errors.equals(without.errors)
    answers[["task", "worker", "label"]].to_csv("a.csv", index=False)
    assert "150 simulated answers from 5 workers" in cli("report", "a.csv", "--exclude", gone).stdout


@pytest.mark.parametrize("labels", [BREEDS, pytest.param([f"l{n}" for n in range(1000)], marks=pytest.mark.slow)])
def test_with_many_labels_the_error_is_that_of_the_labels_and_the_page_stays_short(labels):
    design = crowdui.optimize(labels, worker_accuracy=0.7, workers=3)
    answers, truth = crowdui.simulate(design, items=400)
    report = crowdui.report(answers, design, truth=truth)
    found = report.errors.query("workers == 3").iloc[0]
    accuracy = crowdui.aggregate(answers, design, method="map").score(truth).accuracy
    assert found["observed"] == pytest.approx(1 - accuracy, abs=0.02)
    assert found["low"] < found["predicted"] < found["high"] < found["low"] + 0.2
    assert report.html.count("<tr") < 50 and "rarer answers" in report.html


def test_many_labels_are_weighted_to_the_prior_if_each_has_known_items():
    prior = {"common": 0.74} | dict.fromkeys(BREEDS[:13], 0.02)
    design = crowdui.optimize(prior, worker_accuracy=0.8, workers=1)
    gold = {f"{label} {n}": label for label in prior for n in range(2)}
    answers = pd.DataFrame({"task": list(gold), "worker": "ann", "label": "common"})
    errors = crowdui.report(answers, design, gold=gold).errors.set_index("method")["observed"]
    assert errors["majority vote"] == pytest.approx(0.26)
    del gold["common 0"]
    pooled = crowdui.report(answers, design, gold=gold)
    assert pooled.errors["observed"][0] == pytest.approx(26 / 27) and "picked at random" in pooled.summary()


def test_the_pilot_of_a_pair_keeps_the_study_and_pays_both_sides_alike(cli, tmp_path):
    study = pair_study(tmp_path)[0]
    crowdui.optimize(SIDES, pair=("A", "B"), worker_accuracy=0.7, workers=3, choices=5).save("sure.json")
    pd.read_csv("gold.csv").query("question == 'better'").drop(columns="question").to_csv("gold.csv", index=False)
    kept = [line for line in study.read_text().partition("[questions]")[0].splitlines() if not line[:1].isdigit()]
    study.write_text("\n".join(['design = "sure.json"', *kept]))
    assert "crowdui serve pilot/pilot.toml" in cli("pilot", study, "--max-bonus", 30).stdout
    given, pilot = crowdui.Study.load(study), crowdui.Study.load("pilot/pilot.toml")
    assert len(pilot.arms) == 2 and pilot.pair == given.pair and pilot.gold == given.gold
    for design in pilot.arms.values():
        assert sorted(row[0] for row in design.bonus_cents) == sorted(row[1] for row in design.bonus_cents)
    Path("pilot/pilot.toml").write_text("# edited")
    assert "is unchanged" in cli("pilot", study).stdout and Path("pilot/pilot.toml").read_text() == "# edited"


@pytest.mark.parametrize(("make", "words"), [(tags_study, "several questions"), (breeds_study, "the plain question")])
def test_a_study_that_has_no_arms_to_match_is_refused_with_what_to_do(cli, tmp_path, make, words):
    said = cli("pilot", make(tmp_path)[0], ok=False).stderr
    assert words in said and "`crowdui report`" in said and not Path("pilot").exists()
