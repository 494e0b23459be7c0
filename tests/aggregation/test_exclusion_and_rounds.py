"""Workers who are left out, and workers who come back under another design."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from server_studies import design, items, known

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, Study
from crowdui.store.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")

FUNCTIONS = {
    "aggregate": lambda *given, **options: crowdui.aggregate(*given, **options).labels.to_dict(),
    "fit": lambda *given, **options: crowdui.fit(*given, family="plain", **options).accuracy,
    "next_batch": lambda *given, **options: crowdui.next_batch(*given, **options).items.to_dict(),
}
ANSWERS = crowdui.simulate(design(), items=40, workers=3, pool=6)[0]
OUT = ["simulated-w2", "simulated-w5"]
KEPT = ANSWERS[~ANSWERS["worker"].isin(OUT)]


def stored(path, study, answers):
    with Store(path, study) as store, store.transaction():
        for task, worker, label in answers[["task", "worker", "label"]].to_numpy():
            store.put(store.join(worker), task, "answered", {"": label}, None, False)
    return path


@pytest.mark.parametrize("call", FUNCTIONS.values(), ids=FUNCTIONS)
def test_excluding_workers_is_the_same_as_removing_their_answers(call):
    assert call(ANSWERS, design(), exclude=OUT) == call(KEPT, design()) != call(ANSWERS, design())


def test_the_command_takes_ids_or_a_file_and_says_who_is_left_out(cli):
    ANSWERS.to_csv("all.csv", index=False)
    KEPT.to_csv("kept.csv", index=False)
    Path("out.txt").write_text("\n".join(OUT), "utf-8")
    for given in ([",".join(OUT)], [OUT[0], "--exclude", OUT[1]], ["out.txt"]):
        done = cli("aggregate", "all.csv", "--exclude", *given)
        assert done.stdout == cli("aggregate", "kept.csv").stdout and "Left out 40 answers" in done.stderr
    assert "missing.txt" in cli("aggregate", "all.csv", "--exclude", "missing.txt", ok=False).output


def test_an_id_that_gave_no_answer_is_pointed_out_and_someone_must_be_left():
    with pytest.warns(CrowdUIWarning, match="'w2', who gave none"):
        crowdui.aggregate(ANSWERS, design(), exclude=["w2"])
    with pytest.raises(CrowdUIError, match="no answer is left"):
        crowdui.aggregate(ANSWERS, design(), exclude=set(ANSWERS["worker"]))


def test_blocked_workers_are_left_out_and_stay_paid_for(tmp_path):
    tasks, gold = ANSWERS["task"].unique(), known("t3", 4, 2).drop(columns="text")
    study = Study.create(design(), items(0, **dict(zip(tasks, tasks, strict=True))), gold)
    db = stored(tmp_path / "study.db", study, ANSWERS)
    owed, expected = crowdui.pay(db).bonuses, FUNCTIONS["aggregate"](KEPT, study)
    crowdui.block(db, OUT)
    assert FUNCTIONS["aggregate"](db) == expected
    assert crowdui.next_batch(db).spent == len(ANSWERS)
    pd.testing.assert_frame_equal(crowdui.pay(db).bonuses, owed)
    assert set(OUT) <= set(owed["worker"])
    blocking = Study.create(design(), study.items, gold, blocked=OUT)
    assert FUNCTIONS["aggregate"](ANSWERS, blocking) == expected


@pytest.fixture(scope="module")
def rounds(tmp_path_factory):
    """In the first round `guesser` ignores the items. In the second, six items have that worker against `ann`."""
    folder, rng = tmp_path_factory.mktemp("rounds"), np.random.default_rng(0)
    first, second = (crowdui.optimize(["a", "b"], worker_accuracy=0.8, family="plain", workers=n) for n in (5, 2))
    second, accuracy = second.scaled(2), {"ann": 0.92, "bob": 0.9, "cy": 0.9, "dee": 0.85, "guesser": 0.5}
    ids = [choice.id for choice in first.choices]
    rows = [(f"t{n}", worker, ids[(n + (rng.random() > p)) % 2]) for n in range(80) for worker, p in accuracy.items()]
    later = [(f"u{n}", worker, ids[(n + at) % 2]) for n in range(6) for at, worker in enumerate(["ann", "guesser"])]
    later += [(f"s{n}", worker, ids[n % 2]) for n in range(20) for worker in ("bob", "cy")]
    tasks = [*dict.fromkeys(task for task, *_ in later), "u6"]
    study = Study.create(second, items(0, **dict.fromkeys(tasks, "text")), answers_per_item=9)
    columns = ["task", "worker", "label"]
    return (
        stored(folder / "one.db", Study.create(first, items(80)), pd.DataFrame(rows, columns=columns)),
        stored(folder / "two.db", study, pd.DataFrame(later, columns=columns)),
        study,
    )


def test_what_one_round_taught_about_a_worker_settles_the_next_rounds_splits(rounds):
    one, two, study = rounds
    assert crowdui.aggregate(two).labels.query("task >= 'u'")["confidence"].tolist() == pytest.approx([0.5] * 6)
    for given in (([one, two],), ([two, one],), ([one, two], study)):
        later = crowdui.aggregate(*given).labels.query("task >= 'u'")
        assert later["label"].tolist() == ["a", "b"] * 3 and later["confidence"].min() > 0.75
    by_design = crowdui.aggregate([one, two], method="map").labels.query("task >= 'u'")
    assert by_design["confidence"].tolist() == pytest.approx([0.5] * 6)


def test_the_next_batch_reads_the_rounds_as_aggregate_does(rounds):
    one, two, study = rounds
    labels = crowdui.aggregate([one, two]).labels.set_index("task")["confidence"]
    batch = crowdui.next_batch([one, two], study, stop_at=0.9999).items.set_index("task")
    assert set(batch.index) == set(study.work()) and batch.index[0] == "u6"
    assert batch["certainty"].drop("u6").to_dict() == pytest.approx(labels.filter(regex="^[su]").to_dict())
    assert len(crowdui.next_batch(one, study)) == 27  # before the second round has begun
    with pytest.raises(CrowdUIError, match="another design"):
        crowdui.aggregate(one, study)
