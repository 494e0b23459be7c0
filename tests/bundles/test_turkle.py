"""From a study to labels and bonuses, through a real Turkle and a real browser."""

import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hit_worker import judge_pair, promised, task_on
from page_studies import AWKWARD, design_of, free_port, input_rows, pair_study, running
from playwright.sync_api import expect

import crowdui
from crowdui.tables.read import read_table

PASSWORD = "only-for-this-test"
SITE = """
SECRET_KEY, DEBUG, ALLOWED_HOSTS, USE_TZ = "test", True, ["127.0.0.1"], True
ROOT_URLCONF, STATIC_URL, LOGIN_URL, LOGIN_REDIRECT_URL = "site_urls", "/static/", "login", "index"
X_FRAME_OPTIONS, TURKLE_AUTO_ACCEPT_DEFAULT, DEFAULT_AUTO_FIELD = "SAMEORIGIN", False, "django.db.models.AutoField"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "turkle.db"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # quick
INSTALLED_APPS = [
    *(f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions", "messages", "staticfiles", "admin")),
    "turkle", "guardian", "rest_framework", "djaa_list_filter2",
]
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "guardian.backends.ObjectPermissionBackend"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware", "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request", "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages", "turkle.utils.turkle_vars",
]
ENGINE = "django.template.backends.django.DjangoTemplates"
TEMPLATES = [{"BACKEND": ENGINE, "APP_DIRS": True, "OPTIONS": {"context_processors": PROCESSORS}}]
"""
URLS = """
from django.contrib import admin
from django.urls import include, path

urlpatterns = [path("admin/", admin.site.urls), path("api/", include("turkle.api.urls"))]
urlpatterns += [path("", include(module)) for module in ("django.contrib.auth.urls", "turkle.urls")]
"""


@pytest.fixture(scope="module")
def turkle(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("turkle"), free_port()
    (folder / "site_settings.py").write_text(SITE)
    (folder / "site_urls.py").write_text(URLS)
    django = [sys.executable, "-m", "django"]
    names = {"DJANGO_SETTINGS_MODULE": "site_settings", "DJANGO_SUPERUSER_PASSWORD": PASSWORD}
    options = {"cwd": folder, "env": {**os.environ, **names}}
    for command in ("migrate -v0", "createsuperuser --noinput --username requester --email requester@example.org"):
        subprocess.run([*django, *command.split()], check=True, capture_output=True, **options)
    serve = [*django, "runserver", f"127.0.0.1:{port}", "--noreload"]
    with running(serve, port, folder / "log.txt", seconds=120, **options) as address:
        yield address


def api(page, path, data=None):
    headers = {"Authorization": "Basic " + base64.b64encode(f"requester:{PASSWORD}".encode()).decode()}
    response = page.request.fetch(f"/api/{path}/", method="POST" if data else "GET", data=data, headers=headers)
    assert response.ok, response.text()
    return response


def publish(page, folder):
    template, rows = ((folder / name).read_text(encoding="utf-8") for name in ("template.html", "input.csv"))
    project = api(page, "projects", {"name": "Test", "filename": "template.html", "html_template": template}).json()
    settings = json.loads((folder / "settings.json").read_text())
    return api(page, "batches", {**settings, "project": project["id"], "filename": "a.csv", "csv_text": rows}).json()


def sign_in(page, worker):
    page.context.clear_cookies()
    api(page, "users", {"username": worker, "password": PASSWORD})
    page.goto("/login/")
    page.fill("[name=username]", worker)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def do_hit(page, batch, choose):
    """Answer one HIT. Returns the promise and the bonus table as she read them, and what she chose for each text."""
    page.goto(f"/batch/{batch}/accept_next_task/")
    frame = page.frame_locator("#task_assignment_iframe")
    expect(frame.get_by_role("status")).to_contain_text("0 of")
    rows = [row.split("\t") for row in frame.locator("tbody tr").all_inner_texts()]
    promise, chosen = frame.locator(".cui-bonus p b").first.inner_text(), {}
    for card in frame.locator(".cui-card").all():
        text = card.locator(".cui-text").inner_text()
        chosen[text] = choose(text)
        card.locator(".cui-choice").nth(chosen[text]).click()
    with page.expect_navigation():
        frame.get_by_role("button", name="Submit").click()
    return promise, [[int(cell.removesuffix("p")) for cell in row[1:]] for row in rows], chosen


def test_the_round_trip_gives_the_labels_clicked_and_the_bonus_promised(turkle, browser, cli):
    design = design_of("threshold")
    design.save("design.json")
    # Three gold items fill four places, so each worker meets one twice, and is owed a bonus on it both times.
    truth = dict(zip([*AWKWARD[:6], "soft", "woolly", "hard"], [0, 1, 0, 0, 1, 0, 0, 0, 1], strict=True))
    tasks = dict(zip(truth, ["007", "NA", "a&b", "é😀", "${task_2}", "=7", "g1", "g2", "g3"], strict=True))
    pd.DataFrame({"task": tasks.values(), "text": tasks.keys()}).to_csv("items.csv", index=False)
    Path("gold.csv").write_text("task,label\ng1,carpet\ng2,carpet\ng3,granite\n")
    files = 'design = "design.json"\nitems = "items.csv"\ngold = "gold.csv"\n'
    settings = 'items_per_worker = 5\ngold_share = 0.4\nanswers_per_item = 2\ncurrency = "GBP"\n'
    Path("study.toml").write_text(files + settings)
    cli("build", "study.toml", "--platform", "turkle", "--out", "hit")

    page = browser.new_page(base_url=turkle)
    batch = publish(page, Path("hit"))["id"]
    owed, clicked, gold_met = {"first": 0, "second": 0}, set(), []
    for worker, slips in (("first", ()), ("second", ("soft",))):
        sign_in(page, worker)
        for _ in range(2):
            promise, table, chosen = do_hit(page, batch, lambda text, slips=slips: truth[text] ^ (text in slips))
            gold = [text for text in chosen if tasks[text].startswith("g")]
            assert promise == f"We check {len(gold)} of your answers on this page."
            owed[worker] += sum(table[chosen[text]][truth[text]] for text in gold)
            clicked |= {(tasks[text], worker, design.choices[at].id) for text, at in chosen.items()}
            gold_met += gold
    assert len(gold_met) == 8 and owed["first"] > owed["second"] > 0
    Path("results.csv").write_bytes(api(page, f"batches/{batch}/results").body())

    cli("ingest", "results.csv", "--out", "answers.csv")
    assert set(read_table("answers.csv")[["task", "worker", "label"]].itertuples(index=False, name=None)) == clicked
    cli("aggregate", "results.csv", "--design", "design.json", "--method", "majority", "--out", "labels.csv")
    labels = read_table("labels.csv").set_index("task").label
    assert [labels[tasks[text]] for text in AWKWARD[:6]] == [design.labels[truth[text]] for text in AWKWARD[:6]]
    cli("pay", "results.csv", "--study", "study.toml", "--platform", "prolific", "--out", "bonuses.csv")
    assert Path("bonuses.csv").read_text().split() == [f"{worker},{pence / 100:.2f}" for worker, pence in owed.items()]


@pytest.mark.filterwarnings("ignore::crowdui.CrowdUIWarning")
@pytest.mark.parametrize("compressed", [False, True])
def test_a_pair_with_a_rating_goes_from_the_study_file_to_labels_and_bonuses(
    turkle, browser, cli, tmp_path, compressed
):
    path, truth = pair_study(tmp_path, answers_per_item=3, items_per_worker=6, gold_share=0.5, currency="GBP")
    with Path("guide.md").open("a") as guide:
        guide.write("\nRead both answers to the end.\n" * (2000 * compressed))
    cli("build", path, "--platform", "turkle", "--out", "hit")
    assert ("DecompressionStream" in Path("hit/template.html").read_text(encoding="utf-8")) == compressed

    page, errors = browser.new_page(base_url=turkle), []
    page.on("pageerror", lambda error: errors.append(error))
    batch, rows, swapped = publish(page, Path("hit"))["id"], input_rows(Path("hit")), {}
    workers = [f"{name}{compressed}" for name in ("ann", "bob", "cy")]
    for worker in workers:
        sign_in(page, worker)
        for _ in rows:
            page.goto(f"/batch/{batch}/accept_next_task/")
            frame = page.frame_locator("#task_assignment_iframe")
            expect(frame.get_by_role("status")).to_contain_text("0 of")
            expect(frame.locator(".cui-bonus")).to_contain_text("We check 3 of your answers")
            expect(frame.locator(".cui-card pre.cui-text").first).to_contain_text("        return None  # <empty>")
            assert not re.search(r"answer_[ab]|alpha|beta|answer_\d+_q\d answer", frame.locator("body").inner_html())
            for card in frame.locator(".cui-card").all():
                task = task_on(card)
                swapped.setdefault((worker, task), []).append(judge_pair(card, truth[task]["clear"]))
            with page.expect_navigation():
                frame.get_by_role("button", name="Submit").click()
    Path("results.csv").write_bytes(api(page, f"batches/{batch}/results").body())
    assert errors == []

    answers = crowdui.read_answers("results.csv", keep_repeats=True)
    assert answers["label"].tolist() == [truth[row.task][row.question] for row in answers.itertuples()]
    sides = answers[answers["question"] == "better"].groupby(["worker", "task"])["swapped"].agg(sorted)
    assert sides.to_dict() == {key: sorted(seen) for key, seen in swapped.items()}
    assert any(len({swapped[worker, f"t{n}"][0] for worker in workers}) == 2 for n in range(4))
    labels = crowdui.aggregate("results.csv", path).labels.set_index(["task", "question"])["label"]
    assert all(labels[f"t{n}", name] == label for n in range(4) for name, label in truth[f"t{n}"].items())
    owed = sum(promised(crowdui.Study.load(path), row, truth) for row in rows)
    cli("pay", "results.csv", "--study", path, "--platform", "prolific", "--out", "bonuses.csv")
    assert Path("bonuses.csv").read_text().split() == [f"{worker},{owed / 100:.2f}" for worker in workers]
