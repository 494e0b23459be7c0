"""Tables go out in the format that their name promises, and come in from Parquet and from others' frames."""

import gzip
import json

import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner

import crowdui
from crowdui.cli import main
from crowdui.study.gold import read_labels
from crowdui.study.items import read_items
from crowdui.tables.read import read_table
from crowdui.tables.write import table_bytes

FRAME = pd.DataFrame({"task": ["007", "NA", "=1+1"], "label": ["a\tb", 'é, "x"', "c/d"], "p": [0.123456, None, 1.0]})


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("t.csv", b"task,label,p\n"),
        ("t.whatever", b"task,label,p\n"),
        ("t.TSV", b"task\tlabel\tp\n"),
        ("t.jsonl", b'{"task":"007"'),
        ("t.ndjson", b'{"task":"007"'),
        ("t.json", b'[{"task":"007"'),
        ("t.parquet", b"PAR1"),
        ("t.jsonl.gz", b"\x1f\x8b"),
    ],
)
def test_a_table_comes_back_from_each_format(tmp_path, name, start):
    data = table_bytes(FRAME, name, decimals=3)
    assert data.startswith(start)
    (tmp_path / name).write_bytes(data)
    table = read_table(tmp_path / name, expect=["task"])
    assert table[["task", "label"]].to_numpy().tolist() == FRAME[["task", "label"]].to_numpy().tolist()
    assert table["p"].tolist()[:2] == ["0.123", ""]


@pytest.mark.parametrize("name", ["t.xlsx", "t.feather", "t.csv.zip"])
def test_a_format_that_is_not_written_is_refused(name):
    with pytest.raises(crowdui.CrowdUIError, match=r"Name a \.csv, \.tsv, \.jsonl or \.parquet file"):
        table_bytes(FRAME, name)


def test_aggregate_writes_what_the_name_promises(tmp_path):
    answers, labels, workers = (tmp_path / name for name in ("a.parquet", "l.parquet", "w.jsonl.gz"))
    pd.DataFrame({"task": ["01", "01"], "worker": ["a", "b"], "label": ["x", "y"]}).to_parquet(answers)
    done = CliRunner().invoke(main, ["aggregate", str(answers), "--out", str(labels), "--workers-out", str(workers)])
    assert done.exit_code == 0, done.output
    assert pd.read_parquet(labels)["task"].tolist() == ["01"]
    assert {json.loads(line)["worker"] for line in gzip.decompress(workers.read_bytes()).splitlines()} == {"a", "b"}


def test_a_parquet_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "t.parquet").write_bytes(table_bytes(FRAME, "t.parquet")[:-20])
    with pytest.raises(crowdui.CrowdUIError, match="cut short"):
        read_table(tmp_path / "t.parquet")


@pytest.mark.parametrize("library", ["pyarrow", "polars"])
def test_other_libraries_frames_are_read(library):
    make = pa.table if library == "pyarrow" else pytest.importorskip("polars").DataFrame
    big = 2**60 + 1
    frame = make({"task": [big, None], "worker": ["a", "b"], "label": [True, False], "text": [["x"], None]})
    assert read_table(frame).to_numpy().tolist() == [[str(big), "a", "True", '["x"]'], ["", "b", "False", ""]]
    frame = make({"task": [1, 2], "worker": ["a", "b"], "label": ["x", "y"], "text": ["one", "two"]})
    assert crowdui.read_answers(frame)["label"].tolist() == ["x", "y"]
    assert read_labels(frame) == {"1": "x", "2": "y"}
    assert read_items(frame)["2"].text == "two"


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
def test_json_holds_dates_and_bytes_as_text(name):
    frame = pd.DataFrame(
        {"day": pd.to_datetime(["2024-01-02", None]), "raw": [b"a\xff", None], "in": [{"b": b"c", "n": 1}, None]}
    )
    text = table_bytes(frame, name).decode()
    rows = json.loads(text) if name == "t.json" else list(map(json.loads, text.splitlines()))
    assert rows == [{"day": "2024-01-02", "raw": "a\\xff", "in": {"b": "c", "n": 1}}, dict.fromkeys(frame)]
