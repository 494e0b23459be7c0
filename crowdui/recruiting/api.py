"""The parts of Prolific's API that crowdui uses. Money is in cents. There is no call that rejects a submission."""

import time
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, StringConstraints

from crowdui.base.money import whole_units
from crowdui.recruiting.connection import RefusedError, UnclearError, call

LIVE = ("RESERVED", "ACTIVE")
GONE = ("RETURNED", "TIMED-OUT", "REJECTED")  # each reopens its place
WAITING = "AWAITING REVIEW"
DRAFT = "UNPUBLISHED"
ENDED = ("COMPLETED", WAITING)  # a study that is full, or was stopped
_PAGE = 200
_WAITS = (0.5, 1, 2, 4, 8)  # seconds
_MOST_APPROVALS = 1000

_Id = Annotated[str, StringConstraints(pattern=r"^[\w-]+$")]  # it goes into addresses, and lists of payments
_Status = Annotated[str, BeforeValidator(lambda text: str(text).upper().replace("_", " "))]


class Named(BaseModel):
    id: _Id
    title: str | None = None
    internal_name: str | None = None


class Listing(BaseModel):
    """A study, as Prolific has it."""

    id: _Id
    name: str
    status: _Status
    external_study_url: str
    total_available_places: int
    reward: int
    estimated_completion_time: float
    completion_codes: list[dict[str, Any]]
    filters: list[dict[str, Any]] | None = None


class Submission(BaseModel):
    id: _Id
    participant_id: _Id
    status: _Status
    return_requested: str | None = None


class Funds(BaseModel):
    currency_code: str
    available_balance: float


class Amount(BaseModel):
    amount: float
    currency: str


class _Charge(BaseModel):
    rewards: Amount  # beside the fees and the tax


class _Charges(BaseModel):
    rewards: _Charge  # beside the bonuses


class BonusBatch(BaseModel):
    id: _Id
    amount: float
    total_amount: float  # with fees and VAT


class _Price(BaseModel):
    total_cost: float


class _Bonuses(BaseModel):
    bonus_payments: list[float] | None = None


T = TypeVar("T")
Row = TypeVar("Row", Named, Submission)


class _Page(BaseModel, Generic[Row]):
    results: list[Row]


def _all(path: str, page: type[_Page[Row]], total: int | None = None) -> list[Row]:
    """Every page. The most that one holds is not documented, so a short page need not be the last."""
    found: dict[str, Row] = {}
    for number in count(1):
        try:
            rows = call("GET", f"{path}page={number}&page_size={_PAGE}", page).results
        except RefusedError as error:
            if error.status != 404 or number == 1:
                raise
            break
        before = len(found)
        found |= {row.id: row for row in rows}
        if len(found) == before or (total is not None and len(found) >= total):
            break
    return list(found.values())


def workspaces() -> list[Named]:
    return _all("workspaces/?", _Page[Named])


def projects(workspace: str) -> list[Named]:
    return _all(f"workspaces/{workspace}/projects/?", _Page[Named])


def funds(workspace: str) -> Funds:
    return call("GET", f"workspaces/{workspace}/balance/", Funds)


def find_study(project: str, internal_name: str) -> Listing | None:
    found = _all(f"projects/{project}/studies/?", _Page[Named])
    return next((listing(one.id) for one in found if one.internal_name == internal_name), None)


def create_study(fields: Mapping[str, Any]) -> Listing:
    """Prolific has no keys against repeats, so after an unclear reply the draft is sought by its `internal_name`."""
    return _once(
        lambda: call("POST", "studies/", Listing, fields, repeatable=False),
        lambda: find_study(fields["project"], fields["internal_name"]),
    )


def update_study(study: str, fields: Mapping[str, Any]) -> Listing:
    return call("PATCH", f"studies/{study}/", Listing, fields)


def listing(study: str) -> Listing:
    return call("GET", f"studies/{study}/", Listing)


def transition(study: Listing, action: str) -> None:
    """What a repeat would do is not documented, so after an unclear reply the status says whether it was done."""
    _once(
        lambda: call("POST", f"studies/{study.id}/transition/", object, {"action": action}, repeatable=False),
        lambda: listing(study.id).status != study.status or None,
    )


def _once(act: Callable[[], T], find: Callable[[], T | None]) -> T:
    """Try again, ever more slowly, but only while `find` shows that an unclear attempt did nothing."""
    for seconds in _WAITS:
        try:
            return act()
        except UnclearError as error:
            last = error
        time.sleep(seconds)
        if (found := find()) is not None:
            return found
    raise last


def price(reward: int, places: int) -> float:
    """With fees and VAT."""
    body = {"reward": reward, "total_available_places": places}
    return call("POST", "study-cost-calculator/", _Price, body).total_cost


def projected_rewards(study: str) -> Amount:
    """What the workers get if every place is filled."""
    return call("GET", f"studies/{study}/cost/?is_projected=true", _Charges).rewards.rewards


def submissions(study: str) -> list[Submission]:
    """The oldest first. The list can shift between pages, so it is checked against Prolific's own count."""
    for _ in range(3):
        total = int(call("GET", f"studies/{study}/submissions/counts/", dict[str, Any]).get("TOTAL") or 0)
        found = _all(f"submissions/?study={study}&ordering=started_at&", _Page[Submission], total or None)
        if len(found) >= total:
            return found
    raise UnclearError(f"Prolific counts {total:,} submissions, but lists only {len(found):,}.")


def approve(ids: Sequence[str]) -> None:
    for start in range(0, len(ids), _MOST_APPROVALS):
        call("POST", "submissions/bulk-approve/", object, {"submission_ids": ids[start : start + _MOST_APPROVALS]})


def bonuses_of(submission: str) -> list[int]:
    return [round(cents) for cents in call("GET", f"submissions/{submission}/", _Bonuses).bonus_payments or ()]


def prepare_bonuses(study: str, cents: Mapping[str, int]) -> BonusBatch:
    """This pays nothing. Its lines are the one place where Prolific takes whole units, and not cents."""
    lines = "\n".join(f"{submission},{whole_units(amount)}" for submission, amount in cents.items())
    return call("POST", "submissions/bonus-payments/", BonusBatch, {"study_id": study, "csv_bonuses": lines})


def pay_bonuses(batch: str) -> None:
    """Each time that this reaches Prolific, it pays."""
    call("POST", f"bulk-bonus-payments/{batch}/pay/", object, repeatable=False)
