import pytest
from server_client import Worker
from server_studies import design, known, study

from crowdui.store.snapshot import read_store

OVER, UP_TO = (choice.id for choice in design().choices)


def paid(count=4, **settings):
    return study(count, gold=known("g", 4, 4), items_per_worker=5, **settings)


def test_the_steps_come_in_order_and_the_code_only_after_the_last_answer(host, db):
    server = host(paid(practice=known("p", 1, 1), consent="We are a lab.", completion_code="C0DE"))
    ann = Worker(server.url, "ann")
    assert "We are a lab." in ann.page
    assert read_store(db).workers.empty
    assert ann.send(agree="yes").step == "instructions"
    assert "We check 1 of your answers" in ann.page
    assert ann.send().shown == "p0"
    assert "This one is carpet." in ann.send(answer=OVER).page
    assert "would earn 2¢" in ann.page
    assert "would earn 0¢" in ann.send().send(answer=OVER).page
    assert ann.send().step == "check-0"
    given = ann.finish()
    assert [n for n, reply in enumerate(ann.replies) if "C0DE" in reply.text] == [len(ann.replies) - 1]
    assert list(read_store(db).answers["task"]) == list(given)
    assert sorted(task[0] for task in given) == list("gtttt")


def test_no_step_can_be_jumped(host):
    ann = Worker(host(paid()).url, "ann")
    assert ann.send(step="instructions").step == "consent"
    ann.send(agree="yes")
    for step in ("check-0", "feedback-0", "item", "more-1", "finished"):
        assert ann.send(step=step, answer="2").step == "instructions"


@pytest.mark.parametrize(
    ("family", "told", "wrong", "why", "right"),
    [
        ("threshold", 90, UP_TO, "Here, the chance of carpet is 90%", OVER),
        ("plain", 90, "granite", "Here, the chance of granite is 10%", "carpet"),
        ("cant-tell", 90, "granite", "“granite”: when the chance of granite is about", "carpet"),
        ("full", 70, "100/0", "You answered “100% carpet”", "67/33"),
    ],
)
def test_without_practice_items_she_starts_on_an_easy_imagined_one(host, family, told, wrong, why, right):
    ann = Worker(host(study(family=family)).url, "ann").send(agree="yes").send()
    assert f"{told}% likely to be carpet" in ann.shown
    assert "Not quite." in ann.send(answer=wrong).page
    assert why in ann.page
    assert "That is right." in ann.reload().send(answer=right).page


def test_the_second_exercise_is_one_where_the_likeliest_label_is_not_the_answer(host):
    ann = Worker(host(paid()).url, "ann").send(agree="yes").send().send(answer=OVER).send()
    assert "70% likely to be carpet" in ann.shown
    assert "“no more than 80% carpet” earns 2.4¢, while “more than 80% carpet” earns 1.4¢" in ann.send(answer=OVER).page


def test_without_gold_no_bonus_is_promised_or_checked(host):
    ann = Worker(host(study()).url, "ann")
    assert ann.practise().step == "item"
    ann.finish()
    assert not any("bonus" in reply.text.lower() for reply in ann.replies)


def test_declining_stores_nothing(host, db):
    assert "return your submission" in Worker(host(paid()).url, "ann").send(agree="no").page
    assert read_store(db).workers.empty


def test_a_repeated_wrong_answer_uses_one_try_of_two(host):
    ann = Worker(host(paid()).url, "ann").practise()
    for _ in range(3):
        assert "one more try" in ann.send(step="check-0", answer="0").page
    assert ann.start().step == "item"


def test_failing_the_check_twice_asks_for_a_return_and_frees_her_items(host):
    server = host(paid(answers_per_item=1))
    ann = Worker(server.url, "ann").practise()
    assert "no items free" in Worker(server.url, "bob").page
    assert "A return is not a rejection" in ann.send(answer="0").send(answer="1").page
    assert "A return is not a rejection" in ann.send(step="check-2", answer="2").reload().page
    assert not ann.code
    assert len(Worker(server.url, "bob").finish()) == 5


def test_a_repeated_answer_counts_once_and_the_first_stands(host, db):
    ann = Worker(host(study()).url, "ann").start()
    form, first = ann.form, ann.shown
    second = ann.send(answer=OVER).shown
    assert (ann.send(**form, answer=UP_TO).status, ann.shown) == (200, second)
    assert read_store(db).answers[["task", "label"]].to_numpy().tolist() == [[first, OVER]]


@pytest.mark.parametrize(
    ("family", "answers"), [("plain", ["", "marble", "Carpet"]), ("full", ["50/51", "100", "-1/101", "٥٠/٥٠"])]
)
def test_an_answer_that_the_page_does_not_offer_is_refused(host, db, family, answers):
    ann = Worker(host(study(family=family)).url, "ann").start()
    first = ann.shown
    for answer in answers:
        assert (ann.send(answer=answer).status, ann.shown) == (400, first)
    assert read_store(db).answers.empty


def test_a_revisit_resumes_even_after_a_restart(host):
    ann = Worker(host(paid()).url, "ann", SESSION_ID="s1").start()
    ann.send(answer=OVER)
    server = host(paid())
    again = Worker(server.url, "ann", SESSION_ID="s1")
    assert (again.shown, again.form) == (ann.shown, ann.form)
    assert len(again.finish()) == 4
    assert Worker(server.url, "ann", SESSION_ID="s1").code == server.completion_code


def test_connect_and_prolific_ids_are_stored_with_their_submissions(host, db):
    server = host(study(1))
    Worker(server.url + "?participantId=007&assignmentId=A1&projectId=P").finish()
    Worker(server.url, "NA", STUDY_ID="x", SESSION_ID="s1").finish()
    assert read_store(db).answers[["worker", "assignment"]].to_numpy().tolist() == [["007", "A1"], ["NA", "s1"]]


@pytest.mark.parametrize("name", ["{{%PROLIFIC_PID%}}", "=1+1", "a,30", "a\nb", "<b>", "x" * 65, " "])
def test_an_id_that_could_spoil_a_payment_list_is_turned_away(host, name):
    visitor = Worker(host(study()).url, name)
    assert (visitor.status, visitor.step) == (400, "")


def test_a_colleague_can_label_set_after_set_and_meets_no_item_twice(host, db):
    server = host(study(12, gold=known("g", 2, 2), items_per_worker=5), colleagues=["Zoë & Co"])
    zoe = Worker(server.colleague_urls["Zoë & Co"])
    zoe.finish()
    while zoe.step.startswith("more"):
        zoe.send().finish()
    answers = read_store(db).answers
    assert sum(task.startswith("t") for task in answers["task"]) == 12
    assert answers["task"].is_unique
    first = answers["assignment"][0]
    assert set(answers["assignment"]) == {first, f"{first}/2", f"{first}/3"}
    assert "nothing more" in zoe.page
