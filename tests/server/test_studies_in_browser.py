"""Pairs, many labels and tags on the server, in a real browser, from the study file to labels and bonuses."""

import re
from collections import Counter

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from page_studies import breeds_study, pair_study, tags_study
from playwright.sync_api import expect
from server_client import Worker
from server_studies import design
from worker_places import DESKTOP, PHONE, keys, looked

import crowdui
from crowdui.pages.page import Page

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")


@pytest.fixture
def visit(browser):
    """Open a worker's link. A script's error, a blocked resource or a call to another host fails the test."""
    tabs, faults = [], []

    def open_it(server, name, screen=DESKTOP):
        def guard(route):
            if route.request.url.startswith(server.url):
                return route.continue_()
            faults.append(route.request.url)
            return route.abort()

        tabs.append(tab := browser.new_page(**screen))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.route("**/*", guard)
        tab.goto(f"{server.url}?PROLIFIC_PID={name}&SESSION_ID=s-{name}")
        return tab

    yield open_it
    for tab in tabs:
        tab.close()
    assert not faults


def step(tab):
    looked(tab)
    return tab.evaluate("document.querySelector('input[name=step]')?.value ?? ''")


def submit(tab):
    tab.locator(".cui-button").first.click()


def reach_the_items(tab, study):
    """Consent, practise with the first choice of each question, and pass the check."""
    while (now := step(tab)) != "item":
        if now.startswith("check"):
            tab.locator(".cui-choice").nth(Page.of(study, "main").explanation.check.answer).click()
        elif now.startswith("practice"):
            tab.locator(".cui-card :is(.cui-choice:visible, [role=option])").first.click()
        submit(tab)
    assert [fault["id"] for fault in Axe().run(tab).response["violations"]] == []
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tasks(tab):
    """The task on the screen, for as long as there is one. Its pictures have loaded."""
    while step(tab) == "item":
        tab.wait_for_function("() => [...document.querySelectorAll('.cui-card img')].every((one) => one.naturalWidth)")
        yield re.search(r"(?:Request|Photo) (\w+)", tab.inner_text(".cui-content"))[1]
    expect(tab.locator(".cui-code")).to_be_visible()


def finish_by_key(tab):
    if tab.get_by_text("This is the last item").count():
        keys(tab, "Enter")


def assert_labels_and_bonuses(cli, study, truth, names):
    """Each checked answer was right, so it earns the best pay for its true label."""
    cli("aggregate", "study.db", "--out", "labels.csv")
    labels = pd.read_csv("labels.csv", dtype=str, keep_default_na=False).set_index("task")
    cli("pay", "study.db", "--platform", "prolific", "--out", "bonuses.csv")
    answers, due = crowdui.read_answers("study.db"), Counter()
    for one in answers[answers["checked"]].itertuples():
        name = getattr(one, "question", "")
        asked = study.parts[name].design
        due[one.worker] += max(asked.pay_for(choice.id, truth[one.task][name]) for choice in asked.choices)
    assert answers.groupby("worker")["checked"].sum().to_dict() == dict.fromkeys(names, study.scored_per_worker)
    paid = pd.read_csv("bonuses.csv", header=None, index_col=0)[1]
    assert (100 * paid).round().to_dict() == due and min(due.values()) > 0
    return labels


def test_a_pair_with_markdown_and_code_and_a_rating(host, visit, cli, tmp_path):
    path, truth = pair_study(tmp_path, answers_per_item=2)
    server = host(path)
    for name, by_key in (("ann", True), ("bob", False)):
        tab = visit(server, name)
        reach_the_items(tab, server.study)
        expect(tab.locator(".cui-content strong").first).to_have_text("smallest")
        expect(tab.locator("pre.cui-text")).to_contain_text("return None  # <empty>")
        expect(tab.locator(".cui-card")).to_contain_text("Neither is clearly better.")
        example = tab.get_by_alt_text("A good answer")
        example.scroll_into_view_if_needed()
        expect(example).to_have_js_property("naturalWidth", 40)
        tab.evaluate("scrollTo(0, 0)")
        for task in tasks(tab):
            left, right = ("sorted(" in text for text in tab.locator(".cui-sides > *").all_inner_texts())
            side, rating = "tie" if left == right else "AB"[right], truth[task]["clear"]
            if by_key:
                keys(tab, str(["A", "tie", "B"].index(side) + 1), rating)
                finish_by_key(tab)
            else:
                tab.locator(f"[name=answer_q1][value={side}]").check()
                tab.locator(f"[name=answer_q2][value='{rating}']").check()
                submit(tab)
    labels = assert_labels_and_bonuses(cli, server.study, truth, ["ann", "bob"])
    for question in ("better", "clear"):
        found = labels[labels["question"] == question]["label"]
        assert [found[f"t{n}"] for n in range(4)] == [truth[f"t{n}"][question] for n in range(4)]


def test_120_breeds_by_keyboard_and_on_a_phone(host, visit, cli, tmp_path):
    path, truth = breeds_study(tmp_path, answers_per_item=2)
    server = host(path)
    tab = visit(server, "ann")
    reach_the_items(tab, server.study)
    for task in tasks(tab):
        tab.keyboard.type(truth[task][""].lower() + "\n")
        finish_by_key(tab)
    tab = visit(server, "bob", PHONE)
    reach_the_items(tab, server.study)
    for task in tasks(tab):
        tab.get_by_role("combobox").tap()
        tab.keyboard.insert_text(truth[task][""][:-1])
        tab.get_by_role("option").filter(has=tab.get_by_text(truth[task][""], exact=True)).tap()
        tab.locator(".cui-button").first.tap()
    labels = assert_labels_and_bonuses(cli, server.study, truth, ["ann", "bob"])
    assert [labels["label"][f"t{n}"] for n in range(4)] == [truth[f"t{n}"][""] for n in range(4)]


def test_five_tags_a_picture(host, visit, cli, tmp_path):
    path, truth = tags_study(tmp_path, answers_per_item=2)
    server = host(path)
    for name, screen in (("ann", DESKTOP), ("bob", PHONE)):
        tab = visit(server, name, screen)
        reach_the_items(tab, server.study)
        for task in tasks(tab):
            ticks = [at for at, label in enumerate(truth[task].values()) if label == "yes"]
            if screen is DESKTOP:
                keys(tab, *([*(str(at + 1) for at in ticks), "Enter"] if ticks else ["0"]))
                finish_by_key(tab)
            else:
                for at in ticks or [5]:  # the last is "None of these"
                    tab.locator(".cui-ticks .cui-choice").nth(at).tap()
                tab.locator(".cui-button").first.tap()
    labels = assert_labels_and_bonuses(cli, server.study, truth, ["ann", "bob"])
    for task in (f"t{n}" for n in range(4)):
        assert labels.loc[task].set_index("question")["label"].to_dict() == truth[task]


def test_an_items_text_runs_no_script_and_calls_no_other_host(host, visit):
    other = "http://127.0.0.1:9"
    text = f"<script>x.y</script><img src={other}/a onerror=x.y> ![p]({other}/b) [l]({other}/c) <{other}/d>"
    fields = {"image_text": "text", "image_notes": "markdown", "video_code": "code"}
    items = pd.DataFrame({"task": ["x", "y"], **dict.fromkeys(fields, text)})
    server = host(crowdui.Study.create(design(), items, fields=fields))
    Worker(server.url, "ann", SESSION_ID="s-ann").start()
    tab = visit(server, "ann")
    for _ in items["task"]:
        assert step(tab) == "item" and not tab.locator("main :is(a, img, video, script)").count()
        assert [one.count("<script>x.y</script>") for one in tab.locator(".cui-text").all_inner_texts()] == [1, 1, 1]
        tab.locator(".cui-choice").first.click()
        submit(tab)
    expect(tab.locator(".cui-code")).to_be_visible()


def test_the_live_page_blocks_a_worker_only_after_a_yes(host, browser, db):
    server = host(crowdui.Study.create(design(), pd.DataFrame({"task": ["x"], "text": ["One"]})))
    Worker(server.url, "ann").finish()
    with browser.new_page() as tab:
        tab.goto(server.requester_url)
        tab.get_by_role("button", name="Block ann").click()  # with no listener, the question is dismissed
        assert not server.status().blocked
        tab.on("dialog", lambda dialog: dialog.accept())
        tab.get_by_role("button", name="Block ann").click()
        expect(tab.get_by_text("finished, blocked")).to_be_visible()
        tab.get_by_role("button", name="Unblock ann").click()
        expect(tab.get_by_role("button", name="Block ann", exact=True)).to_be_visible()
    assert not server.status().blocked
