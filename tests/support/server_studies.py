"""Small studies for the tests of the store and the server."""

from functools import cache

import pandas as pd

import crowdui

PRIOR = {"carpet": 0.8, "granite": 0.2}


@cache
def design(family="threshold"):
    options = {"thresholds": [0.8], "max_bonus": 8} if family == "threshold" else {"family": family}
    return crowdui.optimize(PRIOR, noise=0.7, workers=3, **options)


def items(count, **texts):
    """Items t0, t1, ..., each showing its own id."""
    shown = {f"t{n}": f"t{n}" for n in range(count)} | texts
    return pd.DataFrame({"task": list(shown), "text": list(shown.values())})


def known(prefix, carpets, granites):
    tasks = [f"{prefix}{n}" for n in range(carpets + granites)]
    return pd.DataFrame({"task": tasks, "text": tasks, "label": ["carpet"] * carpets + ["granite"] * granites})


def study(count=6, *, family="threshold", arms=None, pool=None, **settings):
    return crowdui.Study.create(arms or design(family), items(count) if pool is None else pool, **settings)
