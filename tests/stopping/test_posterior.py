"""Stopping reads the posterior of `aggregate`, in batches and live."""

import numpy as np
import pandas as pd
import pytest

from crowdui import Study, aggregate, next_batch, optimize, simulate
from crowdui.aggregation.encode import encode
from crowdui.stopping.live import LiveRule
from crowdui.stopping.misfit import fits_design
from crowdui.study.settings import Settings

EVERY = {"stop_at": 1 - 1e-8, "max_per_item": 50}


def table(rows):
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


@pytest.fixture(scope="module")
def plain():
    return optimize(["a", "b"], noise=0.5, samples=1, family="plain")


@pytest.fixture(scope="module")
def crowd():
    """Three experts and three who guess, on 120 items, and the truth."""
    rng = np.random.default_rng(0)
    truth = {f"t{at}": "ab"[at % 2] for at in range(120)}
    skills = {f"{kind}{at}": skill for kind, skill in (("expert", 0.93), ("guess", 0.5)) for at in range(3)}
    rows = [
        (task, worker, label if rng.random() < skill else "ba"["ab".index(label)])
        for task, label in truth.items()
        for worker, skill in skills.items()
    ]
    return table(rows), truth


@pytest.mark.parametrize("order", [None, "low,mid,high"])
def test_certainty_is_the_confidence_of_aggregate(order):
    design = optimize(["low", "mid", "high"], noise=0.6, family="plain")
    answers, truth = simulate(design, items=80, workers=4, spammers=0.2)
    answers, given = answers.drop(columns="design"), {"gold": truth.head(20), "order": order}
    batch = next_batch(answers, **given, **EVERY).items.set_index("task")
    confidence = aggregate(answers, **given).labels.set_index("task")["confidence"]
    assert len(batch) == 60
    assert batch["certainty"].to_numpy() == pytest.approx(confidence[batch.index].to_numpy())


def test_an_item_that_only_guessers_answered_comes_before_one_that_an_expert_did(crowd):
    more = table([("x", "guess0", "a"), ("x", "guess1", "a"), ("y", "expert0", "a"), ("y", "guess1", "b")])
    tasks = next_batch(pd.concat([crowd[0], more]), **EVERY).items["task"].tolist()
    assert tasks[0] == "x"
    assert tasks.index("y") > 0


def test_costs_put_the_risky_label_first(plain):
    answers = table([("x", "w", "a"), ("y", "w", "b")])
    assert next_batch(answers, plain, costs={"b": 3}, **EVERY).items["task"].tolist() == ["x", "y"]
    assert next_batch(answers, plain, costs={"a": 3}, **EVERY).items["task"].tolist() == ["y", "x"]


def test_a_long_split_ranks_below_a_short_one_and_is_then_given_up(plain):
    sizes = {"short": 2, "long": 8, "hopeless": 16}
    answers = table([(task, f"w{at}", "ab"[at % 2]) for task, size in sizes.items() for at in range(size)])
    batch = next_batch(answers, plain, dependence=0.2)
    assert (batch.items["task"].tolist(), batch.given_up, batch.settled) == (["short", "long"], 1, 0)
    assert "Gave up on 1 " in batch.summary()
    assert next_batch(answers, plain).given_up == 0  # independent answers settle every item in the end
    assert next_batch(answers, plain, dependence=0.2, min_answers=17).given_up == 0
    live = LiveRule(plain, Settings(answers_per_item=20, stop_at=0.93, dependence=0.2))
    assert live.judge("t", tuple((f"w{at}", "ab"[at % 2]) for at in range(16)))[0] == "given up"


def test_money_buys_the_first_items_of_an_export(cli, crowd):
    crowd[0].to_csv("export.csv", index=False)
    ranked = next_batch(crowd[0], stop_at=0.999).items["task"].tolist()
    done = cli("next", "export.csv", "--stop-at", 0.999, "--spend", 2.1, "--price", 0.07)
    assert [line.split(",")[0] for line in done.stdout.splitlines()[1:]] == ranked[:30]
    assert "$2.10 of the $2.10" in done.stderr
    assert len(next_batch(crowd[0], stop_at=0.999, spend=2.1, price=0.07, step=4)) == 7
    assert "Raise --spend" in cli("next", "export.csv", "--spend", 0.01, "--price", 0.07).stderr
    assert "--price" in cli("next", "export.csv", "--spend", 50, ok=False).stderr


def test_a_study_prices_whole_sittings_with_their_bonus(plain):
    items = pd.DataFrame({"task": [f"t{at}" for at in range(100)], "text": "x"})
    study = Study.create(plain, items, {"t0": "a", "t1": "b"}, items_per_worker=10, base_pay=50)
    sitting = 50 + 2 * plain.max_bonus
    batch = next_batch(None, study, spend=(4 * sitting - 1) / 100)
    assert (len(batch), batch.cost) == (3 * 8, pytest.approx(3 * sitting))


def test_a_budget_that_is_spent_is_said_to_be(crowd):
    batch = next_batch(crowd[0], budget=700)
    assert (len(batch), batch.waiting > 0) == (0, True)
    assert "already spent" in batch.summary()
    assert "nothing more to ask" not in batch.summary()


def test_a_live_fit_judges_its_items_as_a_batch_does(plain, crowd):
    answers, gold = crowd[0], dict(list(crowd[1].items())[:20])
    live = LiveRule(plain, Settings(answers_per_item=20, stop_at=0.97), answers, gold | {"unseen": "a"})
    asked = set(next_batch(answers, plain, gold=gold, stop_at=0.97).items["task"])
    assert asked == {task for task in crowd[1].keys() - gold.keys() if live.fitted_state(task, 6) == "open"}
    assert 0 < len(asked) < 100


def test_a_live_answer_counts_by_its_workers_record(plain, crowd):
    live = LiveRule(plain, Settings(answers_per_item=20, stop_at=0.9), crowd[0])
    states = {
        kind: live.judge("new", tuple((f"{kind}{at}", "a") for at in range(2)))[0] for kind in ("expert", "guess")
    }
    assert states == {"expert": "settled", "guess": "open"}
    assert live.judge("new", (("newcomer", "a"),))[0] == "open"


@pytest.mark.parametrize(("copied", "fits"), [(0, True), (0.25, False)])
def test_stopping_alone_does_not_contradict_a_design(plain, copied, fits):
    answers, _ = simulate(plain, items=1500, workers=12)
    by_task = answers.groupby("task")
    copies = np.random.default_rng(0).random(len(answers)) < copied
    answers["label"] = answers["label"].mask(copies, by_task["label"].transform("first"))
    lead = answers["label"].map({"a": 1, "b": -1}).groupby(answers["task"]).cumsum().abs()
    over = (lead >= 3).groupby(answers["task"]).cummax().groupby(answers["task"]).shift(fill_value=False)
    assert fits_design(encode(answers[~over], {"": plain}).arms[0].votes) == fits


def test_second_answers_go_to_every_choice_even_when_one_looks_less_sure():
    rng = np.random.default_rng(0)
    truth = {f"t{at}": "ab"[at % 2] for at in range(600)}
    right = {"a": np.linspace(0.8, 0.99, 20), "b": np.linspace(0.6, 0.8, 20)}  # so an answer of "a" says less
    rows = [
        (task, f"w{worker}", label if rng.random() < right[label][worker] else "ba"["ab".index(label)])
        for at, (task, label) in enumerate(truth.items())
        for worker in rng.choice(20, 6 if at < 200 else 1, replace=False)
    ]
    batch = next_batch(table(rows), gold=dict(list(truth.items())[:200]), spend=100, price=1, **EVERY)
    said = table(rows).set_index("task")["label"][batch.items["task"]]
    assert 0.1 < (said == "b").mean() < 0.5


def test_with_no_design_even_an_experts_single_answer_settles_nothing(crowd):
    answers = pd.concat([crowd[0], table([("x", "expert0", "a"), ("y", "expert0", "a"), ("y", "expert1", "a")])])
    asked = next_batch(answers, stop_at=0.8).items.set_index("task")["certainty"]
    assert asked["x"] > 0.8
    assert "y" not in asked
