import nbformat.v4
import pytest
from nbclient import NotebookClient

LONG_JOB = """
import time
from crowdui.base.progress import progress

for _ in progress(range(5), "Waiting"):
    time.sleep(0.5)
"""


@pytest.mark.slow
def test_a_notebook_shows_the_bar_and_is_left_with_nothing_on_its_red_stderr(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(LONG_JOB)])
    outputs = NotebookClient(notebook).execute().cells[0].outputs
    assert {output.name for output in outputs} == {"stdout"}
    assert "Waiting" in "".join(output.text for output in outputs)
