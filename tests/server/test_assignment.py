import random
from collections import Counter

import pytest
from server_client import Worker, get
from server_studies import design, items, known, study

import crowdui
from crowdui import CrowdUIWarning
from crowdui.stopping.live import LiveRule
from crowdui.store.database import reading
from crowdui.store.snapshot import read_store
from crowdui.store.store import Store, save_correction


def counts(db, by="task"):
    return read_store(db).answers.groupby(by).size().to_dict()


def fill(server, choose=None):
    """Send workers one after another until one is turned away. Gives those who finished."""
    done = []
    while (worker := Worker(server.url, f"w{server.port}-{len(done)}")).step:
        worker.finish(choose)
        assert worker.code
        done.append(worker)
    assert "this study is full" in worker.page
    assert not worker.code
    return done


def test_the_places_announced_give_every_item_its_answers(host, db):
    server = host(study(7, items_per_worker=4))
    assert server.summary().split()[-1] == str(len(fill(server))) == "6"
    assert counts(db) == {f"t{n}": 3 for n in range(7)}


def test_the_cost_is_announced_before_anyone_starts(host):
    server = host(study(7, items_per_worker=4, base_pay=150))
    assert dict(server.handouts)["Cost of 6 sittings"] == "at most $9.00, before the platform's fee"


def test_items_held_by_someone_who_left_are_freed_but_not_while_she_works(host, db, minutes_pass):
    server = host(study(3, answers_per_item=1, hold_minutes=10))
    ann = Worker(server.url, "ann").start()
    minutes_pass(9)
    ann.send(answer=ann.choices[0])
    minutes_pass(9)
    assert "no items free" in Worker(server.url, "bob").page
    minutes_pass(2)
    assert len(Worker(server.url, "bob").finish()) == 2
    assert counts(db) == {"t0": 1, "t1": 1, "t2": 1}


def test_a_late_answer_over_assigns_nothing_and_she_still_gets_her_gold_and_her_code(host, db, minutes_pass):
    server = host(study(3, gold=known("g", 4, 1), items_per_worker=5, gold_share=0.4, answers_per_item=1))
    ann = Worker(server.url, "ann").start()
    while ann.shown.startswith("g"):
        ann.send(answer=ann.choices[0])
    minutes_pass(31)
    Worker(server.url, "bob").finish()
    ann.finish()
    assert ann.code == server.completion_code
    stored = read_store(db)
    assert [task[0] for task in stored.answers.query("worker == 'ann'")["task"]] == ["g", "g"]
    assert stored.workers["late"].tolist() == [3, 0]
    assert [counts(db)[f"t{n}"] for n in range(3)] == [1, 1, 1]


def test_after_a_lapse_she_keeps_what_nobody_took(host, db, minutes_pass):
    server = host(study(3, answers_per_item=1))
    ann = Worker(server.url, "ann").start()
    minutes_pass(31)
    assert Worker(server.url, "bob").step == "consent"
    ann.send(answer=ann.choices[0])
    assert "no items free" in Worker(server.url, "bob").page
    ann.finish()
    assert counts(db, "worker") == {"ann": 3}


def test_an_item_that_did_not_load_goes_to_others_then_is_set_aside_until_a_restart(host, db):
    server = host(study(2, answers_per_item=4, family="plain"))
    workers = fill(server, lambda task: "!broken" if task == "t0" else "carpet")
    assert (counts(db), len(workers)) == ({"t1": 4}, 4)
    assert read_store(db).workers["not_loaded"].sum() == 3
    live = get(server.requester_url).text
    assert "most reported first: &#39;t0&#39;" in live
    assert "Set aside because they did not load: &#39;t0&#39;" in live
    fill(host(study(pool=items(2, t0="mended"), answers_per_item=4, family="plain")))
    assert counts(db) == {"t0": 4, "t1": 4}


def test_each_item_stops_as_soon_as_it_is_settled(host, db):
    rng, ids = random.Random(0), [choice.id for choice in design().choices]
    asked = study(12, answers_per_item=7, stop_at=0.9, min_answers=2)
    rule = LiveRule(design(), asked)
    fill(host(asked), lambda _: rng.choice(ids))
    given = read_store(db).answers.groupby("task")["label"].agg(list)
    for answers in given:
        settled = [rule.judge("", tuple(enumerate(answers[: n + 1])))[0] == "settled" for n in range(len(answers))]
        assert not any(settled[:-1])
        assert settled[-1] or len(answers) == 7
    assert len(given) == 12
    assert min(map(len, given)) < 7


def test_an_item_that_a_reviewer_corrected_is_settled(host, db):
    server = host(study(4, answers_per_item=5, stop_at=0.999))
    Worker(server.url, "ann").finish()
    save_correction(db, "t2", "granite")
    assert sorted(Worker(server.url, "bob").finish()) == ["t0", "t1", "t3"]


def test_a_worker_whose_items_settle_under_her_finishes_early_with_her_code(host):
    server = host(study(4, answers_per_item=5, stop_at=0.85))
    ann = Worker(server.url, "ann").start()
    Worker(server.url, "bob").finish()
    assert len(ann.finish()) == 1
    assert ann.code


def test_the_budget_counts_gold_and_is_never_passed(host, db):
    server = host(study(20, gold=known("g", 4, 1), items_per_worker=5, max_answers=13))
    workers = [Worker(server.url, f"w{n}").start() for n in range(4)]
    assert [len(worker.finish()) for worker in workers] == [5, 5, 3, 0]
    assert len(read_store(db).answers) == 13


def test_arms_are_even_in_a_random_order_and_each_answers_every_item(host, db):
    arms = {"cut": design(), "plain": design("plain"), "slider": design("full")}
    fill(host(study(4, arms=arms, items_per_worker=2)))
    stored = read_store(db)
    order = stored.workers["arm"].tolist()
    rounds = [tuple(order[at : at + 3]) for at in range(0, len(order), 3)]
    assert all(set(three) == set(arms) for three in rounds)
    assert len(set(rounds)) > 1
    assert counts(db, ["arm", "task"]) == {(arm, f"t{n}"): 3 for arm in arms for n in range(4)}
    assert set(stored.answers.query("arm == 'plain'")["label"]) == {"carpet"}


def test_enriched_gold_is_dealt_in_the_priors_proportions_and_in_no_fixed_place(host):
    server = host(study(40, gold=known("g", 4, 20), items_per_worker=10, gold_share=0.5))
    sittings = [list(Worker(server.url, f"w{n}").finish()) for n in range(5)]
    for tasks in sittings:
        assert Counter(int(task[1:]) < 4 for task in tasks if task[0] == "g") == {True: 4, False: 1}
    assert len({tuple(task[0] for task in tasks) for tasks in sittings}) > 1


def test_a_pilot_on_gold_alone_ends_too(host, db):
    gold = known("g", 4, 1)
    assert len(fill(host(study(pool=gold[["task", "text"]], gold=gold)))) == 3
    assert set(counts(db).values()) == {3}


def test_a_restart_with_more_items_or_more_answers_carries_on(host, db):
    fill(host(study(2, answers_per_item=1)))
    fill(host(study(5, answers_per_item=2)))
    assert counts(db) == {f"t{n}": 2 for n in range(5)}


def test_a_restart_that_takes_away_her_items_lets_her_finish(host, db):
    server = host(study(3, answers_per_item=1))
    ann = Worker(server.url, "ann").start()
    ann.send(answer=ann.choices[0])
    with pytest.warns(CrowdUIWarning, match="no longer among the items"):
        host(study(pool=items(0, new="new"), answers_per_item=1), port=server.port)
    assert list(ann.finish())[1:] == ["new"]
    assert ann.code


def test_answers_from_a_notebook_count_towards_an_item(host, db):
    shared = study(3, answers_per_item=1, family="plain")
    server = host(shared, colleagues="ann")
    assert Worker(server.url, "bob").step == "consent"
    with Store(db, shared) as notebook:
        notebook.record("ann", "t1", "granite")
    assert sorted(Worker(server.colleague_urls["ann"]).finish()) == ["t0", "t2"]
    assert len(crowdui.read_answers(db)) == 3


@pytest.mark.parametrize("seed", range(3))
def test_no_mix_of_leaving_and_returning_over_assigns_or_leaves_a_gap(host, db, minutes_pass, seed):
    rng, server = random.Random(seed), host(study(6, items_per_worker=4, answers_per_item=2))
    workers = []
    for turn in range(60):
        worker, action = rng.choice(workers or [None]), rng.random()
        if worker is None or action < 0.2:
            workers.append(Worker(server.url, f"early{turn}").start())
        elif action < 0.4:
            minutes_pass(20)
        elif action < 0.5:
            worker.reload().start()
        elif worker.step == "item":
            assert worker.send(answer=worker.choices[0]).status == 200
    for worker in workers:
        worker.finish()
    fill(server)
    stored = read_store(db)
    with reading(db) as tables:
        spare = tables.column("SELECT worker FROM sittings WHERE spare")
    assert len(counts(db)) == 6
    assert min(counts(db).values()) >= 2
    assert stored.answers["task"][~stored.answers["worker"].isin(spare)].value_counts().max() <= 2
    assert set(stored.sittings["ending"]) <= {"completed", "full"}
