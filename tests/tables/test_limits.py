"""A small file that would cost much time or memory is refused by a stated limit."""

import gzip
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from crowdui import CrowdUIError
from crowdui.cli import main
from crowdui.tables.read import read_table


def workbook(more_rows):
    book, plain, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["task", "worker", "label"])
    book.save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", more_rows.encode() + b"</sheetData>"))
    return changed.getvalue()


DEEP = "[" * 5000 + "]" * 5000
COSTLY = {
    "a far row": (lambda: workbook('<row r="99999999"><c r="A99999999"><v>1</v></c></row>'), "limit of a sheet"),
    "a far column": (
        lambda: workbook("".join(f'<row r="{n}"><c r="XFD{n}"/></row>' for n in range(2, 1000))),
        "spans 16,3.. columns",
    ),
    "a packed workbook": (lambda: workbook(" " * 11_000_000), "200 times its size"),
    "a packed text": (lambda: gzip.compress(b"a\n" * 6_000_000), "200 times its size"),
    "a packed Parquet file": (lambda: pd.DataFrame({"a": False}, range(11_000_000)).to_parquet(), "may span only"),
    "many columns": (lambda: b"task," * 30_000 + b"\n1\n", "20,000 columns"),
    "a new field in each record": (lambda: json.dumps([{f"f{n}": 1} for n in range(9000)]).encode(), "may span only"),
    "a deep cell": (lambda: f'id,annotator,annotation_id,x\n1,1,1,[{{"a":{DEEP}}}]\n'.encode(), "nested too deeply"),
    "a long label": (lambda: b"task,worker,label\nt,w," + b"x" * 100_000 + b"\n", "limit for a label is 1,000"),
}


@pytest.mark.parametrize("case", COSTLY)
def test_a_costly_file_is_refused_in_a_short_message(cli, case):
    make, message = COSTLY[case]
    Path("t").write_bytes(make())
    said = cli("ingest", "t", ok=False).stderr
    assert pd.Series([said]).str.contains(message).all() and len(said) < 400, said


def test_a_deep_list_in_a_frame_is_refused():
    deep = []
    for _ in range(5000):
        deep = [deep]
    with pytest.raises(CrowdUIError, match="nested too deeply"):
        read_table(pd.DataFrame({"task": [deep, "x"]}))


def test_no_message_echoes_a_huge_cell(cli):
    Path("a.csv").write_text("task,worker,label,probability\nt,w,a,0.5\nt,v,a," + "x" * 100_000 + "\n")
    assert len(cli("ingest", "a.csv", ok=False).stderr) < 1200


@pytest.mark.parametrize(("name", "text"), [("s.toml", f"title = {DEEP}"), ("d.json", f'{{"labels": {DEEP}}}')])
def test_a_deep_study_or_design_is_refused(cli, name, text):
    Path(name).write_text(text)
    assert "nested too deeply" in cli("build", name, "--out", "hit", ok=False).stderr


@pytest.mark.parametrize("number", ["1e-999999999", "1E+0_99999999%"])
def test_a_huge_exponent_is_refused(cli, number):
    assert "exponent of at most 999" in cli("design", "--labels", "a,b", "--thresholds", number, ok=False).stderr


def test_a_command_lets_its_output_spell_out_letters(monkeypatch):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    main(["--help"], standalone_mode=False)
    assert stream.errors == "crowdui"


def test_redirected_output_survives_a_windows_code_page():
    script = "from crowdui.cli.messages import allow_any_letter; allow_any_letter(); print('\\u22120.5 \\xe9 \\u732b')"
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True
    )
    assert done.stdout.decode("cp1252").strip() == "-0.5 é \\u732b"
