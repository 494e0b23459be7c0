import io
import os
import re
from http.client import HTTPConnection

import pandas as pd
import pytest
from server_client import Worker, get
from server_studies import items, known, study

import crowdui
from crowdui.base.money import format_money
from crowdui.store.snapshot import read_store


def test_her_id_alone_shows_nothing_of_what_she_answered(host):
    server = host(study(3, family="plain", gold=known("g", 1, 1), items_per_worker=4))
    pages = []
    for name, label in (("ann", "carpet"), ("bob", "granite")):
        Worker(server.url, name).finish(lambda _, label=label: label)
        pages.append(Worker(server.url, name).page)
    assert pages[0] == pages[1]


def test_once_she_has_a_submission_id_a_visit_needs_it_or_her_browser(host):
    server = host(study())
    ann = Worker(server.url, "ann", SESSION_ID="s1").start()
    for query in ("PROLIFIC_PID=ann", "PROLIFIC_PID=ann&SESSION_ID=s2", "participantId=ann&assignmentId=s1"):
        stranger = Worker(f"{server.url}?{query}")
        assert (stranger.status, stranger.shown) == (403, None)
        assert stranger.send(**ann.form, answer=ann.choices[0]).status == 403
    ann.link = server.url + "?PROLIFIC_PID=ann"
    assert len(ann.reload().finish()) == 6
    ann.link += "&SESSION_ID=s2"
    assert "already taken part" in ann.reload().page
    assert not ann.code


def test_she_cannot_answer_an_item_that_she_was_not_given(host, db):
    server = host(study())
    ann, bob = (Worker(server.url, name).start() for name in ("ann", "bob"))
    for ticket in (ann.form["ticket"], "t0", "0", ""):
        assert bob.send(ticket=ticket, task="t0", answer=bob.choices[0]).status == 409
    assert read_store(db).answers.empty


def test_a_colleagues_name_is_no_use_without_her_key(host):
    server = host(study(), colleagues="ann, bob")
    assert Worker(server.colleague_urls["ann"].replace("=ann", "=bob")).step == ""
    assert Worker(server.url + "?colleague=ann&key=é").step == ""
    assert Worker(server.url, "ann").step == ""
    Worker(server.colleague_urls["ann"]).start()
    assert Worker(host(study()).url, "ann").status == 403


def test_gold_and_ordinary_items_differ_in_nothing_but_their_content(host):
    pool = pd.DataFrame({"task": [f"secret-{n}" for n in range(6)], "text": [f"t{n}" for n in range(6)]})
    server = host(study(pool=pool, gold={"secret-0": "carpet", "secret-1": "granite"}, items_per_worker=5))
    ann = Worker(server.url, "ann")
    ann.finish()
    shapes = {
        (re.sub(r"[0-9a-f]{32}|\d+|Next|Finish| data-final", "", reply.text), tuple(reply.headers))
        for reply in ann.replies
        if 'value="item"' in reply.text
    }
    assert len(shapes) == 2  # the first item has no earlier answer above it
    assert not any("secret" in reply.text for reply in ann.replies)


@pytest.fixture
def folder(tmp_path):
    for n, name in enumerate(("carpet/one.png", "granite/two.png", "granite/three #3.mp3")):
        file = tmp_path / "media" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(bytes(range(n, n + 100)))
        os.utime(file, (1e9 * (n + 1),) * 2)
    return tmp_path / "media"


def media_seen(worker):
    worker.start()
    while worker.step == "item":
        yield worker.find(r'src="(media/[^"]+)"')
        worker.send(answer=worker.choices[0])


def test_media_have_new_names_for_each_worker_and_answer_ranges(host, folder):
    server = host(study(pool=folder))
    ann, bob = (list(media_seen(Worker(server.url, name))) for name in ("ann", "bob"))
    assert len({*ann, *bob}) == 6
    assert all(re.fullmatch(r"media/[0-9a-f]{32}/(image|audio)", address) for address in ann)
    replies = [get(server.url + address) for address in ann]
    assert sorted(reply.content[0] for reply in replies) == [0, 1, 2]
    assert len({reply.headers["last-modified"] for reply in replies}) == 1
    assert not any(re.search("carpet|granite", str(reply.headers)) for reply in replies)
    part = get(server.url + next(a for a in ann if a.endswith("audio")), headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content, part.headers["content-type"]) == (206, bytes(range(12, 22)), "audio/mpeg")


def test_no_path_reaches_a_file(host, folder):
    server = host(study(pool=folder))
    ticket = Worker(server.url, "ann").start().form["ticket"]
    for path in (
        *("/media/carpet/one.png", "/media/../study.db", "/media/%2e%2e/study.db", f"/media/{ticket}/..%2fstudy.db"),
        *("/media/%00/image", "/static/../study.db", "/static/item.html", "/study.db"),
    ):
        connection = HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", path)
        assert connection.getresponse().status == 404
        connection.close()


def test_the_requesters_pages_need_the_token(host):
    server = host(study(), colleagues="ann")
    Worker(server.url, "worker-one").finish()
    key = server.colleague_urls["ann"].rpartition("=")[2]
    for path in ("requester", "answers.csv"):
        for query in ("", "?token=", "?token=é", f"?token={key}"):
            reply = get(server.url + path + query)
            assert (reply.status_code, "worker-one" in reply.text) == (403, False)
        assert "worker-one" in get(server.requester_url.replace("requester", path)).text


def test_links_and_the_code_survive_a_restart_and_differ_between_studies(host, tmp_path):
    def handed_out(**options):
        server = host(study(), colleagues="ann", public_url="https://example.org/lab", **options)
        return {server.requester_url, server.colleague_urls["ann"], server.completion_code}

    first = handed_out()
    assert sum(link.startswith("https://example.org/lab/") for link in first) == 2
    assert handed_out() == first
    assert not handed_out(db=tmp_path / "other.db") & first


@pytest.mark.parametrize(("family", "scored"), [("threshold", None), ("threshold", 2), ("full", None)])
def test_the_live_spend_is_what_pay_pays(host, db, family, scored):
    settings = {"gold_share": 0.5, "items_per_worker": 10, "scored_gold": scored, "currency": "GBP", "base_pay": 55}
    server = host(study(family=family, gold=known("g", 4, 4), **settings))
    for name in ("ann", "bob", "cy"):
        Worker(server.url, name).finish()
    page = get(server.requester_url).text
    server.stop()
    cents = crowdui.pay(db).total_cents
    assert cents > 0
    assert f"<dt>Bonuses</dt><dd><b>{format_money(cents, 'GBP')}</b>" in page
    assert f"<dt>Spend</dt><dd><b>{format_money(cents + 3 * 55, 'GBP')}</b>" in page


def test_the_download_holds_no_formula_and_reads_back(host, db, tmp_path):
    server = host(study(pool=items(1, **{"=1+1": "sum"})), colleagues="@ann")
    Worker(server.colleague_urls["@ann"]).finish()
    text = get(server.requester_url.replace("requester", "answers.csv")).text
    assert not any(cell.startswith(("=", "@")) for cell in pd.read_csv(io.StringIO(text), dtype=str).to_numpy().flat)
    (tmp_path / "answers.csv").write_text(text)
    pd.testing.assert_frame_equal(crowdui.read_answers(tmp_path / "answers.csv"), crowdui.read_answers(db))


def test_requests_past_the_limits_are_refused(host):
    ann = Worker(host(study()).url, "ann").start()
    assert ann.browser.post(ann.link, data=ann.form | {"answer": "x" * 17_000}).status_code == 413
    assert ann.browser.post(ann.link, content=iter([b"x" * 9000] * 2)).status_code == 413
    assert ann.browser.post(ann.link, content=b"\xff\x00{").status_code == 400
    assert get(ann.link + "&pad=" + "x" * 2048).status_code == 414
    assert len(ann.reload().finish()) == 6
