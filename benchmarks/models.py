"""Models beside real people, with cleanlab's CROWDLAB as the peer.

    pip install -e ".[bench]"
    python benchmarks/models.py FOLDER [--seeds 5] [--only labels|harm|triage|plans|scale]

FOLDER has a folder for each set, with `labels.csv` (task,worker,label), `models.csv` and `truth.csv` (task,label).
Up to 100 random items are gold, and only the others are scored. Errors are in percent.

labels   One answer an item, with the models. "Held" is how often the interval of a model's or a person's accuracy did.
harm     The error with spoiled models, over that of the people alone.
triage   Half an answer an item, placed by `next_batch`, on the sets that have five answers an item.
plans    What `plan` foresees on those sets and on a simulated rare label, and what carrying it out gives.
scale    A million simulated items with scores, of which 50,000 have answers, from file to file.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

import crowdui

GOLD = 100
# A small process starts each command, since a child's peak memory counts its parent's.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Replay:
    """A set whose answers are revealed in a seeded order."""

    def __init__(self, answers, truth, models, seed):
        self.rng = np.random.default_rng(seed)
        self.pool, self.models = answers.sample(frac=1, random_state=self.rng), models
        self.turn = self.pool.groupby("task").cumcount()
        self.gold = truth.sample(min(GOLD, len(truth) // 3), random_state=self.rng)
        self.truth = truth.drop(self.gold.index)

    @classmethod
    def read(cls, folder, seed):
        answers, truth = (pd.read_csv(folder / name, dtype=str) for name in ("labels.csv", "truth.csv"))
        models = pd.read_csv(folder / "models.csv", dtype={"task": str, "label": str})
        return cls(answers[["task", "worker", "label"]], truth.set_index("task")["label"], models, seed)

    def answers(self, each, gold=None):
        each = pd.Series(each, self.truth.index)
        return self.pool[self.turn < self.pool["task"].map(each).fillna(each.max() if gold is None else gold)]

    def error(self, labels):
        return 100 * (labels.reindex(self.truth.index) != self.truth).mean()

    def aggregated(self, answers, design=None, **options):
        result = crowdui.aggregate(answers, design, **{"gold": self.gold, "models": self.models} | options)
        return result, self.error(result.labels.set_index("task")["label"])

    def said(self):
        """[task, model]: each model's label."""
        if "label" not in self.models:
            return self.models.set_index("task").idxmax(axis=1).str[2:].to_frame("model")
        return self.models.pivot(index="task", columns="model", values="label")

    def placed(self, answers, design=None, batches=5, **rule):
        """How many answers each item gets, when so many are placed in equal batches. Gold has three."""
        bought = pd.Series(0, self.truth.index)
        for _ in range(batches):
            options = {"gold": self.gold, "models": self.models, "spend": answers // batches, "price": 1}
            bought[crowdui.next_batch(self.answers(bought, 3), design, **options, **rule).items["task"]] += 1
        return bought


def crowdlab(replay, answers):
    """It takes one model, so several models' labels go in as their smoothed shares. The gold is one more annotator."""
    from cleanlab.multiannotator import get_label_quality_multiannotator

    names = pd.Index(sorted(answers["label"].unique()))
    wide = answers.assign(label=names.get_indexer(answers["label"])).set_index("task")
    # It needs a dense table, so the workers are folded into at most 50.
    wide = wide.assign(worker=wide["worker"].factorize()[0] % 50).pivot(columns="worker", values="label")
    wide["gold"] = pd.Series(names.get_indexer(replay.gold), replay.gold.index)
    if "label" in replay.models:
        chances = pd.crosstab(replay.models["task"], replay.models["label"]).reindex(columns=names, fill_value=0) + 0.1
    else:
        chances = replay.models.set_index("task")["p_" + names]
    chances = chances.loc[wide.index].to_numpy()
    options = {"consensus_method": "best_quality", "verbose": False, "return_annotator_stats": False}
    found = get_label_quality_multiannotator(wide, chances / chances.sum(axis=1, keepdims=True), **options)
    return replay.error(pd.Series(names[found["label_quality"]["consensus_label"].astype(int)], wide.index))


def labels(replay):
    answers, said = replay.answers(1), replay.said()
    person, each = replay.error(answers.set_index("task")["label"]), said.apply(replay.error)
    row = {"person": person, "best model": each.min()}
    for name, gold in (("", replay.gold), (", no gold", None)):
        result, row[f"both{name}"] = replay.aggregated(answers, gold=gold)
        table = result.models.set_index("model")
        held = [*(1 - each / 100).between(table["low"], table["high"])]
        held.append(table["person_low"].iloc[0] <= 1 - person / 100 <= table["person_high"].iloc[0])
        row[f"held{name}"] = 100 * np.mean(held)
    return row | {"CROWDLAB": crowdlab(replay, answers), "of the better": row["both"] / min(person, each.min())}


def harm(replay):
    answers, models = replay.answers(1), replay.models
    chances = models.filter(regex="^p_").columns
    if "label" in models:
        names = sorted(models["label"].unique())
        backwards = models.assign(label=models["label"].map(dict(zip(names, names[::-1], strict=True))))
    else:
        backwards = models.rename(columns=dict(zip(chances, chances[::-1], strict=True)))
    tasks = models["task"].unique()
    spoiled = {
        "as they are": models,
        "shuffled": models.assign(
            task=models["task"].map(dict(zip(tasks, replay.rng.permutation(tasks), strict=True)))
        ),
        "reversed": backwards,
        "each three times": pd.concat(models.assign(model=models.get("model", "m") + copy) for copy in "abc"),
    }
    alone = replay.aggregated(answers, models=None)[1]
    return {name: replay.aggregated(answers, models=one)[1] / alone for name, one in spoiled.items()}


def triage(replay):
    bought = replay.placed(len(replay.truth) // 2, stop_at=0.99999, max_per_item=9)
    votes = replay.answers(5).value_counts(["task", "label"])
    top = votes[votes == votes.groupby("task").transform("max")].reset_index()
    right = (top["label"] == top["task"].map(replay.truth)).groupby(top["task"]).mean()[replay.truth.index]
    half = pd.Series(replay.rng.random(len(bought)) < 0.5, bought.index).astype(int)
    return {
        "placed": replay.aggregated(replay.answers(bought, 3))[1],
        "at random": replay.aggregated(replay.answers(half, 3))[1],
        "majority of 5": 100 * (1 - right.mean()),
    }


def plans(replay):
    """The crowd's accuracy is taken to be known, and the question is the plain one that the crowd was asked."""
    accuracy = 1 - replay.error(replay.answers(1).set_index("task")["label"]) / 100
    design = crowdui.optimize(sorted(replay.truth.unique()), worker_accuracy=accuracy, family="plain")
    row = {}
    for budget in (50, 200):
        best = crowdui.plan(design, models=replay.models, gold=replay.gold, budget=budget, keep_question=True).best
        bought = replay.placed(int(best.triage.answers), stop_at=0.99, max_per_item=9)
        row |= {
            f"${budget}: items told": best.triage.asked,
            f"${budget}: seen": (bought > 0).sum(),
            f"${budget}: error told": 100 * best.performance.error,
            f"${budget}: reached": replay.aggregated(replay.answers(bought, 3))[1],
        }
    return row


def rare_plan(seed):
    """20,000 simulated items, 3% toxic, with an overconfident model, $600 and a recall of 90%."""
    rng, tasks = np.random.default_rng(seed), pd.Index([f"t{n}" for n in range(20_000)], name="task")
    toxic = rng.random(len(tasks)) < 0.03
    logits = 2.5 * (rng.normal(2.5 * toxic) - 1.25) + logit(0.03)
    truth = pd.Series(np.where(toxic, "toxic", "ok"), tasks, name="label")
    models = pd.DataFrame({"task": tasks, "p_toxic": expit(1.4 * logits)})
    gold = truth[logits > np.quantile(logits, 0.85)].sample(GOLD, random_state=rng)
    design = crowdui.optimize(["ok", "toxic"], worker_accuracy=0.85)
    plan = crowdui.plan(design, models=models, gold=gold, budget=600, recall={"toxic": 0.9})
    pool, _ = crowdui.simulate(plan.design, items=truth.to_dict(), workers=9, pool=270, seed=seed)
    replay = Replay(pool, truth, models, seed)
    replay.gold, replay.truth = gold, truth.drop(gold.index)
    bought = replay.placed(int(plan.best.triage.answers), plan.design, stop_at=0.99, max_per_item=9)
    scores = replay.aggregated(replay.answers(bought, 9), plan.design)[0].score(truth).by_label.iloc[1]
    return {
        "toxic told": 100 * plan.design.prior[1],
        "toxic met": 100 * np.average(replay.truth == "toxic", weights=bought),
        "precision told": 100 * plan.best.performance.precision[1],
        "precision": 100 * scores["precision"],
        "recall": 100 * scores["recall"],
    }


def scale():
    for size, suffix in ((2, "csv"), (10, "csv"), (10, "parquet")):
        rng, items, names = np.random.default_rng(0), 1_000_000, np.array([f"c{n}" for n in range(size)])
        truth, tasks = rng.integers(size, size=items), np.char.add("item", np.arange(items).astype(str))
        chances = softmax(2.5 * rng.normal(2.5 * np.eye(size)[truth]), axis=1).astype(np.float32)
        seen = np.repeat(np.argsort(chances.max(axis=1))[:50_000], rng.integers(1, 4, 50_000))
        given = np.where(rng.random(len(seen)) < 0.8, truth[seen], rng.integers(size, size=len(seen)))
        answers = pd.DataFrame({"task": tasks[seen], "worker": np.arange(len(seen)) % 2000, "label": names[given]})
        with tempfile.TemporaryDirectory() as folder:
            models = pd.DataFrame(chances, columns=np.char.add("p_", names)).assign(task=tasks)
            getattr(models, f"to_{suffix}")(Path(folder, f"models.{suffix}"), index=False)
            answers.to_csv(Path(folder, "answers.csv"), index=False)
            for command in ("aggregate", "next"):
                arguments = [command, "answers.csv", "--models", f"models.{suffix}", "--out", f"out.{suffix}"]
                began = time.perf_counter()
                done = subprocess.run(
                    [sys.executable, "-c", PEAK, sys.executable, "-m", "crowdui", *arguments],
                    cwd=folder,
                    capture_output=True,
                    check=True,
                )
                peak = int(done.stdout) / (1e9 if sys.platform == "darwin" else 1e6)
                print(f"{size} labels, {suffix}, {command}: {time.perf_counter() - began:.0f} s, {peak:.2f} GB")


def show(title, runs):
    table = pd.DataFrame(runs).T.groupby(level=0).mean()
    if len(table) > 1:
        table.loc["mean"] = table.mean()
    print(f"{title}\n{table.to_string(float_format='{:.2f}'.format)}\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", choices=["labels", "harm", "triage", "plans", "scale"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    folders, seeds = [path.parent for path in sorted(options.folder.glob("*/models.csv"))], range(options.seeds)
    replays = {(folder.name, seed): Replay.read(folder, seed) for folder in folders for seed in seeds}
    deep = {key: one for key, one in replays.items() if one.pool["task"].value_counts().min() >= 5}
    for check, sets in ((labels, replays), (harm, replays), (triage, deep), (plans, deep)):
        if options.only in (None, check.__name__) and sets:
            show(check.__name__, {key: check(replay) for key, replay in sets.items()})
    if options.only in (None, "plans"):
        show("a plan for a rare label", {("simulated", seed): rare_plan(seed) for seed in seeds})
    if options.only in (None, "scale"):
        scale()


if __name__ == "__main__":
    main()
