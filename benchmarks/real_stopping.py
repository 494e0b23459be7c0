"""Where `next_batch` puts answers, and when it stops, replayed on real crowds.

    python benchmarks/real_stopping.py FOLDER [--seeds 5] [--cap 9] [--mean 3] [--sets a,b] [--only place|stop]

FOLDER has a folder for each set, with `labels.csv` (task,worker,label) and `truth.csv` (task,label). A set takes part
if 100 of its items have `--cap` answers. Each item's answers are revealed in a random order. Up to 100 items are gold,
with five answers each, and only the others are scored. One setting serves every set.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import crowdui

GOLD, GOLD_ANSWERS, FEWEST_ITEMS = 100, 5, 100
BATCHES, STOP_AT = 8, 0.9


def read(folder, cap):
    """The answers and the truth of the items that have at least `cap` answers."""
    answers, truth = (pd.read_csv(folder / name, dtype=str) for name in ("labels.csv", "truth.csv"))
    truth = truth.set_index("task")["label"]
    deep = answers.groupby("task")["label"].transform("size") >= cap
    answers = answers.loc[deep & answers["task"].isin(truth.index), ["task", "worker", "label"]]
    return answers, truth[truth.index.isin(answers["task"])]


class Replay:
    """A study in progress. `bought` is how many answers each item that is not gold has had."""

    def __init__(self, answers, truth, seed):
        rng = np.random.default_rng(seed)
        self.pool = answers.iloc[rng.permutation(len(answers))]
        self.place = self.pool.groupby("task").cumcount()
        self.gold = truth.sample(min(GOLD, len(truth) // 3), random_state=rng)
        self.truth = truth.drop(self.gold.index)
        self.bought = pd.Series(1, self.truth.index)

    def answers(self, each=None):
        bought = self.bought if each is None else pd.Series(each, self.truth.index)
        return self.pool[self.place < self.pool["task"].map(bought).fillna(GOLD_ANSWERS)]

    def buy(self, **rule):
        batch = crowdui.next_batch(self.answers(), gold=self.gold, **rule)
        self.bought[batch.items["task"]] += batch.step
        return batch

    def labels(self, each=None):
        labels = crowdui.aggregate(self.answers(each), gold=self.gold).labels.set_index("task").loc[self.truth.index]
        return labels.assign(wrong=labels["label"] != self.truth)

    def majority_error(self, each):
        """A tie counts as a fair draw."""
        votes = self.answers(each).value_counts(["task", "label"])
        top = votes[votes == votes.groupby("task").transform("max")].reset_index()
        right = (top["label"] == top["task"].map(self.truth)).groupby(top["task"]).mean()
        return 1 - right[self.truth.index].mean()

    def shares_off(self, labels):
        """The total variation distance between the labels' shares in the posterior and in truth."""
        shares = labels.filter(regex="^p_").mean().rename(lambda name: name[2:])
        return shares.sub(self.truth.value_counts(normalize=True), fill_value=0).abs().sum() / 2


def place(replay, options):
    """Errors in percent, when equal batches bring the answers to `--mean` an item."""
    cap, mean = options.cap, options.mean
    for _ in range(BATCHES):
        replay.buy(spend=(mean - 1) * len(replay.truth) // BATCHES, price=1, stop_at=0.99999, max_per_item=cap)
    placed, even = replay.labels(), replay.labels(mean)
    return {
        "placed": 100 * placed["wrong"].mean(),
        "even": 100 * even["wrong"].mean(),
        f"majority of {cap}": 100 * replay.majority_error(cap),
        "shares off, placed": 100 * replay.shares_off(placed),
        "shares off, even": 100 * replay.shares_off(even),
    }


def stop(replay, options):
    """Ask until nothing is left to ask. The figures are percents of the items, but for `answers`."""
    cap = options.cap
    while len(batch := replay.buy(stop_at=STOP_AT, max_per_item=cap)):
        pass
    labels = replay.labels()
    settled = labels["confidence"] >= STOP_AT
    return {
        "answers": replay.bought.mean(),
        "error": 100 * labels["wrong"].mean(),
        f"error with {cap} each": 100 * replay.labels(cap)["wrong"].mean(),
        "given up": 100 * batch.given_up / len(labels),
        "settled": 100 * settled.mean(),
        "settled and wrong": 100 * (settled & labels["wrong"]).mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cap", type=int, default=9, help="the most answers for an item")
    parser.add_argument("--mean", type=int, default=3, help="the answers to place for an item, on average")
    parser.add_argument("--sets", help="their names, with commas between")
    parser.add_argument("--only", choices=["place", "stop"])
    options = parser.parse_args()
    folders = [path.parent for path in sorted(options.folder.glob("*/labels.csv"))]
    chosen = [folder for folder in folders if not options.sets or folder.name in options.sets.split(",")]
    sets = {folder.name: found for folder in chosen if len((found := read(folder, options.cap))[1]) >= FEWEST_ITEMS}
    if not sets:
        parser.error(f"{options.folder} has no set in which {FEWEST_ITEMS} items have {options.cap} answers")
    warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
    for check in (check for check in (place, stop) if options.only in (None, check.__name__)):
        runs = {
            (name, seed): check(Replay(*found, seed), options)
            for name, found in sets.items()
            for seed in range(options.seeds)
        }
        runs = pd.DataFrame(runs).T
        table = runs.groupby(level=0).mean()
        table.loc["mean"] = table.mean()
        if check is stop:
            table["wrong, of the settled"] = 100 * table.pop("settled and wrong") / table["settled"]
        print(f"{check.__name__}: means over {options.seeds} seeds\n{table.to_string(float_format='{:.2f}'.format)}")
        print(f"standard error of the first column's mean: {runs.iloc[:, 0].groupby(level=1).mean().sem():.2f}\n")


if __name__ == "__main__":
    main()
