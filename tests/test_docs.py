"""The README and the manual say what the product does."""

import re
import shlex
from pathlib import Path

import click
import pandas as pd
import pytest
from server_client import Worker

import crowdui
from crowdui.cli import COMMANDS, main
from crowdui.design.explain import explain
from crowdui.study.sources import as_design

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(example):
    return [shlex.split(line, comments=True)[1:] for line in example.splitlines() if line.startswith("crowdui ")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def parsed(name, *arguments):
    root = click.Context(main, **main.context_settings)  # click keeps the help flags of the first context it meets
    return main.get_command(root, name).make_context(name, list(arguments), root).params


def answer_one_sitting(source, items, gold, db, colleague):
    with crowdui.serve(source, items, gold=gold, db=db, port=0, colleagues=[colleague]) as server:
        worker = Worker(server.colleague_urls[colleague]).practise()
        worker.send(answer=explain(as_design(source)).check.answer)
        while worker.step == "item":
            worker.send(answer=worker.choices[0])


def follow(page, cli, monkeypatch):
    """Run a page's shell examples in order, as its reader would, and answer the items that it serves."""
    for line in "".join(examples(page, "sh")).splitlines():
        program, name, *rest = shlex.split(line, comments=True)
        assert program in ("cd", "crowdui"), line
        if program == "cd":
            monkeypatch.chdir(name)
        elif name == "serve":
            given = parsed(name, *rest)
            answer_one_sitting(rest[0], given["items"], given["gold"], given["db"], rest[rest.index("--colleague") + 1])
        else:
            cli(name, *rest)


def test_the_tutorial_from_the_demo_to_labels_and_bonuses(cli, monkeypatch):
    follow(ROOT / "docs" / "tutorial.md", cli, monkeypatch)
    assert [len(pd.read_csv(name)) for name in ("items.csv", "gold.csv")] == [50, 10]
    assert len(crowdui.read_answers("study.db")) == 20
    labels = pd.read_csv("my-labels.csv")
    assert list(labels) == ["task", "label", "confidence", "p_carpet", "p_granite"]
    assert set(labels["task"]) > set(pd.read_csv("truth.csv")["task"])
    assert pd.read_csv("bonuses.csv")["worker"].tolist() == ["me"]
    assert crowdui.pay("study.db").total_cents == 0


def test_the_readme_from_design_to_report(cli, monkeypatch):
    cli("demo")
    monkeypatch.chdir("crowdui-demo")
    Path("labels.csv").unlink()
    follow(PAGES[0], cli, monkeypatch)
    assert len(Path("labels.csv").read_text("utf-8").splitlines()) == 21
    assert Path("bonuses.csv").read_text("utf-8").splitlines()[1].startswith("me,0.")
    assert Path("report.html").exists()
    exec(*examples(PAGES[0], "python"), {})
    assert Path("hit/template.html").exists()


@pytest.mark.parametrize("name", ["design", "planning", "aggregation", "pilot"])
def test_the_examples_that_need_no_files_run(cli, name):
    page = ROOT / "docs" / f"{name}.md"
    for arguments in commands(examples(page, "sh")[0]):
        cli(*arguments)
    variables = {}
    exec(examples(page, "python")[0], variables)
    assert any(isinstance(value, crowdui.Design) for value in variables.values())


def test_the_example_of_an_audit_runs():
    exec(examples(ROOT / "docs" / "shares.md", "python")[0], variables := {})
    assert variables["found"].tasks == 100


@each_page
def test_every_command_shown_parses_and_every_link_leads_somewhere(page):
    for example in (*examples(page, "sh"), *examples(page, "text")):
        for arguments in commands(example):
            parsed(*arguments)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_in_the_manual(name):
    manual = " ".join(page.read_text("utf-8") for page in PAGES)
    command = main.get_command(click.Context(main), name)
    assert command.help
    assert f"crowdui {name}" in PAGES[0].read_text("utf-8")
    flags = [parameter.opts[0] for parameter in command.params if isinstance(parameter, click.Option)]
    assert [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", manual)] == []
