"""Drafts, and what must hold before one is published."""

import json
from pathlib import Path

import pytest
from prolific_stand_in import TOKEN
from prolific_studies import study

import crowdui
from crowdui import CrowdUIError, Prolific
from crowdui.recruiting import drafting
from crowdui.store.notes import write_note
from crowdui.store.status import read_status

BLOCKED = "b" * 24


def test_a_draft_comes_from_the_study_and_shows_its_cost(serve, stand_in, cli):
    server = serve(blocked=[BLOCKED, "a colleague"], title="Floors", seconds_per_item=12, sittings_per_worker=2)
    printed = " ".join(cli("prolific", "draft").stdout.split())
    draft, codes = stand_in.study, read_status("study.db").codes
    assert (draft["name"], draft["status"], draft["external_study_url"]) == (
        "Floors",
        "UNPUBLISHED",
        server.prolific_url,
    )
    assert (draft["total_available_places"], draft["reward"], draft["estimated_completion_time"]) == (2, 40, 3)
    assert draft["filters"] == [{"filter_id": "custom_blocklist", "selected_values": [BLOCKED]}]
    assert draft["submissions_config"] == {"max_submissions_per_participant": 2}
    actions = {one["code"]: one["actions"][0]["action"] for one in draft["completion_codes"]}
    assert actions.keys() == set(codes.values()) and codes["completed"] == server.completion_code
    assert [actions[codes[ending]] for ending in ("completed", "declined")] == ["MANUALLY_REVIEW", "REQUEST_RETURN"]
    assert "2 places at 40p 80p £1.07 Bonuses, at most 32p" in printed and "`crowdui prolific publish`" in printed


@pytest.mark.parametrize("fault", [("drop", True), (429, False), (502, True)])
def test_an_unclear_reply_leaves_one_draft_published_once(serve, stand_in, fault):
    prolific = Prolific(serve())
    for call in ("POST /studies/$", "transition"):
        stand_in.fail(call, fault[0], done=fault[1])
    prolific.draft()
    assert "Published" in prolific.publish(yes=True).summary()
    assert stand_in.study["status"] == "ACTIVE"


def test_publishing_again_says_that_it_does_not_change_the_agreed_places(drafted):
    drafted.publish(max_places=4, yes=True)
    with pytest.warns(crowdui.CrowdUIWarning, match="its limit stays 4 places"):
        drafted.publish(max_places=9)


def test_a_draft_that_was_made_while_the_network_failed_is_found_later(serve, stand_in):
    prolific = Prolific(serve())
    stand_in.fail("POST /studies/$", "drop", done=True)
    stand_in.fail("GET /projects", "drop", times=6)
    with pytest.raises(CrowdUIError, match="No reply"):
        prolific.draft()
    prolific.draft()
    assert len(stand_in.studies) == 1


def test_a_second_draft_updates_the_first_and_keeps_what_was_set_on_the_website(drafted, serve, stand_in):
    german = {"filter_id": "fluent-languages", "selected_values": ["German"]}
    stand_in.study.update(filters=[german], description="Mine")
    serve(blocked=[BLOCKED], base_pay=50)
    with pytest.raises(CrowdUIError, match="Nothing was published"):
        drafted.publish(yes=True)
    drafted.draft(places=5)
    draft = stand_in.study
    assert (draft["filters"][0], draft["description"], draft["reward"]) == (german, "Mine", 50)
    assert drafted.publish(yes=True).total_cents == 250
    assert "published already" in drafted.draft(places=9).summary() and draft["total_available_places"] == 5


def test_a_stored_link_to_prolific_opens_and_a_newer_one_is_refused(drafted, stand_in):
    note = json.loads((Path(__file__).parents[1] / "stored" / "prolific-1.json").read_text())
    stand_in.studies = {note["study"]: stand_in.study | {"id": note["study"], "status": "PAUSED"}}
    write_note("study.db", "prolific", note)
    assert "You agreed to up to 3." in drafted.status().summary()
    write_note("study.db", "prolific", note | {"format": 2})
    with pytest.raises(CrowdUIError, match="Upgrade crowdui"):
        Prolific("study.db")


def test_a_later_round_gets_a_draft_of_its_own(finished, stand_in):
    server = crowdui.serve(study(12), db="second.db", port=0, after="study.db")
    try:
        Prolific(server).draft()
    finally:
        server.stop()
    assert [one["status"] == "UNPUBLISHED" for one in stand_in.studies.values()] == [False, True]


def test_a_draft_that_was_deleted_is_made_again(drafted, stand_in):
    stand_in.studies.clear()
    drafted.draft(description="1 < 2\n\nThanks")
    assert stand_in.study["description"] == "<p>1 &lt; 2</p><p>Thanks</p>"


def test_nothing_is_published_without_a_yes(drafted, stand_in, cli):
    proposal = drafted.publish()
    assert proposal.needs_yes and "Up to 1 more, if needed" in proposal._repr_html_()
    assert drafted.publish(yes=lambda shown: shown != proposal).needs_yes
    with pytest.raises(CrowdUIError, match="True or False"):
        drafted.publish(yes="no")
    assert "add --yes" in cli("prolific", "publish", ok=False).stderr
    assert not stand_in.sent("transition")


def test_a_draft_that_changes_while_the_user_reads_is_not_published(drafted, stand_in):
    with pytest.raises(CrowdUIError, match="just been changed"):
        drafted.publish(yes=lambda _: not stand_in.study.update(total_available_places=200))
    assert not stand_in.sent("transition")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: setattr(s, "currency", "USD"), "promised GBP, but this Prolific workspace pays in USD"),
        (lambda s: setattr(s, "balance", 100), "costs £1.07 with fees, and the Prolific workspace has £1.00"),
        (lambda s: setattr(s, "_charge", lambda cents, own=s._charge: own(cents + 1)), "0.81 GBP, and crowdui 0.80"),
        (lambda s: s.study.update(reward=41), "reward is 41p"),
        (lambda s: s.study["completion_codes"].pop(), "which Prolific does not know"),
        (lambda s: s.study.update(external_study_url="https://example.org/"), "sends workers to"),
    ],
)
def test_nothing_is_published_unless_prolific_agrees_with_the_study(drafted, stand_in, change, message):
    change(stand_in)
    with pytest.raises(CrowdUIError, match=message):
        drafted.publish(yes=True)
    assert not stand_in.sent("transition")


def test_nothing_is_published_without_a_server(drafted, serve):
    serve().stop()
    with pytest.raises(CrowdUIError, match="No server is running"):
        drafted.publish(yes=True)


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
def test_a_study_that_prolific_could_not_run_gets_no_draft(serve, stand_in, monkeypatch):
    with pytest.raises(CrowdUIError, match=r"under Prolific's minimum of £6\.00 an hour"):
        Prolific(serve(base_pay=10)).draft()
    with pytest.raises(CrowdUIError, match="pays in USD, and none of your projects"):
        Prolific(serve(currency="USD", base_pay=60)).draft()
    monkeypatch.setattr(drafting, "api_address", lambda: "https://somewhere.invalid")
    with pytest.raises(CrowdUIError, match="need a public https:// address"):
        Prolific(serve()).draft()
    assert not stand_in.studies


def test_one_of_several_projects_must_be_named(serve, stand_in, cli):
    serve()
    stand_in.projects["project2"] = "Pilots"
    assert "--project the id or the title" in cli("prolific", "draft", ok=False).stderr
    cli("prolific", "draft", "--project", "Pilots")
    assert stand_in.study["project"] == "project2"


@pytest.mark.parametrize("token", ["", f"{TOKEN}\nmore", f"{TOKEN}-old"])
def test_a_bad_token_is_refused_and_never_shown(serve, cli, monkeypatch, token):
    serve()
    monkeypatch.setenv("PROLIFIC_TOKEN", token)
    printed = cli("prolific", "draft", ok=False).output
    assert "PROLIFIC_TOKEN" in printed and TOKEN not in printed


def test_steps_out_of_order_name_the_one_to_take(serve, cli):
    assert "no database" in cli("prolific", "status", ok=False).stderr
    serve()
    assert "`crowdui prolific draft`" in cli("prolific", "publish", "--yes", ok=False).stderr
    cli("prolific", "draft")
    for step in ("follow", "approve", "pay", "stop"):
        assert "`crowdui prolific publish`" in cli("prolific", step, ok=False).stderr
