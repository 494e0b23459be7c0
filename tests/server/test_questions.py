"""Pairs, several questions and many labels, through the served forms."""

import random
import re

import pandas as pd
import pytest
from page_studies import write_image
from server_client import Worker, get
from server_studies import items

import crowdui
from crowdui import CrowdUIError
from crowdui.store.snapshot import read_store

PAIR = {"A": "text", "B": "rewrite"}


def plain(*labels, **options):
    return crowdui.optimize(list(labels), noise=0.4, samples=1, family="plain", max_bonus=10, **options)


def pairs(count, **settings):
    """The first field is better in three items of four. The better one says "good"."""
    truth = {f"t{n}": "AB"[n % 4 == 3] for n in range(count)}
    rows = [(task, *(f"{task} {'good' if label == side else 'bad'}" for side in PAIR)) for task, label in truth.items()]
    table = pd.DataFrame(rows, columns=["task", *PAIR.values()])
    options = {"fields": dict.fromkeys(PAIR.values(), "text"), "pair": PAIR} | settings
    return crowdui.Study.create(plain("A", "B", pair=("A", "B")), table, **options), truth


def better_side(left):
    return "AB"["bad" in left]


def test_sides_are_swapped_at_random_and_gold_and_pay_follow_the_content(host, db):
    gold = {"t0": "A", "t1": "A", "t3": "B", "t7": "B"}
    asked, truth = pairs(34, gold=gold, items_per_worker=34, gold_share=0.12, answers_per_item=2)
    server = host(asked)
    seen = {name: Worker(server.url, name).start(asked).finish(better_side) for name in ("ann", "bob")}
    answers = crowdui.read_answers(db)
    assert len(answers) == 68 and answers["label"].tolist() == answers["task"].map(truth).tolist()
    assert answers["swapped"].tolist() == [
        side != truth[left.split()[0]] for given in seen.values() for left, side in given.items()
    ]
    assert 10 < answers["swapped"].sum() < 58 and seen["ann"].keys() != seen["bob"].keys()
    assert crowdui.pay(db).bonuses["bonus_cents"].tolist() == [40, 40]


def test_a_reload_a_restart_and_a_change_keep_the_sides_as_they_were_shown(host, db):
    asked, truth = pairs(20)
    server = host(asked)
    ann = Worker(server.url, "ann").start()
    first = ann.shown
    host(asked, port=server.port)
    assert ann.reload().shown == first
    for _ in range(19):
        left, right_answer = ann.shown, better_side(ann.shown)
        ann.send(answer=(wrong := "AB"[right_answer == "A"]))
        assert f"you answered “{wrong}”" in re.sub("<[^>]+>", "", ann.page)
        ann.send(step=ann.find(r'value="(back-\w+)"'))
        assert (ann.shown, ann.find(r'data-earlier="(\w+)"')) == (left, wrong)
        ann.send(answer=right_answer)
    answers = crowdui.read_answers(db)
    assert answers["label"].tolist() == answers["task"].map(truth).tolist()
    with pytest.raises(CrowdUIError, match="started with the pair"):
        host(pairs(20, pair={"A": "rewrite", "B": "text"})[0])


def test_a_pictures_address_follows_its_place_and_tells_no_side(host, db, tmp_path):
    pair = {"A": "first", "B": "second"}
    files = [write_image(tmp_path / f"{name}.png", seed) for seed, name in enumerate(pair.values())]
    table = pd.DataFrame({"task": [f"t{n}" for n in range(20)], "first": str(files[0]), "second": str(files[1])})
    fields = dict.fromkeys(pair.values(), "image")
    server = host(crowdui.Study.create(plain("A", "B", pair=("A", "B")), table, fields=fields, pair=pair))
    ann = Worker(server.url, "ann").start()
    while ann.step == "item":
        left, right = re.findall(r'src="(media/\w+/\w+)"', ann.page)[:2]
        assert (left[-6:], right[-6:]) == ("image1", "image2")
        ann.send(answer="AB"[get(server.url + left).content != files[0].read_bytes()])
    assert crowdui.read_answers(db)["label"].tolist() == ["A"] * 20


def test_an_item_is_settled_when_all_its_questions_are(host, db):
    questions = {"pet": plain("cat", "dog"), "size": plain("big", "small")}
    server = host(crowdui.Study.create(items=items(2), questions=questions, answers_per_item=4, stop_at=0.93))
    for n in range(4):
        worker = Worker(server.url, f"w{n}")
        while worker.step and worker.step != "item":
            worker.send(agree="yes", step=worker.step.replace("practice", "feedback"))
        while worker.step == "item":
            assert worker.send(answer_q1="cat").status == 400
            worker.send(answer_q1="cat", answer_q2="small" if n % 2 and worker.shown == "t1" else "big")
    counts = read_store(db).questions["pet"].answers["task"].value_counts()
    assert counts["t0"] < counts["t1"] == 4
    with pytest.raises(CrowdUIError, match="another design"):
        host(crowdui.Study.create(items=items(2), questions=questions | {"size": plain("long", "short")}))


@pytest.mark.filterwarnings("ignore:The gold has")
def test_a_thousand_labels_are_served_stopped_and_paid(host, db):
    labels = [f"species {n}" for n in range(1000)]
    truth = dict(zip(items(30)["task"], random.Random(0).sample(labels, 30), strict=True))
    design = crowdui.optimize(labels, worker_accuracy=0.8, max_bonus=10)
    gold = dict(list(truth.items())[:14])
    asked = crowdui.Study.create(design, items(30), gold, answers_per_item=5, stop_at=0.9)
    server, finished = host(asked), 0
    while (worker := Worker(server.url, f"w{finished}")).step:
        while not worker.step.startswith("check"):
            worker.send(agree="yes", answer=labels[0])
        assert worker.start(asked).send(answer="species 1000").status == 400
        finished += bool(worker.finish(truth.get))
    found = crowdui.aggregate(db).labels.set_index("task")["label"]
    assert finished < 5 and found.to_dict().items() >= dict(list(truth.items())[14:]).items()
    assert crowdui.pay(db).total_cents == 40 * finished
