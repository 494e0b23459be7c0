"""The bundle for Label Studio: a labelling config, and a task for each item."""

import hashlib
from dataclasses import replace

from crowdui.base.errors import CrowdUIError
from crowdui.base.text import counted
from crowdui.bundles.arm_files import ArmFiles, json_text, practice_examples
from crowdui.bundles.media import Media
from crowdui.pages.page import Page, shown
from crowdui.pages.render import render
from crowdui.study.cost import scored_count
from crowdui.study.dealing import seeded
from crowdui.study.study import Study


def project_files(study: Study, arm: str, media: Media) -> ArmFiles:
    _refuse_mixed_media(study)
    tasks = list(study.work())
    gold = _deal(study, arm, len(tasks))
    tasks += gold
    seeded(study.seed, "tasks", arm).shuffle(tasks)
    scored = scored_count(len(gold), study.scored_gold)
    page = replace(Page.of(study, arm, where="in this project", scored=scored), at_most=True)

    design = page.design
    # Most exports do not name their project, and pay must tell one project's gold from the same gold in the next.
    bundle = "b" + hashlib.sha256(json_text(sorted(tasks)).encode()).hexdigest()[:11]
    about = {"design": design.fingerprint, "arm": arm, "labels": list(design.labels), "bundle": bundle}
    blank = {"text": ""} if "text" in study.items.content else {}
    data = [{"data": {"task": task, **blank, **shown(study.items[task], media.address), **about}} for task in tasks]
    examples = practice_examples(study, media.address)
    guide = render("labelstudio_guide.html", study.templates, page.language, page=page, examples=examples)
    config = render(
        "labelstudio.xml", study.templates, page.language, page=page, kinds=list(study.items.content), guide=guide
    )

    files = {"config.xml": config, "tasks.json": json_text(data)}
    facts = [f"{counted(len(tasks), 'task')}, each for {counted(study.answers_per_item, 'worker')}."]
    if gold:
        facts.append(
            f"They include {counted(len(gold), 'gold item')}, and a worker's bonus is paid on up to {scored:,}."
        )
    return ArmFiles(files, page, tasks[: study.items_per_worker], facts)


def _deal(study: Study, arm: str, work: int) -> list[str]:
    """Every worker draws on the same list of tasks, so the gold is dealt once, for the whole project."""
    if not study.gold:
        return []
    wanted = max(1, round(work * study.gold_share / (1 - study.gold_share))) if work else len(study.gold)
    return study.dealers[arm].deal(study.dealable(wanted), "project")


def _refuse_mixed_media(study: Study) -> None:
    for kind, cells in study.items.content.items():
        if kind != "text" and not all(cells):
            raise CrowdUIError(
                f"Label Studio shows every task in the same way, but {study.items.tasks[cells.index('')]!r} has no "
                f"{kind} and other items do. Build a project for each kind of item, or use `crowdui serve`."
            )
