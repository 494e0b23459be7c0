"""Bundles for Mechanical Turk and Turkle: one template, and an input file with a row for each HIT."""

import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import listing
from crowdui.base.money import format_money, whole_units
from crowdui.base.progress import progress
from crowdui.bundles.arm_files import Parts, counted, json_text
from crowdui.bundles.media import Media
from crowdui.pages.page import Page, shown
from crowdui.pages.render import escape_text, hit_page
from crowdui.study.gold import seeded
from crowdui.study.study import Study

MAX_TEMPLATE_BYTES = 65_000  # both platforms stop near 65,535, and an HTMLQuestion's XML counts too
# Both paste a cell into the page unescaped, and Turkle then looks in it for variables. Plain ASCII also survives
# Turkle's download, which counts characters as bytes. The last part keeps a cell from starting a formula.
_UNSAFE_IN_CELL = re.compile(r"[$\t\n\r\xa0-\U0010ffff]|^[=+\-@]")
_DAY = 24 * 60 * 60


def mturk(study: Study, arm: str, media: Media) -> Parts:
    if study.currency != "USD":
        warn(f"Mechanical Turk's formats are in US dollars, but this study's amounts are in {study.currency}.")
    settings = {
        "Title": study.title[:128],
        "Description": f"Answer one question about each of up to {study.items_per_worker} items.",
        "Keywords": "labelling, classification" + (", bonus" if study.gold else ""),
        "Reward": whole_units(study.base_pay),
        "MaxAssignments": study.answers_per_item,
        "AssignmentDurationInSeconds": max(30, round(study.hold_minutes * 60)),
        "LifetimeInSeconds": 7 * _DAY,
        "AutoApprovalDelayInSeconds": 3 * _DAY,
    }
    steps = [
        "Create a project with the values in settings.json, and paste template.html in as its layout.",
        "Publish a batch from input.csv, and download its results when the work is done.",
    ]
    return _parts(study, arm, media, json_text(settings), steps)


def turkle(study: Study, arm: str, media: Media) -> Parts:
    settings = {
        "name": study.title[:256],
        "assignments_per_task": study.answers_per_item,
        "allotted_assignment_time": math.ceil(study.hold_minutes / 60),
        "login_required": True,  # anonymous answers name no worker to pay
    }
    steps = [
        "On Turkle's admin site, add a project with template.html.",
        "Add a batch to it with input.csv and the values in settings.json, and download its results when it is done.",
    ]
    return _parts(study, arm, media, json_text(settings), steps)


def deal_hits(study: Study, arm: str) -> list[list[str]]:
    """Each HIT's tasks, shuffled. All have the same amount of gold, and their lengths differ by one at most."""
    work, rng = list(study.work()), seeded(study.seed, "hits", arm)
    rng.shuffle(work)
    gold = study.gold_per_worker
    count = math.ceil(len(work) / (study.items_per_worker - gold) if work else len(study.gold) / gold)
    hands = study.dealers[arm].hands(gold, "hits")
    hits = [work[start::count] + next(hands) for start in range(count)]
    for hit in hits:
        rng.shuffle(hit)
    return hits


def _parts(study: Study, arm: str, media: Media, settings: str, steps: list[str]) -> Parts:
    page, hits = Page.of(study, arm), deal_hits(study, arm)
    size = len(hits[0])
    content = [kind if kind == "text" else f"{kind}_url" for kind in study.items.content]
    header = [*(f"{name}_{slot}" for name in ("task", *content) for slot in range(1, size + 1)), *_about(page, arm)]
    template = _template(study, page, media, content, size)
    if unknown := sorted(set(re.findall(r"\$\{(\w+)\}", template)) - set(header)):
        raise CrowdUIError(
            f"The template holds the variable(s) {listing(unknown)}, which input.csv has no column for. "
            "The platform replaces every ${name}, even in a script. Remove them from your templates."
        )
    text = io.StringIO()
    writer = csv.DictWriter(text, header, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(_row(study, hit, media) | _about(page, arm) for hit in progress(hits, "Writing HITs"))
    files = {"template.html": template, "input.csv": text.getvalue(), "settings.json": settings}
    return Parts(files, page, hits[0], list(_facts(study, page, hits)), steps)


def _template(study: Study, page: Page, media: Media, content: list[str], size: int) -> str:
    slots = [{name: Markup(f"${{{name}_{slot}}}") for name in content} for slot in range(1, size + 1)]
    examples = [(shown(study.items[task], media.address), label) for task, label in study.practice.items()]
    for compact in (False, True):
        template = hit_page(page, slots, examples=examples, templates=study.templates, compact=compact)
        if len(template.encode()) <= MAX_TEMPLATE_BYTES:
            return template
    raise CrowdUIError(
        f"The template takes {len(template.encode()):,} bytes, and the platform allows {MAX_TEMPLATE_BYTES:,}. "
        "Lower items_per_worker, or shorten the instructions and the practice items."
    )


def _about(page: Page, arm: str) -> dict[str, str]:
    """Columns that no worker sees. They come back with the results, and tell `ingest` what was asked."""
    labels = json.dumps(page.design.labels, ensure_ascii=False)
    return {"design": page.design.fingerprint, "arm": _cell(arm), "labels": _cell(labels)}


def _row(study: Study, hit: list[str], media: Media) -> dict[str, str]:
    return {
        f"{name}_{slot}": _cell(value)
        for slot, task in enumerate(hit, 1)
        for name, value in {"task": task, **shown(study.items[task], media.address)}.items()
    }


def _cell(text: str) -> str:
    return str(escape_text(text, _UNSAFE_IN_CELL))


def _facts(study: Study, page: Page, hits: list[list[str]]) -> Iterator[str]:
    sizes = " or ".join(map(str, sorted({len(hit) for hit in hits})))
    yield f"{counted(len(hits), 'HIT')} of {sizes} items, each for {counted(study.answers_per_item, 'worker')}."
    assignments = len(hits) * study.answers_per_item
    base, bonus = (format_money(assignments * cents, study.currency) for cents in (study.base_pay, page.most_bonus))
    yield f"Base pay comes to {base}{f', and bonuses to at most {bonus}' if page.scored else ''}, before any fee."
    if page.scored:
        yield f"Each HIT has {counted(study.gold_per_worker, 'gold item')}, and the bonus is paid on {page.scored}."
        uses = max(Counter(task for hit in hits for task in hit if task in study.gold).values())
        if uses > 1:
            yield f"A gold item is in up to {uses:,} HITs, where a worker may meet it again. More gold lowers that."
