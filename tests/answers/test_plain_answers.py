import warnings
from pathlib import Path

import pandas as pd
import pytest

from crowdui import CrowdUIError, CrowdUIWarning, optimize, read_answers

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
PRIOR = {"carpet": 0.8, "granite": 0.2}
ROWS = [["t1", "w1", "carpet"], ["t1", "w2", "granite"], ["t2", "w1", "carpet"], ["t2", "w2", "carpet"]]
BODY = "".join(",".join(row) + "\n" for row in ROWS)
LONG = "task,worker,label\n" + BODY


@pytest.fixture
def read(tmp_path):
    def run(text, design=None, **options):
        (tmp_path / "a.csv").write_text(text)
        return read_answers(tmp_path / "a.csv", design, **options)

    return run


def triples(frame):
    return sorted(frame[["task", "worker", "label"]].to_numpy().tolist())


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG, {}),
        ("Item ID,Annotator,Response\n" + BODY, {}),
        ("image,rater,floor\n" + BODY, {}),
        ("id,file,user,answer\n" + "".join(f"{n},{','.join(row)}\n" for n, row in enumerate(ROWS)), {}),
        ("what,who,said\n" + BODY, {"task_column": "what", "worker_column": "WHO", "label_column": "said"}),
        ("task,w1,w2\nt1,carpet,granite\nt2,carpet,carpet\n", {}),
        ("worker,t1,t2,comments\nw1,carpet,carpet,fun\nw2,granite,carpet,\n", {}),
        (",w1,w2\nt1,carpet,granite\nt2,carpet,carpet\n", {}),
        ("id,t1,t2\nw1,carpet,carpet\nw2,granite,carpet\n", {}),
        ("name,age,t1,t2\nw1,31,carpet,carpet\nw2,45,granite,carpet\n", {"rows": "workers", "label_column": "t*"}),
        (LONG.replace("t2,w2,carpet", "t2,w2, CARPET"), {}),
    ],
)
def test_long_and_wide_tables_give_the_same_answers(read, text, options):
    assert triples(read(text, **options)) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,label\nt1,carpet\n", "no worker column.*`worker_column`"),
        ("what,who,said\n" + BODY, "(?s)Cannot tell.*`task_column='what'` `worker_column='who'` `label_column='said'`"),
        ("task,who,said\n" + BODY, "Cannot tell"),
        ("name,x,y\nann,a,b\nbob,b,a\n", "(?s)`rows='tasks'`.*`rows='workers'`"),
        ("task,worker,tone,topic\nt1,w1,sad,food\n", "several questions: 'tone', 'topic'.*`label_column='tone'`"),
        ("task,worker,label\n", "no answers"),
        ("task,worker,label\nt1,w1,\n", "no answers.*1 blank"),
        ("task,worker,label,probability\nt1,w1,a,0.5\nt1,w2,a,high\n", "row 3: probability is 'high'"),
        ("task,worker,p_a,p_b\nt1,w1,0.5,0.9\n", "row 2.*add up to 1"),
    ],
)
def test_what_is_unclear_is_refused_with_the_remedy(read, text, message):
    with pytest.raises(CrowdUIError, match=message):
        read(text)


def test_what_is_left_out_is_counted_with_its_rows(read):
    text = "task,worker,label,status\nt1,w1,a,\nt1,w2,b,Rejected\nt1,w3,,\nt1,w1,b,\nt2,w1,!broken,\nt3,,a,\n"
    with pytest.warns(CrowdUIWarning) as caught:
        assert triples(read(text)) == [["t1", "w1", "a"]]
    for part in ("1 rejected (row 3)", "1 blank (row 4)", "1 repeated (row 5)", "loading (row 6)", "worker (row 7)"):
        assert part in str(caught[0].message)


def test_stated_numbers_are_kept(read):
    frame = read("task;worker;label;Probability;confidence;P_a;p_b\nt1;w1;;0,8;60%;30;70\n")
    assert frame.iloc[0].to_dict() == {
        **{"task": "t1", "worker": "w1", "label": "b"},
        **{"probability": 0.8, "confidence": 0.6, "p_a": 0.3, "p_b": 0.7},
    }


def test_a_choice_may_be_given_by_its_id_or_its_wording(read):
    design = optimize(PRIOR, noise=0.7, thresholds=[0.8])
    first, second = design.choices
    text = f'task,worker,label\nt1,w1,{first.id.upper()}\nt1,w2,"  {second.text.upper()}"\n'
    assert read(text, design)["label"].tolist() == [first.id, second.id]


def test_an_answer_that_is_no_choice_names_its_row(read):
    with pytest.raises(CrowdUIError, match=r"a\.csv, row 8: 'marble' is no choice.*'carpet', 'granite'"):
        read("Pilot\n\n" + LONG + "t3,w1,marble\n", optimize(PRIOR, noise=0.7, family="plain"))


def test_a_wide_table_names_the_row_of_an_answer_that_is_no_choice(read):
    with pytest.raises(CrowdUIError, match="row 3: 'marble' is no choice"):
        read("worker,t1,t2\nw1,carpet,\nw2,carpet,marble\n", optimize(PRIOR, noise=0.7, family="plain"))


def test_another_designs_fingerprint_is_caught_even_when_the_choices_match(read):
    seen, other = (optimize(PRIOR, noise=0.7, family="plain", max_bonus=cap) for cap in (4, 8))
    text = f"task,worker,label,design\nt1,w1,carpet,{seen.fingerprint}\n"
    assert len(read(text, seen)) == len(read(text, {"a": other, "b": seen})) == 1
    with pytest.raises(CrowdUIError, match=r"row 2: .* another design"):
        read(text, other)


def test_overlapping_files_and_frames_count_each_answer_once(tmp_path):
    (tmp_path / "a.csv").write_text(LONG)
    more = pd.DataFrame([ROWS[0], ["t3", "w1", "granite"]], columns=["task", "worker", "label"])
    assert triples(read_answers([tmp_path / "a.csv", more])) == [*ROWS, ["t3", "w1", "granite"]]


def test_ingest_gives_its_own_output_back_unchanged_and_without_warnings(cli):
    Path("a.csv").write_text("item,rater,answer,prob\n=A1,007,-1,0.25\n7,NA,None,1\n")
    assert "answers: 2" in cli("ingest", "a.csv", "--out", "b.csv").stdout
    assert Path("b.csv").read_text() == "task,worker,label,probability\n'=A1,007,-1,0.25\n7,NA,None,1\n"
    with warnings.catch_warnings(action="error"):
        assert read_answers("b.csv")["task"].tolist() == ["=A1", "7"]
    assert cli("ingest", "b.csv").stdout == Path("b.csv").read_text()


def test_ingest_never_replaces_its_input_and_writes_nothing_on_a_refusal(cli):
    Path("a.csv").write_text(LONG)
    assert "would replace" in cli("ingest", "a.csv", "--out", "a.csv", ok=False).stderr
    assert "Cannot read b.csv" in cli("ingest", "a.csv", "b.csv", "--out", "c.csv", ok=False).stderr
    assert [path.name for path in Path().iterdir()] == ["a.csv"]
