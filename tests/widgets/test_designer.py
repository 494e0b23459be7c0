import html
import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from widget_driver import act, notices, shown, typed

import crowdui
from crowdui.base.money import format_money
from crowdui.design.forecast import performance, plain_design
from crowdui.widgets.designer import figures
from crowdui.widgets.designer.view import _FAMILIES


def shares(widget):
    return dict(zip(widget.design.labels, widget.design.prior, strict=True))


def test_the_controls_give_the_design_that_optimize_gives():
    widget = crowdui.designer()
    for name, value in {"prior:1": "35", "accuracy": "75", "workers": "15", "choices": "3", "max_bonus": "30"}.items():
        assert act(widget, "set", name=name, value=value) == ""
    prior = {"carpet": 0.65, "granite": 0.35}
    expected = crowdui.optimize(prior, worker_accuracy=0.75, workers=15, choices=3, max_bonus=30)
    assert widget.design == expected
    for text in (f"{1 - expected.accuracy:.1%}", f"{1 - expected.plain_accuracy:.1%}", expected.choices[1].text):
        assert text in shown(widget)


@pytest.mark.parametrize("labels", ["a, b", "a, b, c", "a, b, c, d"])
def test_every_kind_of_question_can_be_chosen_and_drawn(labels):
    widget = crowdui.designer(workers=3, samples="1-2")
    act(widget, "set", name="labels", value=labels)
    for family in _FAMILIES:
        assert "Error" not in act(widget, "set", name="family", value=family), family
        assert widget.design.question in shown(widget)
    assert widget.design.ordered


def test_a_share_moves_the_others_in_proportion_and_may_be_tiny():
    widget = crowdui.designer({"a": 0.6, "b": 0.3, "c": 0.1}, family="plain", noise=0.2)
    typed(widget, prior_0="20")
    assert widget.design.prior == pytest.approx((0.2, 0.6, 0.2))
    typed(widget, prior_2="0.5")
    assert widget.design.prior == pytest.approx((0.2, 0.795, 0.005))
    typed(widget, prior=[0.7004, 0.31, -0.2])
    assert widget.design.prior == pytest.approx((0.68, 0.31, 0.01))


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("percents", [(3, 7, 90), (90, 9.5, 0.5)])
def test_shares_that_add_up_stay_as_typed_in_any_order(percents, order):
    widget = crowdui.designer(["a", "b", "c"], family="plain", noise=0.2)
    typed(widget, **{f"prior_{at}": str(percents[at]) for at in order})
    assert widget.design.prior == pytest.approx(np.divide(percents, 100))


def test_shares_and_goals_follow_their_labels_when_those_are_retyped():
    widget = crowdui.designer({"ok": 0.97, "defect": 0.03}, recall={"defect": 0.8}, noise=0.4, family="plain")
    typed(widget, labels="defect, ok")
    assert (shares(widget), widget.design.recall) == ({"defect": 0.03, "ok": 0.97}, (0.8, 0))
    typed(widget, labels="fine, Defect")
    assert (shares(widget), widget.design.recall) == ({"fine": 0.97, "Defect": 0.03}, (0, 0.8))
    assert "Check the shares: 'unclear' got 3%" in typed(widget, labels="unclear, fine, Defect")
    assert (shares(widget), widget.design.recall) == ({"unclear": 0.03, "fine": 0.94, "Defect": 0.03}, (0, 0, 0.8))
    assert "went with that label" in typed(widget, labels="unclear, fine")
    assert (shares(widget), widget.design.recall) == ({"unclear": 0.03, "fine": 0.97}, ())


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("labels", "only", "number of labels"),
        ("labels", "a, A", "both 'a'"),
        ("prior:0", "100", "from 0.01% to 99.99%"),
        ("prior:0", "", "must be a number"),
        ("accuracy", "40", "guessing is 50% right"),
        ("workers", "2.5", "whole number"),
        ("fee", "-3", "from 0% to 100%"),
        ("recall:1", "101", "recall"),
        ("media_url", "here", "https://"),
        *((name, "nowhere.csv", "nowhere.csv") for name in ("items", "gold", "models", "guidelines", "labels")),
    ],
)
def test_a_refused_value_stays_marked_and_nothing_is_written_until_it_is_mended(name, value, words, files):
    widget = crowdui.designer(items="items.csv")
    before, there = widget.design, set(files.iterdir())
    assert words in act(widget, "set", name=name, value=value)
    assert words in typed(widget, max_bonus="20")
    assert f'data-set="{name}" value="{value}" aria-invalid' in widget._frame["body"]
    assert "First mend" in act(widget, "build", out="task", platform="turkle")
    assert "First mend" in act(widget, "save", path="new.json")
    assert "First mend" in act(widget, "study", path="new.toml")
    with pytest.raises(crowdui.CrowdUIError, match="First mend"):
        _ = widget.study
    assert (widget.design, set(files.iterdir())) == (before, there)
    assert act(widget, "restore") == ""
    assert len(widget.study.items) == 40


def test_a_warning_is_shown_in_the_widget():
    assert "cannot overturn the prior" in notices(crowdui.designer({"a": 0.99, "b": 0.01}, noise=0.9, workers=1))


def test_a_design_stays_as_given_until_a_control_moves_and_keeps_its_question():
    own = crowdui.optimize({"a": 0.8, "b": 0.2}, thresholds=0.6, noise=0.7, costs={"b": 3}, question="Is it a?")
    widget = crowdui.designer(own)
    typed(widget, fee="20")
    assert widget.design is own
    typed(widget, workers="11")
    assert widget.design == crowdui.optimize(
        {"a": 0.8, "b": 0.2}, noise=0.7, costs={"b": 3}, workers=11, question="Is it a?"
    )


@pytest.mark.parametrize("prior", [{"a": 0.8, "b": 0.2}, {"a": 0.6, "b": 0.3, "c": 0.1}])
def test_the_cells_that_are_drawn_tile_the_simplex_and_match_the_pay(prior):
    design = crowdui.optimize(prior, noise=0.7, choices=len(prior) + 1, workers=5)
    size = 0
    for choice in range(len(design.choices)):
        corners = figures.cell(design, choice)
        inside = np.random.default_rng(0).dirichlet(np.ones(len(corners)), 200) @ corners
        assert design.respond(inside)[:, choice].all()
        x, y = corners[:, 0], corners[:, 1]
        size += np.ptp(x) if len(prior) == 2 else abs(x @ np.roll(y, 1) - y @ np.roll(x, 1))
    assert size == pytest.approx(1)


def test_the_curves_read_off_the_axes_as_the_predicted_errors(design):
    plot = figures.plot(design)
    (bottom, _), (top, most) = plot.y_ticks[0], plot.y_ticks[-1]
    asked = [(design, "map"), (plain_design(design), "map"), (plain_design(design), "majority")]
    for curve, (question, method) in zip(plot.curves, asked, strict=True):
        read = [(bottom - y) / (bottom - top) * float(most[:-1]) / 100 for _, y in curve.points]
        exact = [performance(question, count, method=method).error for count in figures.worker_counts(design.workers)]
        assert read == pytest.approx(exact, abs=1e-3)


def test_the_preview_and_the_cost_are_those_of_the_task_that_is_built(files):
    widget = crowdui.designer("design.json", "items.csv", gold="gold.csv")
    act(widget, "set", name="base_pay", value="45")
    act(widget, "set", name="fee", value="20")
    said = act(widget, "build", out="task", platform="turkle")
    base, bonus = 2 * 5 * 45, 2 * 5 * 4 * widget.design.forecast.expected_bonus  # HITs × workers × pay
    assert f"Base pay comes to {format_money(base)}" in said
    assert format_money(1.2 * (base + bonus)) in shown(widget)
    page = html.unescape(re.search('data-page="([^"]*)"', widget._frame["body"])[1])
    built = Path("task/preview.html").read_text()
    assert page.partition('<section class="cui-card')[0] == built.partition('<section class="cui-card')[0]
    assert "Swatch &lt;10&gt;" in page


def test_a_study_file_brings_its_settings_to_the_task(files):
    Path("study.toml").write_text('design = "design.json"\nitems = "items.csv"\ngold = "gold.csv"\ntitle = "Floors"')
    widget = crowdui.designer("study.toml")
    act(widget, "set", name="workers", value="7")
    assert (widget.study.title, widget.study.answers_per_item, len(widget.study.gold)) == ("Floors", 7, 10)
    assert "Error" in typed(widget, labels="wood, tile")
    assert typed(widget, gold="") == ""
    assert widget.study.design.labels == ("wood", "tile")


def test_saving_over_another_file_takes_a_second_click(files, design):
    widget = crowdui.designer(workers=21)
    assert "Click again" in act(widget, "save", path="design.json")
    assert crowdui.Design.load("design.json") == design
    assert "Saved" in act(widget, "save", path="design.json")
    assert crowdui.Design.load("design.json") == widget.design


@pytest.mark.parametrize(
    ("action", "values"),
    [("save", {"path": "new.json"}), ("study", {"path": "new.toml"}), ("build", {"out": "task", "platform": "turkle"})],
)
def test_replacing_its_own_earlier_files_takes_a_second_click_each_time(files, action, values):
    widget = crowdui.designer(items="items.csv")
    assert "Error" not in act(widget, action, **values)
    for workers in ("5", "7"):
        before = {path: path.read_bytes() for path in files.rglob("*.*")}
        typed(widget, workers=workers)
        assert "Click again" in act(widget, action, **values)
        assert before == {path: path.read_bytes() for path in files.rglob("*.*")}
        assert "Error" not in act(widget, action, **values)
        assert before != {path: path.read_bytes() for path in files.rglob("*.*")}


def test_building_says_what_it_lacks():
    assert "needs items" in act(crowdui.designer(), "build", out="task", platform="mturk")
    arrays = crowdui.designer(items=[np.eye(4)])
    assert "only in this notebook" in act(arrays, "build", out="task", platform="mturk")


def test_the_still_copy_has_the_figures_and_keeps_labels_as_text():
    widget = crowdui.designer({"<img src=x>": 0.8, 'b, "c"': 0.2})
    still = widget._repr_mimebundle_()[0]["text/html"]
    assert still.count("<svg") == 2
    assert f"{1 - widget.design.accuracy:.1%}" in still
    assert "<img" not in still + widget._frame["body"]
    text = html.unescape(re.search('data-set="labels" value="([^"]*)"', widget._frame["body"])[1])
    act(widget, "set", name="labels", value=text)
    assert widget.design.labels == ("<img src=x>", 'b, "c"')


def test_hard_items_are_typical_until_they_are_set():
    widget = crowdui.designer()
    typed(widget, accuracy=80)
    assert widget.design.model.hard_items == 0.06
    typed(widget, hard_items=2, accuracy=90)
    assert (widget.design.model.hard_items, round(widget.design.model.plain_accuracy(2), 3)) == (0.02, 0.9)


def test_a_designs_crowd_and_recall_last_through_other_changes():
    start = crowdui.optimize({"ok": 0.9, "bad": 0.1}, noise=0.5, hard_items=0.03, recall={"bad": 0.9})
    widget = crowdui.designer(start)
    typed(widget, workers=5, labels="fine, toxic")
    assert (widget.design.model, widget.design.recall) == (start.model, (0, 0.9))
    assert widget.design.forecast.recall[1] >= 0.9


def test_the_build_menu_starts_on_a_platform_that_is_open():
    menu = re.search(r'<select name="platform".*?</select>', crowdui.designer()._frame["body"], re.DOTALL)[0]
    assert re.findall(r'value="(\w+)"', menu) == ["turkle", "labelstudio", "mturk"]
