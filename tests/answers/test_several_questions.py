"""Exports and tables with several questions, or several ticks, are read as such."""

import json
from pathlib import Path

import pandas as pd
import pytest

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning

SHOWINGS = [(task, worker) for task in ("p1", "p2", "p3") for worker in ("ann", "bob")]
TICKS = [["dog", "grass"], ["dog"], [], ["snow"], ["grass"], ["grass", "snow"]]
QUALITY = ["good", "good", "bad", "bad", "good", "bad"]
ROWS = [(*showing, ticks, quality) for showing, ticks, quality in zip(SHOWINGS, TICKS, QUALITY, strict=True)]
TAGS = {tag: ["yes" if tag in ticks else "no" for ticks in TICKS] for tag in ("dog", "grass", "snow")}
BOTH = TAGS | {"quality": QUALITY}
HIT = "HITId,AssignmentId,WorkerId,AssignmentStatus,Input.task"


def lines(header, line):
    return "\n".join([*filter(None, [header]), *(line(*row) for row in ROWS)]) + "\n"


def joined(ticks, mark="|"):
    return mark.join(ticks) or "none"


def label_studio():
    def annotation(at):
        fields = {"tags": TICKS[at], "quality": [QUALITY[at]]}
        result = [
            {"from_name": name, "to_name": "image", "type": "choices", "value": {"choices": choices}}
            for name, choices in fields.items()
            if choices
        ]
        return {"id": at, "completed_by": at % 2 + 1, "result": result}

    tasks = [
        {"id": n, "data": {"task": f"p{n + 1}"}, "annotations": [annotation(2 * n), annotation(2 * n + 1)]}
        for n in range(3)
    ]
    return json.dumps(tasks)


def prodigy(task, worker, ticks, _):
    shown = {"id": task, "_input_hash": 1, "_task_hash": 1, "options": [{"id": tag, "text": tag} for tag in TAGS]}
    return json.dumps(shown | {"_annotator_id": worker, "accept": ticks, "answer": "accept"})


FILES = {
    "bars.csv": (lines("task,worker,label", lambda t, w, ticks, _: f"{t},{w},{joined(ticks)}"), TAGS),
    "columns.csv": (
        lines("item,annotator,quality,tags", lambda t, w, ticks, q: f'{t},{w},{q},"{joined(ticks, ", ")}"'),
        BOTH,
    ),
    "lists.jsonl": (lines("", lambda t, w, ticks, _: json.dumps({"task": t, "worker": w, "label": ticks})), TAGS),
    "mturk.csv": (
        lines(
            f"{HIT},Answer.quality,Answer.tags",
            lambda t, w, ticks, q: f"H{t},A{t}{w},{w},Submitted,{t},{q},{'|'.join(ticks)}",
        ),
        BOTH,
    ),
    "mturk-boxes.csv": (
        lines(
            f"{HIT},Answer.tags.dog,Answer.tags.grass,Answer.tags.snow",
            lambda t, w, ticks, _: f"H{t},A{t}{w},{w},Submitted,{t}," + ",".join(str(tag in ticks) for tag in TAGS),
        ),
        TAGS,
    ),
    "label-studio.json": (label_studio(), BOTH),
    "prodigy.jsonl": (lines("", prodigy), TAGS),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (text, _) in FILES.items():
        Path(name).write_text(text, "utf-8")


def by_question(answers):
    return {name: own["label"].tolist() for name, own in answers.sort_values(["task", "worker"]).groupby("question")}


@pytest.mark.parametrize("name", FILES)
def test_each_field_and_each_tick_is_a_question_only_when_asked(name):
    assert by_question(crowdui.read_answers(name, question="all")) == FILES[name][1]
    with pytest.raises(CrowdUIError, match="question='all'"):
        crowdui.read_answers(name)


def test_a_column_of_ticks_for_each_worker_is_read_too():
    wide = pd.DataFrame({"item": ["p1", "p2", "p3"], "rater1": ["dog|snow", "dog", "none"]})
    answers = crowdui.read_answers(wide.assign(rater2=["dog|snow", "dog", "snow"]), question="all")
    assert by_question(answers) == {"dog": [*["yes"] * 4, "no", "no"], "snow": ["yes", "yes", "no", "no", "no", "yes"]}


def test_a_question_is_picked_by_its_name_or_its_field():
    assert by_question(crowdui.read_answers("mturk.csv", question="snow")) == {"snow": TAGS["snow"]}
    assert by_question(crowdui.read_answers("mturk.csv", question="tags")) == TAGS
    with pytest.raises(CrowdUIError, match="no question 'rain'"):
        crowdui.read_answers("mturk.csv", question="rain")


def test_what_ingest_writes_is_read_back_with_no_option(cli):
    cli("ingest", "mturk.csv", "--question", "all", "--out", "answers.csv")
    assert by_question(crowdui.read_answers("answers.csv")) == BOTH


def test_a_questions_name_in_another_case_is_the_same_question():
    later = pd.DataFrame({"task": "p4", "worker": ["ann"] * 2, "question": ["QUALITY", "Dog"], "label": ["bad", "no"]})
    found = by_question(
        crowdui.read_answers([crowdui.read_answers("mturk.csv", question="all"), later], question="all")
    )
    assert found == BOTH | {"quality": [*QUALITY, "bad"], "dog": [*TAGS["dog"], "no"]}


def test_a_tag_that_one_file_never_ticks_was_still_asked_there():
    later = pd.DataFrame({"task": ["p4"], "worker": ["ann"], "label": ["dog"]})
    assert by_question(crowdui.read_answers(["bars.csv", later], question="all"))["snow"] == [*TAGS["snow"], "no"]


def test_an_empty_cell_of_ticks_in_a_plain_table_is_no_answer():
    Path("empty.csv").write_text(FILES["bars.csv"][0].replace("none", ""), "utf-8")
    with pytest.warns(CrowdUIWarning) as caught:
        assert len(crowdui.read_answers("empty.csv", question="all")) == 5 * len(TAGS)
    assert any("write none" in str(one.message) for one in caught)


def test_a_column_with_the_text_of_each_items_question_is_not_several_questions():
    rows = [(task, worker, f"Is {task} any good?", quality) for task, worker, _, quality in ROWS]
    answers = crowdui.read_answers(pd.DataFrame(rows, columns=["task", "worker", "question", "label"]))
    assert list(answers) == ["task", "worker", "label"] and answers["label"].tolist() == QUALITY


def test_ticks_that_may_be_one_label_draw_a_warning_that_names_the_file():
    Path("doubt.csv").write_text(FILES["columns.csv"][0].replace('"grass"', '"dog"'), "utf-8")
    with pytest.warns(CrowdUIWarning, match=r"doubt\.csv: took 'dog, grass'.*put \| between"):
        crowdui.read_answers("doubt.csv", question="all")
