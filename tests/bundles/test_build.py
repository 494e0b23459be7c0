import json
import re
import shlex
from collections import Counter
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pandas as pd
import pytest
from page_studies import AWKWARD, design_of, filled, input_rows, pair_study, study_of, write_image, write_sound
from platform_files import slots_of

from crowdui import CrowdUIError, CrowdUIWarning, Design, Study, build, optimize

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")


def tasks_of(row):
    return list(slots_of(row).values())


def test_the_command_writes_a_whole_bundle(cli):
    design_of("threshold").save("design.json")
    Path("items.csv").write_text("task,text\n" + "".join(f"{n},item {n}\n" for n in range(40)))
    Path("gold.csv").write_text("task,label\n" + "".join(f"{n},{('carpet', 'granite')[n % 2]}\n" for n in range(8)))
    result = cli("build", "design.json", "items.csv", "--gold", "gold.csv", "--platform", "mturk", "--out", "hit")
    assert "2 HITs of 20 items, each for 3 workers" in result.stdout
    assert "Base pay comes to $5.52, and bonuses to at most 84¢" in result.stdout  # 6 × (3 × 2¢ + 8¢)
    assert not result.stderr
    settings = json.loads(Path("hit/settings.json").read_text())
    assert (settings["Reward"], settings["MaxAssignments"]) == ("0.92", 3)
    schedule = pd.read_csv("hit/bonus_schedule.csv")
    assert schedule[["cents_if_carpet", "cents_if_granite"]].to_numpy().tolist() == [[2, 0], [0, 8]]
    assert Design.load("hit/design.json") == design_of("threshold")
    assert "We check 4 of your answers on this page." in Path("hit/preview.html").read_text(encoding="utf-8")


def test_every_item_is_in_one_hit_and_every_hit_has_the_gold_it_promises(tmp_path):
    study = study_of("threshold", [f"item {n}" for n in range(1003)], gold_each=30, items_per_worker=10)
    build(study, out=tmp_path)
    hits = [tasks_of(row) for row in input_rows(tmp_path)]
    assert sorted(task for hit in hits for task in hit if task not in study.gold) == sorted(study.work())
    assert {len(set(hit)) for hit in hits} == {9, 10}
    assert {sum(task in study.gold for task in hit) for hit in hits} == {2}
    assert {at for hit in hits for at, task in enumerate(hit) if task in study.gold} == set(range(10))
    dealt = Counter(study.gold[task] for hit in hits for task in hit if task in study.gold)
    assert dealt["granite"] / dealt.total() == pytest.approx(0.2, abs=0.06)  # half of the gold file is granite


def test_a_pilot_on_known_items_alone_scores_a_set_number(tmp_path):
    gold = {str(n): "carpet" if n < 16 else "granite" for n in range(20)}
    items = pd.DataFrame({"task": list(gold), "text": list(gold)})
    build(Study.create(design_of("threshold"), items, gold, scored_gold=5), out=tmp_path)
    (row,) = input_rows(tmp_path)
    assert sorted(tasks_of(row)) == sorted(gold)
    assert "We check 5 of your answers" in filled(tmp_path, row)


def test_the_page_source_does_not_tell_gold_from_work(tmp_path):
    study = study_of("threshold")
    build(study, out=tmp_path)
    page = filled(tmp_path, input_rows(tmp_path)[0])
    assert not any(task in page for task in study.gold)
    cards = re.findall(r'(?s)<section class="cui-card.*?</section>', page)
    assert len(cards) == 10
    assert len({re.sub(r"(Sentence|Remark) number \d+|answer_\d+|Item \d+", "", card) for card in cards}) == 1


def test_a_build_repeats_exactly_unless_the_seed_changes(tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        build(study_of("threshold", seed=seed), out=tmp_path / name)
    assert input_rows(tmp_path / "a") == input_rows(tmp_path / "b") != input_rows(tmp_path / "c")


def test_cells_are_plain_ascii_and_hold_no_markup_variable_or_formula(tmp_path):
    items = pd.DataFrame({"task": [*AWKWARD, "-1", "+1"], "text": [*AWKWARD, "-x", "+x"]})
    build(design_of("awkward"), items, out=tmp_path)
    (row,) = input_rows(tmp_path)
    assert sorted(tasks_of(row)) == sorted(items.task)
    assert all(cell.isascii() and not re.search(r'[<>"$\n]|^[=+\-@]', cell) for cell in row.values())
    schedule = pd.read_csv(tmp_path / "bonus_schedule.csv")
    assert [cell for cell in schedule.choice if "1+1" in cell] == ['\'=1+1 "😀"']
    template = (tmp_path / "template.html").read_text(encoding="utf-8")
    assert set(re.findall(r"\$\{(\w+)\}", template)) == {f"text_{n}" for n in range(1, 11)}
    assert max(map(ord, template)) <= 0xFFFF


@pytest.mark.parametrize("kind", ["threshold", "priced", "slider", "multiplicative"])
@pytest.mark.parametrize(("platform", "page"), [("mturk", "template.html"), ("labelstudio", "config.xml")])
def test_without_gold_no_money_is_promised(tmp_path, kind, platform, page):
    with pytest.warns(CrowdUIWarning, match="promises no bonus"):
        build(study_of(kind, gold_each=0), out=tmp_path, platform=platform)
    text = re.sub(r"(?is)<(style|script)>.*?</\1>", "", (tmp_path / page).read_text(encoding="utf-8"))
    assert not re.search("(?i)bonus|¢|earn|we check", text)
    assert not re.search("(?i)points|<table|&lt;table", text)
    assert ("when the chance of cat is about" in text) == (kind == "priced")


def test_amounts_are_in_the_currency_of_the_study(tmp_path):
    build(study_of("threshold", currency="GBP"), out=tmp_path, platform="turkle")
    template = (tmp_path / "template.html").read_text(encoding="utf-8")
    assert "0p if carpet, 8p if granite" in template
    assert "¢" not in template


def test_local_media_is_copied_under_names_that_say_nothing(tmp_path):
    names = [f"{label}/{label}{n}.png" for label in ("carpet", "granite") for n in range(3)]
    pictures = {name: write_image(tmp_path / "in" / name, seed).read_bytes() for seed, name in enumerate(names)}
    out = tmp_path / "out"
    with pytest.warns(CrowdUIWarning, match="`media_url`"):
        build(design_of("threshold"), tmp_path / "in", out=out)
    build(design_of("threshold"), tmp_path / "in", out=out, media_url="https://example.org/m")
    (row,) = input_rows(out)
    for slot in range(1, 7):
        name = re.fullmatch(r"https://example.org/m/([0-9a-f]+\.png)", row[f"image_url_{slot}"])[1]
        assert (out / "media" / name).read_bytes() == pictures[row[f"task_{slot}"]]
        assert f'src="media/{name}"' in (out / "preview.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["Carpet01", "granite_2", "x3", "x4"], "hold the label 'carpet'"),
        (["checks/1", "checks/2", "pool/3", "pool/4"], "Only the gold's media addresses hold 'checks'"),
        ([f"carpet-or-granite/{n}" for n in range(4)], None),
    ],
)
def test_addresses_that_give_something_away_draw_a_warning(tmp_path, recwarn, names, message):
    items = pd.DataFrame({"task": list("abcd"), "image_url": [f"https://example.org/{name}.png" for name in names]})
    build(design_of("threshold"), items, gold={"a": "carpet", "b": "granite"}, out=tmp_path)
    warned = [str(warning.message) for warning in recwarn if "addresses" in str(warning.message)]
    assert [message in text for text in warned] == ([True] if message else [])


def test_each_arm_gets_a_folder(tmp_path):
    arms = {"cut": design_of("threshold"), "levels": design_of("multiplicative")}
    build(arms, pd.DataFrame({"task": ["a"], "text": ["x"]}), out=tmp_path)
    for arm, design in arms.items():
        (row,) = input_rows(tmp_path / arm)
        assert (row["arm"], row["design"]) == (arm, design.fingerprint)


@pytest.fixture
def build_with(tmp_path):
    def run(name, text):
        (tmp_path / "mine").mkdir(exist_ok=True)
        (tmp_path / "mine" / name).write_text(text)
        build(study_of("threshold"), out=tmp_path / "out", templates=tmp_path / "mine")
        return (tmp_path / "out" / "template.html").read_text(encoding="utf-8")

    return run


def test_a_template_of_ones_own_can_extend_the_built_in_one(build_with):
    page = build_with(
        "hit.html", '{% extends "builtin/hit.html" %}{% block intro %}<p>Our lab</p>{{ super() }}{% endblock %}'
    )
    assert page.index("Our lab") < page.index("We check 4") < page.index("${text_1}")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("hit.html", "fine\n{% if %}", "hit.html, line 2: TemplateSyntaxError"),
        ("page.css", "\n\n{{ colour }}", "page.css, line 3: UndefinedError: 'colour'"),
        ("item.html", "", "has no attribute 'card'|does not export"),
        ("hit.js", "`${count}`", "variable.*'count'"),
        ("page.css", Random(0).randbytes(70_000).hex(), "platform allows 65,000"),
    ],
    ids=["syntax", "undefined", "macro", "variable", "size"],
)
def test_a_mistake_in_ones_own_template_is_named_and_nothing_is_written(build_with, tmp_path, name, text, message):
    with pytest.raises(CrowdUIError, match=message):
        build_with(name, text)
    assert not (tmp_path / "out").exists()


def test_a_build_replaces_no_input_and_adds_nothing_to_the_items(cli):
    design_of("threshold").save("design.json")
    write_image(Path("pictures/a.png"))
    assert "would replace" in cli("build", "design.json", "pictures", "--out", ".", ok=False).stderr
    assert "add files to pictures" in cli("build", "design.json", "pictures", "--out", "pictures/hit", ok=False).stderr
    assert sorted(path.name for path in Path().rglob("*")) == ["a.png", "design.json", "pictures"]


def test_label_studio_gets_ids_as_aliases_and_no_stray_variable(tmp_path):
    study = study_of("awkward", AWKWARD * 2, instructions="Pays $0.04")
    build(study, out=tmp_path, platform="labelstudio")
    config = ElementTree.parse(tmp_path / "config.xml")
    assert [choice.get("alias") for choice in config.iter("Choice")] == [*study.design.labels, "!broken"]
    values = [tag.get("value", "") for tag in config.iter()]
    assert [value for value in values if re.search(r"\$[\w{.\[]", value)] == ["$text"]
    tasks = [task["data"] for task in json.loads((tmp_path / "tasks.json").read_text(encoding="utf-8"))]
    assert all(data["text"] == study.items[data["task"]].text for data in tasks)
    assert {tuple(data) for data in tasks} == {
        ("task", "text", "design", "arm", "labels", "crowdui_format", "terms", "bundle")
    }
    dealt = Counter(study.gold[data["task"]] for data in tasks if data["task"] in study.gold)
    assert (len(tasks), [dealt[label] for label in study.design.labels]) == (20, [2, 1, 1])


def test_label_studio_shows_named_fields_and_keeps_their_text_as_text(tmp_path):
    row = {
        "task": "t",
        "ask": "<b>x</b>",
        "reply": "**y** <b>x</b>",
        "source": "a < b",
        "photo": "https://example.org/1",
    }
    fields = {"ask": "text", "reply": "markdown", "source": "code", "photo": "image"}
    study = Study.create(design_of("threshold"), pd.DataFrame([row]), fields=fields)
    build(study, out=tmp_path, platform="labelstudio")
    (task,) = json.loads((tmp_path / "tasks.json").read_text(encoding="utf-8"))
    tags = [tag for tag in ElementTree.parse(tmp_path / "config.xml").iter() if tag.get("value", "").startswith("$")]
    assert [(tag.tag, task["data"][tag.get("value")[1:]]) for tag in tags] == [
        ("Text", "<b>x</b>"),
        ("HyperText", "<p><strong>y</strong> &lt;b&gt;x&lt;/b&gt;</p>"),
        ("HyperText", "<pre>a &lt; b</pre>"),
        ("Image", "https://example.org/1"),
    ]


def test_label_studio_refuses_items_of_mixed_kinds(tmp_path):
    write_image(tmp_path / "in" / "a.png")
    write_sound(tmp_path / "in" / "b.wav")
    with pytest.raises(CrowdUIError, match=r"'b\.wav' has no image"):
        build(design_of("threshold"), tmp_path / "in", out=tmp_path / "out", platform="labelstudio")


@pytest.mark.filterwarnings("ignore:There is no gold")
def test_a_hit_holds_as_many_items_as_in_the_first_release(tmp_path):
    build(study_of("threshold", list(map(str, range(234))), gold_each=0, items_per_worker=234), out=tmp_path)
    assert "${text_234}" in (tmp_path / "template.html").read_text(encoding="utf-8")


def test_addresses_that_tell_the_sides_of_a_pair_draw_a_warning(tmp_path):
    sides = {name: [f"https://example.org/{name}/{n}.png" for n in range(3)] for name in ("ours", "theirs")}
    design, items = optimize(["A", "B"], pair=("A", "B"), family="plain"), pd.DataFrame({"task": range(3), **sides})
    study = Study.create(design, items, fields=dict.fromkeys(sides, "image"), pair={"A": "ours", "B": "theirs"})
    with pytest.warns(CrowdUIWarning, match="Only the addresses of ours hold 'ours'"):
        build(study, out=tmp_path)


def test_several_questions_each_get_their_design_and_schedule(tmp_path):
    study = Study.load(pair_study(tmp_path)[0])
    build(study, out=tmp_path / "hit")
    for name, part in study.questions.items():
        assert Design.load(tmp_path / "hit" / "designs" / f"{name}.json") == part.design
        assert len(pd.read_csv(tmp_path / "hit" / "bonus_schedules" / f"{name}.csv")) == len(part.design.choices)


def test_base_pay_under_the_minimum_wage_draws_a_warning(tmp_path):
    with pytest.warns(CrowdUIWarning, match="Base pay is 10¢.*minimum is \\$8.00"):
        build(study_of("threshold", base_pay=10), out=tmp_path)


def test_the_printed_commands_can_be_pasted(cli):
    design_of("threshold").save("my study/design.json")
    Path("my study/items.csv").write_text("task,text\n" + "".join(f"{n},item {n}\n" for n in range(9)))
    Path("my study/gold.csv").write_text("task,label\n0,carpet\n1,carpet\n2,granite\n")
    Path("my study/study.toml").write_text('design = "design.json"\nitems = "items.csv"\ngold = "gold.csv"\n')
    printed = cli("build", "my study/study.toml", "--platform", "labelstudio", "--out", "project").stdout
    assert shlex.split(re.search("`(crowdui pay .*)`", printed)[1])[2:] == ["--study", "my study/study.toml"]
    assert json.loads(shlex.split(re.search("curl -X PATCH .*", printed)[0])[-1]) == {"maximum_annotations": 3}
