from itertools import islice

import pytest
from page_studies import design_of
from server_studies import design, items, known

import crowdui
from crowdui.base.money import format_money
from crowdui.study.cost import top_bonus
from crowdui.study.dealing import GoldDealer


@pytest.mark.parametrize("kind", ["threshold", "priced"])
@pytest.mark.parametrize(("gold", "scored"), [(1, 1), (4, 4), (5, 5), (7, 7), (7, 2), (9, 4)])
def test_the_top_bonus_is_the_most_that_any_deal_can_earn(kind, gold, scored):
    asked = design_of(kind)
    labels = {f"{label}{n}": label for label in asked.labels for n in range(10)}
    best = {task: max(asked.pay_for(choice.id, label) for choice in asked.choices) for task, label in labels.items()}
    deals = islice(GoldDealer(asked, labels).deals(gold), 300)
    assert top_bonus(asked, gold, scored) == max(sum(sorted(map(best.get, deal))[-scored:]) for deal in deals)


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
def test_plan_build_and_the_designer_give_one_study_one_cost(tmp_path):
    plan = crowdui.plan(design(), items=200, accuracy=0.9, keep_question=True, platform="none")
    study = crowdui.Study.create(plan.design, items(200), known("g", 20, 5), **plan.settings)
    base = plan.best.sittings * study.base_pay
    told = f"Base pay comes to {format_money(base)}, and bonuses to at most {format_money(plan.best.worst_cost - base)}"
    assert told in crowdui.build(study, out=tmp_path).summary()
    assert crowdui.designer(study)._draft.cost.expected == pytest.approx(plan.best.expected_cost)
