import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from crowdui import CrowdUIError, Study, aggregate, next_batch, optimize, simulate
from crowdui.stopping.live import LiveRule
from crowdui.study.settings import Settings

PRIOR = {"ok": 0.8, "defect": 0.2}


@pytest.fixture(scope="module")
def design():
    return optimize(PRIOR, noise=0.7, choices=4)


@pytest.fixture(scope="module")
def coin():
    """Each answer is 75% right, so it triples its label's odds."""
    return optimize(["ok", "defect"], noise=0.5, samples=1, family="plain")


def frame(**given):
    rows = [(task, f"w{at}", label) for task, labels in given.items() for at, label in enumerate(labels)]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def is_settled(design, answers, **rule):
    live = LiveRule(design, Settings(answers_per_item=20, **rule))
    return live.judge("t", tuple((f"w{at}", answer) for at, answer in enumerate(answers)))[0] == "settled"


def texts(count):
    return pd.DataFrame({"task": [f"t{at:03}" for at in range(count)], "text": [f"={at}, é" for at in range(count)]})


def test_four_choices_reach_95_percent_from_at_most_four_and_a_half_answers(design):
    items = 2_000
    answers, _ = simulate(design, items=items, workers=20)
    turn, given = answers.groupby("task").cumcount(), pd.Series(1, index=answers["task"].unique())
    while len(batch := next_batch(asked := answers[turn < answers["task"].map(given)], design)):
        given[batch.items["task"]] += batch.step
    assert len(asked) / items <= 4.5
    # On the model's workers, MAP's mean confidence is its accuracy, less the luck of the draw.
    assert aggregate(asked, design, method="map").labels["confidence"].mean() >= 0.945


def test_an_item_settles_exactly_at_the_certainty_asked(coin):
    assert is_settled(coin, ["ok", "ok"], stop_at=0.9)
    assert not is_settled(coin, ["ok", "ok"], stop_at=0.901)
    assert not is_settled(coin, ["ok", "ok"], stop_at=0.9, min_answers=3)
    assert not is_settled(coin, [], stop_at=0.5)


def test_full_dependence_makes_many_answers_worth_one(coin):
    assert is_settled(coin, ["ok"] * 9, stop_at=0.75, dependence=1)
    assert not is_settled(coin, ["ok"] * 9, stop_at=0.76, dependence=1)


def test_costs_ask_more_proof_of_the_risky_label():
    design = optimize(["ok", "defect"], noise=0.5, samples=1, family="plain", costs={"defect": 9})
    needed = {x: next(n for n in range(1, 9) if is_settled(design, [x] * n, stop_at=0.9)) for x in design.labels}
    assert needed == {"ok": 4, "defect": 1}


def test_a_slider_counts_the_prior_once():
    slider = optimize(PRIOR, noise=0.7, family="full")
    assert not is_settled(slider, [(80, 20)] * 9, stop_at=0.81)
    assert is_settled(slider, [(50, 50)] * 3, stop_at=0.94)  # 4 : 1 against, and three times 4 : 1 for


def test_batches_and_the_live_rule_agree(design):
    cases = {f"t{at}": case for at, case in enumerate(product([choice.id for choice in design.choices], repeat=3))}
    rule = {"stop_at": 0.85, "dependence": 0.1}
    asked = set(next_batch(frame(**cases), design, **rule).items["task"])
    assert asked == {task for task, case in cases.items() if not is_settled(design, case, **rule)}
    assert 0 < len(asked) < len(cases)


def test_the_budget_goes_to_unanswered_then_least_certain_items(coin):
    answers = frame(t000=["ok"], t001=["ok", "defect"], t002=["ok"] * 3, t003=["ok", "defect"] * 2)
    batch = next_batch(answers, coin, texts(5), max_per_item=4, budget=12)
    assert batch.items["task"].tolist() == ["t004", "t001"]
    assert (batch.settled, batch.capped, batch.waiting) == (1, 1, 1)
    assert not len(next_batch(answers, coin, texts(5), budget=3))


def test_no_step_passes_the_cap(coin):
    answers = frame(a=["ok"], b=["ok", "defect", "ok"])
    batch = next_batch(answers, coin, step=5, max_per_item=4)
    assert (batch.items["task"].tolist(), batch.step) == (["a"], 3)


def test_gold_shows_how_far_to_temper(coin):
    honest, truth = simulate(coin, items=400, workers=9)
    copied = honest.assign(label=honest.groupby("task")["label"].transform("first"))
    gold = truth.head(200)
    assert next_batch(honest, coin, gold=gold).dependence <= 0.03
    batch = next_batch(copied, coin, gold=gold)
    assert batch.dependence >= 0.6
    assert (batch.settled, batch.given_up) == (0, 200)
    assert next_batch(copied, coin, gold=gold, dependence=0).settled == 200


def test_a_batch_builds_with_its_gold_and_stays_within_the_budget(cli, coin, tmp_path):
    coin.save("d.json")
    texts(60).to_csv("items.csv", index=False)
    pd.DataFrame({"task": texts(4)["task"], "label": ["ok", "defect"] * 2}).to_csv("gold.csv", index=False)
    (tmp_path / "study.toml").write_text('design="d.json"\nitems="items.csv"\ngold="gold.csv"\ntitle="ArmFiles"\n')
    cli("next", "--study", "study.toml", "--step", 2, "--budget", 90, "--out", "one")
    cli("build", "one/study.toml", "--out", "one/task")
    slots = pd.read_csv("one/task/input.csv").filter(regex=r"^task_\d").stack().dropna()
    assert json.loads((tmp_path / "one/task/settings.json").read_text())["MaxAssignments"] == 2
    assert 2 * len(slots) == 90
    study = Study.load("one/study.toml")
    assert (study.title, len(study.gold), study.items["t004"].text) == ("ArmFiles", 4, "=4, é")
    assert "replace" in cli("next", "--study", "study.toml", "--out", ".", ok=False).stderr


def test_the_command_lists_tasks_from_a_design_alone(cli, coin):
    coin.save("d.json")
    frame(a=["ok"], b=["ok"] * 3).to_csv("a.csv", index=False)
    assert cli("next", "a.csv", "--design", "d.json").stdout == "task,answers,certainty\na,1,0.75\n"
    assert "--items" in cli("next", "a.csv", "--design", "d.json", "--out", "two", ok=False).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stop_at": 90}, "certainty"),
        ({"stop_at": np.nan}, "certainty"),
        ({"step": 0}, "step"),
        ({"min_answers": 5, "max_per_item": 3}, "fewest"),
        ({"budget": -1}, "budget"),
        ({"dependence": 2}, "dependence"),
        ({"spend": 50}, "Give `price`"),
        ({"spend": -1, "price": 0.1}, "money to spend"),
        ({"spend": 50, "price": 0}, "above 0"),
        ({"spend": 50, "price": "cheap"}, "must be a number"),
        ({"costs": {"cat": 2}}, "not a label"),
    ],
)
def test_refusals(coin, options, message):
    with pytest.raises(CrowdUIError, match=message):
        next_batch(frame(a=["ok"]), coin, **options)
