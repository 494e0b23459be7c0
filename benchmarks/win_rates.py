"""How far a win rate is from the truth when workers lean left, and how often its interval holds it.

    python benchmarks/win_rates.py [FOLDER]

Each item has three answers, and 30% of the answers go to the left side whatever it shows. Beside the win rate are the
two usual figures: the share of the answers, and that of the majority labels. FOLDER has a folder for each set of real
answers, with `labels.csv` and `truth.csv`. Those with two labels stand in for pairs, and their lean is simulated.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

import crowdui

ANSWERS, LEAN, WORKERS, TRUE = 3, 0.3, 60, 0.7
WORLDS = {  # each item's chance that a worker who looks picks A
    "clear items, workers 80% right": lambda rng, size: np.where(rng.random(size) < TRUE, 0.8, 0.2),
    "from clear to close": lambda rng, size: expit(2 * rng.normal(ndtri(TRUE), 1, size)),
}


def leaning(answers, rng):
    swapped, by_side = rng.random((2, len(answers))) < [[0.5], [LEAN]]
    return answers.assign(swapped=swapped, label=answers["label"].mask(by_side, 1 - swapped))


def figures(answers):
    """Of the label 1."""
    rate = crowdui.aggregate(answers, pair=(1, 0), method="majority").wins.rates.set_index("system").loc["1"]
    majority = np.sign(answers.groupby("task")["label"].mean() - 0.5).mean() / 2 + 0.5
    return {**rate[["win_rate", "low", "high", "answer_share"]], "majority": majority}


def simulated(world, items, seed):
    rng, task = np.random.default_rng(seed), np.repeat(np.arange(items), ANSWERS)
    worker = rng.random((items, WORKERS)).argsort(axis=1)[:, :ANSWERS].ravel()
    label = (rng.random(len(task)) < world(rng, items)[task]).astype(int)
    return leaning(pd.DataFrame({"task": task, "worker": worker, "label": label}), rng)


def real(folder):
    answers = pd.read_csv(folder / "labels.csv", usecols=["task", "worker", "label"])
    if answers["label"].nunique() != 2:
        return None
    few = answers.sample(frac=1, random_state=0).groupby("task").head(ANSWERS)
    known = {"true": pd.read_csv(folder / "truth.csv")["label"].mean(), "all answers": figures(answers)["win_rate"]}
    return {"set": folder.name, **known, **figures(leaning(few, np.random.default_rng(0)))}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--runs", type=int, default=100)
    options, rows = parser.parse_args(), []
    warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
    for name, world in WORLDS.items():
        for items in (200, 2000):
            runs = pd.DataFrame([figures(simulated(world, items, seed)) for seed in range(options.runs)])
            held, width = ((runs["low"] <= TRUE) & (runs["high"] >= TRUE)).mean(), (runs["high"] - runs["low"]).mean()
            means = runs[["win_rate", "answer_share", "majority"]].mean()
            rows.append({"world": name, "items": items, **means, "held": held, "width": width})
    print(f"Simulated, with a true win rate of {TRUE}:\n{pd.DataFrame(rows).round(3).to_string(index=False)}")
    if options.folder:
        sets = filter(None, (real(file.parent) for file in sorted(options.folder.glob("*/labels.csv"))))
        print(f"\nReal answers:\n{pd.DataFrame(sets).round(3).to_string(index=False)}")


if __name__ == "__main__":
    main()
