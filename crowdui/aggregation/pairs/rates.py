"""Each system's win rate and share of the answers, against all its opponents or against one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crowdui.aggregation.pairs.comparisons import Comparisons
from crowdui.aggregation.pairs.counting import Lean, Z, answer_share, bounded, first_side_share, lean_of, without_lean
from crowdui.aggregation.pairs.latent import LatentWins
from crowdui.base.arrays import Ints
from crowdui.base.numbers import Interval

FEWEST_REPEATED = 30  # items with two or more answers, from which to learn how often workers slip
_FIGURES = ("items", "win_rate", "low", "high", "answer_share", "answer_low", "answer_high")


class Rates:
    def __init__(self, pairs: Comparisons, names: Sequence[str], *, can_tie: bool) -> None:
        self.pairs, self._names = pairs.turned(np.where(pairs.system < pairs.opponent, 1, -1)), names
        self._lean = lean_of(self.pairs) if self.pairs.shows_lean else Lean()
        self.lean = first_side_share(self.pairs, self._lean) if self.pairs.shows_lean else None
        repeated = (self.pairs.per_item > 1).sum() >= FEWEST_REPEATED
        self.latent = LatentWins(self.pairs, can_tie=can_tie) if repeated else None

    def by_system(self) -> pd.DataFrame:
        system, opponent = self.pairs.system, self.pairs.opponent
        if not self.pairs.matchup.any():
            return self.by_matchup().drop(columns="opponent")
        rows = []
        for one in np.union1d(system, opponent):
            items = np.flatnonzero((system == one) | (opponent == one))
            rows.append((self._names[one], *self._figures(items, np.where(system[items] == one, 1, -1))))
        return _best_first(pd.DataFrame(rows, columns=["system", *_FIGURES]))

    def by_matchup(self) -> pd.DataFrame:
        """Each matchup twice, once from the point of view of each system."""
        rows = []
        for matchup in range(self.pairs.matchup.max() + 1):
            items = np.flatnonzero(self.pairs.matchup == matchup)
            names = [self._names[side[items[0]]] for side in (self.pairs.system, self.pairs.opponent)]
            size, *figures = self._figures(items, np.ones_like(items))
            rows += [(*names, size, *figures), (*names[::-1], size, *(1 - figures[at] for at in (0, 2, 1, 3, 5, 4)))]
        return _best_first(pd.DataFrame(rows, columns=["system", "opponent", *_FIGURES]))

    def _figures(self, items: Ints, sign: Ints) -> tuple[float, ...]:
        share, of_workers = answer_share(self.pairs.of_items(items).turned(sign), self._lean)
        rate = without_lean(share, self._lean) if self.latent is None else self._rate(items, sign, of_workers)
        return len(items), *rate, *share

    def _rate(self, items: Ints, sign: Ints, of_workers: float) -> Interval:
        """What other workers would change is added, on the win rate's scale."""
        assert self.latent is not None
        (value, low, high), of_fit = self.latent.rate(items, sign)
        more = Z * np.sqrt(of_fit + of_workers / self.latent.clarity**2)
        return bounded(value, value - np.hypot(value - low, more), value + np.hypot(high - value, more))


def _best_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("win_rate", ascending=False, kind="stable", ignore_index=True)
