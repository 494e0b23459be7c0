"""A plan: each question with its workers and its costs, and how they are shown."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from crowdui.base.money import format_money
from crowdui.base.summary import Block, Summarised
from crowdui.design.accuracy import Performance
from crowdui.design.design import Design
from crowdui.design.summary import (
    ROUGH_WITH_MANY_LABELS,
    crowd_in_words,
    mix_in_words,
    question_in_words,
    real_range_in_words,
)
from crowdui.planning.prices import INCENTIVE, Prices, Sitting
from crowdui.platforms.platform import PRICES_AS_OF
from crowdui.stopping.rule import Rule
from crowdui.stopping.told import untrue_prior
from crowdui.stopping.triage import Foreseen
from crowdui.study.cost import Cost, sitting_count

RARE = 0.5  # a label is rare up to this part of an even share
LOW_RECALL = 0.5
_MOST_WATCHED = 3
_LITTLE = 0.1  # of the models' own mistakes
_SIMULATED_WITHIN = 0.01  # of a recall that is aimed at


@dataclass(frozen=True)
class Offer:
    """One question, asked of `design.workers` workers for each item. Costs are in cents, with the fee.

    With models, `triage` has the `answers` in all and the items that are `asked` about.
    """

    design: Design
    items: int
    sitting: Sitting
    fee: float
    triage: Foreseen | None = None

    @property
    def performance(self) -> Performance:
        """The predicted `accuracy`, `recall` and `precision`, over all the items."""
        return self.triage.performance if self.triage else self.design.forecast.performance

    @property
    def reaches_recall(self) -> bool:
        slack = _SIMULATED_WITHIN if self.triage else 1e-9
        return all(
            found >= goal - slack for found, goal in zip(self.performance.recall, self.design.recall, strict=False)
        )

    @property
    def cost(self) -> Cost:
        sitting = self.sitting
        items, each = (math.ceil(self.triage.answers - 1e-6), 1) if self.triage else (self.items, self.design.workers)
        count = sitting_count(items, sitting.items - sitting.gold, each)
        return Cost(sitting.checked or self.design, count, sitting.base_pay, sitting.gold, sitting.scored, self.fee)

    @property
    def sittings(self) -> int:
        return self.cost.sittings

    @property
    def expected_cost(self) -> float:
        return self.cost.expected

    @property
    def worst_cost(self) -> float:
        return self.cost.worst

    @property
    def loss(self) -> float:
        """The predicted error, or with costs the expected cost of mistakes for an item. Missed goals cost more."""
        return self.performance.cost + (not self.reaches_recall)

    @property
    def size(self) -> float:
        """The number of choices. A slider has more than any other question."""
        return len(self.design.choices) or math.inf

    @property
    def name(self) -> str:
        if self.design.family in ("plain", "rating"):
            return self.design.family
        return f"{self.size} choices" if self.design.choices else "slider"


@dataclass(frozen=True)
class Models:
    """What a plan with models rests on."""

    alone: Performance  # with no answers
    mix: tuple[float, ...]  # of all the items
    rule: Rule
    doubts: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Summarised):
    """The `best` offer, beside the `plain` question's and the `others` that were tried.

    Each offer has a `design`, its `performance` and `sittings`, and an `expected_cost` and a `worst_cost` in cents.
    With several questions, `questions` has an offer for each, with the whole study's costs. No others are tried, and
    `best` and `plain` are both that of the least accurate.
    """

    best: Offer
    plain: Offer
    others: tuple[Offer, ...]
    prices: Prices
    budget: float | None  # cents
    budget_for: str
    target: float | None
    precision: Mapping[int, float]  # the least for some labels, if the only goal was their recall
    models: Models | None = None
    questions: Mapping[str, Offer] = field(default_factory=dict)

    @property
    def design(self) -> Design:
        return self.best.design

    @property
    def settings(self) -> dict[str, int | float | str]:
        """For `Study.create`, or to put in study.toml."""
        sitting, rule = self.best.sitting, self.models and self.models.rule
        return {
            "answers_per_item": rule.cap if rule else self.best.design.workers,
            **({"stop_at": rule.stop_at, "max_answers": max(self.best.sittings, 1) * sitting.items} if rule else {}),
            "items_per_worker": sitting.items,
            "gold_share": round(sitting.gold / sitting.items, 4),
            "base_pay": sitting.base_pay,
            "currency": self.prices.currency,
        }

    def cautions(self) -> Iterator[str]:
        prices, sitting = self.prices, self.best.sitting
        if sitting.base_wage < prices.min_wage - 1e-6:
            yield (
                f"Base pay comes to {self._money(sitting.base_wage)} an hour, under the minimum of "
                f"{self._money(prices.min_wage)}, which a bonus does not count toward. Raise `base_pay` to "
                f"{math.ceil(round(prices.min_wage * prices.seconds / 3600, 6))} cents for {sitting.items} items."
            )
        yield from self._accuracy_cautions()
        gain = sitting.expected_bonus - sitting.guess_bonus
        if gain < INCENTIVE * sitting.base_pay / 2:
            yield (
                f"Looking earns a worker only {self._money(max(gain, 0))} a sitting more than guessing, beside a base "
                f"pay of {self._money(sitting.base_pay)}, so expect careless answers. A design with a higher "
                "`max_bonus`, or a higher `gold_share`, rewards care more."
            )

    def __repr__(self) -> str:
        best = self.best
        size = f"{best.triage.answers:,.0f} answers" if best.triage else f"{self.design.workers} workers an item"
        return f"<Plan: {best.name}, {size}, {self._money(best.expected_cost)} expected>"

    def _money(self, cents: float) -> str:
        return format_money(cents, self.prices.currency)

    def _accuracy_cautions(self) -> Iterator[str]:
        yield from self.models.doubts if self.models else ()
        if self.best.triage and (untrue := untrue_prior(self.design, self.best.triage.mix)):
            yield f"{untrue} No prior was found that is true of them. Try a little more or less money."
        yield from self._little_beyond_models()
        yield from self._wasted(self.best)

    def _little_beyond_models(self) -> Iterator[str]:
        triage, alone = self.best.triage, self.models.alone.cost if self.models else 0
        if triage and triage.answers and alone and (saved := 1 - triage.performance.cost / alone) < _LITTLE:
            what = "cost of mistakes" if self.design.judged_by_cost else "mistakes"
            remedies = "a higher `max_bonus` or a lower `recall`" if self.design.recall else "or a higher `max_bonus`"
            yield (
                f"Beside the models alone, these answers are predicted to save only {max(saved, 0):.0%} of the {what}. "
                f"Before you spend, see what a larger `budget`{',' if self.design.recall else ''} {remedies} would buy."
            )

    def _wasted(self, offer: Offer) -> Iterator[str]:
        """Whether the answers buy nothing, or miss most of a rare label."""
        design, where = offer.design, " when you design the question" if self.questions else ""
        if not self.models and (futility := design.forecast.futility):
            yield futility
        elif not design.recall and not design.costs:
            yield from (
                f"This plan is predicted to find only {found:.0%} of {label}, however accurate it looks. "
                f"If those items matter, give a `recall` for them{where}."
                for label, found, _ in self._watched(offer)
                if found < LOW_RECALL
            )

    def _cost(self) -> str:
        which = "worst-case" if self.budget_for == "worst" else "expected"
        budget = "" if self.budget is None else f" The {which} cost fits {self._money(self.budget)}."
        return f"{self._money(self.best.expected_cost)} ({self._money(self.best.worst_cost)} at worst).{budget}"

    def _blocks(self) -> Iterator[Block]:
        yield from self._outcome()
        settings = "\n".join(f"  {name} = {value!r}" for name, value in self.settings.items())
        yield f"For study.toml{', beside its models' if self.models else ''}:\n{settings}"
        prices = self.prices
        minimum = f" and a minimum of {self._money(prices.min_wage)} an hour" if prices.min_wage else ""
        yield (
            f"This assumes a fee of {100 * prices.fee:g}%{minimum}; the platforms' defaults date from {PRICES_AS_OF}, "
            "and leave out tax. The times are guesses, and the accuracies are the model's predictions: a pilot "
            f"measures both.{'' if self.models else ' Stopping when sure costs less again.'}"
        )
        if any(offer.design.many_labels for offer in (self.best, *self.questions.values())):
            yield f"Note: {ROUGH_WITH_MANY_LABELS}"
        yield from (f"Note: {text}" for text in self.cautions())

    def _outcome(self) -> Iterator[Block]:
        """What to ask, and what that buys beside the other questions."""
        best, design = self.best, self.design
        ask = f"For {best.items:,} items, ask {design.workers} worker(s) each {question_in_words(design)}."
        if triage := best.triage:
            ask = (
                f"Of {best.items:,} items, about {triage.asked:,.0f} go to people, for {triage.answers:,.0f} answers. "
                f"The rest are left to the models. Tell workers that their items are {mix_in_words(design)}, and ask "
                f"{question_in_words(design)}."
            )
        yield f"{ask} That is predicted to be {best.performance.accuracy:.1%} accurate, for {self._cost()}"
        if watched := self._finds(best):
            common = max(mix := self._mix(design))
            yield (
                f"It finds {watched}. Always naming {design.labels[mix.index(common)]}, with no "
                f"workers at all, is {common:.1%} accurate."
            )
        if self.models:
            alone = self.models.alone
            finds = f", and find {self._finds(best, alone)}" if watched else ""
            yield f"With no answers, the models are predicted to be {alone.accuracy:.1%} accurate{finds}."
        if self.precision:
            least = " and ".join(f"{share:.0%}" for share in self.precision.values())
            yield (
                f"This is the cheapest plan that reaches the recall at a precision of {least} or more. "
                "Give a `budget` or an `accuracy` to set that balance yourself."
            )
        usual = None if self.models or design.many_labels else real_range_in_words(design)
        yield " ".join(filter(None, (crowd_in_words(design), usual)))
        rivals = [] if self.plain.name == best.name else [self.plain]
        columns = [self._column(offer) for offer in (best, *rivals, *self.others)]
        columns = [column for at, column in enumerate(columns) if column not in columns[:at]]
        columns[0][""] += " (chosen)"
        yield [(name, *(column[name] for column in columns)) for name in columns[0]]

    def _column(self, offer: Offer) -> dict[str, str]:
        design, triage = offer.design, offer.triage
        missed = self.target is not None and offer.performance.accuracy < self.target - 1e-12
        missed |= not all(offer.performance.precision[at] >= least for at, least in self.precision.items())
        cost = offer.worst_cost if self.budget_for == "worst" else offer.expected_cost
        over = self.budget is not None and cost > self.budget + 1e-6
        return {
            "": offer.name + (" (over budget)" if over else " (falls short)" if missed else ""),
            **(
                {"Items that people see": f"{triage.asked:,.0f}", "  their answers": f"{triage.answers:,.0f}"}
                if triage
                else {"Workers for each item": str(design.workers)}
            ),
            "Predicted accuracy": f"{offer.performance.accuracy:.2%}",
            **{
                f"  {name} of {label}": _share(share)
                for label, *shares in self._watched(offer)
                for name, share in zip(("recall", "precision"), shares, strict=True)
            },
            **({"Cost of mistakes an item": f"{offer.loss:.4g}"} if design.judged_by_cost else {}),
            **self._prices(offer),
        }

    def _prices(self, offer: Offer) -> dict[str, str]:
        sitting = offer.sitting
        return {
            "Expected cost": self._money(offer.expected_cost),
            "  base pay": self._money(offer.cost.base),
            "  bonus": self._money(offer.cost.bonus),
            "  fee": self._money(offer.cost.fee),
            "Worst-case cost": self._money(offer.worst_cost),
            f"Sittings of {sitting.items} items": f"{offer.sittings:,}",
            "  share of gold": f"{sitting.gold / sitting.items:.0%}",
            "  minutes each": f"{sitting.seconds / 60:.1f}",
            "  base pay each": self._money(sitting.base_pay),
            "  expected bonus": self._money(sitting.expected_bonus),
            "  bonus for guessing": self._money(sitting.guess_bonus),
            "Hourly wage, base pay": self._money(sitting.base_wage),
            "Hourly wage with bonus": self._money(sitting.wage),
        }

    def _mix(self, design: Design) -> tuple[float, ...]:
        return self.models.mix if self.models else design.prior

    def _watched(self, offer: Offer, found: Performance | None = None) -> list[tuple[str, float, float]]:
        """The labels with a recall to reach, or else the rarest, each with its recall and precision."""
        design, found = offer.design, found or offer.performance
        mix = () if design.many_labels else self._mix(design)  # of many labels, most are rare
        rare = sorted((share, at) for at, share in enumerate(mix) if share <= RARE / len(design.labels))
        places = [at for at, goal in enumerate(design.recall) if goal] or [at for _, at in rare[:_MOST_WATCHED]]
        return [(_name(design, at), found.recall[at], found.precision[at]) for at in places]

    def _finds(self, offer: Offer, found: Performance | None = None) -> str:
        watched = self._watched(offer, found)
        return "; ".join(f"{share:.0%} of {label}, at a precision of {_share(sure)}" for label, share, sure in watched)


def _name(design: Design, label: int) -> str:
    return design.tag if design.tag and label == 0 else design.labels[label]


def _share(value: float) -> str:
    return "none" if math.isnan(value) else f"{value:.0%}"
