"""Going back within a sitting, and what a worker is told when an answer or a sitting does not go as expected."""

import re

import pytest
from server_client import Worker
from server_studies import design, known, study

import crowdui
from crowdui.server.refitting import Refitter
from crowdui.store.offers import Offer
from crowdui.store.sittings import Sittings
from crowdui.store.snapshot import read_store
from crowdui.store.store import Store
from crowdui.study.checks import Deal

OVER, UP_TO = (choice.id for choice in design().choices)


def back(worker):
    return worker.send(step=worker.find(r'value="(back-\w+)"'))


def stored(db):
    return dict(read_store(db).answers[["task", "label"]].to_numpy().tolist())


def test_any_answer_of_the_sitting_can_be_changed_and_is_paid_as_changed(host, db):
    ann = Worker(host(study(3, gold=known("g", 4, 4), items_per_worker=8, gold_share=0.6)).url, "ann").start()
    seen = [(ann.shown, ann.send(answer=OVER))[0] for _ in range(7)]
    present, shapes = ann.shown, set()
    for number, task in enumerate(seen, 1):
        while back(ann).shown != task:
            pass
        assert f"Item {number} of 8" in ann.page
        shapes.add(re.sub(r"[0-9a-f]{32}|[gt]?\d+|no more|more", "", ann.page) if number > 1 else None)
        assert ann.send(answer=UP_TO).shown == present
        assert f"Item {number}: you answered “no more than 80% carpet”" in ann.page
        ann.reload()
    assert len(shapes - {None}) == 1  # nothing tells the gold apart
    ann.send(answer=UP_TO)
    assert set(stored(db).values()) == {UP_TO}
    assert crowdui.pay(db).total_cents == 8


def test_a_change_after_the_end_is_refused_and_she_is_told(host, db):
    ann = Worker(host(study(2)).url, "ann").start()
    change = back(ann.send(answer=OVER)).form
    ann.reload().finish()
    assert ann.send(**change, answer=UP_TO).status == 409
    assert "the change was not saved" in ann.page
    assert set(stored(db).values()) == {OVER}


def test_her_id_alone_neither_shows_nor_changes_an_answer(host, db):
    server = host(study())
    ann = Worker(server.url, "ann").start()
    stranger = Worker(server.url, "ann")
    ticket = stranger.form["ticket"]
    assert "you answered" in ann.send(answer=OVER).page
    for fields in ({"step": f"back-{ticket}"}, {"step": "change"}, {"step": "item"}):
        assert "you answered" not in stranger.send(**fields, ticket=ticket, answer=UP_TO).page
        assert "data-earlier" not in stranger.page
    assert list(stored(db).values()) == [OVER]


def test_did_not_load_can_be_taken_back_unless_the_place_has_gone(host, db):
    server = host(study(3, answers_per_item=1))
    ann = Worker(server.url, "ann").start()
    first = ann.shown
    back(ann.send(answer="!broken")).send(answer=OVER)
    assert stored(db) == {first: OVER}
    back(ann).send(answer="!broken")
    assert Worker(server.url, "bob").finish(lambda _: UP_TO) == {first: UP_TO}
    back(ann).send(answer=OVER)
    assert stored(db) == {first: UP_TO}


def test_an_item_is_judged_again_when_an_answer_changes(db):
    plain = crowdui.optimize(["a", "b"], noise=0.4, samples=1, family="plain")  # two answers that agree settle an item
    with Store(db, study(1, arms=plain, answers_per_item=9, stop_at=0.93)) as store:
        refitter, offer = Refitter(store), Offer(["t0"], Deal((), ()))
        with store.transaction():
            sittings = Sittings(store, refitter)
            for name in ("ann", "bob"):
                sittings.begin(worker := store.join(name), offer, name)
                sittings.answer(worker, sittings.waiting(worker)[0], {"": "a"})
        refitter.refit(sittings.demand)
        with store.transaction():
            assert sittings.offers.offer("cy", "main") is None
            sittings.change(worker, sittings.given_before(worker), {"": "b"})
        refitter.refit(sittings.demand)
        with store.transaction():
            assert sittings.offers.offer("cy", "main") == offer


def test_when_her_hold_ran_out_she_is_told_why_and_that_her_pay_stands(host, minutes_pass):
    server = host(study(4, answers_per_item=1))
    ann = Worker(server.url, "ann").start()
    minutes_pass(31)
    assert "You were away for a while" in ann.reload().page
    assert "away" not in ann.send(answer=OVER).page
    minutes_pass(31)
    Worker(server.url, "bob").finish()
    assert ann.reload().code
    assert "some of your items went to others, so your session is shorter. Your pay stands" in ann.reload().page


def test_when_items_are_no_longer_wanted_she_is_told_why(host):
    ann = Worker(host(study(4)).url, "ann").start()
    with pytest.warns(crowdui.CrowdUIWarning):
        ann.send(answer=OVER)
        server = host(study(pool=known("other", 1, 0).drop(columns="label")))
    ann = Worker(server.url, "ann")
    ann.finish()
    assert "no longer need an answer, so your session is shorter. Your pay stands" in ann.page
