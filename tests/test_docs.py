"""The README and the manual say what the product does."""

import re
import shlex
from pathlib import Path

import click
import pytest
from server_client import Worker

import crowdui
from crowdui.cli import COMMANDS, main
from crowdui.design.explain import explain

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(example):
    return [shlex.split(line, comments=True)[1:] for line in example.splitlines() if line.startswith("crowdui ")]


def parsed(name, *arguments):
    return main.get_command(click.Context(main), name).make_context(name, list(arguments)).params


def test_the_readme_from_design_to_report(cli, monkeypatch):
    cli("demo")
    monkeypatch.chdir("crowdui-demo")
    Path("labels.csv").unlink()
    for arguments in commands(*examples(PAGES[0], "sh")):
        if arguments[0] != "serve":
            cli(*arguments)
            continue
        db = parsed(*arguments)["db"]
        server = crowdui.serve(*arguments[1:3], gold=parsed(*arguments)["gold"], db=db, port=0, colleagues=["me"])
        try:
            worker = Worker(server.colleague_urls["me"]).practise()
            worker.send(answer=explain(crowdui.Design.load("design.json")).check.answer)
            while worker.step == "item":
                worker.send(answer=worker.choices[0])
        finally:
            server.stop()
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


@each_page
def test_every_command_shown_parses_and_every_link_leads_somewhere(page):
    for example in (*examples(page, "sh"), *examples(page, "text")):
        for arguments in commands(example):
            parsed(*arguments)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_in_the_manual(name):
    manual = " ".join(page.read_text("utf-8") for page in PAGES)
    command = main.get_command(click.Context(main), name)
    assert command.help
    assert f"crowdui {name}" in PAGES[0].read_text("utf-8")
    flags = [parameter.opts[0] for parameter in command.params if isinstance(parameter, click.Option)]
    assert [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", manual)] == []
