"""The built page in Chromium, on a stand-in for Mechanical Turk that fills the template and takes the form."""

import csv
import html
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from page_studies import AWKWARD, design_of, filled, input_rows, serving, study_of, write_image, write_sound
from playwright.sync_api import expect
from worker_places import looked

from crowdui import Study, build
from crowdui.pages.page import Page, shown
from crowdui.pages.render import hit_page
from crowdui.study.items import read_items

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
KINDS = ["threshold", "multiplicative", "priced", "many", "rating", "slider", "awkward"]


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def turk(page, tmp_path):
    out, posts = tmp_path / "hit", []

    class Site(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=out)

        def do_POST(self):
            posts.append((self.path, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))))
            self.send_error(404, "Received")

        def log_message(self, *_):
            pass

    def start(study, *, hit=0, assignment="3ASSIGNMENT", wrap="{}"):
        build(study, out=out)
        row = input_rows(out)[hit]
        (out / "hit.html").write_text(wrap.replace("{}", filled(out, row)), encoding="utf-8")
        page.goto(f"{address}/hit.html?" + urlencode({"assignmentId": assignment, "turkSubmitTo": address}))
        return row

    def submit(row):
        """Submit, and write the batch results as Mechanical Turk does, two cells short."""
        with page.expect_navigation():
            page.get_by_role("button", name="Submit").click()
        ((path, form),) = posts
        assert path == "/mturk/externalSubmit"
        fixed = {"HITId": "3HIT", "AssignmentId": form.pop("assignmentId"), "WorkerId": "A1WORKER"}
        cells = fixed | {f"Input.{k}": v for k, v in row.items()} | {f"Answer.{k}": v for k, v in form.items()}
        with (tmp_path / "batch.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows([[*cells, "Approve", "Reject"], cells.values()])
        return tmp_path / "batch.csv"

    with serving(Site) as address:
        yield SimpleNamespace(start=start, submit=submit, posts=posts, address=address)


def ingest(cli, *args):
    cli("ingest", *args, "--out", "answers.csv")
    return pd.read_csv("answers.csv", dtype={"task": str, "label": str}).set_index("task")


def cards(page):
    return page.locator(".cui-card").all()


def chosen(page):
    return page.evaluate("[...document.querySelectorAll('.cui-card')].map(crowdui.value)")


@pytest.mark.parametrize(("kind", "size"), [("threshold", 6), ("rating", 6), ("many", 11)])
def test_what_was_clicked_comes_back_through_ingest(turk, page, cli, kind, size):
    work = 2 * (size - 1) - 1
    study = study_of(kind, [f"Sentence {n}" for n in range(work)], items_per_worker=size, gold_share=0.1)
    row = turk.start(study, hit=-1)  # the short one, with an unused slot
    task_of, choices, clicked = {item.text: item.task for item in study.items}, study.design.choices, {}
    assert len(cards(page)) == size - 1
    written = Path("hit/template.html").read_text(encoding="utf-8").count("<fieldset")
    assert written == (1 if kind == "many" else size)  # too large for the platform, unless the browser copies them
    for at, card in enumerate(cards(page)):
        choice = choices[at * 7 % len(choices)]
        card.locator(".cui-choice").filter(has=page.get_by_text(choice.text, exact=True)).click()
        clicked[task_of[card.locator(".cui-text").inner_text()]] = choice.id
    answers = ingest(cli, turk.submit(row), "--design", "hit/design.json")
    assert answers.label.to_dict() == clicked
    assert set(answers.assignment) == {"3ASSIGNMENT"}


def test_the_page_works_inside_the_requester_sites_form(turk, page, cli):
    form = '<!DOCTYPE html><form id="mturk_form" method="post"><input type="hidden" name="assignmentId">{}</form>'
    row = turk.start(study_of("threshold", ["only"], gold_each=0), wrap=form)
    assert Axe().run(page).response["violations"] == []
    page.keyboard.press("2")
    assert ingest(cli, turk.submit(row)).label.to_dict() == {"t0": design_of("threshold").choices[1].id}


def test_sliders_add_up_and_come_back_with_no_design(turk, page, cli):
    row = turk.start(study_of("slider", list("abc"), gold_each=0))
    first, second, third = cards(page)
    first.get_by_label("cat").fill("15")
    first.get_by_label("fox").fill("60")
    assert first.locator(".cui-chance span").all_inner_texts() == ["15%", "25%", "60%"]
    second.get_by_text("Use these chances").click()
    third.scroll_into_view_if_needed()
    page.keyboard.type("90")
    page.keyboard.press("Enter")
    answers = ingest(cli, turk.submit(row)).loc[[row[f"task_{n}"] for n in (1, 2, 3)]]
    beliefs = answers[["p_cat", "p_dog", "p_fox"]].to_numpy().tolist()
    assert beliefs == [[0.15, 0.25, 0.6], [0.5, 0.3, 0.2], [0.9, 0.06, 0.04]]


def test_a_slider_posts_what_it_shows_after_going_back(turk, page):
    turk.start(study_of("slider", ["only"], gold_each=0))
    page.get_by_label("cat").fill("0")
    page.goto(turk.address)
    page.go_back()
    page.get_by_text("Use these chances").click()
    assert chosen(page) == ["0/60/40"]
    assert page.locator(".cui-chance span").all_inner_texts() == ["0%", "60%", "40%"]


def test_everything_displays_as_typed(turk, page, cli):
    words = AWKWARD[0] + AWKWARD[1]
    study = study_of("awkward", AWKWARD, title=words, instructions="\n\n".join(AWKWARD), consent=words)
    row = turk.start(study)
    assert page.title() == page.locator("h1").inner_text() == words
    assert page.locator(".cui-prose").all_inner_texts() == [words, *AWKWARD]
    tasks = [html.unescape(row[f"task_{n + 1}"]) for n in range(len(cards(page)))]
    assert page.locator(".cui-text").all_inner_texts() == [study.items[task].text for task in tasks]
    assert page.locator(".cui-text:dir(rtl)").all_inner_texts() == [AWKWARD[4]]
    assert cards(page)[0].locator("legend").inner_text() == study.design.question
    assert cards(page)[0].locator(".cui-choice b").all_inner_texts() == list(study.design.labels)
    for at, card in enumerate(cards(page)):
        card.locator(".cui-choice").nth(at % 3).click()
    assert chosen(page) == [study.design.labels[at % 3] for at in range(len(tasks))]
    assert len(ingest(cli, turk.submit(row), "--design", "hit/design.json")) == len(tasks)


def test_keys_answer_and_move_on_but_never_answer_an_item_unseen(turk, page):
    page.set_viewport_size({"width": 1000, "height": 320})
    turk.start(study_of("rating", list("abc"), gold_each=0, instructions="Read this.\n\n" * 10))
    page.keyboard.press("4")
    assert chosen(page) == [None] * 3
    expect(cards(page)[0].locator(".cui-text")).to_be_in_viewport()
    looked(page)
    page.keyboard.down("0")
    looked(page)
    page.keyboard.down("0")  # held down
    page.keyboard.up("0")
    page.keyboard.press("Alt+2")
    assert chosen(page) == ["0", None, None]
    for key in "31":
        page.keyboard.press(key)
        looked(page)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert [turk.posts[0][1][f"answer_{n}"] for n in (1, 2, 3)] == ["0", "3", "1"]


def test_submit_points_to_what_is_unanswered(turk, page):
    turk.start(study_of("threshold", list("abc"), gold_each=0))
    cards(page)[0].locator(".cui-choice").first.click()
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("status")).to_have_text("2 still to answer")
    expect(cards(page)[1]).to_be_focused()
    assert turk.posts == []


def test_a_hit_that_is_not_accepted_cannot_be_answered(turk, page):
    turk.start(study_of("threshold"), assignment="ASSIGNMENT_ID_NOT_AVAILABLE")
    page.keyboard.press("1")
    assert set(chosen(page)) == {None}
    expect(page.get_by_role("button", name="Submit")).to_be_disabled()
    expect(page.get_by_role("status")).to_have_text("Accept the HIT to start.")


def test_media_loads_from_its_own_host_alone_and_a_failure_can_be_reported(turk, page, cli, tmp_path):
    items = pd.DataFrame(
        [
            {"task": "picture", "image_url": str(write_image(tmp_path / "a.png")), "text": "A caption"},
            {"task": "sound", "audio_url": str(write_sound(tmp_path / "b.wav"))},
            {"task": "gone", "video_url": f"{turk.address}/gone.mp4"},
        ]
    )
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    row = turk.start(Study.create(design_of("threshold"), items))
    page.wait_for_function("document.querySelector('audio').readyState > 1")  # with no click on play
    assert page.locator("img").evaluate("image => image.naturalWidth") == 40
    expect(page.locator(".cui-failed")).to_have_count(1)
    assert Axe().run(page).response["violations"] == []
    for card in cards(page):
        card.locator(".cui-broken" if card.locator(".cui-failed").count() else ".cui-choice").first.click()
    assert sorted(ingest(cli, turk.submit(row)).index) == ["picture", "sound"]
    assert [url for url in asked if not url.startswith((turk.address, "data:"))] == []


def test_the_preview_opens_from_disk_and_sends_nothing(page, tmp_path):
    for seed, name in enumerate(("a.png", "b.png")):
        write_image(tmp_path / "in" / name, seed)
    settings = {"practice": {"b.png": "granite"}, "media_url": "https://example.org/not-uploaded-yet"}
    build(Study.create(design_of("threshold"), tmp_path / "in", **settings), out=tmp_path / "out")
    page.context.set_offline(True)
    page.goto((tmp_path / "out" / "preview.html").as_uri())
    assert page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)") == [40, 40]
    page.locator("figure").get_by_role("button", name="Enlarge").click()
    assert page.locator("figure img").bounding_box()["height"] > 300
    expect(page.locator("figcaption")).to_have_text("This one is granite.")
    page.locator(".cui-choice").first.click()
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("status")).to_contain_text("nothing was sent")


@pytest.mark.parametrize("kind", KINDS)
def test_no_axe_violations_and_no_sideways_scrolling(page, tmp_path, kind):
    items = pd.DataFrame({"task": ["a"], "text": ["x" * 200], "image_url": [str(write_image(tmp_path / "a.png"))]})
    page.set_content(
        hit_page(Page(design_of(kind), instructions="Look closely.", scored=1), map(shown, read_items(items)))
    )
    page.locator(".cui-choice").first.click()
    for width in (1200, 320):
        page.set_viewport_size({"width": width, "height": 2400})
        assert Axe().run(page).response["violations"] == []
        assert page.evaluate("document.documentElement.scrollWidth") == width
