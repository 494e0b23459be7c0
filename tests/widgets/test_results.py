import re
from pathlib import Path

import pandas as pd
import pytest
from widget_driver import act, notices, shown, upload

import crowdui
from crowdui.store.store import Store


def listed(widget):
    return re.findall(r'class="cui-task"><b dir="auto">(\w+)<', widget._frame["body"])


def offered(widget, name="method"):
    menu = widget._frame["body"].partition(f'data-set="{name}"')[2].partition("</select>")[0]
    return re.findall(r'<option value="([\w-]+)"', menu)


def test_uploads_give_the_labels_of_aggregate_by_each_method_on_offer(answers, design):
    widget = crowdui.results()
    assert "none was given" in upload(widget, "answers", answers)
    assert upload(widget, "design", Path("design.json")) == ""
    assert offered(widget) == ["auto", "map", "heuristic", "skill"]
    for method in offered(widget):
        assert act(widget, "set", name="method", value=method) == ""
        pd.testing.assert_frame_equal(widget.result.labels, crowdui.aggregate(answers, design, method=method).labels)
    assert f"Agreement {widget.result.agreement.observed:.1%}" in shown(widget)


def test_typing_an_order_offers_the_methods_for_ratings():
    frame = crowdui.simulate(crowdui.optimize(["lo", "mid", "hi"], ordered=True), items=20)[0].drop(columns="design")
    widget = crowdui.results(frame)
    assert "ordinal" not in offered(widget)
    act(widget, "set", name="order", value="lo, mid, hi")
    act(widget, "set", name="method", value="ordinal")
    assert (widget.result.method, widget.result.order) == ("ordinal", ("lo", "mid", "hi"))
    assert act(widget, "set", name="order", value="") == ""
    assert widget.result.order is None


def test_the_least_certain_come_first_beside_their_content(answers, design):
    widget = crowdui.results(answers, design, items="items.csv")
    doubtful = widget.result.labels.sort_values("confidence", kind="stable")["task"].tolist()
    assert listed(widget) == doubtful[:4]
    assert f"Swatch <{doubtful[0][1:]}>" in shown(widget)
    act(widget, "browse", tab="review", page="1")
    assert listed(widget) == doubtful[4:8]
    act(widget, "set", name="search", value="T39")
    assert listed(widget) == ["t39"]


def test_the_tables_list_posteriors_and_workers(answers, design):
    widget = crowdui.results(answers, design)
    act(widget, "browse", tab="labels")
    row = widget.result.labels.iloc[0]
    assert f"t0 {row.label} {row.confidence:.1%} carpet {row.p_carpet:.0%} granite {row.p_granite:.0%}" in shown(widget)
    act(widget, "browse", tab="workers")
    worst = widget.result.workers.nsmallest(1, "accuracy").iloc[0]
    assert re.search(
        f"Leans to Labels {worst.worker} (likely spammer )?{worst.answers} {worst.accuracy:.1%}", shown(widget)
    )


def test_a_correction_becomes_gold_stays_in_place_is_exported_and_can_be_undone(answers, design):
    widget = crowdui.results(answers, design, gold="gold.csv")
    before, order = widget.result, listed(widget)
    label = "granite" if before.labels.set_index("task").label[order[0]] == "carpet" else "carpet"
    act(widget, "correct", task=order[0], label=label)
    assert (widget.corrections, listed(widget)) == ({order[0]: label}, order)
    assert "Wrote labels.csv, labels-workers.csv and labels-gold.csv" in act(widget, "export", path="labels.csv")
    saved = pd.read_csv("labels.csv", index_col="task")
    assert saved.loc[order[0], ["label", "confidence"]].tolist() == [label, 1]
    assert (
        crowdui.aggregate(answers, design, gold="labels-gold.csv").labels["label"].tolist() == saved["label"].tolist()
    )
    act(widget, "correct", task=order[0])
    pd.testing.assert_frame_equal(widget.result.labels, before.labels)


def exported_gold():
    return dict(pd.read_csv("labels-gold.csv").to_numpy().tolist())


def test_a_review_carries_on_from_its_own_exported_gold(answers, design):
    first = crowdui.results(answers, design)
    act(first, "correct", task="t1", label="granite")
    act(first, "export", path="labels.csv")
    second = crowdui.results(answers, design, gold="labels-gold.csv")
    act(second, "correct", task="t2", label="granite")
    assert "labels-gold.csv already exist" in act(second, "export", path="labels.csv")
    assert "Wrote" in act(second, "export", path="labels.csv")
    assert exported_gold() == {"t1": "granite", "t2": "granite"}
    act(second, "reload")
    act(second, "correct", task="t2")
    for _ in range(2):
        act(second, "export", path="labels.csv")
    assert exported_gold() == second.result.gold == {"t1": "granite"}


def test_export_names_the_corrections_that_it_would_drop_and_drops_those_undone(answers, design):
    first, second = (crowdui.results(answers, design) for _ in range(2))
    act(first, "correct", task="t1", label="granite")
    act(first, "export", path="labels.csv")
    act(second, "correct", task="t2", label="granite")
    assert "drops or changes 1 label of labels-gold.csv: 't1'" in act(second, "export", path="labels.csv")
    assert exported_gold() == {"t1": "granite"}
    act(first, "correct", task="t1")
    for _ in range(2):
        act(first, "export", path="labels.csv")
    assert exported_gold() == {}
    assert crowdui.results(answers, design, gold="labels-gold.csv").result.gold == {}


def test_an_uploaded_database_brings_its_corrections_which_can_be_undone(files, design):
    with Store("study.db", crowdui.Study.create(design, "items.csv")) as store:
        for task in ("t0", "t1"):
            store.record("ann", task, design.choices[0].id)
    act(crowdui.results("study.db"), "correct", task="t1", label="granite")
    widget = crowdui.results()
    upload(widget, "answers", Path("study.db"))
    assert widget.corrections == {"t1": "granite"}
    assert "Corrected (1)" in shown(widget)
    act(widget, "correct", task="t1")
    assert (widget.corrections, widget.result.gold) == ({}, {})
    assert crowdui.aggregate("study.db").gold == {"t1": "granite"}


def test_corrections_stay_with_their_own_file_whatever_its_name(answers, design):
    widget = crowdui.results(design=design)
    upload(widget, "answers", answers)
    act(widget, "correct", task="t1", label="granite")
    original = answers.read_text()
    answers.write_text("".join(original.splitlines(keepends=True)[:50]))
    assert "stay with the earlier answers" in upload(widget, "answers", answers)
    assert not widget.result.gold
    answers.write_text(original)
    upload(widget, "answers", answers)
    assert widget.result.gold == {"t1": "granite"}


def test_a_database_is_read_again_on_request_and_keeps_its_corrections(files, design):
    with Store("study.db", crowdui.Study.create(design, "items.csv")) as store:
        widget = crowdui.results("study.db")
        assert (widget.result, notices(widget)) == (None, "")
        store.record("ann", "t1", design.choices[0].id)
        act(widget, "reload")
        store.record("ann", "t0", design.choices[0].id)
        act(widget, "correct", task="t1", label="granite")
    assert listed(widget) == ["t0", "t1"]
    assert crowdui.results("study.db").corrections == crowdui.aggregate("study.db").gold == {"t1": "granite"}
    act(widget, "correct", task="t1")
    assert not crowdui.aggregate("study.db").gold


def test_one_arm_can_be_picked(design):
    arms = crowdui.match_bonuses(design)
    frame = crowdui.simulate_pilot(arms, items=10, workers=3)[0]
    widget = crowdui.results(frame, arms, arm="plain")
    assert set(arms) <= set(offered(widget, "arm"))
    assert len(widget.result.workers) == 3
    act(widget, "set", name="arm", value="")
    assert len(widget.result.workers) == 6


def test_a_batch_file_brings_its_own_content(files, design):
    crowdui.build(design, "items.csv", gold="gold.csv", out="task")
    batch = pd.read_csv("task/input.csv", dtype=str).add_prefix("Input.").assign(WorkerId="W1", AssignmentId=["A", "B"])
    slots = [name.rpartition("_")[2] for name in batch if name.startswith("Input.task_")]
    batch.assign(**{f"Answer.answer_{n}": design.choices[0].id for n in slots}).to_csv("batch.csv", index=False)
    widget = crowdui.results("batch.csv", design)
    assert f"Swatch <{listed(widget)[0][1:]}> & $" in shown(widget)


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
@pytest.mark.parametrize("name", ["mturk-classifier-label.csv", "labelstudio-cancelled.json", "toloka-golden.tsv"])
def test_the_platforms_exports_show_their_items(data, name):
    widget = crowdui.results()
    upload(widget, "answers", data / "exports" / name)
    pd.testing.assert_frame_equal(widget.result.labels, crowdui.aggregate(data / "exports" / name).labels)
    assert widget._frame["body"].count('class="cui-content"') == len(widget.result.labels) == 4


def test_a_refused_upload_is_named_and_can_be_mended(tmp_path):
    (tmp_path / "odd.csv").write_text("task,worker,colour,size\n1,a,red,big\n1,b,red,small\n2,a,blue,big\n")
    widget = crowdui.results()
    said = upload(widget, "answers", tmp_path / "odd.csv")
    assert said.startswith("Error: odd.csv")
    assert widget.result is None
    act(widget, "set", name="label_column", value="colour")
    assert widget.result.labels["label"].tolist() == ["red", "blue"]
    assert "over 200 MB" in act(widget, "piece", name="big.csv", offset=10**9, place=0)


def test_a_warning_stays_while_the_labels_are_looked_through(answers):
    assert "none was given" in act(crowdui.results(answers), "browse", tab="workers")


def test_export_never_replaces_an_input_and_asks_before_another_file(answers, design):
    widget, before = crowdui.results(answers, design, items="items.csv"), answers.read_bytes()
    for name in ("answers.csv", "items.csv") * 2:
        assert "would replace" in act(widget, "export", path=name)
    assert answers.read_bytes() == before
    assert "Click again" in act(widget, "export", path="gold.csv")


def test_the_still_copy_has_the_labels(answers, design):
    widget = crowdui.results(answers, design)
    assert "Tasks: 40" in widget._repr_mimebundle_()[0]["text/html"]
