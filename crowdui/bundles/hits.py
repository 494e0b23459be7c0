"""Bundles for Mechanical Turk and Turkle: one template, and an input file with a row for each HIT."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.progress import progress
from crowdui.base.text import counted, listing
from crowdui.bundles.arm_files import ArmFiles, practice_examples
from crowdui.bundles.media import Media
from crowdui.pages.page import Page, shown
from crowdui.pages.render import escape_text, hit_page
from crowdui.study.cost import Cost
from crowdui.study.dealing import seeded
from crowdui.study.study import Study

MAX_TEMPLATE_BYTES = 65_000  # both platforms stop near 65,535, and an HTMLQuestion's XML counts too
# Both paste a cell into the page unescaped, and Turkle then looks in it for variables. Plain ASCII also survives
# Turkle's download, which counts characters as bytes. The last part keeps a cell from starting a formula.
_UNSAFE_IN_CELL = re.compile(r"[$\t\n\r\xa0-\U0010ffff]|^[=+\-@]")


def deal_hits(study: Study, arm: str) -> list[list[str]]:
    """Each HIT's tasks, shuffled. All have the same amount of gold, and their lengths differ by one at most."""
    work, rng = list(study.work()), seeded(study.seed, "hits", arm)
    rng.shuffle(work)
    count = study.sittings(fixed=True) // study.answers_per_item
    gold = study.dealers[arm].deals(study.gold_per_worker, "hits")
    hits = [work[start::count] + next(gold) for start in range(count)]
    for hit in hits:
        rng.shuffle(hit)
    return hits


def hit_files(study: Study, arm: str, media: Media) -> ArmFiles:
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
    files = {"template.html": template, "input.csv": text.getvalue()}
    return ArmFiles(files, page, hits[0], list(_facts(study, page, hits)))


def _template(study: Study, page: Page, media: Media, content: list[str], size: int) -> str:
    slots = [{name: Markup(f"${{{name}_{slot}}}") for name in content} for slot in range(1, size + 1)]
    examples = practice_examples(study, media.address)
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
    cost = Cost(page.design, study.sittings(fixed=True), study.base_pay, study.gold_per_worker, page.scored)
    base, bonus = (format_money(cents, study.currency) for cents in (cost.base, cost.worst_bonus))
    yield f"Base pay comes to {base}{f', and bonuses to at most {bonus}' if page.scored else ''}, before any fee."
    if page.scored:
        yield f"Each HIT has {counted(study.gold_per_worker, 'gold item')}, and the bonus is paid on {page.scored}."
        uses = max(Counter(task for hit in hits for task in hit if task in study.gold).values())
        if uses > 1:
            yield f"A gold item is in up to {uses:,} HITs, where a worker may meet it again. More gold lowers that."
