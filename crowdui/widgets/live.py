"""The live view: host a study from a notebook, and watch its progress, its spend and its workers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from crowdui.base.files import StrPath, as_path, is_database
from crowdui.base.numbers import whole
from crowdui.base.text import split_list
from crowdui.server.links import colleague_names
from crowdui.server.requester import overview
from crowdui.server.serve import serve
from crowdui.server.server import Server, running
from crowdui.server.workers import block
from crowdui.study.gold import LabelSource
from crowdui.study.items import ItemSource
from crowdui.study.sources import DesignSource, as_study
from crowdui.study.study import Study
from crowdui.widgets.saving import typed_path
from crowdui.widgets.view import Action, View, joined

_LISTED = 12  # workers


class Live(View):
    """Made by `live`. `server` is the running `Server`, or None, and `db` is the database of the answers."""

    _name = "live"
    _esm = joined("widgets/view.js", "widgets/live.js")
    _controls: ClassVar[Mapping[str, str]] = {"db": "Database", "port": "Port", "public_url": "Public address"}

    def __init__(self, study: Study, db: StrPath, *, start: bool, **hosting: Any) -> None:
        super().__init__()
        self._study, self._hosting, self._search = study, hosting, ""
        self.db = as_path(db)
        if start:
            with self._guarded():
                self._start()
        self._redraw()

    @property
    def server(self) -> Server | None:
        return running(self.db)

    def __repr__(self) -> str:
        return f"<Live: {self.db}, {f'on port {self.server.port}' if self.server else 'not served'}>"

    def _actions(self) -> Mapping[str, Action]:
        return {
            "start": self._start_with,
            "stop": self._stop,
            "block": self._block,
            "unblock": self._unblock,
            "set": self._find,
        }

    def _start_with(self, db: str, port: str, colleagues: str, public_url: str) -> None:
        self.db = typed_path(db)
        self._hosting |= {"colleagues": split_list(colleagues), "public_url": public_url.strip() or None}
        self._hosting["port"] = whole(port.strip() or 0, "The port", 0, 65535)
        self._start()

    def _start(self) -> None:
        """A restart keeps the port that was picked, so that the links that were handed out still work."""
        if self.server and not self._hosting["port"]:
            self._hosting["port"] = self.server.port
        self._hosting["port"] = serve(self._study, db=self.db, **self._hosting).port

    def _stop(self) -> str:
        if self.server:
            self.server.stop()
        return f"Stopped. Every answer is in {self.db}, and workers carry on where they were if you start again."

    def _block(self, worker: str) -> str:
        block(self.db, [worker])
        return f"Blocked {worker}, whose answers now give no labels. What they earned is still owed."

    def _unblock(self, worker: str) -> str:
        block(self.db, [worker], undo=True)
        return f"{worker} is no longer blocked."

    def _find(self, name: str, value: str) -> None:
        self._search = value.strip()

    def _static_context(self) -> dict[str, Any]:
        """It is saved with the notebook, so it has no private link and no worker's id."""
        return {"db": self.db, "study": self._study}

    def _context(self) -> dict[str, Any]:
        server, figures = self.server, None
        with self._guarded():
            figures = server.overview() if server else overview(self.db) if is_database(self.db) else None
        rows = figures["workers"] if figures else []
        workers = [row for row in rows if self._search.casefold() in row["Worker"].casefold()]
        return self._static_context() | {
            "server": server,
            "status": server and server.status(),
            "hosting": self._hosting,
            "figures": figures,
            "workers": workers[:_LISTED],
            "more": len(workers[_LISTED:]) + (figures["unlisted"] if figures and not self._search else 0),
            "search": self._search,
        }


def live(
    study: DesignSource,
    items: ItemSource | None = None,
    *,
    gold: "LabelSource | None" = None,
    db: StrPath = "study.db",
    host: str = "127.0.0.1",
    port: int = 8000,
    colleagues: str | Iterable[str] = (),
    public_url: str | None = None,
    after: StrPath | Sequence[StrPath] | None = None,
    start: bool = True,
) -> Live:
    """Host a study, and watch its progress, its spend and its workers. Running the cell again restarts the server.

    Args:
        study, items, gold, db, host, port, colleagues, public_url, after: As in `serve`.
        start: Start at once. Otherwise the view waits for a click, or shows the server that is already running.

    Returns:
        A widget to display.

    >>> hosted = crowdui.live("study.toml", db="live.db", port=0, colleagues=["ann"])
    >>> list(hosted.server.colleague_urls)
    ['ann']
    >>> hosted.server.stop()
    """
    hosting = {"host": host, "port": port, "colleagues": colleague_names(colleagues), "public_url": public_url}
    return Live(as_study(study, items, gold), db, start=start, after=after, **hosting)
