"""Accuracy and calibration on real crowds, with crowd-kit in the same run.

    pip install -e ".[bench]"
    python benchmarks/aggregation.py FOLDER

FOLDER has a folder for each set, with `labels.csv` (task,worker,label) and `truth.csv` (task,label). One setting
serves every set. A peer's tie counts as a fair draw among the tied labels.
"""

import argparse
import itertools
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene, MajorityVote, OneCoinDawidSkene

import crowdui

PEERS = {"majority": MajorityVote, "Dawid-Skene": DawidSkene, "one-coin": OneCoinDawidSkene}
ORDERED_METHODS = ("auto", "ordinal", "ordinal-no-lambda", "olympic")
GOLD, DRAWS = 100, 30


def read(folder):
    return pd.read_csv(folder / "labels.csv"), pd.read_csv(folder / "truth.csv")


def peer_scores(peer, answers, truth):
    """Accuracy and log loss, floored as crowdui's own is."""
    shares = peer().fit_predict_proba(answers[["task", "worker", "label"]]).fillna(0).loc[truth["task"]]
    true = shares.columns.to_numpy() == truth["label"].to_numpy()[:, None]
    chances = shares.to_numpy(float)
    best = chances >= chances.max(axis=1, keepdims=True) - 1e-9
    return (best * true).sum(axis=1) @ (1 / best.sum(axis=1)) / len(truth), -np.log(chances[true].clip(1e-6)).mean()


def without_tuning(sets):
    rows = {}
    for name, (answers, truth) in sets.items():
        ours = crowdui.aggregate(answers).score(truth)
        scores = {"auto": (ours.accuracy, ours.log_loss)}
        scores |= {title: peer_scores(peer, answers, truth) for title, peer in PEERS.items()}
        rows[name] = {("accuracy %", title): 100 * accuracy for title, (accuracy, _) in scores.items()}
        rows[name] |= {("log loss", title): loss for title, (_, loss) in scores.items()}
        rows[name]["calibration error %", "auto"] = 100 * ours.calibration_error
    table = pd.DataFrame(rows).T
    gaps = table["accuracy %", "auto"] - table["accuracy %", "majority"]
    table.loc["mean"] = means = table.mean()
    print(table.to_string(float_format="{:.2f}".format))
    print(f"\nauto, mean accuracy: {means['accuracy %', 'auto']:.2f}% (target: at least 84.5%; goal: 85.3%)")
    print(f"auto, mean log loss: {means['log loss', 'auto']:.3f} (target: at most 0.50)")
    print(f"auto less majority, at worst: {gaps.min():+.2f} points on {gaps.idxmin()} (target: no lower than -4)")


def few_answers(sets):
    rows = []
    for (answers, truth), seed in itertools.product(sets.values(), range(3)):
        shuffled, gold = answers.sample(frac=1, random_state=seed), truth.sample(frac=1, random_state=seed)
        gold, turn = gold.head(min(GOLD, len(truth) // 3)), shuffled.groupby("task").cumcount()
        for each, known in itertools.product((1, 2, 3, 5), (None, gold)):
            on_gold = shuffled["task"].isin([] if known is None else known["task"])
            kept = shuffled[(turn < each) | (on_gold & (turn < 5))][["task", "worker", "label"]]
            ours, vote = (crowdui.aggregate(kept, method=m, gold=known).score(truth) for m in ("auto", "majority"))
            figures = (100 * ours.accuracy, 100 * vote.accuracy, ours.log_loss, 100 * ours.calibration_error)
            rows.append((known is not None, each, *figures))
    table = pd.DataFrame(rows, columns=["gold", "answers", "auto %", "majority %", "log loss", "calibration error %"])
    print(f"\nA few random answers a task, as means over the sets. Up to {GOLD} gold tasks have five each.")
    print(table.groupby(["gold", "answers"]).mean().to_string(float_format="{:.3f}".format))


def ordered(sets):
    errors = {}
    for name, (answers, truth) in sets.items():
        order = sorted(answers["label"].unique())
        results = {method: crowdui.aggregate(answers, method=method, order=order) for method in ORDERED_METHODS}
        errors[name] = {method: result.score(truth).mean_absolute_error for method, result in results.items()}
        peer = DawidSkene().fit_predict(answers).loc[truth["task"]].to_numpy(int)
        errors[name]["Dawid-Skene"] = np.abs(peer - truth["label"]).mean()
    table = pd.DataFrame(errors).T
    table.loc["mean"] = table.mean()
    print("\nMean absolute error with the order given (targets for the mean: auto at most 0.36, ordinal under 0.45)")
    print(table.to_string(float_format="{:.3f}".format))


def stated(name, answers, truth):
    """The labels are remade from the probabilities, so that nothing else can help."""
    answers = answers.assign(label=(answers["probability"] > 0.5).astype(int))
    print(f"\n{name}, from the probabilities, with {GOLD} gold tasks: on the rest, over {DRAWS} draws of the gold")
    for method, target in (("auto", " (target: at least 84%)"), ("full", ""), ("majority", "")):
        golds = (truth.sample(GOLD, random_state=seed) for seed in range(DRAWS))
        results = [crowdui.aggregate(answers, method=method, gold=gold) for gold in golds]
        accuracy, loss = np.mean([(s.accuracy, s.log_loss) for s in (one.score(truth) for one in results)], axis=0)
        print(f"  {results[0].method:<10} accuracy {accuracy:.1%}{target}, log loss {loss:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ordered", default="web,emotion", help="the sets whose labels are ordered numbers")
    options = parser.parse_args()
    sets = {path.parent.name: read(path.parent) for path in sorted(options.folder.glob("*/labels.csv"))}
    if not sets:
        parser.error(f"{options.folder} has no folder with a labels.csv")
    warnings.simplefilter("ignore")  # the baselines are mismatched on purpose
    without_tuning(sets)
    few_answers(sets)
    if rated := {name: sets[name] for name in options.ordered.split(",") if name in sets}:
        ordered(rated)
    for name, (answers, truth) in sets.items():
        if "probability" in answers:
            stated(name, answers, truth)


if __name__ == "__main__":
    main()
