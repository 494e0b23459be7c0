import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crowdui import CrowdUIError, Design, Study, optimize, optimize_tags
from crowdui.design.explain import explain, tick_rule
from crowdui.design.mirror import mirror
from crowdui.study.questions import tag_labels

ITEMS = pd.DataFrame({"task": ["t1", "t2"], "text": ["one", "two"]})
TIE = {"A": 0.5, "tie": 0.1, "B": 0.4}


@pytest.mark.parametrize(
    ("prior", "options"),
    [
        ({"A": 0.7, "B": 0.3}, {}),
        (["A", "B"], {"choices": 3}),
        (["B", "A"], {"choices": 4}),
        (["A", "B"], {"thresholds": [0.3, 0.7]}),
        (["A", "B"], {"family": "skip"}),
        (TIE, {}),
        (TIE, {"choices": 6}),
        (TIE, {"family": "shadow"}),
        ({"A by far": 0.1, "A": 0.4, "tie": 0.2, "B": 0.2, "B by far": 0.1}, {"ordered": True}),
    ],
)
def test_a_pair_answers_and_pays_the_same_either_way_round(prior, options, tmp_path):
    design = optimize(prior, pair=("a", "B"), workers=3, **options)
    turn, ids = mirror(design, "A", "B"), [choice.id for choice in design.choices]
    rows = [ids.index(turn(one)) for one in ids]
    for matrix in (np.array(design.table), design.likelihood()):
        assert matrix[np.ix_(rows, turn.order)] == pytest.approx(matrix)
    assert design.question.startswith("Which is better")
    assert Design.load(design.save(tmp_path / "pair.json")) == design


@pytest.mark.parametrize(
    ("prior", "options", "message"),
    [
        (["A", "C"], {}, "two of the labels"),
        (["A", "B"], {"thresholds": 0.8}, "mirror image"),
        (["A", "B"], {"costs": {"A": 3}}, "the same `costs`"),
        (["A", "B", "tie"], {"ordered": True}, "equally far"),
        (["A by far", "A", "B", "B by far"], {}, "take sides too"),
    ],
)
def test_a_pair_that_tells_the_sides_apart_is_refused(prior, options, message):
    with pytest.raises(CrowdUIError, match=message):
        optimize(prior, pair=("A", "B"), **options)


def test_a_rare_tag_gets_the_threshold_of_its_own_design():
    tags = optimize_tags({"dog": 0.5, "snow": 0.03}, worker_accuracy=0.8, workers=5)
    assert tags["snow"].table == optimize({"yes": 0.03, "no": 0.97}, worker_accuracy=0.8, workers=5).table
    assert tick_rule(tags["dog"]) == "tick if more than 50% likely"
    (cut,) = tags["snow"].thresholds
    assert cut < 0.5
    assert tick_rule(tags["snow"]) == f"tick if more than {cut:.0%} likely"
    assert tags["snow"].respond(np.array([cut + 0.01, 0.99 - cut])).tolist() == [[1, 0]]
    assert [tag_labels(design) for design in tags.values()] == [("yes", "no")] * 2


def test_the_command_writes_tags_for_a_study(cli):
    printed = cli("design", "--tags", "dog=40%,deep snow=3%", "--recall", "deep snow=0.8", "--out", "tags").stdout
    study = Study.create(items=ITEMS, **tomllib.loads(printed[printed.index("[questions]") :]))
    assert list(study.questions) == ["dog", "deep snow"]
    assert Design.load("tags/deep snow.json").forecast.recall[0] >= 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--tags", "dog,cat"), "each tag's share"),
        (("--tags", "dog=0.4,dog=0.2"), "'dog' twice"),
        (("--tags", "dog=0.4,../cat=0.2"), "cannot be used"),
        (("--tags", "dog=0.4,cat=4"), "share of cat"),
        (("--tags", "dog=0.4", "--choices", "3"), "tag"),
        (("--tags", "dog=0.4", "--costs", "cat=3"), "must name its tags"),
    ],
)
def test_bad_tags_are_refused_and_nothing_is_written(cli, arguments, message):
    assert message in cli("design", *arguments, "--out", "tags", ok=False).stderr
    assert not Path("tags").exists()


def test_a_design_keeps_its_currency_and_a_study_promises_it(cli):
    assert "20p" in cli("design", "--labels", "a,b", "--currency", "gbp", "--out", "design.json").stdout
    design = Design.load("design.json")
    assert design.fingerprint == optimize(["a", "b"]).fingerprint
    assert explain(design).rows[0] == ("a", "20p", "0p")
    assert Study.create("design.json", ITEMS).currency == "GBP"
    assert "£" in cli("plan", "design.json", "--items", "100", "--budget", "300").stdout
