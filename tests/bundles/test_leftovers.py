from pathlib import Path

import pytest
from page_studies import design_of, study_of
from platform_files import project_export

from crowdui import CrowdUIError, CrowdUIWarning, Study, build, read_answers


def listed(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    return sorted(name for name in names if not name.startswith("."))


@pytest.mark.parametrize(("first", "then"), [("mturk", "labelstudio"), ("labelstudio", "turkle")])
def test_a_rebuild_leaves_only_its_own_files(tmp_path, first, then):
    study = study_of("threshold")
    arms = Study.create({"one": design_of("threshold"), "two": design_of("threshold")}, study.items, study.gold)
    build(arms, out=tmp_path / "used", platform=first)
    build(study, out=tmp_path / "used", platform=first)
    for name in ("used", "new"):
        build(study, out=tmp_path / name, platform=then)
    assert listed(tmp_path / "used") == listed(tmp_path / "new")


def test_a_rebuild_keeps_what_the_user_made_or_changed_and_says_so(tmp_path):
    build(study_of("threshold"), out=tmp_path, platform="turkle")
    own = {"template.html": "my changes", "notes.txt": "my notes"}
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    with pytest.warns(CrowdUIWarning, match="also holds 'template.html', which"):
        build(study_of("threshold"), out=tmp_path, platform="labelstudio")
    assert {name: (tmp_path / name).read_text() for name in own} == own
    assert not (tmp_path / "input.csv").exists()


@pytest.mark.filterwarnings("ignore:There is no gold")
def test_a_file_that_no_build_recorded_is_never_removed(tmp_path):
    (tmp_path / "input.csv").write_text("task,text\n1,mine\n")
    with pytest.warns(CrowdUIWarning, match="also holds 'input.csv', which"):
        build(study_of("threshold"), out=tmp_path, platform="labelstudio")
    build(design_of("threshold"), tmp_path / "input.csv", out=tmp_path, platform="labelstudio")
    assert (tmp_path / "input.csv").read_text() == "task,text\n1,mine\n"


@pytest.mark.parametrize("platform", ["labelstudio", "turkle"])
def test_an_earlier_project_keeps_its_checks(tmp_path, platform):
    study, out = study_of("threshold"), tmp_path / "bundle"
    build(study, out=out, platform="labelstudio")
    export = project_export(tmp_path / "export.json", out, "A", lambda *_: {"choice": [study.design.choices[0].id]})
    before = read_answers(export)["checked"]
    for seed in (1, 2):
        build(study_of("threshold", seed=seed), out=out, platform=platform)
    assert before.any() and read_answers(export)["checked"].equals(before)


@pytest.mark.parametrize("text", ["", '{"format": 2, "files": {}}'])
def test_a_record_that_cannot_be_read_is_refused(tmp_path, text):
    Path(tmp_path / ".crowdui-build.json").write_text(text)
    with pytest.raises(CrowdUIError, match="damaged, or from a newer crowdui"):
        build(study_of("threshold"), out=tmp_path)
