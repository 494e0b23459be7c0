"""Several questions and tags, from simulated answers to labels, audits, fits and the next batch."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from page_studies import pair_study, tags_study

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, Study
from crowdui.store.store import Store

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")


@pytest.fixture(scope="module", params=[pair_study, tags_study], ids=["pair and rating", "tags"])
def world(request, tmp_path_factory):
    study = Study.load(request.param(tmp_path_factory.mktemp("study"))[0])
    return study, *crowdui.simulate(study, items=120, workers=3, seed=1)


def own(table, name):
    return table[table["question"] == name].drop(columns="question").reset_index(drop=True)


def as_columns(truth, tags):
    """A row for each task, with a column for each question or one that lists the tags."""
    wide = truth.pivot(index="task", columns="question", values="label")
    if tags:
        wide = wide.apply(lambda row: "|".join(row.index[row == "yes"]) or "none", axis=1).rename("tags")
    return wide.reset_index()


def test_each_question_is_labelled_as_it_would_be_alone_with_its_own_gold(world):
    study, answers, truth = world
    gold = truth[truth["task"] < "t021"]
    result = crowdui.aggregate(answers, study, gold=gold)
    assert list(result.questions) == list(study.questions)
    for name, part in study.questions.items():
        alone = crowdui.aggregate(own(answers, name), part.design, gold=own(gold, name)).labels
        pd.testing.assert_frame_equal(own(result.labels, name)[alone.columns], alone)
    for form in (as_columns(gold, tags=False), as_columns(gold, tags="dog" in study.questions)):
        pd.testing.assert_frame_equal(crowdui.aggregate(answers, study, gold=form).labels, result.labels)


def test_the_table_by_item_holds_the_same_labels(world):
    study, answers, _ = world
    result = crowdui.aggregate(answers, study)
    expected = as_columns(result.labels, tags="dog" in study.questions)
    for name in expected:
        found, wanted = (table[name].str.split("|").map(set).tolist() for table in (result.by_item, expected))
        assert found == wanted


def test_a_warning_about_every_question_is_given_once(world):
    study, answers, _ = world
    with pytest.warns(CrowdUIWarning) as caught:
        crowdui.aggregate(answers, study)
    (message,) = (str(one.message) for one in caught if "No gold task" in str(one.message))
    assert all(repr(name) in message for name in study.questions)


def test_what_is_for_one_question_names_the_way_to_it(world):
    study, answers, truth = world
    with pytest.raises(CrowdUIError, match=r"questions\['\w+'\]\.score"):
        crowdui.aggregate(answers, study).score(truth)


def test_an_audit_of_every_item_gives_each_questions_true_shares(world, cli):
    study, answers, truth = world
    answers.to_csv("answers.csv", index=False)
    cli("audit", "answers.csv", "--study", study.path, "--size", 120)
    sheet = pd.read_csv("audit.csv")[["task", "weight"]]
    sheet.merge(as_columns(truth, tags="dog" in study.questions)).to_csv("audit.csv", index=False)
    cli("shares", "answers.csv", "--study", study.path, "--audit", "audit.csv", "--out", "shares.csv")
    shares = pd.read_csv("shares.csv", dtype={"label": str}).set_index(["question", "label"])["share"]
    true = truth.groupby("question")["label"].value_counts(normalize=True)
    assert shares.to_dict() == pytest.approx(true.to_dict(), abs=1e-6)


def test_an_item_is_settled_when_all_its_questions_are(world):
    study, answers, _ = world
    designs = {name: part.design for name, part in study.questions.items()}
    batch = crowdui.next_batch(answers, designs, stop_at=0.8)
    each = [crowdui.next_batch(own(answers, name), design, stop_at=0.8) for name, design in designs.items()]
    wanted = {task for one in each for task in one.items["task"]}
    assert set(batch.items["task"]) == wanted and max(map(len, each)) < len(wanted) < 120
    assert (batch.settled, batch.spent) == (120 - len(wanted), 360)
    assert list(batch.unsettled.values()) == list(map(len, each))


def test_a_study_is_simulated_on_its_own_items_and_its_gold_keeps_its_labels(world):
    study = world[0]
    answers, truth = crowdui.simulate(study)
    assert set(answers["task"]) == set(study.items.tasks)
    for name, part in study.questions.items():
        assert dict(part.gold).items() <= dict(own(truth, name).to_numpy()).items()


def test_a_database_needs_no_options_and_its_batch_asks_the_whole_screen(world, tmp_path):
    study = world[0]
    answers = crowdui.simulate(study, workers=2)[0]
    with Store(tmp_path / "study.db", study) as store:
        for (task, worker), screen in answers.groupby(["task", "worker"]):
            store.record(worker, task, dict(zip(screen["question"], screen["label"], strict=True)))
    stored, simulated = crowdui.aggregate(tmp_path / "study.db"), crowdui.aggregate(answers, study)
    assert np.allclose(stored.labels["confidence"], simulated.labels["confidence"])
    batch = crowdui.next_batch(tmp_path / "study.db", study, stop_at=0.999, max_per_item=5)
    saved = Study.load(batch.save(tmp_path / "batch"))
    assert list(saved.questions) == list(study.questions) and saved.pair == study.pair
    assert set(saved.work()) == set(study.work())


@pytest.mark.slow
def test_each_question_is_fitted_and_a_pairs_next_design_is_a_pair(cli):
    study = pair_study(Path.cwd())[0]
    cli("simulate", study, "--items", 80, "--workers", 3, "--out", "answers.csv")
    cli("fit", "answers.csv", "--study", study, "--out", "next")
    better, clear = (crowdui.Design.load(f"next/{name}.json") for name in ("better", "clear"))
    assert better.pair == ("A", "B") and better.prior[0] == better.prior[1]
    assert clear.ordered and not clear.pair
