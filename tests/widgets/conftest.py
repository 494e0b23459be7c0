from pathlib import Path

import pytest

import crowdui


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def design():
    return crowdui.optimize({"carpet": 0.8, "granite": 0.2}, noise=0.7, workers=5)


@pytest.fixture
def files(tmp_path, design):
    """A design, 40 items, and gold for the first 10 in the prior's proportions."""
    design.save("design.json")
    (tmp_path / "items.csv").write_text("task,text\n" + "".join(f"t{n},Swatch <{n}> & ${n}\n" for n in range(40)))
    labels = ["carpet" if n % 5 else "granite" for n in range(10)]
    (tmp_path / "gold.csv").write_text("task,label\n" + "".join(f"t{n},{label}\n" for n, label in enumerate(labels)))
    return tmp_path


@pytest.fixture
def answers(files, design):
    truth = {f"t{n}": "carpet" if n % 5 else "granite" for n in range(40)}
    crowdui.simulate(design, items=truth)[0].to_csv("answers.csv", index=False)
    return Path("answers.csv")


@pytest.fixture
def shell():
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    yield InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    InteractiveShell.clear_instance()
