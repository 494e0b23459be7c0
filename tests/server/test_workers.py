"""Blocking, returning and erasing."""

import httpx2
import pytest
from server_client import HTTP, Worker, get
from server_studies import known, study

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning
from crowdui.store.snapshot import read_store

REFUSED = "you cannot take part"


def paid(**settings):
    return study(3, **{"gold": known("g", 4, 1), "items_per_worker": 8, "gold_share": 0.6} | settings)


def truth(task):
    return ("carpet", "granite")[int(task[1:]) % 2]


def plain(count, **settings):
    design = crowdui.optimize(["carpet", "granite"], worker_accuracy=0.9, family="plain", workers=9)
    return study(count, arms=design, **settings)


def crowd_with_a_spammer(server):
    """The spammer is right on exactly half of the items of each label."""
    for name in ("ann", "bob", "cy", "spam"):
        worker = Worker(server.url, name, SESSION_ID=f"{name}-1")
        worker.finish(lambda task, name=name: truth(f"t{int(task[1:]) // 2}" if name == "spam" else task))


def test_a_block_from_the_live_page_frees_the_items_and_leaves_the_bonus_owed(host, db):
    server = host(paid(answers_per_item=1))
    Worker(server.url, "ann").finish()
    owed, browser = crowdui.pay(db).total_cents, httpx2.Client(transport=HTTP, follow_redirects=True)
    form = {"step": "block", "worker": "ann"}
    assert browser.post(server.url + "requester?token=wrong", data=form).status_code == 403
    assert server.status().closed == "done"
    assert "finished, blocked" in browser.post(server.requester_url, data=form).text
    assert len(Worker(server.url, "bob").finish()) == 8
    assert crowdui.aggregate(db).workers["worker"].tolist() == ["bob"]
    assert crowdui.pay(db).bonuses.set_index("worker")["bonus_cents"]["ann"] == owed > 0
    browser.post(server.requester_url, data=form | {"step": "unblock"})
    assert crowdui.aggregate(db).workers["worker"].tolist() == ["ann", "bob"]


def test_the_command_blocks_ids_and_lists_whatever_their_capitals(host, db, cli, tmp_path):
    server = host(study())
    ann = Worker(server.url, "Ann").start()
    (tmp_path / "list.csv").write_text("\ufeffWorker,why\r\n007,slow\r\n", encoding="utf-8")
    assert cli("block", db, "ann", "list.csv").stdout.split() == ["007", "Ann"]
    assert "ended early" in ann.send(answer=ann.choices[0]).page
    assert REFUSED in Worker(server.url, "007").page and Worker(server.url, "7").step == "consent"
    assert "Not blocked" in cli("block", db, "bob", "--undo", ok=False).output
    assert cli("block", db, "007", "ANN", "--undo").stdout == ""
    assert Worker(server.url, "007").step == "consent"


def test_the_studys_list_holds_for_as_long_as_it_names_a_worker(host, db):
    assert REFUSED in Worker(host(study(blocked=["ann"])).url, "ann").page
    crowdui.block(db, "bob")
    server = host(study())
    assert Worker(server.url, "ann").step == "consent" and REFUSED in Worker(server.url, "bob").page


def test_a_worker_returns_for_other_items_and_is_paid_for_each_sitting(host, db):
    server = host(study(9, gold=known("g", 12, 3), items_per_worker=8, gold_share=0.6, sittings_per_worker=2))
    first = Worker(server.url, "ann", SESSION_ID="s1").finish()
    ann = Worker(server.url, "ann", SESSION_ID="s2").send(agree="yes").send()
    assert ann.step == "item"
    assert not first.keys() & ann.finish().keys() and ann.code == server.completion_code
    ann.link = ann.link.replace("s2", "s3")
    assert REFUSED in ann.reload().page
    assert read_store(db).answers.groupby("assignment").size().to_dict() == {"s1": 8, "s2": 8}
    assert (crowdui.pay(db).total_cents, server.status().completed) == (16, 2)


def test_someone_whose_answers_add_nothing_gets_no_further_sitting(host):
    first = host(plain(40, items_per_worker=40, sittings_per_worker=2))
    crowd_with_a_spammer(first)
    server = host(plain(50, items_per_worker=40, sittings_per_worker=2))
    assert REFUSED in Worker(server.url, "spam", SESSION_ID="spam-2").page
    assert Worker(server.url, "ann", SESSION_ID="ann-2").step == "consent"
    assert get(server.requester_url).text.count("answers add nothing") == 1


def test_a_round_under_a_new_design_remembers_blocks_spammers_and_what_each_has_seen(host, db, tmp_path):
    crowd_with_a_spammer(host(plain(40, items_per_worker=40)))
    crowdui.block(db, "cy")
    second, third = tmp_path / "second.db", tmp_path / "third.db"
    for path, after in ((second, db), (second, None), (third, second)):  # a restart and a later round keep it
        with pytest.warns(CrowdUIWarning, match="add nothing, so they get no sitting: 'spam'"):
            server = host(study(43), db=path, after=after)
        assert all(REFUSED in Worker(server.url, name).page for name in ("spam", "cy"))
    assert sorted(Worker(server.url, "ann").finish()) == ["t40", "t41", "t42"]
    assert len(Worker(server.url, "newcomer").finish()) == 20
    with pytest.raises(CrowdUIError, match="cannot follow itself"):
        host(study(43), db=second, after=third)


def test_gold_that_was_practice_or_gold_in_an_earlier_round_is_not_dealt_to_the_same_worker(host, db, tmp_path):
    gold = known("g", 8, 2)
    shown = gold[gold["task"].isin(["g0", "g8"])]
    asked = {"items_per_worker": 8, "gold_share": 0.6}
    first = host(study(3, gold=gold[gold["task"].isin(["g1", "g2", "g3", "g4", "g9"])], practice=shown, **asked))
    Worker(first.url, "ann").finish()
    server = host(study(6, gold=gold, **asked), db=tmp_path / "second.db", after=db)
    assert sorted(Worker(server.url, "ann").finish()) == ["t3", "t4", "t5"]


def test_one_command_erases_a_participant_from_every_file_while_the_study_is_served(host, db, cli, tmp_path):
    name, second = "5f8a0c1e9b7d3a2c4e6f8a0b", tmp_path / "second.db"
    first = host(paid(answers_per_item=2))
    for one in (name, "bob"):
        Worker(first.url, one, SESSION_ID=f"s-{one}").finish()
    server = host(study(5, answers_per_item=1), db=second, after=db)
    Worker(server.url, name).finish()
    assert "still owed a bonus of 8¢" in cli("erase", second, name, ok=False).output
    assert name in set(read_store(second).workers["worker"])
    for mark in ((), ("--mark-paid",)):
        cli("pay", db, "--out", "bonuses.csv", *mark)
    for exported in tmp_path.glob("bonuses*.csv"):
        exported.unlink()
    spend = first.overview()["tiles"][-1]
    cli("erase", second, name)
    assert first.overview()["tiles"][-1] == spend
    files = [file for file in tmp_path.iterdir() if not file.name.endswith(("-lock", "-shm"))]
    assert {"study.db", "second.db", "bonuses.ledger"} <= {file.name for file in files}
    assert [file.name for file in files if name.encode() in file.read_bytes()] == []
    assert set(read_store(db).answers["worker"]) == {"bob"}
    assert len(Worker(server.url, "cy").finish()) == 5
    assert "There is no worker" in cli("erase", second, name, ok=False).output


def test_an_erased_workers_answers_still_count_as_spent(host, db):
    server = host(paid(max_answers=8, base_pay=100))
    Worker(server.url, "ann").finish()
    assert crowdui.erase(db, "ann", forfeit=True) == [db]
    status = server.status()
    assert (status.closed, status.answers, status.completed) == ("budget", 0, 1)
    assert "$1.00" in {name: value for name, value, _ in server.overview()["tiles"]}["Spend"]
