"""A study finishes whoever leaves, and says truly how it stands."""

import time

import pandas as pd
import pytest
from server_client import Worker, get
from server_studies import PRIOR, items, known, study

import crowdui
from crowdui import CrowdUIWarning
from crowdui.design.explain import explain
from crowdui.store.admission import admit
from crowdui.store.snapshot import read_store
from crowdui.store.status import read_status

BACK = "http://127.0.0.1:9/complete?cc="


def live(server):
    return get(server.requester_url).text


def listed(server, name):
    return Worker(server.url, name, SESSION_ID=f"s-{name}")


def ids(*names):
    return [(name, f"s-{name}") for name in names]


def test_leavers_give_their_share_of_the_budget_back(host, minutes_pass):
    server = host(study(10, items_per_worker=5, answers_per_item=1, max_answers=10))
    for name in ("left", "gone"):
        Worker(server.url, name).start()
    assert "no items free just now" in Worker(server.url, "ann").page
    assert "Full for now" in live(server)
    minutes_pass(6)
    assert [len(Worker(server.url, name).finish()) for name in ("ann", "bob")] == [5, 5]
    assert "Every item has the answers" in Worker(server.url, "cy").page
    assert "Done: no item needs another answer" in live(server)


def test_a_spent_budget_is_not_called_done(host):
    server = host(study(10, items_per_worker=5, answers_per_item=1, max_answers=5))
    Worker(server.url, "ann").finish()
    assert "We have no more work to give you" in Worker(server.url, "bob").page
    assert "the budget of 5 answers has no room for another sitting, and 5 items still lack answers" in live(server)
    assert (server.status().closed, server.status().places_wanted) == ("budget", 0)


@pytest.mark.filterwarnings("ignore:What workers are told")
def test_with_models_a_spent_budget_ends_the_study_and_the_log_says_so(host, caplog):
    caplog.set_level("INFO", "crowdui")
    scores = pd.DataFrame({"task": [f"t{n}" for n in range(10)], "p_a": 0.6})
    design = crowdui.optimize(["a", "b"], noise=0.2, family="plain")
    server = host(crowdui.Study.create(design, items(10), models=scores, items_per_worker=5, max_answers=5))
    Worker(server.url, "ann").finish()
    done = "Done: the budget of 5 answers is spent, and the models label the other items."
    assert done in live(server)
    deadline = time.monotonic() + 60
    while done not in caplog.text and time.monotonic() < deadline:
        time.sleep(0.05)
    assert caplog.text.count(done) == 1


def test_the_tenth_place_fills_although_two_leavers_did_its_work(host, db, minutes_pass):
    server = host(study(20, items_per_worker=4, answers_per_item=2))
    assert server.status().places_wanted == 10
    for name in ("left", "gone"):
        leaver = Worker(server.url, name).start()
        for _ in range(3):
            leaver.send(answer=leaver.choices[0])
    minutes_pass(31)
    for n in range(10):
        assert (worker := Worker(server.url, f"w{n}")).finish() and worker.code == server.completion_code
    assert "this study is full" in Worker(server.url, "eleventh").page
    status = server.status()
    assert (status.closed, status.completed, status.items_done, status.at_work) == ("done", 10, 20, 0)


def test_ids_that_only_consent_keep_nobody_out(host):
    server = host(study(63, items_per_worker=1, answers_per_item=1))
    for n in range(63):
        Worker(server.url, f"made-up-{n}").send(agree="yes")
    assert (ann := Worker(server.url, "ann")).finish() and ann.code == server.completion_code


def test_loading_the_page_again_keeps_no_hold(host, minutes_pass):
    server = host(study(3, answers_per_item=1))
    idle = Worker(server.url, "idle").start()
    for _ in range(3):
        minutes_pass(2)
        idle.reload()
    assert len(Worker(server.url, "ann").finish()) == 3


def test_ids_that_only_say_did_not_load_close_nothing(host):
    server = host(study(6, items_per_worker=3, answers_per_item=1))
    for n in range(21):
        Worker(server.url, f"made-up-{n}").finish(lambda _: "!broken")
    assert (server.status().closed, server.status().places_wanted) == ("", 2)
    assert [len(Worker(server.url, name).finish()) for name in ("ann", "bob")] == [3, 3]


def test_listed_workers_for_whom_nothing_loads_close_the_study(host, db):
    server, names = host(study(2, answers_per_item=1)), ["ann", "bob", "cy"]
    admit(db, ids(*names))
    for name in names:
        listed(server, name).finish(lambda _: "!broken")
    assert (server.status().closed, server.status().places_wanted) == ("broken", 0)
    assert "2 items that did not load" in live(server)


def test_only_listed_ids_are_admitted_and_others_leave_no_trace(host, db):
    server = host(study(), colleagues="zoe")
    admit(db, ids("ann"))
    for stranger in (listed(server, "bob"), Worker(server.url, "ann"), Worker(server.url, "ann", SESSION_ID="other")):
        assert "confirm your place" in stranger.send(step="consent", agree="yes").page and not stranger.code
    assert read_store(db).workers.empty
    assert listed(server, "ann").step == Worker(server.colleague_urls["zoe"]).step == "consent"
    admit(db, ids("ann", "bob"))
    assert listed(server, "bob").finish()


def test_a_returned_place_is_free_at_once_and_its_answers_stay(host, db):
    server = host(study(3, answers_per_item=1))
    admit(db, ids("ann"))
    ann = listed(server, "ann").start()
    ann.send(answer=ann.choices[0])
    assert server.status().closed == "held"
    admit(db, ids("ann", "bob"), gone=["s-ann"])
    assert (server.status().at_work, server.status().places_wanted) == (0, 1)
    assert len(listed(server, "bob").finish()) == 2
    assert "ended early" in ann.send(answer=ann.choices[0]).page and not ann.code
    assert read_store(db).answers["worker"].tolist() == ["ann", "bob", "bob"]


def test_each_way_of_ending_has_its_own_code_and_leads_back(host, db):
    asked = study(6, gold=known("g", 4, 1), items_per_worker=5, max_answers=6)
    server = host(asked)
    names = ["declined", "screened", "not_loaded", "stopped", "refused", "completed", "full"]
    admit(db, ids(*names), return_url=BACK)
    ended = {"declined": listed(server, "declined").send(agree="no"), "screened": listed(server, "screened").practise()}
    wrong = str(int(not explain(asked.design).check.answer))
    ended["screened"].send(answer=wrong).send(answer=wrong)
    (ended.setdefault("not_loaded", listed(server, "not_loaded"))).finish(lambda _: "!broken")
    ended["stopped"] = listed(server, "stopped").start()
    crowdui.block(db, "stopped")
    with pytest.warns(CrowdUIWarning, match="Nobody has come as 'refused'"):
        crowdui.block(db, "refused")
    ended["stopped"].reload()
    ended["refused"] = listed(server, "refused")
    ended.setdefault("completed", listed(server, "completed")).finish()
    ended["full"] = listed(server, "full")
    assert {name: worker.code for name, worker in ended.items()} == server.codes == read_status(db).codes
    assert len(set(server.codes.values())) == 7
    assert all(f'href="{BACK}{worker.code}"' in worker.page for worker in ended.values())


def test_someone_whom_the_platform_sent_is_not_turned_away_unpaid_when_the_work_is_done(host, db):
    server = host(study(2, answers_per_item=1))
    admit(db, ids("ann", "bob"))
    for name in ("ann", "bob"):
        assert len((worker := listed(server, name)).finish()) == 2 and worker.code == server.completion_code


def test_the_live_page_shows_what_is_still_owed(host, db, tmp_path):
    def tiles():
        return {name: value for name, value, _ in server.overview()["tiles"]}

    server = host(study(3, gold=known("g", 4, 1), items_per_worker=8, gold_share=0.6, base_pay=100))
    Worker(server.url, "ann").finish()
    assert (tiles()["Still owed"], tiles()["Spend"]) == ("8¢", "$1.08")
    for paid in (False, True):
        crowdui.pay(db, out=tmp_path / "bonuses.csv", mark_paid=paid)
    for name in ("bob", "cy"):
        Worker(server.url, name).finish()
    assert (tiles()["Bonuses"], tiles()["Still owed"], crowdui.pay(db).total_cents) == ("24¢", "16¢", 16)
    assert "Still owed</dt><dd><b>16¢" in live(server)


def test_the_live_page_shows_the_present_code_and_a_change_of_it_draws_a_warning(host):
    Worker(host(study(completion_code="FIRST")).url, "ann").finish()
    with pytest.warns(CrowdUIWarning, match="was FIRST, and is now SECOND"):
        server = host(study(completion_code="SECOND"))
    assert "SECOND" in live(server) and "FIRST" not in live(server)


def test_a_design_in_pounds_is_promised_and_paid_in_pounds_at_a_fair_wage(db):
    pounds = crowdui.optimize(PRIOR, noise=0.7, workers=3, thresholds=[0.8], max_bonus=8, currency="gbp")
    with crowdui.serve(pounds, items(16), gold=known("g", 4, 1), db=db, port=0) as server:
        ann = Worker(server.url, "ann").start()
        assert "8p" in ann.page and "¢" not in ann.page
        ann.finish()
        status = server.status()
    assert (status.currency, crowdui.pay(db).currency) == ("GBP", "GBP")
    assert status.base_pay / status.sitting_seconds * 3600 >= 900


def test_pay_under_the_minimum_wage_draws_a_warning(host):
    with pytest.warns(CrowdUIWarning, match="Prolific's minimum"):
        host(study(base_pay=5))
