import csv
import gzip
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crowdui import CrowdUIError, CrowdUIWarning
from crowdui.base.labels import label_matcher
from crowdui.tables.columns import chosen, column, require, row_of
from crowdui.tables.read import read_table
from crowdui.tables.write import csv_text

CLEAN = "task,label\n007,crème\n7,None\nNA,b\n"
CELLS = [["007", "crème"], ["7", "None"], ["NA", "b"]]


@pytest.fixture
def read(tmp_path):
    def run(content, name="t.csv", expect=("task", "label")):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, expect=expect)

    return run


def cells(table):
    return [list(row) for row in zip(column(table, "task"), column(table, "label"), strict=True)]


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "unmarked utf-16": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode()),
    "no last line end": CLEAN.rstrip(),
    "title": "Pilot, second round\n\n" + CLEAN,
    "padded title": "Pilot;;\n;;\n" + CLEAN.replace(",", ";").replace("\n", ";\n"),
    "empty rows": CLEAN.replace("\n", "\n\n,\n"),
    "empty first column": "".join("," + line for line in CLEAN.splitlines(True)),
    "spaces and capitals": " Task , LABEL\xa0\n" + CLEAN[11:].replace(",", " , "),
    "spaces round quotes": 'task,label\n"007" , "crème" \n7,None\nNA,b\n',
    "two files joined": CLEAN.replace("NA,", "\ufefftask,label\nNA,"),
    "json": json.dumps([dict(zip(("task", "label"), row, strict=True)) for row in CELLS]),
    "json lines": '{"task":"007","label":"crème"}\n\n{"label":"None","task":7}\n{"task":"NA","label":"b"}',
    "json in a wrapper": json.dumps({"n": 3, "rows": [{"task": task, "label": label} for task, label in CELLS]}),
    **{
        f"pandas {orient}": pd.DataFrame(CELLS, columns=["task", "label"]).to_json(orient=orient)
        for orient in ("columns", "split")
    },
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_cells(read, how):
    assert cells(read(SAVED[how])) == CELLS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("crème brûlée", "cp1252"), ("Это мягкий ковёр, а не гранитная плита", "cp1251"), ("żółw i wąż", "cp1250")],
)
def test_an_unmarked_encoding_is_guessed_with_a_warning(read, text, encoding):
    with pytest.warns(CrowdUIWarning, match="not UTF-8"):
        assert cells(read(f"task;label\n1;{text}\n".encode(encoding))) == [["1", text]]


def test_a_polish_file_keeps_its_letters(read):
    rows = "".join(f"t{n},{name}\n" for n, name in enumerate(["żółw", "kot"] * 3))
    with pytest.warns(CrowdUIWarning, match="1250.*`encoding`"):
        assert set(read(f"task,label\n{rows}".encode("cp1250"))["label"]) == {"żółw", "kot"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("saved", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_given_encoding_replaces_the_guess_and_leaves_unicode_alone(tmp_path, saved):
    (tmp_path / "t.csv").write_bytes("task,label\n1,niño\n".encode(saved))
    assert cells(read_table(tmp_path / "t.csv", encoding="cp1252")) == [["1", "niño"]]


@pytest.mark.parametrize(("encoding", "message"), [("klingon", "no encoding 'klingon'"), ("ascii", "text in ascii")])
def test_an_encoding_that_cannot_be_right_is_refused(tmp_path, encoding, message):
    (tmp_path / "t.csv").write_bytes("task,label\n1,niño\n".encode("cp1252"))
    with pytest.raises(CrowdUIError, match=message):
        read_table(tmp_path / "t.csv", encoding=encoding)


@pytest.mark.parametrize("separator", ";\t|")
def test_with_no_known_name_a_decimal_comma_is_no_separator(read, separator):
    table = read("Round 2\n\nx;ann;bob\n1;0,5;0,7\n2;0,1;0,2\n3;0,4;0,9\n".replace(";", separator), expect=())
    assert table["bob"].tolist() == ["0,7", "0,2", "0,9"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    table = read('Title\n\ntask,label\na,"two\nlines"\n\n' + "".join(f"t{n},x\n" for n in range(2000)))
    assert table.index[[0, 1, -1]].tolist() == [4, 6, 2005]
    assert row_of(table, 1).endswith("t.csv, row 6")


def test_a_title_is_skipped_without_knowing_any_column(read):
    assert list(read("My study\n\nid,ann,bob\n1,a,b\n2,a,a\n", expect=()).columns) == ["id", "ann", "bob"]


def test_labels_that_look_like_column_names_are_not_taken_for_the_header(read):
    assert list(read("task,ann,bob\n1,label,label\n").columns) == ["task", "ann", "bob"]


def test_one_column_of_sentences_keeps_its_commas(read):
    table = read("text\nHot, and good\nCold,late; sad\nFine\n", expect=["text"])
    assert table["text"].tolist() == ["Hot, and good", "Cold,late; sad", "Fine"]


def test_tabs_without_quoting_keep_quotation_marks(read):
    assert cells(read('task\tlabel\n1\t"Hi" he said\n2\tb\n')) == [["1", '"Hi" he said'], ["2", "b"]]


def test_a_workbook_gives_ids_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in (["Pilot"], [], ["Task", "Label"], [7, 1.0], [8, True]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    with pytest.warns(CrowdUIWarning, match="read the sheet 'Data'"):
        table = read_table(tmp_path / "t.xlsx", expect=["task", "label"])
    assert (cells(table), table.index.tolist()) == ([["007", "1"], ["8", "True"]], [4, 5])


def test_a_frame_becomes_text():
    frame = pd.DataFrame({"task": [1, 2, 3], "label": [1.0, np.nan, 0.5], "any": [True, 1, None]}).set_index("task")
    assert read_table(frame).to_numpy().tolist() == [["1", "1", "True"], ["2", "", "1"], ["3", "0.5", ""]]


REFUSED = {
    "": "is empty",
    'task,label\n"a","b"\n"c","d': "cut short: a quotation mark in row 3",
    "task,label\na,b\nc,d\ne": r"cut short: its last row \(4\)",
    '"task","label"\n"a","b"\n"c",': "cut short",
    "task,label\né,é".encode()[:-1]: "middle of a character",
    '[{"task": "a"}, {"ta': "cut short",
    '{"task": "a"}\n{"task": "b': "cut short.*line 2",
    '{"task": "a"}\n{"task" "b"}\n{"task": "c"}\n': "line 2: the JSON is broken",
    "[" * 100_000: "nested",
    gzip.compress(CLEAN.encode())[:-9]: "cut short",
    "task,label\na,b\nc,d,e\n": "row 3: 3 cells, but the header has 2",
    'task,label\na,"b\nc,"d"\n': "row 2: a quotation mark is out of place",
    b"PK\x03\x04 and no more": "not an .xlsx workbook",
    b"\xd0\xcf\x11\xe0": "Save it as .xlsx",
    bytes(range(256)) * 4: "not a table",
}


@pytest.mark.parametrize("content", REFUSED, ids=REFUSED.values())
def test_a_broken_file_is_refused_with_its_cause(read, content):
    with pytest.raises(CrowdUIError, match=REFUSED[content]):
        read(content)


def test_two_different_columns_with_one_name_are_refused_only_when_used(read):
    table = read("task,label,Label\na,b,c\n")
    assert table["task"].tolist() == ["a"]
    with pytest.raises(CrowdUIError, match="more than one column named 'label'"):
        require(table, "label")
    assert table[chosen(table, "Label")].tolist() == ["c"]


def test_no_written_cell_starts_a_formula_but_numbers_stay_numbers():
    text = csv_text(pd.DataFrame({"=a": ["=1+1", " @x", "-x", "+cmd", "-1", "x;=y"], "n": -0.5}))
    assert [row[0] for row in csv.reader(io.StringIO(text))] == ["'=a", "'=1+1", "' @x", "'-x", "'+cmd", "-1", "x;=y"]
    assert text.endswith('"x;=y",-0.5\n')


@given(st.lists(st.text("'=+-@\",;|\t\n 1aé😀", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_what_is_written_is_read_back(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("round") / "t.csv"
    path.write_bytes(csv_text(pd.DataFrame({"task": texts, "label": texts})).encode())
    assert cells(read_table(path, expect=["task", "label"])) == [[text, text] for text in texts]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("CAST\xa0 iron", "Cast iron"), ("1.0", "1"), ("ab", "ab"), ("Ab", None), ("can’t TELL", "1"), ("tin", None)],
)
def test_a_label_is_matched_despite_case_and_spaces_unless_that_is_ambiguous(typed, meant):
    assert label_matcher(["Cast iron", "1", "ab", "AB"], aliases={"Can't tell": "1"})(typed) == meant


ODD_CELLS = ["a", " b ", "", '"c"', '" d"', ' "e"', '"f,g"', '"h""i"', '"j\nk"', 'l"m', "NA", "007", "é", "'=1", "task"]


@settings(max_examples=60)
@given(
    rows=st.lists(st.lists(st.sampled_from(ODD_CELLS), min_size=1, max_size=3), max_size=3),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_a_long_file_reads_the_same_with_arrow_as_row_by_row(tmp_path_factory, rows, end):
    lines = ['\ufeff"task",label', *["t,x"] * 70, *map(",".join, rows), "u,y"]

    def outcome(ending):  # with no line end after its last row, a file is always read row by row
        path.write_bytes((end.join(lines) + ending).encode())
        try:
            return read_table(path, expect=["task", "label"]).to_dict("split")
        except CrowdUIError as error:
            return str(error)

    path = tmp_path_factory.mktemp("long") / "table.csv"
    assert outcome(end) == outcome("")
