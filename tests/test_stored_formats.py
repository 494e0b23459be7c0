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


@pytest.mark.parametrize(
    ("version", "fingerprint"),
    [
        (1, "d7c9dd2e4d32"),
        (2, "db0dca6f55e3"),
        ("3-pair", "d5e54bab1b85"),
        ("3-tag", "d8d37773091e"),
        ("3-labels", "d8792a23a69f"),
    ],
)
def test_a_design_opens_whole_and_keeps_its_fingerprint(version, fingerprint):
    name = f"design-{version}.json"
    written, design = json.loads(Path(name).read_text("utf-8")), crowdui.Design.load(name)
    assert design.fingerprint == fingerprint
    assert version == "3-labels" or design.accuracy == pytest.approx(written["accuracy"])
    kept = {key: value for key, value in written.items() if key != "format" and "accuracy" not in key}
    assert kept.items() <= design.to_dict().items()


def test_a_study_carries_on_in_its_database():
    study = crowdui.Study.load("study-1.toml")
    assert (study.currency, study.base_pay, study.scored_gold, study.seed) == ("GBP", 40, 3, 7)
    with Store("study.db", study) as store:
        store.record("newcomer", "t7", "over-85")
    assert len(crowdui.read_answers("study.db")) == 25
    assert crowdui.aggregate("study.db").gold == {**study.gold, "t8": "granite"}


def test_a_study_of_format_2_keeps_its_fields_its_pair_and_its_questions():
    study = crowdui.Study.load("study-2.toml")
    assert study.items.kinds == {"prompt": "markdown", "answer_a": "code", "answer_b": "code"}
    assert (study.pair.labels, study.pair.fields) == (("A", "B"), ("answer_a", "answer_b"))
    assert {name: question.gold["p3"] for name, question in study.questions.items()} == {"better": "tie", "snow": "yes"}
    assert study.questions["better"].definitions == {"tie": "Neither is clearly better."}
    assert study.guidelines.text.startswith("# How to judge")
    assert (study.currency, study.base_pay, study.sittings_per_worker) == ("GBP", 48, 2)
    assert study.blocked == {"simulated-9"}


def test_a_study_is_simulated_with_1000_items_unless_its_own_are_asked_for(cli, tmp_path):
    study = tmp_path / "stored" / "study-1.toml"
    assert "to 1,000 items" in cli("simulate", study, "--out", "a.csv").output
    assert "to 8 items" in cli("simulate", study, "--own-items", "--out", "b.csv").output


def test_a_study_keeps_its_models():
    study = crowdui.Study.load("study-1-models.toml")
    assert (study.stop_at, study.min_answers, len(study.models.models[0].rows)) == (0.93, 0, 3)


def test_a_half_done_study_of_format_1_is_read_untouched_and_then_carries_on_in_the_latest():
    def version():
        with closing(sqlite3.connect("study.db")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    before = crowdui.read_answers("study.db")
    assert version() == 1
    with crowdui.serve("study-1-language.toml", port=0) as server:
        worker = Worker(server.url, "newcomer").practise()
        worker.send(answer=explain(crowdui.Design.load("design-1.json")).check.answer)
        given = worker.finish()
    assert version() == 3
    after = crowdui.read_answers("study.db")
    assert given and len(after) == len(before) + len(given)
    assert after[before.columns][: len(before)].equals(before)
    assert crowdui.pay("study.db").bonuses.query("worker != 'newcomer'")["bonus_cents"].tolist() == EARNED


@pytest.mark.parametrize(("version", "colleague_cents"), [(1, 15), (2, 30)])
def test_workers_who_were_halfway_finish_under_the_terms_that_they_were_shown(version, colleague_cents):
    """The bonuses are those that the release itself paid, when the same workers finished there."""
    restore(f"database-{version}-half-done.sql", "half.db")
    answers = {"Floor 2": "!broken", "Floor 5": "upto-60", "Floor 7": "upto-60"}
    with crowdui.serve("study-1.toml", db="half.db", port=0, colleagues="simulated-colleague") as server:
        left = {"done": 0, "midway": 4, "reading": 8, "checked": 8, "screened": 0, "colleague": 4}
        for name, count in left.items():
            link = server.colleague_urls.get(f"simulated-{name}")
            worker = Worker(link) if link else Worker(server.url, f"simulated-{name}", SESSION_ID=f"s-{name}")
            assert ("An item that did not load is not checked" in worker.start(server.study).page) == bool(count)
            assert len(worker.finish(lambda text: answers.get(text, "over-85"))) == count
            assert worker.code == (None if name == "screened" else server.completion_code)
        assert "did not load, or you stop before it" in Worker(server.url, "newcomer").start(server.study).page
    assert crowdui.pay("half.db").bonuses["bonus_cents"].tolist() == [30, colleague_cents, 15, 30, 30]


def test_a_database_of_format_3_keeps_its_questions_sides_terms_blocks_and_erasures():
    restore("database-3.sql", "third.db")
    answers = crowdui.read_answers("third.db")
    assert (len(answers), answers["swapped"].sum(), answers["checked"].sum()) == (10, 8, 2)
    assert set(answers["terms"]) == {"GBP:1"}
    assert crowdui.pay("third.db").bonuses["bonus_cents"].tolist() == [20, 2, 0]
    result = crowdui.aggregate("third.db")
    assert result.by_item.set_index("task")["better"]["p4"] == "A"
    assert set(result.workers["worker"]) == {"simulated-1", "simulated-4"}
    with crowdui.serve("study-2.toml", db="third.db", port=0) as server:
        assert (server.status().completed, server.status().blocked) == (3, {"simulated-2", "simulated-9"})
        assert Worker(server.url, "simulated-4", SESSION_ID="s-simulated-4").step == "item"
        assert "confirm your place" in Worker(server.url, "stranger").page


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


def test_a_ledger_of_format_1_is_read_untouched_and_then_carries_on_in_format_2():
    restore("ledger-1.sql", "bonuses.ledger")
    before = Path("bonuses.ledger").read_bytes()
    assert crowdui.pay("study.db").total_cents == 0 and Path("bonuses.ledger").read_bytes() == before
    sources = ["study.db", "answers-terms.csv"]
    assert crowdui.pay(sources, out="bonuses.csv").bonuses["paid_before_cents"].tolist() == EARNED
    assert crowdui.pay(sources, mark_paid=True).bonuses["bonus_cents"].tolist() == [25, 9, 22]
    assert crowdui.pay(sources).total_cents == 0
    with closing(sqlite3.connect("bonuses.ledger")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_ledger_of_format_2_keeps_its_terms_an_erasure_and_a_payment_in_doubt():
    restore("ledger-2.sql", "bonuses.ledger")
    call = {"answers": "answers-terms.csv", "design": "design-1.json", "gold": "gold.csv"}
    with pytest.warns(crowdui.CrowdUIWarning, match=r"paid and then erased|may not have been paid"):
        bonuses = crowdui.pay(**call).bonuses[["worker", "paid_before_cents", "bonus_cents"]]
    assert bonuses.to_numpy().tolist() == [["simulated-1", 9, 0], ["simulated-2", 0, 22]]
    with pytest.raises(crowdui.CrowdUIError, match="whether it was paid is unknown"):
        crowdui.pay(**call, out="bonuses.csv")


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
@pytest.mark.parametrize(("name", "earned"), [("hits-1.csv", [2, 9, 12]), ("project-1.json", [2, 7, 12])])
def test_a_bundle_of_format_1_is_paid_what_its_release_paid(name, earned):
    payout = crowdui.pay(f"bundles/{name}", "study-1.toml")
    assert (payout.bonuses["bonus_cents"].tolist(), payout.currency) == (earned, "GBP")


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
@pytest.mark.parametrize(("name", "earned"), [("hits-2.csv", [2, 12, 14]), ("project-2.json", [2, 12, 10])])
def test_a_bundle_of_format_2_is_paid_by_its_own_terms(name, earned):
    payout = crowdui.pay(f"bundles/{name}", "design-1.json", gold="gold.csv")
    assert (payout.bonuses["bonus_cents"].tolist(), payout.currency) == (earned, "GBP")


def test_a_bundle_of_format_2_keeps_the_sides_of_its_pairs():
    answers = crowdui.read_answers("bundles/hits-2-pair.csv")
    assert (set(answers["label"]), answers["swapped"].tolist()) == ({"A"}, [False, False, True, False])


def test_a_build_still_knows_the_files_of_an_earlier_one():
    crowdui.build("study-1.toml", out="bundles/built", platform="labelstudio")
    assert not Path("bundles/built/input.csv").exists()
