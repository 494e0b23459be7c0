"""The skill model for many labels, on simulated crowds."""

import numpy as np
import pandas as pd
import pytest

from crowdui import aggregate, next_batch, optimize
from crowdui.aggregation import votes as votes_module
from crowdui.aggregation.encode import encode
from crowdui.aggregation.methods.many_labels.fit import fit_many_labels
from crowdui.stopping.live import LiveRule
from crowdui.study.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore:Tied")
LABELS = np.array([f"breed {at}" for at in range(120)])


def crowd(accuracies, *, each=3, items=1500, seed=0, alike=120):
    """Answers and truth. Workers take the `accuracies` in turn, and a mistake names one of the `alike` labels."""
    rng, task = np.random.default_rng(seed), np.repeat(np.arange(items), each)
    truth, worker = rng.integers(120, size=items), rng.random((items, 90)).argsort(axis=1)[:, :each].ravel()
    wrong = rng.random(len(task)) >= np.resize(accuracies, 90)[worker]
    label = truth[task] // alike * alike + (truth[task] + wrong * rng.integers(1, alike, len(task))) % alike
    answers = pd.DataFrame({"task": task, "worker": worker, "label": LABELS[label]}).astype(str)
    return answers, pd.Series(LABELS[truth]).rename(str)


def labelled(answers, truth, *design, **options):
    found = aggregate(answers, *design, **options).labels.set_index("task").loc[truth.index]
    return found.assign(right=found["label"] == truth)


def by_vote(answers, truth):
    """The accuracy of majority vote with a tie as a fair draw, and each task's votes for each label."""
    votes = pd.crosstab(answers["task"], answers["label"]).loc[truth.index]
    top = votes.eq(votes.max(axis=1), axis=0).to_numpy()
    return ((top & (truth.to_numpy()[:, None] == votes.columns.to_numpy())).sum(axis=1) / top.sum(axis=1)).mean(), votes


@pytest.mark.parametrize("designed", [False, True])
@pytest.mark.parametrize(("accuracy", "each", "seed"), [(0.5, 5, 0), (0.7, 3, 1), (0.9, 2, 2)])
def test_equal_workers_get_the_labels_of_a_majority_vote(accuracy, each, seed, designed):
    answers, truth = crowd([accuracy], each=each, seed=seed)
    design = [optimize(LABELS.tolist())] * designed
    found, votes = labelled(answers, truth, *design), by_vote(answers, truth)[1]
    assert (
        votes.to_numpy()[np.arange(len(votes)), votes.columns.get_indexer(found["label"])] == votes.max(axis=1)
    ).all()
    assert found["right"].mean() >= labelled(answers, truth, *design, method="majority")["right"].mean()
    assert found["confidence"].mean() == pytest.approx(found["right"].mean(), abs=0.03)


@pytest.mark.parametrize(
    ("accuracies", "alike", "gain"),
    [(np.linspace(0.3, 0.95, 9), 120, 0.04), ([0.8, 0.8, 0], 120, 0.08), ([0.9, 0.4], 4, 0.04)],
)
def test_unequal_workers_beat_a_majority_vote(accuracies, alike, gain):
    answers, truth = crowd(accuracies, alike=alike)
    found = labelled(answers, truth)
    assert found["right"].mean() > by_vote(answers, truth)[0] + gain
    assert found["right"][found["confidence"] >= 0.93].mean() >= 0.93


def test_workers_who_always_name_one_label_do_not_outvote_one_who_looks():
    answers, truth = crowd([0.85])
    lazy = answers["worker"].astype(int) % 3 == 0
    answers.loc[lazy, "label"] = LABELS[0]
    two = lazy.groupby(answers["task"]).sum() == 2
    assert labelled(answers, truth)["right"][two[two].index].mean() > 0.75
    workers = aggregate(answers).workers
    assert (workers["spammer"] == (workers["worker"].astype(int) % 3 == 0)).all()


def test_two_answers_that_agree_prove_less_among_look_alikes():
    sure = {}
    for alike in (120, 3):
        answers, truth = crowd([0.7], each=2, items=3000, alike=alike)
        agreed = labelled(answers, truth)[answers.groupby("task")["label"].nunique()[truth.index] == 1]
        sure[alike] = agreed["confidence"].mean()
        assert sure[alike] < agreed["right"].mean() + 0.02
    assert sure[3] < 0.93 < sure[120]


def test_the_joint_chances_are_a_product_over_the_answers():
    votes = encode(crowd([0.9, 0.5], items=600)[0], {}).arms[0].votes
    model = fit_many_labels(votes)[0]
    logs, mistakes = model.log_joint(), model.mistakes
    for task in range(20):
        own = votes.task == task
        said, right = votes.choice[own], model.right[own]
        for label in range(votes.n_labels):
            clear = np.prod(np.where(said == label, right, (1 - right) * mistakes.matrix[said, label]))
            joint = model.prior[label] * ((1 - model.unclear) * clear + model.unclear * mistakes.usual[said].prod())
            assert logs[task, label] == pytest.approx(np.log(joint), abs=1e-6)


def test_workers_are_judged_the_same_in_batches(monkeypatch):
    answers, truth = crowd([0.8, 0.8, 0], items=600)
    whole = aggregate(answers, gold=truth[:30]).workers
    monkeypatch.setattr(votes_module, "BATCH_CELLS", 20_000)
    assert len(encode(answers, {}).arms[0].votes.in_batches()) > 5
    pd.testing.assert_frame_equal(aggregate(answers, gold=truth[:30]).workers, whole)


@pytest.mark.parametrize(
    "rows",
    [
        [(at, 0, at) for at in range(120)],
        [(0, at, at) for at in range(120)],
        [(at, worker, at) for at in range(120) for worker in range(2)],
        [(at // 2, at, at) for at in range(120)],
    ],
    ids=["one worker", "one task", "all agree", "none agree"],
)
@pytest.mark.parametrize("gold", [None, {"0": "7"}])
def test_odd_crowds_get_proper_probabilities(rows, gold):
    answers = pd.DataFrame(rows, columns=["task", "worker", "label"]).astype(str)
    found = aggregate(answers, gold=gold).labels
    assert np.allclose(found.filter(like="p_").sum(axis=1, skipna=False), 1)
    work = found[~found["task"].isin(gold or ())]
    assert len(work.merge(answers, on=["task", "label"]).drop_duplicates("task")) == len(work)


def test_stopping_agrees_in_batches_and_live_and_knows_the_workers():
    answers, _ = crowd([0.9, 0.9, 0.05])
    design = optimize(LABELS.tolist())
    rule = LiveRule(design, Settings(stop_at=0.93, answers_per_item=9), answers)
    wanted = set(next_batch(answers, design, stop_at=0.93, max_per_item=9).items["task"])
    assert {task for task in answers["task"] if rule.fitted_state(task, 3) == "open"} == wanted
    assert 0 < len(wanted) < 750
    assert rule.judge("new", [("0", "breed 5"), ("1", "breed 5")])[0] == "settled"
    assert rule.judge("new", [("0", "breed 5"), ("1", "breed 6")])[0] == "open"
    assert rule.judge("new", [("2", "breed 5")])[0] == "open"


def test_a_crowd_that_leans_toward_one_look_alike_does_not_lose_the_other():
    answers, truth = crowd([0.75], each=9, items=600, alike=2)
    rng, said = np.random.default_rng(1), pd.Index(LABELS).get_indexer(answers["label"])
    leans = rng.random(len(said)) < rng.uniform(0, 0.7, 90)[answers["worker"].astype(int)]
    answers["label"] = LABELS[np.where(leans, said // 2 * 2, said)]
    assert labelled(answers, truth)["right"].mean() > by_vote(answers, truth)[0] - 0.02
