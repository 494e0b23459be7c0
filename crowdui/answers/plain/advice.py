"""Refuse a table whose shape is unclear, and show the options that would read it sensibly."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import pandas as pd

from crowdui.answers.evidence import content_of, fractions, is_aside, repeats, values_in
from crowdui.answers.options import ReadOptions
from crowdui.answers.roles import Roles, names_a_label, names_a_worker
from crowdui.base.errors import CrowdUIError
from crowdui.base.text import listing
from crowdui.tables.cells import cell_list, only_item, tally
from crowdui.tables.columns import LABEL_NAMES, TASK_NAMES, WORKER_NAMES, has, name_of, named, with_joined

_TRIED_ROWS, _TRIED_COLUMNS, _SHOWN_ROWS, _MOST_SUGGESTED = 1_000, 8, 3, 3
Reader = Callable[[pd.DataFrame, ReadOptions], pd.DataFrame]
Change = dict[str, str]


class Unclear(CrowdUIError):
    """Why a table's names and content do not settle how to read it. `tries` are options that might."""

    def __init__(self, cause: str, tries: Sequence[Change] = ()) -> None:
        super().__init__(cause)
        self.tries = tries


def refusal(unclear: Unclear, table: pd.DataFrame, options: ReadOptions, read: Reader) -> CrowdUIError:
    step = len(table) // _TRIED_ROWS + 1  # the first rows may all be one worker's
    sample = table.take([*range(min(len(table), _TRIED_ROWS)), *range(_TRIED_ROWS, len(table), step)])
    tried = [unclear.tries, _long_tries(table, options), *([] if unclear.tries else _wide_tries(table, options))]
    found = (list(islice(_sensible(changes, sample, options, read), _MOST_SUGGESTED)) for changes in tried)
    advice = next(filter(None, found), [])
    start = f"Cannot tell how {name_of(table)} holds its answers: {unclear}. It starts:\n{_shown(table)}"
    otherwise = (
        "No option gives a sensible reading. crowdui needs a row for each answer (task, worker, label), a column for "
        "each worker or each task, or a column of counts for each label. Check that this is the file of answers."
    )
    return CrowdUIError("\n".join([start, *(advice or ([] if "`" in str(unclear) else [otherwise]))]))


def _sensible(changes: Iterable[Change], table: pd.DataFrame, options: ReadOptions, read: Reader) -> Iterator[str]:
    """The advice for each change that reads well, at once or after the advice that it would draw."""
    for change in changes:
        try:
            with warnings.catch_warnings(action="ignore"):
                answers = read(with_joined(table, change.get("task_column")), replace(options, **change))  # type: ignore[arg-type]
        except CrowdUIError as error:
            further = [change | more for more in getattr(error, "tries", ()) if more.keys() - change.keys()]
            yield from _sensible(further, table, options, read)
            continue
        if _is_sensible(answers := answers[answers["label"].isin(values_in(answers["label"], options))], options):
            flags = " ".join(f"`{name}={value!r}`" for name, value in change.items())
            yield f"With {flags} it would be read as:\n{_shown(answers[['task', 'worker', 'label']])}"


def _wide_tries(table: pd.DataFrame, options: ReadOptions) -> Iterator[list[Change]]:
    """Either way round, and then with two columns that name an item together, as a pair of words does."""
    task, worker = has(table, *TASK_NAMES), has(table, *WORKER_NAMES)
    fitting = {"tasks": task or not worker, "workers": worker or not task}
    yield [{"rows": rows} for rows, fits in fitting.items() if fits and not options.rows]
    if not (worker or options.task_column):
        yield [{"rows": "tasks", **change} for change in _joined_tries(table, table.columns[0])]


def check_rows(table: pd.DataFrame, key: str) -> None:
    """Refuse to pool the answers of rows that share a key, since they may be about different items."""
    if repeats(table[key]):
        cause = f"its rows do not each have a {key!r} of their own. Name the item's column with `task_column`"
        raise Unclear(cause, _joined_tries(table, key))


def _joined_tries(table: pd.DataFrame, key: str) -> list[Change]:
    """Where a key repeats in a table that has a row for each task, the first column that completes it."""
    others = (name for name in table.columns[:_TRIED_COLUMNS] if name != key and repeats(table[key]))
    return [{"task_column": f"{key},{name}"} for name in others if not table.duplicated([key, name]).any()][:1]


def _long_tries(table: pd.DataFrame, options: ReadOptions) -> Iterator[Change]:
    """A task and a worker that repeat but whose pairs do not, beside the columns that look most like labels."""
    if options.rows not in (None, "answers"):
        return
    roles = Roles(table)
    task, who, said = (
        named(table.columns, name)[:1] if name else []
        for name in (options.task_column, options.worker_column, options.label_column)
    )
    for worker in who or [name for name in roles.workers() if name not in (*task, *said)]:
        rest = [name for name in table.columns if name not in (worker, *task, *said)]
        is_known = bool(who) or names_a_worker(worker)
        key = task or roles.item(worker, rest, join=is_known)
        if key and (not task or who or roles.crosses(key, worker)):
            rest = [name for name in rest if name not in key]
            usual = [name for name in rest if has(table[[name]], *LABEL_NAMES)]
            labels = sorted(roles.questions(key, worker, rest), key=lambda name: not names_a_label(name))
            texts = [set(roles.table[name]) for name in (worker, key[0], *labels[:1])]
            are_alike = labels and len(texts[2]) >= len(texts[0] | texts[1]) / 2 and set.intersection(*texts)
            if not is_known and (are_alike or (len(labels) > 2 and not names_a_label(labels[0]))):
                return  # more likely a column for each worker
            for name in said or labels[:_MOST_SUGGESTED] or usual:
                yield {"task_column": ",".join(key), "worker_column": worker, "label_column": name}
            return


def _is_sensible(answers: pd.DataFrame, options: ReadOptions) -> bool:
    """Whether several people seem to have chosen, once for each item, among labels that they share."""
    labels = tally(answers["label"])
    if (
        len(labels) < 2
        or any(cell_list(only_item(text)) for text in labels)
        or content_of(labels)
        or is_aside("", labels)
        or content_of(tally(answers["worker"]))
    ):
        return False
    if len(fractions(labels)) > 10:  # measurements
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
