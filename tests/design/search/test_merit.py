from itertools import permutations, product

import numpy as np
import pytest
from scipy.stats import binom, norm

from crowdui import optimize

pytestmark = pytest.mark.filterwarnings("ignore:With this question")


def smooth_error(prior, accuracy, workers, cut, shared=0.3):
    """The least error with Gaussian signals, of whose noise a share comes from the item, by numerical integration."""
    signal, item = norm.ppf(accuracy), np.linspace(-6, 6, 601)
    edge = np.log(cut / (1 - cut) * (1 - prior) / prior) / (2 * signal)
    joints = []
    for sign, share in ((1, prior), (-1, 1 - prior)):
        above = norm.sf(edge, sign * signal + np.sqrt(shared) * item, np.sqrt(1 - shared))
        joints.append(share * binom.pmf(np.arange(workers + 1)[:, None], workers, above) @ norm.pdf(item) * 0.02)
    return np.minimum(*joints).sum()


def test_a_recommended_cut_also_beats_the_plain_question_when_beliefs_are_smooth():
    recommended = 0
    for prior, accuracy, workers in product((0.6, 0.7, 0.8, 0.9, 0.97), (0.7, 0.8, 0.9), (3, 5, 9)):
        design = optimize({"a": prior, "b": 1 - prior}, worker_accuracy=accuracy, workers=workers)
        if design.family == "plain":
            assert "The plain question is as good" in design.notes[0]
            continue
        recommended += 1
        assert design.accuracy > design.plain_accuracy
        ours, plain = (smooth_error(prior, accuracy, workers, cut) for cut in (design.thresholds[0], 0.5))
        assert ours < plain
    assert recommended >= 15


@pytest.mark.parametrize("crowd", [{"worker_accuracy": 0.7}, {"noise": 0.7}, {"noise": (0.5, 0.9)}])
def test_an_even_mix_of_two_labels_gets_the_plain_question(crowd):
    design = optimize(["cat", "dog"], workers=5, **crowd)
    assert (design.family, design.bonus_cents) == ("plain", ((20, 0), (0, 20)))


@pytest.mark.parametrize("crowd", [{}, {"noise": 0.7}])
@pytest.mark.parametrize(
    ("prior", "options"),
    [
        *(((0.4, 0.2, 0.4), {"choices": choices}) for choices in (3, 4, 5, 7)),
        *(((0.45, 0.1, 0.45), {"family": family}) for family in ("shadow", "pay-if-right", "cant-tell", "skip")),
        *(((0.5, 0.5), {"choices": choices, "family": "threshold"}) for choices in (2, 3, 4, 6)),
        ((0.7, 0.1, 0.1, 0.1), {"choices": 6}),
    ],
)
def test_swapping_alike_labels_leaves_the_pay_and_the_answers_as_they_were(prior, options, crowd):
    design = optimize(dict(zip("abcd", prior, strict=False)), workers=3, samples="1-4", **options, **crowd)
    both = np.hstack([design.bonus_cents, design.likelihood().round(6)]).reshape(-1, 2, len(prior))
    for order in map(list, permutations(range(len(prior)))):
        if tuple(np.array(prior)[order]) == prior:
            assert sorted(both[..., order].tolist()) == sorted(both.tolist())


def test_labels_that_differ_in_cost_are_not_alike():
    design = optimize(["ok", "defect"], noise=0.7, workers=3, costs={"defect": 10})
    assert design.family == "threshold"
    assert design.forecast.performance.cost < design.forecast.plain.cost


def test_a_question_of_ones_own_that_gains_nothing_says_so():
    design = optimize(["cat", "dog"], worker_accuracy=0.7, workers=5, thresholds=0.4)
    assert "The plain question is predicted to be as good or better" in design.summary()
