"""Ask again about every choice alike, so that choosing items does not distort what is learned of the workers.

An item with one answer teaches nothing about its worker. If second answers went only to the items first called "cat",
every worker would seem to say "cat" whatever the item. Those items would then look less certain still, and so on.
"""

import numpy as np
import pandas as pd

from crowdui.base.arrays import Floats, Ints

# On the public crowds of docs/benchmarks.md, 0.5 sometimes lets that feedback run away, and 1 wastes answers.
BALANCE = 0.8


def balanced(gain: Floats, choice: Ints) -> Floats:
    """The gains of items with one answer, each moved toward the gain of all at its quantile among its choice's."""
    if len(gain) == 0:
        return gain
    alike = pd.Series(gain.round(12)).groupby(choice)
    quantiles = ((alike.rank() - 0.5) / alike.transform("size")).to_numpy()
    pooled = np.interp(quantiles * len(gain) - 0.5, np.arange(len(gain)), np.sort(gain))
    return np.asarray((1 - BALANCE) * gain + BALANCE * pooled)
