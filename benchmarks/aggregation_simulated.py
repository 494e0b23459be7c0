"""Aggregation on simulated answers: `auto` against MAP under a design, and whether `ordinal` finds its parameters.

python benchmarks/aggregation_simulated.py
"""

import itertools
import warnings

import numpy as np
import pandas as pd

import crowdui
from crowdui.aggregation.methods.ordinal import fit_ordinal
from crowdui.aggregation.votes import NONE, Votes

ITEMS, SEEDS = 2000, 5
TWO, THREE = {"carpet": 0.8, "granite": 0.2}, {"a": 0.7, "b": 0.2, "c": 0.1}
DESIGNS = {
    "plain": (TWO, {"family": "plain"}),
    "two choices": (TWO, {}),
    "four choices": (TWO, {"choices": 4}),
    "three labels, six choices": (THREE, {"choices": 6}),
    "slider": (TWO, {"family": "full"}),
}
CROWDS = {"model's own": {}, "biased, a fifth spammers": {"bias": 0.5, "spammers": 0.2}}


def against_map():
    rows = {}
    for name, (prior, options) in DESIGNS.items():
        design = crowdui.optimize(prior, noise=0.7, workers=9, **options)
        rows[name] = {}
        for crowd, faults in CROWDS.items():
            draws = [crowdui.simulate(design, items=ITEMS, seed=seed, **faults) for seed in range(SEEDS)]
            for method in ("auto", "map"):
                scores = [crowdui.aggregate(answers, design, method=method).score(truth) for answers, truth in draws]
                rows[name][crowd, method] = 100 * np.mean([score.accuracy for score in scores])
    print(f"Accuracy % on {SEEDS} × {ITEMS:,} simulated items with nine answers each")
    print("(targets: auto no worse than map with the model's own workers, and better with the others)")
    print(pd.DataFrame(rows).T.to_string(float_format="{:.2f}".format))


def with_hard_items():
    rows = {}
    for common, accuracy, workers, choices in itertools.product((0.8, 0.97), (0.7, 0.85), (3, 9), (2, 4)):
        prior = {"common": common, "rare": round(1 - common, 2)}
        design = crowdui.optimize(prior, worker_accuracy=accuracy, workers=workers, choices=choices)
        draws = [crowdui.simulate(design, items=ITEMS, seed=seed) for seed in range(SEEDS)]
        results = [(crowdui.aggregate(answers, design), truth) for answers, truth in draws]
        rows[common, accuracy, workers, choices] = {
            "predicted": 100 * design.accuracy,
            "auto": 100 * np.mean([result.score(truth).accuracy for result, truth in results]),
            "confidence": 100 * np.mean([result.labels["confidence"].mean() for result, _ in results]),
        }
    table = pd.DataFrame(rows).T.rename_axis(["prior", "worker accuracy", "answers", "choices"])
    print("\nAccuracy % for a typical crowd, with hard items (target: all three columns alike)")
    print(table.to_string(float_format="{:.2f}".format))


def recovery(levels=5, items=3000, workers=60, each=10):
    rng = np.random.default_rng(0)
    tau = rng.normal(np.arange(levels - 1) + 0.5, 1, (workers, levels - 1))
    log_lambda, log_alpha = rng.normal(0, 1, workers), rng.normal(1, 1, items)
    truth = rng.integers(levels, size=items)
    task, worker = np.repeat(np.arange(items), each), rng.random((items, workers)).argsort(axis=1)[:, :each].ravel()
    steps = np.exp(log_alpha[task] + log_lambda[worker])[:, None] * (truth[task, None] - tau[worker])
    rating = (np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0))) + rng.gumbel(size=(len(task), levels))).argmax(axis=1)

    votes = Votes(task, worker, rating, None, np.arange(levels), np.full(items, NONE), levels, workers)
    fit = fit_ordinal(votes, np.full(levels, 1 / levels))
    offsets = np.arange(levels - 1)
    print(
        f"\nordinal on {len(task):,} ratings simulated from it: {(fit.logs.argmax(axis=1) == truth).mean():.1%} right"
    )
    for name, true, found in (
        ("τ − k", tau - offsets, fit.raters.tau - offsets),
        ("log λ", log_lambda, fit.raters.log_lambda),
        ("log α", log_alpha, fit.log_alpha),
    ):
        correlation, error = np.corrcoef(true.ravel(), found.ravel())[0, 1], np.abs(true - found).mean()
        print(f"  {name}: correlation with the true values {correlation:.2f}, mean absolute error {error:.2f}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Tied")
    against_map()
    with_hard_items()
    recovery()
