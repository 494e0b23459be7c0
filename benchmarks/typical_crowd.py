"""Forecasts with no pilot, beside what real crowds reach.

    python benchmarks/typical_crowd.py FOLDER

FOLDER has a folder for each set, with `labels.csv` (task,worker,label) and `truth.csv` (task,label). A forecast knows
only the mix of labels and one worker's accuracy. It is held against `aggregate` with that many answers an item.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import crowdui

WORKERS, GOLD, DRAWS = (3, 5, 9, 19), 100, 3
ENOUGH = 0.4  # the share of a set's items that must have so many answers


def reached(answers, truth, workers, seed):
    drawn = answers.sample(frac=1, random_state=seed).groupby("task").head(workers)
    gold = truth.sample(min(GOLD, len(truth) // 3), random_state=seed)
    return 1 - crowdui.aggregate(drawn, gold=gold).score(truth).accuracy


def rows(folder):
    every = pd.read_csv(folder / "labels.csv", dtype=str, usecols=["task", "worker", "label"])
    known = pd.read_csv(folder / "truth.csv", dtype=str).set_index("task")["label"]
    sizes = every["task"].value_counts().reindex(known.index)
    for workers in (count for count in WORKERS if (sizes >= count).mean() > ENOUGH):
        truth = known[sizes >= workers]
        answers = every[every["task"].isin(truth.index)]
        true = answers["task"].map(truth)
        job = {
            "prior": truth.value_counts(normalize=True),
            "worker_accuracy": (answers["label"] == true).groupby(true).mean().mean(),
            "workers": workers,
            "family": "plain",
        }
        typical, paper = crowdui.optimize(**job), crowdui.optimize(**job, hard_items=0)
        seen = np.mean([reached(answers, truth, workers, seed) for seed in range(DRAWS)])
        figures = (seen, 1 - typical.accuracy, 1 - paper.accuracy, *typical.forecast.real_range)
        yield folder.name, workers, *(100 * figure for figure in figures)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folders = [path.parent for path in sorted(parser.parse_args().folder.glob("*/labels.csv"))]
    if not folders:
        parser.error("there is no folder with a labels.csv")
    warnings.simplefilter("ignore")
    columns = ["set", "workers", "reached", "typical", "paper", "low", "high"]
    table = pd.DataFrame([row for folder in folders for row in rows(folder)], columns=columns)
    print(table.round(1).to_string(index=False), end="\n\n")
    figures = {"sets": 1, "held %": 100 * table["reached"].between(table["low"], table["high"])}
    for name in ("typical", "paper"):
        gap = table[name] - table["reached"]
        figures |= {f"{name}, off": gap.abs(), f"{name}, bias": gap}
    by_workers = pd.DataFrame(figures | {"width": table["high"] - table["low"]}).groupby(table["workers"])
    print(by_workers.mean().assign(sets=by_workers.size()).round(1).to_string())


if __name__ == "__main__":
    main()
