"""Many labels: time and memory beside crowd-kit, and accuracy beside majority vote.

    pip install -e ".[bench]"
    python benchmarks/many_labels.py speed | simulated | real FOLDER

`real` takes the folder of benchmarks/aggregation.py. None of those crowds had more than ten labels, so each set's items
are dealt into groups that get a copy of the labels each. The answers are real, and the 120 labels are not: every
mistake names a label of the right group, as if each label had a few look-alikes and no other was ever named.

Times are processor time. Each run has a process of its own, whose peak memory is read on Linux or macOS.
"""

import argparse
import os
import resource
import signal
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from aggregation_speed import in_own_process

import crowdui

LABELS, STOP_AT, GOLD, SEEDS = 120, 0.93, 100, range(3)
PEER_SECONDS = 60
CROWDS = {  # each worker's accuracy is drawn from these
    "all 50% right": [0.5],
    "all 70% right": [0.7],
    "30% to 95% right": np.linspace(0.3, 0.95, 14),
    "80% right, but a third guess": [0.8, 0.8, 0.0],
}


def simulated(labels, items, each, accuracies, seed=0):
    """Answers and truth. A worker gives about 50 answers, and a mistake names any other label."""
    rng, pool = np.random.default_rng(seed), items * each // 50
    truth, task = rng.integers(labels, size=items), np.repeat(np.arange(items), each)
    worker = np.concatenate([rng.choice(pool, each, replace=False) for _ in range(items)])
    wrong = rng.random(len(task)) >= rng.choice(accuracies, pool)[worker]
    label = (truth[task] + wrong * rng.integers(1, labels, len(task))) % labels
    return pd.DataFrame({"task": task, "worker": worker, "label": label}).astype(str), pd.Series(truth).rename(
        str
    ).astype(str)


def majority(answers, truth):
    """Its accuracy, with a tie as a fair draw."""
    votes = answers.value_counts(["task", "label"])
    top = votes[votes == votes.groupby("task").transform("max")].reset_index()
    return (top["label"] == top["task"].map(truth)).groupby(top["task"]).mean()[truth.index].mean()


def scored(answers, truth, design=None, gold=None):
    found = crowdui.aggregate(answers, design, gold=gold).labels.set_index("task").loc[truth.index]
    right, sure = found["label"] == truth, found["confidence"] >= STOP_AT
    return {
        "auto": right.mean(),
        "majority": majority(answers, truth),
        "confidence": found["confidence"].mean(),
        "sure": sure.mean(),
        "sure and wrong": (sure & ~right).mean(),
    }


def accuracy_simulated():
    rows = []
    for name, accuracies in CROWDS.items():
        for each in (3, 5):
            runs = (simulated(LABELS, 2000, each, accuracies, seed) for seed in SEEDS)
            rows += [{"workers": name, "answers": each, **scored(*run)} for run in runs]
    print((100 * pd.DataFrame(rows).groupby(["workers", "answers"], sort=False).mean()).round(1).to_string())


def in_groups(folder, each):
    """Up to `each` answers an item, and the truth, with at least LABELS labels."""
    answers, truth = (pd.read_csv(folder / name, dtype=str) for name in ("labels.csv", "truth.csv"))
    truth = truth.sample(frac=1, random_state=0).set_index("task")["label"]
    group = pd.Series(np.arange(len(truth)) % -(-LABELS // truth.nunique()), truth.index).astype(str) + "-"
    answers = answers[answers["task"].isin(truth.index)].sample(frac=1, random_state=0).groupby("task").head(each)
    return answers[["task", "worker"]].assign(label=answers["task"].map(group) + answers["label"]), group + truth


def accuracy_real(root):
    rows = []
    for folder in sorted(path.parent for path in root.glob("*/labels.csv")):
        for each in (3, 9):
            answers, truth = in_groups(folder, each)
            labels, gold = sorted({*answers["label"], *truth}), truth[: min(GOLD, len(truth) // 3)]
            right = (answers["label"] == answers["task"].map(truth)).mean()
            design = crowdui.optimize(labels, worker_accuracy=right, workers=round(len(answers) / len(truth)))
            rest, row = truth[len(gold) :], {"set": folder.name, "answers": each, "forecast": design.accuracy}
            rows.append({"given": "nothing", **row, **scored(answers, rest)})
            rows.append({"given": "design", **row, **scored(answers, rest, design)})
            rows.append({"given": "design and gold", **row, **scored(answers, rest, design, gold)})
    table = 100 * pd.DataFrame(rows).groupby(["given", "answers", "set"]).mean()
    table["forecast off by"] = (table["forecast"] - table["auto"]).abs()
    print(table.round(1).to_string(), table.groupby(["given", "answers"]).mean().round(1).to_string(), sep="\n\n")


def peer(name, path):
    """One of crowd-kit's methods from file to file, until it is done or its time is up."""
    from crowdkit import aggregation

    signal.signal(signal.SIGXCPU, lambda *_: os._exit(0))
    resource.setrlimit(resource.RLIMIT_CPU, (PEER_SECONDS, resource.RLIM_INFINITY))
    getattr(aggregation, name)().fit_predict(pd.read_csv(path)).to_csv(Path(path).with_name("labels.csv"))


def speed():
    print("50,000 simulated answers over 1,000 labels, CSV to CSV (target: within 60 s and 2 GB)")
    with tempfile.TemporaryDirectory() as folder:
        answers, design, labels = (Path(folder, name) for name in ("answers.csv", "design.json", "labels.csv"))
        ours = ("-m", "crowdui", "aggregate", answers, "--out", labels)
        report("design", ("-m", "crowdui", "design", "--labels", ",".join(map(str, range(1000))), "--out", design))
        for each in (1, 2, 5):
            print(f"{each} an item")
            frame, truth = simulated(1000, 50_000 // each, each, CROWDS["30% to 95% right"])
            frame.to_csv(answers, index=False)
            runs = {"aggregate, with the design": (*ours, "--design", design)}
            if each == 5:
                runs["aggregate, with none"] = ours
                runs |= {name: (__file__, "peer", name, answers) for name in ("MajorityVote", "DawidSkene")}
            for name, command in runs.items():
                labels.unlink(missing_ok=True)
                report(name, command)
                if labels.exists():
                    found = pd.read_csv(labels, dtype=str, usecols=[0, 1], index_col=0).iloc[:, 0]
                    print(f"    {(found[truth.index] == truth).mean():.1%} right")
                else:
                    print("    stopped unfinished")


def report(name, command):
    _, seconds, memory = in_own_process(*command)
    print(f"  {name:<28} {seconds:6.1f} s, {memory:.2f} GB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = parser.add_subparsers(required=True)
    parts.add_parser("speed").set_defaults(run=speed)
    parts.add_parser("simulated").set_defaults(run=accuracy_simulated)
    (real := parts.add_parser("real")).set_defaults(run=accuracy_real)
    real.add_argument("root", metavar="FOLDER", type=Path)
    (other := parts.add_parser("peer")).set_defaults(run=peer)
    other.add_argument("name")
    other.add_argument("path")
    options = vars(parser.parse_args())
    warnings.simplefilter("ignore")
    options.pop("run")(**options)


if __name__ == "__main__":
    main()
