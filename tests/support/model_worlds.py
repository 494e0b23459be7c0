"""Simulated items with a model's scores, and simulated people who answer about them."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit


class World:
    """Two labels. The model sees a normal signal that is `skill` deviations higher for a toxic item."""

    def __init__(self, items=2000, share=0.3, skill=2.0, seed=0):
        self.rng = np.random.default_rng(seed)
        tasks, toxic = pd.Index([f"t{n}" for n in range(items)], name="task"), self.rng.random(items) < share
        self.truth = pd.Series(np.where(toxic, "toxic", "ok"), tasks, name="label")
        self.logits = skill * (self.rng.normal(skill * toxic) - skill / 2) + logit(share)
        self.scores = pd.DataFrame({"task": tasks, "p_toxic": expit(self.logits)})
        self.said = pd.DataFrame({"task": tasks, "label": np.where(self.logits > 0, "toxic", "ok")})
        self.items = pd.DataFrame({"task": tasks, "text": tasks})
        self.gold = self.truth[:100]

    def answers(self, each=1, accuracy=0.85, tasks=None):
        truth = self.truth if tasks is None else self.truth[tasks]
        task, true = np.repeat(truth.index, each), np.repeat(truth.to_numpy(), each)
        worker = (self.rng.integers(30, size=len(truth))[:, None] + np.arange(each)).ravel() % 30
        label = np.where(self.rng.random(len(task)) < accuracy, true, np.where(true == "ok", "toxic", "ok"))
        return pd.DataFrame({"task": task, "worker": [f"w{n}" for n in worker], "label": label})

    def error(self, labels):
        given = labels.set_index("task")["label"]
        return (given != self.truth[given.index]).drop(self.gold.index, errors="ignore").mean()
