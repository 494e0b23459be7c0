"""A plan for several questions on one screen. They keep their designs, and share their workers and their sittings."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from operator import attrgetter

from crowdui.answers.about import about
from crowdui.base.errors import CrowdUIError
from crowdui.base.summary import Block, Rows
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.forecast import aimed
from crowdui.planning.goal import Goal
from crowdui.planning.prices import Sitting
from crowdui.planning.result import Plan


class SeveralPlan(Plan):
    """Users know it as a `Plan` whose `questions` is not empty."""

    @property
    def design(self) -> Design:
        raise CrowdUIError(
            f"Each question keeps its own design ({listing(self.questions)}), so the plan has none to save. "
            "Put its settings in the study."
        )

    def __repr__(self) -> str:
        size = f"{len(self.questions)} questions, {self.best.design.workers} workers an item"
        return f"<Plan: {size}, {self._money(self.best.expected_cost)} expected>"

    def _accuracy_cautions(self) -> Iterator[str]:
        for name, offer in self.questions.items():
            yield from (f"Question {name!r}: {text}" for text in self._wasted(offer))

    def _outcome(self) -> Iterator[Block]:
        best = self.best
        yield (
            f"For {best.items:,} items, ask {best.design.workers} worker(s) each all {len(self.questions)} questions. "
            f"That costs {self._cost()}"
        )
        rows: Rows = [("Question", "predicted accuracy", "what it finds")]
        rows += [(name, f"{one.performance.accuracy:.1%}", self._finds(one)) for name, one in self.questions.items()]
        yield rows if any(row[-1] for row in rows[1:]) else [row[:-1] for row in rows]
        if any(one.design.family not in ("plain", "rating") for one in self.questions.values()):
            yield (
                "No other questions were tried. The best threshold depends on the number of workers, so if they were "
                f"designed for another, design them again for {best.design.workers}."
            )
        yield [("The whole study", ""), *self._prices(best).items()]


def plan_several(
    designs: Mapping[str, Design], sitting: Sitting, goal_of: Callable[[Design], Goal], *, by_recall: bool
) -> Plan:
    """With the workers that the most demanding question takes. `by_recall`, only those with a recall have a say."""
    deciding = [name for name, design in designs.items() if design.recall and by_recall] or list(designs)
    goals = {}
    for name in deciding:
        with about("" if by_recall else name):
            goals[name] = goal_of(designs[name])
    most = max((goal.offer(designs[name], sitting) for name, goal in goals.items()), key=attrgetter("design.workers"))
    workers = most.design.workers
    offers = {name: replace(most, design=aimed(replace(design, workers=workers))) for name, design in designs.items()}
    for name, goal in goals.items():
        with about(name if goal.affords(most) else ""):
            goal.best([offers[name]])  # which refuses an offer that falls short
    weakest = min(offers.values(), key=attrgetter("performance.accuracy"))
    return SeveralPlan(weakest, weakest, (), questions=offers, **replace(goal, precision={}).terms)
