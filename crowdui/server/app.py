"""The routes, and the limits on a request."""

import asyncio
import logging
import mimetypes
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import cache
from itertools import product
from urllib.parse import parse_qsl

from jinja2 import TemplateSyntaxError
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from crowdui.base.errors import CrowdUIError
from crowdui.base.language import ENGLISH, Language
from crowdui.pages.page import Page
from crowdui.pages.render import check_shown, environment, render
from crowdui.server.flow import Flow
from crowdui.server.group_commit import GroupCommit
from crowdui.server.links import COLLEAGUE, Links
from crowdui.server.monitor import Monitor
from crowdui.server.negotiation import negotiate
from crowdui.server.refitting import Refitter
from crowdui.server.reputation import NotJudgedError, Reputation
from crowdui.server.requester import overview
from crowdui.server.rounds import Rounds
from crowdui.server.steps import AFTER_WORK, Step, notice
from crowdui.store.admission import admission_of
from crowdui.store.blocks import set_block
from crowdui.store.snapshot import read_store
from crowdui.store.store import Store
from crowdui.tables.write import csv_text

MAX_BODY_BYTES = 16_384
MAX_QUERY_BYTES = 2048
BODY_SECONDS = 15
OLD_LIST_SECONDS = 60
_COOKIE = "crowdui"
_BROWSER_COOKIE = "crowdui-browser"
_COOKIE_SECONDS = 7 * 24 * 3600
_STATIC = {
    "style.css": ("text/css", ("page.css", "server/server.css")),
    "worker.js": ("text/javascript", ("question.js", "server/worker.js")),
    "requester.js": ("text/javascript", ("server/requester.js",)),
}
_HEADERS = {
    # Media may come from any host, since an item's address may redirect. Nothing else may leave this one.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src * data:; media-src * data:; font-src 'self' data:; form-action 'self'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_MEDIA_HEADERS = _HEADERS | {
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "Cache-Control": "private, max-age=3600",
    # The usual values come from the file's date, which tells apart files that were made a label at a time.
    "Last-Modified": "Sat, 01 Jan 2000 00:00:00 GMT",
}
_log = logging.getLogger("crowdui.server")


class Site:
    """One study on the web. `app` is its ASGI application."""

    def __init__(self, store: Store, links: Links, rounds: Rounds) -> None:
        self._store, self.study, self.links = store, store.study, links
        self._commits = GroupCommit(store)
        self.refitter = None if self.study.stop_at is None else Refitter(store, rounds)
        self.reputation = Reputation(store, rounds.spammers())
        with store.transaction():
            self.flow = Flow(store, links, self.refitter, self.reputation)
            self.flow.sittings.demand.remember(rounds.seen(self.study))
        codes = self.flow.codes
        self.handouts = [
            *links.handouts(),
            *([("Completion code", codes.completion)] if codes.completion else []),
            *((title, codes.by_ending[ending]) for ending, title in AFTER_WORK.items()),
        ]
        self._fixed = cache(self._render_fixed)
        self._try_templates()
        self.monitor = Monitor(store, self.flow.sittings, links.base, codes.by_ending)
        self.app = Starlette(
            routes=[
                Route("/", self._worker, methods=["GET", "POST"]),
                Route("/media/{ticket}/{name}", self._media),
                *(Route(f"/static/{name}", self._static_file(name), methods=["GET"]) for name in _STATIC),
                Route("/requester", self._requester, methods=["GET"]),
                Route("/requester", self._block, methods=["POST"]),
                Route("/answers.csv", self._download),
            ],
            exception_handlers={CrowdUIError: _unavailable},
        )

    async def _worker(self, request: Request) -> Response:
        if len(request.scope["query_string"]) > MAX_QUERY_BYTES:
            raise HTTPException(414)
        form = await _read_form(request) if request.method == "POST" else {}
        language, browser = self._language(request), request.cookies.get(_BROWSER_COOKIE, "")[:32]
        holder = self.links.visitor(request.query_params, request.cookies.get(_COOKIE, ""))
        if holder is None:
            return self._respond(notice("anonymous", 400 if form or request.query_params else 200), language)
        visitor = replace(holder, browser=browser, language=language)
        try:
            step = await self._commits.run(lambda: self.flow.visit(visitor, form))
        except NotJudgedError:
            await run_in_threadpool(self.reputation.update)
            step = await self._commits.run(lambda: self.flow.visit(visitor, form))
        response = self._respond(step, language, colleague=visitor.source == COLLEAGUE)
        cookies = {}
        if visitor.assignment and step.template == "instructions" and form.get("step") == "consent":
            cookies[_COOKIE] = self.links.key("browser", visitor.name, visitor.assignment)
        if not browser and step.template not in ("consent", "notice", "ended"):
            cookies[_BROWSER_COOKIE] = secrets.token_hex(16)
        for name, value in cookies.items():
            response.set_cookie(name, value, _COOKIE_SECONDS, httponly=True, secure=request.url.scheme == "https")
        return response

    def _language(self, request: Request) -> Language:
        return negotiate(request.headers.get("accept-language", ""), self.study.languages)

    async def _media(self, request: Request) -> Response:
        ticket = request.path_params["ticket"]
        file = self.flow.media.file(ticket, request.path_params["name"])
        if file is None or not file.is_file():
            raise HTTPException(404)
        kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
        return FileResponse(file, media_type=kind, headers=_MEDIA_HEADERS | {"ETag": f'"{ticket}"'})

    def _static_file(self, name: str) -> Callable[[Request], Awaitable[Response]]:
        media_type, parts = _STATIC[name]
        texts = {
            language: "\n".join(render(part, self.study.templates, language) for part in parts)
            for language in self.study.languages
        }

        async def send(request: Request) -> Response:
            return Response(texts[self._language(request)], media_type=media_type, headers=_HEADERS)

        return send

    async def _requester(self, request: Request) -> Response:
        if not self._has_token(request):
            return self._respond(notice("private", 403))
        return self._respond(await run_in_threadpool(self._live_page))

    def _live_page(self) -> Step:
        status, demand = self.monitor.status(), self.flow.sittings.demand  # its total is 0 when every item is gold
        with self._store.transaction(write=False):
            arms = [demand.progress(arm) for arm in self.study.arms if demand.total]
            admission = admission_of(self._store.db)
        context = {
            "status": status,
            "arms": arms,
            "stopping": self.refitter,
            "old_list": admission and admission.updated < time.time() - OLD_LIST_SECONDS,
            "token": self.links.token,
            "handouts": self.handouts,
        }
        return Step("requester", context | overview(self._store.path, self.study, self.reputation.adding_nothing))

    async def _block(self, request: Request) -> Response:
        if not self._has_token(request):
            return self._respond(notice("private", 403))
        form = await _read_form(request)
        if form["step"] not in ("block", "unblock") or "worker" not in form:
            raise HTTPException(400, "Send a worker, and the step block or unblock.")
        await run_in_threadpool(set_block, self._store.path, form["worker"], blocked=form["step"] == "block")
        return RedirectResponse(f"requester?token={self.links.token}#workers", 303, _HEADERS)

    async def _download(self, request: Request) -> Response:
        if not self._has_token(request):
            return self._respond(notice("private", 403))
        text = await run_in_threadpool(lambda: csv_text(read_store(self._store.path).answers))
        headers = _HEADERS | {"Content-Disposition": 'attachment; filename="answers.csv"'}
        return Response(text, media_type="text/csv", headers=headers)

    def _has_token(self, request: Request) -> bool:
        return self.links.fits(request.query_params.get("token", ""), "requester")

    def _respond(self, step: Step, language: Language = ENGLISH, *, colleague: bool = False) -> Response:
        html = render(
            f"server/{step.template}.html",
            self.study.templates,
            language,
            title=self.study.title_in(language),
            fixed=self._fixed,
            colleague=colleague,
            messages=step.messages,
            **{"code": None, "url": None} | step.context,
        )
        return HTMLResponse(html, step.status, _HEADERS)

    def _render_fixed(self, part: str, page: Page) -> Markup:
        """The instructions and the controls are the same for every item, and would be most of the server's work."""
        return Markup(render(f"server/{part}.html", self.study.templates, page.language, page=page))

    def _try_templates(self) -> None:
        """A mistake in the user's templates should stop the start, not the first worker."""
        if self.study.templates is None:
            return
        item = {"ticket": "", "later": [], "done": 0, "size": 1, "last": None, "earlier": ""}
        for arm, language in product(self.study.arms, self.study.languages):
            page = self.flow.screens.page(arm, self.study.scored_per_worker, language.code, False)
            reply = self._respond(Step("item", item | {"page": page, "content": page.variables(1)}), language)
            check_shown(page, self.study.templates, bytes(reply.body).decode(), served=True)
        for file in self.study.templates.glob("server/*.html"):
            try:
                environment(self.study.templates).get_template(f"server/{file.name}")
            except TemplateSyntaxError as error:
                raise CrowdUIError(f"{file}, line {error.lineno}: {error.message}. Correct it, or remove it.") from None


async def _read_form(request: Request) -> dict[str, str]:
    body = b""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise HTTPException(413, f"A request may have up to {MAX_BODY_BYTES} bytes.")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408) from None
    form = dict(parse_qsl(body.decode(errors="replace")))
    if "step" not in form:
        raise HTTPException(400, "Send the page's form, URL-encoded.")
    return form


async def _unavailable(_: Request, error: Exception) -> Response:
    """The disk or a template failed. The page keeps the worker's answer and sends it again."""
    _log.error("%s", error)
    return PlainTextResponse("The server cannot do that just now. Please try again.", 503, _HEADERS)
