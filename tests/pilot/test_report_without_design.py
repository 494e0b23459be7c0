"""The report on answers that have no design."""

from pathlib import Path

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from crowd_frames import coin, crowd, frame
from pilot_worlds import plain

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning

MARKUP = "<img src=x>"


@pytest.fixture(scope="module")
def marked_up():
    answers, truth = crowd([coin(0.85)] * 5 + [coin(0.5)], tasks=300)
    names = {0: MARKUP, 1: "שלום"}
    answers = answers.assign(label=answers["label"].map(names), worker=MARKUP + answers["worker"].astype(str))
    items = pd.DataFrame({"task": truth.index, "<i>": [MARKUP, "web"] * 150})
    audit = truth.map(names).sample(60, random_state=0)
    return crowdui.report(answers, audit=audit, items=items, by="<i>"), crowdui.aggregate(answers).check_audit(audit)


def test_the_methods_state_what_the_data_holds(cli):
    frame(t1="a a a", t2="b b", t3="a b a a").to_csv("answers.csv", index=False)
    said = " ".join(cli("report", "answers.csv").stdout.split())
    for fact in (
        "9 answers from 4 workers, to 3 items. Each item has from 2 to 4 answers (median 3).",
        "Each worker gave from 1 to 3 answers (median 2.5).",
        "match 77.8% of the time (Krippendorff's alpha, nominal: 0.56)",
        "are not corrected",
    ):
        assert fact in said
    page = Path("report.html").read_text("utf-8")
    assert "Uncorrected" in page and "95% interval" not in page and "nan" not in page


def test_with_one_answer_an_item_it_claims_no_agreement():
    report = crowdui.report(frame(t1="a", t2="b"))
    assert "agreement could not be measured" in report.html and "alpha" not in report.html


def test_an_audit_corrects_the_shares_and_users_text_stays_text(marked_up):
    report, found = marked_up
    assert f"{found.shares['low'][0]:.1%} to {found.shares['high'][0]:.1%}" in report.html
    assert f"{found.accuracy.value:.1%}" in report.recommendation
    assert "<img" not in report.html and "<i>" not in report.html and "<img" not in report._repr_html_()


def test_the_attributes_of_a_pilots_report_are_there_and_empty(marked_up):
    report, _ = marked_up
    assert (report.outcome, report.winner) == ("no design", None)
    assert all(table.empty and len(table.columns) for table in (report.tests, report.errors, report.gaps, report.costs))


def test_a_warning_is_on_the_page_too():
    answers, truth = crowd([coin(0.8)] * 5)
    with pytest.warns(CrowdUIWarning, match="random sample"):
        assert "does not look like a random sample" in crowdui.report(answers, audit=truth[:60]).html
    with pytest.raises(CrowdUIError, match="`workers` is for comparing arms"):
        crowdui.report(answers, workers=3)


def test_an_audit_adds_the_shares_to_a_pilots_report():
    answers, truth = crowdui.simulate(design := plain(workers=3), items=60)
    report = crowdui.report(answers, design, audit=truth.sample(30, random_state=0))
    assert "What more workers buy" in report.html and "Corrected by an audit" in report.html


def test_the_page_is_accessible_and_fits_a_phone(browser, marked_up):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.set_content(marked_up[0].html)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("img, script").count() == 0
    assert Axe().run(page).violations_count == 0
