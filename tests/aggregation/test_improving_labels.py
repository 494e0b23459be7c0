"""The manual's steps for someone who has an export, and no design."""

import json

import pandas as pd
import pytest

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning


def answers(**labels):
    rows = [(task, f"w{at}", label) for task, said in labels.items() for at, label in enumerate(said.split())]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


EXPORT = answers(t1="a a a", t2="b b b", t3="a a b", t4="b a b").assign(
    text=lambda rows: "about " + rows["task"], seconds=range(1, 13)
)
TICKS = answers(t1="dog|sun dog|sun dog", t2="sun sun none", t3="none none dog").assign(question="topics")
SEVERAL = pd.concat([TICKS, answers(t1="a a a", t2="b b b", t3="a a b").assign(question="mood")])


def test_numbers_come_back_as_numbers_from_the_old_answers_and_the_new():
    every = pd.DataFrame({"task": [1, 1, 1, 2, 2, 2], "worker": [7, 8, 9] * 2, "label": [0, 0, 0, 1, 1, 1]})
    old, new = every[every["worker"] < 9], every[every["worker"] == 9]
    assert crowdui.aggregate([old, new]).labels[["task", "label"]].to_numpy().tolist() == [[1, 0], [2, 1]]
    assert crowdui.aggregate([old, new.astype(str)]).labels["label"].tolist() == ["0", "1"]


def test_gold_that_lists_tags_under_the_fields_name_is_not_passed_over():
    gold = pd.DataFrame({"task": ["t1", "t2", "t3"], "mood": list("aba"), "topics": ["dog|sun", "sun", "none"]})
    with pytest.raises(CrowdUIError, match=r"lists tags in the column 'topics'\. Name that column tags"):
        crowdui.aggregate(SEVERAL, question="all", gold=gold)
    result = crowdui.aggregate(SEVERAL, question="all", gold=gold.rename(columns={"topics": "tags"}))
    assert result.questions["dog"].gold == {"t1": "yes", "t2": "no", "t3": "no"}
    result = crowdui.aggregate(SEVERAL, question="all", gold=gold.assign(topics=["dog", "a dog, asleep", "rain"]))
    assert not result.questions["dog"].gold


def test_the_export_serves_as_the_items_for_the_list_and_the_sheet(cli):
    EXPORT.to_csv("export.csv", index=False)
    said = cli("next", "export.csv", "--items", "export.csv", "--spend", 5, "--price", 0.05, "--out", "relabel.csv")
    assert "To place the rest, run this again" in said.output
    assert "only their ids" not in cli("audit", "export.csv", "--items", "export.csv", "--size", 3).output
    for name, own in (("relabel.csv", ["answers", "certainty"]), ("audit.csv", ["weight", "label"])):
        table = pd.read_csv(name)
        assert list(table) == ["task", *own, "text"] and len(table)
        assert table["text"].tolist() == ("about " + table["task"]).tolist()
    assert "only their ids" in cli("audit", "export.csv", "--size", 3, "--out", "bare.csv").output


def test_items_change_nothing_in_a_batch_that_has_no_design():
    options = {"gold": {"t1": "a"}, "spend": 0.05, "price": 0.05}
    batch = crowdui.next_batch(EXPORT, items=EXPORT, **options)
    pd.testing.assert_frame_equal(batch.items, crowdui.next_batch(EXPORT, **options).items)
    assert "To place the rest" not in batch.summary()
    assert "Answers so far: 12 (3.00 an item)" in batch.summary()


def test_an_audit_does_not_show_the_annotations_of_an_export():
    ticked = json.dumps([{"result": [{"value": {"choices": ["a"]}}]}])
    items = pd.DataFrame({"id": ["t1", "t2", "t3", "t4"], "data": '{"text": "hi"}', "annotations": ticked})
    with pytest.warns(CrowdUIWarning, match="leaves out the items' 'annotations'"):
        assert list(crowdui.aggregate(EXPORT, items=items).pick_audit(2)) == ["task", "weight", "data"]


def test_ratings_with_no_order_draw_a_hint():
    ratings = answers(t1="1 1 2", t2="3 3 3", t3="2 2 3")
    assert "If they are ratings" in crowdui.aggregate(ratings).summary()
    assert "If they are ratings" not in crowdui.aggregate(ratings, order=[1, 2, 3]).summary()
    assert "If they are ratings" not in crowdui.aggregate(EXPORT).summary()


def test_the_report_counts_each_workers_gold():
    assert "1 of 2" in crowdui.report(EXPORT, gold={"t1": "a", "t3": "b"}).html


@pytest.mark.parametrize("options", [["--design", "pair.json"], ["--exclude", "w0"]])
def test_a_report_reads_the_answers_once(cli, options):
    pair = crowdui.optimize(["A", "B"], pair=("A", "B"), worker_accuracy=0.8, workers=3)
    pair.save("pair.json")
    given, _ = crowdui.simulate(pair, items=40)
    given = given if "--design" in options else EXPORT
    given.to_csv("x.csv", index=False)
    assert cli("report", "x.csv", *options).output.count("Read x.csv") == 1
