"""From a design to exported labels without leaving the notebook, in a real JupyterLab and a real Notebook 7."""

import re

import pandas as pd
import pytest
from jupyter_lab import LONG, check_page, jupyter_lab, says
from playwright.sync_api import expect
from server_client import Worker
from worker_places import looked

import crowdui

# Each text says what it is, so that the test can answer truly. The model is sure of none.
SETUP = """%load_ext crowdui
import crowdui, numpy as np, pandas as pd
labels = ["toxic" if n % 4 == 0 else "ok" for n in range(60)]
table = pd.DataFrame({"task": [f"c{n}" for n in range(60)], "label": labels})
table.assign(comment=table["task"] + " is " + table["label"])[["task", "comment"]].to_csv("items.csv", index=False)
table.head(12).to_csv("gold.csv", index=False)
scores = np.random.default_rng(0).normal(0.3 + 0.3 * (table["label"] == "toxic"), 0.15).clip(0.02, 0.98)
table[["task"]].assign(p_toxic=scores).to_csv("scores.csv", index=False)"""


@pytest.fixture(params=["jupyterlab", "notebook"])
def lab(request, tmp_path_factory, browser):
    with jupyter_lab(tmp_path_factory.mktemp("lab"), request.param) as running:
        yield running


def fill(widget, name, text):
    widget.get_by_label(name, exact=True).fill(text)
    widget.page.keyboard.press("Tab")


def click(widget, name):
    widget.get_by_role("button", name=name, exact=True).click()


def test_design_serve_answer_aggregate_audit_and_export(lab, browser):
    with lab.notebook(browser, SETUP, "%crowdui design --worker-accuracy 0.85 --family plain --workers 3") as notebook:
        designer = notebook.widget(0)
        fill(designer, "Labels", "ok, toxic")
        fill(designer, "Share of toxic, as a number", "25")
        fill(designer, "Items", "itemz.csv")
        click(designer, "Save study")
        says(designer, "First mend")
        fill(designer, "Items", "items.csv")
        designer.get_by_label("Show comment").select_option("text")
        fill(designer, "Gold", "gold.csv")
        says(designer.frame_locator("iframe").locator("main"), "c12 is toxic")
        click(designer, "Save study")
        says(designer, "Saved study.toml and design.json")

        live = notebook.add("hosted = %crowdui live study.toml --port 0 --colleague me\nhosted")
        says(live, "Nobody has started")
        with notebook.page.context.expect_page() as opened:
            live.locator("tr", has_text=re.compile(r"\bme\b")).get_by_role("link").click()
        click(opened.value, "I agree, start")
        says(opened.value.locator("main"), "25% are toxic")
        opened.value.close()
        url, study = notebook.value("hosted.server.url"), crowdui.Study.load(notebook.folder / "study.toml")
        for name in ("ann", "bo", "eve"):
            Worker(url, name, SESSION_ID=name).start(study).finish(lambda text: text.split()[-1])
        says(live, "Answers\n60")
        click(live, "Block eve")
        says(live, "Blocked eve")

        annotator = notebook.add("%crowdui annotate study.toml --worker owner")
        annotator.get_by_text("Click here to use the keyboard").click()
        looked(notebook.page)
        notebook.page.keyboard.press("12"["toxic" in annotator.locator(".cui-stage .cui-text").inner_text()])
        says(annotator, "1 of 60 answered")
        says(live, "in a notebook")
        click(live, "Stop")
        says(live, "Not being served")

        review = notebook.add("review = %crowdui results study.db --study study.toml\nreview")
        says(review, "from 41 answers")
        says(review, "blocked worker: 'eve'")
        review.get_by_label("+ Models").set_input_files(notebook.folder / "scores.csv")
        says(review, "from 41 answers and the models")
        click(review, "Shares")
        review.get_by_label("Tasks to audit").fill("6")
        before = notebook.cells()
        click(review, "Audit")
        for done in range(6):
            says(review, f"{done} of 6 answered")
            looked(notebook.page)
            notebook.page.keyboard.press("12"["toxic" in review.locator(".cui-stage .cui-text").inner_text()])
        says(review, "95% interval")
        click(review, "Ask next")
        says(review, "items are settled")
        click(review, "Export")
        says(review, "Wrote labels.csv")
        assert notebook.cells() == before
        check_page(notebook)

        folder, shares = notebook.folder, notebook.value("review.audit.shares['share'].tolist()")
    expected = crowdui.aggregate(folder / "study.db", folder / "study.toml", models=folder / "scores.csv")
    sheet = pd.read_csv(folder / "audit.csv")
    assert sheet["label"].tolist() == ["ok" if int(task[1:]) % 4 else "toxic" for task in sheet["task"]]
    assert shares == pytest.approx(expected.shares(sheet)["share"].tolist())
    assert pd.read_csv(folder / "labels.csv")["label"].tolist() == expected.labels["label"].tolist()


@pytest.mark.parametrize("lab", ["notebook"], indirect=True)
def test_money_is_no_formula_and_tall_outputs_are_not_folded(lab, browser):
    cells = [
        "import crowdui, IPython\ndesign = crowdui.optimize(['a', 'b'])\nIPython.display.Markdown('$x$')",
        "crowdui.plan(design, items=100, budget=50, keep_question=True)",
        "crowdui.designer(list('abcdefgh'), family='plain')",
        "given, truth = crowdui.simulate_pilot(design, workers=9)\ncrowdui.report(given, design, truth=truth)",
    ]
    with lab.notebook(browser, *cells, width=600, height=9000) as notebook:
        page = notebook.page
        expect(page.locator(".jp-Notebook mjx-container")).to_have_count(1, **LONG)  # that of the first cell
        expect(page.locator(".jp-Cell").nth(1)).to_contain_text(re.compile(r"\$[\d.]+ \(\$[\d.]+ at worst\)"), **LONG)
        folded = page.locator(".jp-mod-outputsScrolled .jp-Cell-outputArea:has(.cui-widget, .cur)")
        expect(folded).to_have_count(2, **LONG)
        assert all(one.bounding_box()["height"] > 1500 for one in folded.all())
