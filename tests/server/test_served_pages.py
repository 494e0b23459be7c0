"""The served pages in a real browser."""

import wave

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect
from server_client import Worker
from server_studies import design, known, study
from worker_places import looked

import crowdui
from crowdui.pages.page import Page
from crowdui.pages.render import hit_page
from crowdui.store.snapshot import read_store

AWKWARD = ["<script>alert(1)</script> &amp; <b>", "${x} costs $5 {{ 1 + 1 }}", '"it\'s"  😀\nnext line', "שלום עולם"]
PRACTICE = (None, None, "more than 80% carpet", None, "no more than 80% carpet", None)
expect.set_options(timeout=30_000)


@pytest.fixture
def tab(browser):
    """A phone's screen. A script's error, or anything that the content policy blocks, fails the test."""
    page, faults = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    yield page
    page.close()
    assert not faults


def settle(tab):
    tab.wait_for_selector("form[aria-busy]", state="detached")


def submit(tab, choice=None):
    if choice:
        tab.get_by_text(choice, exact=True).first.click()
    tab.locator(".cui-button").first.click()
    settle(tab)


def press(tab, *keys):
    for key in keys:
        looked(tab)
        tab.keyboard.press(key)
        settle(tab)


def at_first_item(tab, server):
    tab.goto(Worker(server.url, "ann").start().link)


def assert_accessible(tab):
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in Axe().run(tab).response["violations"]] == []
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_clicks_and_keys_come_back_as_labels_and_bonuses(host, tab, cli):
    truth = {"t0": "carpet", "t1": "granite", "t2": "granite"}
    gold = known("g", 4, 1)
    known_too = truth | dict(zip(gold["task"], gold["label"], strict=True))
    server = host(study(3, gold=gold, items_per_worker=8, gold_share=0.6, completion_code="C0DE"))
    for name, by_key in (("ann", False), ("bob", True), ("cy", True)):
        tab.goto(f"{server.url}?PROLIFIC_PID={name}&STUDY_ID=s&SESSION_ID=s{name}")
        for choice in (*PRACTICE, "8¢"):
            submit(tab, choice)
        for _ in range(8):
            task = tab.inner_text(".cui-text")
            says_granite = known_too[task] == "granite" or (name, task) == ("cy", "g0")
            if by_key:
                press(tab, "12"[says_granite])
            else:
                submit(tab, design().choices[says_granite].text)
        if by_key:
            press(tab, "Enter")
        expect(tab.locator(".cui-code")).to_have_text("C0DE")
    server.stop()

    cli("aggregate", "study.db", "--out", "labels.csv")
    assert pd.read_csv("labels.csv", index_col="task")["label"].to_dict() == known_too
    cli("pay", "study.db", "--platform", "prolific", "--out", "bonuses.csv")
    assert pd.read_csv("bonuses.csv", header=None, dtype=str).to_numpy().tolist() == [
        ["ann", "0.16"],  # four carpets at 2¢, and a granite at 8¢
        ["bob", "0.16"],
        ["cy", "0.14"],
    ]


def test_no_page_has_an_accessibility_fault(host, tab):
    server = host(study(1, gold=known("g", 1, 1), items_per_worker=2, answers_per_item=1), colleagues="zoe")
    tab.goto(server.url + "?PROLIFIC_PID=unlucky")
    for choice in (*PRACTICE, "0¢", "2¢"):
        assert_accessible(tab)
        submit(tab, choice)
    expect(tab.get_by_text("A return is not a rejection")).to_be_visible()
    assert_accessible(tab)
    ann = Worker(server.url, "ann").start()
    for address in (ann.link, server.url, server.colleague_urls["zoe"]):
        tab.goto(address)
        assert_accessible(tab)
    ann.finish()
    for address in (ann.link, server.url + "?participantId=late", server.requester_url):
        tab.goto(address)
        assert_accessible(tab)


def test_the_item_is_the_one_that_build_renders(host, tab, browser):
    served = study(1)
    at_first_item(tab, host(served))
    built = browser.new_page()
    built.set_content(hit_page(Page.of(served, "main"), [{"text": "t0"}]))
    for part in (".cui-content", ".cui-row", ".cui-aside", ".cui-intro"):
        assert tab.inner_html(part).split() == built.inner_html(part).replace("answer_1", "answer").split()
    built.close()


def test_awkward_text_shows_as_typed(host, tab, db):
    odd = crowdui.optimize(['<i>"a" & $b</i>', "עברית 😀"], noise=0.5, family="plain", question=AWKWARD[1])
    pool = pd.DataFrame({"task": AWKWARD, "text": AWKWARD})
    server = host(study(arms=odd, pool=pool, title=AWKWARD[0], consent=AWKWARD[2]), colleagues=[AWKWARD[0]])
    tab.goto(server.colleague_urls[AWKWARD[0]])
    assert (tab.title(), tab.inner_text("h1"), tab.inner_text(".cui-prose")) == (AWKWARD[0], AWKWARD[0], AWKWARD[2])
    for choice in (None, None, odd.labels[0], None):
        submit(tab, choice)
    seen = []
    for _ in AWKWARD:
        seen.append(tab.inner_text(".cui-text"))
        assert tab.locator("legend, .cui-choice b").all_inner_texts() == [AWKWARD[1], *odd.labels]
        press(tab, "1")
    press(tab, "Enter")
    assert sorted(seen) == sorted(AWKWARD)
    assert read_store(db).answers[["task", "label"]].to_numpy().tolist() == [[text, odd.labels[0]] for text in seen]
    tab.goto(server.requester_url)
    assert tab.inner_text("tbody td") == AWKWARD[0]


def test_a_slider_is_sent_as_set(host, tab, db):
    at_first_item(tab, host(study(2, family="full")))
    assert_accessible(tab)
    press(tab, "3", "0", "ArrowRight", "Enter")
    tab.locator("[type=range]").last.fill("55")
    submit(tab)
    assert read_store(db).answers["p_carpet"].tolist() == [0.31, 0.45]


def test_a_lost_request_or_reply_is_sent_again_and_counts_once(host, tab, db):
    at_first_item(tab, host(study(3)))
    fates = ["unsent", "proxy error", "reply lost"]

    def flaky(route):
        fate = fates.pop(0) if fates else "fine"
        if fate == "fine":
            route.continue_()
        elif fate == "proxy error":
            route.fulfill(status=502, body="<main>Bad gateway</main>")
        else:
            if fate == "reply lost":
                route.fetch()
            route.abort()

    tab.route(lambda url: "PROLIFIC_PID" in url, flaky)
    looked(tab)
    tab.keyboard.press("2")
    expect(tab.get_by_role("alert")).to_contain_text("keep trying")
    tab.keyboard.press("1")
    expect(tab.get_by_text("Item 2 of 3")).to_be_visible()
    assert read_store(db).answers["label"].tolist() == [design().choices[1].id]


def test_an_empty_form_is_not_sent_and_a_double_click_counts_once(host, tab, db):
    at_first_item(tab, host(study(3)))
    submit(tab)
    expect(tab.get_by_role("alert")).to_have_text("Please choose an answer.")
    tab.locator(".cui-choice").first.click()
    tab.locator(".cui-button").dblclick()
    expect(tab.get_by_text("Item 2 of 3")).to_be_visible()
    assert len(read_store(db).answers) == 1


def test_tab_and_enter_with_nothing_chosen_spend_no_try_of_the_check(host, tab):
    tab.goto(Worker(host(study(gold=known("g", 4, 4))).url, "ann").practise().link)
    press(tab, "Tab", "Enter", "Tab", "Enter")
    expect(tab.get_by_role("alert")).to_have_text("Please choose an answer.")
    tab.reload()
    expect(tab.get_by_text("You have two tries")).to_be_visible()


def test_a_key_alone_does_not_send_the_last_answer(host, tab, db):
    at_first_item(tab, host(study(1)))
    press(tab, "2", "1")
    assert read_store(db).answers.empty
    press(tab, "Enter")
    assert read_store(db).answers["label"].tolist() == [design().choices[0].id]


def test_media_load_ahead_from_this_host_alone_and_a_bad_file_can_be_reported(host, tab, db, tmp_path):
    folder = tmp_path / "media"
    folder.mkdir()
    Image.new("RGB", (30, 20)).save(folder / "fine.png")
    (folder / "spoilt.png").write_text("not a picture")
    with wave.open(str(folder / "tone.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    server, asked = host(study(pool=folder)), []
    tab.on("request", lambda request: asked.append(request.url))
    at_first_item(tab, server)
    loaded = "one => one.matches('.cui-failed') || one.naturalWidth === 30 || one.duration === 1"
    for later in (1, 1, 0):
        assert tab.locator("[hidden] [src^='media/']").count() == later
        tab.wait_for_function(f"() => [...document.querySelectorAll('.cui-content > *')].some({loaded})")
        assert_accessible(tab)
        submit(tab, "Did not load" if tab.locator(".cui-failed").count() else design().choices[0].text)
    assert sorted(read_store(db).answers["task"]) == ["fine.png", "tone.wav"]
    assert all(url.startswith((server.url, "data:")) for url in asked)


def test_she_is_sent_back_to_the_platform_after_her_last_answer(host, tab, db):
    back, stored_by_then = "http://127.0.0.1:8001/complete?cc=C0DE&x=1", []

    def platform(route):
        stored_by_then.append((len(read_store(db).answers), route.request.headers.get("referer")))
        route.fulfill(body="Submitted")

    tab.route(back, platform)
    at_first_item(tab, host(study(2, completion_url=back)))
    press(tab, "1", "1", "Enter")
    tab.wait_for_url(back)
    assert stored_by_then == [(2, None)]


def test_the_live_page_keeps_up(host, tab):
    server = host(study(2))
    tab.goto(server.requester_url)
    expect(tab.get_by_text("Nobody has started yet")).to_be_visible()
    Worker(server.url, "ann").finish()
    expect(tab.locator("tbody td").first).to_have_text("ann")
