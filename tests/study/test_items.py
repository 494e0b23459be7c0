import pandas as pd
import pytest
from page_studies import design_of, write_image, write_sound

from crowdui import CrowdUIError, CrowdUIWarning, Study
from crowdui.study.items import Item, read_items

CLEAN = [Item("007", "Café, au lait"), Item("NA", "two\nlines")]


@pytest.mark.parametrize(
    "content",
    [
        'task,text\n007,"Café, au lait"\nNA,"two\nlines"\n'.encode(),
        ' Task ;TEXT;notes\r\n007 ; Café, au lait;x\r\n;;\r\nNA;"two\nlines";\r\n'.encode("cp1252"),
        'My items\n\nid\ttext\n007\tCafé, au lait\nNA\t"two\nlines"'.encode("utf-16"),
        b'{"task": "007", "text": "Caf\\u00e9, au lait"}\n{"task": "NA", "text": "two\\nlines"}\n',
    ],
)
@pytest.mark.filterwarnings("ignore:.*read as cp1252")
def test_items_as_people_save_them(tmp_path, content):
    (tmp_path / "items.csv").write_bytes(content)
    assert list(read_items(tmp_path / "items.csv")) == CLEAN


def test_items_are_found_by_position_and_by_task():
    items = read_items(pd.DataFrame({"task": ["1", "0"], "text": ["first", "second"]}))
    assert (items[0].text, items["0"].text, items.position("0")) == ("first", "second", 1)
    assert "1" in items and "2" not in items


def test_local_files_are_relative_to_the_items_file(tmp_path):
    picture = write_image(tmp_path / "pictures" / "a b.png").resolve()
    (tmp_path / "items.csv").write_text("task,image_url\na,pictures\\a b.png\nb,https://example.org/b.png\n")
    items = read_items(tmp_path / "items.csv")
    assert [item.media["image"] for item in items] == [picture, "https://example.org/b.png"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("task,sentence\na,x\n", "nothing to show. Name a column text.*'sentence'"),
        ("text\nx\n", "no column 'task'"),
        ("task,text\n", "has no items"),
        ("task,text\na,x\n,y\n", "row 3: the task is empty"),
        ("task,text\na,x\nb,\n", "row 3: 'b' has nothing to show"),
        ("task,text\na,x\nb,y\na,z\n", "row 4: the task 'a' is also on row 2"),
        ("task,image_url\na,gone.png\n", "row 2: cannot find the image 'gone.png'"),
        ("task,image_url\na,javascript:alert(1)\n", "row 2: cannot find the image"),
    ],
)
def test_bad_items_name_their_row(tmp_path, content, message):
    (tmp_path / "items.csv").write_text(content)
    with pytest.raises(CrowdUIError, match=message):
        read_items(tmp_path / "items.csv")


def test_a_repeated_row_counts_once():
    with pytest.warns(CrowdUIWarning, match="1 row"):
        assert read_items(pd.DataFrame({"task": list("aba"), "text": list("xyx")})).tasks == ["a", "b"]


def test_a_folder_of_media(tmp_path):
    write_image(tmp_path / "rugs" / "one.PNG")
    write_image(tmp_path / ".thumbnails" / "one.png")
    write_sound(tmp_path / "two.wav")
    (tmp_path / "three.txt").write_bytes("naïve\r\ntext\r\n".encode("utf-16"))
    (tmp_path / "scan.tiff").write_bytes(b"")
    with pytest.warns(CrowdUIWarning, match="1 file.*scan.tiff"):
        items = read_items(tmp_path)
    found = [(item.task, item.text, list(item.media)) for item in items]
    assert found == [("rugs/one.PNG", "", ["image"]), ("three.txt", "naïve\ntext", []), ("two.wav", "", ["audio"])]


def test_gold_may_name_a_file_without_its_extension_unless_two_share_the_name(tmp_path):
    for name in ("a.png", "b.png", "b.jpg"):
        write_image(tmp_path / name)
    with pytest.warns(CrowdUIWarning, match="took 'a' for 'a.png'"):
        assert Study.create(design_of("threshold"), tmp_path, {"a": "carpet"}).gold == {"a.png": "carpet"}
    with pytest.raises(CrowdUIError, match="gold task 'b' is not among the items"):
        Study.create(design_of("threshold"), tmp_path, {"b": "carpet"})


def test_gold_may_bring_its_own_content():
    gold = pd.DataFrame({"task": ["a", "new"], "label": ["carpet", "granite"], "text": ["", "hard and cold"]})
    study = Study.create(design_of("threshold"), pd.DataFrame({"task": list("ab"), "text": list("xy")}), gold)
    assert [item.text for item in study.items] == ["x", "y", "hard and cold"]
    assert list(study.work()) == ["b"]
