"""Win rates, and how they are shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from crowdui.aggregation.pairs.rates import FEWEST_REPEATED, Rates
from crowdui.base.numbers import Interval
from crowdui.base.summary import Block, Rows, Summarised
from crowdui.base.text import counted

_MOST_SYSTEMS, _MOST_MATCHUPS = 50, 10  # in a summary


@dataclass(frozen=True, eq=False, repr=False)
class Wins(Summarised):
    """Who wins the comparisons of a pair, with 95% intervals. It displays in a notebook.

    `rates` has a row for each system, the best first: `system, items`, its `win_rate` from `low` to `high`, and its
    `answer_share` from `answer_low` to `answer_high`. `matchups` has the same against each `opponent`.

    The win rate is the share of items on which most workers would prefer a system, if very many were asked and none
    leaned toward a side. A tie is half a win. That takes some items with several answers: without them, `by_item` is
    false and it is the share of answers, less those given by side alone. The answer share only counts answers.

    `lean` is the `Interval` for the share of winners that workers picked on the side shown first, where 0.5 is no
    lean. It is None if the sides did not change.
    """

    _rates: Rates
    _notes: tuple[str, ...]

    @cached_property
    def rates(self) -> pd.DataFrame:
        return self._rates.by_system()

    @cached_property
    def matchups(self) -> pd.DataFrame:
        return self._rates.by_matchup()

    @property
    def lean(self) -> Interval | None:
        return self._rates.lean

    @property
    def by_item(self) -> bool:
        return self._rates.latent is not None

    def __repr__(self) -> str:
        return self.summary()

    def _blocks(self) -> Iterator[Block]:
        matchups = int(self._rates.pairs.matchup.max()) + 1
        yield self._verdict() if matchups == 1 else "Win rates, each against the opponents that the system met:"
        yield _rows(self.rates.head(_MOST_SYSTEMS))
        if len(self.rates) > _MOST_SYSTEMS:
            yield f"These are the first {_MOST_SYSTEMS} of {len(self.rates):,} systems."
        if matchups > _MOST_MATCHUPS:
            yield "A system that met weaker opponents looks better. `matchups` has each against each."
        elif matchups > 1:
            yield "A system that met weaker opponents looks better, so here they are head to head:"
            both = self.matchups[["system", "opponent"]].apply(frozenset, axis=1)
            yield _rows(self.matchups[~both.duplicated()])
        yield self._on_lean()
        yield " ".join([self._meaning(), *self._notes])

    def _verdict(self) -> str:
        best, other = self.rates.iloc[0], self.rates["system"].iloc[1]
        rate = f"{best.win_rate:.1%} (95% interval: {best.low:.1%} to {best.high:.1%})"
        over = f"a win rate of {rate} over {counted(best['items'], 'item')}"
        if min(best.low, best.answer_low) > 0.5:
            return f"{best.system} beats {other}, with {over}."
        return f"Too close to call: against {other}, {best.system} has {over}. More items would narrow that."

    def _on_lean(self) -> str:
        if self.lean is None:
            return (
                "The sides were hardly ever swapped, as far as these answers say. So a lean toward one side cannot "
                "be measured, and any lean is part of these figures."
            )
        value, interval = self.lean.cells(".1%")
        found = f"{value} of the winners that workers picked were shown first or on the left (95% interval: {interval})"
        if self.lean.low <= 0.5 <= self.lean.high:
            return f"No clear lean toward a side: {found}."
        side = "left" if self.lean.value > 0.5 else "right"
        return f"Workers lean to the {side}: {found}, where 50% is no lean. The win rate is corrected for it."

    def _meaning(self) -> str:
        if not self.by_item:
            return (
                "The win rate is how often one worker prefers the system, which workers' slips pull toward 50%. "
                f"Allowing for them takes at least {FEWEST_REPEATED} items with several answers each."
            )
        return (
            "The win rate estimates the share of items on which most workers would prefer the system, if very many "
            "were asked. The share of answers is a plain count, which slips and any lean pull toward 50%. Neither "
            "shows whether the whole crowd is wrong."
        )


def _rows(table: pd.DataFrame) -> Rows:
    rows: Rows = [("system", "items", "win rate", "95% interval", "share of answers", "95% interval")]
    for *names, items, rate, low, high, share, least, most in table.itertuples(index=False):
        figures = (*Interval(rate, low, high).cells(".1%"), *Interval(share, least, most).cells(".1%"))
        rows.append((" against ".join(names), f"{items:,}", *figures))
    return rows
