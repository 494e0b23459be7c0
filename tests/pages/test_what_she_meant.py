"""Slips, scrolls and awkward items, each on the server and on a built HIT."""

import random
from contextlib import ExitStack

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from page_studies import design_of, study_of
from PIL import Image
from playwright.sync_api import expect
from worker_places import CHOSEN, DESKTOP, PHONE, keys, looked, placed, restart_time, stop_time, swipe, touch

from crowdui import Study, optimize

OVER, UP_TO = (choice.id for choice in design_of("threshold").choices)
SCROLL_KEYS = ["PageDown", "PageUp", "ArrowDown", "ArrowUp", "Home", "End", "Space", "Shift+Space"]
SLIDERS = "[...document.querySelectorAll('[type=range]')].map(range => range.value)"


@pytest.fixture(params=["server", "hit"])
def visit(request, browser, tmp_path):
    """Open a study at its first item. Gives the page, and a function that lists the answers recorded."""
    errors = []
    with ExitStack() as stack:

        def start(study, screen=DESKTOP, before=lambda page: None):
            place = stack.enter_context(placed(request.param, study, tmp_path))
            page = stack.enter_context(browser.new_context(**screen)).new_page()
            page.on("pageerror", lambda error: errors.append(error))
            before(page)
            page.goto(place.address)
            page.locator(".cui-card").first.evaluate("card => card.scrollIntoView()")
            looked(page)
            return page, lambda: place.answers(page)

        start.where = request.param
        yield start
    assert errors == []


def texts(design, count=4, **settings):
    items = pd.DataFrame({"task": range(count), "text": [f"Sentence {n}" for n in range(count)]})
    return Study.create(design_of(design) if isinstance(design, str) else design, items, **settings)


def scale(levels):
    return optimize(list(map(str, levels)), ordered=True, noise=0.5, samples=1, workers=2)


def pictures(tmp_path, size):
    Image.effect_noise(size, 60).save(tmp_path / "receipt.png")
    return Study.create(
        design_of("threshold"), pd.DataFrame({"task": ["a"], "image_url": [str(tmp_path / "receipt.png")]})
    )


def test_a_correcting_key_does_not_answer_the_next_item_and_the_slip_can_be_changed(visit):
    page, answers = visit(texts("threshold"))
    stop_time(page)
    keys(page, "2")
    expect(page.locator(".cui-last")).to_contain_text("no more than 80% carpet")
    keys(page, "1")
    expect(page.get_by_text("too soon for this item")).to_be_visible()
    assert answers() == [UP_TO]
    restart_time(page)
    keys(page, "Backspace")
    expect(page.locator(".cui-card:focus :checked")).to_have_value(UP_TO)
    page.wait_for_selector(".cui-card:focus:not(.cui-fresh)")
    keys(page, "1")
    expect(page.locator(".cui-card:focus h2")).to_have_text("Item 2")
    assert answers() == [OVER]


def test_a_key_does_not_answer_an_item_that_is_out_of_sight(visit):
    page, answers = visit(texts("threshold", instructions="Read this.\n\n" * 60))
    # The empty space under the text, and the choices beside it, are still in sight.
    page.locator(".cui-text").first.evaluate("text => scrollBy(0, text.getBoundingClientRect().bottom + 2)")
    expect(page.locator(".cui-text").first).not_to_be_in_viewport()
    keys(page, "1")
    assert answers() == []


def test_a_reload_and_a_second_tab_lose_no_answer_in_silence(visit):
    page, answers = visit(texts("threshold"))
    other = page.context.new_page()
    other.goto(page.url)
    keys(page, "2")
    assert answers() == [UP_TO]
    page.reload()
    assert answers() == [UP_TO]
    if visit.where == "hit":
        expect(page.get_by_role("status")).to_have_text("1 of 4 answered")
        expect(other.get_by_role("status")).to_have_text("1 of 4 answered")
    else:
        other.locator(".cui-choice").first.click()
        other.get_by_role("button", name="Next").click()
        expect(other.locator(".cui-message")).to_contain_text("this one was not saved")
        expect(other.locator(".cui-last")).to_contain_text("no more than 80% carpet")


def test_a_hit_keeps_its_answers_without_storage_and_shares_none_with_another_assignment(browser, tmp_path):
    with placed("hit", texts("slider"), tmp_path) as place, browser.new_context() as context:
        page = context.new_page()
        page.goto(place.address)
        page.get_by_label("cat").first.fill("80")
        page.goto(place.address.replace("A1", "A2"))
        assert place.answers(page) == []
        page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error('denied') } })")
        page.reload()
        page.get_by_label("cat").first.fill("60")
        page.reload()
        assert place.answers(page) == ["60/24/16"]


def test_typed_chances_are_whole_numbers_and_enter_never_sends_the_untouched_prior(visit):
    page, answers = visit(texts("slider", 5))
    for number in ("80", "100", "75", "5"):
        looked(page)
        keys(page, *number, "Enter")
    looked(page)
    keys(page, "Enter")
    expect(page.get_by_text("Set the chances first")).to_be_visible()
    assert [answer.split("/")[0] for answer in answers()] == ["80", "100", "75", "5"]


def test_a_typed_chance_goes_to_the_rare_label_that_is_asked_about(visit):
    page, answers = visit(texts(optimize({"ok": 0.95, "toxic": 0.05}, family="full", noise=0.5)))
    expect(page.locator("legend").first).to_have_text("What is the chance that this is toxic?")
    keys(page, "3", "1", "Backspace", "0", "Enter")
    assert answers() == ["70/30"]


@pytest.mark.parametrize(
    ("levels", "typed"),
    [
        (range(11), {"7": ["7"], "0": ["0"], "10": ["1", "0"], "1": ["1", "Enter"]}),
        (range(-2, 3), {"1": ["1"], "-2": ["-", "2"], "0": ["0"]}),
        (["none", "1", "2 or more"], {"1": ["1"], "none": ["a"], "2 or more": ["2"]}),
    ],
)
def test_on_a_scale_a_number_is_its_own_key(visit, levels, typed):
    page, answers = visit(texts(scale(levels), 5))
    for presses in typed.values():
        looked(page)
        keys(page, *presses)
    assert answers() == list(typed)


def test_after_tab_the_arrows_walk_and_only_space_or_enter_chooses(visit):
    page, answers = visit(texts("threshold"))
    page.locator(".cui-card").first.focus()
    keys(page, "Tab", "Enter", "ArrowDown")
    assert set(page.evaluate(CHOSEN)) == {None}
    keys(page, "Enter")
    assert answers() == [UP_TO]


@pytest.mark.parametrize("kind", ["slider", "rating"])
def test_a_random_run_of_scrolls_and_navigation_keys_changes_no_answer(visit, kind):
    page, answers = visit(texts(kind, instructions="Read this.\n\n" * 30))
    rng, control = random.Random(1), page.locator("[type=range], .cui-choice").first
    control.click()
    before, places = (page.evaluate(CHOSEN), page.evaluate(SLIDERS), answers()), set()
    for _ in range(12):
        page.locator("[type=range], :checked").first.focus()
        for _ in range(5):
            if rng.random() < 0.25:
                page.mouse.wheel(0, rng.randint(-400, 400))
            else:
                keys(page, rng.choice(SCROLL_KEYS))
            places.add(page.evaluate("scrollY"))
    for key in [*SCROLL_KEYS, "ArrowLeft", "ArrowRight"]:  # and each of them at a control that is out of sight
        page.locator("input").nth(3).evaluate(
            "one => { one.focus(); scrollTo(0, one.getBoundingClientRect().top + scrollY + 200) }"
        )
        keys(page, key)
    assert (page.evaluate(CHOSEN), page.evaluate(SLIDERS), answers()) == before
    assert len(places) > 5


@pytest.mark.parametrize("kind", ["slider", "rating"])
def test_a_random_run_of_swipes_answers_nothing(visit, kind):
    page, _ = visit(texts(kind, instructions="Read this.\n\n" * 30), PHONE)
    rng, before, scrolled = random.Random(2), page.evaluate(SLIDERS), 0
    for _ in range(12):
        control = rng.choice(page.locator("[type=range], .cui-choice").all())
        control.evaluate("one => one.scrollIntoView({ block: 'center' })")
        box, top = control.bounding_box(), page.evaluate("scrollY")
        x, y = box["x"] + rng.random() * box["width"], box["y"] + box["height"] / 2
        swipe(page, x, y, rng.randint(-40, 40), rng.choice([-1, 1]) * rng.randint(60, 200))
        scrolled += page.evaluate("scrollY") != top
    assert (set(page.evaluate(CHOSEN)), page.evaluate(SLIDERS)) == ({None}, before)
    assert scrolled


def test_a_sideways_drag_and_a_tap_do_set_a_slider(visit):
    page, _ = visit(texts("slider"), PHONE)
    slider = page.get_by_label("cat").first
    box = slider.bounding_box()
    y = box["y"] + box["height"] / 2
    while slider.input_value() == "50":  # a touch just after a scroll only stops it
        swipe(page, box["x"] + box["width"] / 2, y, 0.3 * box["width"], 4)
    assert 78 <= int(slider.input_value()) <= 86
    touch(page, (box["x"] + 0.2 * box["width"], y))
    assert 14 <= int(page.evaluate(CHOSEN)[0].split("/")[0]) <= 22


@pytest.mark.parametrize("screen", [PHONE, DESKTOP])
def test_the_choices_stay_in_reach_of_a_long_text(visit, screen):
    page, _ = visit(study_of("threshold", ["Some words here. " * 1000], gold_each=0), screen)
    expect(page.locator(".cui-choice").first).to_be_in_viewport()
    page.locator(".cui-text").press("End")
    page.wait_for_function("() => document.querySelector('.cui-text').scrollTop > 1000")
    assert Axe().run(page).response["violations"] == []


@pytest.mark.parametrize("screen", [PHONE, DESKTOP])
def test_a_tall_picture_can_be_enlarged(visit, tmp_path, screen):
    page, _ = visit(pictures(tmp_path, (400, 3000)), screen)
    looked(page)
    small = page.locator("img").bounding_box()
    page.get_by_role("button", name="Enlarge").click()
    large = page.locator("img").bounding_box()
    assert large["width"] >= 250 and large["height"] == pytest.approx(7.5 * large["width"], abs=2)
    assert page.locator(".cui-card").bounding_box()["height"] < 2 * screen["viewport"]["height"]
    assert page.evaluate("document.documentElement.scrollWidth") == screen["viewport"]["width"]
    assert Axe().run(page).response["violations"] == []
    page.get_by_role("button", name="Shrink").click()
    assert page.locator("img").bounding_box()["height"] == small["height"]


@pytest.mark.parametrize("failures", [1, 2])
def test_a_picture_that_failed_is_tried_again(visit, tmp_path, failures):
    fates = [False] * failures

    def flaky(page):
        page.route("**/media/**", lambda route: route.continue_() if not fates or fates.pop() else route.abort())

    page, _ = visit(pictures(tmp_path, (40, 30)), before=flaky)
    if failures == 2:
        page.get_by_role("button", name="Try again").click()
    expect(page.locator("img")).to_have_js_property("naturalWidth", 40)
    expect(page.locator(".cui-failed")).to_have_count(0)


def test_a_failure_that_is_noticed_twice_still_gets_its_retry(visit, tmp_path):
    page, _ = visit(pictures(tmp_path, (40, 30)))
    page.locator("img").evaluate("picture => [1, 2].forEach(() => picture.dispatchEvent(new Event('error')))")
    assert page.locator(".cui-failed").count() == 0


def test_a_picture_that_has_not_come_cannot_be_answered(browser, tmp_path):
    with placed("server", pictures(tmp_path, (40, 30)), tmp_path) as place, browser.new_page() as page:
        page.route("**/media/**", lambda route: None)
        page.goto(place.address, wait_until="domcontentloaded")
        looked(page)
        keys(page, "1")
        page.locator(".cui-choice").first.click()
        expect(page.get_by_text("still loading")).to_be_visible()
        assert page.evaluate(CHOSEN) == [None]


def test_on_a_phone_no_word_is_broken_and_hidden_choices_are_counted(visit):
    labels = [
        f"{word} {n}" for n in "ab" for word in ("Telecommunications", "Entertainment", "Pharmaceuticals", "x", "y")
    ]
    page, _ = visit(
        texts(optimize(labels, family="plain", noise=0.5, samples=1)),
        {**PHONE, "viewport": {"width": 320, "height": 400}},
    )
    lines = """name => {
        const word = document.createRange();
        word.setStart(name.firstChild, 0), word.setEnd(name.firstChild, name.textContent.indexOf(" "));
        return word.getClientRects().length;
    }"""
    card = page.locator(".cui-card").first
    assert {name.evaluate(lines) for name in card.locator(".cui-choice b").all()} == {1}
    expect(card.locator(".cui-more span")).to_contain_text("more below")
    expect(card.locator(".cui-more span")).to_be_in_viewport()
    card.locator(".cui-choice").last.evaluate("one => one.scrollIntoView({ block: 'center' })")
    expect(card.locator(".cui-more")).to_be_hidden()
