"""`crowdui aggregate`, on files, on studies with several arms, and on real crowds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from crowd_frames import coin, crowd, frame
from server_studies import design, known, study

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, aggregate
from crowdui.aggregation.methods import registry as methods
from crowdui.base import arrays
from crowdui.cli.aggregate import METHODS
from crowdui.store.store import Store, save_correction

PRIOR = {"carpet": 0.8, "granite": 0.2}


def test_the_command_offers_the_librarys_methods():
    assert ("auto", *methods.METHODS) == METHODS


def test_it_writes_labels_and_workers_and_scores_them(cli, monkeypatch):
    answers, truth = crowd([coin(0.8)] * 8, tasks=50)
    answers.to_csv("answers.csv", index=False)
    answers.sample(frac=1, random_state=0).to_csv("shuffled.csv", index=False, sep=";")
    truth.rename_axis("task").rename("label").to_csv("truth.csv")
    said = cli("aggregate", "answers.csv", "--truth", "truth.csv", "--out", "labels.csv", "--workers-out", "w.csv")
    expected = aggregate(answers)
    pd.testing.assert_frame_equal(pd.read_csv("labels.csv"), expected.labels)
    assert pd.read_csv("w.csv")["accuracy"].tolist() == pytest.approx(expected.workers["accuracy"].tolist())
    for words in (
        f"accuracy {expected.score(truth).accuracy:.2%}",
        "Method: skill. ",
        "recall    precision",
        "Agreement",
    ):
        assert words in said.stdout

    monkeypatch.setattr(arrays, "CHUNK_CELLS", 400)
    piped = cli("aggregate", "shuffled.csv")
    assert piped.stdout == Path("labels.csv").read_text()
    assert "Method: skill" in piped.stderr


def test_order_costs_and_column_names_reach_the_library(cli):
    frame(t1="ok ok bad").rename(columns={"worker": "who"}).to_csv("a.csv", index=False)
    options = ("--worker-column", "who", "--method", "majority", "--order", "ok,bad", "--costs", "bad:ok=3")
    assert cli("aggregate", "a.csv", *options).stdout.startswith("task,label,confidence,p_ok,p_bad\nt1,bad,0.333")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--out", "a.csv"), "would replace"),
        (("--truth", "missing.csv", "--out", "labels.csv"), "missing.csv"),
        (("--costs", "z=2", "--out", "labels.csv"), "not a label"),
        (("--arm", "b", "--out", "labels.csv"), "no arm column"),
    ],
)
def test_a_refusal_writes_nothing(cli, options, message):
    frame(t1="a b").to_csv("a.csv", index=False)
    assert message in cli("aggregate", "a.csv", *options, ok=False).stderr
    assert [path.name for path in Path().iterdir()] == ["a.csv"]


@pytest.fixture(scope="module")
def pilot():
    """Two arms on the same items. The second lists its labels the other way round."""
    designs = {
        "cut": crowdui.optimize(PRIOR, noise=0.7, workers=3),
        "slider": crowdui.optimize(dict(reversed(PRIOR.items())), noise=0.7, workers=3, family="full"),
    }
    _, truth = crowdui.simulate(designs["cut"], items=200)
    parts = {arm: crowdui.simulate(one, items=truth, seed=len(arm))[0].assign(arm=arm) for arm, one in designs.items()}
    return designs, pd.concat(part.assign(worker=arm + part["worker"]) for arm, part in parts.items()), truth


def test_arms_add_their_evidence_and_count_the_prior_once(pilot):
    designs, answers, _ = pilot
    answers = answers[(answers["arm"] == "cut") | (answers["task"] != "t001")]
    pooled = aggregate(answers, designs, method="map")
    cut, slider = (aggregate(answers, designs, method="map", arm=arm).posterior for arm in designs)
    product = cut * (slider / pd.Series(PRIOR)).reindex(cut.index).fillna(1)
    pd.testing.assert_frame_equal(pooled.posterior, product.div(product.sum(axis=1), axis=0))
    assert pooled.workers.groupby("arm")["answers"].sum().to_dict() == {"cut": 600, "slider": 597}


def test_auto_picks_for_each_arm(pilot):
    designs, answers, truth = pilot
    result = aggregate(answers, designs)
    assert result.method == "skill+full"
    assert result.score(truth).log_loss < min(aggregate(answers, designs, arm=a).score(truth).log_loss for a in designs)
    with pytest.raises(CrowdUIError, match="The arms are 'cut', 'slider'"):
        aggregate(answers, designs, arm="control")


def test_a_forgotten_design_draws_a_warning(pilot):
    answers = pilot[1]
    with pytest.warns(CrowdUIWarning, match="choices are taken for labels"):
        aggregate(answers.loc[answers["arm"] == "cut", ["task", "worker", "label", "design"]])


def test_real_crowds_meet_the_targets(data):
    peers = pd.read_csv(data / "crowd" / "peers.csv").query("method == 'MajorityVote'").set_index("set")["accuracy"]
    scores = []
    for name, voted in peers.items():
        answers, truth = data / "crowd" / name / "labels.csv", pd.read_csv(data / "crowd" / name / "truth.csv")
        shares = aggregate(answers, method="majority").posterior.loc[truth["task"]].to_numpy()
        tied = shares == shares.max(axis=1, keepdims=True)
        assert (tied[np.arange(len(truth)), truth["label"]] / tied.sum(axis=1)).mean() == pytest.approx(voted, abs=1e-4)
        scores.append(aggregate(answers).score(truth))
        assert scores[-1].accuracy > voted - 0.04, name
    assert np.mean([score.accuracy for score in scores]) >= 0.845
    assert np.mean([score.log_loss for score in scores]) <= 0.5


@pytest.mark.parametrize(("method", "target"), [("auto", 0.36), ("ordinal", 0.45)])
def test_real_ratings_meet_the_targets(data, method, target):
    folders = {data / "crowd" / "web": 5, data / "crowd" / "emotion": 4}
    results = {path: aggregate(path / "labels.csv", method=method, order=range(n)) for path, n in folders.items()}
    assert np.mean([one.score(path / "truth.csv").mean_absolute_error for path, one in results.items()]) < target


def test_real_probabilities_meet_the_target(data):
    answers, truth = (pd.read_csv(data / "crowd" / "science" / name) for name in ("labels.csv", "truth.csv"))
    results = [aggregate(answers, gold=truth.sample(100, random_state=seed)) for seed in range(3)]
    assert np.mean([result.score(truth).accuracy for result in results]) >= 0.84


def test_a_database_brings_its_design_its_gold_and_its_corrections(cli):
    ours = study(3, arms={"a": design("plain"), "b": design("full")}, gold=known("g", 1, 1))
    with Store("study.db", ours) as store:
        store.join("ann", arm="a")
        store.join("bob", arm="b")
        for task in ("t0", "t1", "g1"):
            store.record("ann", task, "carpet")
            store.record("bob", task, [90, 10])
    save_correction("study.db", "t1", "granite")
    assert "Method: map+full" in cli("aggregate", "study.db", "--out", "labels.csv").stdout
    labels = pd.read_csv("labels.csv", index_col="task")
    assert labels["label"].to_dict() == {"g1": "granite", "t0": "carpet", "t1": "granite"}
    assert 0.9 < labels["confidence"]["t0"] < 1

    from_study = aggregate(crowdui.read_answers("study.db"), ours)
    assert from_study.gold == {"g1": "granite"}


@pytest.mark.parametrize("command", ["aggregate", "ingest"])
@pytest.mark.parametrize("name", ["gold.csv", "items.csv", "design.json"])
def test_no_file_of_a_study_is_replaced(cli, command, name):
    crowdui.optimize(PRIOR, family="plain").save("design.json")
    Path("items.csv").write_text("task,text\n1,a\n2,b\n3,c\n")
    Path("gold.csv").write_text("task,label\n1,carpet\n2,granite\n")
    Path("study.toml").write_text('format = 1\ndesign = "design.json"\nitems = "items.csv"\ngold = "gold.csv"\n')
    Path("answers.csv").write_text("task,worker,label\n3,ann,carpet\n3,bob,granite\n")
    before = Path(name).read_bytes()
    assert "would replace" in cli(command, "answers.csv", "--study", "study.toml", "--out", name, ok=False).output
    assert Path(name).read_bytes() == before


def test_one_arm_needs_only_its_own_design():
    arms = {"plain": crowdui.optimize(PRIOR, family="plain"), "slider": crowdui.optimize(PRIOR, family="full")}
    answers, _ = crowdui.simulate_pilot(arms, items=20, workers=4)
    for name, one in arms.items():
        alone, together = (aggregate(answers, given, arm=name).labels for given in (one, arms))
        pd.testing.assert_frame_equal(alone, together)
    with pytest.raises(CrowdUIError, match="another design"):
        aggregate(answers, arms["plain"], arm="slider")


def test_text_is_not_written_under_a_workbooks_name(cli):
    Path("answers.csv").write_text("task,worker,label\n3,ann,carpet\n3,bob,granite\n")
    assert ".csv" in cli("aggregate", "answers.csv", "--out", "a.csv", "--workers-out", "b.XLSX", ok=False).output
    assert [path.name for path in Path().iterdir()] == ["answers.csv"]


def test_another_file_is_not_taken_for_a_broken_design(cli):
    Path("answers.csv").write_text("task,worker,label\n3,ann,carpet\n")
    Path("study.toml").write_text("format = 1\n")
    assert "is not a design" in cli("aggregate", "answers.csv", "--design", "answers.csv", ok=False).output
    assert "study.toml: Give either" in cli("aggregate", "answers.csv", "--design", "study.toml", ok=False).output
