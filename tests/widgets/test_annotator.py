import base64
import io
import json
import shutil
import wave
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from IPython.display import Markdown, display
from page_studies import breeds_study, pair_study, tags_study
from PIL import Image
from widget_driver import act, notices, shown

import crowdui
from crowdui.widgets.annotator.state import Session
from crowdui.widgets.items import load_items

TEXTS = [f"text {n}" for n in range(5)]


def answer(widget, value):
    return act(widget, "answer", at=widget._session.at, value=value, seconds=1.5)


def first(items, display=None):
    loaded = load_items(items, display)
    return loaded.show(loaded.items[0])


def decoded(address):
    return io.BytesIO(base64.b64decode(address.partition(",")[2]))


@pytest.mark.parametrize(
    "options",
    [{"family": "plain"}, {"thresholds": 0.8}, {"shadow": [0.7, 0.3]}, {"confidence": [0.6, 0.9]}, {"ordered": True}],
)
def test_every_choice_of_every_question_is_shown_and_saved(options):
    design = crowdui.optimize({"a": 0.7, "b": 0.3}, noise=0.5, **options)
    widget = crowdui.annotate(design, TEXTS, worker="ann")
    for choice in design.choices:
        assert choice.text in shown(widget)
        answer(widget, choice.id)
    saved = crowdui.read_answers("study.db", design)
    assert saved["label"].tolist() == [choice.id for choice in design.choices]
    assert set(zip(saved["worker"], saved["seconds"], strict=True)) == {("ann", 1.5)}


def test_a_slider_is_saved_as_chances_and_shown_again_on_going_back():
    widget = crowdui.annotate(crowdui.optimize(["a", "b", "c"], family="full"), TEXTS)
    answer(widget, "20/70/10")
    assert widget.answers.loc[0, ["label", "p_a", "p_b", "p_c"]].tolist() == ["b", 0.2, 0.7, 0.1]
    act(widget, "back", at=1)
    assert 'data-earlier="20/70/10"' in widget._frame["body"]


def test_back_and_skip_never_lose_an_answer_and_a_new_session_carries_on():
    study = crowdui.Study.create(crowdui.optimize(["a", "b"], family="plain"), load_items(TEXTS).items)
    session = Session(study, "study.db", "ann")
    session.answer({"": "a"})
    session.answer({"": "a"})
    session.skip()
    for _ in range(9):
        session.back()
    session.skip()  # over the first answer
    session.answer({"": "b"})
    assert (session.answers, session.skipped, session.at) == ({"0": {"": "a"}, "1": {"": "b"}}, {"2"}, 3)

    again = Session(study, "study.db", "ann")
    assert (again.answers, again.skipped, again.at) == (session.answers, {"2"}, 3)
    again.answer({"": "a"})
    again.answer({"": "a"})
    assert again.item is None
    again.reopen_skipped()
    assert again.item.text == "text 2"


def saved(widget):
    return dict(zip(widget.answers["task"], widget.answers["label"], strict=True))


def test_a_copied_cell_cannot_skip_an_answer_away_and_catches_up():
    one, copy = (crowdui.annotate(["a", "b"], TEXTS, worker="ann") for _ in range(2))
    answer(one, "a")
    answer(one, "b")
    act(copy, "skip", at=0)
    assert saved(copy) == {"0": "a", "1": "b"}
    assert "Item 3 of 5" in shown(copy) and "2 of 5 answered" in shown(copy) and "skipped" not in shown(copy)


def test_a_copied_cell_shows_an_answer_that_it_had_not_seen_before_it_changes_it():
    one, copy = (crowdui.annotate(["a", "b"], TEXTS, worker="ann") for _ in range(2))
    answer(one, "a")
    assert "answered elsewhere" in answer(copy, "b")
    assert saved(copy) == {"0": "a"} and 'data-earlier="a"' in copy._frame["body"]
    assert not answer(copy, "b")
    assert saved(one) == {"0": "b"}
    answer(one, "a")
    assert not answer(copy, "a")  # the same answer is no conflict


def test_an_item_that_was_skipped_and_then_answered_elsewhere_is_not_reopened():
    one = crowdui.annotate(["a", "b"], TEXTS[:2], worker="ann")
    act(one, "skip", at=0)
    act(one, "skip", at=1)
    copy = crowdui.annotate(["a", "b"], TEXTS[:2], worker="ann")
    act(copy, "reopen", at=2)
    answer(copy, "b")
    act(one, "reopen", at=2)
    assert "Item 2 of 2" in shown(one)
    act(one, "skip", at=1)
    assert saved(one) == {"0": "b"} and "1 of 2 answered, 1 skipped" in shown(one)


def test_a_pair_is_swapped_for_some_items_and_stored_unswapped(tmp_path):
    path, truth = pair_study(tmp_path)
    widget, sides = crowdui.annotate(path, worker="ann"), {}
    while item := widget._session.item:
        first, second = ("sorted(" in side for side in widget._frame["body"].split("cui-sides")[1].split("<h3")[1:3])
        sides[item.task] = "tie" if first == second else "A" if first else "B"
        assert "answer_a" not in widget._frame["body"]
        assert not answer(widget, json.dumps({"_q1": sides[item.task], "_q2": truth[item.task]["clear"]}))
        if widget._session.item:
            assert f"you answered “better: {sides[item.task]} ·" in shown(widget)
    stored = widget.answers
    assert all(truth[row.task][row.question] == row.label for row in stored.itertuples())
    for row in stored.query("question == 'better' and label != 'tie'").itertuples():
        assert row.swapped == (sides[row.task] != row.label)
    act(widget, "back", at=len(sides))
    assert f"&#34;_q1&#34;: &#34;{sides[widget._session.item.task]}&#34;" in widget._frame["body"]


def test_a_screen_is_saved_whole_or_not_at_all(tmp_path):
    widget = crowdui.annotate(tags_study(tmp_path)[0])
    blank = {f"_q{n}": "no" for n in range(1, 6)}
    assert "None of these" in answer(widget, json.dumps(blank))
    assert "no choice" in answer(widget, json.dumps({"_q1": "yes"}))
    assert widget.answers.empty
    answer(widget, json.dumps(blank | {"": "!none"}))
    assert widget.answers["label"].tolist() == ["no"] * 5


def test_the_still_copy_of_many_labels_is_short(tmp_path):
    still = crowdui.annotate(breeds_study(tmp_path)[0])._repr_mimebundle_()[0]["text/html"]
    assert "Löwchen" in still and "and 110 more" in still and "Welsh" not in still


def test_columns_that_will_not_be_shown_draw_a_warning():
    frame = pd.DataFrame({"task": ["x"], "text": ["Why?"], "answer_a": ["Because it is so, and no other way."]})
    assert "answer_a" in notices(crowdui.annotate(["a", "b"], frame))


def test_a_display_function_gets_named_fields_but_cannot_show_a_pair(tmp_path):
    frame = pd.DataFrame({"task": ["x"], "ask": ["Why?"], "reply": ["So."]})
    study = crowdui.Study.create(crowdui.optimize(["a", "b"]), frame, fields={"ask": "text", "reply": "code"})
    assert "Why? -> So." in shown(crowdui.annotate(study, display=lambda item: f"{item['ask']} -> {item['reply']}"))
    with pytest.raises(crowdui.CrowdUIError, match="swapped at random"):
        crowdui.annotate(pair_study(tmp_path)[0], db="pair.db", display=print)


def test_an_answer_from_a_view_that_fell_behind_is_not_given_to_another_item():
    widget = crowdui.annotate(["a", "b"], TEXTS)
    for _ in range(2):
        act(widget, "answer", at=0, value="a", seconds=1)
    assert widget.answers["task"].tolist() == ["0"]


def test_an_answer_that_cannot_be_saved_is_reported_and_the_item_stays():
    widget = crowdui.annotate(["a", "b"], TEXTS)
    widget._session.store.db.execute("PRAGMA query_only = 1")
    assert "Cannot use the database study.db" in answer(widget, "a")
    assert "Item 1 of 5 text 0" in shown(widget)


def test_a_copy_of_the_file_taken_while_the_widget_is_open_has_every_answer():
    widget = crowdui.annotate(["a", "b"], TEXTS)
    answer(widget, "b")
    shutil.copy("study.db", "copy.db")
    assert crowdui.read_answers("copy.db")["label"].tolist() == ["b"]


def test_annotators_share_a_pilot_in_even_arms_which_is_reported_and_paid_from_its_database(files, design):
    arms = crowdui.match_bonuses(design)
    study = crowdui.Study.create(arms, "items.csv", "gold.csv")
    widgets = [crowdui.annotate(study, worker=f"w{n}") for n in range(4)]
    assert Counter(widget.arm for widget in widgets) == dict.fromkeys(arms, 2)
    assert "We check 10 of your answers" in shown(widgets[0])
    for _ in range(40):
        for widget in widgets:
            truth = study.gold.get(widget._session.item.task, "carpet")
            answer(widget, arms[widget.arm].choices[truth == "granite"].id)
    assert "All done" in shown(widgets[0])
    assert crowdui.annotate(study, worker="w3").arm == widgets[3].arm
    errors = crowdui.report("study.db").errors.query("matched and workers == 2")
    assert set(errors.dropna(subset="observed")["arm"]) == set(arms)
    earned = [8 * arms[widget.arm].table[0][0] + 2 * arms[widget.arm].table[1][1] for widget in widgets]
    assert crowdui.pay("study.db").bonuses["bonus_cents"].tolist() == earned


def test_enriched_gold_is_dealt_in_the_priors_proportions(files, design):
    gold = {f"t{n}": "carpet" if n < 8 else "granite" for n in range(16)}
    widget = crowdui.annotate(design, "items.csv", gold=gold)
    assert "10 of the 16 gold items" in notices(widget)
    assert Counter(gold[task] for task in widget._session.tasks if task in gold) == {"carpet": 8, "granite": 2}


def test_with_no_gold_no_money_is_promised(design):
    assert "¢" not in shown(crowdui.annotate(design, TEXTS))


@pytest.mark.parametrize("items", [TEXTS, [np.eye(3) * n for n in range(3)]])
def test_items_that_changed_places_are_refused(items):
    answer(crowdui.annotate(["a", "b"], items), "a")
    assert "Item 2" in shown(crowdui.annotate(["a", "b"], [*items, items[0]]))
    with pytest.raises(crowdui.CrowdUIError, match="showed something else"):
        crowdui.annotate(["a", "b"], items[::-1])


PIXELS = np.array([[0, 51], [204, 255]], np.uint8)
COLOURED = np.dstack([PIXELS] * 3)


@pytest.mark.parametrize(
    "picture",
    [
        *(PIXELS, PIXELS / 255, PIXELS * 3.0 - 9, PIXELS[..., None], COLOURED, COLOURED.astype(int)),
        *(COLOURED.transpose(2, 0, 1), Image.fromarray(PIXELS), Image.fromarray(PIXELS.astype(np.uint16) * 257)),
    ],
)
def test_arrays_and_pil_images_show_as_their_pixels(picture):
    assert (np.asarray(Image.open(decoded(first([picture]).parts["image_url"]))) == COLOURED).all()


def test_samples_with_a_rate_become_a_sound():
    with wave.open(decoded(first([(np.zeros((800, 2)), 8000)]).parts["audio_url"])) as sound:
        assert (sound.getnchannels(), sound.getnframes(), sound.getframerate()) == (2, 800, 8000)


def test_paths_and_addresses_are_media_and_name_their_tasks_and_other_strings_are_text():
    Image.fromarray(PIXELS).save("a.png")
    places = [Path("a.png"), "https://example.org/b.MP3?key=1"]
    assert list(load_items(places).items.tasks) == ["a.png", places[1]]
    assert decoded(first(places).parts["image_url"]).read() == Path("a.png").read_bytes()
    assert first(places[1:]).parts == {"audio_url": places[1]}
    assert first(["https://example.org/7"]).parts == {"image_url": "https://example.org/7"}
    assert first(["I sent you b.png", "NA"]).parts == {"text": "I sent you b.png"}


@pytest.mark.parametrize(
    ("items", "tasks"),
    [
        ({"007": "x", 7: "y"}, ["007", "7"]),
        (pd.Series(["x", "y"], [10, 20]), ["10", "20"]),
        (pd.DataFrame({"Text": ["x", "y"]}, [3, 4]), ["3", "4"]),
        (pd.DataFrame({"id": ["p", "q"], "image": [PIXELS, PIXELS]}), ["p", "q"]),
        (np.zeros((2, 4, 4)), ["0", "1"]),
    ],
)
def test_tasks_are_keys_ids_or_positions(items, tasks):
    assert list(load_items(items).items.tasks) == tasks
    assert first(items).parts


@pytest.mark.parametrize(
    ("items", "words"),
    [
        ([], "no items"),
        (["x", None], "'1' is empty"),
        (pd.Series(["x", "y"], [1, 1]), "Several items have the id '1'"),
        (["gone.png"], "'gone.png'. Check the path"),
        ([Path("scan.dcm")], "give a display function"),
        (pd.DataFrame({"age": [3]}), "nothing to show"),
        (7, "not int"),
    ],
)
def test_bad_items_are_refused_before_a_database_is_made(items, words):
    with pytest.raises(crowdui.CrowdUIError, match=words):
        crowdui.annotate(["a", "b"], items)
    assert not Path("study.db").exists()


def test_a_display_function_gets_a_row_and_may_print_display_or_return(shell):
    def show(row):
        print("Age", row["age"])
        display(Markdown("*hi*"))
        return row.to_frame()

    people = pd.DataFrame({"age": [31]})
    printed, marked, table = first(people, show).outputs
    assert (printed["text"], marked["data"]["text/markdown"]) == ("Age 31\n", "*hi*")
    assert "<table" in table["data"]["text/html"]
    people.to_csv("people.csv", index=False)
    assert first("people.csv", lambda row: f"aged {row['age']}").parts == {"text": "aged 31"}


def test_an_item_that_cannot_be_shown_says_why_and_can_be_skipped():
    widget = crowdui.annotate(["a", "b"], [0, 1], display=lambda n: f"{1 / n}")
    assert "ZeroDivisionError" in shown(widget)
    act(widget, "skip", at=0)
    assert "Item 2 of 2 1.0" in shown(widget)
    assert "not a picture" in first([np.arange(5)]).problem


def test_the_still_copy_has_the_question_and_the_progress():
    widget = crowdui.annotate(["<i>", "b"], ["<script>"], worker="ann")
    assert "<script>" not in widget._frame["body"]
    answer(widget, "b")
    still = widget._repr_mimebundle_()[0]["text/html"]
    assert "&lt;i&gt;" in still
    assert "ann has answered 1 of 1 items" in still
