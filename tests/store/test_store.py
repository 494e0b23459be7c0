import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest
from server_studies import design, items, known, study

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning
from crowdui.base.files import is_database
from crowdui.store.snapshot import read_store
from crowdui.store.store import Store, save_correction


@pytest.fixture
def db(tmp_path):
    return tmp_path / "odd #name?" / "study.db"


def plain(count=6, **settings):
    return study(count, family="plain", **settings)


def answered(db, first, task="t0"):
    with Store(db, first) as store:
        store.record("ann", task, "carpet")


def test_answers_can_be_changed_and_skipped_and_survive_reopening(db):
    with Store(db, plain()) as store:
        for task in ("t0", "t3"):
            store.record("007", task, "carpet", seconds=1.5)
        store.record("007", "t0", "granite", seconds=2)
        store.skip("007", "t1")
        store.skip("007", "t3")
    with Store(db, plain()) as store:
        assert list(store.screens_of("007").items()) == [("t3", {"": "carpet"}), ("t0", {"": "granite"}), ("t1", None)]
        assert store.screens_of("7") == {}
    mark = design("plain").fingerprint
    (sitting,) = read_store(db).workers["assignment"]
    assert read_store(db).answers.to_numpy().tolist() == [
        ["t3", "007", "carpet", sitting, "main", mark, 1.5],
        ["t0", "007", "granite", sitting, "main", mark, 2.0],
    ]


def test_the_database_alone_gives_the_design_gold_and_pay_settings_and_no_practice(db):
    with Store(db, plain(gold=known("g", 1, 1), practice=known("p", 1, 0), currency="GBP", seed=7)) as store:
        for task in ("p0", "g1", "t0"):
            store.record("ann", task, "carpet")
    stored = read_store(db)
    assert stored.answers["task"].tolist() == ["g1", "t0"]
    assert read_store(db, gold_only=True).answers["task"].tolist() == ["g1"]
    assert (stored.gold, stored.practice) == ({"g0": "carpet", "g1": "granite"}, {"p0": "carpet"})
    assert (stored.currency, stored.seed, stored.arms["main"]) == ("GBP", 7, design("plain"))


def test_only_a_slider_arm_has_beliefs(db):
    with Store(db, study(arms={"a": design("plain"), "b": design("full")})) as store:
        store.join("ann", arm="a")
        store.join("bob", arm="b")
        store.record("ann", "t0", "carpet")
        store.record("bob", "t0", [30, 70])
        assert store.screens_of("bob") == {"t0": {"": (30, 70)}}
        with pytest.raises(CrowdUIError, match="already in the arm 'b'"):
            store.join("bob", arm="a")
    answers = read_store(db).answers
    assert answers["label"].tolist() == ["carpet", "granite"]
    assert answers["p_granite"].fillna(-1).tolist() == [-1, 0.7]


@pytest.mark.parametrize(
    ("family", "task", "answer", "message"),
    [
        ("plain", "t0", "marble", "no choice"),
        ("plain", "t9", "carpet", "no item 't9'"),
        ("full", "t0", [50, 51], "adding up to 100"),
        ("full", "t0", [0.3, 0.7], "whole percent"),
        ("full", "t0", [110, -10], "whole percent"),
        ("full", "t0", "carpet", "whole percent"),
    ],
)
def test_a_bad_answer_is_refused_and_leaves_nothing(db, family, task, answer, message):
    with Store(db, study(family=family)) as store, pytest.raises(CrowdUIError, match=message):
        store.record("ann", task, answer)
    assert read_store(db).answers.empty
    assert read_store(db).workers.empty


def test_a_correction_is_known_for_labels_but_is_not_gold_for_pay(db):
    answered(db, plain(gold=known("g", 1, 1)))
    save_correction(db, "t0", "granite")
    save_correction(db, "t1", "granite")
    save_correction(db, "t1", None)
    Store(db, plain(gold=known("g", 1, 1))).close()
    stored = read_store(db)
    assert {**stored.gold, **stored.corrections} == {"g0": "carpet", "g1": "granite", "t0": "granite"}
    assert "t0" not in stored.gold
    with pytest.raises(CrowdUIError, match="'marble' is not a label"):
        save_correction(db, "t0", "marble")


def test_several_processes_share_one_new_database(db, tmp_path):
    design("plain").save(tmp_path / "design.json")
    items(30).to_csv(tmp_path / "items.csv", index=False)
    script = (
        "import sys, crowdui; from crowdui.store.store import Store\n"
        "with Store(sys.argv[1], crowdui.Study.create('design.json', 'items.csv')) as store:\n"
        "    for n in range(30): store.record(sys.argv[2], f't{n}', 'carpet')"
    )
    annotators = [subprocess.Popen([sys.executable, "-c", script, db, name], cwd=tmp_path) for name in "abc"]
    assert [annotator.wait() for annotator in annotators] == [0, 0, 0]
    assert read_store(db).answers["worker"].value_counts().to_dict() == dict.fromkeys("abc", 30)


def test_reading_in_this_process_keeps_an_open_store_safe_from_other_processes(db):
    """Closing a plain handle on the file would drop our locks, and the next reader would delete the live log."""
    count = f"import sqlite3; db = sqlite3.connect({str(db)!r}); print(*db.execute('SELECT count(*) FROM answers'))"
    with Store(db, plain()) as store:
        for n in range(3):
            store.record("ann", f"t{n}", "carpet")
            assert len(crowdui.read_answers(db)) == n + 1
            seen = subprocess.run([sys.executable, "-c", f"{count}; db.close()"], capture_output=True, text=True)
            assert seen.stdout.strip() == f"({n + 1},)"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"family": "threshold"}, "another design"),
        ({"currency": "GBP"}, "currency = 'USD'"),
        ({"base_pay": 1}, "base_pay"),
        ({"scored_gold": 1}, "scored_gold"),
        ({"gold": known("g", 2, 0)}, "other gold: 'g1'"),
        ({"gold": None, "pool": items(6, g0="g0", g1="g1")}, "other gold"),
        ({"practice": {"t0": "carpet"}}, "'t0' already went to workers"),
        ({"pool": items(6, t0="something else")}, "'t0', which showed something else"),
    ],
)
def test_a_change_that_would_spoil_answers_or_pay_is_refused(db, change, message):
    settings = {"family": "plain", "gold": known("g", 1, 1)}
    answered(db, study(**settings))
    with pytest.raises(CrowdUIError, match=message):
        Store(db, study(**settings | change))
    Store(db, study(**settings)).close()


def test_more_items_more_gold_new_wording_and_edits_to_unanswered_items_carry_on(db):
    answered(db, plain(gold=known("g", 1, 1)))
    reworded = design("plain").reword(question="Which floor?")
    Store(db, study(arms={"main": reworded}, pool=items(9, t1="mended"), gold=known("g", 1, 3))).close()
    stored = read_store(db)
    assert (len(stored.answers), len(stored.gold), stored.arms["main"].question) == (1, 4, "Which floor?")


def test_gold_and_pay_are_free_to_change_until_a_worker_may_have_seen_them(db):
    Store(db, plain(gold=known("g", 1, 1))).close()
    with Store(db, plain(gold=known("h", 1, 1), currency="GBP"), serving=True):
        assert list(read_store(db).gold) == ["h0", "h1"]
        with pytest.raises(CrowdUIError, match="currency"):
            Store(db, plain())


def test_media_may_move_or_be_signed_again_but_not_change(db, tmp_path):
    def showing(file, address):
        return plain(pool=pd.DataFrame({"task": ["t0"], "image_url": [str(tmp_path / file)], "audio_url": [address]}))

    for name, content in {"a.png": b"one", "moved.png": b"one", "other.png": b"two"}.items():
        (tmp_path / name).write_bytes(content)
    answered(db, showing("a.png", "https://example.org/a.mp3?sig=1"))
    with pytest.warns(CrowdUIWarning, match="must still show the same"):
        Store(db, showing("moved.png", "https://example.org/a.mp3?sig=2")).close()
    for file, name in (("other.png", "a"), ("a.png", "b")):
        with pytest.raises(CrowdUIError, match="showed something else"):
            Store(db, showing(file, f"https://example.org/{name}.mp3?sig=1"))


def test_a_newer_format_is_refused(db):
    answered(db, plain())
    with closing(sqlite3.connect(db)) as raw:
        raw.execute("PRAGMA user_version = 4")
    with pytest.raises(CrowdUIError, match=r"format 4.*Upgrade"):
        read_store(db)


def test_other_files_are_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as raw:
        raw.execute("CREATE TABLE notes (text)")
    (tmp_path / "items.csv").write_text("task,text\n" * 50)
    (tmp_path / "one.txt").write_text("x")
    for name in ("other.db", "items.csv", "one.txt"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(CrowdUIError, match=name):
            Store(tmp_path / name, plain())
        assert (tmp_path / name).read_bytes() == before
        assert is_database(tmp_path / name) == (name == "other.db")
    with pytest.raises(CrowdUIError, match="no database"):
        read_store(tmp_path / "missing.db")
    assert not (tmp_path / "missing.db").exists()
