"""A stand-in for Prolific on loopback, written from its published API. Where that is silent, it is strict.

It leaves out, or gives as null, some of the fields that the API marks as optional.
"""

import json
import re
import secrets
import threading
from collections import Counter
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "stand-in-token-5f1c"
FEE = 1 / 3
REOPENS = ("RETURNED", "TIMED-OUT", "REJECTED")
_REQUIRED = [
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
    "completion_codes",
]
_TRANSITIONS = {
    "PUBLISH": (["UNPUBLISHED"], "ACTIVE"),
    "PAUSE": (["ACTIVE"], "PAUSED"),
    "START": (["PAUSED", "AWAITING REVIEW"], "ACTIVE"),
    "STOP": (["ACTIVE", "PAUSED"], "COMPLETED"),
}


class ApiError(Exception):
    pass


def _need(holds, detail, status=400):
    if not holds:
        raise ApiError(status, detail)


def new_id():
    return secrets.token_hex(12)


class StandIn:
    """One workspace with one project. `fail` plans faults, and `arrive`, `submit` and `end` are what workers do."""

    def __init__(self, currency="GBP", most_per_page=4):
        self.currency, self.balance, self.most_per_page = currency, 1_000_000, most_per_page
        self.projects = {"project1": "Labels"}
        self.studies, self.submissions, self.batches, self.calls = {}, {}, {}, []
        self.slow_bonuses, self.on_the_way, self.bonus_unit = False, [], 100
        self.after_a_late_return = "PAUSED"  # as the help pages say. The API's guide has "AWAITING REVIEW"
        self._approving, self._faults, self.lock = [], [], threading.RLock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.stand_in, self.url = self, f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    @property
    def study(self):
        (study,) = self.studies.values()
        return study

    @property
    def open_places(self):
        taken = sum(one["status"] not in REOPENS for one in self.submissions.values())
        return self.study["total_available_places"] - taken

    def bonuses(self):
        """Each participant's payments."""
        paid = {}
        for one in self.submissions.values():
            for cents in one["bonus_payments"]:
                paid.setdefault(one["participant_id"], []).append(cents)
        return paid

    def sent(self, pattern):
        return sum(bool(re.search(pattern, call)) for call in self.calls)

    def fail(self, pattern, how, *, done=False, times=1):
        """Answer the next such calls with a status, or "drop" the line, or call `how` and drop it. It may be `done`."""
        self._faults += [(pattern, how, done)] * times

    def arrive(self, participant=None):
        """A worker takes a place, if one is open. Gives the submission, and the address that the worker is sent to."""
        with self.lock:
            blocked = [worker for one in self.study["filters"] for worker in one["selected_values"]]
            if self.study["status"] != "ACTIVE" or self.open_places <= 0 or participant in blocked:
                return None
            one = {"id": new_id(), "participant_id": participant or new_id(), "status": "ACTIVE", "bonus_payments": []}
            self.submissions[one["id"]] = one | {"study_code": None, "return_requested": None}
            url = self.study["external_study_url"]
            ids = {"PROLIFIC_PID": one["participant_id"], "STUDY_ID": self.study["id"], "SESSION_ID": one["id"]}
            return one["id"], re.sub(r"\{\{%(\w+)%\}\}", lambda found: ids[found[1]], url)

    def submit(self, submission, code):
        with self.lock:
            actions = [
                a["action"] for one in self.study["completion_codes"] if one["code"] == code for a in one["actions"]
            ]
            self.submissions[submission] |= {
                "study_code": code,
                "return_requested": "2026-01-01T12:00:00Z" if "REQUEST_RETURN" in actions else None,
            }
            self.end(submission, "AWAITING REVIEW")

    def end(self, submission, status):
        with self.lock:
            was_full, self.submissions[submission]["status"] = not self.open_places, status
            full = not self.open_places and all(one["status"] != "ACTIVE" for one in self.submissions.values())
            if self.study["status"] == "ACTIVE" and full:
                self.study["status"] = "AWAITING REVIEW"
            elif self.study["status"] == "AWAITING REVIEW" and was_full and self.open_places:
                self.study["status"] = self.after_a_late_return

    def deliver(self, count=None):
        """Let bonuses that are on their way arrive."""
        with self.lock:
            for submission, cents in self.on_the_way[:count]:
                self.submissions[submission]["bonus_payments"].append(cents)
            del self.on_the_way[:count]

    def reply(self, method, address, token, body):
        """A status and a body, or None to drop the line."""
        parts = urlsplit(address)
        with self.lock:
            self.calls.append(call := f"{method} {parts.path.removeprefix('/api/v1')}")
            fault = next((one for one in self._faults if re.search(one[0], call)), None)
            if fault:
                self._faults.remove(fault)
            try:
                _need(token == f"Token {TOKEN}", f"{token} is not valid", 401)
                answer = self._route(call, dict(parse_qsl(parts.query)), body) if not fault or fault[2] else None
            except ApiError as error:
                status, detail = error.args
                return status, {"error": {"status": status, "error_code": 1, "title": "No", "detail": detail}}
        if fault and callable(fault[1]):
            fault[1]()
        return answer if not fault else (fault[1], {"detail": "Not now"}) if isinstance(fault[1], int) else None

    def _route(self, call, query, body):
        method, path = call.split()
        _need(path.endswith("/"), "Not found", 404)
        match method, *path.strip("/").split("/"):
            case "GET", "workspaces":
                return self._page([{"id": "workspace1", "title": "Lab"}], query)
            case "GET", "workspaces", "workspace1", "projects":
                return 200, {"results": [{"id": key, "title": title} for key, title in self.projects.items()]}
            case "GET", "workspaces", "workspace1", "balance":
                return 200, {"currency_code": self.currency, "available_balance": self.balance}
            case "GET", "projects", project, "studies":
                return self._page([one for one in self.studies.values() if one["project"] == project], query)
            case "POST", "study-cost-calculator":
                return 200, {"total_cost": round(body["reward"] * body["total_available_places"] * (1 + FEE))}
            case "POST", "studies":
                study = self._checked({"id": new_id(), "status": "UNPUBLISHED", "filters": []} | body)
                return 201, self.studies.setdefault(study["id"], study)
            case _, "studies", study, *rest if study in self.studies:
                return self._study(method, self.studies[study], rest, body)
            case "GET", "submissions":
                listed = [{k: v for k, v in one.items() if k != "bonus_payments"} for one in self.submissions.values()]
                while self._approving:  # approval is not at once
                    self.submissions[self._approving.pop()]["status"] = "APPROVED"
                return self._page(listed if query["study"] in self.studies else [], query)
            case "GET", "submissions", key if key in self.submissions:
                one = self.submissions[key]
                paid = {"bonus_payments": list(map(float, one["bonus_payments"]))} if one["bonus_payments"] else {}
                return 200, {"id": key, "participant": one["participant_id"], **paid}
            case "POST", "submissions", "bulk-approve":
                self._approving += body["submission_ids"]
                return 200, "The request to bulk approve has been made successfully."
            case "POST", "submissions", "bonus-payments":
                return 201, self._batch(body)
            case "POST", "bulk-bonus-payments", batch, "pay" if batch in self.batches:
                self.on_the_way += self.batches[batch]  # again, if it is asked again
                self.deliver(0 if self.slow_bonuses else None)
                return 202, "Bonus payments will be made"
        raise ApiError(404, "Not found")

    def _page(self, rows, query):
        size, page = min(int(query.get("page_size", 20)), self.most_per_page), int(query.get("page", 1))
        _need(page == 1 or (page - 1) * size < len(rows), "Invalid page", 404)
        return 200, {"results": rows[(page - 1) * size : page * size]}

    def _checked(self, study):
        _need(all(study.get(name) for name in _REQUIRED), {name: ["Required"] for name in _REQUIRED})
        _need(all(type(study[name]) is int for name in _REQUIRED[4:7]), "Whole numbers, please")
        _need(study["project"] in self.projects, {"project": ["Unknown"]})
        _need(60 * study["reward"] >= 600 * study["estimated_completion_time"], {"reward": ["Under the minimum"]})
        codes = study["completion_codes"]
        _need(len({one["code"] for one in codes}) == len(codes), "Codes must be unique")
        for action in (action for one in codes for action in one["actions"]):
            _need(action["action"] != "REQUEST_RETURN" or action.get("return_reason"), "A return needs a reason")
        return study

    def _study(self, method, study, rest, body):
        match method, *rest:
            case ["GET"]:
                return 200, study
            case ["PATCH"] if study["status"] == "UNPUBLISHED":
                study |= self._checked(study | body)
                return 200, study
            case ["PATCH"]:
                _need(list(body) == ["total_available_places"], "The study is published")
                _need((more := body["total_available_places"] - study["total_available_places"]) >= 0, "Only more")
                study |= body | ({"status": "ACTIVE"} if more and study["status"] != "PAUSED" else {})
                return 200, study
            case "POST", "transition":
                before, after = _TRANSITIONS[body["action"]]
                _need(study["status"] in before, f"The study is {study['status']}")
                waiting = any(one["status"] == "AWAITING REVIEW" for one in self.submissions.values())
                study["status"] = "AWAITING REVIEW" if after == "COMPLETED" and waiting else after
                return 200, study
            case "GET", "submissions", "counts":
                counts = Counter(one["status"] for one in self.submissions.values())
                return 200, {**counts, "TOTAL": counts.total()}
            case "GET", "cost":
                return 200, {
                    "rewards": self._charge(study["reward"] * study["total_available_places"]),
                    "bonuses": None,
                }
        raise ApiError(404, "Not found")

    def _charge(self, cents):
        amounts = {"rewards": float(cents), "fees": cents * FEE}
        return {name: {"amount": amount, "currency": self.currency} for name, amount in amounts.items()} | {"tax": None}

    def _batch(self, body):
        _need(body["study_id"] in self.studies, "No such study")
        lines = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        _need(len(lines) <= 200, "Too many lines")
        for key, amount in lines:
            _need(key in self.submissions, {"csv_bonuses": [f"{key} is not in this study"]})
            _need(Decimal(amount) > 0, "Amounts must be positive")
        self.batches[batch := new_id()] = [(key, int(Decimal(amount) * self.bonus_unit)) for key, amount in lines]
        cents = sum(amount for _, amount in self.batches[batch])
        return {"id": batch, "amount": cents, "fees": cents * FEE, "vat": 0, "total_amount": round(cents * (1 + FEE))}


class _Handler(BaseHTTPRequestHandler):
    def _answer(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        if answer := self.server.stand_in.reply(self.command, self.path, self.headers["Authorization"], body):
            with self.server.stand_in.lock:
                text = json.dumps(answer[1]).encode()
            self.send_response(answer[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

    do_GET = do_POST = do_PATCH = _answer

    def log_message(self, *_):
        pass
