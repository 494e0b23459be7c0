"""How quickly the widgets answer: `python benchmarks/widgets.py`. It needs the test extra and Chromium.

The targets are for the time from a key press in a real JupyterLab to the browser's next frame after the change. The
kernel's and the page's work for one press are also given as CPU time, which a busy machine distorts less.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import crowdui

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))
from jupyter_lab import jupyter_lab
from widget_driver import act

PRESSES = 30
ITEMS = 100_000
CASES = {  # the widget, the element that gets the keys, the key, and the target in milliseconds
    "Redesign: 2 labels, 2 choices, 9 workers": ("crowdui.designer(noise=0.7)", "[type=range]", "ArrowLeft", 200),
    "Redesign: 2 labels, 4 choices, 25 workers": (
        "crowdui.designer(noise=0.7, choices=4, workers=25)",
        "[type=range]",
        "ArrowLeft",
        200,
    ),
    f"Next item: {ITEMS:,} texts": (
        f"crowdui.annotate(['a', 'b'], [f'Text {{n}}' for n in range({ITEMS})], db='texts.db')",
        ".cui-card",
        "1",
        100,
    ),
    f"Next item: {ITEMS:,} arrays of 32 × 32": (
        f"crowdui.annotate(['a', 'b'], np.random.default_rng(0).integers(256, size=({ITEMS}, 32, 32), dtype='u1'),"
        " db='arrays.db')",
        ".cui-card",
        "1",
        100,
    ),
}
# A widget is busy from the key press until the kernel's reply is in the page.
STOPWATCH = """root => {
    window.laps = [];
    let start;
    root.addEventListener("keydown", () => (start = performance.now()), true);
    new MutationObserver(() => {
        if (root.ariaBusy === "false") requestAnimationFrame(() => laps.push(performance.now() - start));
    }).observe(root, { attributeFilter: ["aria-busy"] });
}"""


def in_kernel(code, key):
    widget, laps = eval(code, {"crowdui": crowdui, "np": np}), []
    for press in range(PRESSES):
        start = time.process_time()
        if key == "1":
            said = act(widget, "answer", at=press, value="a", seconds=1)
        else:
            said = act(widget, "set", name="prior:0", value=79 - press)
        laps.append(1000 * (time.process_time() - start))
        assert "Error" not in said, said
    widget.close()
    return laps


def in_browser(page, widget, target, key):
    """Each press's time to the screen, and the mean CPU time of the page's main thread."""
    widget.evaluate(STOPWATCH)
    widget.locator(target).first.focus()
    page.wait_for_timeout(1000)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    for press in range(PRESSES):
        page.keyboard.press(key)
        page.wait_for_timeout(700)  # longer than a new item takes no keys, with no polling while the watch runs
        page.wait_for_function(f"laps.length > {press}", polling=500)
    metrics = {one["name"]: one["value"] for one in devtools.send("Performance.getMetrics")["metrics"]}
    devtools.detach()
    assert not widget.locator(".cui-error").count()
    return page.evaluate("laps"), 1000 * metrics["TaskDuration"] / PRESSES


def main():
    cells = ["import crowdui, numpy as np", *(code for code, *_ in CASES.values())]
    print(f"{'Milliseconds':45}{'kernel CPU':>11}{'page CPU':>10}{'median':>9}{'90%':>7}{'target':>8}")
    with tempfile.TemporaryDirectory() as folder, jupyter_lab(Path(folder)) as lab, sync_playwright() as playwright:
        os.chdir(folder)
        browser = playwright.chromium.launch(executable_path=shutil.which(os.getenv("CROWDUI_BROWSER", "chromium")))
        with lab.notebook(browser, *cells) as notebook:
            for number, (name, (code, target, key, limit)) in enumerate(CASES.items()):
                cpu = np.median(in_kernel(code, key))
                laps, drawing = in_browser(notebook.page, notebook.widget(number), target, key)
                middle, high = np.percentile(laps, [50, 90])
                verdict = "met" if middle < limit else "MISSED"
                print(f"{name:45}{cpu:11.0f}{drawing:10.0f}{middle:9.0f}{high:7.0f}{limit:8}  {verdict}")
        os.chdir(Path(folder).parent)


if __name__ == "__main__":
    main()
