"""The demo: the carpet and granite study of Ho, Frongillo and Chen (NeurIPS 2016), with simulated workers."""

import shlex
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from crowdui.aggregation.encode import encode
from crowdui.aggregation.labelling import label_tasks
from crowdui.aggregation.methods.registry import predict
from crowdui.base.errors import CrowdUIError, CrowdUIWarning
from crowdui.base.files import as_path, read_bytes, write_files
from crowdui.base.plots import COLOURS, GREY, error_against_workers, png
from crowdui.base.summary import Block, as_text
from crowdui.bundles.build import build
from crowdui.demo.textures import texture
from crowdui.design.design import Design
from crowdui.design.design_file import to_json
from crowdui.design.explain import explain
from crowdui.design.forecast import performance, plain_design
from crowdui.design.optimize import optimize
from crowdui.simulation.simulate import simulate
from crowdui.study.study_file import study_file_text
from crowdui.tables.write import csv_text

_PRIOR = {"carpet": 0.8, "granite": 0.2}
_PICTURES, _GOLD = 50, 10
_SIMULATED_ITEMS = 4000
_SIMULATED_WORKERS = (1, 5, 9, 13, 17, 21, 25)
_MARK = "# Written by `crowdui demo`, which may write over this folder.\n"
_FILES = {
    "error.png": "error against workers",
    "task/preview.html": "the page that a worker gets: open it in a browser",
    "design.json": "the question and its bonus table",
    "labels.csv": "labels for the pictures, from simulated answers (answers.csv; see truth.csv)",
    "study.toml": "the study, with items.csv, gold.csv and images/",
}


def run_demo(folder: Path) -> str:
    """Design, build, simulate and aggregate in `folder`, and return an account of it."""
    _check_folder(folder := as_path(folder))
    design = optimize(_PRIOR, noise=0.85, samples=5, workers=25, max_bonus=8)
    truth = _write_study(folder, design)
    with warnings.catch_warnings():  # `build` warns that the pictures are not online, which the preview ignores
        warnings.simplefilter("ignore", CrowdUIWarning)
        build(folder / "study.toml", out=folder / "task", platform="mturk")
    answers, _ = simulate(design, items=truth)
    result = label_tasks(encode(answers, {"": design}), method="map")

    plain = plain_design(design)
    rivals = {
        "Plain question, majority vote": (plain, "majority"),
        "Plain question, MAP": (plain, "map"),
        "Designed question, MAP": (design, "map"),
    }
    counts = range(1, design.workers + 1)
    predicted = {
        name: {m: performance(one, m, method=how).error for m in counts} for name, (one, how) in rivals.items()
    }
    simulated = {name: _simulated_errors(one, how) for name, (one, how) in rivals.items()}
    title = "Carpet (80%) or granite (20%)? The same workers, asked two ways"
    figure = error_against_workers(predicted, simulated, title=title, colours=(GREY, COLOURS[1], COLOURS[0]))
    results: dict[str, str | bytes] = {
        "answers.csv": csv_text(answers),
        "labels.csv": result._bytes_of(result.labels, None),
        "error.png": png(figure),
    }
    write_files({folder / name: content for name, content in results.items()})
    errors = [(name, *(f"{curves[name][design.workers]:.1%}" for curves in (predicted, simulated))) for name in rivals]
    return as_text(_account(design, errors)) + "\n\n" + "\n".join(_next_steps(folder))


def _check_folder(folder: Path) -> None:
    """The demo's files have the names that a real study's have, so it refuses a folder where it would replace any."""
    if folder.exists() and not folder.is_dir():
        raise CrowdUIError(f"{folder} is a file. Give a folder as `out`.")
    study = folder / "study.toml"
    if study.is_file() and read_bytes(study).startswith(_MARK.strip().encode()):
        return
    for name in (*_FILES, "task", "images", "items.csv", "gold.csv", "truth.csv", "answers.csv"):
        if (folder / name).exists():
            raise CrowdUIError(f"The demo would write over {folder / name}. Give a new folder as `out`.")


def _write_study(folder: Path, design: Design) -> pd.DataFrame:
    """The pictures and the study's files. Returns the true labels of the pictures that are not gold."""
    rng = np.random.default_rng(0)
    rows = [
        (label, is_gold)
        for is_gold, count in ((True, _GOLD), (False, _PICTURES - _GOLD))
        for label, share in _PRIOR.items()
        for _ in range(round(share * count))
    ]
    items = pd.DataFrame(rows, columns=["label", "gold"]).sample(frac=1, random_state=rng)
    items["task"] = [f"texture-{number:02}" for number in range(1, _PICTURES + 1)]
    items["image_url"] = "images/" + items["task"] + ".jpg"
    truth = items.loc[~items["gold"], ["task", "label"]]
    settings = {
        "design": "design.json",
        "items": "items.csv",
        "gold": "gold.csv",
        "title": "Carpet or granite?",
        "instructions": "Each picture is a blurred close-up of a carpet or of polished granite. A carpet often shows "
        "faint rows of loops, and granite has blotches of uneven size.",
        "items_per_worker": 20,
        "gold_share": 0.25,
    }
    files: dict[str, str | bytes] = {
        "study.toml": _MARK + study_file_text(settings),
        "design.json": to_json(design),
        "items.csv": csv_text(items[["task", "image_url"]]),
        "gold.csv": csv_text(items.loc[items["gold"], ["task", "label"]]),
        "truth.csv": csv_text(truth),
    }
    for name, label in zip(items["image_url"], items["label"], strict=True):
        files[name] = texture(label, rng, blur=rng.uniform(3.5, 6))
    write_files({folder / name: content for name, content in files.items()})
    return truth


def _simulated_errors(design: Design, method: str) -> dict[int, float]:
    """The error from the first few answers to each item."""
    truth = np.repeat(np.arange(len(_PRIOR)), [round(share * _SIMULATED_ITEMS) for share in _PRIOR.values()])
    answers, _ = simulate(design, items=dict(enumerate(np.take(design.labels, truth))))
    votes = encode(answers, {"": design}).arms[0].votes
    turn = np.arange(len(votes.task)) % design.workers
    return {m: float((predict(votes.take(turn < m), method) != truth).mean()) for m in _SIMULATED_WORKERS}


def _account(design: Design, errors: list[tuple[str, ...]]) -> Iterator[Block]:
    explained = explain(design, "USD")
    yield (
        "Blurred pictures are 80% carpet and 20% granite. Asked “Which is it?”, a worker who is unsure says carpet, "
        f"and the doubt is lost. So crowdui asks “{design.question}”, with a bonus that makes honesty pay best:"
    )
    yield [("Bonus", *explained.header[1:]), *explained.rows]
    yield [(f"Wrong labels, with {design.workers} workers a picture", "predicted", "simulated"), *errors]
    yield (
        f"To match it, the plain question with MAP would need {design.forecast.plain_workers} workers a picture. "
        f"These are the model's workers, on {_SIMULATED_ITEMS:,} simulated items. Only a pilot shows what people do."
    )


def _next_steps(folder: Path) -> Iterator[str]:
    study, database = (shlex.quote((folder / name).as_posix()) for name in ("study.toml", "study.db"))
    yield f"Wrote, in {folder}:"
    yield from (f"  {name:19}{what}" for name, what in _FILES.items())
    yield "\nAnswer it yourself, or design a question of your own:"
    yield f"  crowdui serve {study} --db {database} --colleague me"
    yield "  crowdui design --labels ok,defect --prior 0.9,0.1 --worker-accuracy 0.8 --out design.json"
