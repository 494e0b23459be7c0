"""The results widget with models, audits, the next batch, several questions and workers who are left out."""

import re
from pathlib import Path

import pandas as pd
import pytest
from page_studies import pair_study, tags_study
from PIL import Image
from widget_driver import act, notices, shown, typed, upload

import crowdui

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
TRUTH = {f"t{n}": "carpet" if n % 5 else "granite" for n in range(40)}


def audit(widget, count):
    """Give the true label to so many items of the annotator that the widget holds."""
    annotator = widget._audits.running.annotator
    for _ in range(count):
        at, task = annotator._session.at, "t" + re.search(r"Swatch <(\d+)>", shown(annotator))[1]
        assert act(annotator, "answer", at=at, value=TRUTH[task], seconds=1) == ""


def simulated(path, truth):
    rows = [(task, question, label) for task, labels in truth.items() for question, label in labels.items()]
    study = crowdui.Study.load(path)
    return study, crowdui.simulate(study, items=pd.DataFrame(rows, columns=["task", "question", "label"]), workers=3)[0]


def test_a_folder_of_items_is_opened_by_its_path():
    Path("pictures").mkdir()
    Image.new("L", (4, 4)).save("pictures/a.png")
    widget = crowdui.results(pd.DataFrame({"task": "a.png", "worker": list("xyz"), "label": list("ppq")}))
    act(widget, "open", path="pictures", role="items")
    assert 'src="data:image/png' in widget._frame["body"]


def test_models_label_the_items_that_nobody_answered(answers, design):
    scores = pd.DataFrame({"task": [*TRUTH, "new"], "p_granite": [0.9, 0.1, 0.2, 0.1, 0.3] * 8 + [0.99]})
    scores.to_csv("scores.csv", index=False)
    widget = crowdui.results(answers, design)
    upload(widget, "models", Path("scores.csv"))
    pd.testing.assert_frame_equal(widget.result.labels, crowdui.aggregate(answers, design, models="scores.csv").labels)
    typed(widget, search="new")
    assert "Rests on models" in shown(widget)
    assert len(crowdui.results(None, design, models="scores.csv").result.labels) == 41


def test_a_study_with_models_waits_for_its_first_answer(files, design):
    scores = pd.DataFrame({"task": list(TRUTH), "p_granite": 0.3})
    study = crowdui.Study.create(design, "items.csv", models=scores)
    annotator = crowdui.annotate(study)
    widget = crowdui.results("study.db", study)
    assert (widget.result, notices(widget)) == (None, "")
    act(annotator, "answer", at=0, value=design.choices[0].id, seconds=1)
    act(widget, "reload")
    assert len(widget.result.labels) == 40


def test_an_audit_is_answered_in_the_annotator_carries_on_and_grows(answers, design):
    widget = crowdui.results(answers, design, items="items.csv")
    act(widget, "browse", tab="shares")
    assert "only count the labels" in shown(widget)
    assert act(widget, "audit", size="12", path="audit.csv") == ""
    assert "%" not in shown(widget._audits.running.annotator).partition("Swatch")[2]  # the plain question, and no hint
    audit(widget, 5)
    widget = crowdui.results(answers, design, items="items.csv")  # as after a restart
    act(widget, "browse", tab="shares")
    act(widget, "audit", size="12", path="audit.csv")
    audit(widget, 7)
    expected = widget.result.check_audit(
        widget.result.pick_audit(12).assign(label=lambda rows: rows["task"].map(TRUTH))
    )
    pd.testing.assert_frame_equal(widget.audit.shares, expected.shares)
    assert "{:.1%} to {:.1%}".format(*expected.shares.loc[0, ["low", "high"]]) in shown(widget)
    assert "has its label" in act(widget, "audit", size="12", path="audit.csv")
    act(widget, "audit", size="20", path="audit.csv")
    audit(widget, 8)
    act(widget, "audited")
    assert widget.audit.tasks == crowdui.results(answers, design, audit="audit.csv").audit.tasks == 20
    assert not widget.corrections


def test_an_audit_replaces_no_other_file_and_needs_items(answers, design):
    widget, before = crowdui.results(answers, design), Path("gold.csv").read_text()
    assert "not an audit's sheet" in act(widget, "audit", size="5", path="gold.csv")
    assert Path("gold.csv").read_text() == before
    assert "Add the items first" in act(widget, "audit", size="5", path="audit.csv")


def test_what_to_ask_next_is_saved_as_a_study_without_corrected_items(answers, design):
    widget = crowdui.results(answers, design, items="items.csv", gold="gold.csv")
    act(widget, "browse", tab="next")
    first = widget.batch.items["task"][0]
    pd.testing.assert_frame_equal(
        widget.batch.items, crowdui.next_batch(answers, design, "items.csv", gold="gold.csv").items
    )
    assert f"for each of {len(widget.batch)} item" in shown(widget)
    act(widget, "correct", task=first, label="granite")
    assert "Error" in typed(widget, stop_at="200")
    assert "Error" in act(widget, "batch", path="batch")
    typed(widget, stop_at="99")
    assert "crowdui.live('batch/study.toml'" in act(widget, "batch", path="batch")
    study = crowdui.Study.load("batch/study.toml")
    assert (list(study.work()), len(study.gold)) == (widget.batch.items["task"].tolist(), 10)
    assert first not in study.items


def test_a_worker_is_left_out_and_taken_back(answers, design):
    widget = crowdui.results(answers, design)
    before, worker = widget.result.labels, widget.result.workers["worker"][0]
    act(widget, "exclude", worker=worker)
    pd.testing.assert_frame_equal(widget.result.labels, crowdui.aggregate(answers, design, exclude=[worker]).labels)
    assert f"Left out: {worker}" in shown(widget)
    act(widget, "exclude", worker=worker)
    pd.testing.assert_frame_equal(widget.result.labels, before)


def test_a_pair_shows_its_win_rates_and_each_question_its_own_labels(tmp_path):
    study, answers = simulated(*pair_study(tmp_path))
    widget, expected = crowdui.results(answers, study), crowdui.aggregate(answers, study)
    pd.testing.assert_frame_equal(widget.result.labels, expected.labels)
    assert f"{expected.wins.rates['win_rate'][0]:.1%}" in shown(widget)
    _, rating = study.questions
    assert "Error" not in typed(widget, shown=rating)
    assert "Win rates" not in shown(widget)
    assert "Design: study.toml" in shown(widget)
    for tab in ("shares", "next", "workers", "labels"):
        assert "Error" not in act(widget, "browse", tab=tab)


def test_a_correction_of_one_tag_is_exported_with_its_question(tmp_path):
    study, answers = simulated(*tags_study(tmp_path))
    widget, tag, task = crowdui.results(answers, study), list(study.questions)[1], next(study.work())
    typed(widget, shown=tag)
    label = "no" if widget.result.questions[tag].labels.set_index("task")["label"][task] == "yes" else "yes"
    act(widget, "correct", task=task, label=label)
    assert {name: made for name, made in widget.corrections.items() if made} == {tag: {task: label}}
    assert "Wrote" in act(widget, "export", path="labels.csv"), notices(widget)
    again = crowdui.aggregate(answers, study, gold="labels-gold.csv")
    assert again.labels["label"].tolist() == pd.read_csv("labels.csv")["label"].tolist()
    assert pd.read_csv("labels-by-item.csv")["tags"].tolist() == again.by_item["tags"].tolist()
    assert again.questions[tag].gold[task] == label
