import pytest
from prolific_stand_in import TOKEN, StandIn
from prolific_studies import Participant, study

import crowdui
from crowdui.recruiting import api, approving, bonuses, connection, following


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Prolific, as far as these tests go. Every wait is made short."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROLIFIC_URL", (stand_in := StandIn()).url)
    monkeypatch.setenv("PROLIFIC_TOKEN", TOKEN)
    monkeypatch.setattr(following, "SECONDS_BETWEEN_LOOKS", 0.1)
    monkeypatch.setattr(connection, "_RETRY", connection._RETRY.new(backoff_factor=0.001))
    for module in (api, approving, bonuses):
        monkeypatch.setattr(module, "_WAITS", (0.001,) * len(module._WAITS))
    yield stand_in
    if follower := following.following((tmp_path / "study.db").resolve()):
        follower.leave()
    stand_in.close()


@pytest.fixture
def serve(stand_in):
    servers = []

    def start(*count, **settings):
        servers.append(crowdui.serve(study(*count, **settings), port=servers[-1].port if servers else 0))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def drafted(serve):
    """A draft with two places."""
    (prolific := crowdui.Prolific(serve())).draft()
    return prolific


@pytest.fixture
def finished(drafted, stand_in):
    """Two workers have finished, and each is owed 16p."""
    drafted.publish(yes=True)
    for worker in [Participant(stand_in), Participant(stand_in)]:
        worker.complete()
    drafted.pause()
    return drafted
