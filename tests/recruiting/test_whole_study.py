"""A whole study against the stand-in, with all that can go wrong. The participants are simulated."""

import logging
import subprocess
import sys
from pathlib import Path

import pytest
from prolific_stand_in import TOKEN
from prolific_studies import Participant, until

import crowdui
from crowdui.recruiting import bonuses
from crowdui.recruiting.following import following

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")]


def test_every_item_is_done_no_place_is_left_open_and_everyone_is_paid_once(
    serve, stand_in, caplog, capfd, recwarn, monkeypatch
):
    caplog.set_level(logging.DEBUG)
    prolific = crowdui.Prolific(serve(20, answers_per_item=2))
    stand_in.fail("POST /studies/$", "drop", done=True)
    for call in ("GET /submissions/$", "counts", "balance", "transition", "PATCH", "approve", "bonus-payments/$"):
        stand_in.fail(call, 429, times=2)
    said = [prolific.draft(), prolific.publish(max_places=14, yes=True)]
    assert stand_in.study["total_available_places"] == 10

    first = [Participant(stand_in) for _ in range(7)]
    first[0].answer(6).leave()
    first[1].answer(5).leave("TIMED-OUT")
    first[2].start().leave()
    for stays in first[3:6]:  # they are asked to return, and do not
        stays.send(agree="no").submit()
    honest = [first[6].complete()]
    stand_in.fail("GET /submissions/$", "drop", times=8)
    while (place := until(lambda: stand_in.arrive() or not following(prolific.db))) is not True:
        honest.append(Participant(stand_in, place).complete())
    said.append(prolific.wait())

    answers = crowdui.read_answers("study.db")
    assert all((answers["task"] == f"t{n}").sum() >= 2 for n in range(20))
    first[3].leave()  # a late return opens no place
    assert "of which 0 open" in prolific.status().summary()
    assert stand_in.arrive() is None and 10 < stand_in.study["total_available_places"] <= 14
    assert len(stand_in.submissions) > 3 * stand_in.most_per_page

    said.append(prolific.approve(yes=True))
    by_status = {status: [] for status in ("APPROVED", "AWAITING REVIEW", "RETURNED", "TIMED-OUT")}  # none rejected
    for one in stand_in.submissions.values():
        by_status[one["status"]].append(one["participant_id"])
    assert "asked to return" in prolific.status().summary()
    assert by_status["APPROVED"] == [worker.id for worker in honest]

    earned = dict(crowdui.pay("study.db").bonuses[["worker", "bonus_cents"]].to_numpy())
    script = "from crowdui.recruiting import bonuses; bonuses.MOST_LINES = 3; from crowdui.cli import main; main()"
    stand_in.fail("/pay/", 202, done=True)
    stand_in.fail("/pay/", lambda: process.kill(), done=True)
    stand_in.slow_bonuses = True
    with subprocess.Popen([sys.executable, "-c", script, "prolific", "pay", "--yes"]) as process:
        until(lambda: stand_in.on_the_way)
        stand_in.deliver(3)
    assert process.returncode < 0 and stand_in.sent("/pay/") == 2
    with pytest.raises(crowdui.CrowdUIError, match="whether it was paid is unknown") as unsettled:
        prolific.pay(yes=True)
    stand_in.slow_bonuses = False
    stand_in.deliver()
    monkeypatch.setattr(bonuses, "MOST_LINES", 3)
    stand_in.fail("/pay/", "drop", done=True)
    with pytest.raises(crowdui.CrowdUIError, match="may or may not have been paid") as lost:
        prolific.pay(yes=True)
    said += [prolific.settle(), prolific.pay(yes=True), prolific.pay(yes=True), prolific.status()]

    assert stand_in.bonuses() == {worker: [cents] for worker, cents in earned.items()}
    assert earned.keys() == {worker.id for worker in (*honest, *first[:2])}
    assert {earned[worker.id] for worker in honest} == {16}
    assert crowdui.pay("study.db").total_cents == 0
    texts = [caplog.text, repr(prolific), *map(repr, said), *(notice._repr_html_() for notice in said)]
    texts += [str(error.getrepr(showlocals=True)) for error in (unsettled, lost)]
    texts += [*capfd.readouterr(), *(str(warning.message) for warning in recwarn)]
    assert TOKEN not in "".join(texts) and not any(TOKEN.encode() in file.read_bytes() for file in Path().iterdir())
