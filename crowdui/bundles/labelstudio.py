"""The bundle for Label Studio: a labelling config, and a task for each item."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from html import unescape

from markupsafe import Markup

from crowdui.answers.exports.own_bundles import CHECKS, CHECKS_FILE, FORMAT
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import counted
from crowdui.bundles.arm_files import ArmFiles, about, json_text, practice_examples
from crowdui.bundles.layout import lay_out_project, secret_of
from crowdui.bundles.media import Media
from crowdui.pages.content import Address, Place
from crowdui.pages.own_templates import refusal
from crowdui.pages.page import Page
from crowdui.pages.render import render
from crowdui.study.items import CONTENT_COLUMNS, MEDIA_KINDS, Item
from crowdui.study.study import Study


def project_files(study: Study, arm: str, media: Media) -> ArmFiles:
    _refuse_what_it_cannot_show(study)
    tasks, checks, _ = lay_out_project(study, arm, secret := secret_of(study, media))
    # Under the multiplicative rule, a check that could be skipped at no cost would pay workers to skip the hard ones.
    must_finish = bool(checks) and any(design.rule == "multiplicative" for design in study.screen(arm).values())

    def page_at(address: Address) -> Page:
        page = Page.of(study, arm, where="in this project", scored=len(checks), address=address)
        return replace(page, at_most=not must_finish)

    told = about(page := page_at(media.address), arm)
    # Most exports do not name their project, and pay must tell one project's gold from the same gold in the next.
    told["bundle"] = "b" + hashlib.sha256(json_text([secret, told, tasks, checks]).encode()).hexdigest()[:11]
    places = page.variables(1).places or [Place(CONTENT_COLUMNS[kind][0], kind) for kind in study.items.kinds]
    data = [{"data": {"task": task, **_content(study.items[task], page, places, media), **told}} for task in tasks]
    examples = practice_examples(study, page, media.address)
    guide = render("labelstudio_guide.html", study.templates, page.language, page=page, examples=examples)
    context = {"page": page, "places": places, "kinds": list(study.items.content), "guide": guide}
    config = render("labelstudio.xml", study.templates, page.language, **context)
    _check_own_templates(study, page, config)

    files = {"config.xml": config, "tasks.json": json_text(data)}
    facts = [f"{counted(len(tasks), 'task')}, each for {counted(study.answers_per_item, 'worker')}."]
    if checks:
        name, gold = CHECKS_FILE.format(project=told["bundle"]), sum(task in study.gold for task in tasks)
        files[name] = json_text({"format": FORMAT, CHECKS: sorted(checks)})
        facts.append(f"They include {counted(gold, 'gold item')}, and the bonus is paid on up to {len(checks):,}.")
        facts.append(f"{name} says which. Keep it from workers, and in or under the folder of the results.")
    if must_finish:
        warn(
            "Under the multiplicative rule a worker loses bonus for every check left unanswered, so each must be able "
            f"to answer every task. Invite no more than {counted(study.answers_per_item, 'worker')} to the project."
        )
    return ArmFiles(files, page_at, [(task, False) for task in tasks[: study.items_per_worker]], facts)


def _content(item: Item, page: Page, places: Sequence[Place], media: Media) -> dict[str, str]:
    """Every task needs every field. Markdown and code go as HTML, and the rest as they are."""
    shown = page.show(item, media.address)
    values = {place.key: shown.get(place.key, "") for place in places}
    return values | {one.key: Markup("<pre>{}</pre>").format(values[one.key]) for one in places if one.kind == "code"}


def _check_own_templates(study: Study, page: Page, config: str) -> None:
    """A user's own may be copies from before a study could have these."""
    if study.templates is None:
        return
    words = unescape(unescape(config))
    needs = {
        "named fields": [f"${place.key}" for place in page.variables(1).places],
        "several questions": list(page.fields.suffixes.values()),
        "guidelines": [unescape(page.guidelines)],
        "definitions": [text.partition("$")[0] for one in page.questions for text in one.definitions.values()][:1],
    }
    for need in (need for need, signs in needs.items() if not all(sign in words for sign in signs)):
        raise refusal(study.templates, ["labelstudio.xml", "labelstudio_guide.html"], need)


def _refuse_what_it_cannot_show(study: Study) -> None:
    if study.pair:
        raise CrowdUIError(
            "Label Studio cannot show a pair: it cannot swap the sides for each worker, and lets them read which is "
            "which. Use `platform='turkle'`, or `crowdui.serve`."
        )
    for name, cells in study.items.content.items():
        if study.items.kinds[name] in MEDIA_KINDS and not all(cells):
            raise CrowdUIError(
                f"Label Studio shows every task in the same way, but {study.items.tasks[cells.index('')]!r} has no "
                f"{name} and other items do. Build a project for each kind of item, or use `crowdui.serve`."
            )
