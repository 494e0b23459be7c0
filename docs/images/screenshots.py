"""Take the manual's screenshots in a real JupyterLab: `python docs/images/screenshots.py`.

It needs the test extra and Chromium. The pictures and the answers are the demo's, so generated and simulated.
"""

import os
import random
import shutil
import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from crowdui import Study

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests" / "support"))
from jupyter_lab import LONG, jupyter_lab, says  # noqa: E402
from server_client import Worker  # noqa: E402
from worker_places import looked  # noqa: E402

CELLS = (
    """%load_ext crowdui
import crowdui, sys
!"{sys.executable}" -m crowdui demo --out demo > demo.txt
design = crowdui.optimize({"carpet": 0.8, "granite": 0.2}, worker_accuracy=0.7, choices=3)
answers, _ = crowdui.simulate(design, items="demo/truth.csv", workers=5, pool=12)""",
    "%crowdui design --labels carpet,granite --prior 0.8,0.2 --worker-accuracy 0.7 --choices 3",
    "%crowdui annotate design demo/items.csv --worker me",
    "%crowdui results answers --design design --items demo/items.csv",
    "hosted = %crowdui live demo/study.toml --db hosted.db --colleague ann\nhosted",
)


def send_workers(notebook):
    """Four finish, and one has only begun. They answer at random."""
    url, study = notebook.value("hosted.server.url"), Study.load(notebook.folder / "demo" / "study.toml")
    draw = random.Random(0)
    for number in range(1, 6):
        worker = Worker(url, f"simulated-{number}", SESSION_ID=f"s{number}").start(study)
        for _ in range(study.items_per_worker if number < 5 else 6):
            worker.send(answer=draw.choice(study.design.choices).id)


def shoot(notebook, number, name):
    notebook.page.mouse.move(0, 0)
    notebook.page.wait_for_timeout(1000)
    shot = Image.open(BytesIO(notebook.page.locator(".jp-Notebook .jp-Cell").nth(number).screenshot()))
    shot.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(HERE / name, optimize=True)


def main():
    with tempfile.TemporaryDirectory() as folder, jupyter_lab(Path(folder)) as lab, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which(os.getenv("CROWDUI_BROWSER", "chromium")))
        with lab.notebook(browser, *CELLS, width=1240, height=1250, scale=1.25) as notebook:
            notebook.widget(0).get_by_text("The page that a worker will get").click()
            shoot(notebook, 1, "designer.png")

            notebook.widget(1).get_by_text("Instructions").click()
            notebook.widget(1).get_by_text("Item 1 of").click()
            expect(notebook.widget(1).locator(".cui-stage img")).to_be_in_viewport(**LONG)
            for done, key in enumerate("1121311", 1):
                looked(notebook.page)
                notebook.page.keyboard.press(key)
                notebook.widget(1).get_by_text(f"{done} of 50 answered").wait_for()
            shoot(notebook, 2, "annotator.png")

            notebook.widget(2).get_by_role("button", name="Least certain").click()
            shoot(notebook, 3, "results.png")

            send_workers(notebook)
            notebook.widget(3).scroll_into_view_if_needed()
            says(notebook.widget(3), "Answers\n86")
            shoot(notebook, 4, "live.png")


if __name__ == "__main__":
    main()
