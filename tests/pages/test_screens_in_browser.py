"""The card's script with several questions, tags, a search and named fields, as people slip and scroll."""

import json
from functools import cache

import pandas as pd
import pytest
from page_studies import BREEDS, design_of, pair_study, tags_study, write_image, write_sound
from playwright.sync_api import expect
from worker_places import CHOSEN, DESKTOP, PHONE, keys, looked

import crowdui
from crowdui.pages.page import Page
from crowdui.pages.render import hit_page

POSTED = "[...new FormData(document.forms[0])].filter(([name]) => name.startsWith('answer'))"


@pytest.fixture
def show(browser):
    """Open a HIT of a study's first two items in a form, and go to the first. A script's error fails the test."""
    tabs, faults = [], []

    def open_it(study, screen=DESKTOP):
        study = study if isinstance(study, crowdui.Study) else crowdui.Study.load(study[0])
        page, tab = Page.of(study, "main"), browser.new_page(**screen)
        tabs.append(tab)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        tab.route("**/*", lambda route: route.abort())
        tab.set_content(f"<form>{hit_page(page, [page.show(study.items[at]) for at in (0, 1)])}</form>")
        tab.evaluate("card = document.querySelector('.cui-card'); card.scrollIntoView(); crowdui.focus(card)")
        looked(tab)
        return tab

    yield open_it
    for tab in tabs:
        tab.close()
    assert not faults


@cache
def searched(*labels):
    return crowdui.Study.create(crowdui.optimize([*labels, *BREEDS]), texts(), definitions={"Husky": "A sled dog."})


def texts():
    return pd.DataFrame({"task": ["x", "y"], "text": ["One", "Two"]})


def screens(tab):
    return [value and json.loads(value) for value in tab.evaluate(CHOSEN)]


def listed(tab):
    return tab.locator(".cui-card").first.locator("[role=option] b").all_inner_texts()


def test_a_search_finds_the_best_label_first_whatever_the_accents_case_or_order(show):
    tab = show(searched("C", "C++", "Straße", "أَسَد", "柴犬", "<b>$x</b>", "two  spaces"))
    cases = {
        **{"LOWCHEN": "Löwchen", "frise": "Bichon Frisé", "shihtzu": "Shih-Tzu", "shih tzu": "Shih-Tzu", "pug": "Pug"},
        **{"terr york": "Yorkshire terrier", "collie": "Collie", "sled": "Husky", "c": "C", "c+": "C++"},
        **{"strasse": "Straße", "اسد": "أَسَد", "犬": "柴犬", "<b": "<b>$x</b>"},
    }
    for typed, label in cases.items():
        tab.get_by_role("combobox").first.fill(typed)
        assert listed(tab)[0] == label
    tab.get_by_role("combobox").first.fill("two sp")
    keys(tab, "Enter")
    assert tab.evaluate(POSTED) == [["answer_1", "two  spaces"]]


def test_enter_takes_the_marked_label_but_never_guesses(show):
    tab = show(searched())
    keys(tab, "Enter")
    tab.keyboard.type("german shepard")
    keys(tab, "Enter")
    assert tab.evaluate(CHOSEN) == [None, None] and listed(tab)[0] == "German shepherd"
    keys(tab, "ArrowDown")
    marked = tab.get_by_role("combobox").first.get_attribute("aria-activedescendant")
    expect(tab.locator(f"#{marked}")).to_have_text("German shepherd")
    keys(tab, "Enter", "Enter")  # the second finds nothing marked on the next item
    looked(tab)
    keys(tab, *["ArrowDown"] * 120, "Enter")
    assert tab.evaluate(CHOSEN) == ["German shepherd", BREEDS[-1]]


def test_backspace_goes_back_only_from_a_box_in_which_nothing_was_typed(show):
    tab = show(searched())
    tab.keyboard.type("pug\n")
    keys(tab, "Backspace")
    looked(tab)
    tab.keyboard.type("beag\n")
    looked(tab)
    keys(tab, "x", "Backspace", "Backspace", "Backspace")
    tab.keyboard.type("box\n")
    assert tab.evaluate(CHOSEN) == ["Beagle", "Boxer"]


def test_a_list_that_is_scrolled_reaches_the_last_label(show):
    tab = show(searched(), PHONE)
    tab.get_by_role("listbox").first.hover()
    while BREEDS[-1] not in listed(tab):
        tab.mouse.wheel(0, 2000)
    tab.get_by_role("option", name=BREEDS[-1]).tap()
    assert tab.evaluate(CHOSEN) == [BREEDS[-1], None]


def test_keys_go_from_question_to_question_and_backspace_returns(show, tmp_path):
    tab = show(pair_study(tmp_path))
    keys(tab, "1")
    assert screens(tab) == [None, None] and "A" in tab.evaluate("crowdui.draft(card)")
    keys(tab, "Backspace", "3", "4")
    assert screens(tab) == [{"_q1": "B", "_q2": "4"}, None]
    looked(tab)
    keys(tab, "2", "5")
    assert dict(tab.evaluate(POSTED)) == {
        "answer_1_q1": "B",
        "answer_1_q2": "4",
        "answer_2_q1": "tie",
        "answer_2_q2": "5",
    }


def test_every_tag_posts_once_and_no_ticks_must_be_meant(show, tmp_path):
    tab = show(tags_study(tmp_path))
    keys(tab, "Enter", "1", "1", "Enter")
    assert screens(tab) == [None, None]
    expect(tab.locator(".cui-tip").first).to_contain_text("None of these")
    keys(tab, "2", "5", "Enter")
    looked(tab)
    keys(tab, "1", "0")
    first = [[f"answer_1_q{n}", "yes" if n in (2, 5) else "no"] for n in range(1, 6)]
    assert tab.evaluate(POSTED) == [*first, *([f"answer_2_q{n}", "no"] for n in range(1, 6)), ["answer_2", "!none"]]
    assert tab.evaluate("crowdui.words(card)") == "grass, snow"


def test_did_not_load_and_an_answer_replace_each_other(show, tmp_path):
    tab = show(pair_study(tmp_path))
    keys(tab, "1")
    tab.get_by_text("Did not load", exact=True).first.click()
    assert tab.evaluate(POSTED) == [["answer_1", "!broken"]] and tab.evaluate(CHOSEN)[0] == "!broken"
    tab.locator("[name=answer_1_q2]").first.check()
    assert tab.evaluate(POSTED) == [["answer_1_q2", "1"]] and tab.evaluate(CHOSEN)[0] is None


def test_a_slider_a_search_and_tags_share_a_screen_and_come_back_as_they_were(show):
    tags = crowdui.optimize_tags({"wet": 0.5, "old": 0.5}, workers=1)
    questions = {"pet": design_of("slider"), "wet": tags["wet"], "breed": searched().design, "old": tags["old"]}
    study = crowdui.Study.create(items=texts(), questions=questions)
    tab = show(study)
    tab.keyboard.type("80\n2\nbox\n")
    answers = {"pet": (80, 12, 8), "wet": "no", "breed": "Boxer", "old": "yes"}
    page = Page.of(study, "main")
    assert page.read(page.fields.from_value(tab.evaluate(CHOSEN)[0])) == answers
    tab.evaluate("text => crowdui.restore(document.querySelectorAll('.cui-card')[1], text)", page.posted(answers))
    assert screens(tab)[0] == screens(tab)[1]
    tab.evaluate("crowdui.restore(card, null)")
    assert tab.evaluate("crowdui.draft(card)") is None


def test_an_items_fields_stay_text_and_call_no_host(show):
    text = "<script>x.y</script><img src=http://127.0.0.1:9/a onerror=x.y> ![p](http://127.0.0.1:9/b) [l](http://127.0.0.1:9)"
    fields = {"words": "text", "rich": "markdown", "source": "code"}
    items = pd.DataFrame({"task": ["x", "y"], **dict.fromkeys(fields, text)})
    tab = show(crowdui.Study.create(design_of("priced"), items, fields=fields))
    assert not tab.locator(".cui-content :is(a, img, script)").count()
    assert all("<script>x.y</script>" in one for one in tab.locator(".cui-text").all_inner_texts())


@pytest.mark.parametrize("screen", [DESKTOP, PHONE])
def test_texts_are_side_by_side_unless_the_screen_is_narrow(show, tmp_path, screen):
    one, other = (
        side.bounding_box() for side in show(pair_study(tmp_path), screen).locator(".cui-sides > *").all()[:2]
    )
    assert one["width"] == other["width"] and (one["y"] == other["y"]) == (screen is DESKTOP)


def test_each_picture_enlarges_by_itself_and_one_sound_plays_at_a_time(show, tmp_path):
    files = {"before": write_image(tmp_path / "a.png"), "after": write_image(tmp_path / "b.png")}
    files |= {"call": write_sound(tmp_path / "a.wav"), "reply": write_sound(tmp_path / "b.wav")}
    items = pd.DataFrame({"task": ["x", "y"], **{name: str(file) for name, file in files.items()}})
    fields = dict(zip(files, ["image", "image", "audio", "audio"], strict=True))
    tab = show(crowdui.Study.create(design_of("priced"), items, fields=fields))
    before = [picture.bounding_box()["width"] for picture in tab.locator("img").all()]
    tab.locator("img").nth(1).click()
    after = [picture.bounding_box()["width"] for picture in tab.locator("img").all()]
    assert after[0] == before[0] and after[1] != before[1]
    tab.evaluate(
        "async () => { for (const one of card.querySelectorAll('audio')) { one.loop = true; await one.play() } }"
    )
    assert tab.evaluate("[...card.querySelectorAll('audio')].map((one) => one.paused)") == [True, False]
