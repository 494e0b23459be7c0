"""Write the labels, the workers and the gold, without losing an earlier review's corrections unnoticed."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import pandas as pd

from crowdui.aggregation.result import Result
from crowdui.base.errors import CrowdUIError
from crowdui.base.files import paths_in, protect_inputs
from crowdui.base.text import counted, listing
from crowdui.study.checks import QUESTION
from crowdui.tables.columns import column
from crowdui.tables.read import read_table
from crowdui.tables.write import table_format
from crowdui.widgets.saving import Overwrites

_GOLD_COLUMNS = ("task", QUESTION, "label")


def gold_file(target: Path) -> Path:
    return target.with_stem(f"{target.stem}-gold")


def is_own_gold(gold: object, target: Path) -> bool:
    """Whether the gold that was given is an earlier export's, so that the new one holds all that it does."""
    same = [path.resolve() for path in paths_in(gold)] == [gold_file(target).resolve()]
    return same and set(read_table(gold_file(target)).columns) <= set(_GOLD_COLUMNS)


def export(
    result: Result, known: Mapping[str, Mapping[str, str]], target: Path, inputs: Iterable[object], files: Overwrites
) -> list[Path]:
    """`known` is each question's gold and corrections. With none, an earlier file of them is emptied."""
    if target.suffix.lower() == ".gz" or not table_format(target):
        raise CrowdUIError(f"Give a name such as labels.csv or labels.parquet, not {str(target)!r}.")
    tables = {target: result.labels, target.with_stem(f"{target.stem}-workers"): result.workers}
    if result.questions:
        tables[target.with_stem(f"{target.stem}-by-item")] = result.by_item
    rows = [(task, question, label) for question, labels in known.items() for task, label in labels.items()]
    gold = pd.DataFrame(rows, columns=list(_GOLD_COLUMNS), dtype=str)
    gold = gold if len(known) > 1 else gold.drop(columns=QUESTION)
    if rows or gold_file(target).is_file():
        tables[gold_file(target)] = gold
    protect_inputs(tables, inputs)
    contents = {place: result._bytes_of(table, place) for place, table in tables.items()}
    files.write(contents, _loss(gold_file(target), gold))
    return list(tables)


def _loss(path: Path, gold: pd.DataFrame) -> str:
    with suppress(CrowdUIError):
        earlier, kept = read_table(path), set(gold.itertuples(index=False, name=None))
        rows = zip(*(column(earlier, name) for name in gold.columns), strict=True)
        if lost := [row[0] for row in rows if row not in kept]:
            return (
                f"That drops or changes {counted(len(lost), 'label')} of {path}: {listing(lost, most=3)}. "
                "If those are an earlier review's corrections, open that file as the gold to keep them."
            )
    return ""
