"""The report on a phone, on paper and in a notebook."""

import base64
import io
import re

import numpy as np
import pytest
from jupyter_lab import LONG, jupyter_lab
from page_studies import pair_study
from PIL import Image
from pilot_worlds import plain, threshold
from playwright.sync_api import expect

import crowdui

CUT_OFF = """() => [...document.querySelectorAll(".cur section :is(th, td, p, li, h2, h3, img)")].filter(one =>
    one.getBoundingClientRect().right > one.closest("section").getBoundingClientRect().right - 4
    || one.scrollWidth > one.clientWidth + 1).map(one => one.outerHTML.slice(0, 200))"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll(".cur :is(td, th, p, li, small, figcaption, code)")]
    .map(one => parseFloat(getComputedStyle(one).fontSize)))"""
# Axe passes over all the text in JupyterLab, as not applicable.
LEAST_CONTRAST = """() => {
    const linear = part => ((part / 255 + 0.055) / 1.055) ** 2.4;
    const light = colour =>
        [0.2126, 0.7152, 0.0722].reduce((sum, w, at) => sum + w * linear(colour.match(/\\d+/g)[at]), 0.05);
    const ground = one => (getComputedStyle(one).backgroundColor.startsWith("rgb(") ? one : ground(one.parentElement));
    const texts = [...document.querySelectorAll(".cur :is(h1, h2, h3, p, li, th, td, dt, dd, small, code, summary)")];
    return Math.min(...texts.map(one => {
        const ratio = light(getComputedStyle(one).color) / light(getComputedStyle(ground(one)).backgroundColor);
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    arms = {"the_plain_question_as_we_first_asked_it": plain(), "threshold_at_three_quarters": threshold()}
    answers, truth = crowdui.simulate_pilot(arms, items=60, workers=10)
    study = crowdui.Study.load(pair_study(tmp_path_factory.mktemp("pair"))[0])
    pairs, sides = crowdui.simulate(study, items=40, workers=3)
    items = sides[["task"]].drop_duplicates().assign(model_a="alpha", model_b="beta")
    return {
        "arms": crowdui.report(answers, arms, truth=truth, audit=truth.sample(30, random_state=0)),
        "pair": crowdui.report(pairs, study, truth=sides, items=items),
    }


@pytest.mark.parametrize("name", ["arms", "pair"])
@pytest.mark.parametrize("width", [320, 600])
def test_on_a_phone_nothing_is_cut_off_or_too_small_to_read(browser, reports, name, width):
    page = browser.new_page(viewport={"width": width, "height": 700})
    page.set_content(reports[name].html)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate(CUT_OFF) == [] and page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(SMALLEST_TEXT) >= 12
    charts = page.evaluate("[...document.images].map(image => [image.src, image.clientWidth])")
    assert len(charts) > 1
    for source, shown in charts:
        drawing = base64.b64decode(source.partition(",")[2]).decode()
        points = 100 * min(map(float, re.findall(r"scale\(([\d.]+) -", drawing)))  # its letters are drawn 100 high
        assert points * shown / float(re.search(r'viewBox="0 0 ([\d.]+)', drawing)[1]) >= 10


def test_in_print_the_bars_and_the_bonus_tables_stay(browser, reports):
    page = browser.new_page(viewport={"width": 690, "height": 1000})
    page.set_content(reports["arms"].html)
    page.emulate_media(media="print")
    page.add_style_tag(content="* { background: none !important }")  # as a printer does
    bonuses = page.locator("table", has_text="Bonus for").filter(has_text="If it is granite")
    assert [table.is_visible() for table in bonuses.all()] == [True, True]
    for bar in (".cur-bar", ".cur-range"):
        pixels = np.asarray(Image.open(io.BytesIO(page.locator(bar).first.screenshot())).convert("RGB"), int)
        assert (np.ptp(pixels, axis=2) > 60).any(axis=0).mean() > 0.1
    assert page.evaluate(CUT_OFF) == []


def test_in_a_notebook_it_has_no_red_bar_and_no_formula_and_suits_both_themes(browser, tmp_path):
    source = """import time, crowdui
from crowdui.base.progress import progress
arms = crowdui.match_bonuses(crowdui.optimize({"$5 note": 0.8, "$10 note": 0.2}, noise=0.7, thresholds=0.75))
answers, truth = crowdui.simulate_pilot(arms, items=40, workers=10)
for _ in progress(range(3), "A long job"):
    time.sleep(1)
crowdui.report(answers, arms, truth=truth)"""
    with (
        jupyter_lab(tmp_path) as lab,
        lab.notebook(browser, source, "from IPython.display import Math\nMath('x^2')") as notebook,
    ):
        page = notebook.page
        page.locator(".jp-Cell").last.scroll_into_view_if_needed()
        expect(page.locator(".jp-Notebook mjx-container")).to_have_count(1, **LONG)  # so MathJax is at work
        assert page.locator(".cur mjx-container, [data-mime-type='application/vnd.jupyter.stderr']").count() == 0
        assert "$5 note rather than $10 note" in re.sub("[\u2066-\u2069]", "", page.locator(".cur").inner_text())
        grounds = []
        for theme in ("Light", "Dark"):
            notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
            page.wait_for_selector(f"body[data-jp-theme-name='JupyterLab {theme}']", state="attached")
            page.wait_for_selector("#jupyterlab-splash", state="detached")
            assert page.evaluate(LEAST_CONTRAST) >= 4.5
            grounds.append(
                page.locator(".cur").evaluate("one => parseInt(getComputedStyle(one).backgroundColor.slice(4))")
            )
        assert grounds[0] > 200 and grounds[1] < 50
