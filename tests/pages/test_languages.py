"""The catalogues, and whole sittings in German and Arabic."""

import ast
import re
import runpy
from pathlib import Path

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from babel.messages.pofile import read_po
from page_studies import design_of, study_of
from playwright.sync_api import expect
from server_client import Worker, get
from worker_places import DESKTOP, PHONE, looked, placed

import crowdui
from crowdui.base.catalogue import load_language, shipped
from crowdui.pages.page import Page
from crowdui.pages.render import hit_page

pytestmark = pytest.mark.filterwarnings("ignore:There is no gold")
ROOT = Path(__file__).parents[2]
LOCALE = ROOT / "templates" / "locale"
LABELS = {"de": ("Teppich", "Granit"), "ar": ("سجاد", "جرانيت")}
READ = """() => [document.title, document.body.innerText,
    ...[...document.querySelectorAll("[alt], [aria-label], [type=submit]")]
        .map((one) => one.alt || one.ariaLabel || one.value)]"""


def sentences(file):
    with file.open("rb") as opened:
        return {message.id: message.string for message in read_po(opened) if message.id}


def english_in(text, code):
    """Words of the English sentences that are in `text`, but in none of the language's own."""
    english, own = (
        set(re.findall("[a-z]{2,}", re.sub(r"\{\w+\}", "", str(list(side))).lower()))
        for side in zip(*sentences(LOCALE / f"{code}.po").items(), strict=True)
    )
    return set(re.findall(r"\w+", text.lower())) & (english - own)


def local_study(code, **options):
    design = crowdui.optimize(dict(zip(LABELS[code], (0.8, 0.2), strict=True)), noise=0.7, workers=3, **options)
    items = pd.DataFrame({"task": range(12), "text": [f"{LABELS[code][0]} {n}" for n in range(12)]})
    gold = {str(n): LABELS[code][n % 2] for n in range(10)}
    return crowdui.Study.create(
        design, items, gold, language=code, items_per_worker=3, currency="EUR", completion_code="4711"
    )


def own_catalogue(folder, code, text):
    (folder / "locale").mkdir(exist_ok=True)
    (folder / "locale" / f"{code}.po").write_text(text, encoding="utf-8")
    return folder


def test_the_list_of_sentences_is_up_to_date():
    made = runpy.run_path(ROOT / "docs" / "make_catalogue.py")["template_text"]()
    assert (LOCALE / "messages.pot").read_text("utf-8") == made


def test_no_sentence_hides_in_an_f_string_where_the_list_would_miss_it():
    files = [file for file in (ROOT / "crowdui").rglob("*.py") if file.parent.name != "cli"]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    inside = [ast.unparse(node) for node in nodes if isinstance(node, ast.JoinedStr)]
    assert inside and [text for text in inside if re.search(r"\bsay(_count)?\(", text)] == []


@pytest.mark.parametrize("code", ["ar", "de", "es", "fr", "pt", "zh"])
def test_each_catalogue_is_whole_and_words_every_kind_of_question(code):
    assert code in shipped()
    translated = sentences(LOCALE / f"{code}.po")
    assert translated.keys() == sentences(LOCALE / "messages.pot").keys()
    assert all(all(text) and text for text in translated.values())
    three, rare = {"①": 0.5, "②": 0.3, "③": 0.2}, {"①": 0.95, "②": 0.05}
    for prior, options in [
        *((three, {"family": family}) for family in ("plain", "shadow", "cant-tell", "sure-or-not", "full")),
        (three, {"confidence": [0.6, 0.8], "rule": "multiplicative"}),
        (three, {"ordered": True}),
        (three, {"thresholds": [0.5, 2 / 3], "at_least": True}),
        (rare, {"thresholds": [0.5, 0.9]}),
        (rare, {"family": "full"}),
        (["①", "②"], {"family": "threshold", "choices": 4}),
    ]:
        page = Page(
            crowdui.optimize(prior, noise=0.6, samples=2, workers=3, **options),
            "",
            scored=2,
            language=load_language(code),
        )
        text = re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", " ", hit_page(page, [{"text": "①"}]))
        check = page.explanation.check
        assert english_in(" ".join([text, check.question, check.why]), code) == set()


@pytest.mark.parametrize("screen", [PHONE, DESKTOP], ids=["phone", "desktop"])
@pytest.mark.parametrize("code", ["de", "ar"])
def test_a_sitting_from_consent_to_code_has_no_english_and_no_axe_violation(browser, tmp_path, code, screen):
    study = local_study(code, thresholds=0.8, max_bonus=8)
    with crowdui.serve(study, db=tmp_path / "study.db", port=0) as server, browser.new_page(**screen) as page:
        page.goto(server.url + "?PROLIFIC_PID=ann")
        tries = [0, Page.of(study, "main").explanation.check.answer]
        for number in range(20):
            assert english_in(" ".join(page.evaluate(READ)), code) == set()
            assert Axe().run(page).response["violations"] == []
            assert page.evaluate("document.documentElement.scrollWidth") == screen["viewport"]["width"]
            page.screenshot(path=tmp_path / f"{number:02}.png")
            if page.locator(".cui-code").count():
                break
            if page.locator(".cui-choice").count():
                page.locator(".cui-choice").nth(tries.pop(0) if page.locator("[value^=check-]").count() else 0).click()
            page.locator(".cui-button").first.click()
            page.wait_for_selector("form[aria-busy]", state="detached")
        expect(page.locator(".cui-code")).to_have_text("4711")
        expect(page.locator("html")).to_have_attribute("dir", "rtl" if code == "ar" else "ltr")
    (statement,) = crowdui.pay(tmp_path / "study.db").bonuses["statement"]
    assert "€" in statement and english_in(statement, code) == set()


@pytest.mark.parametrize("code", ["de", "ar"])
def test_a_hit_and_its_script_have_no_english(browser, tmp_path, code):
    with placed("hit", local_study(code, family="full"), tmp_path) as place, browser.new_page(**PHONE) as page:
        page.goto(place.address)
        page.locator("[type=range]").first.fill("30")
        page.locator("[type=submit]").click()
        looked(page)
        page.keyboard.press("Enter")
        expect(page.locator(".cui-tip").nth(1)).not_to_be_empty()
        page.screenshot(path=tmp_path / "hit.png")
        assert english_in(" ".join(page.evaluate(READ)), code) == set()
        assert Axe().run(page).response["violations"] == []


@pytest.mark.parametrize(
    ("wishes", "code"),
    [
        ("de-AT,en;q=0.8", "de"),
        ("ja, ar;q=0.5, de;q=0.4", "ar"),
        ("de;q=0, pt", "pt-BR"),
        ("ja", "en"),
        (";q=é,,", "en"),
    ],
)
def test_the_browser_picks_from_the_studys_languages(tmp_path, wishes, code):
    study = study_of("threshold", language=["en", "de", "ar", "pt-BR"])
    with crowdui.serve(study, db=tmp_path / "study.db", port=0) as server:
        headers = {"Accept-Language": wishes.encode()}
        assert f'<html lang="{code}"' in get(server.url + "?PROLIFIC_PID=ann", headers=headers).text
        script = get(server.url + "static/worker.js", headers=headers).text
        assert load_language(code).say("Please choose an answer.") in script


def test_workers_of_one_study_get_the_same_pay_and_statements_in_their_own_languages(tmp_path):
    study = study_of("threshold", language=["en", "de"], items_per_worker=10, gold_share=0.5)
    with crowdui.serve(study, db=tmp_path / "study.db", port=0) as server:
        for name in ("en", "de"):
            worker = Worker(server.url, name).start()
            worker.browser.headers["Accept-Language"] = name
            worker.finish()
    assert set(crowdui.read_answers(tmp_path / "study.db")["design"]) == {design_of("threshold").fingerprint}
    bonuses = crowdui.pay(tmp_path / "study.db").bonuses.set_index("worker")
    assert bonuses["bonus_cents"].tolist() == [8, 8]
    assert bonuses["statement"]["en"].endswith("Your bonus is 8¢.")
    assert bonuses["statement"]["de"].endswith("Ihr Bonus beträgt 0,08\xa0$.")


def test_a_users_catalogue_overrides_sentences_and_translates_the_studys_own_words(tmp_path):
    text = 'msgid "Submit"\nmsgstr "<b>Los</b>"\n\nmsgctxt "study"\nmsgid "carpet"\nmsgstr "Teppich"\n'
    study = study_of("threshold", language="de", templates=own_catalogue(tmp_path, "de", text))
    page = hit_page(Page.of(study, "main"), [{"text": "x"}])
    assert 'value="&lt;b&gt;Los&lt;/b&gt;"' in page
    assert "mehr als 80\xa0% Teppich" in page and 'value="over-80"' in page and "carpet" not in page


def test_a_user_can_add_a_language_and_is_told_what_it_lacks(tmp_path):
    text = (LOCALE / "messages.pot").read_text("utf-8").replace('"Submit"\nmsgstr ""', '"Submit"\nmsgstr "Wyślij"')
    with pytest.warns(crowdui.CrowdUIWarning, match=r"'pl' lacks \d+ of"):
        study = study_of("threshold", language="pl", templates=own_catalogue(tmp_path, "pl", text))
    assert 'value="Wyślij"' in hit_page(Page.of(study, "main"), [{"text": "x"}])


@pytest.mark.parametrize(
    ("language", "catalogue", "words"),
    [
        ("German", "", 'a code such as "de"'),
        ([], "", 'a code such as "de"'),
        ("qq", "", "not a language's code"),
        ("pl", "", "no catalogue for the language 'pl'"),
        ("de", 'msgid "Your bonus is {amount}."\nmsgstr "Bonus: {Betrag}"', "line 1.*same names in braces"),
        ("de", 'msgid "Submit"\nmsgstr "Los {"', "same names in braces"),
        ("de", "Submit = Los", "not a gettext catalogue"),
    ],
)
def test_a_bad_language_or_catalogue_is_refused(tmp_path, language, catalogue, words):
    with pytest.raises(crowdui.CrowdUIError, match=words):
        study_of("threshold", language=language, templates=own_catalogue(tmp_path, "de", catalogue))


def test_the_annotator_and_label_studio_speak_the_language(tmp_path):
    study = local_study("de", thresholds=0.8)
    widget = crowdui.annotate(study, db=tmp_path / "1.db", worker="1")
    assert (
        english_in(re.sub(r"<[^>]*>|crowdui\S*", " ", widget._frame["body"]).replace(str(tmp_path), ""), "de") == set()
    )
    assert "Vergrößern" in widget._esm
    widget.close()
    crowdui.build(study, out=tmp_path, platform="labelstudio")
    assert 'value="Nicht geladen"' in (tmp_path / "config.xml").read_text("utf-8")
