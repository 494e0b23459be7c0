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
