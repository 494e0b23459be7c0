import csv
import json
from pathlib import Path

import pandas as pd
import pytest
from platform_files import batch_results, hit, quoted

from crowdui import CrowdUIError, Study, build, optimize, read_answers
from crowdui.store.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
PRIOR = {"carpet": 0.8, "granite": 0.2}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def triples(source, *args, **options):
    return sorted(map(tuple, read_answers(source, *args, **options).iloc[:, :3].to_numpy().tolist()))


def saved(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return name


def samples(data):
    for expected in sorted((data / "exports").glob("*.expected.csv")):
        (sample,) = set(expected.parent.glob(expected.name.split(".")[0] + ".*")) - {expected}
        with expected.open(newline="") as file:
            yield sample, sorted(map(tuple, list(csv.reader(file))[1:]))


def test_every_sample_export_is_read_with_no_options(data):
    found = {sample.name: triples(sample) == expected for sample, expected in samples(data)}
    assert found and all(found.values()), found


@pytest.mark.parametrize("name", ["again.csv", "again.xlsx"])
def test_exports_saved_again_by_a_spreadsheet_give_the_same_answers(data, name):
    for sample, expected in samples(data):
        if sample.suffix == ".csv":
            frame = pd.read_csv(sample, dtype=str, keep_default_na=False).replace({"true": "TRUE", "false": "FALSE"})
            if name.endswith("csv"):
                frame.to_csv(name, sep=";", encoding="utf-8-sig")
            else:
                frame.to_excel(name, index=False)
            assert triples(name) == expected, sample.name


@pytest.mark.parametrize("name", ["turkle-username.csv", "mturk-short-rows.csv", "labelstudio-cancelled.json"])
def test_a_download_cut_anywhere_in_its_last_answer_is_noticed(data, name):
    whole = (data / "exports" / name).read_bytes().rstrip()
    for lost in range(1, 40):
        Path(name).write_bytes(whole[:-lost])
        with pytest.raises(CrowdUIError, match="cut short"):
            read_answers(name)


@pytest.mark.parametrize(
    "fields",
    [
        {"floor": "1.5 m"},
        {"floor.label": "1.5 m", "comment": "Nice"},
        {"floor.1.5 m": "True", "floor.2.5 m": "False", "agree.on": ""},
        {"the floor.size.1.5 m": "true", "the floor.size.none": "false"},
        {"1.5 m.on": "true", "none.on": "false"},
        {"taskAnswers": '[{"floor": {"label": "1.5 m"}, "feedback": "Nice"}]'},
    ],
)
def test_each_way_that_a_form_gives_a_choice(fields):
    batch_results("r.csv", [("A1", "X1", {"task": "t"}, fields)])
    assert triples("r.csv") == [("t", "A1", "1.5 m")]


def test_one_batch_may_mix_shapes():
    shapes = [{"x": "a"}, {"x.label": "b"}, {"x.c": "true", "x.a": "false"}, {"taskAnswers": '[{"x": "d"}]'}]
    batch_results("r.csv", [(f"A{n}", f"X{n}", {"task": "t"}, fields) for n, fields in enumerate(shapes)])
    assert [label for *_, label in triples("r.csv")] == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("inputs", "options", "tasks"),
    [
        ({"task_1": "x", "task_2": "y"}, {}, ["x", "y"]),
        ({"url0": "x", "url1": "y"}, {}, ["H1-0", "H1-1"]),
        ({"url0": "x", "url1": "y"}, {"task_column": "Input.url"}, ["x", "y"]),
        ({"list": "x y"}, {"label_column": "category_*"}, ["H1-0", "H1-1"]),
        ({}, {}, ["H1-0", "H1-1"]),
    ],
)
def test_several_items_to_a_hit(inputs, options, tasks):
    batch_results("r.csv", [("A1", "X1", inputs, {"category_0": "a", "category_1": "b"})])
    assert triples("r.csv", **options) == [(tasks[0], "A1", "a"), (tasks[1], "A1", "b")]


def test_several_questions_are_named_and_an_option_or_the_design_settles_it():
    batch_results("r.csv", [("A1", "X1", {"task": "t"}, {"q1": "carpet", "q2": "dark"})])
    with pytest.raises(CrowdUIError, match=r"several questions: 'q1', 'q2'.*`label_column"):
        read_answers("r.csv")
    assert triples("r.csv", label_column="Answer.q2") == [("t", "A1", "dark")]
    assert triples("r.csv", optimize(PRIOR, noise=0.7, family="plain")) == [("t", "A1", "carpet")]


@pytest.mark.parametrize("fields", [{"x": "a|b"}, {"x": "['a', 'b']"}, {"x.a": "true", "x.b": "true"}])
def test_several_ticks_are_no_single_answer(fields):
    batch_results("r.csv", [("A1", "X1", {"task": "t"}, fields)])
    with pytest.raises(CrowdUIError, match=r"row 2: .* several answers"):
        read_answers("r.csv")


def test_items_whose_labels_are_true_and_false_are_not_taken_for_options():
    batch_results("r.csv", [("A1", "X1", {"task_1": "x", "task_2": "y"}, {"answer_1": "true", "answer_2": "false"})])
    assert triples("r.csv") == [("x", "A1", "true"), ("y", "A1", "false")]


def test_questions_about_comments_are_not_taken_for_comments():
    batch_results("r.csv", [(f"A{n}", f"X{n}", {"task": "t"}, {"comment_is_rude": "no"}) for n in (1, 2)])
    assert triples("r.csv") == [("t", "A1", "no"), ("t", "A2", "no")]
    saved("g.csv", "Timestamp,Username,Comment 1,Comment 2,Comments\n1/2/2026 10:00,w,rude,rude,Fun\n")
    assert triples("g.csv") == [("Comment 1", "w", "rude"), ("Comment 2", "w", "rude")]


def test_workers_with_no_id_are_told_apart_by_assignment():
    batch_results("r.csv", [("", "1", {"task": "t"}, {"x": "a"}), ("", "2", {"task": "t"}, {"x": "b"})])
    assert triples("r.csv") == [("t", "anonymous-1", "a"), ("t", "anonymous-2", "b")]


def test_a_rejection_in_a_later_download_holds_for_the_earlier_one():
    one, two = ("A1", "X1", {"task": "t"}, {"x": "a"}), ("A2", "X2", {"task": "t"}, {"x": "b"})
    files = [batch_results("early.csv", [one, two]), batch_results("late.csv", [(*one, "Rejected"), two])]
    assert triples(files) == triples(files[::-1]) == [("t", "A2", "b")]


def test_an_item_met_again_in_another_hit_is_kept_for_pay_and_counted_once_otherwise(cli):
    design = optimize(PRIOR, noise=0.7, family="plain")
    batch_results("r.csv", [hit(design, "A1", name, {"g": "carpet"}) for name in ("X1", "X2")])
    cli("ingest", "r.csv", "r.csv", "--out", "a.csv")
    assert pd.read_csv("a.csv")["assignment"].tolist() == ["X1", "X2"]
    assert len(read_answers("a.csv")) == 1


TASKS = ["<b>&amp;", "${task_1}", "=1+1 😀", "007", "שלום"]


@pytest.mark.parametrize("with_design", [True, False])
def test_a_built_hit_comes_back_with_its_ids_and_sliders(with_design):
    design = optimize({"a&b": 0.8, "é": 0.2}, noise=0.7, family="full")
    build(Study.create(design, pd.DataFrame({"task": TASKS, "text": "x"}), items_per_worker=3), out="hit")
    with Path("hit/input.csv").open(newline="") as file:
        sent = {f"answer_{slot}": "30/70" for slot in (1, 2, 3)}
        batch_results("r.csv", [("A1", f"X{n}", row, sent) for n, row in enumerate(csv.DictReader(file))])
    answers = read_answers("r.csv", design if with_design else None)
    assert sorted(answers["task"]) == sorted(TASKS)
    assert answers[["label", "p_a&b", "p_é"]].drop_duplicates().to_numpy().tolist() == [["é", 0.3, 0.7]]
    assert set(answers["design"]) == {design.fingerprint}


def test_a_built_label_studio_slider_comes_back_in_every_export():
    build(
        optimize(PRIOR, noise=0.7, family="full"),
        pd.DataFrame({"task": ["007"], "text": "x"}),
        out="ls",
        platform="labelstudio",
    )
    (task,) = json.loads(Path("ls/tasks.json").read_text())
    values = {"p_1": {"number": 20}, "p_2": {"number": 60}}
    result = [{"from_name": name, "type": "number", "value": value} for name, value in values.items()]
    saved("full.json", [task | {"id": 1, "annotations": [{"completed_by": {"id": 4, "email": "e"}, "result": result}]}])
    flat = task["data"] | {
        "id": 1,
        **{name: [value] for name, value in values.items()},
        "annotator": "e",
        "annotation_id": 1,
    }
    saved("min.json", [flat])
    saved("flat.csv", quoted(flat, [[json.dumps(cell) if isinstance(cell, list) else cell for cell in flat.values()]]))
    for name in ("full.json", "min.json", "flat.csv"):
        found = read_answers(name)[["task", "worker", "label", "p_carpet"]]
        assert found.to_numpy().tolist() == [["007", "e", "granite", 0.25]], name


def test_label_studio_csv_finds_the_answer_among_the_data():
    text = "annotation_id,annotator,id,source,text,tone\n1,4,10,web,Hi,glad\n2,5,10,web,Hi,sad\n,,11,book,Ho,\n"
    assert triples(saved("ls.csv", text.replace(",", "\t"))) == [("10", "4", "glad"), ("10", "5", "sad")]
    with pytest.raises(CrowdUIError, match="several questions: 'source', 'tone'"):
        read_answers(saved("ls.csv", text.replace("sad", "glad")))


def test_sagemaker_worker_responses_take_their_task_from_the_folder():
    for index, label in enumerate("ab"):
        answer = {"workerId": "w", "timeSpentInSeconds": 2.5, "answerContent": {"classifier": {"label": label}}}
        saved(f"worker-response/iteration-1/{index}/time.json", {"answers": [answer]})
    assert triples("worker-response") == [("0", "w", "a"), ("1", "w", "b")]


def test_toloka_leaves_out_expired_pages_and_empty_rows():
    header = "INPUT:text\tOUTPUT:x\tASSIGNMENT:task_id\tASSIGNMENT:worker_id\tASSIGNMENT:status\n"
    saved("t.tsv", header + '"a\nb"\tyes\t1\tw\tAPPROVED\n\t\t\t\t\nc\t\t2\tv\tEXPIRED\n')
    assert triples("t.tsv") == [("1", "w", "yes")]
    assert triples("t.tsv", task_column="text") == [("a\nb", "w", "yes")]


@pytest.mark.parametrize("numbered", [False, True])
def test_legacy_qualtrics(numbered):
    own = ["ResponseID", "ResponseSet", "Name", "ExternalDataReference", "EmailAddress", "IPAddress", "Status"]
    own += ["StartDate", "EndDate", "Finished"]
    ids = [f"V{n}" for n in range(1, 11)] if numbered else [name for name in own if name != "Name"]
    keep = [n for n, name in enumerate(own) if numbered or name != "Name"] + [10, 11, 12]
    keep = keep if numbered else [n for n in keep if n != 4]
    ids = [name for name in ids if name != "EmailAddress"]
    rows = [[*own, "First?", "Second?", "Other"]] + [
        [who, "Default", "", "", "", "", status, "2016-01-02 10:00", "2016-01-02 10:05", "1", "1", "2", "why"]
        for who, status in (("R_1", "0"), ("R_2", "1"))
    ]
    saved("q.csv", "\ufeff" + quoted([*ids, "Q1", "Q2", "Q2_TEXT"], [[row[n] for n in keep] for row in rows]))
    assert triples("q.csv") == [("Q1", "R_1", "1"), ("Q2", "R_1", "2")]


def test_a_survey_with_other_questions_names_them():
    rows = [["1/2/2026 10:00", "25", "carpet", "granite"], ["1/2/2026 10:05", "40", "granite", "granite"]]
    saved("g.csv", quoted(["Horodateur", "Age", "Floor?", "Floor?"], rows))
    with pytest.raises(CrowdUIError, match=r"several questions: 'Age'.*'Floor\?'.*`label_column"):
        read_answers("g.csv")
    by_design = triples("g.csv", optimize(PRIOR, noise=0.7, family="plain"))
    assert by_design == triples("g.csv", label_column="Floor*")
    assert [task for task, *_ in by_design] == ["Floor?", "Floor?", "Floor? (2)", "Floor? (2)"]


def test_a_database_and_its_export_hold_the_same_answers(cli):
    arms = {"plain": optimize(PRIOR, noise=0.7, family="plain"), "slider": optimize(PRIOR, noise=0.7, family="full")}
    with Store("study.db", Study.create(arms, pd.DataFrame({"task": ["007"], "text": "x"}))) as store:
        for worker, answer in (("plain", "carpet"), ("slider", (10, 90))):
            store.join(worker, arm=worker)
            store.record(worker, "007", answer)
    cli("ingest", "study.db", "--out", "a.csv")
    assert triples(["study.db", "a.csv"], arms) == [("007", "plain", "carpet"), ("007", "slider", "granite")]
    pd.testing.assert_frame_equal(read_answers("a.csv"), read_answers("study.db", arms))
