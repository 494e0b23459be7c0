"""Items and known labels take the same column options as answers, and `init` checks its files."""

from pathlib import Path

import pandas as pd
import pytest

from crowdui import CrowdUIWarning, Study, aggregate, optimize
from crowdui.study.gold import read_labels

COLUMNS = ("--task-column", "pic", "--label-column", "tree")


@pytest.fixture(autouse=True)
def files(cli):
    optimize(["oak", "elm"], noise=0.7, family="plain").save("design.json")
    pd.DataFrame({"id": range(6), "pic": list("abcdef"), "text": "x"}).to_parquet("items.parquet")
    Path("known.csv").write_text("id,pic,tree\n0,a,oak\n1,b,elm\n")
    Path("answers.csv").write_text("pic,worker,tree\na,w,elm\nc,w,oak\n")


def test_init_writes_the_columns_into_the_study(cli):
    cli("init", "design.json", "items.parquet", "--gold", "known.csv", *COLUMNS)
    study = Study.load("study.toml")
    assert (list(study.items.tasks), dict(study.gold)) == (list("abcdef"), {"a": "oak", "b": "elm"})


def test_init_refuses_files_that_the_study_could_not_read(cli):
    assert "nothing to show" in cli("init", "design.json", "known.csv", ok=False).stderr
    assert "--label-column" in cli("init", "design.json", "items.parquet", "--gold", "known.csv", ok=False).stderr
    Path("known.csv").write_text("id,label\n0,fir\n")
    assert "row 2: 'fir'" in cli("init", "design.json", "items.parquet", "--gold", "known.csv", ok=False).stderr
    assert not Path("study.toml").exists()


def test_build_and_next_take_the_columns(cli):
    cli("build", "design.json", "items.parquet", "--gold", "known.csv", "--out", "hit", *COLUMNS)
    assert set(pd.read_csv("hit/input.csv").filter(like="task_").stack()) >= set("cdef")
    given = ("--design", "design.json", "--items", "items.parquet", "--gold", "known.csv", "--out", "next.jsonl")
    cli("next", "answers.csv", *given, *COLUMNS)
    assert set("def") <= set(pd.read_json("next.jsonl", lines=True)["task"]) <= set("cdef")


def test_gold_takes_the_answers_options():
    result = aggregate("answers.csv", gold="known.csv", task_column="pic", label_column="tree")
    assert result.labels.set_index("task")["label"].to_dict() == {"a": "oak", "c": "oak"}


@pytest.mark.parametrize(
    "row", [{"label": "oak"}, {"tree": "elm", "gold": "oak"}, {"worker": "w", "tree": "elm", "label": "oak"}]
)
def test_an_option_for_the_answers_does_not_displace_the_truth(row):
    assert read_labels(pd.DataFrame([{"task": "a", **row}]), task_column="pic", label_column="tree") == {"a": "oak"}


def test_gold_leaves_out_missing_values_and_unpacks_lists_of_one():
    gold = pd.DataFrame({"task": ["NA", "b", "c"], "label": [["oak"], "NA", []]})
    with pytest.warns(CrowdUIWarning, match="1 marked as missing by 'NA'"):
        assert read_labels(gold) == {"NA": "oak"}
    assert read_labels(gold, ["oak", "NA"]) == {"NA": "oak", "b": "NA"}


def test_a_list_to_pay_from_is_never_csv_under_another_name(cli):
    given = ("answers.csv", "--design", "design.json", "--gold", "known.csv", *COLUMNS)
    assert "Name a .csv file" in cli("pay", *given, "--out", "bonuses.parquet", ok=False).stderr


def test_an_audit_takes_a_marker_for_a_row_that_is_not_filled_in():
    labels = ["oak", "elm"] * 20
    result = aggregate(pd.DataFrame({"task": range(40), "worker": "w", "label": labels}), method="majority")
    marked, empty = (pd.DataFrame({"task": range(30), "label": [*labels[:29], last]}) for last in ("NA", ""))
    with pytest.warns(CrowdUIWarning):
        pd.testing.assert_frame_equal(result.shares(marked), result.shares(empty))
