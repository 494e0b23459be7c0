from pathlib import Path

import pandas as pd
import pytest
from IPython.core.error import UsageError

import crowdui


@pytest.fixture
def magic(shell):
    shell.run_line_magic("load_ext", "crowdui")
    return lambda line: shell.run_line_magic("crowdui", line)


def test_design_takes_the_options_of_the_command_line(magic):
    widget = magic('design --labels "dark wood,tile" --prior 0.7,0.3 --worker-accuracy 80% --workers 5 --choices 3')
    assert widget.design == crowdui.optimize({"dark wood": 0.7, "tile": 0.3}, worker_accuracy=0.8, workers=5, choices=3)


def test_a_file_or_a_variable_may_be_named(magic, shell, files, design):
    shell.user_ns.update(mine=design, texts=["x", "y"], frame=crowdui.simulate(design, items=7)[0])
    assert magic("design design.json --items items.csv").design == design
    assert repr(magic("annotate mine texts --worker ann --db a.db")) == "<Annotator 'ann': 0 of 2 answered>"
    assert repr(magic("annotate wood,tile items.csv --worker bo")) == "<Annotator 'bo': 0 of 40 answered>"
    assert repr(magic("results frame --design mine --method heuristic")) == "<Result: 7 tasks labelled by heuristic>"
    assert magic("results").result is None


@pytest.mark.parametrize("given", ["design.json", "study.toml", "mine", "study", "arms"])
@pytest.mark.parametrize("flag", ["--design", "--study"])
def test_results_takes_one_design_or_study_as_a_file_or_a_variable(magic, shell, files, design, flag, given):
    Path("study.toml").write_text('design = "design.json"\nitems = "items.csv"')
    answers, _ = crowdui.simulate(design, items="gold.csv")
    shell.user_ns.update(answers=answers, mine=design, study=crowdui.Study.load("study.toml"), arms={"a": design})
    result = magic(f"results answers {flag} {given} --method map").result
    assert result.labels.equals(crowdui.aggregate(answers, design, method="map").labels)


def test_results_takes_a_design_for_each_arm(magic, shell, files, design):
    plain = crowdui.optimize({"carpet": 0.8, "granite": 0.2}, family="plain", noise=0.7, workers=5)
    answers = pd.concat(
        [crowdui.simulate(one, items={task: "carpet"})[0] for task, one in [("a", design), ("b", plain)]]
    )
    shell.user_ns.update(answers=answers, plain=plain)
    assert magic("results answers --design design.json --design plain").result.labels["task"].tolist() == ["a", "b"]


def test_alone_it_prints_its_help(magic, capsys):
    assert magic("") is None
    assert "Label items by keyboard" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("draw", "invalid choice"),
        ("annotate", "required: design"),
        ("design gone.json", "gone.json"),
        ("design --labels a,b --prior 1", "one for each label"),
        ('design "open', "quotes"),
    ],
)
def test_a_mistake_gives_one_line_and_no_traceback(magic, line, words):
    with pytest.raises(UsageError, match=words):
        magic(line)
