"""The parts that a platform can have. `--help` lists the platforms, so this folder loads no heavy library."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from crowdui.study.study import Study

PRICES_AS_OF = "December 2026"


class Link(NamedTuple):
    """How a platform sends a worker to our server."""

    worker_field: str  # of the query, in lower case
    submission_field: str
    name: str  # of the address, on the platform's own form
    query: str = ""  # for the requester to add, if the platform does not


class Fees(NamedTuple):
    fee: float  # a share of all pay
    academic_fee: float
    min_wage: Mapping[str, float]  # whole units an hour, by currency


class BundleFormat(NamedTuple):
    in_hits: bool  # the items go out in HITs, and not as one project
    settings: Callable[["Study"], dict[str, Any]]  # under the names of the platform's API
    steps: tuple[str, ...]  # how to put the files on the platform


class Line(NamedTuple):
    """One worker's part of a bonus list."""

    worker: str
    assignment: str
    checked: int
    earned_cents: int
    paid_before_cents: int
    bonus_cents: int
    statement: str


class BonusFormat:
    """A list of bonuses as a platform takes it."""

    columns: tuple[str, ...] = ("worker", "bonus", "currency", "statement")
    has_header = True
    currencies: tuple[str, ...] = ()  # that it pays in, if not all
    id_rule = ""

    def row(self, line: Line, amount: str, currency: str) -> tuple[str, ...]:
        return line.worker, amount, currency, line.statement

    def refused(self, lines: Sequence[Line]) -> list[Line]:
        """The lines whose ids would make the platform refuse the whole list."""
        return []

    def cautions(self, due: Sequence[str]) -> Iterator[str]:
        yield from ()


@dataclass(frozen=True)
class Platform:
    title: str
    link: Link | None = None
    fees: Fees | None = None
    bundle: BundleFormat | None = None
    bonus_list: BonusFormat | None = None
