"""The public interface: what it keeps, how it is documented, and the words that its messages use."""

import doctest
import inspect
import re
import runpy
import shutil
from operator import attrgetter
from pathlib import Path

import pandas as pd
import pytest

import crowdui
from crowdui.demo.run import run_demo

ROOT = Path(__file__).parents[1]
FUNCTIONS = [name for name in crowdui.__all__ if inspect.isfunction(getattr(crowdui, name))]
FUNCTIONS += ["Result.pick_audit", "Result.shares", "Result.check_audit"]
each_function = pytest.mark.parametrize("function", [attrgetter(name)(crowdui) for name in FUNCTIONS], ids=FUNCTIONS)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    run_demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@each_function
@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
def test_each_example_runs_in_the_demos_folder(function, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "demo"))
    (example,) = doctest.DocTestFinder().find(function, globs={"crowdui": crowdui, "pd": pd})
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted
    assert not outcome.failed


@each_function
def test_each_function_describes_its_arguments_and_returns_a_public_type(function):
    arguments, _, rest = inspect.getdoc(function).partition("Args:")[2].partition("Returns:")
    described = [name for names in re.findall(r"^    (\w[\w, ]*):", arguments, re.M) for name in names.split(", ")]
    assert sorted(described) == sorted(inspect.signature(function).parameters.keys() - {"self"})
    assert rest
    returned = inspect.signature(function).return_annotation
    if returned.__module__.startswith("crowdui"):
        assert getattr(crowdui, returned.__name__) is returned


def test_the_reference_is_up_to_date():
    pages = runpy.run_path(ROOT / "docs" / "make_reference.py")["pages"]()
    assert [name for name, text in pages.items() if (ROOT / "docs" / name).read_text("utf-8") != text] == []


def test_no_folder_hides_a_public_name():
    assert {path.stem for path in (ROOT / "crowdui").iterdir()}.isdisjoint(crowdui.__all__)


def test_the_library_names_flags_only_within_a_command():
    for path in (ROOT / "crowdui").rglob("*.py"):
        if "cli" not in path.parts and path.name != "magic.py":
            lines = [line for line in path.read_text("utf-8").splitlines() if re.search(r"--[a-z]{2}", line)]
            assert [line for line in lines if not re.search(r"crowdui \w+ |--help", line)] == [], path


def test_one_refusal_names_the_argument_in_python_and_the_flag_in_a_command(cli):
    with pytest.raises(crowdui.CrowdUIError, match="Raise `max_bonus` to that"):
        crowdui.optimize(["a", "b"], thresholds=0.83)
    assert "Raise --max-bonus to that" in cli("design", "--labels", "a,b", "--thresholds", "0.83", ok=False).stderr
