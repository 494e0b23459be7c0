from pathlib import Path

import pytest
from server_client import Worker, get
from widget_driver import act, notices, shown, typed

import crowdui


@pytest.fixture
def live(files):
    """Opens live views, and stops their servers afterwards."""
    opened = []

    def opening(design="design.json", **options):
        opened.append(crowdui.live(design, "items.csv", gold="gold.csv", **{"port": 0} | options))
        return opened[-1]

    yield opening
    for view in opened:
        act(view, "stop")


def start(view, **boxes):
    return act(view, "start", **{"db": "study.db", "port": "", "colleagues": "", "public_url": ""} | boxes)


def test_it_shows_the_links_the_progress_the_spend_and_the_workers(live):
    view = live(colleagues="bo")
    assert all(link in shown(view) for link in (view.server.requester_url, view.server.colleague_urls["bo"]))
    assert "Nobody has started" in shown(view)
    Worker(view.server.url, "ann", SESSION_ID="s1").start(view.server.study).finish()
    act(view, "refresh")
    bonus = crowdui.pay("study.db", out="bonuses.csv").total_cents
    assert "Answers 20" in shown(view)
    assert f"Spend ${(view.server.study.base_pay + bonus) / 100:.2f}" in shown(view)
    assert "0 of 30 items are done" in shown(view)
    assert f'value="1" max="{1 + view.server.status().places_wanted}"' in view._frame["body"]
    assert "ann prolific finished 20" in shown(view)
    assert "No id" in (typed(view, search="zed"), shown(view))[1]


def test_a_worker_is_blocked_and_unblocked(live):
    view = live()
    for name in ("ann", "eve"):
        Worker(view.server.url, name, SESSION_ID=name).start(view.server.study).finish()
    assert "Blocked eve" in act(view, "block", worker="eve")
    assert "Blocked eve" in act(view, "refresh")
    assert "Unblock" in shown(view)
    assert crowdui.results("study.db").result.workers["worker"].tolist() == ["ann"]
    act(view, "unblock", worker="eve")
    assert len(crowdui.results("study.db").result.workers) == 2


def test_running_the_cell_again_keeps_the_links_and_either_view_stops_it(live):
    first = live(colleagues=["bo"])
    link = first.server.colleague_urls["bo"]
    Worker(link).start(first.server.study).finish()
    second = live(colleagues=["bo"])
    assert (notices(second), second.server.colleague_urls["bo"], get(link).status_code) == ("", link, 200)
    assert live(start=False).server is second.server is first.server
    assert "Stopped" in act(first, "stop")
    act(second, "refresh")
    assert second.server is None
    assert "Answers 20" in shown(second)
    assert start(second) == ""
    assert second.server


def test_a_port_in_use_or_another_design_can_be_mended_in_the_view(live):
    first = live()
    Worker(first.server.url, "ann", SESSION_ID="s1").start(first.server.study).finish()
    assert "“Port”" in notices(live(db="other.db", port=first.server.port))
    changed = live(crowdui.optimize({"carpet": 0.8, "granite": 0.2}, family="plain", noise=0.7))
    assert "Error" in notices(changed)
    assert changed.server is first.server
    act(changed, "stop")
    assert start(changed, db="second.db") == ""
    assert changed.server.db == Path("second.db").resolve()


def test_it_can_wait_for_a_click_and_its_still_copy_has_no_private_link(live):
    view = live(start=False)
    assert (view.server, Path("study.db").exists()) == (None, False)
    assert "must be a number" in start(view, port="eighty")
    start(view, colleagues="ann, bo")
    assert list(view.server.colleague_urls) == ["ann", "bo"]
    assert "token" not in str(view._repr_mimebundle_())
