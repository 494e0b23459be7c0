"""Make a study's draft on Prolific."""

import math
import re
import secrets
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from crowdui.base.catalogue import load_language, shipped
from crowdui.base.errors import CrowdUIError
from crowdui.base.language import ENGLISH, Language
from crowdui.base.money import format_money
from crowdui.base.text import listing
from crowdui.platforms import FEES
from crowdui.platforms.prolific import PARTICIPANT_ID
from crowdui.recruiting import api
from crowdui.recruiting.connection import RefusedError, api_address, is_local
from crowdui.recruiting.following import admit_listed
from crowdui.recruiting.recruitment import Recruitment, check_currency, drafted, save, stored, study_url
from crowdui.store.status import Status, read_status
from crowdui.study.wage import pay_for

BLOCK_LIST = "custom_blocklist"
_CODE_TYPES = {"completed": "COMPLETED", "declined": "NO_CONSENT"}
_DID_WORK = ("completed", "not_loaded", "stopped")  # any other ending comes before the items, and asks for a return


def make_draft(db: Path, project: str | None, places: int | None, description: str | None) -> api.Listing:
    """Make the draft, or bring it up to date. A study that is published is left as it is."""
    status, draft = read_status(db), _earlier(db)
    if draft and draft.status != api.DRAFT:
        return draft
    fields = _fields(status, places, description, draft)
    if draft:
        recruitment = drafted(db)
        if project and _choose_project(project, status.currency)[1] != recruitment.project:
            raise CrowdUIError(f"The draft is in another `project`. To move it, first delete it at {recruitment.page}")
        draft = api.update_study(draft.id, fields)
    else:
        recruitment = Recruitment(f"crowdui {secrets.token_hex(6)}", *_choose_project(project, status.currency))
        check_currency(recruitment, status.currency)
        save(db, recruitment)
        draft = api.create_study(fields | {"project": recruitment.project, "internal_name": recruitment.name})
        save(db, replace(recruitment, study=draft.id))
    admit_listed(db, draft, [])
    return draft


def _earlier(db: Path) -> api.Listing | None:
    """None if no draft was ever made, or if it was deleted."""
    if (recruitment := stored(db)) is None:
        return None
    if not recruitment.study:
        if found := api.find_study(recruitment.project, recruitment.name):
            save(db, replace(recruitment, study=found.id))
        return found
    try:
        return api.listing(recruitment.study)
    except RefusedError as error:
        if error.status != 404 or recruitment.max_places:
            raise
        return None


def _choose_project(wanted: str | None, currency: str) -> tuple[str, str]:
    """The ids of a workspace and of its project. With no choice made, only one may pay in the currency."""
    every = [(workspace, project) for workspace in api.workspaces() for project in api.projects(workspace.id)]
    if wanted:
        found = [(workspace, project) for workspace, project in every if wanted in (project.id, project.title)]
    else:
        currencies = {key: api.funds(key).currency_code for key in {workspace.id for workspace, _ in every}}
        if not (found := [pair for pair in every if currencies[pair[0].id] == currency]):
            raise CrowdUIError(
                f"The study pays in {currency}, and none of your projects on Prolific does. Make one in a workspace "
                "of that currency, or change the study's currency and serve it again."
            )
    if len(found) != 1:
        names = (f"{project.id} ({project.title})" for _, project in found or every)
        raise CrowdUIError(f"Give `project` the id or the title of one project on Prolific: {listing(names, most=20)}.")
    return found[0][0].id, found[0][1].id


def blocked_ids(status: Status) -> list[str]:
    return sorted(worker for worker in status.blocked if re.fullmatch(PARTICIPANT_ID, worker))


def _fields(status: Status, places: int | None, description: str | None, earlier: api.Listing | None) -> dict[str, Any]:
    """The filters and the description of an `earlier` draft are kept, since they may have been set on the website."""
    if not is_local(api_address()) and (is_local(status.url) or not status.url.startswith("https://")):
        raise CrowdUIError(
            f"The study is served at {status.url}, and workers need a public https:// address. Put the server behind "
            "HTTPS, and give `crowdui.serve` that public URL."
        )
    if not (places := places or status.places_wanted):
        raise CrowdUIError(f"The study needs no more workers. {status.why}")
    language = load_language(status.language) if status.language.split("-")[0] in shipped() else ENGLISH
    filters = [one for one in (earlier and earlier.filters) or () if one.get("filter_id") != BLOCK_LIST]
    if blocked := sorted({*blocked_ids(status), *(blocked_in(earlier) if earlier else ())}):
        filters.append({"filter_id": BLOCK_LIST, "selected_values": blocked})
    fields = {
        "name": status.title,
        "external_study_url": study_url(status),
        "prolific_id_option": "url_parameters",
        "total_available_places": places,
        "estimated_completion_time": _minutes(status),
        "reward": status.base_pay,
        "completion_codes": [_code(ending, code, language) for ending, code in status.codes.items()],
        "filters": filters,
        "submissions_config": {"max_submissions_per_participant": status.sittings_per_worker},
    }
    if description or not earlier:
        text = description or language.say_count(
            "You will read short instructions, practise, and then label up to {count} item.",
            "You will read short instructions, practise, and then label up to {count} items.",
            status.items_per_worker,
        )
        fields["description"] = "".join(f"<p>{escape(part, quote=False)}</p>" for part in text.split("\n\n"))
    return fields


def blocked_in(study: api.Listing) -> list[str]:
    lists = (one for one in study.filters or () if one.get("filter_id") == BLOCK_LIST)
    return [worker for one in lists for worker in one.get("selected_values") or ()]


def _minutes(status: Status) -> int:
    """Prolific takes whole minutes, and judges the wage by them."""
    minutes = max(math.floor(status.sitting_seconds / 60 + 0.5), 1)
    wage = FEES["prolific"].min_wage.get(status.currency, 0.0)
    if status.base_pay < (least := pay_for(60 * minutes, wage)):
        pay, minimum = (format_money(cents, status.currency) for cents in (status.base_pay, 100 * wage))
        raise CrowdUIError(
            f"Base pay is {pay} for {minutes} min, which is under Prolific's minimum of {minimum} an hour. Bonuses do "
            f"not count towards that. Raise base_pay to {least} or more, and serve the study again."
        )
    return minutes


def _code(ending: str, code: str, language: Language) -> dict[str, Any]:
    reason = language.say("Please return your submission on the site that sent you here. A return is not a rejection.")
    action = {"action": "REQUEST_RETURN", "return_reason": reason}
    return {
        "code": code,
        "code_type": _CODE_TYPES.get(ending, "OTHER"),
        "actions": [{"action": "MANUALLY_REVIEW"} if ending in _DID_WORK else action],
    }
