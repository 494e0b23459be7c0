"""The README and the manual say what the product does."""

import re
import shlex
from pathlib import Path

import click
import pandas as pd
import pytest
from page_studies import BREEDS, write_image
from server_client import Worker

import crowdui
from crowdui.cli import COMMANDS, main
from crowdui.pages.page import Page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")


def examples(page, language):
    text = page if isinstance(page, str) else page.read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(example):
    return [shlex.split(line, comments=True)[1:] for line in example.splitlines() if line.startswith("crowdui ")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def parsed(name, *arguments):
    root = click.Context(main, **main.context_settings)  # click keeps the help flags of the first context it meets
    command = main.get_command(root, name)
    if isinstance(command, click.Group):
        command, arguments = command.commands[arguments[0]], arguments[1:]
    return command.make_context(name, list(arguments), root).params


def answer_one_sitting(source, items, gold, db, colleague):
    with crowdui.serve(source, items, gold=gold, db=db, port=0, colleagues=[colleague]) as server:
        page, worker = Page.of(server.study, "main"), Worker(server.colleague_urls[colleague])
        form = page.form({question.name: question.design.choices[0].id for question in page.questions})
        while worker.step.startswith(("consent", "instructions", "practice", "feedback")):
            offered = dict(re.findall(r'name="(answer\w*)" value="([^"]+)"', worker.page))
            assert worker.send(agree="yes", **{**form, **offered}).status == 200
        worker.send(answer=page.explanation.check.answer)
        while worker.step == "item":
            assert worker.send(**form).status == 200


def follow(page, cli, monkeypatch):
    """Run the shell examples of a page or a part of one in order, as its reader would, and answer what is served."""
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


KINDS_OF_TASK = {  # each example's gold, and the columns of its labels
    "Fields, guidelines and definitions": ({"label": ["bug", "request"]}, {"p_bug"}),
    "Pairs": ({"label": ["A", "tie", "B"]}, {"p_tie"}),
    "Many labels": ({"label": BREEDS[:20]}, {"label", "confidence"}),
    "Several questions": ({"better": ["A", "B"], "clear": list("12345")}, {"question", "label"}),
    "Tags": ({"tags": ["dog|grass", "none", "snow", "grass"]}, {"tags", "p_snow"}),
}


@pytest.mark.parametrize("kind", KINDS_OF_TASK)
def test_each_kind_of_task_goes_from_its_example_to_labels_and_bonuses(kind, cli, monkeypatch):
    intro, *sections = (ROOT / "docs" / "tasks.md").read_text("utf-8").split("\n## ")
    section, (gold, columns) = next(one for one in sections if one.startswith(kind)), KINDS_OF_TASK[kind]
    tasks = [f"{n}.png" for n in range(60)]
    for folder in ("dogs", "photos"):
        for task in tasks:
            write_image(Path(folder, task))
    texts = dict.fromkeys(["summary", "details", "log", "prompt", "answer_a", "answer_b"], "Some **words**")
    items = pd.DataFrame({"id": tasks, **texts, "screenshot": "dogs/0.png", "model_a": "alpha", "model_b": "beta"})
    for name in ("reports.csv", "pairs.csv"):
        items.to_csv(name, index=False)
    known = {name: labels * 20 for name, labels in gold.items()}
    pd.DataFrame({"id": tasks[:20], **{name: known[name][:20] for name in known}}).to_csv("gold.csv", index=False)
    Path("breeds.txt").write_text("\n".join(BREEDS), "utf-8")
    Path("guide.md").write_text("![A crash](dogs/0.png)", "utf-8")
    Path("study.toml").write_text(*examples(section, "toml"), "utf-8")

    follow(section, cli, monkeypatch)
    labels = pd.read_csv("labels.csv")
    assert columns <= set(labels) and labels["task"].nunique() >= 20
    assert crowdui.pay("study.db").bonuses["worker"].tolist() == ["me"]
    assert kind != "Pairs" or set(pd.read_csv("wins.csv")["system"]) == {"alpha", "beta"}
    for arguments in commands(*examples(intro, "text")):
        cli(*arguments)
    assert set(pd.read_csv("labels.csv")["task"]) == set(tasks)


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
    prose = re.sub(r"`[^`\n]+`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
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
