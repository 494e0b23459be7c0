"""A plain table is read when its names and its content agree. Otherwise the refusal shows what would read it."""

import json
import logging
import re
import shlex
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crowdui import CrowdUIError, CrowdUIWarning, aggregate, optimize, read_answers

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
PEOPLE = ("ann", "bob", "cy")
WORDS = [
    row.split() for row in ("oak oak elm", "elm elm elm", "fir oak fir", "oak elm oak", "elm oak elm", "fir fir oak")
]
RATINGS = [list(row) for row in ("112", "454", "232", "555", "322", "121")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def expected(rows=WORDS, people=PEOPLE, task="p{}"):
    return sorted(
        (task.format(n), who, said) for n, row in enumerate(rows) for who, said in zip(people, row, strict=True)
    )


def long(header, line):
    rows = (
        line.format(n=n, half=n // 2, odd=n % 2, who=who, said=said, first=row[0], time=f"2026-01-0{n + 1} 10:0{at}")
        for n, row in enumerate(WORDS)
        for at, (who, said) in enumerate(zip(PEOPLE, row, strict=True))
    )
    return "\n".join([header, *rows, ""])


def wide(header, line, rows=WORDS):
    def fill(n, row):
        mean = f"{np.mean(np.array(row, float)):.2f}" if row[0].isdigit() else ""
        return line.format(*row, n=n, odd=n % 2 + 1, all=",".join(row), most=max(row, key=row.count), mean=mean)

    return "\n".join([header, *(fill(n, row) for n, row in enumerate(rows)), ""])


def lines(make):
    return "".join(json.dumps(make(f"p{n}", row)) + "\n" for n, row in enumerate(WORDS))


def triples(frame):
    return sorted(map(tuple, frame.iloc[:, :3].to_numpy().tolist()))


def read(text, design=None, **options):
    Path("a.csv").write_text(text)
    return triples(read_answers("a.csv", design, **options))


NAMED = {"task_column": "pic", "worker_column": "who", "label_column": "said"}
SAME_ANSWERS = {
    "a log": (long("timestamp,image,worker,answer", "{time},p{n},{who},{said}"), {}),
    "a log, named": (long("Timestamp,Pic,Who,Said", "{time},p{n},{who},{said}"), NAMED),
    "a stray Answer. column": (long("pic,who,said,Answer.group", "p{n},{who},{said},{odd}"), NAMED),
    "item text": (long("item,worker,body,pick", "p{n},{who},this is the text of {n},{said}"), {}),
    "unneeded twins": (long("task,worker,label,text,text,id,ID", "p{n},{who},{said},a,b,1,2"), {}),
    "lists of one": (long("task,worker,label", "p{n},{who},['{said}']"), {}),
    "a guest with no number": (long("task,user_id,user_name,label", "p{n},,{who},{said}"), {}),
    "a majority column": (wide("item,ann,bob,cy,majority_vote", "p{n},{all},{most}"), {}),
    "the item's fields": (
        wide("key,link,shelf,ann,bob,cy", "p{n},https://example.org/{n},s{odd},{all}"),
        {"rows": "tasks"},
    ),
    "a constant": (wide("item,split,ann,bob,cy", "p{n},train,{all}"), {}),
    "pairs of columns": (wide("item,rater1,label1,rater2,label2,rater3,label3", "p{n},ann,{0},bob,{1},cy,{2}"), {}),
    "joined lists": (wide("pair,all_labels,worker_ids", 'p{n},"{all}","ann,bob,cy"'), {}),
    "two lists": (lines(lambda task, row: {"id": task, "annotators": PEOPLE, "annotations": row}), {}),
    "a list of objects": (
        lines(
            lambda task, row: {
                "post_id": task,
                "votes": [{"user": w, "label": s} for w, s in zip(PEOPLE, row, strict=True)],
            }
        ),
        {},
    ),
    "an object of lists": (
        lines(lambda task, row: {"id": task, "annotators": {"annotator_id": PEOPLE, "label": row}}),
        {},
    ),
    "labels by worker": (lines(lambda task, row: {"id": task, "labels": dict(zip(PEOPLE, row, strict=True))}), {}),
}


@pytest.mark.parametrize("case", SAME_ANSWERS)
def test_each_way_to_hold_the_same_answers(case):
    text, options = SAME_ANSWERS[case]
    assert read(text, **options) == expected()


@pytest.mark.parametrize(
    ("header", "line"),
    [("item,ann,bob,cy,overall", "p{n},{all},{mean}"), ("item,length,ann,bob,cy,avg", "p{n},4{n},{all},{0}")],
)
def test_a_mean_or_a_length_is_no_rater(header, line):
    with pytest.warns(CrowdUIWarning, match="did not take"):
        assert read(wide(header, line, RATINGS)) == expected(RATINGS)


def test_a_majority_is_known_by_its_content_too():
    assert read(wide("item,r1,r2,r3,settled", "p{n},{all},{most}")) == expected(people=("r1", "r2", "r3"))
    with pytest.raises(CrowdUIError, match="'settled' may be a worker"):
        read(wide("item,ann,bob,cy,settled", "p{n},{all},{most}", WORDS * 9))


def test_facts_about_a_worker_are_no_items():
    found = read(wide("worker,age,region,apple,pear,plum", "w{n},3{n},r{odd},{all}", RATINGS))
    assert found == sorted((task, who, said) for who, task, said in expected(RATINGS, ("apple", "pear", "plum"), "w{}"))


UNCLEAR = {
    "unknown names": (long("time,pic,who,said,more", '{time},p{n},{who},{said},"{{""a"":{n}}}"'), expected()),
    "no task": (long("timestamp,pic,worker,said", "{time},p{n},{who},{said}"), expected()),
    "the truth as label": (long("item,worker,label,pick", "p{n},{who},{first},{said}"), expected()),
    "the item's category": (long("item,worker,category,pick", "p{n},{who},c{odd},{said}"), expected()),
    "a phase": (long("task,worker,item,label", "main,{who},p{n},{said}"), expected()),
    "no direction": (wide("pic,ann,bob,cy", "p{n},{all}"), expected()),
    "a batch": (wide("item,batch,r1,r2,r3", "p{n},{odd},{all}", RATINGS), expected(RATINGS, ("r1", "r2", "r3"))),
    "two questions": (
        wide("item,tone1,tone2,tone3,topic1,topic2", "p{n},{all},{0},{1}", RATINGS),
        expected(RATINGS, ("tone1", "tone2", "tone3")),
    ),
}


@pytest.mark.parametrize("case", UNCLEAR)
def test_the_first_advice_of_a_refusal_gives_the_right_answers(cli, case):
    text, right = UNCLEAR[case]
    Path("a.csv").write_text(text)
    message = cli("ingest", "a.csv", ok=False).stderr
    cli("ingest", "a.csv", "--out", "b.csv", *shlex.split(re.search(r"(--.*?)(?: it would be|, or name)", message)[1]))
    assert triples(pd.read_csv("b.csv", dtype=str)) == right


def test_a_refusal_shows_the_rows_as_they_would_be_read():
    with pytest.raises(
        CrowdUIError, match=r"(?s)It starts:\n +pic +ann.*read as:\n +task +worker +label\n +p0 +ann +oak"
    ):
        read(UNCLEAR["no direction"][0])


REFUSED = {
    "times as labels": (long("task,worker,sent", "p{n},{who},{time}"), {}, "only text, times"),
    "a platform's input": (wide("url_0,note_0,url_1,note_1", "{n}a.jpg,none,{n}b.jpg,none"), {}, "No option gives"),
    "an unnamed phase": (long("task,worker,pic,label", "main,{who},p{n},{said}"), {}, "83% .* may not name the item"),
    "two parts of an item": (
        long("task,worker,part,label", "p{half},{who},q{odd},{said}"),
        {},
        "task_column='task,part'",
    ),
    "boxes": (long("image,worker,label,x,y", "p{half},{who},{said},1,2"), {}, "boxes or spans"),
    "spans": (lines(lambda task, _: {"id": task, "user": "a", "label": [[0, 2, "ORG"]]}), {}, "not a choice"),
    "one person's ticks": (lines(lambda task, row: {"id": task, "labels": sorted(set(row))}), {}, "Cannot tell"),
    "shares": ("item,cat,dog\na,0.2,0.8\nb,0.5,0.5\nc,1,0\nd,0.9,0.1\n", {}, "No option gives"),
    "no header, long": (long("", "p{n},{who},{said}"), {}, "no header"),
    "no header, wide": (wide("", "p{n}.png,{all}"), {"rows": "tasks"}, "no header"),
    "no header, no ids": (wide("", "{all}"), {"rows": "tasks"}, "no header"),
    "uneven lists": ('task,workers,labels\na,"[""x"",""y""]","[""oak""]"\n', {}, "row 2: .* 2 workers and 1 labels"),
    "half a vote": ("task,yes,no\na,1.5,2\n", {"rows": "counts"}, "row 2: yes is '1.5', which is no count"),
    "a wrong total": ("task,yes,no,total\na,1,2,4\n", {"rows": "counts"}, "row 2: .* do not add up to 'total'"),
    "too many votes": ("task,yes,no\na,1e12,2\n", {"rows": "counts"}, "2,000,000 votes, which is the limit"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_holds_no_single_choices_is_refused(case):
    text, options, message = REFUSED[case]
    with pytest.raises(CrowdUIError, match=message):
        read(text, **options)


def labelled(*labels):
    return pd.DataFrame({"task": range(len(labels)), "worker": "w", "label": labels}).to_csv(index=False)


@pytest.mark.parametrize("ticks", ["1|3", "1;3", "1,3", "1, 3", "1#3", "1\n3", "[1, 3]", "['1' '3']", 'c("1", "3")'])
def test_several_ticks_never_pass_as_one_label(ticks):
    with pytest.raises(CrowdUIError, match=r"row 4: .* several answers"):
        read(labelled("1", "3", ticks))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "labels", [("3", "5", "3,5"), ("2", "3", "3,2"), ("Yes, surely", "No, surely"), ("C", "C#"), ("[deleted]", "None")]
)
def test_a_label_may_hold_punctuation(labels):
    assert [said for *_, said in read(labelled(*labels))] == list(labels)


@pytest.mark.parametrize("marker", ["NA", "NaN", "nan", "N/A", "#N/A", "NULL", "-99", "."])
def test_a_missing_value_is_left_out_with_a_warning(marker):
    with pytest.warns(CrowdUIWarning, match=re.escape(f"1 marked as missing by {marker!r} (row 3)")):
        assert read(labelled("1", marker, "2")) == [("0", "w", "1"), ("2", "w", "2")]


def test_a_marker_stays_where_it_is_a_label_or_an_id():
    assert len(read(labelled("-99", "-50", "80"))) == len(read(labelled("+", "-", "+"))) == 3
    assert read("task,worker,label\nNA,NaN,NA\n", optimize(["NA", "EU"], noise=0.7, family="plain")) == [
        ("NA", "NaN", "NA")
    ]
    Path("a.csv").write_text(labelled("NA", "EU"))
    assert aggregate("a.csv", order=["NA", "EU"], method="majority").labels["label"].tolist() == ["NA", "EU"]


def test_a_marker_in_a_wide_table_is_as_good_as_a_blank():
    rows = [["NA" if (n + at) % 4 == 0 else said for at, said in enumerate(row)] for n, row in enumerate(RATINGS)]
    marked = "item,r1,r2,r3\n" + "".join(f"p{n},{','.join(row)}\n" for n, row in enumerate(rows))
    assert read(marked) == read(marked.replace("NA", ""))


def test_a_last_label_may_start_another():
    text = labelled("cartoon", "cartoon", "car").rstrip()
    with pytest.warns(CrowdUIWarning, match="ends with 'car'"):
        assert read(text)[-1] == ("2", "w", "car")


def test_seconds_may_have_a_thousands_separator():
    Path("a.csv").write_text('task,worker,label,seconds\n1,a,x,"1,200.25"\n1,b,y,"1.200,5"\n1,c,y,"3,5"\n1,d,y,slow\n')
    with pytest.warns(CrowdUIWarning, match="row 5: left out 1 time"):
        assert read_answers("a.csv")["seconds"].tolist()[:3] == [1200.25, 1200.5, 3.5]


def votes(found):
    return pd.DataFrame(found).groupby([0, 2]).size().to_dict()


EVEN = {("a", "cat"): 4, ("a", "dog"): 1, ("b", "dog"): 5, ("c", "cat"): 2, ("c", "dog"): 3, ("d", "cat"): 5}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("item,cat,dog\na,4,1\nb,0,5\nc,2,3\nd,5,0\n", {}),
        ("item,cat,dog\na,4,1\nb,,5\nc,2,3\nd,5,\nTotal,11,9\n", {}),
        ("item,width,n_cat,n_dog\na,640,4,1\nb,480,0,5\nc,640,2,3\nd,640,5,0\n", {}),
        ("name,count,cat,dog,class\na,5,4,1,0\nb,5,0,5,1\nc,5,2,3,1\nd,5,5,0,0\n", {"rows": "counts"}),
    ],
)
def test_counts_become_votes_by_workers_of_their_own(text, options):
    found = read(text, **options)
    assert votes(found) == EVEN
    assert len({who for _, who, _ in found}) == 20


@pytest.mark.parametrize(
    "rows", ["a,3,1\nb,0,7\nc,5,0\nd,2,2\ne,1,4\n", "a,1,0\nb,0,1\nc,1,0\nd,1,0\n", "a,1,1\nb,2,\nc,30,12\nd,,3\n"]
)
def test_what_may_be_counts_is_never_taken_for_ratings(rows):
    with pytest.raises(CrowdUIError, match=r"(?s)may be counts.*`rows='counts'`"):
        read("item,cat,dog\n" + rows)


def test_a_list_of_labels_has_workers_of_their_own():
    found = read(
        lines(lambda task, row: {"annotator_labels": row, "captionID": "c", "pairID": task, "gold_label": "-"})
    )
    assert votes(found) == votes(expected())
    assert len({who for _, who, _ in found}) == 18


@pytest.mark.parametrize("rows", [WORDS, RATINGS])
def test_a_matrix_with_no_ids_keeps_its_first_rater(rows):
    assert read(wide("ann,bob,cy", "{all}", rows), rows="tasks") == expected(rows, task="{}")


def test_a_matrix_in_python_is_named_by_its_index():
    matrix = np.array([[0, 0, np.nan], [np.nan, np.nan, np.nan], [1, np.nan, 1]])
    found = triples(read_answers(matrix, rows="tasks"))
    assert found == [("0", "0", "0"), ("0", "1", "0"), ("2", "0", "1"), ("2", "2", "1")]
    frame = pd.DataFrame(matrix, index=[7, 8, 9], columns=["A1", "A2", "A3"])
    assert read_answers(frame, rows="tasks")["task"].tolist() == ["7", "7", "9", "9"]


@pytest.mark.parametrize("name", ["{}.csv", "{}/done.csv"])
@pytest.mark.parametrize("header", ["id,text,label", "id,text,tree"])
def test_a_file_for_each_worker(name, header):
    files = [Path(name.format(who)) for who in PEOPLE]
    for at, file in enumerate(files):
        file.parent.mkdir(exist_ok=True)
        file.write_text(wide(header, f"p{{n}},Text {{n}},{{{at}}}"))
    assert triples(read_answers(files)) == expected()


def test_gold_among_the_files_of_answers_is_no_worker():
    Path("gold.csv").write_text("task,label\np0,oak\n")
    Path("a.csv").write_text(long("task,worker,label", "p{n},{who},{said}"))
    with pytest.raises(CrowdUIError, match=r"gold\.csv has no worker column"):
        read_answers(["a.csv", "gold.csv"])


def test_a_line_says_what_was_read(cli, caplog):
    Path("a.csv").write_text(SAME_ANSWERS["a log"][0])
    line = (
        "Read a.csv as a long table (task: image; worker: worker; label: answer): "
        "18 answers, 6 tasks, 3 workers and 3 labels ('oak', 'elm', 'fir').\n"
    )
    assert cli("ingest", "a.csv").stderr == line
    assert cli("aggregate", "a.csv").stderr.startswith(line)
    caplog.clear()
    with caplog.at_level(logging.INFO, "crowdui"), warnings.catch_warnings(action="error"):
        read_answers("a.csv")
    assert caplog.messages == [line.strip()]


@pytest.mark.parametrize("across", ["task", "worker"])
def test_a_sparse_pivot_with_real_ids_loses_nothing(across):
    rng = np.random.default_rng(0)
    people = ["".join(rng.choice(list("AB0123456789"), 5)) for _ in range(60)]
    rows = [
        (f"x{task}", who, str(task % 4 if rng.random() < 0.7 else rng.integers(5)))
        for task in range(80)
        for who in rng.choice(people, 4, replace=False)
    ]
    answers = pd.DataFrame(rows, columns=["task", "worker", "label"]).drop_duplicates(["task", "worker"])
    matrix = answers.pivot(index="worker" if across == "task" else "task", columns=across, values="label")
    assert read(matrix.to_csv()) == triples(answers)


def test_a_rater_with_a_name_among_numbered_ones_is_known_by_agreeing():
    assert len(read(wide("item,r1,r2,eve", "p{n},{all}", RATINGS * 2))) == 36


def test_a_first_rater_with_labels_of_its_own_is_not_taken_for_the_ids():
    assert len(read("ann,bob,cy\nash,oak,elm\nelm,elm,elm\nash,oak,oak\nyew,elm,oak\n", rows="tasks")) == 12


def test_the_ids_need_not_come_first():
    assert read(wide("ann,bob,cy,pic", "{all},p{n}"), rows="tasks") == expected()
