"""What the report tells a reader who has no statistics. `benchmarks/pilot_advice.py` follows its advice many times."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from pilot_worlds import PRIOR, World, plain, threshold

import crowdui
from crowdui.store.store import Store


def words_of(report):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", report.html, flags=re.DOTALL))


def advised(report):
    """The workers and the known items that it says to go on to."""
    found = re.search(r"about ([\d,]+) workers.* and ([\d,]+) items of known label \(you", report.recommendation)
    return [int(figure.replace(",", "")) for figure in found.groups()]


@pytest.fixture(scope="module")
def arms():
    return crowdui.match_bonuses(crowdui.optimize(PRIOR, noise=0.7))


def test_five_workers_are_too_little_to_tell_and_what_it_says_to_add_is_enough():
    design = threshold(workers=5, noise=0.7)
    answers, truth = crowdui.simulate_pilot(design, items=40, workers=5)
    report = crowdui.report(answers, design, truth=truth)
    assert report.outcome == "one arm" and report.recommendation.startswith("Too little to tell")
    error = report.errors.query("method == 'MAP' and workers == 5")["observed"].item()
    assert f"{error:.1%}" not in words_of(report).partition("What workers answered")[0]

    workers, items = advised(report)
    answers, truth = crowdui.simulate_pilot(design, items=items, workers=5, pool=workers, seed=1)
    larger = crowdui.report(answers, design, truth=truth)
    found = larger.errors.query("method == 'MAP' and workers == 5").iloc[0]
    assert larger.recommendation.startswith("About") and 0.09 < found["high"] - found["low"] < 0.2


def test_an_error_with_fewer_workers_than_the_study_has_does_not_pass_for_the_studys():
    answers, truth = crowdui.simulate(design := threshold(workers=9, noise=0.7), items=600, workers=3)
    headline, reason = crowdui.report(answers, design, truth=truth).recommendation.split(". ", 1)
    assert headline.endswith("with 3 workers an item, fewer than your study has") and "has 9 workers" in reason


def test_five_workers_who_happen_to_make_no_wrong_label_are_too_little_to_tell():
    answers, truth = crowdui.simulate_pilot(design := threshold(workers=5), items=40, workers=5)
    report = crowdui.report(answers, design, truth=truth)
    assert report.errors.query("method == 'MAP' and workers == 5")["observed"].item() == 0
    assert report.recommendation.startswith("Too little to tell") and "workers (you have 5)" in report.recommendation


@pytest.mark.parametrize("seed", [2, 4])
def test_a_gap_that_is_small_by_luck_does_not_call_for_a_huge_pilot(arms, seed):
    """The true gap is 4.6 points. Scaling up the gaps seen here would ask for about 100 times as much."""
    answers, truth = crowdui.simulate_pilot(arms, items=200, workers=10, seed=seed)
    report = crowdui.report(answers, arms, truth=truth)
    workers, items = advised(report)
    assert report.gaps["lead"][0] < 0.025 and 20 <= workers <= 150 and 400 <= items <= 2000
    answers, truth = crowdui.simulate_pilot(arms, items=items, workers=10, pool=workers, seed=seed)
    assert crowdui.report(answers, arms, truth=truth).winner == "threshold"


def test_workers_who_are_worse_than_predicted_do_not_make_the_gap_look_negligible():
    """The designs predict errors of 2.6% and 1.1%, and the truth is 12.7% and 8.3%."""
    arms, rng = {"a": (plain(workers=9), 1.8), "b": (threshold(workers=9), 0.2)}, np.random.default_rng(0)
    sizes = []
    for _ in range(5):
        answers, truth = World().pilot(arms, rng, items=100, workers=9, pool=25)
        sizes.append(advised(crowdui.report(answers, {name: arm[0] for name, arm in arms.items()}, truth=truth))[1])
    assert max(sizes) <= 2000


def test_a_pilot_that_lacks_only_items_is_not_told_to_add_workers(arms):
    answers, truth = crowdui.simulate_pilot(arms, items=20, workers=200)
    said = crowdui.report(answers, arms, truth=truth).recommendation
    assert "items of known label (you have 20)" in said and "workers for each question" not in said


@pytest.mark.parametrize("stored", [False, True])
def test_a_thousand_labels_are_priced_with_a_full_studys_gold_and_not_the_pilots(tmp_path, stored):
    design = plain(workers=5)
    answers, truth = crowdui.simulate(design, items=100, pool=25)
    items = truth[["task"]].assign(text="x")
    source, study = answers, crowdui.Study.create(design, items, truth[:90], gold_share=0.9, base_pay=60)
    if stored:
        with Store(source := tmp_path / "pilot.db", study) as store, store.transaction():
            for task, worker, label in answers[["task", "worker", "label"]].to_numpy():
                store.record(worker, task, label)
    report = crowdui.report(source, None if stored else study)
    sittings = 313  # 5,000 answers, 16 a sitting beside 4 gold
    by_hand = sittings * (60 + 4 * design.forecast.expected_bonus)
    assert report.costs["thousand_labels"].item() == pytest.approx(by_hand)
    assert f"${by_hand / 100:,.2f}" in report.summary() and "20 items (4 of them gold)" in words_of(report)


def test_the_winner_is_named_by_its_question_and_not_by_its_file(cli, arms):
    answers, truth = crowdui.simulate_pilot(arms, items=400, workers=20, pool=80)
    answers.drop(columns="arm").assign(worker=answers["worker"].str.removeprefix("simulated-")).to_csv("a.csv")
    truth.to_csv("truth.csv", index=False)
    files = [
        word
        for name, design in zip("xy", arms.values(), strict=True)
        for word in ("--design", design.save(f"v2-{name}.json"))
    ]
    said = " ".join(cli("report", "a.csv", *files, "--truth", "truth.csv").stdout.split())
    assert f"Ask “{arms['threshold'].question}”." in said and "v2-" not in said.partition("points.")[0]


def test_arms_with_one_question_are_told_apart_by_their_answers():
    arms = {"a": threshold(), "b": threshold(thresholds=0.6)}
    answers, truth = crowdui.simulate_pilot(arms, items=20, workers=5)
    said = crowdui.report(answers, arms, truth=truth).recommendation
    assert "(more than 75% carpet / " in said and "(more than 60% carpet / " in said


def test_each_term_that_the_page_uses_is_explained_once(arms):
    answers, truth = crowdui.simulate_pilot(arms, items=40, workers=10)
    page = crowdui.report(answers, arms, truth=truth).html
    terms = re.findall("<dt>(.*?)</dt>", page)
    assert {"Arm", "Gold", "MAP", "95% interval", "Prior", "p", "Points", "Heuristic", "Mismatched"} <= set(terms)
    assert len(terms) == len(set(terms)) and not {"Audit", "Spammer", "Olympic judge"} & set(terms)
    first_box = page.partition('<section class="cur-verdict')[2].partition("</section>")[0]
    assert not re.search(r"\b(MAP|arms?|prior|p [<=])", re.sub("<[^>]*>", " ", first_box))


def test_an_error_that_is_weighted_by_cost_says_so_where_it_is_given():
    design = threshold(costs={"granite": 5}, workers=3)
    answers, truth = crowdui.simulate(design, items=600)
    assert "wrong (weighted by cost)" in crowdui.report(answers, design, truth=truth).recommendation


def test_the_items_with_no_label_are_named_with_the_reason(tmp_path):
    tasks = ["done", "<b>unseen</b>", "broken", "spammed", "gold"]
    study = crowdui.Study.create(plain(), pd.DataFrame({"task": tasks, "text": tasks}), {"gold": "carpet"})
    with Store(path := tmp_path / "study.db", study) as store, store.transaction():
        store.record("ann", "done", "carpet")
        store.record("bot", "spammed", "carpet")
        store.put(store.join("ann"), "broken", "broken", None, None, False)
    crowdui.block(path, "bot")
    report = crowdui.report(path, study)
    reasons = {"<b>unseen</b>": "no answer", "broken": "did not load"}
    reasons["spammed"] = "answered only by workers who are left out"
    assert dict(report.unlabelled.to_numpy()) == reasons
    assert "3 items with no label" in report.html and "<b>unseen" not in report.html
    assert all(task in words_of(report) and repr(task) in report.summary() for task in reasons)
    alone = crowdui.report(path)
    assert set(alone.unlabelled["task"]) == {"broken", "spammed"} and "1 item never reached a worker" in alone.html


def test_with_no_design_the_items_name_those_with_no_label(cli):
    pd.DataFrame({"task": ["a", "a"], "worker": ["x", "y"], "label": ["cat", "dog"]}).to_csv("a.csv", index=False)
    pd.DataFrame({"task": ["a", "b"], "source": "web"}).to_csv("items.csv", index=False)
    result = cli("report", "a.csv", "--items", "items.csv")
    assert "No label for 1 item (no answer): 'b'." in result.stdout and result.stderr.count("Read a.csv") == 1
