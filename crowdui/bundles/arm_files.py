"""What the bundles of all platforms have in common."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from crowdui.pages.page import Page, shown
from crowdui.study.study import Study
from crowdui.tables.write import csv_text


@dataclass(frozen=True)
class ArmFiles:
    """One arm's share of a bundle: the platform's own files, and what the rest of the bundle is made from."""

    files: dict[str, str]
    page: Page
    first: list[str]  # the tasks that the preview shows
    facts: list[str]  # for the summary


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1) + "\n"


def practice_examples(study: Study, address: Callable[[Path], str]) -> list[tuple[dict[str, str], str]]:
    return [(shown(study.items[task], address), label) for task, label in study.practice.items()]


def bonus_schedule(page: Page) -> str:
    """What each answer earns under each true label. A slider has no end of answers, so it gets the page's examples."""
    design = page.design
    if not design.choices:
        return csv_text(pd.DataFrame(page.explanation.rows, columns=list(page.explanation.header)))
    unit = "share_kept" if design.factors else "cents"
    rows = zip(design.choices, np.array(design.factors or design.table, float), strict=True)
    columns = ["choice", "text", *(f"{unit}_if_{label}" for label in design.labels)]
    return csv_text(pd.DataFrame([[c.id, c.text, *row] for c, row in rows], columns=columns))
