"""Simulated workers try to beat honest answers. They go through the server's own steps, and `pay` scores them."""

import random
import secrets
import warnings
from contextlib import contextmanager
from functools import cache

import numpy as np
import pytest
from server_client import Worker
from server_studies import PRIOR, known, study

import crowdui
from crowdui.server.flow import Flow
from crowdui.server.links import Links, Visitor
from crowdui.server.reputation import Reputation
from crowdui.store.store import Store

GOLD = known("g", 10, 10)
TRUTH = {task: list(PRIOR).index(label) for task, label in zip(GOLD["task"], GOLD["label"], strict=True)}
BROKEN, QUIT = "!broken", None


@cache
def design(rule):
    if rule == "multiplicative":
        return crowdui.optimize(PRIOR, worker_accuracy=0.7, workers=5, confidence=[0.6, 0.8], rule=rule)
    return crowdui.optimize(PRIOR, worker_accuracy=0.7, workers=5)


def paid_study(rule="table", count=2, **settings):
    usual = {"gold": GOLD, "items_per_worker": 10, "gold_share": 0.8, "answers_per_item": 1000}
    return study(count, arms=design(rule), **usual | settings)


@pytest.fixture
def seed(monkeypatch):
    """Seed what the server draws in secret."""

    def start(number):
        rng = random.Random(number)
        monkeypatch.setattr(secrets, "token_hex", lambda size: rng.randbytes(size).hex())
        monkeypatch.setattr(random, "SystemRandom", lambda: rng)

    start(0)
    return start


@contextmanager
def steps(db, asked):
    """The server without its pages, in one transaction, so that hundreds of sittings take seconds."""
    with Store(db, asked) as store, store.transaction():
        reputation = Reputation(store)
        reputation.require = lambda _: None
        yield Flow(store, Links(store.secret, ""), None, reputation)


def sit(flow, name, choose, submission="s"):
    """One sitting. `choose(place, text)` gives an answer, or QUIT. It returns the texts that were shown."""
    visitor, shown = Visitor(name, "prolific", submission), []
    flow.visit(visitor, {"step": "consent", "agree": "yes"})
    step = flow.visit(visitor, {"step": "instructions"})
    while step.template == "practice":
        step = flow.visit(visitor, {"step": f"feedback-{step.context['done']}"})
    if step.template == "check":
        step = flow.visit(visitor, {"step": "check-0", "answer": str(step.context["page"].explanation.check.answer)})
    while step.template == "item" and (answer := choose(len(shown), text := step.context["content"]["text"])):
        shown.append(text)
        step = flow.visit(visitor, {"step": "item", "ticket": step.context["ticket"], "answer": answer})
    return shown


def mean_bonus(db, workers):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
        return crowdui.pay(db).total_cents / workers


def best(asked, belief):
    return asked.choices[np.argmax(np.array(asked.table) @ belief)].id


def belief(asked, worker, task):
    """After a look at the item, by the design's own model of a worker."""
    rng, model = random.Random(f"{worker}/{task}"), asked.model
    size = rng.choices(*zip(*model.samples, strict=True))[0]
    samples = rng.choices([0, 1], model.sample_likelihood(2)[:, TRUTH.get(task, 0)], k=size)
    return model.beliefs(asked.prior, np.bincount(samples, minlength=2))


def test_copying_the_layout_of_an_identical_study_earns_no_more_than_guessing(tmp_path, seed):
    asked, names = paid_study(items_per_worker=6, gold_share=0.6), [f"w{n}" for n in range(150)]
    guess, sure = best(asked.design, asked.design.prior), [best(asked.design, one) for one in np.eye(2)]
    with steps(tmp_path / "dummy.db", asked) as flow:
        layouts = {name: sit(flow, name, lambda *_: guess) for name in names}
    earned = {}
    for strategy in ("guess", "copy"):
        seed(1)
        with steps(db := tmp_path / f"{strategy}.db", asked) as flow:
            for name in names:
                copied = [sure[TRUTH[task]] if task in TRUTH else guess for task in layouts[name]]
                sit(
                    flow, name, lambda place, _, copied=copied, how=strategy: guess if how == "guess" else copied[place]
                )
        earned[strategy] = mean_bonus(db, len(names))
    assert 0 < earned["copy"] <= earned["guess"]


def test_no_item_repeats_in_a_workers_sittings_and_the_promise_shrinks_with_the_gold(db, seed):
    asked = paid_study(count=40, gold_share=0.5, sittings_per_worker=4)
    guess = best(asked.design, asked.design.prior)
    with steps(db, asked) as flow:
        sittings = [sit(flow, "ann", lambda *_: guess, f"s{n}") for n in range(4)]
    shown = [task for tasks in sittings for task in tasks]
    assert len(set(shown)) == len(shown) == 40
    assert [sum(task in TRUTH for task in tasks) for tasks in sittings][:3] == [5, 5, 2]
    assert crowdui.read_answers(db).groupby("assignment")["terms"].first().tolist()[:3] == ["USD:5", "USD:5", "USD:2"]


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "scored"), [("multiplicative", None), ("multiplicative", 3), ("table", 3)])
def test_leaving_out_hard_items_earns_less_than_answering_them(tmp_path, seed, rule, scored):
    asked, names = paid_study(rule, scored_gold=scored), [f"w{n}" for n in range(120)]
    strategies = {
        "honest": lambda place, hard, answer: answer,
        "quit after one": lambda place, hard, answer: QUIT if place else answer,
        "quit halfway": lambda place, hard, answer: QUIT if place > 4 else answer,
        "quit at a hard item": lambda place, hard, answer: QUIT if hard else answer,
        "hard items did not load": lambda place, hard, answer: BROKEN if hard else answer,
        "only one loaded": lambda place, hard, answer: BROKEN if place else answer,
    }
    earned = {}
    for title, strategy in strategies.items():
        seed(1)  # every strategy meets the same items, and has the same beliefs about them
        with steps(db := tmp_path / f"{title}.db", asked) as flow:
            for name in names:

                def choose(place, task, name=name, strategy=strategy):
                    chances = belief(asked.design, name, task)
                    return strategy(place, max(chances) < 0.75, best(asked.design, chances))

                sit(flow, name, choose)
        earned[title] = mean_bonus(db, len(names))
    assert earned.pop("honest") > max(earned.values()) > 0


@pytest.mark.parametrize("settings", [{}, {"stop_at": 0.7}, {"max_answers": 16}])
def test_a_lapsed_hold_takes_no_item_away_so_it_shows_no_gold(host, db, minutes_pass, seed, settings):
    asked = paid_study(count=6, gold_share=0.4, answers_per_item=1, **settings)
    server = host(asked)
    ann = Worker(server.url, "ann").start(asked)
    minutes_pass(31)
    assert len(Worker(server.url, "bob").start(asked).finish()) == 10
    shown = ann.reload().finish()
    assert (len(shown), sum(task in TRUTH for task in shown)) == (10, 4)
    assert ann.code == server.completion_code
    assert crowdui.read_answers(db).groupby("worker").size().to_dict() == {"ann": 4, "bob": 10}


@pytest.mark.parametrize(("presses", "ending"), [(20, "not_loaded"), (11, "not_loaded"), (10, "completed")])
def test_the_completion_code_takes_answers_to_half_of_the_items(host, db, seed, presses, ending):
    asked = paid_study(count=16, items_per_worker=20, gold_share=0.2)
    server, left = host(asked), iter(range(presses))
    ann = Worker(server.url, "ann").start(asked)
    ann.finish(lambda _: ann.choices[0] if next(left, None) is None else BROKEN)
    assert ann.code == ann.reload().code == server.codes[ending]
    assert (server.completion_code in ann.page) == (ending == "completed")
    assert server.status().completed == (ending == "completed")
    assert presses < 20 or server.overview()["workers"][0]["Bonus"] == "0¢"
