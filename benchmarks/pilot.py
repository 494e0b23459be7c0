"""How often the report is wrong, on simulated pilots whose workers and items differ.

    python benchmarks/pilot.py [TRIALS]

Where the arms are the same, "differ" and "winner" should be at most 5%. "Naive" is a chi-squared test that takes
answers for independent. Intervals should cover the true error and the true gap at least 95% of the time.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

import crowdui

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from pilot_worlds import World, plain, threshold

WORLDS = {
    "uneven workers": World(skill_spread=0.8, lean=1, spammers=0.25, item_spread=0.1),
    "uneven items": World(skill_spread=0.2, lean=0.2, spammers=0, item_spread=0.9, signal=1.3),
    "both": World(),
}
CASES = [  # the crowd, items, answers an item, people in each arm, and whether the arms are the same
    ("uneven workers", 20, 50, 50, True),
    ("uneven workers", 100, 9, 9, True),
    ("uneven workers", 100, 3, (5, 40), True),
    ("both", 100, 5, 25, True),
    ("uneven items", 20, 50, 50, False),
    ("both", 200, 20, 60, False),
]


def trial(world, arms, errors, rng, **sizes):
    answers, truth = world.pilot(arms, rng, **sizes)
    report = crowdui.report(answers, {name: design for name, (design, _) in arms.items()}, truth=truth)
    gap, (_, low, high) = report.gaps.iloc[0], report._findings.own_points["a"].observed
    granite = answers["label"].isin([design.choices[1].id for design, _ in arms.values()])
    return {
        "differ": report.tests["p"][0] < 0.05,
        "naive": chi2_contingency(pd.crosstab(answers["arm"], granite)).pvalue < 0.05,
        "winner": report.winner is not None,
        "error covered": low <= errors["a"] <= high,
        "gap covered": gap["low"] <= errors[gap["worse"]] - errors[gap["better"]] <= gap["high"],
    }


def main(trials):
    rows = {}
    for name, items, workers, pool, same in CASES:
        world, rng, size = WORLDS[name], np.random.default_rng(0), min(workers, 9)
        first = plain(workers=size), 0.5 if same else 1.8
        arms = {"a": first, "b": first if same else (threshold(workers=size), 0.2)}
        errors = {arm: world.error(design, cut, size) for arm, (design, cut) in arms.items()}
        outcomes = [trial(world, arms, errors, rng, items=items, workers=workers, pool=pool) for _ in range(trials)]
        case = f"{name}, {items} items × {workers}, {pool} people"
        rows[case] = {"true gap": errors["a"] - errors["b"], **pd.DataFrame(outcomes).mean()}
    print(f"Shares of {trials} simulated pilots")
    print(pd.DataFrame(rows).T.to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
