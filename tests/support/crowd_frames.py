"""Small crowds for the tests of aggregation."""

import numpy as np
import pandas as pd


def frame(**tasks):
    """`frame(t1="a a b")`: workers w0, w1, ... answer in turn."""
    rows = [(task, f"w{at}", label) for task, said in tasks.items() for at, label in enumerate(said.split())]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def crowd(matrices, *, tasks=400, each=5, prior=None, seed=0):
    """Answers and truth from workers with these [worker, true label, answer] matrices. Labels are numbers."""
    rng, matrices = np.random.default_rng(seed), np.asarray(matrices)
    truth = rng.choice(matrices.shape[1], tasks, p=prior)
    task = np.repeat(np.arange(tasks), each)
    worker = rng.random((tasks, len(matrices))).argsort(axis=1)[:, :each].ravel()
    label = (matrices[worker, truth[task]].cumsum(axis=1) > rng.random((len(task), 1))).argmax(axis=1)
    return pd.DataFrame({"task": task, "worker": worker, "label": label}), pd.Series(truth)


def coin(accuracy, labels=2):
    """The matrix of a worker who spreads her mistakes evenly."""
    return np.where(np.eye(labels, dtype=bool), accuracy, (1 - accuracy) / (labels - 1))
