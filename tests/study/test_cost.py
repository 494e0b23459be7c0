from itertools import islice
from random import Random
from statistics import fmean, stdev

import pytest
from page_studies import design_of
from server_studies import design, items, known

import crowdui
from crowdui.base.money import format_money
from crowdui.bundles.layout import evenly_spaced
from crowdui.study import checks
from crowdui.study.cost import Cost, top_bonus
from crowdui.study.dealing import GoldDealer


@pytest.mark.parametrize("kind", ["threshold", "priced"])
@pytest.mark.parametrize(("gold", "scored"), [(1, 1), (4, 4), (5, 5), (7, 7), (7, 2), (9, 4)])
def test_the_top_bonus_is_the_most_that_any_deal_can_earn(kind, gold, scored):
    asked, rng = design_of(kind), Random(0)
    labels = {f"{label}{n}": label for label in asked.labels for n in range(10)}
    best = {task: max(asked.pay_for(choice.id, label) for choice in asked.choices) for task, label in labels.items()}
    deals = islice(evenly_spaced(GoldDealer(asked, labels).cycle(gold, rng), gold, rng), 300)
    dealer = GoldDealer(asked, labels)
    deals = [*deals, *(dealer.deal(gold, str(n)) for n in range(300))]
    assert top_bonus(asked, gold, scored) == max(sum(sorted(map(best.get, deal))[-scored:]) for deal in deals)


@pytest.mark.parametrize(("gold", "scored"), [(1, 1), (2, 2), (4, 4), (5, 5), (7, 7), (7, 2), (8, 5)])
def test_with_several_questions_the_cost_is_that_of_the_deals(gold, scored):
    asked = {kind: design_of(kind) for kind in ("threshold", "priced", "slider")}
    labels = {name: {f"{label}{n}": label for label in one.labels for n in range(10)} for name, one in asked.items()}
    dealers = {name: GoldDealer(one, labels[name]) for name, one in asked.items()}
    deals = [checks.deal(dealers, gold, scored, str(n)).checks for n in range(1500)]

    def best(task, name):
        one = asked[name]
        return max((one.pay_for(choice.id, labels[name][task]) for choice in one.choices), default=one.max_bonus)

    cost = Cost(asked.values(), 1, 0, gold, scored)
    assert cost.worst_bonus == max(sum(best(*check) for check in deal) for deal in deals)
    earned = [sum(asked[name].forecast.expected_bonus for _, name in deal) for deal in deals]
    assert cost.bonus == pytest.approx(fmean(earned), abs=3 * stdev(earned) / len(deals) ** 0.5)


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
def test_plan_build_and_the_designer_give_one_study_one_cost(tmp_path):
    plan = crowdui.plan(design(), items=200, accuracy=0.9, keep_question=True, platform="none")
    study = crowdui.Study.create(plan.design, items(200), known("g", 20, 5), **plan.settings)
    base = plan.best.sittings * study.base_pay
    told = f"Base pay comes to {format_money(base)}, and bonuses to at most {format_money(plan.best.worst_cost - base)}"
    assert told in crowdui.build(study, out=tmp_path).summary()
    assert crowdui.designer(study)._form.draft.cost.expected == pytest.approx(plan.best.expected_cost)


def test_finding_one_of_many_labels_raises_the_default_pay():
    def pay(labels):
        return crowdui.Study.create(crowdui.optimize(list(map(str, range(labels))), family="plain"), items(30)).base_pay

    assert (pay(2), pay(96)) == (80, 116)  # four minutes at $12 an hour, and three doublings more
