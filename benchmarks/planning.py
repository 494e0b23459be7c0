"""Fitting from a pilot and stopping when sure, on simulated workers, beside their targets.

    python benchmarks/planning.py [--seeds 20] [--only fit|stop] [--crowds FOLDER]

FOLDER holds a folder for each real crowd, with labels.csv and truth.csv.
"""

import argparse
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import crowdui
from crowdui.design.accuracy import Setting

# name: the pilot's prior, noise and options; the true prior, noise and samples; gold items; whether fit gets the design
PILOTS = {
    "2 choices": ((0.6, 0.4), 0.5, {}, (0.8, 0.2), 0.7, "1-5", 0, True),
    "2 choices, even guess": ((0.5, 0.5), 0.5, {}, (0.8, 0.2), 0.7, "1-5", 0, True),
    "2 choices, 80 gold": ((0.6, 0.4), 0.5, {}, (0.8, 0.2), 0.7, "1-5", 80, True),
    "2 choices, better crowd": ((0.9, 0.1), 0.85, {}, (0.7, 0.3), 0.55, "1-5", 0, True),
    "2 choices, other samples": ((0.6, 0.4), 0.5, {}, (0.8, 0.2), 0.7, "3", 0, True),
    "4 choices": ((0.6, 0.4), 0.5, {"choices": 4}, (0.8, 0.2), 0.7, "1-5", 0, True),
    "4 choices, other samples": ((0.6, 0.4), 0.5, {"choices": 4}, (0.8, 0.2), 0.85, "1-10", 80, True),
    "slider": ((0.6, 0.4), 0.5, {"family": "full"}, (0.8, 0.2), 0.7, "1-5", 0, True),
    "3 labels": ((0.4, 0.35, 0.25), 0.5, {}, (0.7, 0.2, 0.1), 0.7, "1-5", 0, True),
    "no design": ((0.5, 0.5), 0.5, {"family": "plain"}, (0.8, 0.2), 0.7, "1-5", 0, False),
    "no design, mix known": ((0.8, 0.2), 0.5, {"family": "plain"}, (0.8, 0.2), 0.6, "1-5", 80, False),
}


def named(shares):
    return dict(zip("abc", shares, strict=False))


def reached(design, prior, model):
    """The accuracy on items and workers that are really these: of MAP, or for a matched design of `aggregate`."""
    if design.model.hard_items:
        world = {"prior": prior, "noise": model.noise, "samples": model.samples, "hard_items": 0}
        answers, truth = crowdui.simulate(design, items=5000, **world)
        return crowdui.aggregate(answers, design).score(truth).accuracy
    if design.kind == "slider":
        return Setting(prior, design.workers).ceiling(model).accuracy
    decision = Setting(design.prior, design.workers).deciding(design.joint_evidence)
    return Setting(prior, design.workers).of_choices(design.likelihood(model), decision).accuracy


def pilot(design, seed, **world):
    """400 items with five answers each, from 40 workers recruited at random out of many."""
    samples = crowdui.optimize(["a", "b"], noise=0.5, samples=world.pop("samples"), family="plain").model.samples
    drawn = np.random.default_rng(seed).multinomial(40, [share for _, share in samples])
    mix = {n: count / 40 for (n, _), count in zip(samples, drawn, strict=True) if count}
    return crowdui.simulate(design, items=400, workers=5, pool=40, seed=seed, samples=mix, **world)


def fit_figures(setting, seeds):
    told, guess, options, prior, noise, samples, gold, with_design = setting
    design = crowdui.optimize(named(told), noise=guess, **options)
    best = crowdui.optimize(named(prior), noise=noise, samples=samples, **(options if with_design else {}))
    skill, rows = best.model.plain_accuracy(len(prior)), []
    for seed in range(seeds):
        answers, truth = pilot(design, seed, prior=prior, noise=noise, samples=samples)
        start = time.process_time()
        fit = crowdui.fit(
            answers if with_design else answers.drop(columns="design"),
            design if with_design else None,
            gold=truth.head(gold) if gold else None,
        )
        accuracy, share = reached(fit.design, prior, best.model), fit.prior["a"]
        rows.append(
            {
                "points lost": 100 * (best.accuracy - accuracy),
                "within 1": best.accuracy - accuracy <= 0.01,
                "points off": 100 * abs(fit.design.accuracy - accuracy),
                "within 3": abs(fit.design.accuracy - accuracy) <= 0.03,
                "held": fit.accuracy.low <= accuracy <= fit.accuracy.high,
                "exact model": not fit.design.model.hard_items,
                "prior covered": share.low <= prior[0] <= share.high,
                "width": share.high - share.low,
                "noise covered": fit.noise.low <= noise <= fit.noise.high if samples == "1-5" else np.nan,
                "skill covered": fit.worker_accuracy.low <= skill <= fit.worker_accuracy.high,
                "false alarm": bool(fit.contradictions),
                "seconds": time.process_time() - start,
            }
        )
    return pd.DataFrame(rows).astype(float).mean()


def stopped(design, answers, **rule):
    """Replay simulated answers through `next_batch`, giving each item its answers in turn."""
    turn = answers.groupby("task").cumcount()
    given = pd.Series(1, index=answers["task"].unique())
    while True:
        asked = answers[turn < answers["task"].map(given)]
        batch = crowdui.next_batch(asked, design, **rule)
        if not len(batch):
            return asked
        given[batch.items["task"]] += batch.step


def stop_figures(items=40_000):
    four = crowdui.optimize({"a": 0.8, "b": 0.2}, noise=0.7, choices=4)
    plain = crowdui.optimize({"a": 0.8, "b": 0.2}, noise=0.7, family="plain")
    for name, design, stop_at in (("four choices", four, 0.93), ("plain", plain, 0.95)):
        fixed = next(m for m in range(1, 100) if replace(design, workers=m).accuracy >= 0.95)
        print(f"{name}, no stopping: {fixed} answers an item for 95% (predicted)")
        cap = 20 if design is four else 40
        answers, truth = crowdui.simulate(design, items=items, workers=cap)
        for step in (1, 2):
            asked = stopped(design, answers, stop_at=stop_at, max_per_item=cap, step=step)
            accuracy = crowdui.aggregate(asked, design, method="map").score(truth).accuracy
            rule = f"stop at {stop_at:.0%}, cap {cap}, {step} a batch"
            print(f"{name}, {rule}: {accuracy:.2%} from {len(asked) / items:.2f} answers an item (simulated)")


def crowd_figures(folder):
    """Each real crowd, fitted with no design and no gold, beside its true mix of labels."""
    for labels in sorted(folder.glob("*/labels.csv")):
        truth = pd.read_csv(labels.with_name("truth.csv"), dtype=str)["label"].value_counts(normalize=True)
        fit = crowdui.fit(labels, family="plain")
        share = fit.prior[truth.index[0]]
        print(
            f"{labels.parent.name:12} commonest label {truth.iloc[0]:.0%}, fitted {share.value:.0%} "
            f"({share.low:.0%} to {share.high:.0%}); dependence {fit.dependence:g}; "
            f"{len(fit.contradictions)} contradiction(s)"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", choices=["fit", "stop"])
    parser.add_argument("--crowds", type=Path)
    args = parser.parse_args()
    warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
    if args.only != "stop":
        print(f"Fit: means over {args.seeds} pilots. Targets: at most 1 point lost, and a prediction at most 3 off.")
        figures = {name: fit_figures(setting, args.seeds) for name, setting in PILOTS.items()}
        print(pd.DataFrame(figures).T.round(2).to_string())
    if args.only != "fit":
        print("Stop when sure. Target: 95% from at most 4.5 answers an item, with four choices.")
        stop_figures()
    if args.crowds:
        crowd_figures(args.crowds)


if __name__ == "__main__":
    main()
