import re
from pathlib import Path

import pytest
from page_studies import design_of

from crowdui import CrowdUIError, CrowdUIWarning, Study
from crowdui.study.settings import SETTINGS
from crowdui.study.sources import as_study

FILES = 'design = "design.json"\nitems = "items.csv"\n'


@pytest.fixture
def load(tmp_path):
    design_of("threshold").save(tmp_path / "design.json")
    (tmp_path / "items.csv").write_text("task,text\na,1\nb,2\nc,3\nd,4\n")
    (tmp_path / "gold.csv").write_text("task,label\na,carpet\nb,granite\n")
    (tmp_path / "practice.csv").write_text("task,label\nc,carpet\n")

    def write_and_load(text, encoding="utf-8"):
        (tmp_path / "study.toml").write_bytes(text.encode(encoding))
        return Study.load(tmp_path / "study.toml")

    return write_and_load


def test_init_writes_the_same_study_as_the_shorthand(cli, load):
    cli("init", "--out", "elsewhere/study.toml")
    written, short = as_study("elsewhere/study.toml"), as_study("design.json", "items.csv", "gold.csv")
    for name in (*SETTINGS, "gold", "arms"):
        assert getattr(written, name) == getattr(short, name)
    assert (short.answers_per_item, short.base_pay) == (3, 92)  # $12 an hour for 276 seconds


def test_every_setting_that_init_comments_out_can_be_switched_on(cli, load):
    cli("init")
    Path("templates").mkdir()
    Path("scores.csv").write_text("task,p_granite\nd,0.4\n")
    Path("guide.md").write_text("# Rugs")
    Path("blocked.csv").write_text("w1\n")
    text = Path("study.toml").read_text().split("# [fields]")[0]
    study = load(re.sub(r"(?m)^# (\w+ = )", r"\1", text))
    assert all(getattr(study, name) not in (None, "") for name in SETTINGS)
    assert study.practice == {"c": "carpet"}


def test_init_keeps_a_file_that_exists_and_says_what_is_missing(cli):
    assert "design.json and items.csv, which you have yet to make" in cli("init").stdout
    Path("study.toml").write_text("mine")
    assert "--force" in cli("init", ok=False).stderr
    assert Path("study.toml").read_text() == "mine"
    cli("init", "--force")
    assert "format = 2" in Path("study.toml").read_text()


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs" / "study.md").read_text(encoding="utf-8")
    assert [name for name in SETTINGS if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.filterwarnings("ignore:.*read as cp1252")
def test_a_study_file_as_windows_saves_it(load, encoding):
    study = load((FILES + 'currency = " gbp"\ninstructions = """Café\nnoir"""\n').replace("\n", "\r\n"), encoding)
    assert (study.currency, study.instructions) == ("GBP", "Café\nnoir")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILES + "gold_shar = 0.1", "'gold_shar' is not a setting. Did you mean gold_share"),
        (FILES + "gold_share = 20", "gold_share must be a number above 0 and below 1"),
        (FILES + "base_pay = 0.50", "base_pay must be a whole number of cents"),
        (FILES + "seed = true", "seed must be a whole number"),
        (FILES + 'items_per_worker = "ten"', "items_per_worker must be a whole number from 1 to 1000, not 'ten'"),
        (FILES + "hold_minutes = nan", "hold_minutes must be"),
        (FILES + 'currency = "JPY"', "currency must be one of USD"),
        (FILES + 'completion_url = "javascript:1"', "completion_url must be an address"),
        (FILES + "min_answers = 4", "min_answers .* is above answers_per_item"),
        (FILES + 'templates = "nowhere"', "templates folder .* does not exist"),
        (FILES + "format = 3\nnovelty = 1", "format 3 is newer"),
        (FILES + "title = “Rugs”", "not valid TOML.*line 3.*straight quotes"),
        (FILES + 'gold = "data\\new.csv"', "gold must be a path in quotes, written with /"),
        (FILES + 'gold = "lost.csv"', "Cannot read .*lost.csv"),
        (FILES + '[arms]\na = "design.json"', "Give either"),
        ('design = "design.json"', "items are missing"),
        ('items = "items.csv"\n[arms]\na = "design.json"\nseed = 3', "seed is under \\[arms\\]"),
        ('items = "items.csv"\n[arms]\n"../a" = "design.json"', "arm name '../a' cannot be used"),
    ],
)
def test_a_bad_study_file_is_refused_by_name(load, text, message):
    with pytest.raises(CrowdUIError, match=f"study.toml.*{message}"):
        load(text)


def test_arms_must_share_their_labels(load, tmp_path):
    design_of("priced").save(tmp_path / "other.json")
    with pytest.raises(CrowdUIError, match="same labels"):
        load('items = "items.csv"\n[arms]\na = "design.json"\nb = "other.json"')


def test_an_item_shown_as_practice_is_no_longer_gold(load, tmp_path):
    (tmp_path / "practice.csv").write_text("task,label\na,carpet\n")
    with pytest.warns(CrowdUIWarning, match="never scored"):
        study = load(FILES + 'gold = "gold.csv"\npractice = "practice.csv"')
    assert (list(study.gold), list(study.work())) == (["b"], ["c", "d"])


def test_the_shorthand_needs_items_and_a_study_takes_none(load, tmp_path):
    with pytest.raises(CrowdUIError, match="names its own items"):
        as_study(load(FILES), tmp_path / "items.csv")
    with pytest.raises(CrowdUIError, match="A design needs items"):
        as_study(tmp_path / "design.json")


def test_a_file_in_the_wrong_place_is_named(cli, load):
    assert "items.csv" in cli("init", "items.csv", "design.json", "--out", "new.toml", ok=False).stderr
    assert not Path("new.toml").exists()
    assert "study.tml" in cli("build", "study.tml", "--out", "hit", ok=False).stderr
    assert "design.json is not a study file" in cli("pay", "a.csv", "--study", "design.json", ok=False).stderr


def test_build_says_to_pay_by_the_study(cli, load):
    cli("init", "--out", "my study.toml")
    assert "`crowdui pay --study 'my study.toml'`" in cli("build", "my study.toml", "--out", "hit").stdout
