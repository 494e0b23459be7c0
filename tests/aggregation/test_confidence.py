"""No false confidence: guesses, weak crowds and ties."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from crowd_frames import coin, crowd, frame

import crowdui
from crowdui import CrowdUIWarning, aggregate
from crowdui.cli import main

GUESSES = "little more than guesses"
QUIET = pytest.mark.filterwarnings("error::crowdui.CrowdUIWarning")


def strangers(answers):
    """The same answers, each from a worker who gives no other."""
    return answers.assign(worker=np.arange(len(answers)))


@pytest.mark.parametrize("hire", [strangers, pd.DataFrame.copy])
@pytest.mark.parametrize(("labels", "each", "tasks"), [(2, 2, 500), (2, 5, 40), (2, 5, 1000), (2, 9, 300), (4, 3, 300)])
def test_guesses_get_a_warning_and_a_confidence_near_chance(labels, each, tasks, hire):
    answers, _ = crowd([coin(1 / labels, labels)] * 20, tasks=tasks, each=each)
    with pytest.warns(CrowdUIWarning, match=GUESSES):
        assert aggregate(hire(answers)).labels["confidence"].mean() < 1 / labels + 0.09


def test_guesses_are_noticed_with_habits_an_order_or_only_gold_to_check_them():
    habits, _ = crowd([[[share, 1 - share]] * 2 for share in np.linspace(0.2, 0.8, 20)])
    ratings, _ = crowd([coin(0.2, 5)] * 10, tasks=200)
    single, truth = crowd([coin(0.5)] * 10, each=1)
    for answers, options in ((habits, {}), (ratings, {"order": range(5)}), (single, {"gold": truth[:100]})):
        with pytest.warns(CrowdUIWarning, match=GUESSES):
            result = aggregate(answers, **options)
        assert result.labels["confidence"][100:].mean() < 1 / result.posterior.shape[1] + 0.09


def test_guesses_overrule_a_design_in_auto_and_map_only_warns():
    design = crowdui.optimize(["0", "1"], worker_accuracy=0.8, family="plain")
    answers = strangers(crowd([coin(0.5)] * 10, tasks=35)[0])
    with pytest.warns(CrowdUIWarning, match="lowered toward chance"):
        assert aggregate(answers, design).labels["confidence"].mean() < 0.65
    with pytest.warns(CrowdUIWarning, match="map is too high"):
        assert aggregate(answers, design, method="map").labels["confidence"].mean() > 0.75


@QUIET
def test_two_experts_among_guessers_are_found():
    answers, truth = crowd([coin(0.9)] * 2 + [coin(0.5)] * 8, tasks=400, each=10, seed=1)
    assert aggregate(answers).score(truth).accuracy > 0.85


@QUIET
def test_few_answers_or_a_very_rare_label_are_not_called_guesses():
    assert aggregate(frame(t1="a a b", t2="b b a", t3="a b a")).labels["label"].tolist() == ["a", "b", "a"]
    answers, _ = crowd([coin(0.95)] * 10, tasks=100, each=3, prior=[0.995, 0.005])
    assert aggregate(answers).labels["confidence"].mean() > 0.95


@pytest.mark.filterwarnings(f"ignore:.*{GUESSES}")
@pytest.mark.parametrize("hire", [strangers, pd.DataFrame.copy])
@pytest.mark.parametrize(
    ("prior", "right", "each", "tasks"),
    [
        ([0.8, 0.2], 0.6, 2, 1000),
        ([0.8, 0.2], 0.6, 5, 1000),
        ([0.8, 0.2], 0.6, 9, 1000),
        ([0.8, 0.2], 0.7, 5, 100),
        ([0.6, 0.3, 0.1], 0.45, 5, 1000),
    ],
)
def test_a_weak_crowd_is_not_overstated_and_does_as_well_as_the_common_label(prior, right, each, tasks, hire):
    draws = [crowd([coin(right, len(prior))] * 30, tasks=tasks, each=each, prior=prior, seed=seed) for seed in range(4)]
    results = [(aggregate(hire(answers)), truth) for answers, truth in draws]
    accuracy = np.mean([result.score(truth).accuracy for result, truth in results])
    confidence = np.mean([result.labels["confidence"].mean() for result, _ in results])
    assert accuracy - 0.2 < confidence < accuracy + 0.02
    assert accuracy > max(prior) - 0.06


@pytest.mark.filterwarnings("ignore:.*fewer than three")
def test_ties_are_counted_but_not_on_gold():
    answers = frame(t1="a b", t2="b a", t3="a a", t4="a b")
    with pytest.warns(CrowdUIWarning, match="Tied: 2 of 4 tasks. A tie goes to the commoner"):
        aggregate(answers, method="majority", gold={"t4": "b"})
    with pytest.warns(CrowdUIWarning, match="Tied: 3 of 4 tasks. A tie goes to the higher level"):
        aggregate(answers, method="olympic", order="a,b")


@QUIET
def test_costs_settle_a_tied_vote():
    assert aggregate(frame(t1="a b"), method="majority", costs={"b": 2}).labels["label"].tolist() == ["b"]


def test_the_command_counts_ties_on_stderr(tmp_path):
    frame(t1="a b", t2="a a").to_csv(tmp_path / "answers.csv", index=False)
    run = CliRunner().invoke(main, ["aggregate", str(tmp_path / "answers.csv"), "--method", "majority"])
    assert "Tied: 1 of 2 tasks" in run.stderr
    assert "Tied" not in run.stdout
