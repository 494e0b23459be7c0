"""What a worker is told about each choice is true of the table."""

import re

import numpy as np
import pytest

from crowdui import optimize
from crowdui.base.language import ENGLISH
from crowdui.design.choice_rules import span
from crowdui.design.explain import rules
from crowdui.design.kinds import kind_of

PRIORS = [(0.5, 0.3, 0.2), (0.8, 0.15, 0.05), (0.8, 0.2), (0.4, 0.3, 0.2, 0.1)]


def designed(prior, family):
    return optimize(dict(zip("abcd", prior, strict=False)), worker_accuracy=0.7, workers=3, family=family)


@pytest.mark.parametrize("prior", PRIORS)
def test_sure_means_likelier_than_not_and_a_clear_favourite_is_never_the_wrong_label(prior):
    design = designed(prior, "sure-or-not")
    for row, choice in enumerate(design.choices):
        low, _ = span(design.table, row, design.labels.index(choice.label))
        assert low > (0.5 if choice.id.endswith("-sure") else 0)
    for common in range(len(prior) - 1):  # 60% on a rarer label, against a commoner one
        belief = 0.4 * np.eye(len(prior))[common] + 0.6 * np.eye(len(prior))[common + 1]
        assert design.choices[design.respond(belief).argmax()].label == design.labels[common + 1]


@pytest.mark.parametrize("family", ["pay-if-right", "cant-tell", "sure-or-not"])
def test_a_worker_who_follows_the_printed_rules_earns_what_the_best_answers_earn(family):
    design = designed(PRIORS[0], family)
    limits = [[int(n) / 100 for n in re.findall(r"(\d+)%", rule)] for rule in rules(design)]
    beliefs, table, earned = np.random.default_rng(0).dirichlet([1, 1, 1], 2000), np.array(design.table), []
    for belief in beliefs:
        factors = []
        for choice, limit in zip(design.choices, limits, strict=True):
            chance = belief[design.labels.index(choice.label)] if limit else 0
            factors.append(0.5 if not limit else chance / limit[0] * (limit[0] <= chance <= [*limit, 1][1]))
        earned.append(table[np.argmax(factors)] @ belief)
    assert np.mean(earned) >= 0.998 * (beliefs @ table.T).max(axis=1).mean()


def test_a_choice_in_the_requesters_words_keeps_its_rule():
    design = optimize({"carpet": 0.8, "granite": 0.2}, noise=0.7, thresholds=0.8)
    assert rules(design) == ("", "")
    assert rules(design.reword({"over-80": "Surely carpet"})) == ("more than 80% carpet", "")


@pytest.mark.parametrize(
    ("prior", "cut", "texts"),
    [
        ({"ok": 0.97, "toxic": 0.03}, 0.95, ["less than a 5%", "at least a 5%"]),
        ({"toxic": 0.03, "ok": 0.97}, 0.08, ["more than an 8%", "no more than an 8%"]),
    ],
)
def test_a_rare_label_is_asked_about_by_its_own_name(prior, cut, texts):
    design = optimize(prior, noise=0.7, thresholds=cut, max_bonus=25)
    assert design.question == "What is the chance that this is toxic?"
    assert [choice.text for choice in design.choices] == [f"{text} chance that it is toxic" for text in texts]
    assert design.respond(np.array([cut, 1 - cut])).tolist() == [[0, 1]]  # the cut itself is where the words put it


@pytest.mark.parametrize("family", ["best", "shadow", "cant-tell", "sure-or-not", "confidence"])
def test_the_first_example_is_an_easy_one(family):
    kind = kind_of(designed(PRIORS[0], family), ENGLISH)
    assert kind.honest((first := kind.lessons()[0], 100 - first, 0)) == kind.honest((100, 0, 0))
