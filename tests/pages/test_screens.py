"""Pages with named fields, a pair, several questions or many labels, with no browser."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from page_studies import breeds_study, design_of, pair_study, study_of, tags_study

import crowdui
from crowdui import CrowdUIError, Study
from crowdui.pages.page import Page
from crowdui.pages.render import hit_page
from crowdui.server.practice import exercises, feedback


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    makers = {"pair": pair_study, "breeds": breeds_study, "tags": tags_study}
    return {name: Study.load(make(tmp_path_factory.mktemp(name))[0]) for name, make in makers.items()}


def html_of(study, slots=1):
    page = Page.of(study, "main")
    return hit_page(page, [page.variables(slot + 1) for slot in range(slots)], templates=study.templates)


def test_a_swapped_pair_looks_just_like_a_pair_whose_fields_were_exchanged():
    items = pd.DataFrame({"task": ["x", "y"], "new": ["1", "2"], "ask": "?", "old": ["2", "1"]})
    design, fields = crowdui.optimize(["A", "B"], pair=("A", "B")), dict.fromkeys(["new", "ask", "old"], "text")
    study = Study.create(design, items, fields=fields, pair={"A": "old", "B": "new"})
    page = Page.of(study, "main")
    one, other = page.show(study.items["x"], swapped=True), page.show(study.items["y"])
    assert hit_page(page, [one]) == hit_page(page, [other])
    assert [(place.caption, one[place.key]) for place in one.places] == [("A", "1"), ("B", "2"), ("ask", "?")]


def test_only_the_question_that_compares_is_mirrored(studies):
    page, form = Page.of(studies["pair"], "main"), {"answer_q1": "A", "answer_q2": "2"}
    assert page.read(form) == {"better": "A", "clear": "2"}
    assert page.read(form, swapped=True) == (stored := {"better": "B", "clear": "2"})
    assert page.form(stored, swapped=True) == form
    assert page.answered(3, stored, swapped=True) == "Item 3: you answered “better: A · clear: 2”."
    assert page.read(form | {"answer": "!broken"}) is None
    assert [option.id for option in page.several[0].options] == ["A", "tie", "B"]
    for partial in ({}, {"answer_q1": "A"}, form | {"answer_q2": "6"}):
        with pytest.raises(CrowdUIError):
            page.read(partial)


def test_a_tags_stated_threshold_is_where_its_table_makes_a_tick_pay(studies):
    thresholds = {}
    for question in Page.of(studies["tags"], "main").tags:
        title, *amounts = question.tag.pay
        right_tick, wrong_tick, right_blank, wrong_blank = (int(amount.rstrip("¢")) for amount in amounts)
        stated = thresholds[title] = int(re.fullmatch(r"tick if more than (\d+)% likely", question.tag.rule)[1])
        for percent in range(101):
            gain = percent * (right_tick - wrong_blank) + (100 - percent) * (wrong_tick - right_blank)
            assert (gain > 0) == (percent > stated) == question.tag.is_due(percent)
    assert thresholds["snow"] < 25 < thresholds["dog"]


def test_the_check_asks_about_a_cell_of_a_table_on_the_page(studies):
    page = Page.of(studies["tags"], "main")
    check = page.explanation.check
    assert "“dog”" in check.question and check.options[check.answer] == page.tags[0].tag.pay[1]
    assert all(name in html_of(studies["tags"]) for name in re.findall("“(.*?)”", check.why))


def test_practice_teaches_the_rarest_tags_threshold(studies):
    page = Page.of(studies["tags"], "main")
    (exercise,) = exercises(studies["tags"], page)
    assert "30% likely to have the tag “snow”" in exercise.item.text
    asked = exercise.asked(page)
    assert feedback(page, exercise, asked.read({"answer_q1": "yes"}))[0] == "That is right."
    verdict, *_, advice = feedback(page, exercise, asked.read({"answer_q1": "no", "answer": "!none"}))
    assert (verdict, advice) == ("Not quite.", "With that belief, tick it.")


def test_feedback_on_tags_names_only_the_mistakes(tmp_path):
    pd.DataFrame({"task": "t3", "question": ["dog", "person", "water"], "label": ["no", "yes", "yes"]}).to_csv(
        tmp_path / "practice.csv", index=False
    )
    study = Study.load(tags_study(tmp_path, practice="practice.csv")[0])
    page = Page.of(study, "main")
    given = {"dog": "yes", "grass": "yes", "person": "yes", "water": "no", "snow": "no"}
    assert feedback(page, exercises(study, page)[0], given) == [
        "The right answer is “person, water”.",
        "You missed: water.",
        "You ticked what does not apply: dog.",
    ]


def test_a_question_with_no_gold_promises_no_bonus():
    items = pd.DataFrame({"task": list("abcdefg"), "text": "x"})
    gold = pd.DataFrame({"task": list("abcde"), "question": "floor", "label": [*["carpet"] * 4, "granite"]})
    questions = {"pet": design_of("priced"), "floor": design_of("threshold")}
    with pytest.warns(crowdui.CrowdUIWarning, match="no label for 'pet'"):
        study = Study.create(items=items, gold=gold, questions=questions, items_per_worker=5)
    page = Page.of(study, "main")
    assert "If it is granite" in html_of(study) and "if cat" not in html_of(study).casefold().replace("it is ", "")
    assert "“floor”" in page.explanation.check.question


def test_the_terms_say_what_an_unanswered_check_earns_unless_the_sitting_began_without_that(studies):
    assert "or you stop before it, it earns 1¢." in Page.of(studies["pair"], "main").terms  # a guess of 5 gets 2¢
    assert Page.of(study_of("priced"), "main", released_terms=True).terms.endswith("did not load is not checked.")


def test_a_thousand_labels_are_listed_once_and_fit_a_hit():
    labels = [f"species {n:04}x" for n in range(1000)]
    items = pd.DataFrame({"task": labels, "text": "?"})
    study = Study.create(crowdui.optimize(labels), items, dict(zip(labels[:50], labels, strict=False)))
    with pytest.warns(crowdui.CrowdUIWarning):
        html = html_of(study, slots=20)
    assert html.count("species 0777x") == 1 and len(html.encode()) < 65_000


@pytest.mark.parametrize(
    ("kind", "name", "need"),
    [
        ("pair", "item.html", "named fields"),
        ("pair", "hit.html", "named fields"),
        ("pair", "intro.html", "guidelines"),
        ("pair", "page.css", "named fields"),
        ("breeds", "item.html", "definitions"),
        ("tags", "item.html", "several questions"),
        *(("tags", name, "several questions") for name in ("intro.html", "question.js", "question/keys.js", "hit.js")),
    ],
)
def test_an_own_template_that_would_leave_something_out_is_refused_by_name(studies, tmp_path, kind, name, need):
    older = {
        "item.html": "{% macro content(item) %}{{ item.get('text', '') }}{% endmacro %}"
        "{% macro card(page, item, name, heading, bare) %}{{ content(item) }}"
        "{% for option in page.options %}<input name={{ name }} value={{ option.id }}>{% endfor %}{% endmacro %}",
        "intro.html": "{% macro intro(page) %}{{ page.instruction }}{% endmacro %}",
    }
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(older.get(name, "/* ours */"))
    with pytest.raises(CrowdUIError, match=f"{re.escape(str(tmp_path / name))} cannot show {need}"):
        html_of(replace(studies[kind], templates=tmp_path))
    assert html_of(study_of("priced", templates=tmp_path))


@pytest.mark.parametrize("kind", ["pair", "breeds", "tags"])
def test_own_templates_that_build_on_the_built_in_ones_show_any_study(studies, tmp_path, kind):
    (tmp_path / "hit.html").write_text('{% extends "builtin/hit.html" %}{% block style %}.ours{}{% endblock %}')
    (tmp_path / "page.css").write_text('{% include "builtin/page.css" %}')
    assert html_of(replace(studies[kind], templates=tmp_path)).replace(".ours{}", "") == html_of(studies[kind])


def test_with_a_script_from_before_the_search_every_label_has_a_button(studies, tmp_path):
    (tmp_path / "question.js").write_text("// ours")
    assert html_of(replace(studies["breeds"], templates=tmp_path)).count('type="radio"') == 120 + 1
