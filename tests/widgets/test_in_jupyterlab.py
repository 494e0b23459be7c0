"""The widgets in a real JupyterLab, driven by a real browser."""

import re

import pandas as pd
import pytest
from jupyter_lab import LONG, check_page, jupyter_lab, says
from page_studies import breeds_study, pair_study, tags_study
from playwright.sync_api import expect
from worker_places import looked, restart_time, stop_time

import crowdui


@pytest.fixture(scope="module")
def lab(tmp_path_factory, browser):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as running:
        yield running


def test_moving_a_slider_changes_the_design(lab, browser):
    setup = "%load_ext crowdui\nimport numpy as np\npictures = [np.eye(7)]"
    with lab.notebook(browser, setup, "w = %crowdui design --noise 0.7 --items pictures\nw") as notebook:
        page, widget = notebook.page, notebook.widget()
        says(widget, "more than 75% carpet")
        slider = widget.get_by_role("slider", name="Share of carpet")
        box = slider.bounding_box()
        page.mouse.move(box["x"] + 0.78 * box["width"], box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + box["height"] / 2, steps=8)
        page.mouse.up()
        share = int(slider.input_value())
        assert 20 < share < 40
        moved = crowdui.optimize({"carpet": share / 100, "granite": 1 - share / 100}, noise=0.7)
        preview = widget.frame_locator("iframe")
        says(preview.locator("main"), f"{share}% are carpet")
        says(preview.locator("main"), moved.choices[0].text)
        expect(preview.locator("img")).to_have_js_property("naturalWidth", 7, **LONG)
        says(widget.locator(".cui-pay"), moved.choices[0].text)
        says(widget.locator(".cui-own"), f"{1 - moved.accuracy:.1%}")
        widget.get_by_role("button", name="Save design").click()
        says(widget, "Saved the design")
        assert crowdui.Design.load(notebook.folder / "design.json") == moved

        widget.get_by_label("Labels").fill("cat, dog, bird")
        page.keyboard.press("Enter")
        says(widget, "Share of bird")
        widget.locator("svg text", has_text="surely dog").hover(force=True)
        page.mouse.down()
        page.mouse.up()
        expect(widget.get_by_role("slider", name="Share of dog")).to_have_value(re.compile(r"^9\d$"), **LONG)
        assert notebook.value("w.design.prior")[1] >= 0.9
        check_page(notebook)


def test_twenty_items_by_keyboard_then_a_restart(lab, browser):
    setup = """%load_ext crowdui
import crowdui, numpy as np
from IPython.display import Markdown
texts = [f"Text number {n}." for n in range(25)]
slider = crowdui.optimize(["up", "down"], family="full")
def show(n):
    import matplotlib.pyplot as plt
    display(Markdown(f"**Walk {n}**"))
    plt.plot([0, n])"""
    cells = (setup, "%crowdui annotate cat,dog texts", "crowdui.annotate(slider, [1, 2], display=show, db='walks.db')")
    with lab.notebook(browser, *cells) as notebook:
        keyboard, before, keys = notebook.page.keyboard, notebook.cells(), "11211222121112212122"
        notebook.widget().get_by_text("Click here to use the keyboard").click()
        for done, key in enumerate(keys, 1):
            looked(notebook.page)
            keyboard.press(key)
            says(notebook.widget(), f"Text number {done}.")
        keyboard.type("addmx3")  # Jupyter's keys to add, delete, convert and cut a cell
        keyboard.press("b")
        says(notebook.widget(), "Text number 19.")
        expect(notebook.widget().get_by_role("radio", name="dog")).to_be_checked()
        assert notebook.cells() == before

        notebook.restart()
        notebook.run_all()
        says(notebook.widget(), "Item 21 of 25")
        says(notebook.widget(), "20 of 25 answered")
        looked(notebook.page)
        notebook.widget().get_by_text("dog", exact=True).last.click()
        says(notebook.widget(), "Item 22 of 25")
        looked(notebook.page)
        stop_time(notebook.page)
        keyboard.press("2")  # a slip, and its correction before the next item can have been read
        says(notebook.widget(), "Item 22: you answered “dog”")
        keyboard.press("1")
        says(notebook.widget(), "too soon for this item")
        restart_time(notebook.page)
        notebook.widget().get_by_role("button", name="Change it").click()
        says(notebook.widget(), "Item 22 of 25")
        looked(notebook.page)
        keyboard.press("1")
        says(notebook.widget(), "Item 23 of 25")
        keyboard.press("s")
        says(notebook.widget(), "22 of 25 answered, 1 skipped")
        saved = crowdui.read_answers(notebook.folder / "study.db")
        assert saved["label"].tolist() == [{"1": "cat", "2": "dog"}[key] for key in keys + "21"]
        assert saved["task"].tolist() == [str(n) for n in range(22)]

        walks = notebook.widget(1)
        says(walks.locator(".cui-content strong"), "Walk 1")
        walks.get_by_text("Click here to use the keyboard").click()
        for key in ("7", "0", "Enter"):
            keyboard.press(key)
        says(walks.locator(".cui-content strong"), "Walk 2")
        expect(walks.locator(".cui-content img")).to_have_count(1, **LONG)
        assert crowdui.read_answers(notebook.folder / "walks.db")["p_up"].tolist() == [0.7]
        assert (notebook.cells(), notebook.script_errors) == (before, [])


def test_an_uploaded_batch_file_becomes_labels(lab, browser, files, design):
    answers = crowdui.simulate(design, items=30)[0]
    batch = answers.rename(columns={"task": "Input.task", "worker": "WorkerId", "label": "Answer.answer"})
    padding = "x" * 80_000  # takes the file past the most that Jupyter accepts in one message
    batch.assign(HITId=answers["task"], Description=padding, **{"Input.text": "About " + answers["task"]}).to_csv(
        "batch.csv"
    )
    expected = crowdui.aggregate(answers, design).labels.set_index("task")
    doubtful = expected["confidence"].idxmin()
    with lab.notebook(browser, "%load_ext crowdui", "w = %crowdui results\nw") as notebook:
        widget = notebook.widget()
        notebook.command("apputils:change-theme", theme="JupyterLab Dark")
        widget.get_by_label("+ Design").set_input_files("design.json")
        says(widget, "design.json")
        widget.get_by_label("Upload answers").set_input_files("batch.csv")
        says(widget, "from 150 answers")
        assert notebook.value("w.result.labels['label'].tolist()") == expected["label"].tolist()
        case = widget.locator(".cui-case").first
        says(case, f"About {doubtful}")
        other = "granite" if expected["label"][doubtful] == "carpet" else "carpet"
        case.get_by_role("button", name=other).click()
        says(case, "Undo")
        widget.get_by_role("button", name="Export").click()
        says(widget, "Wrote labels.csv")
        assert pd.read_csv(notebook.folder / "labels.csv", index_col="task")["label"][doubtful] == other
        check_page(notebook)

        widget.get_by_role("button", name="Remove the design").click()
        pd.DataFrame({"task": range(8), "worker": "w", "label": list("abcdefgh")}).to_csv("many.csv", index=False)
        says(widget, "+ Design")
        widget.get_by_label("Upload answers").set_input_files("many.csv")
        case.get_by_label("Another label").select_option("h")
        says(case, "Undo")
        assert list(notebook.value("w.corrections").values()) == ["h"]


def rate_a_pair(card, keyboard, truth):
    left, right = ("sorted(" in side for side in card.locator(".cui-sides > *").all_inner_texts())
    keyboard.press("2" if left == right else "1" if left else "3")
    keyboard.press(truth["clear"])


def name_a_breed(card, keyboard, truth):
    keyboard.type(truth[""].lower())
    keyboard.press("Enter")


def tick_tags(card, keyboard, truth):
    ticks = [str(key) for key, label in enumerate(truth.values(), 1) if label == "yes"]
    for key in [*ticks, "Enter"] if ticks else ["0"]:
        keyboard.press(key)


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
@pytest.mark.parametrize(
    ("make", "answer"), [(pair_study, rate_a_pair), (breeds_study, name_a_breed), (tags_study, tick_tags)]
)
def test_a_pair_many_labels_and_tags_go_from_the_keyboard_to_exported_labels(lab, browser, tmp_path, make, answer):
    path, truth = make(tmp_path)
    path.write_text(path.read_text().replace('gold = "gold.csv"', "").replace("gold_share = 0.34", ""))
    tasks = list(truth)[:4]
    with lab.notebook(browser, "%load_ext crowdui", f"%crowdui annotate '{path}'") as notebook:
        annotator, before = notebook.widget(), notebook.cells()
        for done, task in enumerate(tasks, 1):
            annotator.get_by_text(f"Item {done} of").click()
            expect(annotator.locator(".cui-stage .cui-content")).to_be_in_viewport(**LONG)
            looked(notebook.page)
            answer(annotator.locator(".cui-stage"), notebook.page.keyboard, truth[task])
            says(annotator, f"{done} of {len(truth)} answered")
        assert notebook.cells() == before
        review = notebook.add(f"%crowdui results study.db --study '{path}' --method majority")
        review.get_by_role("button", name="Export").click()
        says(review, "Wrote labels.csv")
        check_page(notebook)
    rows = pd.read_csv(notebook.folder / "labels.csv", dtype=str).to_dict("records")
    assert {(row["task"], row.get("question", "")): row["label"] for row in rows} == {
        (task, question): label for task in tasks for question, label in truth[task].items()
    }
