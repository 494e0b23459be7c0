import csv

import pytest

from crowdui import optimize
from crowdui.design.accuracy import Setting
from crowdui.design.forecast import performance
from crowdui.design.heuristic import heuristic_evidence

pytestmark = pytest.mark.filterwarnings("ignore:With this question")


def options_for(question):
    words = question.split()
    if words[0] in ("plain", "full"):
        return {"family": words[0]}
    if words[0] == "best":
        return {"choices": int(words[2])}
    if words[0] == "shadow":
        return {"shadow": words[1:]}
    return {"thresholds": words[2], "at_least": words[0] == "at"}


def test_every_exact_value(data):
    rows = list(csv.DictReader((data / "golden.csv").read_text().splitlines()))
    assert len(rows) > 50
    for row in rows:
        prior = dict(zip("abc", row["prior"].split(), strict=False))
        settings = {name: row[name] for name in ("noise", "samples", "workers")}
        design = optimize(prior, **settings, max_bonus=200, **options_for(row["question"]))
        if row["method"] == "heuristic":
            setting = Setting(design.prior, design.workers)
            decision = setting.trusting(heuristic_evidence(design, int(row["samples"]))[1])
            error = setting.of_choices(design.likelihood(), decision).error
        else:
            error = performance(design, method=row["method"]).error
        assert error == pytest.approx(float(row["error"]), abs=1e-8), row


def test_the_papers_bonus():
    design = optimize({"carpet": 0.8, "granite": 0.2}, noise=0.85, samples=5, workers=25, thresholds=0.8, max_bonus=8)
    assert design.bonus_cents == ((2, 0), (0, 8))
    assert [choice.text for choice in design.choices] == ["more than 80% carpet", "no more than 80% carpet"]


def test_a_cut_on_the_prior_reports_its_ties():
    design = optimize({"carpet": 0.8, "granite": 0.2}, noise=0.7, thresholds=0.8, at_least=True)
    assert 1 - design.accuracy == pytest.approx(0.069, abs=0.001)
    assert design.forecast.ties.share == pytest.approx(0.15, abs=0.005)
    assert design.forecast.ties.worst_error == pytest.approx(0.181, abs=0.001)
    assert "error can be 18.1" in " ".join(design.summary().split())


@pytest.mark.parametrize(
    ("prior", "workers", "errors"),
    [
        ((0.7, 0.2, 0.1), 5, (0.1502, 0.1365, 0.1246)),
        ((0.7, 0.2, 0.1), 9, (0.0858, 0.0733, 0.0625)),
        ((0.6, 0.25, 0.1, 0.05), 5, (0.1665, 0.1540, 0.1392)),
    ],
)
def test_richer_questions_reach_the_best_known_errors(prior, workers, errors):
    k = len(prior)
    for choices, error in zip((k, k + 1, 2 * k), errors, strict=True):
        design = optimize(
            dict(zip("abcd", prior, strict=False)), noise=0.7, workers=workers, choices=choices, max_bonus=50
        )
        assert 1 - design.accuracy <= error + 0.001
        assert len(design.choices) <= choices
