"""Designs, items and small servers for the tests of built pages."""

import csv
import json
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

from crowdui import Study, optimize, optimize_tags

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
_PLACES = ["Afghan", "Border", "English", "German", "Irish", "Norfolk", "Norwich", "Tibetan", "Welsh", "Yorkshire"]
_SORTS = ["collie", "hound", "mastiff", "pointer", "poodle", "retriever", "setter", "shepherd", "spaniel", "spitz"]
BREEDS = ["Löwchen", "Bichon Frisé", "Shih-Tzu", "Pug", "Puggle", "Beagle", "Boxer", "Collie", "Husky", "Poodle"]
BREEDS += [f"{place} {sort}" for place in _PLACES for sort in [*_SORTS, "terrier"]]  # not all of them exist
_CROWD = {"worker_accuracy": 0.8, "workers": 1, "max_bonus": 10}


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


def _written(folder, toml, designs, items, truth, gold):
    """Write a study's files. `truth` is {task: {question: label}}, and the tasks in `gold` are known."""
    for name, design in designs.items():
        design.save(folder / f"{name}.json")
    pd.DataFrame(items).to_csv(folder / "items.csv", index=False)
    known = pd.DataFrame([{"task": task, "question": q, "label": truth[task][q]} for task in gold for q in truth[task]])
    known.drop(columns=["question"] * (len(designs) == 1)).to_csv(folder / "gold.csv", index=False)
    (folder / "study.toml").write_text(f'format = 2\nitems = "items.csv"\ngold = "gold.csv"\n{toml}', encoding="utf-8")
    return folder / "study.toml", truth


def _settings(**settings):
    usual = {"items_per_worker": 6, "gold_share": 0.34, "answers_per_item": 1}
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in (usual | settings).items())


def pair_study(folder, **settings):
    """Two answers to a prompt, and a rating. The prompt ends with its task, and a good answer holds "sorted("."""
    good = "Use **`sorted`**, which:\n\n- returns a *new* list\n- is stable\n\n```python\nbest = sorted(rows)[0]\n```"
    bad = "## Try this\n\nCall `rows.order()`: [docs](https://example.org/docs)\n\n| n | ms |\n|--|--:|\n| 9 | 1 |"
    labels = {f"t{n}": (("A", "B", "tie", "B")[n], str(n + 1)) for n in range(4)}
    labels |= {f"g{n}": (("A", "B", "A", "B", "tie")[n % 5], str(n // 2 + 1)) for n in range(10)}
    items = [
        {
            "task": task,
            "prompt": f"How do I find the **smallest** row? It costs $5. Request {task}",
            "context": "def smallest(rows):\n    if not rows:\n        return None  # <empty>",
            "answer_a": bad if better == "B" else good,
            "answer_b": bad if better == "A" else f"Sure. {good}",
            "model_a": "alpha",
            "model_b": "beta",
        }
        for task, (better, _) in labels.items()
    ]
    designs = {
        "better": optimize({"A": 0.4, "B": 0.4, "tie": 0.2}, pair=("A", "B"), family="plain", **_CROWD),
        "clear": optimize(list("12345"), ordered=True, question="How clear is the prompt?", **_CROWD),
    }
    write_image(folder / "pictures" / "example one.png")
    guide = "# How to judge\n\nPrefer **working code**.\n\n![A good answer](<pictures/example one.png>)\n"
    (folder / "guide.md").write_text(guide, encoding="utf-8")
    toml = f"""guidelines = "guide.md"
{_settings(**settings)}
[fields]
prompt = "markdown"
context = "code"
answer_a = "markdown"
answer_b = "markdown"

[pair]
A = "answer_a"
B = "answer_b"

[definitions]
tie = "Neither is clearly better."
1 = "Nobody could tell what is wanted."
5 = "It leaves no doubt."

[questions]
better = "better.json"
clear = "clear.json"
"""
    truth = {task: dict(zip(designs, both, strict=True)) for task, both in labels.items()}
    return _written(folder, toml, designs, items, truth, [task for task in truth if task[0] == "g"])


def _pictures(folder, tasks):
    """Each picture's caption is its task."""
    for seed in range(len(tasks)):
        write_image(folder / "pictures" / f"{seed}.png", seed)
    return [{"task": task, "image": f"pictures/{n}.png", "text": f"Photo {task}"} for n, task in enumerate(tasks)]


def breeds_study(folder, **settings):
    """One of 120 breeds for each picture."""
    truth = {f"t{n}": {"": BREEDS[at]} for n, at in enumerate((0, 1, 2, 119))}
    truth |= {f"g{n}": {"": breed} for n, breed in enumerate(BREEDS)}
    toml = f'design = "breeds.json"\n{_settings(**settings)}\n[definitions]\n"Löwchen" = "The little lion dog."\n'
    designs, gold = {"breeds": optimize(BREEDS, **_CROWD)}, [task for task in truth if task[0] == "g"]
    return _written(folder, toml, designs, _pictures(folder, truth), truth, gold)


def tags_study(folder, **settings):
    """Five tags for each picture, of which snow is rare. The item t0 has none."""
    shares = {"dog": 0.5, "grass": 0.5, "person": 0.3, "water": 0.2, "snow": 0.05}
    designs = optimize_tags(shares, costs={"snow": 8}, **{**_CROWD, "workers": 3})
    ticks = {"t0": [], "t1": ["dog"], "t2": ["dog", "grass", "snow"], "t3": ["person", "water"]}
    draw = random.Random(0)
    having = {tag: draw.sample(range(20), round(20 * share)) for tag, share in shares.items()}
    ticks |= {f"g{n}": [tag for tag in shares if n in having[tag]] for n in range(20)}
    truth = {task: {tag: "yes" if tag in some else "no" for tag in shares} for task, some in ticks.items()}
    questions = "".join(f'{tag} = "{tag}.json"\n' for tag in shares)
    toml = f'{_settings(**settings)}\n[definitions]\nwater = "A lake, a river or the sea."\n\n[questions]\n{questions}'
    return _written(folder, toml, designs, _pictures(folder, truth), truth, [task for task in truth if task[0] == "g"])
