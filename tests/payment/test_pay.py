import csv
import sqlite3
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from platform_files import batch_results, hit

from crowdui import CrowdUIError, CrowdUIWarning, Study, optimize, pay, read_answers
from crowdui.payment.ledger import open_ledger
from crowdui.store.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
PRIOR = {"carpet": 0.8, "granite": 0.2}
PAPER = optimize(PRIOR, noise=0.85, thresholds=[0.8], max_bonus=8)  # 2¢ for carpet and 8¢ for granite, if right
CARPET, GRANITE = (next(c.id for c in PAPER.choices if c.label == label) for label in PRIOR)
DOUBLE = optimize(PRIOR, noise=0.7, family="skip", confidence=[0.75], rule="multiplicative", max_bonus=10)
SAYS = {choice.label: choice.id for choice in DOUBLE.choices}  # None is the skip
GOLD = {f"c{n}": "carpet" for n in range(10)} | {f"g{n}": "granite" for n in range(10)}
ANN, BOB = "a" * 24, "b" * 24
PAY = ("--design", "design.json", "--gold", "gold.csv", "--out", "bonuses.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PAPER.save("design.json")
    pd.DataFrame(GOLD.items(), columns=["task", "label"]).to_csv("gold.csv", index=False)


def frame(*rows):
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


def due(payout):
    return {worker: cents for worker, cents in payout.bonuses[["worker", "bonus_cents"]].to_numpy() if cents}


def settle(answers, design=PAPER, **options):
    """Write a list and mark it paid."""
    payout = pay(answers, design, **{"gold": GOLD, "out": "bonuses.csv", **options})
    if payout.total_cents:
        pay(answers, design, **{"gold": GOLD, "out": "bonuses.csv", **options}, mark_paid=True)
    return due(payout)


def records(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def test_prolific_gets_whole_units_with_no_header_and_no_zero(cli):
    right = [(task, ANN, CARPET if label == "carpet" else GRANITE) for task, label in GOLD.items()]
    frame(*right, ("c0", BOB, GRANITE), ("t", "c" * 24, CARPET)).to_csv("a.csv", index=False)
    printed = cli("pay", "a.csv", *PAY, "--platform", "prolific", "--currency", "gbp").stdout
    assert Path("bonuses.csv").read_text() == f"{ANN},1.00\n"
    assert "£1.00 (GBP) to 1 of 3 workers" in printed
    assert [row["statement"] for row in records("bonuses-statements.csv")] == [
        "We checked 20 of your answers. 10 earned 8p each, 10 earned 2p each. Your bonus is £1.00.",
        "We checked 1 of your answers. 1 earned 0p. Your bonus is 0p.",
        "None of your answers was to an item that we check, so there is no bonus.",
    ]


def test_mturk_gets_its_fields_and_a_new_token_for_a_new_payment():
    first, second = hit(PAPER, "A1", "X1", {"g0": GRANITE}), hit(PAPER, "A1", "X2", {"g0": GRANITE})
    settle(batch_results("r.csv", [first, hit(PAPER, "A2", "X3", {"g0": GRANITE}, "Rejected")]), platform="mturk")
    (before,) = records("bonuses.csv")
    settle(batch_results("r.csv", [first, second]), platform="mturk")
    (after,) = records("bonuses.csv")
    assert list(before.values())[:3] == ["A1", "X1", "0.08"]
    assert list(after) == ["WorkerId", "AssignmentId", "BonusAmount", "Reason", "UniqueRequestToken"]
    assert after["Reason"].endswith("Your bonus is 16¢. You were paid 8¢ before, so 8¢ is due now.")
    assert before["UniqueRequestToken"] != after["UniqueRequestToken"] and len(after["UniqueRequestToken"]) <= 64


def test_a_list_stays_the_same_until_it_is_marked_and_only_it_is_marked(cli):
    frame(("c0", ANN, CARPET)).to_csv("a.csv", index=False)
    cli("pay", "a.csv", *PAY)
    written = Path("bonuses.csv").read_text()
    frame(("c0", ANN, CARPET), ("g0", ANN, GRANITE), ("c0", BOB, CARPET)).to_csv("a.csv", index=False)
    assert "Another 10¢ is due" in cli("pay", "a.csv", *PAY).stderr
    assert Path("bonuses.csv").read_text() == written
    cli("pay", "a.csv", *PAY, "--mark-paid")
    assert "already marked paid" in cli("pay", "a.csv", *PAY, "--mark-paid", ok=False).stderr
    cli("pay", "a.csv", *PAY)
    assert [(row["worker"], row["bonus"]) for row in records("bonuses.csv")] == [(ANN, "0.08"), (BOB, "0.02")]
    cli("pay", "a.csv", *PAY, "--mark-paid")
    assert "Nothing is due" in cli("pay", "a.csv", *PAY).stdout
    assert records("bonuses.csv") == []


@pytest.mark.parametrize(
    "change",
    [
        {"answers": frame(("c0", BOB, CARPET))},
        {"gold": {"c0": "granite"}},
        {"design": PAPER.scaled(2)},
        {"currency": "GBP"},
        {"platform": "mturk"},
    ],
)
def test_an_open_list_is_never_silently_replaced(change):
    call = {"answers": frame(("c0", ANN, CARPET)), "design": PAPER, "gold": GOLD, "out": "bonuses.csv"}
    pay(**call)
    with pytest.raises(CrowdUIError, match=r"`mark_paid=True`.*`discard=True`"):
        pay(**call | change)
    assert due(pay(**call | {"design": PAPER.scaled(3)}, discard=True)) == {ANN: 6}


def test_a_file_that_is_not_the_open_list_is_not_marked():
    answers = frame(("c0", ANN, CARPET))
    pay(answers, PAPER, gold=GOLD, out="old.csv")
    pay(answers, PAPER.scaled(2), gold=GOLD, out="new.csv", discard=True)
    with pytest.raises(CrowdUIError, match=r"old\.csv differs"):
        pay(answers, PAPER, gold=GOLD, out="old.csv", mark_paid=True)


@pytest.mark.parametrize(
    "wrong", [("lost.csv", *PAY), ("a.csv", *PAY[:5], "lost.csv"), ("a.csv", *PAY[:3], "lost.csv", *PAY[4:])]
)
def test_nothing_is_marked_with_a_file_that_does_not_exist(cli, wrong):
    frame(("c0", ANN, CARPET)).to_csv("a.csv", index=False)
    cli("pay", "a.csv", *PAY)
    assert "lost.csv" in cli("pay", *wrong, "--mark-paid", ok=False).stderr
    cli("pay", "a.csv", *PAY, "--mark-paid")


def test_a_preview_and_a_failed_write_leave_nothing_to_mark():
    answers = frame(("c0", "<b>", CARPET))
    preview = pay(answers, PAPER, gold=GOLD)
    assert due(preview) == {"<b>": 2} and "<b>" not in preview._repr_html_() and not preview.ledger.exists()
    with pytest.raises(CrowdUIError, match="Cannot write"):
        pay(answers, PAPER, gold=GOLD, out="gold.csv/bonuses.csv")
    with pytest.raises(CrowdUIError, match="no list waiting"):
        pay(answers, PAPER, gold=GOLD, mark_paid=True)


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 0, 1)])
def test_an_export_its_ingested_copy_and_a_bare_copy_come_to_one_payment(cli, order):
    hits = [hit(PAPER, "A1", "X1", {"g0": GRANITE, "c0": CARPET}), hit(PAPER, "A1", "X2", {"g0": GRANITE})]
    cli("ingest", batch_results("raw.csv", hits), "--out", "ingested.csv")
    pd.read_csv("ingested.csv").iloc[:, :3].to_csv("bare.csv", index=False)
    files = [("raw.csv", "ingested.csv", "bare.csv")[n] for n in order]
    assert sum(settle(source).get("A1", 0) for source in (*files, files)) == 18


def test_a_frame_that_lost_paid_repeats_is_refused():
    batch_results("r.csv", [hit(PAPER, "A1", name, {"g0": GRANITE}) for name in ("X1", "X2")])
    with pytest.raises(CrowdUIError, match="keep_repeats=True"):
        pay(read_answers("r.csv"), PAPER, gold=GOLD)
    assert pay(read_answers("r.csv", keep_repeats=True), PAPER, gold=GOLD).total_cents == 16


ANSWERS = st.dictionaries(st.tuples(st.sampled_from(list(GOLD)), st.sampled_from("xy")), st.booleans(), min_size=1)


@given(ANSWERS, st.data())
def test_any_overlapping_files_pay_the_tables_total_once(tmp_path_factory, said, data):
    rows = [(task, worker, CARPET if carpet else GRANITE) for (task, worker), carpet in said.items()]
    files = data.draw(st.lists(st.lists(st.sampled_from(rows), min_size=1), min_size=1, max_size=3))
    ledger = tmp_path_factory.mktemp("ledger") / "ledger"
    paid = sum(sum(settle(frame(*file), ledger=ledger).values()) for file in files)
    cents = {("carpet", CARPET): 2, ("granite", GRANITE): 8}
    assert paid == sum(cents.get((GOLD[task], answer), 0) for task, _, answer in set().union(*files))


def test_the_multiplicative_rule_is_applied_to_each_hit_by_itself():
    right, wrong = {"c0": SAYS["carpet"], "c1": SAYS[None]}, {"c2": SAYS["carpet"], "g0": SAYS["carpet"]}
    batch_results("r.csv", [hit(DOUBLE, "A1", "X1", right), hit(DOUBLE, "A1", "X2", wrong)])
    assert settle("r.csv", DOUBLE) == {"A1": 15}  # 2 × 10¢ × 1 × 3/4, and nothing for the second


def test_later_answers_under_the_multiplicative_rule_pay_the_difference_and_take_nothing_back():
    assert settle(frame(("c0", "w", SAYS["carpet"])), DOUBLE) == {"w": 10}
    assert settle(frame(("c1", "w", SAYS[None])), DOUBLE) == {"w": 5}
    with pytest.warns(CrowdUIWarning, match="Nothing is taken back"):
        assert settle(frame(("g0", "w", SAYS["carpet"]), ("c0", "v", SAYS["carpet"])), DOUBLE) == {"v": 10}
    assert settle(frame(("c2", "w", SAYS["carpet"])), DOUBLE) == {}  # the wrong answer is remembered


def test_a_slider_total_is_rounded_once():
    slider = optimize(PRIOR, noise=0.7, family="full", rule="quadratic", max_bonus=10)
    batch_results("r.csv", [hit(slider, "A1", "X1", {"c0": "60/40", "c1": "60/40", "g0": "60/40"})])
    assert settle("r.csv", slider) == {"A1": 23}  # 8.4 + 8.4 + 6.4
    assert settle("r.csv", slider) == {}
    with pytest.raises(CrowdUIError, match="'p_carpet', 'p_granite'"):
        pay(frame(("c0", "w", "carpet")), slider, gold=GOLD)


def everyone_says(answer, tasks=GOLD, workers=50):
    return frame(*((task, f"w{n}", answer) for n in range(workers) for task in tasks))


def test_enriched_gold_is_all_scored_by_default_with_a_warning_in_figures():
    message = r"50% granite \(prior 20%\).*cut at 80.0% in effect lies at 94.1%.*`scored_gold`"
    with pytest.warns(CrowdUIWarning, match=message):
        assert set(due(pay(everyone_says(GRANITE), PAPER, gold=GOLD)).values()) == {80}


def test_a_draw_from_enriched_gold_follows_the_prior_so_that_neither_guess_pays_more():
    with warnings.catch_warnings(action="error"):
        for answer in (CARPET, GRANITE):
            assert set(pay(everyone_says(answer), PAPER, gold=GOLD, scored_gold=5).bonuses["bonus_cents"]) == {8}


def test_a_draw_is_seeded_unbiased_and_blind_to_row_order():
    answers = everyone_says(GRANITE, workers=400)
    drawn = due(pay(answers, PAPER, gold=GOLD, scored_gold=1))
    assert len(drawn) / 400 == pytest.approx(0.2, abs=0.06)
    assert drawn == due(pay(answers[::-1], PAPER, gold=GOLD, scored_gold=1))
    assert drawn != due(pay(answers, PAPER, gold=GOLD, scored_gold=1, seed=1))


def test_a_draw_from_dealt_gold_stays_in_the_priors_proportions():
    study = Study.create(
        PAPER, pd.DataFrame({"task": [*GOLD, "t"], "text": "x"}), GOLD, items_per_worker=10, scored_gold=1
    )
    hands = [dict.fromkeys(study.deal_gold("main", str(n)), GRANITE) for n in range(2000)]
    batch_results("r.csv", [hit(PAPER, "A1", f"X{n}", hand) for n, hand in enumerate(hands)])
    assert pay("r.csv", study).total_cents / 8 / 2000 == pytest.approx(0.2, abs=0.03)


def test_a_paid_draw_cannot_be_drawn_again_and_later_answers_never_pay_past_it():
    answers = everyone_says(GRANITE)
    first = settle(answers[answers["task"] >= "c6"], scored_gold=5)
    assert set(first.values()) == {8}
    assert settle(answers, scored_gold=5) == settle(answers, scored_gold=5, seed=9) == settle(answers) == {}


def test_corrected_gold_pays_the_difference():
    answers = frame(("c0", "w", GRANITE), ("g0", "w", GRANITE))
    assert settle(answers) == settle(answers, gold=GOLD | {"c0": "granite"}) == {"w": 8}


def test_a_database_pays_each_arm_by_its_design_in_its_currency_and_never_for_practice(cli):
    items = pd.DataFrame({"task": [*GOLD, "t"], "text": "x"})
    study = Study.create(
        {"one": PAPER, "three": PAPER.scaled(3)}, items, GOLD, practice={"g1": "granite"}, currency="GBP"
    )
    with Store("data/study.db", study) as store:
        for worker, arm in ((ANN, "one"), (BOB, "three")):
            store.join(worker, arm=arm)
            for task in ("g0", "g1"):
                store.record(worker, task, GRANITE)
    assert "GBP" in cli("pay", "data/study.db", "--platform", "prolific", "--out", "bonuses.csv").stdout
    assert Path("bonuses.csv").read_text() == f"{ANN},0.08\n{BOB},0.24\n"
    cli("pay", "data/study.db", "--mark-paid")
    cli("ingest", "data/study.db", "--out", "data/answers.csv")
    PAPER.scaled(3).save("three.json")
    assert settle(read_answers("data/study.db"), {"one": "design.json", "three": "three.json"}) == {}
    assert pay("data/answers.csv", study, out="bonuses.csv").state == "nothing due"
    assert "currency is GBP in" in cli("pay", "data/study.db", "--currency", "USD", ok=False).stderr
    assert "only in USD" in cli("pay", "data/study.db", "--platform", "mturk", ok=False).stderr


def test_the_study_file_and_a_bundles_design_share_one_ledger_from_any_folder(cli, monkeypatch):
    pd.DataFrame({"task": [*GOLD, "t"], "text": "x"}).to_csv("items.csv", index=False)
    Path("study.toml").write_text('format = 1\ndesign = "design.json"\nitems = "items.csv"\ngold = "gold.csv"\n')
    cli("build", "study.toml", "--platform", "mturk", "--out", "hit")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    answers = frame(("g0", ANN, GRANITE))
    assert settle(answers, "../hit/design.json", gold="../gold.csv") == {ANN: 8}
    assert settle(answers, "../study.toml", gold=None) == {}


def test_ids_that_the_platform_would_refuse_stay_owed():
    answers = frame(("g0", ANN, GRANITE), ("g0", "=me", GRANITE))
    with pytest.warns(CrowdUIWarning, match="would refuse '=me'"):
        assert settle(answers, platform="prolific") == {ANN: 8}
    with pytest.raises(CrowdUIError, match="assignment id"):
        settle(answers, platform="mturk")
    assert settle(answers) == {"=me": 8}
    assert records("bonuses.csv")[0]["worker"] == "'=me"


def test_runs_at_the_same_time_pay_once():
    def run(number):
        answers = frame(("g0", ANN, GRANITE))
        pay(answers, PAPER, gold=GOLD, out=f"{number}.csv")
        with suppress(CrowdUIError):
            return pay(answers, PAPER, gold=GOLD, mark_paid=True).total_cents
        return 0

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(run, range(6))) == 8


def test_a_ledger_that_another_run_is_making_reads_as_empty():
    with closing(sqlite3.connect("bonuses.ledger")) as other:
        other.execute("BEGIN IMMEDIATE")
        with open_ledger(Path("bonuses.ledger"), write=False) as book:
            assert book.count() == 0


def test_a_ledger_that_is_newer_or_damaged_is_refused():
    answers = frame(("g0", ANN, GRANITE))
    settle(answers)
    with closing(sqlite3.connect("bonuses.ledger")) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(CrowdUIError, match="Upgrade crowdui"):
        settle(answers)
    Path("bonuses.ledger").write_bytes(Path("bonuses.ledger").read_bytes()[:5000].replace(b"SQLite", b"broken"))
    with pytest.raises(CrowdUIError, match="restore it"):
        settle(answers)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "--study, or --design and --gold"),
        (PAY[:2], "no gold"),
        ((*PAY[:4], "--out", "bonuses.ledger"), "would replace"),
        ((*PAY[:4], "--out", "gold.csv"), "would replace"),
        ((*PAY, "--scored-gold", "0"), "at least 1"),
        ((*PAY, "--mark-paid", "--discard"), "not both"),
        (PAY, "Nobody has answered a gold item"),
    ],
)
def test_a_call_that_cannot_be_right_is_refused(cli, options, message):
    frame(("t", ANN, CARPET)).to_csv("a.csv", index=False)
    assert message in cli("pay", "a.csv", *options, ok=False).stderr
    assert not Path("bonuses.csv").exists()


def test_the_same_work_in_a_second_database_is_paid_too_and_a_copy_is_not():
    study = Study.create(PAPER, pd.DataFrame({"task": list(GOLD), "text": list(GOLD)}), GOLD)
    for db in ("trial.db", "study.db"):
        with Store(db, study) as store:
            store.record("ann", "g0", GRANITE)
        assert settle(db, None, gold=None) == {"ann": 8}
    Path("copy.db").write_bytes(Path("study.db").read_bytes())
    assert settle("copy.db", None, gold=None) == {}
    assert settle(read_answers("trial.db")) == {}
