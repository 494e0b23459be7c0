"""A published study is kept in step with the work."""

import signal
import subprocess
import sys

import pytest
from prolific_stand_in import new_id
from prolific_studies import Participant, until
from server_client import Worker

import crowdui
from crowdui import Prolific
from crowdui.store.status import read_status

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")


def is_(stand_in, status):
    return until(lambda: stand_in.study["status"] == status)


def a_few_looks(stand_in):
    looks = stand_in.sent("counts")
    until(lambda: stand_in.sent("counts") > looks + 4)


def test_only_listed_ids_are_admitted_and_a_returned_place_is_freed(drafted, stand_in):
    drafted.publish(yes=True)
    first, _ = Participant(stand_in).start(), Participant(stand_in).start()
    for ids in ((new_id(), new_id()), (new_id(), first.submission)):
        stranger = Worker(read_status("study.db").url, ids[0], SESSION_ID=ids[1])
        a_few_looks(stand_in)
        assert not (stranger.reload().step or stranger.code)
    until(lambda: read_status("study.db").places_wanted == 0)
    first.leave()
    until(lambda: read_status("study.db").places_wanted == 1)


def test_places_are_added_only_as_far_as_was_agreed(serve, stand_in):
    (prolific := Prolific(serve(20))).draft(places=1)
    prolific.publish(max_places=3, yes=True)
    until(lambda: stand_in.study["total_available_places"] == 3)
    assert "The work needs 5 places, more than you agreed to" in " ".join(prolific.status().summary().split())
    assert prolific.add_places(total=5).needs_yes and stand_in.study["total_available_places"] == 3
    for _ in range(2):
        prolific.add_places(total=5, yes=True)
    assert stand_in.study["total_available_places"] == 5


def test_spare_places_are_paused_until_someone_leaves(drafted, stand_in):
    drafted.draft(places=6)
    drafted.publish(yes=True)
    first, second = Participant(stand_in, stand_in.arrive()), Participant(stand_in, stand_in.arrive())
    is_(stand_in, "PAUSED")
    second.complete()
    first.answer(1).leave()
    Participant(stand_in).complete()
    assert "of which 0 open" in drafted.wait().summary()
    assert (stand_in.study["status"], stand_in.study["total_available_places"]) == ("AWAITING REVIEW", 6)


def test_the_study_is_paused_while_the_server_is_down(drafted, serve, stand_in):
    server = serve()
    drafted.publish(yes=True)
    server.stop()
    is_(stand_in, "PAUSED")
    serve()
    is_(stand_in, "ACTIVE")


def test_the_study_is_paused_while_it_is_served_at_another_address(drafted, serve, stand_in):
    server = serve()
    drafted.publish(yes=True)
    server.stop()
    is_(stand_in, "PAUSED")
    moved = crowdui.serve(server.study, port=server.port, public_url="https://moved.invalid")
    try:
        until(
            lambda: "but the study is served at https://moved.invalid" in " ".join(drafted.status().summary().split())
        )
    finally:
        moved.stop()
    assert stand_in.study["status"] == "PAUSED" and stand_in.sent("transition") == 2


@pytest.mark.parametrize("status", ["PAUSED", "AWAITING REVIEW"])
def test_a_full_study_that_a_return_left_halted_is_started_again(drafted, stand_in, status):
    stand_in.after_a_late_return = status
    drafted.publish(max_places=2, yes=True)
    first, second = Participant(stand_in), Participant(stand_in)
    first.complete()
    with stand_in.lock:  # between two looks
        second.send(agree="no").submit().leave()
        assert stand_in.study["status"] == status
    Participant(stand_in).complete()
    assert "Items done: 8 of 8" in drafted.wait().summary()


def test_a_full_study_that_the_user_paused_on_the_website_stays_paused_after_a_return(drafted, stand_in):
    drafted.publish(yes=True)
    first, _ = Participant(stand_in).start(), Participant(stand_in).start()
    a_few_looks(stand_in)
    stand_in.study["status"] = "PAUSED"
    a_few_looks(stand_in)
    first.leave()
    until(lambda: "paused on Prolific's website" in " ".join(drafted.status().summary().split()))
    a_few_looks(stand_in)
    assert stand_in.study["status"] == "PAUSED"


def test_a_pause_from_another_terminal_holds_until_the_next_follow(drafted, stand_in, cli):
    drafted.publish(yes=True)
    assert "`crowdui prolific follow`" in " ".join(cli("prolific", "pause").stdout.split())
    assert stand_in.study["status"] == "PAUSED"
    drafted.follow()
    is_(stand_in, "ACTIVE")


def test_places_whose_reply_was_lost_are_added_once_and_followed(drafted, stand_in):
    drafted.publish(yes=True)
    drafted.stop()
    drafted.wait()
    stand_in.fail("PATCH", "drop", done=True, times=6)
    with pytest.raises(crowdui.CrowdUIError, match="The places may be open"):
        drafted.add_places(total=3, yes=True)
    drafted.add_places(total=3, yes=True)
    a_few_looks(stand_in)
    assert (stand_in.study["status"], stand_in.study["total_available_places"]) == ("ACTIVE", 3)


@pytest.mark.parametrize("status", ["PAUSED", "COMPLETED", "AWAITING REVIEW"])
def test_what_the_user_halted_on_the_website_stays_halted(serve, stand_in, status):
    (prolific := Prolific(serve(20))).draft(places=1)
    stand_in.study["status"] = status
    prolific.follow()
    a_few_looks(stand_in) if status == "PAUSED" else prolific.wait()
    assert stand_in.study["status"] == status and not stand_in.sent("transition|PATCH")


def test_a_stopped_study_reopens_only_with_more_places(drafted, stand_in):
    drafted.publish(yes=True)
    drafted.stop()
    drafted.wait()
    drafted.publish(yes=True)
    drafted.wait()
    assert stand_in.study["status"] == "COMPLETED" and "to make 3 in all" in drafted.status().summary()
    drafted.add_places(total=3, yes=True)
    assert Participant(stand_in).step == "consent"
    a_few_looks(stand_in)
    stand_in.study["status"] = "PAUSED"  # on the website
    a_few_looks(stand_in)
    assert stand_in.study["status"] == "PAUSED"


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["Ctrl+C", "the end of a script"])
def test_a_study_that_nobody_follows_is_paused_until_it_is_followed_again(drafted, stand_in, ending):
    if ending == "Ctrl+C":
        command = [sys.executable, "-m", "crowdui", "prolific", "publish", "--yes"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert "Following" in process.stderr.readline()
            process.send_signal(signal.SIGTERM)
    else:
        process = subprocess.run([sys.executable, "-c", "import crowdui; crowdui.Prolific().publish(yes=True)"])
    assert (process.returncode, stand_in.study["status"]) == (0, "PAUSED")
    drafted.follow()
    is_(stand_in, "ACTIVE")
