"""How often the intervals of an audit hold the truth, and how wide they are, with ppi-python in the same run.

    pip install -e ".[bench]"
    python benchmarks/shares.py FOLDER

FOLDER has a folder for each set, with `labels.csv` (task,worker,label) and `truth.csv` (task,label). Each audit has
100 tasks, and is judged on the set's rarest label. A width is a multiple of that of the audit alone: the normal
interval at the true share, corrected for a finite population. ppi-python's interval is for an endless population,
so it is wider on the small sets for that reason alone.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci

import crowdui

SIZE, LEAST_TASKS = 100, 500


def read(folder):
    answers, truth = (pd.read_csv(folder / name, dtype=str) for name in ("labels.csv", "truth.csv"))
    answers = answers.loc[answers["task"].isin(truth["task"]), ["task", "worker", "label"]]
    return answers, truth.set_index("task")["label"].loc[answers["task"].unique()]


def rare_label(accuracy, hidden, tasks=10_000):
    """Simulated: 3% are rare, and the part `hidden` of those look common to everyone. Three answers each."""
    rng = np.random.default_rng(0)
    truth = np.arange(tasks) < 0.03 * tasks
    rng.shuffle(truth)
    looks = np.repeat(truth & (rng.random(tasks) >= hidden), 3)
    names, ids = np.array(["common", "rare"]), np.arange(tasks).astype(str)
    said = looks ^ (rng.random(3 * tasks) > accuracy)
    answers = pd.DataFrame({"task": np.repeat(ids, 3), "worker": np.arange(3 * tasks) % 31, "label": names[said * 1]})
    return answers, pd.Series(names[truth * 1], ids)


def picked(result, truth, seed):
    sheet = result.pick_audit(SIZE, seed=seed)
    return sheet.assign(label=sheet["task"].map(truth))


def holds(low, high, truth):
    return 100 * (low - 1e-12 <= truth <= high + 1e-12)


def intervals(answers, truth, draws):
    groups = pd.Series(np.random.default_rng(1).choice(["large", "small"], len(truth), p=[0.9, 0.1]), truth.index)
    result = crowdui.aggregate(answers, items=groups.rename_axis("task").reset_index(name="group"))
    label, given = truth.value_counts().index[-1], result.labels.set_index("task")["label"][truth.index]
    has, chance = truth == label, result.posterior[label][truth.index]
    share, accuracy, recall = has.mean(), (given == truth).mean(), (given[has] == label).mean()
    alone = 2 * 1.96 * np.sqrt(share * (1 - share) / SIZE * (1 - SIZE / len(truth)))
    rows = []
    for seed in range(1, draws + 1):
        even, row = truth.sample(SIZE, random_state=seed), {}
        ends = {"ppi-python": ppi_mean_ci(*(one.to_numpy(float) for one in split(has, chance, even.index)), alpha=0.05)}
        for name, audit in (("even", even), ("pick_audit", picked(result, truth, seed))):
            with warnings.catch_warnings(record=True, action="always") as caught:
                found = result.check_audit(audit)
            ends[name] = found.shares.set_index("label").loc[label, ["low", "high"]]
            by_label = found.by_label.set_index("label").loc[label]
            small = result.shares(audit, by="group").set_index(["group", "label"]).loc["small", label]
            row["accuracy held %", name] = holds(found.accuracy.low, found.accuracy.high, accuracy)
            row["recall held %", name] = holds(by_label["recall_low"], by_label["recall_high"], recall)
            row["a tenth held %", name] = holds(small["low"], small["high"], has[groups == "small"].mean())
            row["warned %", name] = 100 * bool(caught)
        for name, (low, high) in ends.items():
            low, high = np.ravel(low)[0], np.ravel(high)[0]
            row |= {("held %", name): holds(low, high, share), ("width", name): (high - low) / alone}
        rows.append(row)
    return {("share %", "true"): 100 * share, ("share %", "counted"): 100 * (given == label).mean()} | dict(
        pd.DataFrame(rows).mean()
    )


def split(has, chance, audited):
    return has[audited], chance[audited], chance.drop(audited)


def with_gold(answers, truth, draws):
    """The ways in which an audit's tasks come to be gold too."""
    label, plain = truth.value_counts().index[-1], crowdui.aggregate(answers)
    given, share, rows = plain.labels.set_index("task")["label"], (truth == label).mean(), []
    enriched = truth.groupby(truth).sample(min(25, (truth == label).sum()), random_state=0)
    before = crowdui.aggregate(answers, gold=enriched)
    for seed in range(1, draws + 1):
        even = truth.sample(SIZE, random_state=seed)
        mistakes = even[even != given[even.index]]
        cases = {
            "the audit is the gold": (crowdui.aggregate(answers, gold=even), even),
            "its mistakes are the gold": (crowdui.aggregate(answers, gold=mistakes) if len(mistakes) else plain, even),
            "enriched gold": (before, even),
            "enriched gold, pick_audit": (before, picked(before, truth, seed)),
        }
        found = {name: one.shares(audit).set_index("label").loc[label] for name, (one, audit) in cases.items()}
        rows.append({name: holds(one["low"], one["high"], share) for name, one in found.items()})
    return pd.DataFrame(rows).mean()


def speed(tasks=1_000_000):
    rng = np.random.default_rng(0)
    truth = pd.Series(rng.integers(2, size=tasks))
    task = np.repeat(truth.index, 2)
    said = truth.to_numpy()[task] ^ (rng.random(2 * tasks) < 0.2)
    answers = pd.DataFrame({"task": task, "worker": np.arange(2 * tasks) % 101, "label": said})
    result = crowdui.aggregate(answers, items=pd.DataFrame({"task": truth.index, "group": truth.index % 20}))
    start, audit = time.perf_counter(), picked(result, truth, 0)
    middle = time.perf_counter()
    result.shares(audit, by="group")
    seconds = f"pick_audit {middle - start:.1f} s, shares in 20 groups {time.perf_counter() - middle:.1f} s"
    print(f"\n{tasks:,} simulated tasks: {seconds}")


def show(title, rows):
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    print(f"\n{title}\n{table.sort_index(axis=1).to_string(float_format='{:.2f}'.format)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=400, help="audits of each kind, for each set")
    parser.add_argument("--gold-draws", type=int, default=40, help="the same where each needs a new fit")
    options = parser.parse_args()
    sets = {path.parent.name: read(path.parent) for path in sorted(options.folder.glob("*/labels.csv"))}
    if not (sets := {name: one for name, one in sets.items() if len(one[1]) >= LEAST_TASKS}):
        parser.error(f"{options.folder} has no folder with a labels.csv of {LEAST_TASKS} tasks or more")
    warnings.simplefilter("ignore")
    targets = "(targets for the means: held at least 93%, width at most 0.70, and less with pick_audit)"
    show(f"Real crowds {targets}", {name: intervals(*one, options.draws) for name, one in sets.items()})
    crowds = {f"{right:.0%} right, {hidden:.0%} hidden": (right, hidden) for right in (0.8, 0.9) for hidden in (0, 0.5)}
    simulated = {name: intervals(*rare_label(*crowd), options.draws) for name, crowd in crowds.items()}
    show("A 3% label, simulated", simulated)
    if options.gold_draws:
        show("Held %, with gold", {name: with_gold(*one, options.gold_draws) for name, one in sets.items()})
    speed()


if __name__ == "__main__":
    main()
