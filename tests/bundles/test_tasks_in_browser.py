"""Many labels and tags in a HIT, in Chromium, through to labels and bonuses."""

import random
import string
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pandas as pd
import pytest
from hit_worker import promised, task_on
from page_studies import (
    AWKWARD,
    breeds_study,
    filled,
    input_rows,
    pair_study,
    serving,
    tags_study,
    write_image,
    write_sound,
)
from platform_files import batch_results, slots_of
from playwright.sync_api import expect

import crowdui
from crowdui import Study

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
FORM = "Object.fromEntries(new FormData(document.forms[0]))"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def open_hit(browser, tmp_path):
    """Build a study, and open one HIT in a form, as the platforms do. Returns the page and the HIT's row."""
    page, errors, out = browser.new_page(), [], tmp_path / "hit"
    page.on("pageerror", lambda error: errors.append(error))

    def start(study, assignment="1", at=0):
        crowdui.build(study, out=out, media_url=f"{address}/media")
        row = input_rows(out)[at]
        (out / "hit.html").write_text(f"<!DOCTYPE html><form>{filled(out, row)}</form>", encoding="utf-8")
        page.goto(f"{address}/hit.html?assignmentId={assignment}")
        expect(page.get_by_role("status")).to_contain_text("answered")
        return page, row

    with serving(partial(Quiet, directory=out)) as address:
        yield start
    page.close()
    assert errors == []


def submitted(page, row, folder):
    count = page.locator(".cui-card").count()
    expect(page.get_by_role("status")).to_have_text(f"{count} of {count} answered")
    return batch_results(folder / "results.csv", [("A1", "1", row, page.evaluate(FORM))])


def assert_all_right(results, study, row, truth):
    answers = crowdui.read_answers(results, study).reindex(columns=["task", "question", "label"], fill_value="")
    assert answers["label"].tolist() == [truth[one.task][one.question] for one in answers.itertuples()]
    labels = crowdui.aggregate(results, study, method="majority").labels.reindex(columns=list(answers), fill_value="")
    assert set(answers.itertuples(index=False)) <= set(labels.itertuples(index=False))
    payout = crowdui.pay(results, study, ledger=results.with_name("bonuses.ledger"))
    assert payout.total_cents == promised(study, row, truth) > 0


def find(card, label):
    card.get_by_role("combobox").fill(label)
    card.get_by_role("option").first.click()


def test_one_of_120_breeds_is_found_and_outlasts_a_reload(open_hit, tmp_path):
    path, truth = breeds_study(tmp_path)
    page, row = open_hit(study := Study.load(path))
    for card in page.locator(".cui-card").all():
        find(card, truth[task_on(card)][""])
    page.reload()
    assert_all_right(submitted(page, row, tmp_path), study, row, truth)


def test_tags_are_ticked_and_outlast_a_reload(open_hit, tmp_path):
    path, truth = tags_study(tmp_path, items_per_worker=9, gold_share=0.55)
    page, row = open_hit(study := Study.load(path))
    for card in page.locator(".cui-card").all():
        ticks = [tag for tag, label in truth[task_on(card)].items() if label == "yes"]
        for tag in ticks or ["None of these"]:
            card.get_by_text(tag, exact=True).click()
    page.reload()
    assert_all_right(submitted(page, row, tmp_path), study, row, truth)


def test_a_thousand_labels_with_definitions_fit_in_a_hit(open_hit, tmp_path):
    draw = random.Random(0)
    labels = ["".join(draw.choices(string.ascii_lowercase, k=14)) for _ in range(1000)]
    texts = [*AWKWARD, *(f"Remark {n}" for n in range(12))]
    truth = {f"t{n}": {"": label} for n, label in enumerate(draw.sample(labels, len(texts)))}
    study = Study.create(
        crowdui.optimize(labels),
        pd.DataFrame({"task": list(truth), "text": texts}),
        {task: truth[task][""] for task in list(truth)[len(AWKWARD) :]},
        definitions={label: f"A kind of thing, number {n}." for n, label in enumerate(labels)},
    )
    page, row = open_hit(study)
    assert "DecompressionStream" in (tmp_path / "hit" / "template.html").read_text(encoding="utf-8")
    for slot, card in enumerate(page.locator(".cui-card").all(), 1):
        assert card.locator(".cui-text").inner_text() == study.items[row[f"task_{slot}"]].text
        find(card, truth[row[f"task_{slot}"]][""])
    assert_all_right(submitted(page, row, tmp_path), study, row, truth)


def test_each_assignment_swaps_a_pair_afresh_and_keeps_to_it(open_hit, tmp_path):
    study, drawn = Study.load(pair_study(tmp_path)[0]), []
    for assignment in range(1, 13):
        page, _ = open_hit(study, assignment)
        drawn.append(page.evaluate(FORM)["crowdui_swaps"])
    assert all({"y", "n"} == set(slot) for slot in zip(*drawn, strict=True))
    assert len(set(drawn)) > 8
    sides = page.locator(".cui-sides").all_inner_texts()
    page.locator(".cui-choice").first.click()
    page.reload()
    assert page.locator(".cui-sides").all_inner_texts() == sides
    assert page.locator(":checked").count() == 1
    page.locator(".cui-guidelines img").scroll_into_view_if_needed()
    expect(page.locator(".cui-guidelines img")).to_have_js_property("naturalWidth", 40)


def test_a_pair_of_pictures_in_a_short_hit_is_read_by_its_content(open_hit, tmp_path):
    ours, theirs = (write_image(tmp_path / f"{seed}.png", seed) for seed in (1, 2))
    items = pd.DataFrame({"task": range(11), "sound": str(write_sound(tmp_path / "a.wav")), "note": ""})
    items = items.assign(ours=str(ours), theirs=str(theirs), note=["A note", *[""] * 10])
    study = Study.create(
        crowdui.optimize(["A", "B"], pair=("A", "B"), family="plain"),
        items,
        fields={"sound": "audio", "note": "markdown", "ours": "image", "theirs": "image"},
        pair={"A": "ours", "B": "theirs"},
        items_per_worker=6,
    )
    page, row = open_hit(study, at=1)
    first, *cards = page.locator(".cui-card").all()
    assert len(cards) + 1 == len(slots_of(row)) == 5
    first.get_by_text("Did not load").click()
    for card in cards:
        expect(card.locator("audio")).to_have_js_property("duration", 0.5)
        left = page.request.get(card.locator(".cui-sides img").first.get_attribute("src")).body()
        card.locator(".cui-choice").nth(int(left != ours.read_bytes())).click()
    answers = crowdui.read_answers(submitted(page, row, tmp_path))
    assert (answers["label"].tolist(), set(answers["swapped"])) == (["A"] * 4, {False, True})
