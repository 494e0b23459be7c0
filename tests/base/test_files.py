import pytest

from crowdui import CrowdUIError
from crowdui.base.files import write_files


@pytest.mark.parametrize("name", ["study.db", "bonuses.ledger"])
def test_an_output_never_replaces_stored_answers_or_payments(tmp_path, name):
    (tmp_path / name).write_text("kept")
    with pytest.raises(CrowdUIError, match="would replace a database or a ledger"):
        write_files({tmp_path / "labels.csv": "new", tmp_path / name: "new"})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "kept"}
