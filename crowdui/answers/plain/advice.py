"""Refuse a table whose shape is unclear, and show the options that would read it sensibly."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

import pandas as pd

from crowdui.answers.evidence import content_of, is_aside, repeats, values_in
from crowdui.answers.options import ReadOptions
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.tables.cells import tally
from crowdui.tables.columns import CONTENT_NAMES, LABEL_NAMES, TASK_NAMES, WORKER_NAMES, has, name_of

_TRIED_ROWS, _TRIED_COLUMNS, _SHOWN_ROWS, _MOST_SUGGESTED = 1_000, 8, 3, 3
Reader = Callable[[pd.DataFrame, ReadOptions], pd.DataFrame]
Change = dict[str, str]


class Unclear(CrowdUIError):
    """Why a table's names and content do not settle how to read it. `tries` are options that might."""

    def __init__(self, cause: str, tries: Sequence[Change] = ()) -> None:
        super().__init__(cause)
        self.tries = tries


def refusal(unclear: Unclear, table: pd.DataFrame, options: ReadOptions, read: Reader) -> CrowdUIError:
    sample, advice = table.head(_TRIED_ROWS), []
    task, worker = has(table, *TASK_NAMES), has(table, *WORKER_NAMES)
    fitting = {"tasks": task or not worker, "workers": worker or not task}
    shapes = [{"rows": rows} for rows, fits in fitting.items() if fits and not options.rows]
    for change in unclear.tries or [*_long_tries(sample, options), *shapes]:
        try:
            with warnings.catch_warnings(action="ignore"):
                answers = read(sample, replace(options, **change))  # type: ignore[arg-type]
        except CrowdUIError:
            continue
        if _is_sensible(answers := answers[answers["label"].isin(values_in(answers["label"], options))], options):
            flags = " ".join(f"`{name}={value!r}`" for name, value in change.items())
            advice.append(f"With {flags} it would be read as:\n{_shown(answers[['task', 'worker', 'label']])}")
    start = f"Cannot tell how {name_of(table)} holds its answers: {unclear}. It starts:\n{_shown(table)}"
    otherwise = (
        "No option gives a sensible reading. crowdui needs a row for each answer (task, worker, label), a column for "
        "each worker or each task, or a column of counts for each label. Check that this is the file of answers."
    )
    return CrowdUIError("\n".join([start, *(advice[:_MOST_SUGGESTED] or ([] if "`" in str(unclear) else [otherwise]))]))


def _long_tries(table: pd.DataFrame, options: ReadOptions) -> Iterator[Change]:
    """A task and a worker that repeat but whose pairs do not, beside the columns that look most like labels."""
    if options.rows not in (None, "answers"):
        return
    sizes = {name: len(tally(table[name])) for name in table.columns}
    repeating = sorted(
        (name for name in sizes if sizes[name] > 1 and repeats(table[name])), key=lambda name: -sizes[name]
    )
    tasks = [options.task_column or has(table, *TASK_NAMES), has(table, "id", *CONTENT_NAMES)]
    known = {
        "task": [has(table, name) for name in tasks if name],
        "worker": [has(table, options.worker_column or "", *WORKER_NAMES)],
    }
    label = has(table, options.label_column or "", *LABEL_NAMES)
    free = [name for name in repeating if name != label][:_TRIED_COLUMNS]
    pairs = sorted(permutations(free, 2), key=lambda pair: -(pair[0] in known["task"]) - (pair[1] in known["worker"]))
    for task, worker in pairs:
        are_raters = set(table[task]) & set(table[worker]) and sizes[task] <= 2 * sizes[label or repeating[-1]]
        if not are_raters and table.duplicated([task, worker]).mean() <= 0.02:
            for name in [label] if label else [name for name in reversed(repeating) if name not in (task, worker)][:2]:
                yield {"task_column": task, "worker_column": worker, "label_column": name}
            return


def _is_sensible(answers: pd.DataFrame, options: ReadOptions) -> bool:
    """Whether several people seem to have chosen, once for each item, among labels that they share."""
    labels = tally(answers["label"])
    if len(labels) < 2 or content_of(labels) or is_aside("", labels) or content_of(tally(answers["worker"])):
        return False
    if options.is_choice and not any(map(options.is_choice, labels)):
        return False
    shared = (answers.groupby("label")[["task", "worker"]].transform("nunique") > 1).all(axis=1)
    return bool(shared.mean() > 0.5 and answers.duplicated(["task", "worker"]).mean() <= 0.1)


def _shown(table: pd.DataFrame) -> str:
    rows = [list(table.columns[:_TRIED_COLUMNS]), *table.iloc[:_SHOWN_ROWS, :_TRIED_COLUMNS].to_numpy().tolist()]
    rows = [[" ".join((cell if len(cell) <= 24 else cell[:21] + "...").split()) for cell in row] for row in rows]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = ["    " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    more = table.columns[_TRIED_COLUMNS:]
    return "\n".join([*lines, *([f"    (Its other columns are {listing(more)}.)"] if len(more) else [])])
