"""Every function and command that reads answers takes the same inputs, and settles a conflict in the same way."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from server_studies import design, items, known
from widget_driver import act

import crowdui
from crowdui import CrowdUIError, CrowdUIWarning, Design, Study
from crowdui.store.store import Store, save_correction
from crowdui.study.study_file import study_file_text

pytestmark = pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")

GOLD = known("g", 8, 2).drop(columns="text")
CORRECTED = GOLD.assign(label=["granite", *GOLD["label"][1:]])
ITEMS = items(12, **{task: task for task in GOLD["task"]})
TASKS = list(ITEMS["task"])
ITEMS = ITEMS.sort_values("task")  # a batch breaks ties by the order of the items, or by id if it has none


def write_database(path, gold=GOLD, asked=None, workers=("ann", "bob", "cy")):
    """The workers agree on g0 and miss g3 to g7, so that correcting g0 changes what is learned of them."""
    asked = asked or design()
    with Store(path, Study.create(asked, ITEMS, gold)) as store:
        for turn, worker in enumerate(workers):
            for at, task in enumerate(TASKS):
                store.record(worker, task, asked.choices[(at * (turn + 2)) % 7 == 5 or at >= 15].id)


def write_study(path, gold):
    gold.to_csv(f"{path}-gold.csv", index=False)
    files = {"design": "design.json", "items": "items.csv", "gold": f"{path}-gold.csv"}
    Path(f"{path}.toml").write_text(study_file_text(files | {"answers_per_item": 9}), "utf-8")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    design().save("design.json")
    ITEMS.to_csv("items.csv", index=False)
    GOLD.to_csv("gold.csv", index=False)
    write_study("study", GOLD)
    write_database("study.db")
    crowdui.read_answers("study.db").to_csv("answers.csv", index=False)


def of_results(*given, **options):
    widget = crowdui.results(*given, **options)
    if widget.result is None:
        raise CrowdUIError(widget._frame["notices"])
    return widget.result.labels.to_dict()


# What each function makes of its inputs.
FUNCTIONS = {
    "aggregate": lambda *given, **options: crowdui.aggregate(*given, **options).labels.to_dict(),
    "results": of_results,
    "fit": lambda *given, **options: crowdui.fit(*given, family="plain", **options).summary(),
    "next_batch": lambda *given, **options: crowdui.next_batch(
        *given, stop_at=0.9999, max_per_item=20, **options
    ).items.to_dict("list"),
    "pay": lambda *given, **options: crowdui.pay(*given, **options).bonuses.to_dict(),
    "report": lambda *given, **options: (
        (made := crowdui.report(*given, **options)).recommendation,
        made.costs["bonuses"].tolist(),
    ),
}
each_function = pytest.mark.parametrize("call", FUNCTIONS.values(), ids=FUNCTIONS)
COMMANDS = ("aggregate", "fit", "next", "pay", "report")


def saved(name, frame, **options):
    frame.to_csv(name, index=False, **options)
    return name


def forms():
    yield "a database", "study.db", None, None
    yield "a study's file", "answers.csv", "study.toml", None
    yield "a study", Path("answers.csv"), Study.load("study.toml"), None
    yield "a study and gold", "answers.csv", "study.toml", "gold.csv"
    yield "objects", crowdui.read_answers("answers.csv"), Design.load("design.json"), GOLD
    yield "lists", ["answers.csv"], [Path("design.json")], GOLD.set_index("task")["label"]
    yield "mappings", iter(["answers.csv"]), {"main": "design.json"}, dict(GOLD.to_numpy())
    yield "the home folder", "~/answers.csv", "~/design.json", "~/gold.csv"
    yield "a database at home", "~/study.db", "~/study.toml", None
    for name in ("question", "image"):
        answers = saved("renamed.csv", pd.read_csv("answers.csv").rename(columns={"task": name}))
        yield name, answers, "design.json", saved("named.csv", GOLD.rename(columns={"task": name, "label": "rating"}))


@each_function
def test_every_form_of_the_inputs_gives_the_same_result(call):
    write_database("study.db", workers=list("defghij"))  # enough to learn from
    crowdui.read_answers("study.db").to_csv("answers.csv", index=False)
    expected = call("answers.csv", "design.json", gold="gold.csv")
    assert expected != call("answers.csv", "design.json", gold=CORRECTED)
    for name, answers, asked, gold in forms():
        assert call(answers, asked, gold=gold) == expected, name


@each_function
def test_a_study_overrules_its_database_and_given_gold_overrules_both(call):
    write_study("corrected", CORRECTED)
    expected = call("answers.csv", "design.json", gold=CORRECTED)
    assert call("study.db", "corrected.toml") == expected
    assert call("study.db", "study.toml", gold={"g0": "granite"}) == expected


@each_function
def test_databases_must_agree_on_gold_unless_it_is_overruled(call):
    write_database("other.db", CORRECTED, workers=["dee"])
    with pytest.raises(CrowdUIError, match=r"other.db has another gold label for (&#39;|')g0"):
        call(["study.db", "other.db"])
    assert call(["study.db", "other.db"], "study.toml") == call(["other.db", "study.db"], gold={"g0": "carpet"})


@each_function
def test_databases_may_differ_in_wording(call):
    write_database("worded.db", asked=design().reword(["Surely soft", "Not so sure"]), workers=["dee"])
    write_database("same.db", workers=["dee"])
    assert call(["study.db", "worded.db"]) == call(["study.db", "same.db"])


def test_a_later_round_may_give_its_arm_another_design():
    write_database("later.db", asked=design().scaled(2), workers=["dee"])
    both, later = crowdui.aggregate(["study.db", "later.db"]), f"main@{design().scaled(2).fingerprint}"
    assert both.workers["answers"].sum() == sum(len(crowdui.read_answers(one)) for one in ("study.db", "later.db"))
    assert "2 arms" in both.reason
    assert crowdui.aggregate(["study.db", "later.db"], arm=later).workers["worker"].tolist() == ["dee"]
    apart = [crowdui.pay(one).total_cents for one in ("study.db", "later.db")]
    assert min(apart) > 0 and crowdui.pay(["study.db", "later.db"]).total_cents == sum(apart)


@each_function
def test_the_encoding_reaches_the_answers_and_the_gold(call):
    answers = pd.read_csv("answers.csv").replace({"task": {"g0": "g0ñ"}}).drop(columns="assignment")
    gold = GOLD.replace({"g0": "g0ñ"})
    expected = call(answers, "design.json", gold=gold)
    files = saved("a.csv", answers, encoding="cp850"), saved("g.csv", gold, encoding="cp850")
    assert call(files[0], "design.json", gold=gold, encoding="cp850") == expected
    assert call(answers, "design.json", gold=files[1], encoding="cp850") == expected


@pytest.mark.parametrize("command", [*COMMANDS, "ingest"])
def test_every_command_takes_a_study_by_either_flag(cli, command):
    by_study = cli(command, "~/answers.csv", "--study", "~/study.toml")
    assert cli(command, "~/answers.csv", "--design", "~/study.toml").stdout == by_study.stdout
    assert "takes one file" in cli(command, "answers.csv", "--study", "a.toml", "--study", "b.toml", ok=False).stderr


@pytest.mark.parametrize("command", [*COMMANDS, "ingest"])
def test_no_command_writes_over_a_file_of_its_study(cli, command):
    before = Path("study-gold.csv").read_bytes()
    assert (
        "would replace"
        in cli(command, "study.db", "--study", "study.toml", "--out", "~/study-gold.csv", ok=False).stderr
    )
    assert Path("study-gold.csv").read_bytes() == before


def test_each_design_that_is_given_reads_its_own_answers(cli):
    arms = {"a": design(), "b": design("plain")}
    answers, truth = crowdui.simulate_pilot(arms, items=30, workers=3)
    for name, one in arms.items():
        one.save(f"{name}.json")
    saved("both.csv", answers.drop(columns="arm"))
    cli("aggregate", "both.csv", "--design", "a.json", "--design", "b.json", "--out", "labels.csv")
    pd.testing.assert_frame_equal(pd.read_csv("labels.csv"), crowdui.aggregate(answers, arms).labels, atol=1e-8)
    paid = cli("pay", "both.csv", "--design", "a.json", "--design", "b.json", "--gold", saved("t.csv", truth))
    assert "to 6 of 6 workers" in paid.stdout


def test_another_option_given_twice_draws_a_warning(cli):
    assert "only the last counts" in cli("aggregate", "study.db", "--method", "map", "--method", "skill").stderr


@pytest.mark.parametrize("asked", [(), ("study.toml",), ("design.json", "items.csv")])
def test_a_corrected_item_is_not_asked_about_again(asked):
    assert "t3" in set(crowdui.next_batch("study.db", *asked, stop_at=0.9999).items["task"])
    act(crowdui.results("study.db"), "correct", task="t3", label="granite")
    batch = crowdui.next_batch("study.db", *asked, stop_at=0.9999).items
    assert set(batch["task"]) == {f"t{n}" for n in range(12)} - {"t3"}
    assert set(batch["answers"]) == {3}


def test_a_correction_labels_but_never_pays_and_yields_only_to_given_gold():
    paid = crowdui.pay("study.db").total_cents
    save_correction("study.db", "g0", "granite")
    assert crowdui.aggregate("study.db", "study.toml").gold["g0"] == "granite"
    assert crowdui.pay("study.db", "study.toml").total_cents == paid
    with pytest.warns(CrowdUIWarning, match="overrules a reviewer's correction of 'g0'"):
        assert crowdui.aggregate("study.db", gold="gold.csv").gold["g0"] == "carpet"


def test_what_needs_one_design_takes_a_study_too():
    for source in ("~/study.toml", Study.load("study.toml"), {"only": design()}):
        assert crowdui.simulate(source, items=5)[0].equals(crowdui.simulate(design(), items=5)[0])
        assert crowdui.plan(source, items=10, budget=50, keep_question=True).design.fingerprint == design().fingerprint
    with pytest.raises(CrowdUIError, match="takes one design"):
        crowdui.simulate([design(), design("plain")], items=5)


def test_the_home_folder_is_expanded_wherever_a_file_is_written(tmp_path, monkeypatch):
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    design().save("~/saved.json")
    crowdui.build("~/design.json", "~/items.csv", gold="~/gold.csv", out="~/hit")
    crowdui.pay("~/study.db", out="~/bonuses.csv", ledger="~/own.ledger")
    crowdui.report("~/study.db", out="~/report.html")
    crowdui.next_batch(None, "~/study.toml").save("~/batch")
    crowdui.write_notebook("~/study.toml", answers="~/answers.csv", out="~/pilot.ipynb")
    crowdui.annotate(design(), "~/items.csv", db="~/notebook.db").close()
    crowdui.serve("~/study.toml", db="~/served.db", port=0).stop()
    written = "saved.json hit bonuses.csv own.ledger report.html batch pilot.ipynb notebook.db served.db"
    assert [name for name in written.split() if not (tmp_path / name).exists()] == []
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("name", ["s.sqlite3", "answers.json", "no-suffix"])
def test_no_output_replaces_a_database_whatever_its_name(name):
    shutil.copy("study.db", name)
    for target in (name, f"{name}-wal"):
        with pytest.raises(CrowdUIError, match="would replace a database"):
            design().save(target)
    assert len(crowdui.read_answers(name)) == 66
