"""The database's file while it is served: locks, backups and syncing."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import PureWindowsPath

import pytest
from server_client import Worker, get
from server_studies import study

import crowdui
from crowdui import CrowdUIError
from crowdui.base.files import database_uri
from crowdui.server import group_commit
from crowdui.server.group_commit import GroupCommit
from crowdui.store.database import connect


def test_a_write_lock_held_elsewhere_delays_only_answers(host, db, monkeypatch):
    server = host(study())
    ann, tried, write = Worker(server.url, "ann").start(), threading.Event(), GroupCommit._write
    monkeypatch.setattr(group_commit, "LOCK_SECONDS", 600)
    monkeypatch.setattr(GroupCommit, "_write", lambda *args: tried.set() or write(*args))
    with ThreadPoolExecutor() as pool, closing(sqlite3.connect(db, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        sent = pool.submit(ann.send, answer=ann.choices[0])
        assert tried.wait(60)
        for address in (server.url + "static/style.css", server.requester_url):
            assert get(address).status_code == 200
        assert not sent.done()
    assert ann.status == 200 and len(crowdui.read_answers(db)) == 1


def test_a_lock_that_lasts_tells_the_page_to_try_again(host, db, monkeypatch, caplog):
    ann = Worker(host(study()).url, "ann").start()
    form = ann.form | {"answer": ann.choices[0]}
    monkeypatch.setattr(group_commit, "LOCK_SECONDS", 0.1)
    with closing(sqlite3.connect(db, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert ann.send(**form).status == 503 and "it is locked" in caplog.text
    assert ann.send(**form).status == 200 and len(crowdui.read_answers(db)) == 1


def test_a_backup_taken_while_serving_is_one_whole_file_that_can_be_served(host, db, cli, tmp_path):
    server = host(study())
    ann = Worker(server.url, "ann").start()
    for _ in range(4):
        ann.send(answer=ann.choices[0])
    cli("backup", db, "--out", "my backups/")
    (copy,) = (tmp_path / "my backups").iterdir()
    assert crowdui.read_answers(copy).equals(crowdui.read_answers(db))
    assert "replaces nothing" in cli("backup", db, "--out", copy, ok=False).output
    server.stop()
    host(study(), db=copy, port=server.port)
    assert len(ann.reload().finish()) == 2 and ann.code == server.completion_code


def test_a_backup_of_something_else_is_refused_and_writes_nothing(tmp_path):
    (tmp_path / "items.csv").write_text("task,text\n")
    for name, message in (("items.csv", "not a crowdui study"), ("none.db", "no database at")):
        with pytest.raises(CrowdUIError, match=message):
            crowdui.backup(tmp_path / name)
    assert [file.name for file in tmp_path.iterdir()] == ["items.csv"]


def test_a_commit_is_synced_past_a_macs_disk_cache(db):
    with closing(connect(db, create=True)) as opened:
        assert (opened.value("PRAGMA fullfsync"), opened.value("PRAGMA synchronous")) == (1, 2)


def test_a_windows_share_goes_into_the_path_of_the_uri(db):
    assert database_uri(PureWindowsPath(r"\\lab\share\a b.db")) == "file:////lab/share/a%20b.db"
    assert database_uri(PureWindowsPath(r"C:\a#b.db")) == "file:///C:/a%23b.db"
