import json
from pathlib import Path

import pytest

from crowdui import CrowdUIError, Design, optimize

pytestmark = pytest.mark.filterwarnings("ignore:With this question")
TWO = ("--labels", "carpet,granite", "--prior", "0.8,0.2")
THREE = ("--labels", "a,b,c", "--prior", "70%,20%,10%", "--workers", "3")


@pytest.mark.parametrize(
    "arguments",
    [
        (*TWO, "--worker-accuracy", "80%", "--choices", "4", "--costs", "granite:carpet=10"),
        (*TWO, "--noise", "0.6-0.8", "--samples", "1:0.7,5:0.3"),
        (*TWO, "--hard-items", "5%", "--recall", "Granite=90%"),
        (*THREE, "--worker-accuracy", "0.6-0.8", "--family", "full"),
        (*TWO, "--thresholds", "0.5,0.8", "--at-least"),
        (*TWO, "--family", "full", "--rule", "log"),
        (*TWO, "--family", "confidence", "--rule", "multiplicative"),
        (*TWO, "--table", "soft=2,0;hard=0,8;unsure=1,1"),
        (*THREE, "--thresholds", "0.6,0.8"),
        (*THREE, "--family", "threshold"),
        (*THREE, "--shadow", "0.65,0.22,0.13"),
        (*THREE, "--confidence", "0.4,0.75"),
        ("--labels", '"low, really",<b>mid</b>,skip', "--ordered"),
        ("--labels", "skip,can't tell,other", "--family", "cant-tell", "--workers", "3"),
    ],
)
def test_every_kind_of_design_is_saved_and_opens_whole(cli, arguments):
    printed = cli("design", *arguments, "--out", "design.json").stdout
    saved, design = json.loads(Path("design.json").read_text()), Design.load("design.json")
    assert saved["format"] == (1 if "--noise" in arguments else 2)
    assert design.to_dict() == saved
    assert f"{1 - saved['accuracy']:.2%}" in printed
    assert f"{1 - saved['plain_accuracy']:.2%}" in printed
    assert "<b>" not in design._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Name the --labels"),
        (("--labels", "a"), "from 2 to 1,000"),
        (("--labels", "a,A"), "both 'a'"),
        (("--labels", "a,a", "--prior", "0.5,0.5"), "both 'a'"),
        (("--labels", "a,b", "--prior", "0,8,0,2"), "with a point"),
        (("--labels", "a,b", "--prior", "0.8,0.3"), "add up to 1.1"),
        (("--labels", "a,b", "--prior", "1,0"), "above 0"),
        (("--labels", "a,b", "--prior", "nan,0.2"), "must be a number"),
        (("--labels", ",".join("abcdefghij"), "--samples", "1-40"), "Use --samples 1-"),
        ((*TWO, "--noise", "1"), "below 1"),
        ((*TWO, "--noise", "0.5", "--worker-accuracy", "0.8"), "one of the two"),
        ((*TWO, "--worker-accuracy", "0.4"), "guessing is 50% right"),
        ((*TWO, "--samples", "5-1"), "must look like"),
        ((*TWO, "--workers", "100000"), "from 1 to 1,000"),
        ((*TWO, "--thresholds", "0.83"), "up to 83 cents"),
        ((*TWO, "--thresholds", "0.8", "--family", "full"), "does not go with"),
        ((*TWO, "--thresholds", "0.8", "--choices", "3"), "has 2 choices"),
        ((*TWO, "--table", "2,0;0,-8"), "whole number from 0"),
        ((*TWO, "--table", "2,0;0,80"), "Raise --max-bonus"),
        ((*TWO, "--table", "2,0;2,0"), "no two may be the same"),
        ((*TWO, "--rule", "log"), "are for full"),
        ((*TWO, "--costs", "marble=3"), "not a label"),
        ((*TWO, "--wording", "soft"), "each of the 2 choices"),
        ((*THREE, "--choices", "2"), "from 3 to"),
        ((*THREE, "--family", "threshold", "--choices", "5"), "one of 4, 7"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, arguments, message):
    assert message in cli("design", *arguments, "--out", "design.json", ok=False).stderr
    assert not Path("design.json").exists()


def test_rewording_keeps_the_fingerprint_and_new_pay_does_not(cli):
    cli("design", *TWO, "--wording", "Surely soft", "--wording", "Maybe not", "--question", "Soft?", "--out", "d.json")
    design, original = Design.load("d.json"), optimize({"carpet": 0.8, "granite": 0.2})
    assert (design.question, design.choices[1].text) == ("Soft?", "Maybe not")
    assert design.fingerprint == original.fingerprint != original.scaled(2).fingerprint


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 4}, "Upgrade crowdui"),
        ({"bonus_cents": [[1, 0], [0, 1]]}, "does not pay for the thresholds"),
        ({"bonus_cents": [[1.5, 0], [0, 1]]}, "bonus_cents.0.0 .*valid integer"),
        ({"bonus_cents": [[1, 0]]}, "a row for each choice"),
        ({"prior": [0.5, 0.3, 0.2]}, "prior has 3 shares"),
        ({"choices": [1, 2]}, "wrong shape"),
    ],
)
def test_a_harmful_edit_is_refused(tmp_path, change, message):
    path = tmp_path / "design.json"
    path.write_text(json.dumps(optimize({"carpet": 0.8, "granite": 0.2}).to_dict() | change))
    with pytest.raises(CrowdUIError, match=f"design.json.*{message}"):
        Design.load(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_design_saved_by_another_editor_opens(tmp_path, encoding):
    design = optimize({"épais": 0.8, "granit": 0.2})
    path = design.save(tmp_path / "design.json")
    path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert Design.load(path) == design


def test_tables_line_up_with_wide_letters(cli):
    lines = cli("design", "--labels", "欠陥,good", "--family", "plain").stdout.splitlines()
    wide, narrow = (next(line for line in lines if line.startswith(f"  {label}")) for label in ("欠陥", "good"))
    assert len(wide) == len(narrow) - 2
