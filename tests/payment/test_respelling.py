"""Nobody is paid again because a spreadsheet has respelt an id."""

from pathlib import Path

import pandas as pd
import pytest
from platform_files import batch_results, hit

from crowdui import CrowdUIError, CrowdUIWarning, optimize, pay

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
DESIGN = optimize({"carpet": 0.8, "granite": 0.2}, noise=0.85, thresholds=[0.8], max_bonus=8)
GRANITE = next(choice.id for choice in DESIGN.choices if choice.label == "granite")
GOLD = {"g0": "granite", "g1": "granite", "c0": "carpet"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def results(worker, assignment, task="g0", name="results.csv"):
    return batch_results(name, [hit(DESIGN, worker, assignment, {task: GRANITE})])


def settle(answers, gold=GOLD, **options):
    if cents := pay(answers, DESIGN, gold=gold, out="bonuses.csv", **options).total_cents:
        pay(answers, DESIGN, gold=gold, mark_paid=True)
    return cents


@pytest.mark.parametrize(
    ("paid", "again"),
    [
        (("Ann@lab.org", "X1"), ("ann@lab.org", "X1")),
        (("007", "X1"), ("7", "X1")),
        (("7", "X1"), ("7.0", "X1")),
        (("007", "X1"), ('="007"', "X1")),
        (("ann", "12345678901234567"), ("ann", "12,345,678,901,234,500")),
        (("ann", "0012"), ("ann", "12")),
        (("ann", "12345678901234567"), ("ann", "1.23457E+16")),
        (("ann", "12345678901234567"), ("ann", "1,23457E+16")),
        (("ann", "12345678901234567"), ("ann", "12345678901234500")),
        (("ann", "12345678901234567"), ("ann", "1.2345678901234568e+16")),
        (("ann", "12345678901234567"), ("ann", "1.2346E+16")),
        (("123456789012345678901e23", "X1"), ("1.23457E+43", "X1")),
    ],
)
def test_a_respelt_id_stops_the_payment(paid, again):
    assert settle(results(*paid)) == 8
    listed = Path("bonuses.csv").read_text()
    for answers in (results(*again), [results(*paid, name="first.csv"), results(*again)]):
        with pytest.raises(CrowdUIError, match="A spreadsheet does this"):
            pay(answers, DESIGN, gold=GOLD, out="bonuses.csv")
    assert Path("bonuses.csv").read_text() == listed
    assert settle(results(*paid)) == 0


def test_two_spellings_are_noticed_before_either_is_paid():
    with pytest.raises(CrowdUIError, match="could be paid twice"):
        settle([results("007", "X1", name="first.csv"), results("7", "X1")])


def test_a_respelt_task_stops_the_payment_or_draws_a_warning():
    assert settle(results("ann", "X1", "007"), {"007": "granite"}) == 8
    with pytest.raises(CrowdUIError, match="The task '7' looks like '007'"):
        settle(results("ann", "X1", "7"), {"7": "granite"})
    answers = pd.DataFrame({"task": ["7", "g0"], "worker": "bob", "label": GRANITE})
    with pytest.warns(CrowdUIWarning, match="the answers have '7', which earns nothing"):
        pay(answers, DESIGN, gold=GOLD | {"007": "granite"})


def test_new_work_is_paid_though_its_ids_are_near_others():
    assert settle(results("007", "12345678901234567")) == 8
    assert settle(results("007", "12345678901234569")) == 8
    assert settle(results("7", "X2")) == 8


def test_workers_who_really_are_distinct_can_be_named(cli):
    DESIGN.save("design.json")
    pd.DataFrame(GOLD.items(), columns=["task", "label"]).to_csv("gold.csv", index=False)
    command = ("pay", "a.csv", "--design", "design.json", "--gold", "gold.csv", "--out", "bonuses.csv")
    assert settle(pd.DataFrame({"task": ["g0"], "worker": "Ann", "label": GRANITE})) == 8
    Path("a.csv").write_text(f"task,worker,label\ng0,ann,{GRANITE}\n")
    assert "--distinct: 'ann'" in cli(*command, ok=False).stderr
    assert "8¢ (USD) to 1 of 1" in cli(*command, "--distinct", "ann").stdout
