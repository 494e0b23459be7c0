"""What a first round of real answers adds to the labels of a second, which has another design.

    python benchmarks/rounds.py FOLDER

FOLDER has a folder for each set, with `labels.csv` and `truth.csv`. The second round is a third of a set's tasks, or
200 at most, with three answers each. The first is up to 8,000 answers to the others. The two designs are the plain
question at two prices. The second round is scored with its workers under new ids, as themselves, and as themselves
under the first round's design.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd

import crowdui

SEEDS, MOST_TASKS, MOST_ANSWERS = 3, 200, 8_000


def scores(folder, seed):
    answers, truth = (pd.read_csv(folder / name, dtype=str) for name in ("labels.csv", "truth.csv"))
    answers = answers[["task", "worker", "label"]].sample(frac=1, random_state=seed)
    design = crowdui.optimize(sorted(answers["label"].unique()), worker_accuracy=0.75, family="plain", workers=3)
    later = truth.sample(min(len(truth) // 3, MOST_TASKS), random_state=seed)
    is_later = answers["task"].isin(later["task"])
    first, second = answers[~is_later].assign(arm="one"), answers[is_later].groupby("task").head(3).assign(arm="two")
    kept = first["task"].drop_duplicates().sample(frac=min(MOST_ANSWERS / len(first), 1), random_state=seed)
    ways = {
        "strangers": second.assign(worker="new-" + second["worker"]),
        "remembered": second,
        "same design": second.assign(arm="one"),
    }
    arms, first = {"one": design, "two": design.scaled(2)}, first[first["task"].isin(kept)]
    return {name: crowdui.aggregate([first, own], arms).score(later).accuracy for name, own in ways.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folders = [file.parent for file in sorted(parser.parse_args().folder.glob("*/labels.csv"))]
    warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
    table = pd.DataFrame({one.name: pd.DataFrame([scores(one, n) for n in range(SEEDS)]).mean() for one in folders})
    print(table.assign(mean=table.mean(axis=1)).T.round(3))


if __name__ == "__main__":
    main()
