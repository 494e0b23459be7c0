"""Which system made each side of each item, from columns such as `model_a` and `model_b`."""

import warnings
from collections.abc import Collection, Iterator, Sequence

import pandas as pd

from crowdui.aggregation.items import ItemColumns
from crowdui.answers.collected import Collected
from crowdui.answers.evidence import is_prose
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.text import listing
from crowdui.study.pair import Pair
from crowdui.tables.cells import as_cells, tally
from crowdui.tables.columns import CONTENT_NAMES, TASK_NAMES, chosen, find, has, with_joined, words
from crowdui.tables.read import read_table

_KINDS = {"model", "system"}
_SIDES = {"a": 0, "1": 0, "left": 0, "first": 0, "b": 1, "2": 1, "right": 1, "second": 1}


def systems_of(inputs: Collected, items: ItemColumns, pair: Pair, given: Sequence[str] | None) -> pd.DataFrame | None:
    """Two columns in the pair's order, indexed by task. The items come first, and then the answers' own columns."""
    seen: list[str] = []
    for tables in _tables(inputs, items, given):
        parts = []
        for table in tables:
            names = [] if given else [name for name in table.columns if _names_systems(table, name, pair)]
            seen += names
            if sides := [has(table, name) for name in given] if given else _by_side(names, pair):
                parts += [table[sides].apply(as_cells)] if all(sides) else []
        if parts:
            return _one_row_each(pd.concat([part.set_axis(parts[0].columns, axis=1) for part in parts]))
    if given:
        raise CrowdUIError(f"`systems` names {listing(given)}, which are not columns of the answers or of `items`.")
    if len(seen) > 1:
        warn(
            f"Cannot tell which of the columns {listing(dict.fromkeys(seen))} names the system of "
            f"{pair.labels[0]!r}, and which that of {pair.labels[1]!r}. Give the two in that order as `systems`."
        )
    return None


def _tables(inputs: Collected, items: ItemColumns, given: Sequence[str] | None) -> Iterator[list[pd.DataFrame]]:
    yield [] if items.table is None else [items.table]
    yield [pd.DataFrame(dict(inputs.study.items.systems), list(inputs.study.items.tasks))] if inputs.study else []
    yield [pd.DataFrame(store.systems) for store in inputs.stores]
    tables = []
    for source in items.sources:
        with warnings.catch_warnings(action="ignore"):  # reading the answers gave them already
            table = read_table(source, expect=[*TASK_NAMES, *(given or ())], encoding=items.encoding)
        table, option = with_joined(table, items.task_column), items.task_column
        if (
            task := chosen(table, option)
            if option and has(table, option)
            else find(table, *TASK_NAMES, "id", *CONTENT_NAMES)
        ):
            tables.append(table.set_index(table[task].rename(None)))
    yield tables


def _names_systems(table: pd.DataFrame, name: str, pair: Pair) -> bool:
    """A column called `model_a` may as well hold what that model wrote."""
    if name in pair.fields or _KINDS.isdisjoint(words(name)):
        return False
    return not is_prose(tally(as_cells(table[name].head(200))))


def _by_side(names: Sequence[str], pair: Pair) -> list[str]:
    """The columns that are named after the pair's fields or labels, or else marked for the same sides as those."""
    own = {_key(name): name for name in names}
    shared = set(words(pair.fields[0])) & set(words(pair.fields[1]))
    schemes = [[_key(one, less) for one in both] for both, less in ((pair.fields, shared), (pair.fields, ()))]
    schemes.append([_key(label) for label in pair.labels])
    for keys in schemes:
        if len(set(keys)) == 2 and all(key in own for key in keys):
            return [own[key] for key in keys]
    marked = {_SIDES[key]: name for key, name in own.items() if key in _SIDES}
    for keys in schemes:
        if len(marked) == 2 and {_SIDES.get(key) for key in keys} == {0, 1}:
            return [marked[_SIDES[key]] for key in keys]
    return []


def _key(name: str, less: Collection[str] = ()) -> str:
    return " ".join(word for word in words(name) if word not in {*_KINDS, "name", "id", *less})


def _one_row_each(table: pd.DataFrame) -> pd.DataFrame:
    table = table[(table != "").all(axis=1)]
    table = table[~table.assign(_task=table.index).duplicated().to_numpy()]
    for task in table.index[table.index.duplicated()]:
        names = ",".join(table.columns)
        raise CrowdUIError(
            f"The task {task!r} has more than one pair of systems, so it names several items. Give `task_column` "
            f"the column of its id and theirs, as in `task_column={f'question_id,{names}'!r}`."
        )
    return table
