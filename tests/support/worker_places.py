"""The same study in a browser, on the server or as a built HIT, so that one test can try both."""

import sqlite3
import warnings
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler

from page_studies import filled, input_rows, serving
from server_client import Worker

import crowdui
from crowdui.store.store import decode

PHONE = {"viewport": {"width": 320, "height": 600}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1100, "height": 600}}
CHOSEN = "[...document.querySelectorAll('.cui-card')].map(crowdui.value)"


def looked(page):
    """Wait until the page takes keys: it is not sending, and the item has been on show for long enough."""
    page.wait_for_function("() => !document.querySelector('form[aria-busy], .cui-fresh')")


def stop_time(page):
    """From now on, the half second that a new item needs never passes."""
    page.evaluate("""() => {
        const real = (window.realTimeout = setTimeout);
        window.setTimeout = (run, ms, ...rest) => (ms === 500 ? 0 : real(run, ms, ...rest));
    }""")


def restart_time(page):
    page.evaluate("() => { window.setTimeout = realTimeout }")


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def touch(page, *points):
    """A finger's path, as the browser gets it from a touch screen."""
    session = page.context.new_cdp_session(page)
    for at, (x, y) in enumerate(points):
        session.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if at else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    session.detach()


def swipe(page, x, y, across, down):
    touch(page, *((x + across * step / 6, y + down * step / 6) for step in range(7)))


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Place:
    """`address` shows the first item. `answers()` gives those that would be recorded, in the order of the items."""

    def __init__(self, address, db=None):
        self.address, self._db = address, db

    def answers(self, page):
        if self._db is None:
            return [value for value in page.evaluate(CHOSEN) if value is not None]
        page.wait_for_selector("form[aria-busy]", state="detached")
        with closing(sqlite3.connect(self._db)) as db:
            query = "SELECT label, percents, by_question FROM answers JOIN slots USING (worker, task) ORDER BY place"
            rows = db.execute(query)
            return [one if isinstance(one := decode(*row)[""], str) else "/".join(map(str, one)) for row in rows]


@contextmanager
def placed(where, study, folder):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
        if where == "server":
            with crowdui.serve(study, db=folder / "study.db", port=0) as server:
                yield Place(Worker(server.url, "ann", SESSION_ID="s1").start().link, server.db)
        else:
            crowdui.build(study, out=(out := folder / "hit"))
            (out / "hit.html").write_text(filled(out, input_rows(out)[0]), encoding="utf-8")
            with serving(partial(Quiet, directory=out)) as address:
                yield Place(f"{address}/hit.html?assignmentId=A1&turkSubmitTo={address}")
