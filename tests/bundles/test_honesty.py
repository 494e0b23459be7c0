"""No way of working a bundle earns more than guessing does or, for a worker who looks, than honest answers."""

import random
from collections import Counter, defaultdict
from functools import cache
from itertools import islice
from statistics import fmean, stdev

import numpy as np
import pandas as pd
import pytest
from hit_layout import deal_hits
from page_studies import design_of, input_rows
from platform_files import hit_results, project_export

from crowdui import Study, build, optimize, pay
from crowdui.bundles.layout import evenly_spaced
from crowdui.study.dealing import GoldDealer

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
LABELS = ("carpet", "granite")


@cache
def rare_label_design():
    return optimize({"carpet": 0.8, "granite": 0.2}, noise=0.85, samples=5, workers=25)


def study(name, design=None, work=500, gold=(10, 10), **settings):
    """Studies differ only in their items' text. A worker could not make a closer copy."""
    known = {f"{label}{n}": label for label, count in zip(LABELS, gold, strict=True) for n in range(count)}
    tasks = [*map(str, range(work)), *known]
    items = pd.DataFrame({"task": tasks, "text": [f"{name}: item {n}" for n in range(len(tasks))]})
    return Study.create(design or rare_label_design(), items, known, **settings)


def best_answer(design, counts):
    return max(
        (choice.id for choice in design.choices),
        key=lambda answer: sum(design.pay_for(answer, label) * count for label, count in counts.items()),
    )


def gain_over_guessing(earned):
    """In standard errors, from what a gold item earned in each of several studies."""
    return (fmean(earned) - rare_label_design().forecast.guess_bonus) / (stdev(earned) / len(earned) ** 0.5 + 1e-9)


def test_copying_a_dummy_bundle_earns_no_more_than_guessing():
    design, dummy = rare_label_design(), study("dummy")
    guess = best_answer(design, dict(zip(LABELS, design.prior, strict=True)))
    told = [dummy.gold.get(task) for hit in deal_hits(dummy, "main") for task in hit]

    def earned(real):
        places = zip((task for hit in deal_hits(real, "main") for task in hit), told, strict=True)
        return fmean(
            design.pay_for(best_answer(design, {label: 1}) if label else guess, real.gold[task])
            for task, label in places
            if task in real.gold
        )

    assert earned(dummy) > design.forecast.expected_bonus
    assert gain_over_guessing([earned(study(n)) for n in range(30)]) < 3


def as_built(real, _):
    return [[task for task in hit if task in real.gold] for hit in deal_hits(real, "main")]


def from_all_the_gold(real, name):
    return [real.deal_gold("main", f"{name}/{at}") for at in range(32)]


def earned_from_gaps(lay_out, gold):
    """A worker learns from dummy bundles what each pattern of repeats says, and then works others without looking."""

    def met(name):
        real, hits = study(name, gold=gold), defaultdict(list)
        for at, hit in enumerate(lay_out(real, name)):
            for task in hit:
                hits[task].append(at)
        for task, places in hits.items():
            yield from (((len(places) // 3, min(gap, 6)), real.gold[task]) for gap in np.diff(places, prepend=-9))

    design, learnt = rare_label_design(), defaultdict(Counter)
    for pattern, label in (one for n in range(20) for one in met(f"dummy {n}")):
        learnt[pattern][label] += 1
    return [
        fmean(design.pay_for(best_answer(design, learnt[pattern]), label) for pattern, label in met(n))
        for n in range(30)
    ]


@pytest.mark.parametrize("gold", [(10, 10), (7, 9), (40, 2)])
def test_the_gaps_between_repeats_earn_no_more_than_guessing(gold):
    assert gain_over_guessing(earned_from_gaps(as_built, gold)) < 3


def test_the_gaps_would_tell_labels_if_all_the_gold_came_round():
    assert fmean(earned_from_gaps(from_all_the_gold, (10, 10))) > rare_label_design().forecast.expected_bonus


@pytest.mark.parametrize("kind", ["threshold", "multiplicative"])
def test_every_place_of_every_hit_follows_the_prior(kind):
    gold = {f"{label}{n}": label for label in LABELS for n in range(9)}
    dealer, granite = GoldDealer(design_of(kind), gold), []
    for rng in map(random.Random, range(2000)):
        deals = list(islice(evenly_spaced(dealer.cycle(3, rng), 3, rng), 5))
        assert {len(set(deal)) for deal in deals} == {3}
        granite.append([[gold[task] == "granite" for task in deal] for deal in deals])
    assert np.mean(granite, axis=0) == pytest.approx(np.full((5, 3), 0.2), abs=0.03)


def look(design, truth, key):
    """A worker's honest answer, and whether the item was a hard one, as half are."""
    rng = random.Random(key)
    accuracy = rng.choice([0.55, 0.95])
    says_carpet = (rng.random() < accuracy) == (truth == "carpet")
    belief = np.array(design.prior) * ([accuracy, 1 - accuracy] if says_carpet else [1 - accuracy, accuracy])
    return best_answer(design, dict(zip(LABELS, belief, strict=True))), accuracy < 0.9


def ways_to_work(real):
    """What a worker named "way-number" answers to each task. Those of one number share their looks."""
    guess = best_answer(real.design, dict(zip(LABELS, real.design.prior, strict=True)))

    @cache
    def answers(number, task):
        honest, is_hard = look(real.design, real.gold.get(task, "carpet"), f"{number} {task}")
        is_late = random.Random(f"{task} {number}").random() < 0.5  # the order is random, so these may as well be last
        return {
            "honest": honest,
            "hard did not load": "!broken" if is_hard else honest,
            "quit": "" if is_late else honest,
            "guess": guess,
            "guess, some did not load": "!broken" if is_late else guess,
            "guess, quit": "" if is_late else guess,
        }

    return list(answers(0, "")), lambda worker, task: answers(worker.split("-")[1], task)[worker.split("-")[0]]


def results_of(real, platform, folder, numbers):
    build(real, out=folder, platform=platform)
    ways, answer = ways_to_work(real)
    workers = [f"{way}-{number}" for way in ways for number in numbers]
    if platform == "turkle":
        return hit_results(folder / "results.csv", input_rows(folder), workers, answer)
    return project_export(folder / "out.json", folder, workers, lambda *at: answer(*at) and {"choice": [answer(*at)]})


@pytest.mark.parametrize("platform", ["turkle", "labelstudio"])
@pytest.mark.parametrize(("kind", "scored"), [("multiplicative", 8), ("threshold", 8), ("threshold", 3)])
def test_quitting_and_did_not_load_gain_nothing(tmp_path, platform, kind, scored):
    """Over many bundles, since one bundle's eight checks can favour any way of working by luck."""
    settings = {"work": 12, "gold": (30, 30), "gold_share": 0.4, "scored_gold": scored}
    studies = [study(n, design_of(kind), **settings) for n in range(24)]
    results = [results_of(real, platform, tmp_path / str(n), [2 * n, 2 * n + 1]) for n, real in enumerate(studies)]
    bonuses = pay(results, studies[0], ledger=tmp_path / "bonuses.ledger").bonuses
    earned = bonuses.groupby(bonuses["worker"].str.split("-").str[0])["bonus_cents"].sum()
    assert 0 < earned[["hard did not load", "quit", "guess"]].max() < earned["honest"]
    assert 0 < earned[["guess, some did not load", "guess, quit"]].max() < earned["guess"]
