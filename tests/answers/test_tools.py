"""The exports of annotation tools, each known by its own signature."""

import csv
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
from platform_files import batch_results

from crowdui import CrowdUIError, CrowdUIWarning, aggregate, read_answers

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
ANSWERS = [("t1", "ann", "oak"), ("t1", "bob", "elm"), ("t2", "ann", "elm"), ("t2", "bob", "elm")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(records, name="a.jsonl"):
    if name.endswith(".jsonl"):
        Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    elif name.endswith(".parquet"):
        pd.DataFrame(records).to_parquet(name)
    else:
        pd.DataFrame(records, dtype=object).to_csv(name, index=False)
    return name


def triples(source, **options):
    return sorted(map(tuple, read_answers(source, **options).iloc[:, :3].to_numpy().tolist()))


def test_every_awkward_file_is_read_rightly_or_refused(data, cli, monkeypatch):
    monkeypatch.chdir(data / "awkward")
    for case in csv.DictReader(Path("cases.csv").read_text().splitlines()):
        kind, _, value = case["expected"].partition(":")
        done = cli("ingest", *shlex.split(case["arguments"]), ok=kind != "refuse")
        found = sorted(row[:3] for row in csv.reader(done.stdout.splitlines()[1:]))
        if kind == "refuse":
            assert value in done.stderr, case
        elif value:
            assert len(found) == int(value), case
        else:
            assert found == sorted(csv.reader(Path(kind).read_text().splitlines()[1:])), case


def prodigy(task, worker, **more):
    return {"text": "x", "_input_hash": task, "_task_hash": 1, "answer": "accept", "_annotator_id": worker, **more}


def test_prodigy_gives_the_chosen_option_and_not_the_button():
    records = [prodigy(task, who, accept=[said], meta={"name": task.upper()}) for task, who, said in ANSWERS]
    records += [prodigy("t3", "ann", accept=["oak"], answer=button) for button in ("ignore", "reject")]
    assert triples(saved(records)) == ANSWERS
    assert triples("a.jsonl", task_column="meta.name")[0] == ("T1", "ann", "oak")
    with pytest.raises(CrowdUIError, match="several answers"):
        triples(saved([prodigy("t", "ann", accept=["oak", "elm"])]))


def test_prodigy_asks_yes_or_no_of_each_label():
    records = [prodigy("t", "ann", label="OAK"), prodigy("t", "ann", label="ELM", answer="reject")]
    assert triples(saved(records)) == [("t:ELM", "ann", "reject"), ("t:OAK", "ann", "accept")]


def test_prodigy_spans_are_no_choice():
    with pytest.raises(CrowdUIError, match="no choice"):
        triples(saved([prodigy("t", "ann", _view_id="ner_manual", spans=[{"start": 0, "end": 1, "label": "X"}])]))


def by_task():
    return [(task, [(who, said) for item, who, said in ANSWERS if item == task]) for task in ("t1", "t2")]


def test_argilla_nested():
    records = [
        {
            "id": task,
            "fields": {"text": "x"},
            "suggestions": {"tree": {"value": "fir"}},
            "responses": {
                "tree": [{"value": said, "user_id": who} for who, said in given],
                "marks": [{"value": [{"start": 0, "end": 1, "label": "X"}], "user_id": "ann"}],
            },
        }
        for task, given in by_task()
    ]
    assert triples(saved([*records, {"id": "t3", "fields": {}, "responses": {}}])) == ANSWERS


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.csv"])
def test_argilla_flat_leaves_out_drafts(name):
    records = [
        {
            "id": task,
            "tree.responses": [*(said for _, said in given), "fir"],
            "tree.responses.users": [*(who for who, _ in given), "cy"],
            "tree.responses.status": ["submitted", "submitted", "draft" if task == "t1" else "discarded"],
            "tree.suggestion": "fir",
        }
        for task, given in by_task()
    ]
    assert triples(saved(records, name)) == ANSWERS


def test_argilla_version_one():
    records = [
        {
            "external_id": task,
            "tree": [{"user_id": who, "value": said, "status": "submitted"} for who, said in given],
            "tree-suggestion-metadata": {},
        }
        for task, given in by_task()
    ]
    assert triples(saved(records)) == ANSWERS


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_doccano_has_a_file_for_each_worker(suffix):
    def export(worker):
        given = [(task, said) for task, who, said in ANSWERS if who == worker] + [("t3", "")]
        listed = [(task, ([said] if said else []) if suffix == ".jsonl" else said) for task, said in given]
        return saved(
            [{"id": task, "text": task * 2, "label": said, "Comments": []} for task, said in listed], worker + suffix
        )

    assert triples([export("ann"), export("bob"), export("admin")]) == ANSWERS
    with pytest.raises(CrowdUIError, match="a file for each worker"):
        triples("ann" + suffix)


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.csv", lambda t, w, said: {"user": w, "instance_id": t, f"tree:::{said}": "true", "why:::text_box": ""}),
        ("a.csv", lambda t, w, said: {"instance_id": t, "user_id": w, f"tree.{said}": said, "tree._spans": "[]"}),
        ("a.jsonl", lambda t, w, said: {"instance_id": t, "user_id": w, "labels": {"tree": {said: said}}, "spans": {}}),
        (
            "a.jsonl",
            lambda t, w, said: {
                "id": t,
                "user_id": w,
                "displayed_text": "",
                "label_annotations": {"tree": {said: "1"}},
            },
        ),
    ],
)
def test_potato(name, record):
    assert triples(saved([record(*one) for one in [*ANSWERS, ("consent.html", "ann", "yes")]], name)) == ANSWERS


def zooniverse(task, worker, annotations, workflow=1):
    row = {"classification_id": 1, "user_name": worker, "user_id": "", "workflow_id": workflow, "subject_ids": task}
    return row | {"annotations": json.dumps(annotations), "subject_data": json.dumps({task: {"file": f"{task}.png"}})}


@pytest.mark.parametrize(
    "value",
    [
        lambda said: said,
        lambda said: [said],
        lambda said: [{"choice": said, "answers": {}}],
        lambda said: [{"select_label": "Tree", "value": "a1", "label": said}],
        lambda said: [{"task": "T2", "value": said}],
    ],
)
def test_zooniverse(value):
    box = {"task": "T1", "value": [{"x": 1, "y": 2}]}
    saved([zooniverse(task, who, [{"task": "T0", "value": value(said)}, box]) for task, who, said in ANSWERS], "a.csv")
    assert triples("a.csv") == ANSWERS
    assert triples("a.csv", task_column="file")[0] == ("t1.png", "ann", "oak")


def test_zooniverse_keeps_workflows_apart():
    rows = [zooniverse(task, who, [{"task": "T0", "value": said}]) for task, who, said in ANSWERS]
    saved([*rows, zooniverse("t1", "cy", [{"task": "T0", "value": "night"}], workflow=2)], "a.csv")
    with pytest.raises(CrowdUIError, match=r"several questions: '1\.T0', '2\.T0'"):
        triples("a.csv")
    assert triples("a.csv", label_column="1.T0") == ANSWERS


def test_figure_eight_leaves_out_tainted_judgments_and_refuses_an_aggregate():
    rows = [
        {"_unit_id": task, "_tainted": who == "cy", "_worker_id": who, "tree": said, "label": "fir", "tree_gold": ""}
        for task, who, said in [*ANSWERS, ("t1", "cy", "fir")]
    ]
    assert triples(saved(rows, "a.csv")) == ANSWERS
    with pytest.raises(CrowdUIError, match="Download the full report"):
        triples(saved([{"_unit_id": 1, "_trusted_judgments": 3, "tree": "oak", "tree:confidence": 1}], "a.csv"))


def session(worker, **more):
    def trial(kind, stimulus, response, task=""):
        return {
            "trial_type": kind,
            "time_elapsed": 1,
            "rt": 1500,
            "stimulus": stimulus,
            "response": response,
            "task": task,
            **more,
        }

    yield trial("html-keyboard-response", "Welcome", "space")
    yield trial("image-button-response", "t0", "oak", "practice")
    for task, who, said in ANSWERS:
        if who == worker:
            yield trial("html-keyboard-response", "+", "null", "fixation")
            yield trial("image-button-response", task, said, "main") | {"label": "fir"}
    yield trial("image-button-response", "t3", "null", "main")
    yield trial("survey-text", "", json.dumps({"Q0": "Fun"}))


def test_jspsych_reads_only_the_trials_that_ask_about_items():
    assert triples(saved([*session("ann", subject="ann"), *session("bob", subject="bob")], "a.csv")) == ANSWERS
    assert set(read_answers("a.csv")["seconds"]) == {1.5}
    assert triples([saved(list(session(who)), f"{who}.jsonl") for who in ("ann", "bob")]) == ANSWERS


def test_jspsych_survey_trials_take_their_item_from_another_column():
    rows = [
        {"trial_type": "survey-multi-choice", "item": task, "subject_id": who, "response": {"Q0": said}}
        for task, who, said in ANSWERS
    ]
    assert triples(saved(rows)) == ANSWERS


def test_a_platforms_own_choice_stays_as_typed(cli):
    batch_results("r.csv", [("A1", "X1", {"task": "t"}, {"region": "NA"})])
    assert aggregate(read_answers("r.csv"), method="majority").labels["label"].tolist() == ["NA"]
    assert "In a plain table 'NA' marks a missing value" in cli("ingest", "r.csv").stderr


def test_an_input_named_task_may_be_no_item():
    rows = [("A1", f"X{n}", {"task": "trees", "image": f"{n}.png"}, {"x": "ab"[n % 2]}) for n in range(8)]
    with pytest.raises(CrowdUIError, match="may not name the item"):
        triples(batch_results("r.csv", rows))
    assert len(triples("r.csv", task_column="image")) == 8


def test_qualtrics_drops_its_marker_but_not_a_choice_and_minds_no_unneeded_twin():
    Path("q.csv").write_text(
        "StartDate,ResponseId,Q1,Q2,StartDate,pic\nStart,Response ID,One?,Two?,Start,pic\n"
        "2026-01-02,R_1,N/A,-99,x,a.png\n2026-01-02,R_2,oak,N/A,y,b.png\n"
    )
    with pytest.warns(CrowdUIWarning, match="missing by '-99'"):
        assert triples("q.csv") == [("Q1", "R_1", "N/A"), ("Q1", "R_2", "oak"), ("Q2", "R_2", "N/A")]
    assert triples("q.csv", rows="workers") == triples("q.csv")
    assert triples("q.csv", task_column="pic", label_column="Q1") == [("a.png", "R_1", "N/A"), ("b.png", "R_2", "oak")]


def test_label_studio_tells_its_id_from_the_datas_and_takes_no_span_for_a_choice():
    rows = [{"ID": 9, "id": task, "annotator": who, "annotation_id": 1, "tree": said} for task, who, said in ANSWERS]
    assert triples(saved(rows, "a.csv")) == ANSWERS
    spans = [json.dumps([{"start": n, "end": 9, "text": "oak", "labels": ["X"]}] * 2) for n in range(4)]
    with pytest.raises(CrowdUIError, match="no answers to a multiple-choice question"):
        triples(saved([row | {"tree": span} for row, span in zip(rows, spans, strict=True)], "a.csv"))
