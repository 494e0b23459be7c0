"""Models' predictions beside people's answers. All the answers here are simulated."""

import numpy as np
import pandas as pd
import pytest
from model_worlds import World
from scipy.optimize import approx_fprime
from scipy.special import expit, logit

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, aggregate
from crowdui.aggregation.claims import Claims
from crowdui.aggregation.methods.with_models.likelihood import GOLD_WEIGHT, Training
from crowdui.aggregation.methods.with_models.stack import Stack

pytestmark = pytest.mark.filterwarnings("ignore:Tied")


@pytest.fixture(scope="module")
def world():
    return World()


@pytest.fixture(scope="module")
def answers(world):
    return world.answers()


def test_the_likelihood_is_the_sum_over_each_tasks_labels_and_its_gradient_is_right():
    rng = np.random.default_rng(0)
    models = [
        Claims(form, form, rng.normal(size=(12, 3)), rng.random(12) < 0.8) for form in ("probabilities", "labels")
    ]
    stack, gold = Stack(models, np.arange(3), np.full(3, 1 / 3)), np.array([0, 2, 1, *[-1] * 9])
    training = Training(stack, stack.views(np.arange(12)), gold, np.array([0, 0.5, -1]))
    weights, evidence = rng.normal(size=stack.size), rng.normal(size=(12, 3))
    expected = weights @ weights / 2
    for logits, told, known in zip(stack.logits_of(weights, np.arange(12)), evidence, gold, strict=True):
        odds = np.exp(logits + training.enrichment * (known >= 0))
        joint = odds / odds.sum() * np.exp(told)
        expected -= np.log(joint.sum()) if known < 0 else GOLD_WEIGHT**0.75 * np.log(joint[known])
    value, gradient, _ = training._loss(weights, evidence)
    assert value == pytest.approx(expected)
    assert gradient == pytest.approx(approx_fprime(weights, lambda at: training._loss(at, evidence)[0]), abs=1e-4)


@pytest.mark.parametrize("gold", [True, False])
def test_together_they_come_near_the_exact_posterior(world, answers, gold):
    exact = world.logits + logit(0.85) * np.where(answers["label"] == "toxic", 1, -1)
    best = world.error(world.said.assign(label=np.where(exact > 0, "toxic", "ok")))
    labels = aggregate(answers, gold=world.gold if gold else None, models=world.scores).labels
    assert world.error(labels) < best + 0.015 < min(world.error(answers), world.error(world.said)) - 0.02
    assert np.abs(labels["p_toxic"] - expit(exact))[100:].mean() < 0.07


@pytest.mark.parametrize("gold", [True, False])
@pytest.mark.parametrize("each", [1, 3])
def test_a_useless_model_does_no_harm(world, each, gold):
    answers, known = world.answers(each), world.gold if gold else None
    useless = world.scores.assign(p_toxic=world.rng.permutation(world.scores["p_toxic"]))
    alone, both = (aggregate(answers, gold=known, models=models).labels for models in (None, useless))
    assert world.error(both) <= world.error(alone) + 0.003


def test_a_model_may_be_reversed_rescaled_or_repeated(world, answers):
    def error(models):
        return world.error(aggregate(answers, models=models).labels)

    usual = error(world.scores)
    assert error(world.scores.assign(p_toxic=1 - world.scores["p_toxic"])) == pytest.approx(usual, abs=0.015)
    assert error(world.scores.assign(p_toxic=40 * world.logits + 7)) == pytest.approx(usual, abs=0.01)
    assert error(pd.concat([world.scores.assign(model=name) for name in "abcdef"])) == usual


def test_six_models_that_share_their_mistakes_do_not_outvote_a_person():
    world = World(skill=0.8)
    copies = [world.said.assign(model=n, label=np.where(world.logits > n / 20, "toxic", "ok")) for n in range(6)]
    answers = world.answers(accuracy=0.9)
    assert world.error(aggregate(answers, models=pd.concat(copies)).labels) <= world.error(answers) + 0.003


def test_every_item_gets_a_label_and_says_what_it_rests_on(world, answers):
    result = aggregate(answers[50:1000], gold=world.gold, models=world.scores[:500].merge(world.scores[1200:], "outer"))
    labels = result.labels.set_index("task")
    assert labels["basis"].value_counts().to_dict() == {
        "models": 800,
        "people": 500,
        "people and models": 400,
        "gold": 100,
    }
    assert labels.loc[["t10", "t60", "t1500"], "answers"].tolist() == [0, 1, 0]
    assert world.error(result.labels[result.labels["basis"] == "models"]) < world.error(world.said) + 0.03
    assert "The labels rest on models (800), people (500)" in result.summary()
    assert "basis" not in aggregate(answers).labels


def test_the_order_of_the_rows_does_not_matter(world, answers):
    shuffled = aggregate(answers.sample(frac=1, random_state=0), models=world.scores.sample(frac=1, random_state=1))
    assert shuffled.posterior.to_numpy() == pytest.approx(aggregate(answers, models=world.scores).posterior, abs=1e-4)


@pytest.mark.parametrize("options", [{"family": "plain"}, {"choices": 4}, {"family": "full"}])
def test_models_help_under_any_design(world, options):
    design = crowdui.optimize({"ok": 0.7, "toxic": 0.3}, worker_accuracy=0.8, **options)
    answers, _ = crowdui.simulate(design, items=world.truth.to_dict(), workers=1)
    alone, both = (aggregate(answers, design, gold=world.gold, models=one).labels for one in (None, world.scores))
    assert world.error(both) < min(world.error(alone), world.error(world.said)) - 0.01


def test_models_count_once_when_arms_are_pooled(world):
    designs = {
        name: crowdui.optimize(["ok", "toxic"], worker_accuracy=0.7, choices=n) for name, n in (("a", 2), ("b", 4))
    }
    designs["c"] = crowdui.optimize(["toxic", "ok"], worker_accuracy=0.7, family="plain")
    parts = [
        crowdui.simulate(one, items=world.truth[:1500].to_dict(), workers=1, seed=n)[0].assign(arm=name)
        for n, (name, one) in enumerate(designs.items())
    ]
    answers = pd.concat(part.assign(worker=part["arm"] + part["worker"]) for part in parts)
    alone, both = (aggregate(answers, designs, gold=world.gold, models=one).labels for one in (None, world.scores))
    assert len(both) == 2000
    assert world.error(both[:1500]) < min(world.error(alone), world.error(world.said)) - 0.01


def test_a_model_that_rates_too_low_is_corrected_with_ordered_labels():
    rng, order = np.random.default_rng(0), ["bad", "poor", "fair", "good", "fine"]
    level, tasks = rng.integers(5, size=1500), np.arange(1500)

    def rated(shift, spread):
        return np.array(order)[np.rint(rng.normal(level + shift, spread)).clip(0, 4).astype(int)]

    answers = pd.DataFrame({"task": tasks, "worker": tasks % 20, "label": rated(0, 0.8)})
    models, truth = pd.DataFrame({"task": tasks, "label": rated(-1, 0.4)}), dict(enumerate(np.array(order)[level]))
    alone, both = (aggregate(answers, order=order, models=one).score(truth) for one in (None, models))
    assert both.mean_absolute_error < 0.85 * alone.mean_absolute_error


def test_a_rare_label_is_not_swamped_by_false_alarms_or_by_enriched_gold():
    world = World(6000, share=0.03, skill=2.5)
    gold = world.truth.groupby(world.truth).head(40)
    for answers in (world.answers(), None):
        assert aggregate(answers, gold=gold, models=world.scores).labels["p_toxic"].mean() == pytest.approx(
            0.03, abs=0.015
        )


def test_each_model_is_assessed_beside_one_person(world, answers):
    lenient = world.said.assign(label=np.where(world.logits > 2.5, "toxic", "ok"))
    coin = world.said.assign(label=world.rng.choice(["ok", "toxic"], 2000))
    given = {"coin": coin, "good": world.said, "lenient": lenient}
    result = aggregate(
        answers, gold=world.gold, models=pd.concat(one.assign(model=name) for name, one in given.items())
    )
    table = result.models.set_index("model")
    for name, said in given.items():
        assert table.loc[name, "low"] < 1 - world.error(said) < table.loc[name, "high"] < table.loc[name, "low"] + 0.2
    assert table["person_low"].iloc[0] < 0.85 < table["person_high"].iloc[0]
    assert table.loc["coin", "worth"] < 0.05 < 0.5 < table.loc["good", "worth"] < 1.6
    assert table.loc["lenient", ["says", "when_it_is"]].tolist() == ["ok", "toxic"]
    assert "One person" in result.summary()
    assert "No gold checks" in aggregate(answers, models=coin).summary()


def test_a_counting_method_says_that_it_ignores_the_models(world, answers):
    with pytest.warns(CrowdUIWarning, match="models are not used"):
        result = aggregate(answers[:300], models=world.scores, method="majority")
    assert result.labels.equals(aggregate(answers[:300], method="majority").labels)


@pytest.mark.parametrize("design", [None, {"choices": 4}, {"family": "plain"}])
@pytest.mark.parametrize("columns", [{"p_toxic": 0.3}, {"p_toxic": 0.3, "p_ok": 0.7}])
def test_a_p_column_in_the_answers_is_not_ignored_in_silence(answers, design, columns):
    if design:
        design = crowdui.optimize(["ok", "toxic"], noise=0.5, **design)
        answers, _ = crowdui.simulate(design, items=50)
    with pytest.warns(CrowdUIWarning, match="not used.*give them as `models`"):
        aggregate(answers.assign(**columns), design)


def test_predictions_for_other_tasks_or_labels_are_refused_or_named(world, answers):
    with pytest.raises(CrowdUIError, match="no prediction for any answered task"):
        aggregate(answers, models=world.scores.assign(task=range(2000)))
    with pytest.raises(CrowdUIError, match="has 'LABEL_0', 'LABEL_1', but the labels are 'ok', 'toxic'"):
        aggregate(answers, models=world.said.assign(label=["LABEL_0", "LABEL_1"] * 1000))
    with pytest.warns(CrowdUIWarning, match="left out 1 prediction of 'I cannot say'"):
        aggregate(answers, models=world.said.assign(label=["I cannot say", *world.said["label"][1:]]))
    with pytest.warns(CrowdUIWarning, match="'p_spam' is not used"):
        aggregate(answers, order=["ok", "toxic"], models=world.scores.assign(p_spam=0))


def test_fit_forecasts_what_people_and_models_reach_together(world):
    fitted = crowdui.fit(
        world.answers(5, 0.75, world.truth.index[:400]), gold=world.gold, models=world.scores, workers=1, family="plain"
    )
    reached = 1 - world.error(aggregate(world.answers(1, 0.75), gold=world.gold, models=world.scores).labels)
    assert fitted.accuracy.low < reached < fitted.accuracy.high
    assert fitted.people_alone.value < fitted.accuracy.value - 0.04
    assert "worth in answers" in fitted.summary()


def test_the_commands_take_models_and_never_replace_them(cli, world, answers):
    answers[:1000].to_csv("answers.csv", index=False)
    world.scores.assign(model="<b>llm</b>").to_parquet("scores.parquet")
    given = ("answers.csv", "--models", "scores.parquet")
    assert cli("aggregate", *given, "--out", "labels.csv").exit_code == 0
    assert len(pd.read_csv("labels.csv")) == 2000
    assert "would replace" in cli("aggregate", *given, "--out", "scores.parquet", ok=False).stderr
    assert cli("audit", *given).exit_code == cli("report", *given).exit_code == 0
    page = crowdui.report("answers.csv", models="scores.parquet").html
    assert "&lt;b&gt;llm" in page
    assert "<b>llm" not in page
    assert "1,000 items rest on predictions alone" in page
