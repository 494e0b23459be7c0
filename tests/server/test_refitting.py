"""The server's stopping follows the posterior of `aggregate`, as answers and workers become known."""

import re
import threading
import time

import numpy as np
import pandas as pd
import pytest
from server_client import Worker, get
from server_studies import items

import crowdui
from crowdui.server import refitting
from crowdui.store.store import Store, save_correction

TRUTH = {f"t{n}": "ab"[n % 2] for n in range(80)}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(refitting, "LEAST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(refitting, "PAUSE_PER_FIT", 0)
    monkeypatch.setattr(refitting, "ITEMS_AT_ONCE", 7)


def study(**settings):
    """By its design, two answers that agree settle an item."""
    design = crowdui.optimize(["a", "b"], noise=0.4, samples=1, family="plain")
    return crowdui.Study.create(design, items(80, x="x"), **{"answers_per_item": 9, "stop_at": 0.93} | settings)


def record(db, answers):
    with Store(db, study()) as store, store.transaction():
        for worker, task, label in answers:
            store.record(worker, task, label)


def crowd():
    """Three experts, and two workers who guess."""
    rng = np.random.default_rng(0)
    experts = [(f"expert{n}", task, label) for n in range(3) for task, label in TRUTH.items()]
    return experts + [(f"guess{n}", task, "ab"[rng.integers(2)]) for n in range(2) for task in TRUTH]


def live_page_says(server, text, present=True):
    for _ in range(1000):
        if (text in " ".join(get(server.requester_url).text.split())) == present:
            return True
        time.sleep(0.01)
    return False


def test_an_item_is_reopened_when_those_who_settled_it_turn_out_to_guess(host, db):
    record(db, [("guess0", "x", "a"), ("guess1", "x", "a")])
    server = host(study())
    assert live_page_says(server, "1 of 81 done, 1 of them settled early")
    record(db, crowd())
    assert live_page_says(server, "by the method skill on 402 answers")
    assert crowdui.next_batch(db).items["task"].tolist() == ["x"]
    assert list(Worker(server.url, "ann").finish()) == ["x"]
    assert live_page_says(server, "80 of 81 done")


def test_a_refit_reopens_and_closes_items_that_nobody_asks_for(host, db):
    record(db, [("guess0", "x", "a"), ("guess1", "x", "a"), *(("expert0", *pair) for pair in TRUTH.items())])
    server = host(study())
    assert live_page_says(server, " 1 of 81 done")
    record(db, crowd())
    assert live_page_says(server, "80 of 81 done, 80 of them settled early")
    save_correction(db, "x", "b")
    assert live_page_says(server, "81 of 81 done")


def test_a_restart_fits_before_it_gives_out_any_item(host, db, monkeypatch):
    monkeypatch.setattr(refitting, "LEAST_PAUSE_SECONDS", 3600)
    record(db, [("guess0", "x", "a"), ("guess1", "x", "a"), *crowd()])
    assert list(Worker(host(study()).url, "ann").finish()) == ["x"]


def test_an_item_whose_many_answers_split_is_given_up(host, db):
    record(db, [(f"w{n}", "x", "ab"[n % 2]) for n in range(10)])
    server = host(study(answers_per_item=12, dependence=0.5, items_per_worker=100))
    assert live_page_says(server, "Gave up on 1 of them")
    assert Worker(server.url, "ann").finish().keys() == TRUTH.keys()


def test_a_failed_fit_is_reported_once_and_workers_carry_on(host, monkeypatch, caplog):
    server = host(study(items_per_worker=3))
    with monkeypatch.context() as broken:
        broken.setattr(refitting, "LiveRule", lambda *_: 1 / 0)
        assert len(Worker(server.url, "ann").finish()) == 3
        assert live_page_says(server, "could not be fitted")
        assert len(Worker(server.url, "bob").finish()) == 3
    assert live_page_says(server, "on 6 answers")
    assert live_page_says(server, "could not be fitted", present=False)
    assert caplog.text.count("ZeroDivisionError") == 1


def test_a_slow_fit_holds_up_neither_workers_nor_the_stop(host, monkeypatch, caplog):
    began, release, make = threading.Event(), threading.Event(), refitting.LiveRule

    def slow(*given):
        began.set()
        release.wait(60)
        return make(*given)

    server = host(study(items_per_worker=3))
    monkeypatch.setattr(refitting, "LiveRule", slow)
    monkeypatch.setattr(refitting, "STOP_SECONDS", 0.01)
    Worker(server.url, "ann").finish()
    assert began.wait(60)
    assert len(Worker(server.url, "bob").finish()) == 3
    server.stop()
    (thread,) = (thread for thread in threading.enumerate() if thread.name == "crowdui refit")
    release.set()
    thread.join(60)
    assert not thread.is_alive()
    assert not caplog.text


@pytest.mark.parametrize("family", ["plain", "full"])
def test_each_arm_is_fitted_to_its_own_answers(host, db, family):
    arms = {name: crowdui.optimize(["a", "b"], noise=0.4, family=name) for name in ("plain", "full")}
    asked = crowdui.Study.create(arms, items(3), answers_per_item=5, stop_at=0.9)
    with Store(db, asked) as store:
        for worker in ("ann", "bob"):
            store.join(worker, arm=family)
            store.record(worker, "t0", "a" if family == "plain" else (90, 10))
    page = " ".join(get(host(asked).requester_url).text.split())
    assert f"{family}</bdi></b>: 1 of 3 done" in page
    assert page.count("0 of 3 done") == 1


@pytest.mark.filterwarnings("ignore:The models are much surer")
def test_with_models_workers_get_the_unsure_items_and_never_a_prediction(host, db):
    truth = {f"t{n}": "ab"[n % 2] for n in range(400)}
    sure = {task: 0.5512 if 300 <= n < 340 else 0.99987 for n, task in enumerate(truth)}
    scores = pd.DataFrame({"task": truth.keys(), "p_a": [p if truth[t] == "a" else 1 - p for t, p in sure.items()]})
    design, gold = crowdui.optimize(["a", "b"], noise=0.2, family="plain"), dict(list(truth.items())[:40])
    asked = crowdui.Study.create(design, items(400).merge(scores), gold, models=scores, items_per_worker=25)
    server = host(asked)
    assert "that the models send to people" in server.summary()
    assert live_page_says(server, "left to the models")
    worker = Worker(server.url, "ann")
    seen = [task for task in worker.finish(truth.get) if task not in gold]
    assert len(seen) == 20
    assert 15 <= sum(sure[task] < 0.9 for task in seen) < 20
    assert not [one for one in worker.replies if re.search(r"0\.5512|0\.4488|0\.99987|\bp_a\b", one.text)]
    assert not {
        task for task in Worker(server.url, "bob").finish(truth.get) if sure[task] > 0.9 and task not in gold
    } & set(seen)
    with pytest.warns(crowdui.CrowdUIWarning, match="Give `models`, or the study too"):
        crowdui.aggregate(db)
    assert len(crowdui.aggregate(db, asked).labels) == 400
