"""Every method on crowds at the edges, and the promise that the order of the rows never matters."""

import numpy as np
import pandas as pd
import pytest
from crowd_frames import coin, crowd, frame
from hypothesis import given
from hypothesis import strategies as st

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, aggregate
from crowdui.aggregation.methods.registry import METHODS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
PLAIN = crowdui.optimize(["a", "b", "c"], noise=0.5, family="plain", workers=3)
EDGES = {
    "one answer": frame(t1="a"),
    "one task": frame(t1="a a b"),
    "one worker": frame(t1="a", t2="b", t3="a", t4="c"),
    "one label": frame(t1="a a", t2="a a a"),
    "unanimous": frame(t1="a a a", t2="b b b", t3="c c c"),
    "a huge task": frame(t1="a " * 600 + "b " * 50, t2="b b"),
}


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
@pytest.mark.parametrize("edge", EDGES)
def test_every_method_follows_a_clear_vote(edge):
    answers = EDGES[edge]
    expected = answers.groupby("task")["label"].agg(lambda said: said.mode()[0]).tolist()
    stated = answers.assign(confidence=0.9)
    results = [aggregate(answers), aggregate(answers, method="majority"), aggregate(answers, order="a,b,c")]
    results += [aggregate(stated, PLAIN, method=m, order="a,b,c", gold={"t1": "a"}) for m in ("auto", *METHODS)]
    for result in results:
        assert result.labels["label"].tolist() == expected, result.method
        assert result.posterior.sum(axis=1).tolist() == pytest.approx([1] * len(expected))
        assert result.workers["answers"].sum() == len(answers)
        assert result.method in result.summary()
        assert "<table" in result._repr_html_()


ROWS = st.lists(
    st.tuples(st.sampled_from("pqrstu"), st.sampled_from("vwxyz"), st.sampled_from("abc"), st.integers(0, 100)),
    min_size=1,
    unique_by=lambda row: row[:2],
)


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
@given(ROWS, st.sampled_from(["auto", *METHODS]), st.randoms())
def test_row_order_never_changes_a_bit(rows, method, random):
    def run(rows):
        answers = pd.DataFrame(rows, columns=["task", "worker", "label", "confidence"])
        design = PLAIN if method in ("map", "heuristic") or len(rows) % 2 else None
        return aggregate(answers, design, method=method, order="a,b,c", gold={min(rows)[0]: "b"})

    first, second = run(rows), run(random.sample(rows, len(rows)))
    pd.testing.assert_frame_equal(first.labels, second.labels, check_exact=True)
    pd.testing.assert_frame_equal(first.workers, second.workers, check_exact=True)
    assert np.isfinite(first.posterior.to_numpy()).all()


def test_one_answer_a_task_stands_but_is_not_called_certain():
    answers, _ = crowd([coin(0.8)] * 5, each=1, prior=[0.9, 0.1])
    result = aggregate(answers)
    assert result.labels["label"].tolist() == answers["label"].tolist()
    assert result.labels["confidence"].max() < 0.9
    assert result.workers["accuracy"].isna().all()
    assert "no worker can be checked" in result.reason


@pytest.mark.filterwarnings("ignore:The truth has")
def test_hundreds_of_labels():
    answers, truth = crowd([coin(0.9, 300)] * 5 + [coin(0.3, 300)] * 10, tasks=500, each=3)
    learned, voted = (aggregate(answers, method=method).score(truth).accuracy for method in ("auto", "majority"))
    assert learned > voted + 0.05


def test_free_text_is_refused_at_once():
    answers = pd.DataFrame({"task": range(1500), "worker": "w", "label": [f"text {n}" for n in range(1500)]})
    with pytest.raises(CrowdUIError, match="1,500 different labels"):
        aggregate(answers)


@pytest.mark.parametrize("labels", [[10, 2, 2], [True, False, False], [1.5, 0.5, 0.5], pd.Categorical([10, 2, 2])])
def test_numbers_come_back_as_numbers(labels):
    answers = pd.DataFrame({"task": [10, 9, 9], "worker": [1, 1, 2], "label": labels})
    result = aggregate(answers, gold={10: labels[0]})
    assert result.labels[["task", "label"]].to_dict("list") == {"task": [9, 10], "label": [labels[1], labels[0]]}
    assert result.workers["worker"].tolist() == [1, 2]
    assert result.score(pd.Series({9: labels[1]})).accuracy == 1
    assert "nan" not in result.summary().lower()


def test_text_ids_stay_text():
    answers = pd.DataFrame({"task": ["007", "7", "NA"], "worker": "w", "label": ["1", "1", "None"]})
    assert aggregate(answers).labels[["task", "label"]].to_numpy().tolist() == [
        ["007", "1"],
        ["7", "1"],
        ["NA", "None"],
    ]


def test_gold_overrules_the_answers_and_unanswered_gold_is_left_out():
    result = aggregate(frame(t1="a a a", t2="b b a"), gold={"t1": " B ", "elsewhere": "z"})
    assert result.labels.iloc[0].tolist() == ["t1", "b", 1, 0, 1]
    assert (len(result.labels), result.gold) == (2, {"t1": "b"})


def test_a_gold_label_that_nobody_answered_becomes_a_label():
    with pytest.warns(CrowdUIWarning, match="No worker answered 'c'"):
        result = aggregate(frame(t1="a a", t2="b b", t3="a a", t4="b a"), gold={"t1": "a", "t4": "c"})
    assert result.labels["label"].tolist() == ["a", "b", "a", "c"]


def test_gold_that_fits_nothing_is_noticed():
    with pytest.warns(CrowdUIWarning, match="No gold task has an answer"):
        aggregate(frame(t1="a b"), gold={"1": "a"})
    with pytest.raises(CrowdUIError, match="not among the answers"):
        aggregate(frame(t1="a b", t2="a b"), gold={"t1": "yes", "t2": "no"})


def test_scores_leave_out_gold_and_count_by_label():
    answers = frame(t1="a a a a", t2="a a a b", t3="b b b b", t4="a a a a", t5="b b b b")
    result = aggregate(answers, method="majority", gold={"t5": "b"}, costs={"b": 2})
    scores = result.score({"t1": "a", "t2": "B", "t3": "b", "t4": "a", "t5": "b", "t6": "a"})
    assert (scores.tasks, scores.accuracy, scores.mean_cost) == (4, 0.75, 0.5)
    assert scores.log_loss == pytest.approx(np.log(4) / 4)
    assert scores.calibration_error == pytest.approx(0.75 / 4)
    assert scores.by_label.to_numpy().tolist() == [["a", 2, 1, pytest.approx(2 / 3)], ["b", 2, 0.5, 1]]
    with pytest.raises(CrowdUIError, match="nothing to score"):
        result.score({"t5": "b"})


def test_markup_in_ids_and_labels_stays_text():
    with pytest.warns(CrowdUIWarning, match="Every answer is the same label"):
        html = aggregate(pd.DataFrame({"task": ["<i>"], "worker": ["<u>"], "label": ["<script>"]}))._repr_html_()
    assert "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<i>", "<u>", "<script>"))
