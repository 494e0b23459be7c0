"""The layouts that published annotations come in are read rightly, at once or by following the first advice."""

import ast
import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crowdui import CrowdUIError, CrowdUIWarning, read_answers
from crowdui.study.gold import read_labels

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
TREES = ("oak", "elm", "fir")
VOTES = [{f"w{w}": TREES[(n + (w == n % 5) + (w == n % 7)) % 3] for w in range(4)} for n in range(24)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, **options):
    Path("a.txt").write_text(text)
    return read_answers("a.txt", **options)


def by_advice(text):
    with pytest.raises(CrowdUIError) as refusal:
        read(text)
    line = next(line for line in str(refusal.value).splitlines() if re.search(r"`\w+=", line))
    return read(text, **{name: ast.literal_eval(value) for name, value in re.findall(r"`(\w+)=(.*?)`", line)})


def check(answers, *, workers=True):
    found = sorted(sorted(labels) for _, labels in answers.groupby("task")["label"])
    assert found == sorted(sorted(votes.values()) for votes in VOTES)
    if workers:
        found = sorted(sorted(labels) for _, labels in answers.groupby("worker")["label"])
        assert found == sorted(sorted(votes[who] for votes in VOTES) for who in VOTES[0])


def lines(make):
    return "".join(json.dumps(make(n, votes)) + "\n" for n, votes in enumerate(VOTES))


def keyed(make):
    return json.dumps({f"p{n}": make(votes) for n, votes in enumerate(VOTES)})


def long(make):
    rows = [make(n, int(who[1]), said) for n, votes in enumerate(VOTES) for who, said in votes.items()]
    return pd.DataFrame(rows).to_csv(index=False)


def wide(make):
    return pd.DataFrame([make(n, list(votes.values())) for n, votes in enumerate(VOTES)]).to_csv(index=False)


def objects(votes):
    return [{"annotator_id": who, "label": said} for who, said in votes.items()]


def trials(who):
    return [{"stimulus": f"p{n}", "response": votes[who]} for n, votes in enumerate(VOTES)]


SIGNED = {
    "records by id": keyed(lambda votes: {"annotators": objects(votes), "tokens": ["a"]}),
    "lists of objects by id": keyed(objects),
    "labels by id and worker": keyed(dict),
    "joined lists by id": keyed(
        lambda votes: {"number of annotations": 4, "annotations": ",".join(votes.values()), "annotators": "a,b,c,d"}
    ),
    "workers by label": lines(
        lambda n, votes: {"id": n, "label_distribution": {t: [w for w in votes if votes[w] == t] for t in TREES}}
    ),
    "workers beside their counts": lines(
        lambda n, votes: {"id": n, "tree_counts": Counter(votes.values()), "tree_workers": votes}
    ),
    "trials by worker": json.dumps({who: trials(who) for who in VOTES[0]}),
    "trials in a worker's row": json.dumps([{"participant": who, "trials": trials(who)} for who in VOTES[0]]),
    "answers by item": json.dumps(
        [{"user": w, "answers": {f"p{n}": v[w] for n, v in enumerate(VOTES)}} for w in VOTES[0]]
    ),
    "objects by worker": lines(lambda n, votes: {"id": n, "labels": {w: {"label": t} for w, t in votes.items()}}),
    "answers in groups": json.dumps({f"day{w}": [one | {"user": w} for one in trials(w)] for w in VOTES[0]}),
    "splits": json.dumps(
        {
            part: [{"id": n, "votes": objects(VOTES[n])} for n in range(at, 24, 2)]
            for at, part in enumerate(("train", "test"))
        }
    ),
    "other counts beside raters": lines(lambda n, votes: {"item": n, "word_counts": {"a": n}} | votes),
    "a frame by index": pd.DataFrame(VOTES).to_json(orient="index"),
    "a frame by columns": pd.DataFrame(VOTES).add_prefix("item", axis=0).to_json(),
    "a response that is the item": long(
        lambda n, w, said: {"item": n, "rater": w, "rater_age": 20 + w, "response": f"it said that {n} is", "q": said}
    ),
    "numbered workers' ids": wide(
        lambda n, row: {"Id": n} | {f"Score{w}": row[w] for w in range(4)} | {f"TurkId{w}": f"A{w}" for w in range(4)}
    ),
}
UNSIGNED = {
    "counts in a cell": lines(
        lambda n, votes: {"uid": f"u{n}", "label_counter": Counter(votes.values()), "example": {"uid": f"u{n}"}}
    ),
    "counts as Python prints them": wide(lambda n, row: {"id": n, "label_counter": dict(Counter(row))}),
    "counts after a constant": wide(lambda n, row: {"use": "train", "pic": f"x{n}"} | {t: row.count(t) for t in TREES}),
    "counts and a mean": wide(
        lambda n, row: {"item": n} | {f"n_{t}": row.count(t) for t in TREES} | {"n_total": 4, "mos": n / 7}
    ),
    "votes joined by #": wide(lambda n, row: {"id": n, "judgements": "#".join(row)}),
}
ADVISED = {
    "an order of trials": long(
        lambda n, w, said: {"annotator": w, "trial": (n + 5 * w) % 24, "true": TREES[n % 3], "said": said, "pic": n}
    ),
    "a worker's long name": long(
        lambda n, w, said: {"amt_job_ids": f"{n // 12}-{w}", "amt_worker_ids": w, "orig_id": n, "response": said}
    ),
    "the item's and the worker's fields": long(
        lambda n, w, said: {"id": n, "author": n % 2, "rater": w, "gender": w % 2, "tree": said}
    ),
    "an item in three columns": long(
        lambda n, w, said: {"question_id": n // 4, "rival": n % 2, "winner": said, "judge": w, "turn": n // 2 % 2}
    ),
    "an item in two, and a usual label": long(
        lambda n, w, said: {"task": n // 2, "user": w, "x": n % 2, "label": said}
    ),
    "objects under a shared id": lines(lambda n, votes: {"item": n // 2, "system": n % 2, "votes": objects(votes)}),
    "an author and a majority": lines(
        lambda n, votes: {"id": n, "user": n % 5, "label": "oak", "votes": objects(votes)}
    ),
    "a pair of words": wide(lambda n, row: {"one": f"a{n // 4}", "two": f"b{n % 4}"} | dict(enumerate(row, 1))),
}
ADVISED_UNSIGNED = {
    "counts beside a list": lines(
        lambda n, votes: {"id": n, "label_counter": Counter(votes.values()), "old_labels": ["x", "x", "y"]}
    ),
    "objects with no worker": lines(
        lambda n, votes: {"id": n, "expert_annotations": [{"tree": t, "age": "old"} for t in votes.values()]}
    ),
    "lists by id": keyed(lambda votes: list(votes.values())),
}


@pytest.mark.parametrize("case", SIGNED | UNSIGNED)
def test_read_with_no_options(case):
    check(read((SIGNED | UNSIGNED)[case]), workers=case in SIGNED)


@pytest.mark.parametrize("case", ADVISED | ADVISED_UNSIGNED)
def test_read_by_the_first_advice(case):
    check(by_advice((ADVISED | ADVISED_UNSIGNED)[case]), workers=case in ADVISED)


RNG = np.random.default_rng(0)
NO_ANSWERS = {
    "measurements": pd.DataFrame(RNG.integers([20, 150, 50], [60, 200, 99], (50, 3)), columns=["age", "cm", "kg"])
    .rename_axis("id")
    .to_csv(),
    "a question's options": lines(lambda n, _: {"id": n, "choices": [{"label": x, "text": f"{x}{n}"} for x in "AB"]}),
    "options by letter": lines(lambda n, _: {"id": n, "choices": {x: f"{x} {n}" for x in "ABC"}}),
    "spans": lines(lambda n, _: {"id": n, "answers": {"text": [f"a{n}", f"a{n}"], "answer_start": [3, 3]}}),
}


@pytest.mark.parametrize("case", NO_ANSWERS)
def test_no_advice_where_there_are_no_answers(case):
    with pytest.raises(CrowdUIError, match="No option gives"):
        read(NO_ANSWERS[case])


def test_what_describes_the_item_or_the_worker_is_not_listed_as_a_question():
    text = long(lambda n, w, said: {"id": n, "author": n % 2, "rater": w, "age": w, "tree": said, "tall": (n + w) % 2})
    with pytest.raises(CrowdUIError, match=r"several questions: 'tree', 'tall'\."):
        read(text)


def test_a_vague_label_names_the_other_questions():
    with pytest.warns(CrowdUIWarning, match="did not take 'tall'"):
        check(read(long(lambda n, w, said: {"item": n, "rater": w, "category": said, "tall": (n + w) % 2})))


def test_counts_of_several_questions_are_not_pooled():
    text = wide(lambda n, row: {"id": n} | {f"q{q}_{t}_count": row.count(t) for q in (1, 2) for t in TREES})
    answers = by_advice(text)
    check(answers.assign(label=answers["label"].str.removeprefix("q1_")), workers=False)


def test_a_list_of_counts_gives_votes_for_its_positions():
    text = lines(lambda n, votes: {"id": n, "label_count": [list(votes.values()).count(t) for t in TREES]})
    answers = read(text, label_column="label_count")
    check(answers.assign(label=[TREES[int(at)] for at in answers["label"]]), workers=False)


def test_counts_in_a_cell_keep_to_the_limit():
    with pytest.raises(CrowdUIError, match="2,000,000 votes, which is the limit"):
        read('[{"id": 1, "label_counts": {"oak": 999999999999, "elm": 1}}]')


def test_joined_columns_name_the_items_of_gold_too():
    Path("gold.csv").write_text("doc,line,label\nd1,7,oak\n")
    assert read("doc,line,worker,label\nd1,7,w,oak\n", task_column="doc,line")["task"].tolist() == ["d1|7"]
    assert read_labels("gold.csv", None, task_column="doc,line") == {"d1|7": "oak"}


@pytest.mark.parametrize(
    "rows", [["133", "321", "124", "141", "411"], ["213", "222"], ["313", "212"], ["221", "221", "331"]]
)
def test_a_handful_of_ratings_is_read_whole(rows):
    answers = read("item,ann,bob,cy\n" + "".join(f"p{n},{','.join(row)}\n" for n, row in enumerate(rows)))
    assert "".join(answers["label"]) == "".join(rows)


def test_advice_looks_beyond_the_first_worker():
    answers = by_advice(
        "pic,who,said\n" + "".join(f"p{n},w{w},{TREES[n % (w + 1)]}\n" for w in (1, 2) for n in range(1200))
    )
    assert answers.iloc[-1].tolist() == ["p1199", "w2", "fir"]
