import time
import warnings
from contextlib import ExitStack

import pytest

import crowdui


@pytest.fixture
def db(tmp_path):
    return tmp_path / "study.db"


@pytest.fixture
def host(db):
    """Serve a study on a free port. Calling it again is a restart on the same database."""
    with ExitStack() as servers:

        def start(study, **options):
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "There is no gold")
                return servers.enter_context(crowdui.serve(study, **{"db": db, "port": 0} | options))

        yield start


@pytest.fixture
def minutes_pass(monkeypatch):
    def advance(minutes):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + 60 * minutes)

    return advance
