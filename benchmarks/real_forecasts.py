"""What `fit` forecasts from a pilot, beside what `aggregate` then reaches.

    python benchmarks/real_forecasts.py FOLDER [--seeds 5] [--only plain|designed|smooth]

FOLDER has a folder for each set, with `labels.csv` (task,worker,label) and `truth.csv` (task,label).

plain      Each set's own answers, from pilots of several sizes.
designed   Designed questions, answered from the stated chances of each set that has a `probability` column.
smooth     Designed questions, answered by simulated workers with Gaussian signals, part of whose noise is the item's.

Figures are means, in points of error. "Bias" is the forecast less the error reached, "off" is the size of that gap,
and "held" is how often the 95% interval held the error reached. Gold items are never scored.
"""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

import crowdui

# name: items, answers an item, gold items, and whether the gold is picked to have each label equally often
PILOTS = {
    "400 × 5, 100 gold": (400, 5, 100, False),
    "400 × 5, 100 gold, enriched": (400, 5, 100, True),
    "400 × 5, 20 gold": (400, 5, 20, False),
    "400 × 5, no gold": (400, 5, 0, False),
    "100 × 3, 30 gold": (100, 3, 30, False),
    "400 × 1, 100 gold": (400, 1, 100, False),
    "150 × 20, 50 gold": (150, 20, 50, False),
}
USUAL = next(iter(PILOTS))
QUESTIONS = {"2 choices": {}, "4 choices": {"choices": 4}, "slider": {"family": "full"}}
WORKERS, MOST_ITEMS = 9, 2000
GUESS, MIX = {"0": 0.7, "1": 0.3}, (0.8, 0.2)  # what a designed pilot is told, and the items' real mix


def compare(fit, result, truth):
    """One row of figures. `truth` leaves out the gold."""
    labels = result.labels.set_index("task")["label"].reindex(truth.index)
    reached, accuracy = (labels == truth).mean(), fit.accuracy
    return {
        "reached": 100 * (1 - reached),
        "bias": 100 * (reached - accuracy.value),
        "off": 100 * abs(reached - accuracy.value),
        "held %": 100 * (accuracy.low <= reached <= accuracy.high),
        "width": 100 * (accuracy.high - accuracy.low),
    }


def timed_fit(*given, **options):
    start = time.process_time()
    return crowdui.fit(*given, **options), {"seconds": time.process_time() - start}


def pick_gold(truth, count, enriched):
    """From a shuffled truth. Enriched gold takes at most half of a label's items."""
    count = min(count, len(truth) // 3)
    if not enriched:
        return truth[:count]
    by_label = truth.groupby(truth)
    turn = by_label.cumcount()
    return truth[turn[turn < by_label.transform("size") / 2].sort_values(kind="stable").index[:count]]


def plain_rows(name, answers, truth, seed):
    """The study has nine answers an item, or as many as at least a quarter of the set's items have."""
    rng = np.random.default_rng(seed)
    sizes = answers["task"].value_counts().reindex(truth.index, fill_value=0)
    workers = min(WORKERS, int(sizes.quantile(0.75)))
    if workers < 3:
        return
    truth = truth[sizes >= workers].sample(frac=1, random_state=rng)[:MOST_ITEMS]
    answers = answers.loc[answers["task"].isin(truth.index), ["task", "worker", "label"]]
    answers = answers.sample(frac=1, random_state=rng)
    turn = answers.groupby("task").cumcount()
    study = answers[turn < workers]
    for pilot, (items, depth, count, enriched) in PILOTS.items():
        gold = pick_gold(truth, count, enriched)
        rest = truth.drop(gold.index)
        asked = answers["task"].isin([*gold.index, *rest.index[: items - len(gold)]]) & (turn < depth)
        known = gold if len(gold) else None
        fit, seconds = timed_fit(answers[asked], gold=known, family="plain", workers=workers)
        figures = compare(fit, crowdui.aggregate(study, gold=known), rest)
        designed = crowdui.aggregate(study, fit.design, gold=known)  # as if collected with the design that `fit` gave
        figures["reached with design"] = compare(fit, designed, rest)["reached"]
        yield {"set": name, "pilot": pilot, **figures, **seconds}


def respond(design, looks):
    """Answers from workers who add the log odds of their own look at the item to those of the prior they were told."""
    chance = expit(looks["log_odds"].to_numpy() + logit(design.prior[1]))
    if design.kind == "slider":
        chance = chance.round(2)
        return looks[["task", "worker"]].assign(label=np.where(chance > 0.5, "1", "0"), p_0=1 - chance, p_1=chance)
    chosen = design.respond(np.column_stack([1 - chance, chance])).argmax(axis=1)
    return looks[["task", "worker"]].assign(label=np.array([choice.id for choice in design.choices])[chosen])


def stated_looks(answers, truth, rng):
    """Real people's stated chances, for items drawn in the proportions of MIX. They were asked about an even mix."""
    truth = truth.sample(frac=1, random_state=rng)
    common = truth[truth == "0"]
    truth = pd.concat([common, truth[truth == "1"][: round(len(common) * MIX[1] / MIX[0])]])
    answers = answers[answers["task"].isin(truth.index)].sample(frac=1, random_state=rng)
    return answers.assign(log_odds=logit(answers["probability"].astype(float).clip(0.02, 0.98))), truth


def smooth_looks(shared, rng, items=3000, pool=60, accuracy=0.75):
    truth = rng.choice(2, items, p=MIX)
    signal = ndtri(accuracy)
    noise = np.sqrt(shared) * rng.normal(size=(items, 1)) + np.sqrt(1 - shared) * rng.normal(size=(items, WORKERS + 5))
    seen = signal * (2 * truth[:, None] - 1) + noise
    tasks = np.array([f"t{at}" for at in range(items)])
    workers = rng.random((items, pool)).argsort(axis=1)[:, : seen.shape[1]]
    looks = {"task": tasks.repeat(seen.shape[1]), "worker": workers.ravel(), "log_odds": 2 * signal * seen.ravel()}
    return pd.DataFrame(looks), pd.Series(truth.astype(str), tasks)


def designed_rows(name, draw, seed):
    """A pilot of up to 400 items with five answers each. Fresh answers to the design that `fit` gives are the study."""
    rng = np.random.default_rng(seed)
    looks, truth = draw(rng)
    truth, turn = truth.sample(frac=1, random_state=rng), looks.groupby("task").cumcount()
    for question, options in QUESTIONS.items():
        design = crowdui.optimize(GUESS, workers=WORKERS, **options)
        pilot = respond(design, looks[(turn < 5) & looks["task"].isin(truth.index[:400])])
        for count in (100, 0):
            gold = truth[:count] if count else None
            fit, seconds = timed_fit(pilot, design, gold=gold)
            study = respond(fit.design, looks[turn.between(5, WORKERS + 4)])
            figures = compare(fit, crowdui.aggregate(study, fit.design, gold=gold), truth[count:])
            figures["prior off"] = 100 * abs(fit.prior["0"].value - MIX[0])
            yield {"set": name, "pilot": f"{question}, {count or 'no'} gold", **figures, **seconds}


def read(folder):
    answers, truth = (pd.read_csv(folder / name, dtype=str) for name in ("labels.csv", "truth.csv"))
    return answers, truth.set_index("task")["label"]


def show(title, rows, *groupings):
    table = pd.DataFrame(rows)
    for by in groupings if rows else ():
        means = table.groupby(by, sort=False).mean(numeric_only=True)
        print(f"\n{title}\n{means.to_string(float_format='{:.1f}'.format)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", choices=["plain", "designed", "smooth"])
    options = parser.parse_args()
    sets = {path.parent.name: read(path.parent) for path in sorted(options.folder.glob("*/labels.csv"))}
    if not sets:
        parser.error(f"{options.folder} has no folder with a labels.csv")
    warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
    seeds = range(options.seeds)
    if options.only in (None, "plain"):
        rows = [row for name, data in sets.items() for seed in seeds for row in plain_rows(name, *data, seed)]
        show("The plain question", rows, "pilot")
        show(f"The plain question, from {USUAL}", [row for row in rows if row["pilot"] == USUAL], "set")
    stated = {name: partial(stated_looks, *data) for name, data in sets.items() if "probability" in data[0]}
    smooth = {f"{shared:.0%} of the noise shared": partial(smooth_looks, shared) for shared in (0, 0.3)}
    for part, crowds in (("designed", stated), ("smooth", smooth)):
        if options.only in (None, part):
            rows = [row for name, draw in crowds.items() for seed in seeds for row in designed_rows(name, draw, seed)]
            show("Designed questions", rows, ["set", "pilot"])


if __name__ == "__main__":
    main()
