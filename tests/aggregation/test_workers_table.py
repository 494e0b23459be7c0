"""Each worker's recall by label, and why a worker is flagged."""

import numpy as np
import pytest
from crowd_frames import coin, crowd

from crowdui import aggregate

RELEASED = ["worker", "answers", "accuracy", "lean", "lean_by", "spammer", "gold_answers", "gold_accuracy"]
ODD = {"careful": [[1, 0], [0.45, 0.55]], "constant": [[1, 0]] * 2, "random": coin(0.5), "contrary": coin(0.15)}


@pytest.fixture(scope="module")
def rare():
    answers, truth = crowd([coin(0.85)] * 10 + list(ODD.values()), tasks=1500, each=7, prior=[0.9, 0.1])
    return answers, truth, aggregate(answers)


def test_new_columns_follow_the_released_ones(rare):
    assert list(rare[2].workers) == [*RELEASED, "spammer_reason", "recall_0", "recall_1"]


def test_recall_is_exact_on_gold_and_near_without(rare):
    answers, truth, result = rare
    true = truth[answers["task"]].to_numpy()
    recall = (answers["label"] == true).groupby([answers["worker"], true]).mean().unstack().to_numpy()
    columns = ["recall_0", "recall_1"]
    assert aggregate(answers, gold=truth).workers[columns].to_numpy() == pytest.approx(recall)
    assert result.workers[columns].to_numpy() == pytest.approx(recall, abs=0.25)


def test_each_flag_has_its_reason_and_a_careful_worker_has_none(rare):
    workers = rare[2].workers
    assert workers["spammer"].tolist() == [False] * 11 + [True] * 3
    assert workers["spammer_reason"].tolist()[10:] == [
        "",
        "answers '0' 100% of the time, whatever the item",
        "gives answers unrelated to the items",
        "is wrong more often than a guess",
    ]
    assert "'11': answers '0' 100% of the time" in rare[2].summary()


def test_many_labels_give_the_recall_of_the_commonest():
    prior = np.append(np.full(70, 0.1 / 70), np.full(50, 0.9 / 50))
    workers = aggregate(crowd([coin(0.9, 120)] * 5, tasks=1500, each=3, prior=prior)[0]).workers
    assert list(workers.filter(like="recall_")) == [f"recall_{label}" for label in range(70, 120)]
