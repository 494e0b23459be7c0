import math
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from page_studies import pair_study, tags_study

from crowdui import CrowdUIError, CrowdUIWarning, Study, optimize, optimize_tags, plan
from crowdui.study.cost import Cost

ITEMS = pd.DataFrame({"task": range(300), "text": "x", "a": "one", "b": "other"})


@pytest.fixture(scope="module")
def tags():
    return optimize_tags({"dog": 0.5, "snow": 0.05}, recall={"snow": 0.8}, worker_accuracy=0.85, workers=3)


@pytest.mark.parametrize("make", [pair_study, tags_study])
def test_the_study_with_the_settings_costs_what_was_planned_at_a_fair_wage(make, tmp_path):
    path, _ = make(tmp_path)
    found = plan(path, budget=10)
    study = replace(Study.load(path), **found.settings)
    cost = Cost.of(study, "main", study.sittings(fixed=True), found.prices.fee)
    assert found.best.items == 4
    assert (found.best.expected_cost, found.best.worst_cost) == pytest.approx((cost.expected, cost.worst))
    assert cost.worst <= 1000 < cost.worst * (study.answers_per_item + 1) / study.answers_per_item
    assert 1200 <= study.base_pay * 3600 / study.sitting_seconds < 1240


def test_every_question_reaches_the_accuracy_with_the_fewest_workers():
    designs = {name: optimize(["a", "b"], worker_accuracy=right) for name, right in (("easy", 0.9), ("hard", 0.75))}
    study = Study.create(questions=designs, items=ITEMS)
    found = plan(study, accuracy=0.88)
    workers = found.settings["answers_per_item"]
    assert replace(designs["hard"], workers=workers - 1).accuracy < 0.88 <= found.best.performance.accuracy
    assert [offer.design.workers for offer in found.questions.values()] == [workers, workers]
    assert found.questions["hard"] is found.best
    with pytest.raises(CrowdUIError, match="Question 'hard': No number of workers reaches 95%"):
        plan(study, accuracy=0.95)
    with pytest.raises(CrowdUIError, match=r"^One answer for each of 300 items"):
        plan(study, budget=1)
    with pytest.raises(CrowdUIError, match=r"^Give a `budget`"):
        plan(study)


def test_a_tags_own_recall_is_goal_enough(tags):
    study = Study.create(questions=tags, items=ITEMS)
    found = plan(study, gold_share=0.5)
    assert found.settings["answers_per_item"] == plan(tags["snow"], items=300, keep_question=True).design.workers
    assert found.questions["snow"].performance.recall[0] >= 0.8
    assert "% of snow, at a precision of" in found.summary()
    with pytest.raises(CrowdUIError, match="Give the `recall` when you design it"):
        plan(study, recall={"yes": 0.9})


def test_a_tag_stays_one_tick(tags):
    found = plan(tags["snow"], items=300, budget=300)
    assert {(offer.size, offer.design.tag) for offer in (found.best, *found.others)} == {(2, "snow")}


def test_every_question_tried_for_a_pair_can_be_swapped():
    design = optimize(["A", "B"], pair=("A", "B"), worker_accuracy=0.75)
    found = plan(design, items=300, budget=300)
    assert found.others
    for offer in (found.best, *found.others):
        Study.create(offer.design, ITEMS, fields={"a": "text", "b": "text"}, pair={"A": "a", "B": "b"})
        assert offer.performance.recall[0] == pytest.approx(offer.performance.recall[1])
    with pytest.raises(CrowdUIError, match="treats 'A' and 'B' alike"):
        plan(design, items=300, recall={"A": 0.9})


def test_only_the_scored_gold_is_paid_for():
    study = Study.create(optimize(["a", "b"], max_bonus=10), ITEMS, scored_gold=2)
    sitting = plan(study, budget=100, gold_share=0.25, keep_question=True).best.sitting
    assert (sitting.gold, sitting.top_bonus, sitting.guess_bonus) == (5, 20, 10)


def test_pay_under_the_minimum_draws_a_warning(tags):
    with pytest.warns(CrowdUIWarning, match=r"the study pays \$\d\.\d\d an hour, under the minimum of \$8"):
        found = plan(Study.create(questions=tags, items=ITEMS, base_pay=30), budget=300)
    assert found.best.sitting.base_wage >= 1200
    with pytest.warns(CrowdUIWarning, match=r"Base pay comes to .* Raise `base_pay` to 67 cents"):
        plan(Study.create(questions=tags, items=ITEMS), budget=300, base_pay=30)


def test_the_command_has_no_one_design_to_save(cli):
    path, _ = tags_study(Path())
    assert "all 5 questions" in cli("plan", str(path), "--budget", "10").stdout
    assert "none to save" in cli("plan", str(path), "--budget", "10", "--out", "new.json", ok=False).stderr
    assert not Path("new.json").exists()


def test_many_labels_are_planned_with_no_search_and_no_figure_for_a_label():
    shares = {f"breed {at}": 1 / (at + 1) for at in range(120)}
    design = optimize({label: share / math.fsum(shares.values()) for label, share in shares.items()})
    found = plan(design, items=500, budget=200)
    assert (found.design.family, found.others) == ("plain", ())
    assert found.best.worst_cost <= 20_000 < found.best.worst_cost * (1 + 1 / found.design.workers)
    assert "recall" not in found.summary()
    assert "The prediction is rough" in found.summary()


def test_a_study_with_no_gold_is_told_what_it_costs_without():
    study = Study.create(optimize(["a", "b"]), ITEMS, base_pay=100)
    with pytest.warns(CrowdUIWarning, match=r"no gold.* 5 in each sitting.* cost \$22\.50"):  # 15 sittings, and the fee
        found = plan(study, budget=60, base_pay=100, fee=0.5, gold_share=0.25, keep_question=True)
    assert found.best.design.workers == 1
