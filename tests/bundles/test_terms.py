"""A bundle's results say what was asked and promised, and pay follows them."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from page_studies import input_rows, pair_study, study_of, tags_study
from platform_files import batch_results, hit_results, project_export, slots_of

from crowdui import CrowdUIError, CrowdUIWarning, Study, build, optimize, pay, read_answers

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
TEXTS = [f"Sentence {n}" for n in range(40)]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def worked(study, platform):
    """The results of two workers who always answer granite, which earns 8 on granite and nothing on carpet."""
    build(study, out="bundle", platform=platform)
    granite = study.design.choices[1].id
    if platform == "labelstudio":
        return project_export("export.json", "bundle", "AB", lambda *_: {"choice": [granite]})
    return hit_results("results.csv", input_rows(Path("bundle")), "AB", lambda *_: granite)


def checked_tasks():
    if Path("bundle/tasks.json").exists():
        (file,) = Path("bundle").glob("checks-*.json")
        return [task for task, _ in json.loads(file.read_text())["checks"]]
    return [slots_of(row)[int(field[7:])] for row in input_rows(Path("bundle")) for field in row["checks"].split()]


@pytest.mark.parametrize("platform", ["mturk", "labelstudio"])
@pytest.mark.parametrize("scored", [None, 5])
def test_pay_is_what_was_promised_whatever_the_study_says_later(platform, scored):
    study = study_of("threshold", TEXTS * 2, gold_each=20, gold_share=0.5, scored_gold=scored, currency="GBP")
    results = worked(study, platform)
    owed = 2 * 8 * sum(study.gold[task] == "granite" for task in checked_tasks())
    more_gold = {**study.gold, **dict.fromkeys(list(study.work())[:30], "granite")}
    later = Study.create(study.design, study.items, more_gold, currency="GBP", seed=5)
    for payout in (pay(results, study), pay(results, later), pay(results, "bundle/design.json", gold=more_gold)):
        assert (payout.total_cents, payout.currency) == (owed, "GBP")
    assert owed


def test_a_project_without_its_checks_is_paid_on_as_many_answers_with_a_warning():
    study = study_of("threshold", TEXTS, gold_each=20, currency="GBP")  # ten gold items, of which two are granite
    results = worked(study, "labelstudio")
    shutil.rmtree("bundle")
    with pytest.warns(CrowdUIWarning, match="but not which"):
        payout = pay(results, study.design, gold=study.gold)
    assert (payout.bonuses["checked"].tolist(), payout.total_cents, payout.currency) == ([10, 10], 32, "GBP")


@pytest.mark.parametrize("label_column", [None, "floor"])
def test_a_project_whose_control_was_renamed_keeps_its_terms(label_column):
    export = Path(worked(study_of("threshold", scored_gold=1), "labelstudio"))
    before = read_answers(export)
    export.write_text(export.read_text().replace('"from_name": "choice"', '"from_name": "floor"'))
    assert before["checked"].sum() == 2 and read_answers(export, label_column=label_column).equals(before)


@pytest.mark.parametrize("respell", [str.upper, lambda name: name.replace("_", " ")])
def test_results_whose_headers_were_respelt_read_the_same(respell):
    results, _ = pair_results(optimize(["A", "B"], pair=("A", "B"), family="plain"), "yn" * 6, lambda _: "A")
    pd.read_csv(results).rename(columns=respell).to_csv("respelt.csv", index=False)
    assert read_answers("respelt.csv").equals(read_answers(results))


def test_a_project_pays_nothing_for_the_checks_that_others_took():
    study = study_of("threshold", TEXTS, gold_each=20)
    build(study, out="bundle", platform="labelstudio")
    granite = next(task for task in checked_tasks() if study.gold[task] == "granite")
    given = {"choice": [study.design.choices[1].id]}
    results = project_export("export.json", "bundle", "A", lambda _, task: given if task == granite else None)
    assert pay(results, study).total_cents == 8


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"checks": "answer_1"}, "row 2: what crowdui put in Input.checks has been changed"),
        ({"terms": ""}, "row 2: what crowdui put in terms has been changed"),
        ({"crowdui_format": "-"}, "row 2: what crowdui put in crowdui_format has been changed"),
        ({"crowdui_format": "3"}, "format 3, not 2. Upgrade crowdui"),
    ],
)
def test_results_whose_terms_were_changed_are_refused(change, message):
    study = study_of("threshold")
    build(study, out="bundle")
    rows = [row | change for row in input_rows(Path("bundle"))]
    with pytest.raises(CrowdUIError, match=message):
        pay(hit_results("results.csv", rows, "A", lambda *_: study.design.choices[0].id), study)


def pair_results(design, swaps, answer):
    """A worker whose page swapped by `swaps` gives `answer(whether the first field is on the left)` for 12 pairs."""
    items = pd.DataFrame({"task": range(12), "one": "first", "other": "second"})
    fields, pair = {"one": "text", "other": "text"}, {"A": "one", "B": "other"}
    build(Study.create(design, items, fields=fields, pair=pair), out="bundle")
    (row,) = input_rows(Path("bundle"))
    on_left = [(row[f"text1_{n}"] == "first") == (swaps[n - 1] == "n") for n in range(1, 13)]
    form = {f"answer_{n}": answer(is_left) for n, is_left in enumerate(on_left, 1)} | {"crowdui_swaps": swaps}
    return batch_results("results.csv", [("W", "1", row, form)]), on_left


@pytest.mark.parametrize("swaps", ["n" * 12, "y" * 12, "yn" * 6])
def test_a_pair_is_read_unswapped_with_no_design(swaps):
    design = optimize(["A", "B"], pair=("A", "B"), family="plain")
    results, on_left = pair_results(design, swaps, lambda is_left: "A" if is_left else "B")
    answers = read_answers(results)
    assert set(answers["label"]) == {"A"}
    assert (~answers["swapped"]).tolist() == on_left
    assert 0 < sum(on_left) < 12


def test_a_slider_about_a_pair_is_read_unswapped():
    design = optimize(["A", "tie", "B"], pair=("A", "B"), family="full", workers=3)
    results, _ = pair_results(design, "yyn" * 4, lambda is_left: "70/20/10" if is_left else "10/20/70")
    assert read_answers(results)[["p_A", "p_tie", "p_B"]].drop_duplicates().to_numpy().tolist() == [[0.7, 0.2, 0.1]]


@pytest.mark.parametrize("lost", ["Input.crowdui_swaps", "Answer.crowdui_swaps", "Input.questions"])
def test_a_pair_whose_sides_are_not_known_is_refused(lost):
    results, _ = pair_results(optimize(["A", "B"], pair=("A", "B"), family="plain"), "n" * 12, lambda _: "A")
    with pytest.raises(CrowdUIError, match=f"{lost} has been changed or removed"):
        read_answers(pd.read_csv(results).drop(columns=lost))


@pytest.mark.parametrize("swaps", ["", "yn"])
def test_one_assignment_with_no_sides_can_be_rejected_and_the_rest_read(swaps):
    results, _ = pair_results(optimize(["A", "B"], pair=("A", "B"), family="plain"), "n" * 12, lambda _: "A")
    good = pd.read_csv(results)
    bad = good.assign(WorkerId="X", AssignmentId="2", **{"Answer.crowdui_swaps": swaps})
    pd.concat([good, bad]).to_csv(results, index=False)
    with pytest.raises(CrowdUIError, match=r"row 3: .*Answer.crowdui_swaps.*reject"):
        read_answers(results)
    pd.concat([good, bad.assign(AssignmentStatus="Rejected")]).to_csv(results, index=False)
    assert Counter(read_answers(results)["worker"]) == {"W": 12}


@pytest.mark.parametrize("platform", ["mturk", "labelstudio"])
def test_the_terms_outlast_ingest(cli, platform):
    study = study_of("threshold", TEXTS, gold_each=20, gold_share=0.5, scored_gold=5, currency="GBP")
    results = worked(study, platform)
    owed = 2 * 8 * sum(study.gold[task] == "granite" for task in checked_tasks())
    cli("ingest", results, "--out", "answers.csv")
    shutil.rmtree("bundle")
    payout = pay("answers.csv", study.design, gold=study.gold)
    assert (payout.total_cents, payout.currency) == (owed, "GBP")


def test_a_list_of_ticks_in_label_studio_is_an_answer_for_each_tag(tmp_path):
    path, truth = tags_study(tmp_path, gold_share=0.7)
    study = Study.load(path)
    build(study, out="bundle", platform="labelstudio")

    def ticks(_, task):
        ticked = [f"_q{at}" for at, label in enumerate(truth[task].values(), 1) if label == "yes"]
        return {"choice_tags": ["!broken"] if task == "t3" else ticked or ["!none"]}

    results = project_export("export.json", "bundle", "A", ticks)
    answers = read_answers(results, study)
    assert answers["label"].tolist() == [truth[row.task][row.question] for row in answers.itertuples()]
    assert Counter(answers["task"]).items() >= {"t0": 5, "t1": 5, "t2": 5}.items()
    assert "t3" not in set(answers["task"])
    checks = json.loads(next(Path("bundle").glob("checks-*.json")).read_text())["checks"]
    owed = sum(study.questions[tag].design.pay_for(truth[task][tag], truth[task][tag]) for task, tag in checks)
    assert pay(results, study).total_cents == owed > 0


def test_label_studio_refuses_a_pair_by_name(tmp_path):
    with pytest.raises(CrowdUIError, match="Label Studio cannot show a pair"):
        build(pair_study(tmp_path)[0], out="bundle", platform="labelstudio")
    assert not Path("bundle").exists()


def test_label_studio_warns_that_a_product_of_bonuses_needs_every_answer():
    with pytest.warns(CrowdUIWarning, match="Invite no more than 3 workers"):
        build(study_of("multiplicative"), out="bundle", platform="labelstudio")
