"""Take built bundles through a real Label Studio in a real browser, to labels and bonuses.

Label Studio is large, so pytest does not collect this. Install it apart, and run with the test extra:

    python -m venv ls-env && ls-env/bin/pip install label-studio
    python tests/support/try_label_studio.py ls-env/bin/label-studio [FOLDER FOR SCREENSHOTS]
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import warnings
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import pandas as pd
from page_studies import (
    AWKWARD,
    breeds_study,
    design_of,
    free_port,
    pair_study,
    running,
    serving,
    study_of,
    tags_study,
    write_image,
    write_sound,
)
from playwright.sync_api import expect, sync_playwright

import crowdui

USER, SECRET = "someone@example.org", secrets.token_hex(16)
NO_CALLS_HOME = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


class SharedFiles(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")  # Label Studio fetches media from a script
        super().end_headers()

    def log_message(self, *_):
        pass


def api(page, path, data=None):
    headers = {"Authorization": f"Token {SECRET}"}
    response = page.request.fetch(path, method="GET" if data is None else "POST", data=data, headers=headers)
    assert response.ok, response.text()
    return response


def answer(page, design, turn):
    """Give a different answer on each turn, and return it as `ingest` should give it back."""
    if design.kind == "slider":
        percents = [10 + turn, 60 - turn, 30]
        for number, percent in enumerate(percents, 1):
            page.locator(f"input[name=p_{number}]").fill(str(percent))
        return [percent / 100 for percent in percents]
    at = turn % len(design.choices)
    button = page.locator(".lsf-choice").nth(at)
    assert design.choices[at].text in as_read(button)
    button.locator("input").click()
    return design.choices[at].id


def as_read(locator):
    return re.sub("[\u2060\u2068\u2069]", "", locator.inner_text())


def create_project(page, study, folder):
    """Follow the steps that `build` prints, and run its command."""
    steps = crowdui.build(study, out=folder, platform="labelstudio").summary()
    config, tasks, settings = (
        (folder / name).read_text(encoding="utf-8") for name in ("config.xml", "tasks.json", "settings.json")
    )
    project = api(page, "/api/projects", {"title": json.loads(settings)["title"], "label_config": config}).json()["id"]
    api(page, f"/api/projects/{project}/import", json.loads(tasks))
    command, address = re.search("curl .*", steps)[0], re.match("http://[^/]+", page.url)[0]
    for placeholder, own in {"http://localhost:8080": address, "NUMBER": str(project), "TOKEN": SECRET}.items():
        assert placeholder in command
        command = command.replace(placeholder, own)
    subprocess.run(command, shell=True, check=True, capture_output=True)
    assert api(page, f"/api/projects/{project}").json()["maximum_annotations"] == study.answers_per_item
    return project


def each_task(page, project):
    """Open the tasks in turn. Yields the id of each, and its editor."""
    for task in api(page, f"/api/tasks?project={project}").json()["tasks"]:
        page.goto(f"/projects/{project}/data?task={task['id']}")
        editor = page.locator(".lsf-main-content")
        expect(editor.locator(".cui-guide")).to_contain_text("We check")
        yield task["data"]["task"], editor


def submit(page):
    with page.expect_response(lambda response: response.request.method == "POST" and "annotations" in response.url):
        page.get_by_role("button", name="Submit").click()


def exports(page, project, folder):
    for shape, name in (("JSON", "full.json"), ("JSON_MIN", "min.json"), ("CSV", "flat.csv")):
        (folder / name).write_bytes(api(page, f"/api/projects/{project}/export?exportType={shape}").body())
        yield folder / name


def label_everything(page, study, project, screenshot):
    given = {}
    for turn, (task, editor) in enumerate(each_task(page, project)):
        item = study.items[task]
        if item.text:
            assert editor.locator(".cui-item .lsf-richtext").inner_text().strip() == item.text
        if "image" in item.media:
            page.wait_for_function("document.querySelector('.cui-item img')?.naturalWidth === 40")
        if "audio" in item.media:
            page.wait_for_function("[...document.querySelectorAll('audio')].some(audio => audio.duration === 0.5)")
        for words in (study.instructions, study.design.question):
            assert words in as_read(editor), as_read(editor)
        given[item.task] = answer(page, study.design, turn)
        if not turn:
            page.screenshot(path=screenshot)
        submit(page)
    return given


def round_trip(page, study, folder, screenshot):
    project = create_project(page, study, folder)
    given, design = label_everything(page, study, project, screenshot), study.design
    owed = design.total_bonus((given[task], study.gold[task]) for task in given if task in study.gold)
    columns = [f"p_{label}" for label in design.labels] if design.kind == "slider" else "label"
    for export in exports(page, project, folder):
        answers = crowdui.read_answers(export).set_index("task")
        assert dict(zip(answers.index, answers[columns].to_numpy().tolist(), strict=True)) == given
        assert len(crowdui.aggregate(export, design).labels) == len(given)
        assert crowdui.pay(export, study, ledger=folder / "ledger.db").total_cents == owed
    print(f"{folder.name}: {len(given)} answers came back in all three exports, with a bonus of {owed} cents")


def answer_rightly(editor, study, labels):
    ticks = [name for name, label in labels.items() if label == "yes"]
    if set(labels.values()) <= {"yes", "no"}:
        texts = [f"{tag}:" for tag in ticks] or ["None of these"]
    else:
        texts = list(labels.values())
    if not study.questions:
        editor.get_by_placeholder("Type to find a label").fill(texts[0])
    for text in texts:
        start = re.compile(rf"^\W*{re.escape(text)}")
        editor.locator(".lsf-choice:visible").filter(has_text=start).locator("input").first.click()


def task_round_trip(page, study, truth, folder, screenshot):
    """For fields, many labels, several questions and tags."""
    project, given = create_project(page, study, folder), set()
    for turn, (task, editor) in enumerate(each_task(page, project)):
        expect(editor.locator(".cui-item")).to_contain_text(re.compile(f"(Photo|Request) {task}"))
        answer_rightly(editor, study, truth[task])
        given |= {(task, question, label) for question, label in truth[task].items()}
        if not turn:
            for summary in editor.locator(".cui-guide summary").all():
                summary.click()
            page.screenshot(path=screenshot)
        submit(page)
    checks = json.loads(next(folder.glob("checks-*.json")).read_text(encoding="utf-8"))["checks"]
    owed = sum(study.parts[name].design.pay_for(truth[task][name], truth[task][name]) for task, name in checks)
    for export in exports(page, project, folder):
        labels = crowdui.aggregate(export, study, method="majority").labels
        found = labels.reindex(columns=["task", "question", "label"], fill_value="")
        assert set(found.itertuples(index=False, name=None)) == given
        assert crowdui.pay(export, study, ledger=folder / "ledger.db").total_cents == owed > 0
    print(f"{folder.name}: {len(given)} answers came back in all three exports, with a bonus of {owed} cents")


def tasks(scratch, files):
    for name, write in (("fields", pair_study), ("breeds", breeds_study), ("tags", tags_study)):
        (source := scratch / f"{name}-study").mkdir()
        path, truth = write(source, answers_per_item=2)
        text = path.read_text(encoding="utf-8")
        path.write_text(re.sub(r"\[pair\][^[]*", "", text), encoding="utf-8")  # it cannot show one
        yield name, replace(crowdui.Study.load(path), media_url=f"{files}/{name}/media"), truth


def studies(scratch, files):
    yield "awkward", study_of("awkward", AWKWARD, instructions="\n".join(AWKWARD))
    yield "slider", study_of("slider", AWKWARD[:2], gold_share=0.5)
    rows = [
        {"task": f"00{n}", "image_url": str(write_image(scratch / f"{n}.png", n)), "text": f"Caption {n}"}
        for n in range(4)
    ]
    items, gold = pd.DataFrame(rows), {"000": "carpet", "001": "granite"}
    yield "images", crowdui.Study.create(design_of("threshold"), items, gold, media_url=f"{files}/images/media")
    items = items[["task"]].assign(audio_url=str(write_sound(scratch / "sound.wav")))
    yield "sounds", crowdui.Study.create(design_of("multiplicative"), items, gold, media_url=f"{files}/sounds/media")


def try_all(address, scratch, screenshots):
    with serving(partial(SharedFiles, directory=scratch)) as files, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which(os.environ.get("CROWDUI_BROWSER", "chromium"))
        )
        page = browser.new_page(base_url=address, viewport={"width": 1500, "height": 1100})
        page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        page.set_default_timeout(120_000)
        page.goto("/user/login/")
        page.fill("[name=email]", USER)
        page.fill("[name=password]", SECRET)
        with page.expect_navigation():
            page.get_by_role("button", name="Log in").click()
        for name, study, truth in tasks(scratch, files):
            task_round_trip(page, study, truth, scratch / name, Path(screenshots or scratch) / f"{name}.png")
        for name, study in studies(scratch, files):
            round_trip(page, study, scratch / name, Path(screenshots or scratch) / f"{name}.png")


def main(program, screenshots=None):
    warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
    with tempfile.TemporaryDirectory() as folder:
        port, scratch = free_port(), Path(folder)
        command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "-p", str(port)]
        command += ["--username", USER, "--password", SECRET, "--user-token", SECRET, "--enable-legacy-api-token"]
        environment = {**os.environ, **NO_CALLS_HOME, "LABEL_STUDIO_BASE_DATA_DIR": str(scratch / "data")}
        with running(command, port, scratch / "log.txt", seconds=900, env=environment) as address:
            try_all(address, scratch, screenshots)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
