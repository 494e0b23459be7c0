from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from pilot_worlds import plain, threshold

import crowdui
from crowdui import CrowdUIError
from crowdui.store.store import Store, save_correction

MARKUP, HEBREW, EMOJI = "<img src=x>", "שלום", "${x} 🐶"


@pytest.fixture(scope="module")
def pilot():
    arms = crowdui.match_bonuses({"plain": plain(workers=3), "cut": threshold(workers=3)})
    return arms, *crowdui.simulate_pilot(arms, items=20, workers=5)


@pytest.fixture(scope="module")
def every_kind():
    prior, options = {MARKUP: 0.6, HEBREW: 0.3, EMOJI: 0.1}, {"noise": 0.6, "workers": 5}
    arms = {
        "<b>plain</b>": crowdui.optimize(prior, family="plain", **options),
        "can't tell": crowdui.optimize(prior, family="cant-tell", choices=4, **options),
        "slider": crowdui.optimize(dict(reversed(prior.items())), family="full", **options),
        "rating": crowdui.optimize(prior, ordered=True, **options),
    }
    answers, truth = crowdui.simulate_pilot(arms, items=600, workers=5, pool=100)
    return crowdui.report(answers, arms, truth=truth)


def collected(path, pilot, source):
    arms, answers, truth = pilot
    study = crowdui.Study.create(
        arms, truth[["task"]].assign(text="x"), truth[:15], base_pay=50, currency="GBP", scored_gold=4
    )
    with Store(path, study) as store, store.transaction():
        for task, worker, label, arm in answers[["task", "worker", "label", "arm"]].to_numpy():
            name = worker.removeprefix("simulated-")
            store.join(name, arm=arm, source=source)
            store.record(name, task, label, seconds=2)


def test_the_models_workers_err_as_predicted_in_every_kind_of_arm(every_kind):
    errors = every_kind.errors.dropna()
    assert np.allclose(errors["observed"], errors["predicted"], atol=0.04)
    assert set(errors[~errors["matched"]]["arm"]) == {"can't tell", "slider"}
    assert np.allclose(every_kind.costs["earned_bonus"], every_kind.costs["expected_bonus"], rtol=0.05)
    p = every_kind.tests.set_index(["first", "second"])["p"]
    assert p["<b>plain</b>", "can't tell"] < 0.01 and p["<b>plain</b>", "slider"] > 0.05
    assert "expected bonuses differ" in every_kind.summary()


@pytest.mark.parametrize("width", [1100, 360])
def test_the_page_stands_alone_is_accessible_and_shows_text_as_typed(browser, every_kind, tmp_path, width):
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    address = every_kind.save(tmp_path / "report.html").as_uri()
    page.goto(address)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    text = page.inner_text("main")
    assert all(words in text for words in (MARKUP, HEBREW, EMOJI, "<b>plain</b>", "These answers are simulated"))
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert Axe().run(page).response["violations"] == []


def test_the_plain_arm_is_also_read_as_the_other_question(pilot):
    arms, answers, truth = pilot
    errors = crowdui.report(answers, arms, truth=truth).errors.query("not matched and workers == 5").set_index("arm")
    assert errors["method"].to_dict() == {"plain": "MAP for cut", "cut": "majority vote"}
    as_cut = answers.query("arm == 'plain'")[["task", "worker", "label"]]
    as_cut["label"] = as_cut["label"].map({choice.label: choice.id for choice in arms["cut"].choices})
    accuracy = crowdui.aggregate(as_cut, arms["cut"], method="map").score(truth).accuracy
    assert errors["observed"]["plain"] == pytest.approx(1 - accuracy)


def test_a_servers_database_needs_no_options_and_costs_what_pay_pays(cli, pilot):
    collected("study.db", pilot, "prolific")
    assert "200 answers from 10 workers, to 20 items (15 with" in cli("report", "study.db").stdout
    html, costs = Path("report.html").read_text(encoding="utf-8"), crowdui.report("study.db").costs
    assert "imulated" not in html.partition("</style>\n<h1>")[2] and "In GBP" in html
    assert costs["bonuses"].sum() == crowdui.pay("study.db").total_cents > 0
    assert costs["base_pay"].tolist() == [250, 250]


def test_annotators_have_no_base_pay_and_their_corrections_score_but_do_not_earn(tmp_path, pilot):
    path = tmp_path / "study.db"
    collected(path, pilot, "notebook")
    before = crowdui.report(path).costs
    save_correction(path, "t20", "granite")
    report = crowdui.report(path)
    assert "(16 with a known label)" in report.summary() and "Base pay" not in report.html
    assert report.costs.equals(before) and before["base_pay"].isna().all()


def test_without_known_labels_only_predictions_are_shown(pilot):
    report = crowdui.report(pilot[1], pilot[0])
    assert report.outcome == "no truth" and report.errors["observed"].isna().all() and report.gaps.empty
    assert "These lines are only predictions" in report._repr_html_() and "<html" not in report._repr_html_()
    assert report.tests["p"].notna().all()
    assert "give them with <code>truth</code>." in report.html


def test_one_arm_is_assessed_and_an_empty_one_named(pilot):
    arms, answers, truth = pilot
    report = crowdui.report(answers.query("arm == 'cut'"), arms, truth=truth, workers=9)
    assert report.outcome == "one arm" and "Too little to tell" in report.recommendation
    assert "The error with 5 workers an item" in report.html
    assert "no answers: 'plain'" in report.summary() and "answers enough for only 5" in report.html


def test_the_order_of_the_rows_changes_nothing(pilot):
    arms, answers, truth = pilot
    first, second = (crowdui.report(rows, arms, truth=truth) for rows in (answers, answers[::-1]))
    assert first.html == second.html


@pytest.mark.parametrize(
    ("keep", "words"),
    [
        ("worker.str.endswith('1') and task == 't01'", "only one worker"),
        ("(arm == 'cut') == (task > 't10')", "they share no item"),
        ("arm == 'cut' or task > 't16'", "No item of known label was answered with “Which is it?”"),
    ],
)
def test_a_pilot_that_has_hardly_begun_says_what_it_lacks(pilot, keep, words):
    arms, answers, truth = pilot
    report = crowdui.report(answers.query(keep), arms, truth=truth[:16])
    assert report.outcome == "too small" and words in report.html and "nan%" not in report.html


def test_files_from_separate_simulations_are_told_apart_by_their_designs(cli):
    for name, design in {"a": plain(workers=3), "b": threshold(workers=3)}.items():
        cli("simulate", design.save(f"{name}.json"), "--items", 20, "--out", f"{name}.csv", "--truth", "truth.csv")
    designs = "--design", "first=a.json", "--design", "b.json"
    output = cli("report", "a.csv", "b.csv", *designs, "--truth", "truth.csv", "--simulated").stdout
    assert "120 simulated answers" in output and "first and b:" in output and "in more than one arm" in output


def test_what_cannot_be_reported_on_is_refused_with_the_remedy(cli, pilot):
    arms, answers, _ = pilot
    answers.to_csv("answers.csv", index=False)
    arms["cut"].save("cut.json")
    assert "--study" in cli("report", "answers.csv", ok=False).stderr
    assert "another design" in cli("report", "answers.csv", "--design", "cut.json", ok=False).stderr
    assert "would replace" in cli("report", "answers.csv", "--design", "cut.json", "--out", "cut.json", ok=False).stderr
    with pytest.raises(CrowdUIError, match="Check the task ids"):
        crowdui.report(answers, arms, truth=pd.DataFrame({"task": ["other"], "label": ["carpet"]}))
    assert not Path("report.html").exists()


def test_the_summary_says_when_errors_are_weighted_by_cost():
    design = crowdui.optimize({"ok": 0.8, "defect": 0.2}, costs={"defect": 5}, workers=3)
    answers, truth = crowdui.simulate(design, items=30)
    assert "weighted by cost" in crowdui.report(answers, design, truth=truth).summary()
