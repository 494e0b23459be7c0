"""Files written in each released format, with simulated answers. They are never made again: add new ones instead."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from server_client import Worker

import crowdui
from crowdui.design.explain import explain
from crowdui.store.store import Store

EARNED = [15, 7, 2]


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "stored", tmp_path / "stored"))
    restore("database-1.sql", "study.db")


def restore(dump, path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(Path(dump).read_text("utf-8"))


@pytest.mark.parametrize(("version", "fingerprint"), [(1, "d7c9dd2e4d32"), (2, "db0dca6f55e3")])
def test_a_design_opens_whole_and_keeps_its_fingerprint(version, fingerprint):
    name = f"design-{version}.json"
    written, design = json.loads(Path(name).read_text("utf-8")), crowdui.Design.load(name)
    assert design.fingerprint == fingerprint
    assert design.accuracy == pytest.approx(written["accuracy"])
    kept = {key: value for key, value in written.items() if key != "format" and "accuracy" not in key}
    assert kept.items() <= design.to_dict().items()


def test_a_study_carries_on_in_its_database():
    study = crowdui.Study.load("study-1.toml")
    assert (study.currency, study.base_pay, study.scored_gold, study.seed) == ("GBP", 40, 3, 7)
    with Store("study.db", study) as store:
        store.record("newcomer", "t7", "over-85")
    assert len(crowdui.read_answers("study.db")) == 25
    assert crowdui.aggregate("study.db").gold == {**study.gold, "t8": "granite"}


def test_a_study_keeps_its_models():
    study = crowdui.Study.load("study-1-models.toml")
    assert (study.stop_at, study.min_answers, len(study.models.models[0].rows)) == (0.93, 0, 3)


def test_a_half_done_study_of_format_1_is_read_untouched_and_then_carries_on_in_format_2():
    def version():
        with closing(sqlite3.connect("study.db")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    before = crowdui.read_answers("study.db")
    assert version() == 1
    with crowdui.serve("study-1-language.toml", port=0) as server:
        worker = Worker(server.url, "newcomer").practise()
        worker.send(answer=explain(crowdui.Design.load("design-1.json")).check.answer)
        given = worker.finish()
    assert version() == 2
    after = crowdui.read_answers("study.db")
    assert given and len(after) == len(before) + len(given)
    assert after[: len(before)].equals(before)
    assert crowdui.pay("study.db").bonuses.query("worker != 'newcomer'")["bonus_cents"].tolist() == EARNED


def test_a_database_of_format_2_keeps_its_workers_languages():
    restore("database-2.sql", "second.db")
    bonuses = crowdui.pay("second.db").bonuses
    assert bonuses["statement"].str[:9].tolist() == ["Wir haben", "We checke"]


def test_a_database_is_paid_the_same_draw():
    assert crowdui.pay("study.db").bonuses["bonus_cents"].tolist() == EARNED


def test_a_ledger_still_knows_who_was_paid():
    restore("ledger-1.sql", "bonuses.ledger")
    payout = crowdui.pay("study.db", out="bonuses.csv")
    assert payout.bonuses["paid_before_cents"].tolist() == EARNED
    assert payout.total_cents == 0
