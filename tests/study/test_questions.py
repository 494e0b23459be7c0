from collections import Counter

import pandas as pd
import pytest

from crowdui import CrowdUIError, CrowdUIWarning, Study, optimize
from crowdui.study.copies import cut_down, study_files
from crowdui.study.questions import tag_labels

ITEMS = pd.DataFrame({"task": [f"t{n}" for n in range(60)], "text": "something"})
SHARES = {"dog": 0.4, "snow": 0.1}
KNOWN = {"dog": {"t0": "yes", "t1": "yes", "t2": "no"}, "snow": {"t0": "yes", "t1": "no", "t2": "no"}}


@pytest.fixture(scope="module")
def tags():
    return {tag: optimize({"yes": p, "no": 1 - p}, worker_accuracy=0.8, choices=2) for tag, p in SHARES.items()}


@pytest.mark.parametrize(
    "text",
    [
        "task,question,label\nt0,dog,yes\nt0,snow,yes\nt1,Dog,YES\nt1,snow,no\nt2,dog,no\nt2,snow,no\n",
        "id;Dog;snow\nt0;1;TRUE\nt1;yes;0\nt2;no;false\nt3;;\n",
        "task,tags\nt0,dog|snow\nt1,Dog\nt2,none\n",
        'task,question,tags\nt0,What is it?,"dog, snow"\nt1,And this?,"[""dog""]"\nt2,Now?,[]\n',
    ],
)
def test_gold_for_several_questions_in_each_shape(tags, tmp_path, text):
    (tmp_path / "gold.csv").write_text(text)
    study = Study.create(items=ITEMS, gold=tmp_path / "gold.csv", questions=tags)
    assert {name: dict(part.gold) for name, part in study.questions.items()} == KNOWN
    assert (list(study.gold), len(list(study.work()))) == (["t0", "t1", "t2"], 57)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,question,label\nt0,cat,yes\n", "row 2: 'cat' is not a question"),
        ("task,question,label\nt0,dog,maybe\n", "row 2: 'maybe' is not a label.*'dog'"),
        ("task,question,label\nt0,dog,yes\nt0,dog,no\n", "row 3: 't0' is 'no' here and 'yes' above"),
        ("task,tags\nt0,dog|cat\n", "row 2: 'cat' is not a tag"),
        ("task,verdict\nt0,yes\n", "does not say which question"),
        ("task,dog,snow\nlost,1,0\n", "'lost' is not among the items"),
    ],
)
def test_bad_gold_is_refused_with_its_row(tags, tmp_path, text, message):
    (tmp_path / "gold.csv").write_text(text)
    with pytest.raises(CrowdUIError, match=f"gold.csv.*{message}"):
        Study.create(items=ITEMS, gold=tmp_path / "gold.csv", questions=tags)


def test_gold_that_may_be_incomplete_draws_a_warning(tags):
    with pytest.warns(CrowdUIWarning, match="If an item has no tags, write none"):
        Study.create(items=ITEMS, gold=pd.DataFrame({"task": ["t0", "t1"], "tags": ["dog", ""]}), questions=tags)
    with pytest.warns(CrowdUIWarning, match="no label for 'snow', which earns no bonus"):
        Study.create(items=ITEMS, gold=pd.DataFrame({"task": ["t0", "t1"], "dog": [1, 0]}), questions=tags)


def test_one_question_is_never_taken_for_the_whole_study(tags):
    study = Study.create(items=ITEMS, gold=pd.DataFrame({"task": ["t0"], "tags": ["dog"]}), questions=tags)
    assert study.questions["snow"].design is tags["snow"]
    for ask in (lambda: study.design, lambda: study.gold["t0"], lambda: dict(study.arms)):
        with pytest.raises(CrowdUIError, match="the study has several"):
            ask()


def test_every_answer_is_as_likely_to_be_checked_and_its_label_follows_the_prior(tags):
    gold = pd.DataFrame({"task": ITEMS["task"][:40], "dog": [0, 1] * 20, "snow": [0, 0, 1, 1] * 10})
    study = Study.create(items=ITEMS, gold=gold, questions=tags, gold_share=0.25, scored_gold=3)
    deals = [study.deal("main", str(key)) for key in range(2000)]
    assert {len(deal.checks) for deal in deals} == {3}
    checked = Counter((c.question, study.questions[c.question].gold[c.task]) for deal in deals for c in deal.checks)
    for tag, share in SHARES.items():
        assert checked[tag, "yes"] / 6000 == pytest.approx(share / 2, abs=0.015)
        assert checked[tag, "no"] / 6000 == pytest.approx((1 - share) / 2, abs=0.015)


def test_definitions_go_to_their_questions_and_survive_a_copy(tags, tmp_path):
    questions = {**tags, "size": optimize(["1", "2", "3"], ordered=True)}
    gold = pd.DataFrame({"task": ["t0", "t1"], "tags": ["dog", "snow"], "size": [1, 3]})
    definitions = {"snow": "Not ice.", "size": {1: "Tiny."}, "no": "Unseen."}
    study = Study.create(items=ITEMS, gold=gold, questions=questions, definitions=definitions)
    for name, text in study_files(cut_down(study, ["t9"]), pd.DataFrame({"task": ["t9"]})).items():
        (tmp_path / name).write_text(text, "utf-8")
    for one in (study, Study.load(tmp_path / "study.toml")):
        assert {name: (dict(part.definitions), dict(part.gold)) for name, part in one.questions.items()} == {
            "dog": ({"no": "Unseen."}, {"t0": "yes", "t1": "no"}),
            "snow": ({"yes": "Not ice.", "no": "Unseen."}, {"t0": "no", "t1": "yes"}),
            "size": ({"1": "Tiny."}, {"t0": "1", "t1": "3"}),
        }
    assert [tag_labels(design) for design in questions.values()] == [("yes", "no"), ("yes", "no"), None]


def test_what_several_questions_cannot_have_is_refused(tags):
    product = optimize({"a": 0.5, "b": 0.5}, worker_accuracy=0.8, family="skip", rule="multiplicative")
    for more, message in [
        ({"design": tags["dog"]}, "not both"),
        ({"models": pd.DataFrame({"task": ["t0"], "label": ["yes"]})}, "cannot have models"),
        ({"questions": {"dog": tags["dog"]}}, "For one question, give design"),
        ({"questions": {**tags, "Dog": tags["dog"]}}, "differ only in case"),
        ({"questions": {**tags, "kind": product}}, "multiplicative rule"),
    ]:
        with pytest.raises(CrowdUIError, match=message):
            Study.create(**{"items": ITEMS, "questions": tags, **more})
