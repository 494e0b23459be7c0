import json
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from page_studies import breeds_study, pair_study, tags_study
from widget_driver import act, notices, typed, upload

import crowdui

pytestmark = pytest.mark.slow
NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def execute(path, folder):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    resources = {"metadata": {"path": str(folder)}}
    return NotebookClient(notebook, timeout=600, startup_timeout=180, allow_errors=True, resources=resources).execute()


def faults(notebook):
    """A widget shows its failures in itself, and an Output widget keeps them off the cell, so look there too."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    saved = notebook.metadata.get("widgets", {}).get("application/vnd.jupyter.widget-state+json", {}).get("state", {})
    states = [model["state"] for model in saved.values()]
    outputs += [output for state in states for output in state.get("outputs", [])]
    found = [output["evalue"] for output in outputs if output["output_type"] == "error"]
    found += [output["text"] for output in outputs if output.get("name") == "stderr"]
    pages = [state["_frame"]["notices"] + (state["_frame"]["body"] or "") for state in states if "_frame" in state]
    return found + [text for page in pages for text in re.findall(r'cui-(?:error|failed)"[^>]*>(.*?)</p>', page)]


def run_all(shell, path, first=0):
    for cell in json.loads(path.read_text())["cells"][first:]:
        if cell["cell_type"] == "code":
            shell.run_cell("".join(cell["source"]), silent=True).raise_error()


def widgets(notebook):
    data = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    return [one for one in data if "application/vnd.jupyter.widget-view+json" in one]


@pytest.fixture(autouse=True)
def _own_ipython_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))


def test_there_are_notebooks_to_run():
    assert len(NOTEBOOKS) >= 4


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_notebook_runs_in_an_empty_folder(path, tmp_path):
    notebook = execute(path, tmp_path)
    assert not faults(notebook)
    assert widgets(notebook)
    assert all("still copy" in widget["text/html"] for widget in widgets(notebook))


def test_faults_are_noticed_in_cells_and_in_widgets(tmp_path):
    sources = ["raise ValueError('in a cell')", "import crowdui; crowdui.results('gone.csv')"]
    sources += [
        "import warnings; warnings.warn('printed')",
        "crowdui.annotate(['a', 'b'], [0], display=lambda n: 1 / n)",
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources))), "bad.ipynb")
    found = " ".join(faults(execute("bad.ipynb", tmp_path)))
    assert all(words in found for words in ("in a cell", "printed", "gone.csv", "ZeroDivisionError"))


def test_the_command_writes_a_notebook_that_runs_from_its_own_folder(cli, files, design):
    Path("items.csv").rename('it\'s "items".csv')
    crowdui.simulate(design, items="gold.csv")[0].to_csv("batch.csv", index=False)
    options = ("--gold", "gold.csv", "--answers", "batch.csv", "--out", "work/mine.ipynb")
    cli("notebook", "design.json", 'it\'s "items".csv', *options)
    notebook = execute("work/mine.ipynb", "work")
    assert not faults(notebook)
    assert [widget["text/plain"].split()[0] for widget in widgets(notebook)] == [
        "<Designer:",
        "<Annotator",
        "<Live:",
        "<Result:",
    ]
    assert Path("work/mine-report.html").is_file()


@pytest.mark.parametrize("source", ["design.json", "rating.json", "arms.toml"])
def test_it_fits_a_lone_design_and_a_study_with_arms(source, files, shell):
    crowdui.optimize(["carpet", "granite"], ordered=True, noise=0.7).save("rating.json")
    crowdui.optimize({"carpet": 0.8, "granite": 0.2}, family="plain", noise=0.7, workers=5).save("plain.json")
    Path("arms.toml").write_text('items = "items.csv"\n[arms]\na = "design.json"\nb = "plain.json"')
    run_all(shell, crowdui.write_notebook(source))
    assert ("annotator" in shell.user_ns) == (source == "arms.toml")


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
@pytest.mark.parametrize("make", [pair_study, tags_study, breeds_study])
def test_it_fits_a_pair_tags_and_many_labels(make, tmp_path, shell):
    run_all(shell, crowdui.write_notebook(make(tmp_path)[0]))
    assert not any("Error" in notices(shell.user_ns[name]) for name in ("designer", "annotator", "hosted", "review"))


@pytest.mark.parametrize("change", [{"prior_0": "60"}, {"family": "plain"}, {"currency": "GBP"}, {"workers": "3"}])
def test_it_survives_a_change_of_design_and_keeps_the_earlier_answers(change, files, shell):
    path, names = crowdui.write_notebook("design.json", "items.csv", gold="gold.csv"), shell.user_ns
    run_all(shell, path)
    act(names["annotator"], "answer", at=0, value=names["study"].design.choices[0].id, seconds=1)
    database = names["database"]
    typed(names["designer"], **change)
    changed = names["designer"].design
    assert ["Saved" in act(names["designer"], "save", path="design.json") for _ in range(2)] == [False, True]
    run_all(shell, path)
    assert names["study"].design == changed
    assert len(crowdui.read_answers(database)) == 1


def test_its_report_is_of_the_answers_that_were_uploaded(answers, shell):
    path = crowdui.write_notebook("design.json", "items.csv", gold="gold.csv")
    run_all(shell, path)
    act(shell.user_ns["annotator"], "answer", at=0, value=shell.user_ns["study"].design.choices[0].id, seconds=1)
    upload(shell.user_ns["review"], "answers", answers)
    run_all(shell, path, first=-1)
    assert Path("pilot-report.html").read_text() == crowdui.report(answers, shell.user_ns["study"]).html


def test_the_same_files_give_the_same_notebook_which_only_force_replaces(cli, files):
    cli("notebook", "design.json", "items.csv")
    first = Path("pilot.ipynb").read_text()
    assert "--force" in cli("notebook", "design.json", ok=False).output
    cli("notebook", "design.json", "items.csv", "--force")
    assert Path("pilot.ipynb").read_text() == first


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone.json"], "gone.json"),
        (["design.json", "gone.csv"], "gone.csv"),
        (["design.json", "--gold", "gold.csv"], "needs items"),
        (["design.json", "--answers", "gone.csv"], "gone.csv"),
        (["design.json", "--out", "design.json", "--force"], ".ipynb"),
    ],
)
def test_files_are_checked_before_anything_is_written(cli, files, arguments, words):
    assert words in cli("notebook", *arguments, ok=False).output
    assert not Path("pilot.ipynb").exists()
