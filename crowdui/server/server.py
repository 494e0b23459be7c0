"""A study that is being served, as Python sees it."""

import socket
import threading
from contextlib import AbstractContextManager, ExitStack
from html import escape
from pathlib import Path
from typing import Any

import uvicorn

from crowdui.base.errors import CrowdUIError
from crowdui.base.files import StrPath, as_path
from crowdui.base.summary import NO_MATHS
from crowdui.platforms import LINKS
from crowdui.server.app import Site
from crowdui.server.listening import MAX_CONNECTIONS
from crowdui.server.requester import overview
from crowdui.store.status import Status

MAX_HEADER_BYTES = 32_768
_running: dict[Path, "Server"] = {}


def running(db: StrPath) -> "Server | None":
    """The server that this Python is running on a database."""
    return _running.get(as_path(db).resolve())


class Server(AbstractContextManager["Server"]):
    """A study that is being served. It runs until `stop()`, the end of a `with` block, or the end of Python.

    It has `url`, `prolific_url`, `requester_url`, `colleague_urls`, `completion_code`, `port` and `db`. `codes` has a
    code for each way of ending, and `handouts` has the titles and values of its summary.
    """

    def __init__(
        self, site: Site, listener: socket.socket, db: Path, resources: ExitStack, offer: list[tuple[str, str]]
    ) -> None:
        links, self.db, self.study, self._site = site.links, db, site.study, site
        self.port: int = listener.getsockname()[1]
        self.url = links.base
        self.prolific_url = links.base + LINKS["prolific"].query
        self.requester_url = links.requester
        self.colleague_urls = dict(links.colleagues)
        self.completion_code = site.flow.codes.completion
        self.codes = dict(site.flow.codes.by_ending)
        self.handouts = [("Your live page (keep it private)", links.requester), *site.handouts, *offer]
        config = uvicorn.Config(
            site.app,
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,  # addresses hold workers' ids and the requester's token
            server_header=False,
            limit_concurrency=MAX_CONNECTIONS,
            h11_max_incomplete_event_size=MAX_HEADER_BYTES,
            timeout_keep_alive=30,
            timeout_graceful_shutdown=3,
        )
        self._uvicorn = uvicorn.Server(config)
        self._stopped = threading.Event()
        threading.Thread(target=self._run, args=(listener, resources), name="crowdui server", daemon=True).start()
        while not self._uvicorn.started:
            if self._stopped.wait(0.01):
                raise CrowdUIError("The server could not start. The message above gives the cause.")
        _running[db] = self

    def _run(self, listener: socket.socket, resources: ExitStack) -> None:
        try:
            with resources:
                self._uvicorn.run(sockets=[listener])
        finally:
            self._stopped.set()

    def status(self) -> Status:
        """How the study stands: `closed`, `why`, `places_wanted`, `at_work`, `completed` and `answers`."""
        return self._site.monitor.status()

    def overview(self) -> dict[str, Any]:
        """What the live page shows of spend and workers. Its keys may change between releases."""
        return overview(self.db, self.study, self._site.reputation.adding_nothing)

    def wait(self) -> None:
        """Block until the server stops."""
        while not self._stopped.wait(0.5):  # short waits let Ctrl+C through on every system
            pass

    def stop(self) -> None:
        """Finish the requests under way, and release the port and the database."""
        self._uvicorn.should_exit = True
        self.wait()
        if _running.get(self.db) is self:
            del _running[self.db]

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _heading(self) -> str:
        state = "Stopped" if self._stopped.is_set() else f"Serving on port {self.port}"
        return f"{state}. Answers are saved in {self.db}."

    def summary(self) -> str:
        """The links to hand out."""
        width = max(len(name) for name, _ in self.handouts)
        return "\n".join([self._heading(), *(f"  {name:<{width}}  {value}" for name, value in self.handouts)])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        links = {self.requester_url, *self.colleague_urls.values()}
        rows = (
            f'<tr><th style="text-align:left">{escape(name)}</th><td style="text-align:left">'
            + (f'<a href="{escape(value)}" target="_blank">{escape(value)}</a>' if value in links else escape(value))
            + "</td></tr>"
            for name, value in self.handouts
        )
        return f'<div class="{NO_MATHS}"><p>{escape(self._heading())}</p><table>{"".join(rows)}</table></div>'
