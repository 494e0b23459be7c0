"""Quitting early, or saying "did not load", against honest work. The workers are simulated."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from crowdui import Study, optimize, pay
from crowdui.study.checks import Terms

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
PRIOR = {"carpet": 0.8, "granite": 0.2}
GOLD = {f"c{n}": "carpet" for n in range(200)} | {f"g{n}": "granite" for n in range(50)}
WORKERS, GOLD_EACH = 1000, 8
RULES = {
    "multiplicative": ({"family": "skip", "confidence": [0.75], "rule": "multiplicative", "max_bonus": 10}, None),
    "a draw": ({"thresholds": [0.6, 0.85], "max_bonus": 20}, 3),
}
# Each says which items are answered, from their places in the sitting and from what each is expected to earn.
STRATEGIES = {
    "quit after 2": lambda place, worth: place < 2,
    "quit after 5": lambda place, worth: place < 5,
    "quit at the first hard item": lambda place, worth: np.cumsum(worth <= np.quantile(worth, 0.2), axis=1) == 0,
    "did not load, if hard": lambda place, worth: worth > np.median(worth),
    "did not load, if hardest": lambda place, worth: worth > np.quantile(worth, 0.1),
}


@cache
def crowd(rule):
    """Honest answers to dealt gold, by workers whose beliefs follow Bayes' rule from one noisy look."""
    options, scored = RULES[rule]
    design, items = optimize(PRIOR, noise=0.7, **options), pd.DataFrame({"task": [*GOLD, "t"], "text": "x"})
    study = Study.create(design, items, GOLD, items_per_worker=5 * GOLD_EACH, scored_gold=scored)
    rng, rows = np.random.default_rng(1), []
    for n in range(WORKERS):
        deal = study.deal("main", f"secret {n}")
        terms, checks = Terms("USD", len(deal.checks)).text, {check.task for check in deal.checks}
        rows += [(task, f"w{n}", f"X{n}", task in checks, terms) for task in rng.permutation(deal.tasks)]
    answers = pd.DataFrame(rows, columns=["task", "worker", "assignment", "checked", "terms"])
    look = rng.normal(np.where(answers["task"].map(GOLD) == "carpet", 0.7, -0.7))
    carpet = 1 / (1 + np.exp(-1.4 * look) / 4)
    expected = np.column_stack([carpet, 1 - carpet]) @ np.array(design.table).T
    answers = answers.assign(label=[design.choices[at].id for at in expected.argmax(1)], design=design.fingerprint)
    return study, answers, expected.max(1).reshape(WORKERS, GOLD_EACH)


@cache
def mean_bonus(rule, strategy=None, *, terms=True):
    study, answers, worth = crowd(rule)
    place = np.tile(np.arange(GOLD_EACH), (WORKERS, 1))
    given = answers[STRATEGIES[strategy](place, worth).ravel()] if strategy else answers
    return pay(given if terms else given.drop(columns=["checked", "terms"]), study).total_cents / WORKERS


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("rule", RULES)
def test_no_way_of_leaving_items_out_beats_finishing_honestly(rule, strategy):
    assert mean_bonus(rule, strategy) < mean_bonus(rule)


@pytest.mark.parametrize("rule", RULES)
def test_the_same_workers_would_gain_by_it_without_terms(rule):
    assert mean_bonus(rule, "did not load, if hard", terms=False) > mean_bonus(rule, terms=False)
