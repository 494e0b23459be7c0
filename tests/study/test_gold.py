from collections import Counter
from functools import partial

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from page_studies import design_of, study_of

from crowdui import CrowdUIError, CrowdUIWarning, Study, optimize
from crowdui.study.dealing import GoldDealer, draw_scored
from crowdui.study.gold import read_labels

LABELS = ("carpet", "granite")


def pool(**counts):
    return {f"{label}{n}": label for label, count in counts.items() for n in range(count)}


@pytest.mark.parametrize(
    "content",
    [
        b"task,label\n007,carpet\nNA,granite\n",
        b"\xef\xbb\xbfTask ; Label\r\n007; Carpet \r\n\r\nNA;GRANITE\r\n;\r\n",
        b"Gold for the pilot\n\ntask,label\n007,carpet\nNA,granite\n007,carpet\nunlabelled,\n",
        "id\ttruth\n007\tcarpet\nNA\tgranite".encode("utf-16"),
    ],
)
def test_gold_as_people_save_it(tmp_path, content):
    (tmp_path / "gold.csv").write_bytes(content)
    assert read_labels(tmp_path / "gold.csv", LABELS) == {"007": "carpet", "NA": "granite"}


@pytest.mark.parametrize("source", [{7: 1}, pd.Series([1], index=[7]), pd.DataFrame({"task": [7], "label": [1.0]})])
def test_labels_from_python_become_text(source):
    assert read_labels(source) == {"7": "1"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,carpet\nb,marble\n", "gold.csv, row 3: 'marble' is not a label"),
        ("a,carpet\na,granite\n", "row 3: 'a' is 'granite' here and 'carpet' above"),
        (",carpet\n", "row 2: the task is empty"),
        ("a,\n", "has no labels"),
    ],
)
def test_bad_gold_names_its_row(tmp_path, rows, message):
    (tmp_path / "gold.csv").write_text("task,label\n" + rows)
    with pytest.raises(CrowdUIError, match=message):
        read_labels(tmp_path / "gold.csv", LABELS)


@pytest.mark.parametrize("rare", [1, 3, 40])
def test_every_place_in_a_hand_follows_the_prior_however_enriched_the_gold(rare):
    gold = pool(fine=40, defect=rare)
    dealer = GoldDealer(optimize({"fine": 0.95, "defect": 0.05}, thresholds=0.95, noise=0.3), gold)
    hands = [dealer.deal(4, f"worker {n}") for n in range(4000)]
    for place in range(4):
        assert sum(gold[hand[place]] == "defect" for hand in hands) / 4000 == pytest.approx(0.05, abs=0.012)
    scored = [gold[task] for n, hand in enumerate(hands) for task in draw_scored(hand, 1, seed=0, key=str(n))]
    assert scored.count("defect") / 4000 == pytest.approx(0.05, abs=0.012)


@given(st.lists(st.integers(1, 12), min_size=3, max_size=3), st.text(max_size=5))
def test_a_full_hand_has_no_item_twice_and_each_label_within_one_of_its_share(counts, key):
    design = design_of("priced")
    gold = pool(**dict(zip(design.labels, counts, strict=True)))
    dealer = GoldDealer(design, gold)
    hand = dealer.deal(dealer.capacity, key)
    assert len(set(hand)) == dealer.capacity
    assert not dealer.lacking(dealer.capacity) and dealer.lacking(dealer.capacity + 1)
    for label, share in zip(design.labels, design.prior, strict=True):
        assert abs(sum(gold[task] == label for task in hand) - share * len(hand)) < 1


def test_a_product_of_bonuses_gets_independent_labels():
    gold = pool(carpet=5, granite=5)
    hands = map(partial(GoldDealer(design_of("multiplicative"), gold).deal, 2), map(str, range(5000)))
    granites = Counter(sum(gold[task] == "granite" for task in hand) for hand in hands)
    assert [granites[n] / 5000 for n in range(3)] == pytest.approx([0.64, 0.32, 0.04], abs=0.02)


def test_draws_depend_on_the_seed_and_the_key_but_not_on_the_order():
    gold = pool(carpet=30, granite=30)
    design, backwards = design_of("threshold"), dict(reversed(gold.items()))
    hand = GoldDealer(design, gold).deal(5, "a")
    assert hand == GoldDealer(design, backwards).deal(5, "a")
    assert hand not in (GoldDealer(design, gold).deal(5, "b"), GoldDealer(design, gold, seed=1).deal(5, "a"))
    assert draw_scored(gold, 5, seed=0, key="a") == draw_scored(backwards, 5, seed=0, key="a")
    assert draw_scored(gold, 5, seed=0, key="a") != draw_scored(gold, 5, seed=1, key="a")
    assert draw_scored(gold, None, seed=0, key="a") == sorted(gold)


def test_too_little_gold_cuts_the_promise_and_says_what_to_add():
    study = study_of("threshold", gold_each=2, scored_gold=3)
    with pytest.warns(CrowdUIWarning, match="gets 2 gold item.*not 4.*add 2 more 'carpet'"):
        assert study.scored_per_worker == 2


def test_gold_that_lacks_a_label_is_not_dealt():
    items = pd.DataFrame({"task": list("abc"), "text": list("xyz")})
    study = Study.create(design_of("threshold"), items, {"a": "carpet"})
    with pytest.raises(CrowdUIError, match="No gold item has the label 'granite'"):
        study.deal_gold("main", "worker")


def breeds_with_gold_of(covered):
    design = optimize({f"breed{n}": (1 + n % 2) / 18 for n in range(12)}, family="plain")
    gold = {f"{label}/{n}": label for label in design.labels[:covered] for n in range(2)}
    tasks = [*gold, "work"]
    return Study.create(design, pd.DataFrame({"task": tasks, "text": tasks}), gold)


def test_gold_of_only_some_of_many_labels_is_dealt_by_their_shares():
    study = breeds_with_gold_of(10)
    with pytest.warns(CrowdUIWarning, match="has 10 of the 12 labels"):
        assert study.gold_per_worker == 4
    dealt = Counter(study.gold[task] for key in range(1500) for task in study.deal_gold("main", str(key)))
    assert [dealt[f"breed{n}"] / 6000 for n in range(10)] == pytest.approx([1 / 15, 2 / 15] * 5, abs=0.012)


def test_gold_of_too_few_of_many_labels_is_refused():
    with pytest.raises(CrowdUIError, match="Add gold of at least 10 labels"):
        breeds_with_gold_of(9).deal_gold("main", "worker")
