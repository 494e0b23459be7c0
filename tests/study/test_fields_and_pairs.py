import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crowdui import CrowdUIError, CrowdUIWarning, Study, optimize, plan
from crowdui.design.mirror import mirror
from crowdui.study.copies import cut_down, study_files
from crowdui.study.workers import read_workers

FIELDS = {"question": "markdown", "answer_a": "code", "answer_b": "code"}
PAIR = {"A": "answer_a", "B": "answer_b"}


@pytest.fixture(scope="module")
def design():
    return optimize({"A": 0.4, "B": 0.4, "tie": 0.2}, worker_accuracy=0.7, family="plain")


@pytest.fixture
def items():
    rows = [(f"p{n}", f"Why *{n}*?", f"a = {n}", f"b = {n}", "small", "large") for n in range(8)]
    return pd.DataFrame(rows, columns=["id", "Question", "answer_a", "answer_b", "model_a", "model_b"])


def test_named_fields_keep_their_order_and_a_question_column_is_content(design, items):
    study = Study.create(design, items, fields=FIELDS, pair={"a": "Answer_A", "b": "answer_b"})
    assert [tuple(field) for field in study.items["p3"].fields] == [
        ("question", "markdown", "Why *3*?"),
        ("answer_a", "code", "a = 3"),
        ("answer_b", "code", "b = 3"),
    ]
    assert (study.pair.labels, study.pair.fields) == (("A", "B"), ("answer_a", "answer_b"))
    assert list(study.items.systems) == ["model_a", "model_b"]


def test_several_pictures_of_one_item_are_found_beside_the_table(design, tmp_path):
    (tmp_path / "one.png").write_bytes(b"1")
    (tmp_path / "items.csv").write_text("task,before,after\nx,one.png,https://example.org/2.png\n")
    item = Study.create(design, tmp_path / "items.csv", fields={"before": "image", "after": "Image"}).items["x"]
    assert item.media == {"before": tmp_path / "one.png", "after": "https://example.org/2.png"}


def test_text_that_workers_would_not_see_draws_a_warning(design, items):
    with pytest.warns(CrowdUIWarning, match="will not see 'Question', 'answer_a', 'answer_b'"):
        Study.create(design, items.assign(text="hello"))
    with warnings.catch_warnings(action="error"):
        Study.create(design, items[["id"]].assign(text="hello", label="A", certainty=0.5))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fields": {"prompt": "text"}}, "has no column 'prompt'"),
        ({"fields": {"answer_a": "html"}}, "answer_a cannot be 'html'"),
        ({"fields": ["answer_a"]}, "each with its kind"),
        ({"pair": {"A": "answer_a"}}, "needs two labels"),
        ({"pair": {"A": "answer_a", "C": "answer_b"}}, "'C' is not a label"),
        ({"pair": {"A": "answer_a", "B": "model_b"}}, "'model_b' is not a field"),
        ({"pair": {"A": "answer_a", "B": "question"}}, "could tell them apart"),
        ({"pair": {"A": "answer_a", "tie": "answer_b"}}, "must treat 'A' and 'tie' alike"),
        ({"definitions": {"draw": "Even."}}, "'draw' is not a label"),
        ({"guidelines": "# Read this\nnow"}, "path of a Markdown file"),
    ],
)
def test_a_bad_table_is_refused_by_name(design, items, changes, message):
    with pytest.raises(CrowdUIError, match=message):
        Study.create(design, items, **{"fields": FIELDS, "pair": PAIR, **changes})


@pytest.mark.parametrize(
    ("name", "question", "one_sided"),
    [
        ("helpful", "How helpful is answer A?", True),
        ("helpful", "Rate “B” for style", True),
        ("helpful", "How good is the one on the right?", True),
        ("helpful_b", "How helpful is it?", True),
        ("data", "A prompt can be vague. A clear one is a good one. Is this the right length?", False),
    ],
)
def test_a_question_about_one_side_of_a_swapped_pair_draws_a_warning(design, items, name, question, one_sided, recwarn):
    rating = optimize(list("123"), ordered=True, question=question, workers=1)
    Study.create(items=items, fields=FIELDS, pair=PAIR, questions={"better": design, name: rating})
    assert any(f"{name!r} seems to be about one side" in str(one.message) for one in recwarn) == one_sided


def test_a_pair_with_an_empty_side_is_refused(design, items):
    items.loc[5, "answer_b"] = ""
    with pytest.raises(CrowdUIError, match="'p5' has no answer_b"):
        Study.create(design, items, fields=FIELDS, pair=PAIR)


@pytest.mark.parametrize("family", ["plain", "sure-or-not", "full"])
def test_a_mirrored_answer_earns_the_same_on_the_mirrored_truth(family):
    design = optimize({"A": 0.4, "tie": 0.2, "B": 0.4}, worker_accuracy=0.7, family=family)
    turn, other = mirror(design, "A", "B"), {"A": "B", "B": "A", "tie": "tie"}
    for answer in [choice.id for choice in design.choices] or [(0.7, 0.2, 0.1)]:
        assert turn(turn(answer)) == answer
        for label in design.labels:
            assert design.pay_for(turn(answer), other[label]) == pytest.approx(design.pay_for(answer, label))


def test_a_scale_is_mirrored_end_for_end():
    design = optimize(["A", "rather A", "even", "rather B", "B"], ordered=True)
    ids = [choice.id for choice in design.choices]
    assert list(map(mirror(design, "A", "B"), ids)) == ids[::-1]
    with pytest.raises(CrowdUIError, match="equally far"):
        mirror(design, "A", "rather B")


def test_long_texts_raise_the_default_pay_and_the_plan_agrees(design, items):
    study = Study.create(design, items.assign(answer_a="word " * 236), fields=FIELDS, currency="GBP")
    assert study.sitting_seconds == pytest.approx(20 * 241 / 4 + 60)
    assert study.base_pay == np.ceil(900 * study.sitting_seconds / 3600)
    with warnings.catch_warnings(action="ignore"):
        settings = plan(study, items=100, accuracy=0.8, keep_question=True).settings
    assert (settings["base_pay"], settings["currency"]) == (study.base_pay, "GBP")
    assert Study.create(design, items, fields=FIELDS, seconds_per_item=27).base_pay == 200


def test_a_copy_of_a_study_loads_as_the_same_study(design, items, tmp_path):
    (tmp_path / "guide.md").write_text("# How")
    more = {"guidelines": tmp_path / "guide.md", "definitions": {"Tie": 'Say "even".'}, "blocked": ["007"]}
    study = Study.create(design, items, {"p0": "A", "p1": "B", "p2": "tie"}, fields=FIELDS, pair=PAIR, **more)
    for name, text in study_files(cut_down(study, ["p7"]), pd.DataFrame({"task": ["p7"]})).items():
        (tmp_path / name).write_text(text, "utf-8")
    copy = Study.load(tmp_path / "study.toml")
    assert list(copy.work()) == ["p7"]
    assert (copy.items["p1"], copy.items.systems["model_b"][0]) == (study.items["p1"], "large")
    for name in ("gold", "pair", "guidelines", "definitions", "blocked", "base_pay"):
        assert getattr(copy, name) == getattr(study, name)


def test_init_writes_fields_and_a_pair(cli, design, items):
    design.save("design.json")
    items.to_csv("items.csv", index=False)
    assert "--fields" in cli("init", ok=False).stderr
    assert "COLUMN=KIND" in cli("init", "--fields", "answer_a", ok=False).stderr
    cli("init", "--fields", "question=markdown, answer_a=code,answer_b=code", "--pair", "A=answer_a,B=answer_b")
    study = Study.load("study.toml")
    assert (study.items.kinds, study.pair.labels) == (FIELDS, ("A", "B"))
    Path("study.toml").write_text(Path("study.toml").read_text("utf-8") + "\nbase_pay = 80\n", "utf-8")
    with pytest.raises(CrowdUIError, match=r"base_pay is under \[pair\]"):
        Study.load("study.toml")


@pytest.mark.parametrize(
    "text", ["007\nw2\n", "Worker;why\n007;spam\nw2;\n", "\ufeffParticipant id\r\n007\r\n\r\nw2", "id\n007\nw2\n007\n"]
)
def test_a_list_of_workers_as_people_save_it(tmp_path, text):
    (tmp_path / "blocked.csv").write_bytes(text.encode())
    assert read_workers(tmp_path / "blocked.csv") == {"007", "w2"}


@pytest.mark.parametrize(("text", "workers"), [("", set()), ("worker\n", set()), ("w1", {"w1"})])
def test_a_list_of_workers_may_be_short(tmp_path, text, workers):
    (tmp_path / "blocked.csv").write_text(text)
    assert read_workers(tmp_path / "blocked.csv") == workers


def test_every_empty_side_is_named_at_once_with_what_to_write(design, items):
    items.loc[[2, 5], "answer_b"] = ["", "\n"]
    with pytest.raises(CrowdUIError, match=r"'p2', 'p5' have no answer_b.*\(no answer\)"):
        Study.create(design, items, fields=FIELDS, pair=PAIR)


def test_a_column_with_a_dot_in_its_name_is_asked_for_in_quotes(tmp_path):
    (tmp_path / "study.toml").write_text('design = "d.json"\nitems = "i.csv"\n[fields]\nllama-3.1.2 = "markdown"\n')
    with pytest.raises(CrowdUIError, match=r'needs quotes: "llama-3\.1\.2" = "markdown"'):
        Study.load(tmp_path / "study.toml")
