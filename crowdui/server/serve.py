"""Host a study, in the background of a script or a notebook."""

import errno
import ipaddress
import math
import socket
import sys
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from html import escape
from pathlib import Path

import uvicorn

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.files import StrPath, as_path, protect_inputs
from crowdui.base.money import format_money
from crowdui.bundles.media import warn_of_giveaways
from crowdui.platforms import LINKS
from crowdui.server.app import Site
from crowdui.server.links import COLLEAGUE, Links, colleague_names, public_base
from crowdui.stopping.rule import Rule
from crowdui.stopping.told import for_unsure_items
from crowdui.stopping.triage import Foreseen
from crowdui.store.database import connect
from crowdui.store.restart_checks import check_fit, stored_settings
from crowdui.store.store import NOTEBOOK, Store
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.sources import DesignSource, as_study
from crowdui.study.study import Study

MAX_CONNECTIONS = 2000
MAX_HEADER_BYTES = 32_768
_running: dict[Path, "Server"] = {}


class Server(AbstractContextManager["Server"]):
    """A study that is being served. It runs until `stop()`, the end of a `with` block, or the end of Python.

    It has `url`, `prolific_url`, `requester_url`, `colleague_urls`, `completion_code`, `port` and `db`.
    """

    def __init__(
        self, site: Site, listener: socket.socket, db: Path, resources: ExitStack, foreseen: Foreseen | None = None
    ) -> None:
        links, self.db = site.links, db
        self.port: int = listener.getsockname()[1]
        self.url = links.base
        self.prolific_url = links.base + LINKS["prolific"].query
        self.requester_url = links.requester
        self.colleague_urls = dict(links.colleagues)
        self.completion_code = site.flow.completion_code
        self._lines = [("Your live page (keep it private)", links.requester), *links.handouts(self.completion_code)]
        self._lines.append(("Base pay for a sitting", format_money(site.study.base_pay, site.study.currency)))
        self._lines.append(("Places to offer", _places(site.study, foreseen)))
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

    def _run(self, listener: socket.socket, resources: ExitStack) -> None:
        try:
            with resources:
                self._uvicorn.run(sockets=[listener])
        finally:
            self._stopped.set()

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
        width = max(len(name) for name, _ in self._lines)
        return "\n".join([self._heading(), *(f"  {name:<{width}}  {value}" for name, value in self._lines)])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        links = {self.requester_url, *self.colleague_urls.values()}
        rows = (
            f'<tr><th style="text-align:left">{escape(name)}</th><td style="text-align:left">'
            + (f'<a href="{escape(value)}" target="_blank">{escape(value)}</a>' if value in links else escape(value))
            + "</td></tr>"
            for name, value in self._lines
        )
        return f'<div class="tex2jax_ignore"><p>{escape(self._heading())}</p><table>{"".join(rows)}</table></div>'


def serve(
    study: DesignSource,
    items: ItemSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    db: StrPath = "study.db",
    host: str = "127.0.0.1",
    port: int = 8000,
    colleagues: str | Iterable[str] = (),
    public_url: str | None = None,
    encoding: str | None = None,
    task_column: str | None = None,
    label_column: str | None = None,
) -> Server:
    """Start hosting a study, and return at once. Serving the same `db` again from the same Python restarts it.

    Args:
        study: A study or a design, or the file of either.
        items, gold, encoding, task_column, label_column: As in `build`.
        db: The database that keeps the answers.
        host, port: Where to listen. Port 0 picks a free one.
        colleagues: Names of people who each get a personal link.
        public_url: The address that workers use, if a proxy stands in front.

    Returns:
        The running server, with its links.

    >>> with crowdui.serve("study.toml", port=0, colleagues=["ann"]) as server:
    ...     list(server.colleague_urls)
    ['ann']
    """
    study = as_study(study, items, gold, encoding, task_column, label_column)
    names, base, path = colleague_names(colleagues), public_base(public_url), as_path(db).resolve()
    protect_inputs([db], study.sources)
    _advise(study)
    foreseen = None
    if study.models:
        study, foreseen = for_unsure_items(study, study.models, Rule.of(study), study.max_answers)
    _stop_earlier(path, study)
    _allow_open_files()
    with ExitStack() as resources:
        listener = resources.enter_context(_listen(host, port))
        store = resources.enter_context(Store(db, study, serving=True))
        _check_names(store, names)
        links = Links(stored_settings(store.db)["secret"], base or _own_url(host, listener), names)
        site = Site(store, links)
        if site.refitter:
            resources.enter_context(site.refitter.running(site.flow.sittings.demand))
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback and not links.base.startswith("https:"):
            warn("Other machines can reach this server over plain HTTP. Put it behind HTTPS before you recruit.")
        _running[path] = Server(site, listener, path, resources.pop_all(), foreseen)
    return _running[path]


def _stop_earlier(path: Path, study: Study) -> None:
    """A study that will be refused must not take down the one that is live."""
    if path not in _running:
        return
    if path.exists():
        with closing(connect(path)) as db:
            check_fit(db, study, path, served=False)
    _running[path].stop()


def _advise(study: Study) -> None:
    warn_of_giveaways(study)
    if not study.gold_per_worker:
        warn("There is no gold, so workers are offered no bonus and get no check on it. Add gold to pay one.")
    if study.max_answers is not None and study.max_answers <= study.gold_per_worker:
        raise CrowdUIError(
            f"max_answers ({study.max_answers}) leaves no room after one worker's {study.gold_per_worker} gold "
            "item(s), which count towards it. Raise it."
        )


def _places(study: Study, foreseen: Foreseen | None) -> str:
    places = study.sittings(fixed=False) * len(study.arms)
    if foreseen:
        needed = math.ceil(foreseen.answers / (study.items_per_worker - study.gold_per_worker)) * len(study.arms)
        return (
            f"about {min(needed, places):,}, for the {foreseen.asked:,.0f} or so items that the models send to people"
        )
    return f"{places:,}" + (" at most: settled items need no more" if study.stop_at else "")


def _check_names(store: Store, names: list[str]) -> None:
    for name in names:
        if (found := store.find(name)) and found.source not in (COLLEAGUE, NOTEBOOK):
            raise CrowdUIError(f"A worker from a platform already has the id {name!r}. Give your colleague another.")


def _listen(host: str, port: int) -> socket.socket:
    if not isinstance(port, int) or not 0 <= port <= 65535:
        raise CrowdUIError(f"The port must be a whole number from 0 to 65535, not {port!r}.")
    if not host.strip():
        raise CrowdUIError("The host is empty. Give 127.0.0.1 for this machine alone, or 0.0.0.0 for the network.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
    except (OSError, UnicodeError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CrowdUIError(f"Port {port} is in use. Stop what is using it, or choose another (`port`).") from None
        raise CrowdUIError(f"Cannot listen on {host}, port {port}: {error}. Check `host` and `port`.") from None
    # asyncio would not set this on our socket, and each reply would then wait 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _own_url(host: str, listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    name = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else host
    return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"


def _allow_open_files() -> None:
    """Each connection is an open file, and some systems start a process with room for only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * MAX_CONNECTIONS if hard == resource.RLIM_INFINITY else min(hard, 2 * MAX_CONNECTIONS)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
