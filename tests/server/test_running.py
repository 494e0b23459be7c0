import asyncio
import re
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx2
import pytest
from server_client import Worker, get
from server_studies import design, items, study

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning
from crowdui.server.group_commit import GroupCommit
from crowdui.store.snapshot import read_store
from crowdui.store.store import Store


@pytest.fixture
def command(tmp_path):
    """Start `crowdui serve` as a process. Gives the process and its address."""
    design("plain").save(tmp_path / "design.json")
    items(300).to_csv(tmp_path / "items.csv", index=False)
    with ExitStack() as stack:

        def start(*options, files=("design.json", "items.csv")):
            args = [sys.executable, "-m", "crowdui", "serve", *files, "--port", "0", *options]
            process = stack.enter_context(subprocess.Popen(args, cwd=tmp_path, stdout=subprocess.PIPE, text=True))
            stack.callback(process.kill)
            return process, next(line.split()[-1] for line in process.stdout if "Connect" in line)

        yield start


@pytest.mark.slow
def test_a_kill_under_load_loses_and_doubles_nothing(command, db):
    process, url = command()
    acknowledged = set()

    def work(name, worker):
        with suppress(httpx2.TransportError):
            while worker.step == "item":
                task, label = worker.shown, ("carpet", "granite")[int(worker.shown[1:]) % 2]
                assert worker.send(answer=label).status == 200
                acknowledged.add((name, task, label))
                if len(acknowledged) >= 150:
                    process.kill()

    def stored():
        return sorted(read_store(db).answers[["worker", "task", "label"]].itertuples(index=False, name=None))

    workers = {f"w{n}": Worker(url, f"w{n}").start() for n in range(20)}
    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(work, workers, workers.values()))
    assert 150 <= len(acknowledged) < 400
    process.wait()
    _, again = command()
    assert acknowledged <= set(stored())

    for name, worker in workers.items():  # each sends again the answer that was cut off, and carries on
        worker.link = worker.link.replace(url, again)
        work(name, worker)
    assert stored() == sorted(acknowledged)
    assert len(acknowledged) == 400


def test_the_command_listens_on_loopback_refuses_a_second_server_and_stops_cleanly(command, cli, db):
    process, url = command("--completion-code", "C0DE")
    assert url.startswith("http://127.0.0.1:")
    refusal = cli("serve", "design.json", "items.csv", "--port", 0, ok=False).output
    assert "Another server is running on study.db" in refusal
    ann = Worker(url, "ann")
    ann.finish()
    assert ann.code == "C0DE"
    process.terminate()
    assert process.wait() == 0
    assert not db.with_name("study.db-wal").exists()

    design().save("other.json")
    assert "another design" in cli("serve", "other.json", "items.csv", "--port", 0, ok=False).output


def test_the_commands_to_run_next_quote_the_path(command, capfd):
    process, _ = command("--db", "my study.db")
    process.terminate()
    assert process.wait() == 0
    assert "`crowdui pay 'my study.db'`" in capfd.readouterr().err


def test_the_command_to_run_next_names_the_study_that_has_the_models(command, capfd, tmp_path):
    items(300)[["task"]].assign(p_carpet=0.6).to_csv(tmp_path / "scores.csv", index=False)
    (tmp_path / "s.toml").write_text('design = "design.json"\nitems = "items.csv"\nmodels = "scores.csv"\n')
    process, _ = command(files=["s.toml"])
    process.terminate()
    assert process.wait() == 0
    assert "`crowdui aggregate study.db --study s.toml`" in capfd.readouterr().err


def test_a_port_in_use_is_named_and_no_database_is_left(host, db):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(CrowdUIError, match=f"Port {port} is in use"):
            host(study(), port=port)
    assert not db.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"port": 70000}, "0 to 65535"),
        ({"public_url": "example.org"}, "public address"),
        ({"colleagues": "a,"}, "name"),
    ],
)
def test_bad_options_are_refused(host, options, message):
    with pytest.raises(CrowdUIError, match=message):
        host(study(), **options)


def test_it_starts_inside_a_running_event_loop_as_in_a_notebook(db):
    async def cell():
        with pytest.warns(CrowdUIWarning, match="no gold"):
            return crowdui.serve(design(), items(2), db=db, port=0, colleagues=["<b>"])

    server = asyncio.run(cell())
    assert get(server.requester_url).status_code == 200
    assert "Link for &lt;b&gt;" in server._repr_html_()
    server.stop()
    server.stop()
    assert server.summary().startswith("Stopped")
    with pytest.raises(httpx2.TransportError):
        get(server.url)


def test_running_the_cell_again_restarts_the_server_unless_the_study_is_refused(host):
    first = host(study())
    second = host(study(9), port=first.port)
    with pytest.raises(CrowdUIError, match="another design"):
        host(study(family="plain"))
    assert first.summary().startswith("Stopped")
    assert len(Worker(second.url, "ann").finish()) == 9


def test_a_failed_write_is_not_acknowledged_and_the_retry_counts(host, db, monkeypatch):
    ann = Worker(host(study()).url, "ann").start()
    form, put = ann.form | {"answer": ann.choices[0]}, Store.put

    def failing(*args):
        put(*args)
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(Store, "put", failing)
        assert ann.send(**form).status == 503
    assert read_store(db).answers.empty
    assert ann.send(**form).status == 200
    assert len(read_store(db).answers) == 1


def test_one_failure_in_a_batch_spares_the_rest_and_none_returns_before_the_commit(db):
    with Store(db, study(family="plain")) as store:
        batches = GroupCommit(store)

        async def answer(task, label):
            await batches.run(lambda: store.record(f"w-{task}", task, label))
            return list(read_store(db).workers["worker"])

        async def together():
            jobs = (answer("t0", "carpet"), answer("t1", "marble"), answer("t2", "carpet"))
            return await asyncio.gather(*jobs, return_exceptions=True)

        first, failed, last = asyncio.run(together())
    assert first == last == ["w-t0", "w-t2"]
    assert isinstance(failed, CrowdUIError)


def test_the_users_templates_are_used_and_a_mistake_stops_the_start(host, tmp_path):
    (tmp_path / "own" / "server").mkdir(parents=True)
    (tmp_path / "own" / "page.css").write_text("{% include 'builtin/page.css' %} .ours {}")
    server = host(study(templates=tmp_path / "own"))
    assert re.search(r"\.cui-card.*\.ours", get(server.url + "static/style.css").text, re.DOTALL)
    (tmp_path / "own" / "server" / "finished.html").write_text("Thanks\n{% if %}")
    with pytest.raises(CrowdUIError, match=r"finished\.html, line 2"):
        host(study(templates=tmp_path / "own"))


def test_the_summary_gives_the_pay_to_offer(host):
    assert "£1.25" in host(study(base_pay=125, currency="GBP")).summary()
