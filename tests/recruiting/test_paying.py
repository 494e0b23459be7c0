"""Approving, and paying each bonus once."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from prolific_studies import Participant, study

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, backup, block, erase, pay
from crowdui.recruiting import bonuses

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
PAY = "/pay/"
ONCE = [[16], [16]]


def paid(stand_in):
    return list(stand_in.bonuses().values())


def test_nothing_is_approved_or_paid_without_a_yes_and_then_only_once(finished, stand_in, cli):
    assert (finished.approve().total_cents, finished.pay().table["bonus_cents"].tolist()) == (80, [16, 16])
    assert "With fees and VAT that costs 43p" in " ".join(cli("prolific", "pay", ok=False).stdout.split())
    cli("prolific", "approve", ok=False)
    assert not (stand_in.sent(f"{PAY}|approve") or Path("bonuses.ledger").exists())
    for _ in range(2):
        cli("prolific", "approve", "--yes")
        cli("prolific", "pay", "--yes")
    assert [one["status"] for one in stand_in.submissions.values()] == ["APPROVED"] * 2
    assert paid(stand_in) == ONCE and stand_in.sent("approve") == 1
    assert pay("study.db").total_cents == 0


def test_only_those_who_finished_are_approved_and_those_at_work_are_paid_later(serve, drafted, stand_in):
    serve(16)
    drafted.draft()
    drafted.publish(yes=True)
    honest, copier, forgetful, slow = (Participant(stand_in).start() for _ in range(4))
    stand_in.submit(copier.submission, honest.complete().code)
    forgetful.finish()
    forgetful.leave("TIMED-OUT")
    slow.answer(8)
    shown = drafted.approve().summary()
    assert "Approve 1 submission" in shown and copier.id in shown and forgetful.id in shown
    drafted.approve(yes=True)
    statuses = [one["status"] for one in stand_in.submissions.values()]
    assert statuses == ["APPROVED", "AWAITING REVIEW", "TIMED-OUT", "ACTIVE"]
    assert "1 worker still at work" in drafted.pay(yes=True).summary()
    slow.complete()
    drafted.pay(yes=True)
    assert stand_in.bonuses() == {honest.id: [16], forgetful.id: [8], slow.id: [16]}


def test_a_blocked_worker_is_paid_and_an_erased_one_is_not_paid_again(finished, stand_in):
    blocked, withdrawn = (one["participant_id"] for one in stand_in.submissions.values())
    block("study.db", blocked)
    assert f"You have blocked 1 worker among them: {blocked}." in finished.approve().summary()
    assert finished.approve(yes=True).total_cents == 80
    finished.pay(yes=True)
    erase("study.db", withdrawn)
    assert finished.pay(yes=True).total_cents == 0 and paid(stand_in) == ONCE
    assert "32p paid, 0p owed" in finished.status().summary()
    assert not any(withdrawn.encode() in file.read_bytes() for file in Path().iterdir())


def test_nothing_is_paid_unless_the_currency_and_the_total_agree(finished, stand_in):
    for name, wrong, message in (
        ("bonus_unit", 10_000, r"reads these bonuses as £32\.00, but they come to 32p"),
        ("currency", "USD", "pays in USD"),
        ("balance", 42, "Add money"),
    ):
        right = getattr(stand_in, name)
        setattr(stand_in, name, wrong)
        with pytest.raises(CrowdUIError, match=message):
            finished.pay(yes=True)
        setattr(stand_in, name, right)
    assert not stand_in.sent(PAY)


def test_a_refused_payment_stays_owed(finished, stand_in):
    stand_in.fail(PAY, 400)
    with pytest.raises(CrowdUIError, match="was not paid, and stays owed"):
        finished.pay(yes=True)
    finished.pay(yes=True)
    assert paid(stand_in) == ONCE


@pytest.mark.parametrize(("fault", "done"), [("drop", True), (500, True), (429, False)])
def test_a_payment_of_unknown_outcome_is_never_sent_again_by_itself(finished, stand_in, fault, done):
    stand_in.slow_bonuses = True
    stand_in.fail(PAY, fault, done=done)
    with pytest.raises(CrowdUIError, match="may or may not have been paid"):
        finished.pay(yes=True)
    assert "Whether 32p was paid is unknown" in " ".join(finished.status().summary().split())
    by_hand = ({"out": "bonuses.csv"}, {"discard": True}, {"mark_paid": True})
    for again in (lambda: finished.pay(yes=True), *(lambda how=how: pay("study.db", **how) for how in by_hand)):
        with pytest.raises(CrowdUIError, match="whether it was paid is unknown"):
            again()
    assert "Try again later" in finished.settle().summary() and finished.settle(paid=False).needs_yes
    assert stand_in.sent(PAY) == 1
    stand_in.slow_bonuses = False
    stand_in.deliver()
    finished.settle(paid=False, yes=True)  # if it was done, what Prolific shows overrules this
    finished.pay(yes=True)
    assert paid(stand_in) == ONCE


@pytest.mark.parametrize(("was_paid", "payments"), [("yes", [[16]]), ("no", ONCE)])
def test_the_user_settles_a_payment_that_shows_only_in_part(finished, stand_in, cli, was_paid, payments):
    stand_in.slow_bonuses = True
    stand_in.fail(PAY, "drop", done=True)
    cli("prolific", "pay", "--yes", ok=False)
    stand_in.deliver(1)
    stand_in.slow_bonuses, stand_in.on_the_way = False, []
    assert "--paid no" in " ".join(cli("prolific", "settle").stdout.split())
    cli("prolific", "settle", "--paid", was_paid, "--yes")
    cli("prolific", "pay", "--yes")
    assert paid(stand_in) == payments


def test_an_earlier_bonus_that_arrives_late_is_not_taken_for_the_one_in_doubt(serve, drafted, stand_in):
    serve(sittings_per_worker=2)
    drafted.publish(yes=True)
    stand_in.slow_bonuses = True
    first = Participant(stand_in)
    first.finish()  # 8p, for saying carpet every time
    first.submit()
    drafted.pay(yes=True)
    second = Participant(stand_in, stand_in.arrive(first.id))
    second.finish()
    second.leave("TIMED-OUT")  # so that both bonuses go to the first submission
    stand_in.fail(PAY, 429)
    with pytest.raises(CrowdUIError, match="may or may not"):
        drafted.pay(yes=True)
    stand_in.deliver()
    assert stand_in.bonuses() == {first.id: [8]} and drafted.settle().total_cents == 8


def test_a_lost_ledger_or_a_list_to_pay_by_hand_stops_the_payment(finished, stand_in):
    pay("study.db", out="bonuses.csv")
    with pytest.raises(CrowdUIError, match="written to be paid by hand"):
        finished.pay(yes=True)
    pay("study.db", discard=True)
    finished.pay(yes=True)
    Path("bonuses.ledger").unlink()
    with pytest.raises(CrowdUIError, match="no ledger here shows that payment"):
        finished.pay(yes=True)
    anew = crowdui.Prolific("study.db", ledger="new.ledger")
    with pytest.raises(CrowdUIError, match="that the ledger does not"):
        anew.pay(yes=True)
    assert paid(stand_in) == ONCE and anew.pay(on_top=True).total_cents == 32


def test_runs_at_the_same_time_pay_once(finished, stand_in, monkeypatch):
    monkeypatch.setattr(bonuses, "MOST_LINES", 1)

    def run(_):
        with suppress(CrowdUIError):
            finished.pay(yes=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run, range(4)))
    finished.pay(yes=True)
    assert paid(stand_in) == ONCE and stand_in.sent(PAY) == 2


def test_a_list_that_was_marked_paid_and_never_pasted_is_noticed(finished, stand_in):
    with pytest.warns(CrowdUIWarning, match="includes 2 workers from Prolific"):
        pay("study.db", out="colleagues.csv")
    pay("study.db", mark_paid=True)
    pasted, forgotten = stand_in.submissions.values()
    pasted["bonus_payments"].append(16)
    shown = finished.pay(yes=True).summary()
    assert shown.endswith(f"\n{forgotten['participant_id']},0.16") and pasted["participant_id"] not in shown
    forgotten["bonus_payments"].append(16)
    assert finished.pay(yes=True).summary() == "No bonus is due on Prolific." and not stand_in.sent(PAY)


def test_what_an_earlier_round_paid_does_not_hide_a_bonus_that_the_ledger_lacks(finished, stand_in):
    finished.pay(yes=True)
    shutil.copy("bonuses.ledger", "old.ledger")
    returning = [one["participant_id"] for one in stand_in.submissions.values()]
    stand_in.studies.clear()
    stand_in.submissions.clear()
    server = crowdui.serve(study(), db="second.db", port=0)
    try:
        (second := crowdui.Prolific(server)).draft()
        second.publish(yes=True)
        for worker in [Participant(stand_in, stand_in.arrive(one)) for one in returning]:
            worker.complete()
        second.pause()
    finally:
        server.stop()
    assert second.pay(yes=True).total_cents == 32
    with pytest.raises(CrowdUIError, match="that the ledger does not"):
        crowdui.Prolific("second.db", ledger="old.ledger").pay(yes=True)
    assert paid(stand_in) == ONCE


def test_a_printed_step_names_the_database_unless_it_is_the_usual_one(finished, cli):
    backup("study.db", "round 2.db")
    assert "`crowdui prolific pay`" in cli("prolific", "status").stdout
    assert "`crowdui prolific pay 'round 2.db'`" in cli("prolific", "status", "round 2.db").stdout
