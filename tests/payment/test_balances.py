"""What a database's workers are owed, and erasing one from the ledger."""

import shutil
from pathlib import Path

import pytest
from server_studies import design, items, known

from crowdui import CrowdUIError, CrowdUIWarning, Study, backup, erase, pay
from crowdui.payment.balances import Balance, balances, erase_from_ledger
from crowdui.store.snapshot import read_store
from crowdui.store.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
GRANITE = next(choice.id for choice in design().choices if choice.label == "granite")


def answer(worker, task):
    study = Study.create(design(), items(20), known("t", 8, 2)[["task", "label"]])
    with Store("study.db", study) as store:
        store.record(worker, task, GRANITE)


@pytest.fixture(autouse=True)
def paid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for worker in ("annabel", "bob"):
        answer(worker, "t8")
    assert balances(read_store("study.db"))["bob"] == Balance(8, 0, 8, 0)
    pay("study.db", out="bonuses.csv")
    pay("study.db", mark_paid=True)


def test_a_balance_is_what_pay_would_pay():
    answer("bob", "t9")
    assert balances(read_store("study.db")) == {"annabel": Balance(8, 8, 0, 0), "bob": Balance(16, 8, 8, 0)}
    assert pay("study.db").total_cents == 8


def test_an_erased_worker_leaves_no_trace_and_an_old_copy_does_not_pay_again():
    shutil.copy("study.db", "copy.db")
    erase_from_ledger(read_store("study.db"), "annabel")
    assert b"annabel" not in Path("bonuses.ledger").read_bytes()
    with pytest.warns(CrowdUIWarning, match="paid and then erased"):
        payout = pay("copy.db")
    assert payout.bonuses[["worker", "paid_before_cents", "bonus_cents"]].to_numpy().tolist() == [["bob", 8, 0]]


def test_a_worker_on_an_open_list_is_not_erased():
    answer("bob", "t9")
    pay("study.db", out="bonuses.csv")
    with pytest.raises(CrowdUIError, match="is open, and pays 'bob'"):
        erase_from_ledger(read_store("study.db"), "bob")


def second_round(path):
    with Store(path, Study.create(design(), items(20), known("t", 8, 2)[["task", "label"]])) as store:
        store.record("bob", "t9", GRANITE)


def test_a_round_in_a_folder_of_its_own_is_not_paid_again_from_inside_it(monkeypatch):
    second_round("round 2/second.db")
    assert pay("round 2/second.db", out="second.csv").total_cents == 8
    pay("round 2/second.db", mark_paid=True)
    monkeypatch.chdir("round 2")
    assert pay("second.db", out="second.csv").state == "nothing due"
    assert balances(read_store("second.db"))["bob"].owed == 0


def test_a_backup_is_not_paid_again_from_its_own_folder(monkeypatch):
    copy = backup("study.db", "backups/")
    monkeypatch.chdir("backups")
    assert pay(copy.name, out="bonuses.csv").state == "nothing due"


def test_another_study_of_the_same_design_is_not_recorded_in_the_working_folders_ledger(tmp_path_factory, monkeypatch):
    second_round(other := tmp_path_factory.mktemp("other") / "study.db")
    assert pay(other, out="other.csv").total_cents == 8
    pay(other, mark_paid=True)
    monkeypatch.chdir(other.parent)
    assert pay("study.db", out="other.csv").state == "nothing due"


def test_a_database_elsewhere_is_not_paid_again_after_its_bare_answers_were(tmp_path_factory):
    second_round(other := tmp_path_factory.mktemp("other") / "study.db")
    stored = read_store(other)
    for step in ({"out": "other.csv"}, {"mark_paid": True}):
        pay(stored.answers[["task", "worker", "label"]], design(), gold=stored.gold, **step)
    assert pay(other).total_cents == 0


def test_a_worker_who_was_paid_and_erased_is_not_shown_as_owed_in_another_round():
    second_round("second.db")
    pay("second.db", out="second.csv")
    pay("second.db", mark_paid=True)
    erase("study.db", "bob")
    assert balances(read_store("second.db"))["bob"].owed == pay("second.db").total_cents == 0
    assert len(erase("second.db", "bob")) == 1


@pytest.fixture
def moved(tmp_path_factory, monkeypatch):
    """The working folder becomes a far one that has only the database. This is the old folder."""
    old, new = Path.cwd(), tmp_path_factory.mktemp("far") / "a" / "b" / "c"
    new.mkdir(parents=True)
    shutil.move("study.db", new)
    monkeypatch.chdir(new)
    return old


def test_a_database_that_moved_goes_back_to_its_ledger(moved):
    payout = pay("study.db", out="bonuses.csv")
    assert (payout.state, payout.ledger) == ("nothing due", moved / "bonuses.ledger")


def test_a_database_whose_ledger_is_lost_is_paid_again_only_from_a_ledger_that_is_named(moved):
    (moved / "bonuses.ledger").unlink()
    with pytest.raises(CrowdUIError, match=r"last paid by list 1 .* could be paid twice"):
        pay("study.db", out="bonuses.csv")
    assert [file.name for file in Path().iterdir()] == ["study.db"]
    with pytest.warns(CrowdUIWarning, match="may be paid already"):
        assert pay("study.db", out="bonuses.csv", ledger="new.ledger").total_cents == 16
    pay("study.db", mark_paid=True, ledger="new.ledger")
    assert pay("study.db", out="bonuses.csv").state == "nothing due"


def test_an_older_copy_of_the_ledger_is_refused():
    shutil.copy("bonuses.ledger", "old")
    answer("bob", "t9")
    pay("study.db", out="bonuses.csv")
    pay("study.db", mark_paid=True)
    shutil.copy("old", "bonuses.ledger")
    with pytest.raises(CrowdUIError, match="last paid by list 2"):
        pay("study.db", out="bonuses.csv")


def test_a_folder_that_was_copied_whole_uses_its_own_ledger(tmp_path_factory, monkeypatch):
    copy = shutil.copytree(".", tmp_path_factory.mktemp("far") / "copy")
    monkeypatch.chdir(copy)
    assert pay("study.db").ledger.resolve() == copy / "bonuses.ledger"


def test_a_backup_holds_the_ledger_too(cli, moved):
    assert "safe/copy.db and safe/copy.db.ledger" in cli("backup", "study.db", "--out", "safe/copy.db").stdout
    (moved / "bonuses.ledger").unlink()
    with pytest.warns(CrowdUIWarning, match="copied, but not its ledger"):
        assert backup("study.db").exists()
    Path("safe/copy.db.ledger").rename("safe/bonuses.ledger")
    assert pay("safe/copy.db", out="bonuses.csv").state == "nothing due"
