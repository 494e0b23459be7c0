"""Tables with a row for each task, and numbered pairs of columns: `worker1, label1, worker2, label2`."""

import re
from collections.abc import Callable

import pandas as pd

from crowdui.answers.options import ReadOptions
from crowdui.answers.plain.ids import key_column, row_ids, task_column
from crowdui.answers.questions import families
from crowdui.answers.roles import names_a_worker
from crowdui.answers.rows import by_row, described
from crowdui.tables.cells import blank
from crowdui.tables.columns import LABEL_NAMES, column_key, named, with_columns


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame | None:
    """The answers, or None if the table has no such pairs."""
    workers = _family(table, options.worker_column, names_a_worker)
    labels = _family(table, options.label_column, lambda stem: column_key(stem) in LABEL_NAMES)
    if not workers or [re.findall(r"\d+", name) for name in workers] != [re.findall(r"\d+", name) for name in labels]:
        return None
    key = task_column(table, options) or key_column(table, [*workers, *labels])
    tasks = row_ids(table, key, "task", options)
    parts = [
        with_columns(table, {"task": tasks, "worker": table[who], "label": table[said]})
        for who, said in zip(workers, labels, strict=True)
    ]
    answers = by_row([part[~(blank(part["worker"]) & blank(part["label"]))] for part in parts])
    names = (f"{names[0]} to {names[-1]}" for names in (workers, labels))
    return described(answers, "a table with a row for each task", tasks.name, *names)


def _family(table: pd.DataFrame, option: str | None, is_usual: Callable[[str], bool]) -> list[str]:
    """The numbered columns that the option names, or else the only ones that have a usual name."""
    if option:
        found = named(table.columns, option)
        return found if len(found) > 1 else []
    fitting = [names for pattern, names in families(table.columns).items() if is_usual(pattern.replace("*", ""))]
    return fitting[0] if len(fitting) == 1 else []
