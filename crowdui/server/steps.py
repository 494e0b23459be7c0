"""A page to send to a worker, and the code that goes with each way of ending."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from crowdui.server.links import Links
from crowdui.store.admission import Admission
from crowdui.store.holds import COMPLETED, FULL, NOT_LOADED, SCREENED, STOPPED
from crowdui.study.study import Study

DECLINED, REFUSED = "declined", "refused"
ENDINGS = (COMPLETED, NOT_LOADED, STOPPED, DECLINED, SCREENED, FULL, REFUSED)
AFTER_WORK = {NOT_LOADED: "Code if most items did not load", STOPPED: "Code for a sitting that was stopped"}
_NOTICE_ENDINGS = {"declined": DECLINED, "screened": SCREENED, "again": REFUSED, "full": FULL, "busy": FULL}


@dataclass(frozen=True)
class Step:
    """templates/server/<template>.html, and what fills it. `ending` is set if the worker can go no further."""

    template: str
    context: dict[str, Any]
    status: int = 200
    messages: tuple[str, ...] = ()
    ending: str = ""


def notice(why: str, status: int = 200, *, done: bool = True) -> Step:
    """A page that turns someone away. `done` says whether a full study has all its answers."""
    return Step("notice", {"why": why, "done": done}, status, ending=_NOTICE_ENDINGS.get(why, ""))


def ended(why: str) -> Step:
    """The same for reasons that a user's copy of the released notice.html would not know."""
    return Step("ended", {"why": why}, ending=why if why in ENDINGS else "")


class Codes:
    """`by_ending` has a code for each way of ending. Only the study's own can change on a restart."""

    def __init__(self, study: Study, links: Links) -> None:
        self._url = study.completion_url
        self.by_ending = {ending: links.key("ending", ending)[:8].upper() for ending in ENDINGS}
        self.by_ending[COMPLETED] = study.completion_code or links.key("completion")[:8].upper()
        self.completion = study.completion_code if self._url else self.by_ending[COMPLETED]

    def added_to(self, step: Step, admission: Admission | None) -> Step:
        """Unless the platform was told all the codes, someone who did no work gets none, and is asked to return."""
        code, url = self.by_ending.get(step.ending), None
        if code and admission and admission.return_url:
            url = admission.return_url + quote(code, safe="")
        elif step.ending == COMPLETED:
            code, url = self.completion, self._url
        elif step.ending not in AFTER_WORK:
            code = None
        return replace(step, context={"code": code, "url": url} | step.context)
