"""The user's own columns, beside the labels and as groups."""

import pandas as pd
import pytest
from crowd_frames import frame

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning

ANSWERS = frame(t1="a a a", t2="b b b", t3="a a b")
ITEMS = pd.DataFrame({"id": ["t3", "t1", "t2"], "text": ["=1+1", "one", "two"], "year": [2003, 2001, 2001]})
TRUTH = {"t1": "a", "t2": "b", "t3": "b"}
OURS = ["task", "label", "confidence", "p_a", "p_b"]


def test_the_items_columns_follow_the_labels_with_their_types():
    labels = crowdui.aggregate(ANSWERS, items=ITEMS).labels
    pd.testing.assert_frame_equal(labels[OURS], crowdui.aggregate(ANSWERS).labels)
    assert labels.iloc[:, 5:].to_dict("list") == {"text": ["one", "two", "=1+1"], "year": [2001, 2001, 2003]}


def test_a_column_with_one_of_our_names_is_renamed():
    result = crowdui.aggregate(ANSWERS, items=ITEMS.assign(label="x", item_label="y", p_value=0.5, weight=70))
    assert list(result.labels)[7:] == ["item_item_label", "item_label", "item_p_value", "weight"]
    assert list(result.posterior) == ["a", "b"]
    with pytest.warns(CrowdUIWarning, match="leaves out the items' 'item_label'"):
        sheet = result.pick_audit(3)
    assert sheet["item_weight"].tolist() == [70] * 3 and sheet["weight"].max() == 1


@pytest.mark.parametrize(
    ("out", "read"), [("o.parquet", pd.read_parquet), ("o.json", pd.read_json), ("o.csv", pd.read_csv)]
)
def test_the_command_writes_them_in_each_format(cli, out, read):
    ANSWERS.to_csv("answers.csv", index=False)
    ITEMS.assign(small=1.5e-12).to_parquet("items.parquet")
    cli("aggregate", "answers.csv", "--items", "items.parquet", "--out", out)
    labels = read(out)
    assert labels[["label", "year"]].to_numpy().tolist() == [["a", 2001], ["b", 2001], ["a", 2003]]
    assert labels["small"].tolist() == pytest.approx([1.5e-12] * 3, abs=0)
    refused = cli("aggregate", "answers.csv", "--items", "items.parquet", "--out", "items.parquet", ok=False)
    assert "would replace" in refused.stderr


def test_items_and_tasks_that_do_not_pair_up_are_named():
    with pytest.warns(CrowdUIWarning) as caught:
        result = crowdui.aggregate(ANSWERS, items=ITEMS.replace("t2", "t9"))
    assert [str(one.message) for one in caught] == [
        "the items lacks 1 labelled task: 't2'.",
        "the items: 1 item got no label, and the labels and shares leave them out.",
    ]
    assert result.labels["year"].tolist() == [2001, pd.NA, 2003]
    assert result.shares(TRUTH, by="year")["share"].tolist() == [1, 0, 0, 1, 0, 1]
    with pytest.raises(CrowdUIError, match="spell them alike"):
        crowdui.aggregate(ANSWERS, items=ITEMS.assign(id=[1, 2, 3]))
    with pytest.raises(CrowdUIError, match="row 3: the task 't1' is also on row 2"):
        crowdui.aggregate(ANSWERS, items=ITEMS.replace("t2", "t1"))


def test_groups_come_from_the_items_or_from_the_answers():
    expected = crowdui.aggregate(ANSWERS, items=ITEMS).shares(TRUTH, by="year")
    assert expected[["year", "share"]].to_numpy().tolist() == [[2001, 0.5], [2001, 0.5], [2003, 0], [2003, 1]]
    result = crowdui.aggregate(ANSWERS.merge(ITEMS[["id", "year"]].rename(columns={"id": "task"})))
    assert result.shares(TRUTH, by="year")["share"].tolist() == expected["share"].tolist()
    assert list(result.labels) == OURS
    with pytest.raises(CrowdUIError, match="more than one 'worker'"):
        result.shares(TRUTH, by="worker")
    with pytest.raises(CrowdUIError, match="not a column of the answers or of `items`"):
        result.shares(TRUTH, by="source")


def test_a_study_brings_its_content_to_the_sheet_and_leaves_the_labels_alone():
    study = crowdui.Study.create(crowdui.optimize(["a", "b"], family="plain"), ITEMS)
    result = crowdui.aggregate(ANSWERS, study)
    assert list(result.labels) == OURS
    assert result.pick_audit(3).set_index("task")["text"].to_dict() == {"t1": "one", "t2": "two", "t3": "=1+1"}
    assert crowdui.aggregate(ANSWERS, study, items=study.items).labels["text"].tolist() == ["one", "two", "=1+1"]
