"""The designer's controls of the whole study, and the study file that it writes."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from page_studies import tags_study
from PIL import Image
from widget_driver import act, notices, shown, typed

import crowdui


def saved(widget, path="study.toml"):
    assert "Saved" in act(widget, "study", path=path)
    return crowdui.Study.load(path)


@pytest.fixture
def pairs():
    rows = {"task": ["p1", "p2"], "prompt": ["Why?", "How?"], "left": ["**So.**", "Thus."], "right": ["No.", "`x`"]}
    pd.DataFrame(rows).to_csv("pairs.csv", index=False)


def test_a_recall_target_gives_the_design_of_optimize_and_the_range_is_shown():
    widget = crowdui.designer({"ok": 0.9, "defect": 0.1}, worker_accuracy=0.8)
    assert typed(widget, recall_1="90") == ""
    expected = crowdui.optimize({"ok": 0.9, "defect": 0.1}, worker_accuracy=0.8, recall={"defect": 0.9})
    assert widget.design == expected
    assert "expect an error of {:.1%} to {:.1%}".format(*expected.forecast.real_range) in shown(widget)
    assert f"of defect, at a precision of {expected.forecast.precision[1]:.0%}" in shown(widget)
    typed(widget, recall_1="")
    assert not widget.design.recall


def test_local_pictures_are_built_once_there_is_a_media_address():
    Path("pictures").mkdir()
    for number in range(3):
        Image.new("L", (4, 4), number).save(f"pictures/{number}.png")
    widget = crowdui.designer(items="pictures")
    assert "“Media address”" in act(widget, "build", out="task", platform="turkle")
    typed(widget, media_url="https://example.org/media/")
    said = act(widget, "build", out="hosted", platform="turkle")
    assert "--" not in said
    assert "https://example.org/media/" in Path("hosted/input.csv").read_text()


def test_a_table_of_own_columns_becomes_a_pair_with_guidelines(pairs):
    Path("guide.md").write_text("Prefer the **shorter** one.")
    widget = crowdui.designer({"A": 0.5, "tie": 0.2, "B": 0.3}, family="plain")
    assert "nothing to show" in typed(widget, items="pairs.csv")
    for column in ("right", "prompt", "left"):
        assert act(widget, "set", name=f"field:{column}", value="markdown") == ""
    act(widget, "set", name="side:left", value="A")
    assert "two sides" in act(widget, "study", path="study.toml")
    assert act(widget, "set", name="side:right", value="B") == ""
    typed(widget, guidelines="guide.md", prior_0="45", labels="first, tie, second")
    study = saved(widget)
    assert list(study.items.named) == ["prompt", "left", "right"]
    assert (study.pair.labels, study.pair.fields) == (("first", "second"), ("left", "right"))
    assert (study.design.pair, study.design.prior) == (("first", "second"), (0.45, 0.1, 0.45))
    assert "shorter" in study.guidelines.text
    assert "&lt;strong&gt;shorter" in widget._frame["body"]


def test_tags_and_ratings_join_a_question_on_one_screen(files):
    widget = crowdui.designer(items="items.csv", worker_accuracy=0.8, definitions={"granite": "A stone."})
    assert act(widget, "add", names="worn, stained", kind="tag") == ""
    typed(widget, prior_0="5", workers="5")
    act(widget, "add", names="quality", kind="rating")
    typed(widget, shown="main", name="floor")
    assert "already a question" in act(widget, "add", names="worn", kind="tag")
    study = saved(widget)
    assert list(study.questions) == ["floor", "worn", "stained", "quality"]
    tags = crowdui.optimize_tags({"worn": 0.05, "stained": 0.2}, worker_accuracy=0.8, workers=5)
    assert {name: study.questions[name].design for name in tags} == tags
    assert study.questions["floor"].definitions == {"granite": "A stone."}
    again = crowdui.designer("study.toml")
    for name in ("worn", "stained", "quality"):
        typed(again, shown=name)
        assert act(again, "remove") == ""
    assert (again.study.design, again.study.definitions) == (study.questions["floor"].design, {"granite": "A stone."})


def test_a_budget_sets_the_workers_of_every_question_and_is_kept_to(tmp_path):
    widget = crowdui.designer(tags_study(tmp_path)[0])
    assert "Error" not in act(widget, "plan", budget="30")
    workers = {part.design.workers for part in widget.study.questions.values()}
    assert workers == {widget.study.answers_per_item} != {3}
    assert 20 < float(re.search(r"At worst \$(\d+\.\d\d)", shown(widget))[1]) <= 30


def test_many_labels_come_from_a_file_and_get_the_plain_question():
    Path("breeds.txt").write_text("\n".join(f"breed {n}" for n in range(120)))
    widget = crowdui.designer()
    assert typed(widget, labels="breeds.txt") == ""
    assert widget.design == crowdui.optimize([f"breed {n}" for n in range(120)])
    typed(widget, in_hand="100", prior_100="10")
    assert widget.design.prior[100] == 0.1
    assert "Share of breed 100" in shown(widget)
    assert "with no range" in shown(widget)


def test_the_currency_reaches_both_files_and_low_pay_is_named(files):
    widget = crowdui.designer(items="items.csv", gold="gold.csv")
    typed(widget, currency="GBP", workers="5")
    assert "£" in shown(widget)
    assert "$" not in shown(widget).partition("The page that a worker")[0]
    assert "minimum is £6.00" in typed(widget, base_pay="10")
    assert "minimum is £6.00" in typed(widget, fee="33")
    assert typed(widget, base_pay="") == ""
    study = saved(widget, "mine.toml")
    assert (study.currency, study.design.currency, study.base_pay) == ("GBP", "GBP", widget.study.base_pay)


def test_a_study_in_memory_is_copied_whole_into_files(files, design):
    study = crowdui.Study.create(design, "items.csv", "gold.csv", title="Floors", base_pay=99, blocked=["eve"])
    found = saved(crowdui.designer(study), "out/mine.toml")
    assert (found.design, found.gold, found.blocked) == (design, study.gold, {"eve"})
    assert (found.title, found.base_pay, list(found.items)) == ("Floors", 99, list(study.items))


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
def test_with_a_models_scores_it_says_what_people_get_and_plans_a_budget():
    rng = np.random.default_rng(0)
    tasks, toxic = [f"c{n}" for n in range(1500)], rng.random(1500) < 0.05
    pd.DataFrame({"task": tasks, "text": tasks}).to_csv("items.csv", index=False)
    scores = 1 / (1 + np.exp(5 - 2 * rng.normal(2 * toxic)))
    pd.DataFrame({"task": tasks, "p_toxic": scores}).to_csv("scores.csv", index=False)
    widget = crowdui.designer({"ok": 0.95, "toxic": 0.05}, "items.csv", worker_accuracy=0.85, family="plain")
    typed(widget, models="scores.csv")
    assert "Items for people" in shown(widget)
    assert "Tell workers the true mix" in shown(widget)
    act(widget, "tell")
    assert widget.design.prior[1] > 0.1
    assert "Tell workers" not in shown(widget) + notices(widget)
    plan = crowdui.plan(widget.study, budget=80, keep_question=True, fee=0)
    assert "Error" not in act(widget, "plan", budget="80")
    study = saved(widget)
    assert (study.max_answers, study.design) == (plan.settings["max_answers"], plan.design)
    assert study.models.source.endswith("scores.csv")
