"""Does the report's advice on how much more to collect hold? Run small pilots, follow it, and report again.

    python benchmarks/pilot_advice.py [TRIALS] [FOLDER]

FOLDER has the public crowds, each as labels.csv and truth.csv. Their pilots are drawn from the real workers and items.
"Settled" is the share of the larger pilots that had enough to tell. Advice that is too large would make it 100%, and
so a pilot of half the advised size is tried too.
"""

import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import crowdui
from crowdui.answers.collected import collect
from crowdui.answers.options import ReadOptions
from crowdui.pilot.arms import read_pilot
from crowdui.pilot.findings import Findings
from crowdui.study.gold import read_labels

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
from pilot_worlds import PRIOR, World, plain, threshold

MOST_ANSWERS = 150_000  # advice beyond this is counted, but not followed


def of_the_model(arms, rng, items, each, pool):
    return crowdui.simulate_pilot(arms, items=items, workers=each, pool=pool, seed=int(rng.integers(2**31)))


def of_a_world(arms, rng, items, each, pool):
    return World().pilot(arms, rng, items=items, workers=each, pool=pool)


def of_real_people(table, truth, rng, items, each, pool):
    """`table` is [task, worker] with every answer. Both are drawn with replacement, and so stand for a population."""
    tasks, people = rng.integers(len(table), size=items), rng.integers(table.shape[1], size=pool)
    item, who = np.repeat(np.arange(items), each), np.argsort(rng.random((items, pool)))[:, :each].ravel()
    answers = pd.DataFrame({"task": item, "worker": who, "label": table.to_numpy()[tasks[item], people[who]]})
    return answers, dict(enumerate(truth[table.index[tasks]]))


def real_cases(folder):
    for name in ("bluebird", "science"):  # the sets in which a large group of workers all answered the same items
        answers, truth = (pd.read_csv(folder / name / f"{part}.csv", dtype=str) for part in ("labels", "truth"))
        table = answers.pivot(index="task", columns="worker", values="label")
        table = table.loc[:, table.iloc[0].notna()].dropna()
        design = crowdui.optimize(["0", "1"], worker_accuracy=0.65, family="plain", workers=5)
        draw = partial(of_real_people, table, truth.set_index("task")["label"])
        yield f"one question, real people ({name})", design, draw, [(40, 5, 5)]


def cases(folder):
    matched = crowdui.match_bonuses(crowdui.optimize(PRIOR, noise=0.7))
    yield "two questions, the model's workers", matched, partial(of_the_model, matched), [(40, 5, 5), (200, 10, 10)]
    arms = {"a": (plain(workers=9), 1.8), "b": (threshold(workers=9), 0.2)}
    designs = {name: design for name, (design, _) in arms.items()}
    yield "two questions, uneven workers and items", designs, partial(of_a_world, arms), [(100, 9, 25)]
    one = {"b": (threshold(workers=5), 0.2)}
    yield "one question, uneven workers and items", one["b"][0], partial(of_a_world, one), [(40, 5, 5)]
    yield from real_cases(folder) if folder else ()


def trial(design, draw, rng, items, each, pool):
    def findings(items, pool):
        answers, truth = draw(rng, items, each, max(pool, each))
        inputs = collect(answers, design, None, ReadOptions())  # as `report` does, without the costs and the page
        answers, true = inputs.read(), read_labels(truth, next(iter(inputs.arms.values())).labels)
        pilot = read_pilot(inputs, answers, answers, true, simulated=False)
        return Findings(pilot, pilot.arms[0].design.workers, seed=0)

    if (needed := findings(items, pool).verdict.needed) is None:
        return None
    row = {"times the workers": needed.workers / pool, "times the items": needed.items / items}
    if needed.items * each > MOST_ANSWERS:
        return row
    full, half = findings(needed.items, needed.workers), findings(needed.items // 2, needed.workers // 2)
    row |= {"settled": full.verdict.needed is None, "at half": half.verdict.needed is None}
    if len(full.own_points) == 1:
        _, low, high = next(iter(full.own_points.values())).observed
        row["width"] = high - low
    return row


def main(trials, folder):
    warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
    print(f"Of {trials} pilots. Sizes and widths are medians.")
    for name, design, draw, sizes in cases(folder):
        for size in sizes:
            rng = np.random.default_rng(0)
            found = pd.DataFrame(filter(None, (trial(design, draw, rng, *size) for _ in range(trials))), dtype=float)
            figures = {
                "too small": len(found),
                "followed": found["settled"].count(),
                **found.drop(columns=["settled", "at half"]).median(),
                "most times the items": found["times the items"].max(),
                **found[["settled", "at half"]].mean(),
            }
            print("\n{}: {} items, {} answers each, {} people".format(name, *size))
            print(", ".join(f"{what} {figure:.3g}" for what, figure in figures.items()), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30, Path(sys.argv[2]) if sys.argv[2:] else None)
