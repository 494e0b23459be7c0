import pytest

from crowdui import CrowdUIError, CrowdUIWarning, Design, optimize, plan

pytestmark = pytest.mark.filterwarnings("ignore:Looking earns")


@pytest.fixture
def toxic():
    return optimize({"ok": 0.97, "toxic": 0.03}, worker_accuracy=0.85, family="plain")


def test_a_rare_label_shows_its_recall_beside_always_naming_the_common_one(toxic):
    with pytest.warns(CrowdUIWarning, match=r"find only \d+% of toxic"):
        found = plan(toxic, items=2000, budget=1000, keep_question=True)
    text, forecast = " ".join(found.summary().split()), found.design.forecast
    assert f"finds {forecast.recall[1]:.0%} of toxic, at a precision of {forecast.precision[1]:.0%}" in text
    assert "Always naming ok, with no workers at all, is 97.0% accurate" in text


def test_a_recall_is_reached_within_the_budget_and_saved_with_the_design(cli, toxic):
    toxic.save("design.json")
    printed = cli("plan", "design.json", "--items", 500, "--budget", 400, "--recall", "toxic=0.9", "--out", "to.json")
    saved = Design.load("to.json")
    assert saved.forecast.recall[1] >= 0.9
    assert saved.costs[1][0] > 1
    assert f"finds {saved.forecast.recall[1]:.0%} of toxic" in printed.stdout


def test_a_recall_alone_is_not_reached_by_flagging_everything(toxic):
    found = plan(toxic, items=500, recall={"toxic": 0.8})
    assert found.design.forecast.recall[1] >= 0.8
    assert found.design.forecast.precision[1] > 0.5
    assert found.best.expected_cost < found.plain.expected_cost


def test_an_accuracy_past_the_floor_is_refused():
    with pytest.raises(CrowdUIError, match=r"No number of workers reaches 95%.*91\.0%"):
        plan(optimize(["cat", "dog"]), items=500, accuracy=0.95)


def test_a_large_budget_is_not_spent_on_the_last_of_the_floor():
    design = optimize(["cat", "dog"], worker_accuracy=0.9)
    found = plan(design, items=500, budget=100_000, keep_question=True).design
    assert found.workers < 15
    assert found.accuracy == pytest.approx(0.97, abs=0.001)


def test_little_reward_for_looking_is_a_warning(toxic):
    with pytest.warns(CrowdUIWarning, match="Looking earns a worker only"):
        plan(toxic, items=500, budget=400, keep_question=True, recall={"toxic": 0.5})
