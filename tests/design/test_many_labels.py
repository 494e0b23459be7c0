import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from crowdui import CrowdUIError, Design, optimize
from crowdui.design import accuracy, hard_items, histograms
from crowdui.design.explain import explain
from crowdui.design.forecast import performance
from crowdui.tables.label_list import read_label_list


def names(count):
    return [f"breed {at}" for at in range(count)]


def long_tailed(count):
    shares = 1 / np.arange(1, count + 1)
    return dict(zip(names(count), shares / shares.sum(), strict=True))


@pytest.mark.parametrize("prior", [names(60), long_tailed(120), names(1000)], ids=len)
def test_many_labels_get_the_plain_question_in_a_small_file(prior, tmp_path):
    design = optimize(prior, workers=3)
    assert (design.family, design.flat_bonus) == ("plain", 20)
    assert design.pay_for("breed 7", "breed 7") == 20
    assert design.pay_for("breed 7", "breed 8") == 0
    assert design.forecast.expected_bonus > 3 * design.forecast.guess_bonus
    assert "no range for real crowds" in " ".join(design.summary().split())
    assert len(design.summary()) < 1500
    assert len(explain(design).rows) == 2
    assert design.save(tmp_path / "design.json").stat().st_size < 30_000
    assert Design.load(tmp_path / "design.json") == design


def test_the_likeliest_label_pays_best_as_the_whole_table_says():
    design = optimize(long_tailed(120))
    beliefs = np.random.default_rng(0).dirichlet(np.full(120, 0.1), 200)
    assert (design.respond(beliefs).argmax(axis=1) == (beliefs @ np.transpose(design.table)).argmax(axis=1)).all()


def test_the_quick_forecast_agrees_with_the_exact_sum(monkeypatch):
    design = optimize(long_tailed(30), workers=3)
    exact = performance(design)
    for module in (accuracy, hard_items, histograms):
        monkeypatch.setattr(module, "MAX_TABLE_LABELS", 10)
    quick = performance(replace(design))
    assert exact.stderr == 0 < quick.stderr
    assert quick.error == pytest.approx(exact.error, abs=3 * quick.stderr)


def test_reworded_choices_are_saved(tmp_path):
    design = optimize(names(120), wording={"breed 3": "A pug"})
    assert Design.load(design.save(tmp_path / "design.json")).choices[3].text == "A pug"


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (1001, {}, "a question can have 1,000"),
        (120, {"family": "full"}, "only the plain question"),
        (120, {"choices": 121}, "only the plain question"),
        (120, {"recall": {"breed 1": 0.9}}, "only the plain question"),
        (120, {"samples": "1-5"}, "Use `samples='1-2'`"),
    ],
)
def test_more_than_the_limits_is_refused(count, options, message):
    with pytest.raises(CrowdUIError, match=message):
        optimize(names(count), **options)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "tench, Tinca tinca\r\n\r\n NA \r\n007", ["tench, Tinca tinca", "NA", "007"]),
        ("a.txt", "Label\npug\nboxer\n", ["pug", "boxer"]),
        ("a.csv", "id,Class\n1,pug\n2,boxer\n", ["pug", "boxer"]),
        ("a.csv", "label,share\npug,75%\nboxer,25%\n", {"pug": 0.75, "boxer": 0.25}),
        ("a.csv", "label;share\npug;0,75\nboxer;0,25\n", {"pug": 0.75, "boxer": 0.25}),
        ("a.csv", "label;count\npug;30\nboxer;10\n", {"pug": 0.75, "boxer": 0.25}),
    ],
)
def test_labels_are_read_from_a_file(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text, newline="")
    assert read_label_list(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pug\nboxer\ncollie\n", "has no column 'label'"),
        ("label\npug\nPug\n", "row 3: 'Pug' is listed twice"),
        ("label,count\npug,3\nboxer,0\n", "row 3: the count must be above 0"),
        ("label,count\npug,3\nboxer,1\nGrand Total,4\n", "row 4: 'Grand Total' is the sum of the other rows"),
        ("label,share\npug,0.5\nboxer,\n", "row 3: the share must be a number"),
        ("label,share\npug,0.5\nboxer,0.2\n", "add up to 0.7"),
    ],
)
def test_a_doubtful_file_of_labels_is_refused(cli, text, message):
    Path("labels.csv").write_text(text)
    assert message in cli("design", "--labels-file", "labels.csv", ok=False).stderr


def test_the_command_takes_a_file_of_labels(cli):
    Path("breeds.txt").write_text("\n".join(names(120)))
    cli("design", "--labels-file", "breeds.txt", "--out", "design.json")
    assert json.loads(Path("design.json").read_text())["labels"] == names(120)
    assert "would replace" in cli("design", "--labels-file", "breeds.txt", "--out", "breeds.txt", ok=False).stderr
