"""Give every arm the same expected bonus, so that a pilot compares questions and not pay.

Two changes keep a table truthful for the same question: multiplying it by a positive number, and adding an amount
that depends on the true label alone. The first is tried first, because the second also pays for guessing.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crowdui.base.arrays import Floats, Ints
from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.summary import as_html
from crowdui.design.design import Design
from crowdui.design.explain import explain
from crowdui.design.partition import top_pay
from crowdui.study.parts import design_currency
from crowdui.study.study import Study

# Gaps between expected bonuses, as shares of the highest.
CLOSE_ENOUGH = 0.05  # a smaller gap does not justify lowering the pay
TOO_FAR = 0.10  # a larger gap justifies a less simple table, and a warning if it remains


def expected_bonus(design: Design, scored: int, *, guessing: bool = False) -> float:
    """Cents for one scored answer, of `scored` in a sitting. Their number matters to the multiplicative rule."""
    return design.forecast.expected_total(scored, guessing=guessing) / scored


def mismatch(bonuses: Iterable[float]) -> float:
    """How far the lowest bonus falls short of the highest, as a share of it."""
    amounts = list(bonuses)
    return 1 - min(amounts) / max(amounts) if max(amounts) else 0.0


@dataclass(frozen=True, eq=False, repr=False)
class MatchedArms(Mapping[str, Design]):
    """`{arm: design}`, with the bonus that each is expected to pay for a scored answer.

    If a study was matched, `study` is that study with these arms, and with its own items, fields and guidelines.
    """

    _arms: Mapping[str, Design]
    scored: int
    study: Study | None = None

    def __getitem__(self, name: str) -> Design:
        return self._arms[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arms)

    def __len__(self) -> int:
        return len(self._arms)

    @property
    def expected_bonus(self) -> dict[str, float]:
        """Cents for one scored answer, as the model predicts."""
        return {name: expected_bonus(design, self.scored) for name, design in self.items()}

    @property
    def mismatch(self) -> float:
        """How far the lowest expected bonus falls short of the highest, as a share of it."""
        return mismatch(self.expected_bonus.values())

    def summary(self, currency: str | None = None) -> str:
        """Each arm's pay, and the mismatch that remains. By default, in the study's or the designs' currency."""
        currency = currency or (self.study.currency if self.study else design_currency(list(self.values())))
        lines = []
        for name, design in self.items():
            honest, guess = (expected_bonus(design, self.scored, guessing=guess) for guess in (False, True))
            lines.append(
                f"{name}: expected bonus {format_money(honest, currency)} for a scored answer "
                f"(guessing earns {format_money(guess, currency)})"
            )
            lines += [f"  {line}" for line in _pay_lines(design, currency)]
        gap = format_money(float(np.ptp(list(self.expected_bonus.values()))), currency)
        lines.append(f"Mismatch that remains: {gap} a scored answer ({self.mismatch:.1%}), as the model predicts.")
        if any(design.factors for design in self.values()):
            lines.append(f"A multiplicative bonus matches only with {self.scored} scored answers in a sitting.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return as_html([self.summary()])


def _pay_lines(design: Design, currency: str) -> list[str]:
    if design.many_labels and design.flat_bonus:
        return [f"{format_money(design.flat_bonus, currency)} for the true label"]
    if design.bonus_cents is None:
        return [f"up to {format_money(design.max_bonus, currency)} by the {design.rule} rule"]
    return [f"{choice.text}: {pay}" for choice, pay in zip(design.choices, explain(design, currency).pay, strict=True)]


def match(arms: Mapping[str, Design], scored: int, pair: Sequence[str]) -> MatchedArms:
    """The arms with the highest pay at which they match within their own limits, or else as close as they come.

    The two labels of a `pair` go on paying alike, since their sides are swapped at random.
    """
    given = MatchedArms(arms, scored)
    if given.mismatch <= CLOSE_ENOUGH:
        return given
    multiples = _best_multiples([_possible_bonuses(design, scored) for design in arms.values()])
    scaled = MatchedArms(dict(zip(arms, map(_scaled, arms.values(), multiples), strict=True)), scored)
    if scaled.mismatch <= TOO_FAR:
        return scaled
    target = max(scaled.expected_bonus.values())
    return MatchedArms({name: _topped_up(design, target, pair) for name, design in scaled.items()}, scored)


def under_limit(name: str, design: Design, limit: int) -> Design:
    """The design under another bonus limit, paying as much as fits."""
    least = _least_limit(design)
    if least > limit:
        raise CrowdUIError(
            f"The arm {name!r} needs {least} cents for its best-paid answer, over the limit of {limit}. "
            "Raise `max_bonus`, or design that arm again under this limit."
        )
    return replace(_scaled(replace(design, max_bonus=max(limit, design.max_bonus)), limit // least), max_bonus=limit)


def _scaled(design: Design, multiple: int) -> Design:
    """The design paying `multiple` times its smallest whole-cent version."""
    if design.rule != "table":
        return replace(design, max_bonus=multiple)
    table = np.array(design.table)
    return _with_table(design, table // max(1, np.gcd.reduce(table, axis=None)) * multiple)


def _with_table(design: Design, table: Ints) -> Design:
    return replace(design, table=tuple(map(tuple, table.tolist())))


def _possible_bonuses(design: Design, scored: int) -> Floats:
    """The expected bonus at each multiple that fits the design's limit."""
    return expected_bonus(_scaled(design, 1), scored) * np.arange(1.0, design.max_bonus // _least_limit(design) + 1)


def _least_limit(design: Design) -> int:
    return max(1, top_pay(_scaled(design, 1).table)) if design.rule == "table" else 1


def _best_multiples(bonuses: list[Floats]) -> list[int]:
    """Each arm's multiple. Every bonus is tried as the highest, with the other arms as near below it as they come."""
    tops = np.unique(np.concatenate(bonuses))
    multiples = np.array([np.maximum(np.searchsorted(own, tops, side="right"), 1) for own in bonuses])
    pay = np.array([own[multiple - 1] for own, multiple in zip(bonuses, multiples, strict=True)])
    gaps = np.round(1 - pay.min(axis=0) / np.maximum(pay.max(axis=0), 1e-12), 9)
    close = gaps <= max(CLOSE_ENOUGH, gaps.min())
    return list(multiples[:, np.where(close, pay.min(axis=0), -1).argmax()].tolist())


def _topped_up(design: Design, target: float, pair: Sequence[str]) -> Design:
    """Add a cent at a time to a label's whole column, while that comes closer to `target` and fits the limit."""
    if design.rule != "table" or design.family in ("plain", "rating"):  # a baseline pays for right answers only
        return design
    table, prior = np.array(design.table), np.array(design.prior)
    sides = np.isin(design.labels, pair)
    together = np.eye(len(prior), dtype=bool) | np.outer(sides, sides)  # [label]: the columns that rise with it
    prior = together @ prior
    added, short = np.zeros(len(prior), int), target - design.forecast.expected_bonus
    while short > CLOSE_ENOUGH * target:
        fits = np.flatnonzero((table.max(axis=0) + added < design.max_bonus) & (prior < 2 * short))
        if not fits.size:
            break
        label = min(fits, key=lambda at: (prior[at] > short + CLOSE_ENOUGH * target, added[at], -prior[at]))
        added += together[label]
        short -= prior[label]
    return _with_table(design, table + added)
