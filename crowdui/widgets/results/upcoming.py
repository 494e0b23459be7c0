"""What to ask next, given all that the results widget holds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crowdui.answers.collected import Collected
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import protect_inputs
from crowdui.stopping.batch import Batch
from crowdui.stopping.next_batch import MOST_ANSWERS, next_batch
from crowdui.study.study import Study
from crowdui.tables.write import table_bytes
from crowdui.widgets.items import NotebookItems
from crowdui.widgets.results.state import Review
from crowdui.widgets.saving import Overwrites

LIMITS = ("stop_at", "max_per_item", "spend", "price")


def batch_for(review: Review, items: NotebookItems | None, limits: Mapping[str, str]) -> Batch:
    """`limits` are the text of the boxes. A corrected item is not asked about, and is not dealt to workers as gold."""
    options: dict[str, Any] = review.inputs.passed_on("design", "models", "order", "costs", "arm")
    collected = review.collected
    if collected.study is None and collected.arms and not collected.questions and items and not items.in_memory:
        most = max(MOST_ANSWERS, *(design.workers for design in collected.arms.values()))
        options |= {"design": _study(collected, items), "max_per_item": most}
    options |= {name: f"{text}%" if name == "stop_at" else text for name, text in limits.items() if text}
    known = review.known if collected.questions else review.known[review.question]
    return next_batch(
        list(review.inputs.answers) or None, gold=known if any(review.known.values()) else None, **options
    )


def _study(collected: Collected, items: NotebookItems) -> Study:
    gold = {task: label for task, label in collected.gold.items() if task in items.items}
    terms = {name: collected.term(name) for name in ("currency", "base_pay")}
    return Study.create(collected.arms, items.items, gold or None, **terms)


def save_batch(batch: Batch, target: Path, inputs: list[Any], files: Overwrites) -> str:
    """As a table or, in a folder, as a study."""
    if not len(batch):
        raise CrowdUIError("There is nothing to ask, so there is no batch to save.")
    if target.suffix:
        protect_inputs([target], inputs)
        files.write({target: table_bytes(batch.table(), target)})
        return f"Wrote {target}."
    files.confirm_folder(target)
    study = repr(str(batch.save(target, protect=inputs)))
    return f"Wrote {target}. Run `crowdui.live({study}, db={f'{target}.db'!r})`, or give that file to `crowdui.build`."
