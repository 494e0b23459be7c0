"""Bundles for Mechanical Turk and Turkle: one template, and an input file with a row for each HIT."""

import base64
import csv
import gzip
import io
import json
import re
from collections.abc import Iterator
from functools import partial

from crowdui.answers.exports.own_bundles import CHECKS, SWAPS
from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.progress import progress
from crowdui.base.text import counted, listing
from crowdui.bundles.arm_files import ArmFiles, about, practice_examples
from crowdui.bundles.layout import Hit, lay_out_hits, repeats, secret_of
from crowdui.bundles.media import Media
from crowdui.pages.escaping import escape_text
from crowdui.pages.page import Page
from crowdui.pages.render import hit_page, render
from crowdui.study.cost import Cost
from crowdui.study.study import Study

MAX_TEMPLATE_BYTES = 65_000  # both platforms stop near 65,535, and an HTMLQuestion's XML counts too
# Both paste a cell into the page unescaped, and Turkle then looks in it for variables. Plain ASCII also survives
# Turkle's download, which counts characters as bytes. The last part keeps a cell from starting a formula.
_UNSAFE_IN_CELL = re.compile(r"[$\t\n\r\xa0-\U0010ffff]|^[=+\-@]")
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def hit_files(study: Study, arm: str, media: Media) -> ArmFiles:
    page, hits = Page.of(study, arm, address=media.address), lay_out_hits(study, arm, secret_of(study, media))
    size = max(len(hit.tasks) for hit in hits)
    told = {name: _cell(value) for name, value in about(page, arm).items()}
    header = [f"{name}_{slot}" for name in ("task", *page.content_keys) for slot in range(1, size + 1)]
    header += [*told, CHECKS, *([SWAPS] if study.pair else [])]
    template = _template(study, page, media, header, size)
    text = io.StringIO()
    writer = csv.DictWriter(text, header, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(_row(study, page, hit, media) | told for hit in progress(hits, "Writing HITs"))
    files = {"template.html": template, "input.csv": text.getvalue()}
    first, facts = list(zip(hits[0].tasks, hits[0].swaps, strict=True)), list(_facts(study, arm, page, hits))
    return ArmFiles(files, lambda address: Page.of(study, arm, address=address), first, facts)


def _template(study: Study, page: Page, media: Media, header: list[str], size: int) -> str:
    """The page in the plainest form that fits: whole, with its controls only once, or that compressed."""
    slots, examples = map(page.variables, range(1, size + 1)), practice_examples(study, page, media.address)
    made = partial(hit_page, page, list(slots), examples=examples, templates=study.templates)
    _check(template := made(), page, header)
    if len(template.encode()) > MAX_TEMPLATE_BYTES:
        template = made(compact=True)
    if len(template.encode()) > MAX_TEMPLATE_BYTES:
        template = _compressed(template, study, page)
    if len(template.encode()) > MAX_TEMPLATE_BYTES:
        raise CrowdUIError(
            f"The template takes {len(template.encode()):,} bytes even when compressed, and the platform allows "
            f"{MAX_TEMPLATE_BYTES:,}. Lower items_per_worker, or shorten the guidelines, the definitions or the "
            "practice items."
        )
    return template


def _check(template: str, page: Page, header: list[str]) -> None:
    if unknown := sorted(set(_VARIABLE.findall(template)) - set(header)):
        raise CrowdUIError(
            f"The template holds the variable(s) {listing(unknown)}, which input.csv has no column for. "
            "The platform replaces every ${name}, even in a script. Remove them from your templates."
        )
    if page.pair and SWAPS not in template:
        raise CrowdUIError("Your hit.html or hit.js does not swap the sides of a pair. Include the built-in hit.js.")


def _compressed(template: str, study: Study, page: Page) -> str:
    """A page that unpacks the template in the browser, and fills in its variables as the platform would."""
    packed = base64.b64encode(gzip.compress(template.encode(), mtime=0)).decode()
    variables = list(dict.fromkeys(_VARIABLE.findall(template)))
    return render("hit_compressed.html", study.templates, page.language, packed=packed, variables=variables)


def _row(study: Study, page: Page, hit: Hit, media: Media) -> dict[str, str]:
    suffixes = page.fields.suffixes
    checks = sorted(f"answer_{hit.tasks.index(check.task) + 1}{suffixes[check.question]}" for check in hit.checks)
    row = {CHECKS: " ".join(checks)} | ({SWAPS: "".join("ny"[one] for one in hit.swaps)} if study.pair else {})
    for slot, (task, swapped) in enumerate(zip(hit.tasks, hit.swaps, strict=True), 1):
        shown = {"task": task, **page.show(study.items[task], media.address, swapped)}
        row |= {f"{name}_{slot}": _cell(value) for name, value in shown.items()}
    return row


def _cell(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
    return str(escape_text(text, _UNSAFE_IN_CELL))


def _facts(study: Study, arm: str, page: Page, hits: list[Hit]) -> Iterator[str]:
    sizes = " or ".join(map(str, sorted({len(hit.tasks) for hit in hits})))
    yield f"{counted(len(hits), 'HIT')} of {sizes} items, each for {counted(study.answers_per_item, 'worker')}."
    cost = Cost.of(study, arm, study.sittings(fixed=True))
    base, bonus = (format_money(cents, study.currency) for cents in (cost.base, cost.worst_bonus))
    yield f"Base pay comes to {base}{f', and bonuses to at most {bonus}' if page.scored else ''}, before any fee."
    if page.scored:
        yield f"Each HIT has {counted(study.gold_per_worker, 'gold item')}, and the bonus is paid on {page.scored}."
        yield from repeats(study, hits)
