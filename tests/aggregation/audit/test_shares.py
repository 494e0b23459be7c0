"""Shares from an audit, on a simulated crowd that leans to one label."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from crowd_frames import coin, crowd

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning

pytestmark = pytest.mark.filterwarnings("error::crowdui.CrowdUIWarning")
TASKS = 2000
TRUTH = pd.Series(np.random.default_rng(5).permutation(TASKS) < 400).map({True: "toxic", False: "ok"})


@pytest.fixture(scope="module")
def answers():
    """A fifth are toxic, and an eighth of the others look toxic to everyone."""
    rng = np.random.default_rng(1)
    looks = np.repeat((TRUTH == "toxic") | (TRUTH.index % 8 == 0), 3)
    said = np.where(looks ^ (rng.random(3 * TASKS) < 0.1), "toxic", "ok")
    return pd.DataFrame({"task": looks.index, "worker": np.arange(3 * TASKS) % 17, "label": said})


@pytest.fixture(scope="module")
def items():
    source = np.where(TRUTH.index % 20 == 3, "mail", "web")
    return pd.DataFrame({"task": TRUTH.index, "text": [f"post {at}" for at in TRUTH.index], "source": source})


@pytest.fixture(scope="module")
def result(answers, items):
    return crowdui.aggregate(answers, items=items)


def filled(sheet):
    return sheet.assign(label=sheet["task"].map(TRUTH))


def toxic(result, audit):
    return result.shares(audit).set_index("label").loc["toxic"]


def test_with_no_audit_the_shares_are_called_uncorrected_and_have_no_interval(result):
    with pytest.warns(CrowdUIWarning, match="uncorrected"):
        shares = result.shares()
    assert shares["share"][1] == (result.labels["label"] == "toxic").mean() > 0.28
    assert shares[["low", "high"]].isna().all(axis=None)
    assert "uncorrected share" in result.summary() and "uncorrected share" in result._repr_html_()


def test_audits_undo_the_crowds_bias_and_draw_no_false_warning(result):
    even = pd.DataFrame([toxic(result, TRUTH.sample(100, random_state=seed)) for seed in range(30)])
    picked = pd.DataFrame([toxic(result, filled(result.pick_audit(100, seed=seed))) for seed in range(30)])
    for found in (even, picked):
        assert found["share"].mean() == pytest.approx(0.2, abs=0.015)
        assert ((found["low"] <= 0.2) & (found["high"] >= 0.2)).sum() >= 27
        assert (found["high"] - found["low"]).mean() < 0.8 * 2 * 1.96 * 0.04


def test_a_whole_audit_gives_the_exact_shares_accuracy_and_recall(result, items):
    found, scores = result.check_audit(TRUTH, by="source"), result.score(TRUTH)
    exact = pd.crosstab(items["source"], TRUTH, normalize="index").to_numpy().ravel()
    assert list(found.shares) == ["source", "label", "share", "low", "high"]
    for name in ("share", "low", "high"):
        assert found.shares[name].to_numpy() == pytest.approx(exact)
    assert found.accuracy == pytest.approx([scores.accuracy] * 3)
    for name in ("recall", "recall_low", "recall_high", "precision", "precision_low", "precision_high"):
        assert found.by_label[name].to_numpy() == pytest.approx(scores.by_label[name.split("_")[0]].to_numpy())


def test_the_weights_undo_the_picking_in_the_first_rows_too(result):
    unsure = result.labels.set_index("task")["confidence"].rank(method="first") <= 400
    sheets = [result.pick_audit(300, seed=seed) for seed in range(40)]
    assert np.mean([unsure[sheet["task"]].mean() for sheet in sheets]) > 0.25
    for rows in (300, 100):
        weighted = [np.average(unsure[sheet["task"][:rows]], weights=sheet["weight"][:rows]) for sheet in sheets]
        assert np.mean(weighted) == pytest.approx(0.2, abs=0.012)
    assert sheets[0]["weight"].sum() == pytest.approx(TASKS)


def test_a_larger_audit_starts_with_the_smaller_and_reaches_the_margin_foretold(result):
    first = filled(result.pick_audit(100))
    size = result.check_audit(first).size_for(0.025)
    sheet = result.pick_audit(size, audit=first)
    assert sheet["label"][:100].tolist() == first["label"].tolist() and sheet["label"][100:].isna().all()
    assert toxic(result, sheet).to_numpy() == pytest.approx(toxic(result, first).to_numpy(), abs=1e-5)
    found = toxic(result, filled(sheet))
    assert (found["high"] - found["low"]) / 2 == pytest.approx(0.025, rel=0.25)


def test_the_default_samples_weights_are_restored_if_they_were_lost(result):
    sheet = filled(result.pick_audit(100))
    pd.testing.assert_frame_equal(result.shares(sheet.set_index("task")["label"]), result.shares(sheet))


def test_picking_by_group_reaches_a_small_one(result):
    sheet = filled(result.pick_audit(100, by="source"))
    assert 35 < (sheet["source"] == "mail").sum() < 65
    mail = result.shares(sheet, by="source").query("source == 'mail' and label == 'toxic'").iloc[0]
    assert mail["low"] < (TRUTH[3::20] == "toxic").mean() < mail["high"] < mail["low"] + 0.2


def test_a_group_that_the_audit_missed_has_an_interval_that_says_nothing(result):
    audit = TRUTH[TRUTH.index % 20 != 3].sample(30, random_state=0)
    with pytest.warns(CrowdUIWarning, match="no task whose source is 'mail'"):
        shares = result.shares(audit, by="source")
    assert shares.loc[shares["source"] == "mail", ["low", "high"]].to_numpy().tolist() == [[0, 1], [0, 1]]


@pytest.mark.parametrize("only_mistakes", [False, True])
def test_an_audit_that_is_also_gold_does_not_flatter_the_labels(answers, result, only_mistakes):
    audit = TRUTH.sample(100, random_state=2)
    wrong = audit != result.labels.set_index("task")["label"][audit.index]
    earlier = TRUTH.sample(150, random_state=3)
    told = crowdui.aggregate(answers, gold={**earlier, **audit[wrong]} if only_mistakes else audit)
    found = pickle.loads(pickle.dumps(told)).check_audit(audit)
    assert found.accuracy.value == pytest.approx(1 - wrong.mean(), abs=0.03)
    assert found.shares.iloc[1, 1:].tolist() == pytest.approx(toxic(result, audit).tolist(), abs=0.015)


def test_with_every_task_gold_there_is_nothing_to_pick(answers):
    result = crowdui.aggregate(answers, gold=TRUTH)
    with pytest.raises(CrowdUIError, match="nothing to audit"):
        result.pick_audit()
    assert toxic(result, TRUTH).tolist() == pytest.approx([0.2] * 3)


def test_gold_that_was_not_picked_at_random_is_counted_as_known_and_never_picked(answers):
    gold = TRUTH[TRUTH == "toxic"][:300]
    result = crowdui.aggregate(answers, gold=gold)
    assert not result.pick_audit(500)["task"].isin(gold.index).any()
    assert toxic(result, TRUTH.drop(gold.index)).tolist() == pytest.approx([0.2] * 3)
    even = [toxic(result, TRUTH.sample(200, random_state=seed))["share"] for seed in range(10)]
    assert np.mean(even) == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    ("tasks", "words"),
    [
        (lambda labels: labels.nsmallest(100, "confidence"), "not look like a random sample"),
        (lambda labels: labels.groupby("label").sample(60, random_state=0), "tasks labelled '.*' are 50% of it"),
        (lambda labels: labels.head(100), "neighbouring tasks"),
    ],
)
def test_an_audit_that_is_plainly_not_random_draws_a_warning(result, tasks, words):
    with pytest.warns(CrowdUIWarning, match=words):
        result.shares(TRUTH[tasks(result.labels)["task"]])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda sheet: sheet.assign(label=sheet["label"].mask(sheet.index == 4)), "row 5: no label, in 1 row above"),
        (lambda sheet: sheet.assign(weight=sheet["weight"] / 2), "add up to 1,000 tasks, but there are 2,000"),
        (lambda sheet: sheet.assign(task=sheet["task"].mask(sheet.index == 2, -7)), "row 3: left out 1 audited task"),
    ],
)
def test_a_doubtful_sheet_draws_a_warning(result, change, words):
    with pytest.warns(CrowdUIWarning, match=words):
        result.shares(change(filled(result.pick_audit(100, seed=1))))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda sheet: sheet.drop(columns="label"), "no column 'label'"),
        (lambda sheet: sheet[:0], "has no rows"),
        (lambda sheet: sheet.assign(label=""), "has no labels"),
        (lambda sheet: sheet.assign(label="yes"), "row 1: 'yes' is not a label"),
        (lambda sheet: sheet.assign(task="x" + sheet["task"].astype(str)), "Check its task ids"),
        (lambda sheet: sheet.assign(weight=sheet["weight"].mask(sheet.index == 1)), "row 2: the weight must be"),
        (lambda sheet: pd.concat([sheet, sheet[:1].assign(weight=3)]), "row 21: .* with another weight"),
        (lambda sheet: sheet.assign(truth=sheet["label"], label="ok"), "both 'label' and 'truth'"),
    ],
)
def test_a_sheet_that_cannot_be_used_is_refused(result, change, words):
    with pytest.raises(CrowdUIError, match=words):
        result.shares(change(filled(result.pick_audit(20))))


def test_the_labels_cannot_audit_themselves(result):
    with pytest.raises(CrowdUIError, match="the aggregated labels themselves"):
        result.shares(result.labels.sample(100, random_state=0))


def test_a_true_label_that_no_worker_gave_gets_a_share(result):
    audit = TRUTH.mask(TRUTH.index % 10 == 1, "spam").sample(200, random_state=0)
    with pytest.warns(CrowdUIWarning, match="the audit has 'spam'"):
        found = result.check_audit(audit)
    spam = found.shares.set_index("label").loc["spam"]
    assert spam["low"] < 0.1 < spam["high"] and found.shares["share"].sum() == pytest.approx(1)
    assert found.by_label["recall"][2] == 0 and "nan" not in found.summary()


def test_labels_that_came_as_numbers_go_back_as_numbers():
    answers, truth = crowd([coin(0.8, 3)] * 7)
    shares = crowdui.aggregate(answers).shares(truth.sample(80, random_state=0).astype(float))
    assert shares["label"].tolist() == [0, 1, 2] and shares["share"].sum() == pytest.approx(1)


def test_from_the_answers_through_a_spreadsheet_to_the_shares(cli, answers, items):
    for name, table in {"answers.csv": answers, "items.csv": items.assign(guess="ok")}.items():
        table.assign(task=table["task"].map("{:05}".format)).to_csv(name, index=False)
    assert "leaves out the items' 'guess'" in cli("audit", "answers.csv", "--items", "items.csv").stderr
    sheet = pd.read_csv("audit.csv")  # which drops the ids' zeros, as a spreadsheet does
    assert list(sheet) == ["task", "weight", "label", "text", "source"] and sheet["label"].isna().all()
    filled(sheet).to_csv("audit.csv", sep=";", decimal=",", index=False)
    assert "may hold an auditor's work" in cli("audit", "answers.csv", ok=False).stderr

    run = cli("shares", "answers.csv", "--audit", "audit.csv", "--margin", "2%", "--out", "shares.parquet")
    result = crowdui.aggregate("answers.csv")
    picked = result.pick_audit()
    expected = result.check_audit(picked.assign(label=picked["task"].astype(int).map(TRUTH)))
    pd.testing.assert_frame_equal(pd.read_parquet("shares.parquet"), expected.shares)
    assert "Warning" not in run.stderr and f"audit about {expected.size_for(0.02)} tasks" in run.stdout

    assert "uncorrected" in cli("shares", "answers.csv").stdout
    assert (
        "would replace" in cli("shares", "answers.csv", "--audit", "audit.csv", "--out", "audit.csv", ok=False).stderr
    )
    cli("aggregate", "answers.csv", "--out", "labels.csv")
    assert "Give the answers" in cli("shares", "labels.csv", "--audit", "audit.csv", "--out", "no.csv", ok=False).stderr
    assert not Path("no.csv").exists()
