"""Designs, items and small servers for the tests of built pages."""

import csv
import random
import socket
import subprocess
import threading
import time
import wave
from contextlib import contextmanager
from functools import cache
from http.server import ThreadingHTTPServer

import pandas as pd
from PIL import Image
from playwright.sync_api import expect

from crowdui import Study, optimize

expect.set_options(timeout=60_000)  # for a busy machine

TWO = {"carpet": 0.8, "granite": 0.2}
THREE = {"cat": 0.5, "dog": 0.3, "fox": 0.2}
AWKWARD = [
    "<b>bold</b> <script>document.title = 'broken'</script> </form> <!--",
    "${text_2} ${task_1} ${x} $5 $text {{ 7 * 7 }}",
    "\"double\" 'single' &amp; back\\slash",
    "😀 naïve 日本語",
    "שלום עולם! مرحبا 123",
    "=1+1",
    "@SUM(A1)",
    "two\nlines,   spaced; out",
]
AWKWARD_LABELS = {"<i>$x ${y}</i>": 0.5, '=1+1 "😀"': 0.25, "שטיח & co": 0.25}


@cache
def design_of(kind):
    """One design of each kind of page, given by hand so that no search runs."""
    many = [f"label {n}" for n in range(12)]
    prices = [[(4 + 4 * sure if row == column else 1 - sure) for column in many] for row in many for sure in (1, 0)]
    prior, options = {
        "threshold": (TWO, {"thresholds": 0.8, "max_bonus": 8}),
        "multiplicative": (TWO, {"confidence": [0.6, 0.8], "rule": "multiplicative"}),
        "priced": (THREE, {"table": [[4, 0, 0], [0, 6, 0], [0, 0, 9]]}),
        "many": (many, {"table": prices, "samples": 1, "workers": 2}),
        "rating": (list("01234"), {"ordered": True, "samples": 1}),
        "slider": (THREE, {"family": "full"}),
        "awkward": (AWKWARD_LABELS, {"family": "plain", "question": "Is it <u>$5</u> or ${x}? 😀"}),
    }[kind]
    return optimize(prior, noise=0.5, **{"workers": 3, **options})


def study_of(kind, texts=None, *, gold_each=4, **settings):
    """Work items t0, t1, ... and `gold_each` gold items of every label. An item's text leads back to its task."""
    design = design_of(kind)
    texts = [f"Sentence number {n}" for n in range(6)] if texts is None else texts
    gold = {f"g{at}-{n}": label for at, label in enumerate(design.labels) for n in range(gold_each)}
    tasks = [*(f"t{n}" for n in range(len(texts))), *gold]
    items = pd.DataFrame({"task": tasks, "text": [*texts, *(f"Remark number {n}" for n in range(len(gold)))]})
    return Study.create(design, items, gold or None, **settings)


def write_image(path, seed=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("L", (40, 30), random.Random(seed).randbytes(1200)).save(path, "PNG")
    return path


def write_sound(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(b"\0\1" * 4000)
    return path


def input_rows(folder):
    with (folder / "input.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def filled(folder, row):
    """The template as the platforms fill it: unescaped, one column after another."""
    page = (folder / "template.html").read_text(encoding="utf-8")
    for name, cell in row.items():
        page = page.replace("${" + name + "}", cell)
    return page


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, port, log, *, seconds, **options):
    """Run a program until the block ends, once it listens on `port`."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, **options)
    try:
        deadline = time.monotonic() + seconds
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
