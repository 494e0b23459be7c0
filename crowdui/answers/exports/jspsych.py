"""jsPsych: a row for each trial, among which are instructions, fixations and surveys."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from crowdui.answers.exports.forms import Fields, Forms, columns_of, flatten, parsed, read_forms
from crowdui.answers.options import ReadOptions
from crowdui.answers.rows import file_worker, reasons
from crowdui.tables.cells import Cells, blank, cell_text, cells_of, numbers, passing, tally
from crowdui.tables.columns import TASK_NAMES, WORKER_NAMES, chosen, column, has

COLUMNS = ("trial_type", "trial_index", "time_elapsed")
_PLUGIN = re.compile(r".+-response$|survey-")
_PHASES = ("task", "phase", "block", "trial_part", "test_part")
_NO_ITEM = re.compile(r"(practi[cs]e|instruction|fixation|feedback|welcome|consent|debrief)", re.IGNORECASE)
_UNANSWERED = ("null", "NA")  # as jsPsych's CSV, and then R, write a trial that ran out of time


def matches(table: pd.DataFrame) -> bool:
    is_signed = has(table, "time_elapsed") or any(map(_PLUGIN.match, tally(column(table, "trial_type").head(100))))
    return bool(has(table, "trial_type") and is_signed)


def read(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    usual = ("response", "button_pressed", "key_press", "responses")
    label = has(table, options.label_column or "", *usual) or ""
    said = column(table, label).mask(column(table, label).isin(_UNANSWERED), "")
    is_aside = np.any([passing(column(table, name), _NO_ITEM.match) for name in _PHASES], axis=0)
    task = (
        table[chosen(table, options.task_column)]
        if options.task_column
        else _tasks(table[~blank(said) & ~is_aside], table)
    )
    counted, kind = ~blank(said) & ~blank(task) & ~is_aside, column(table, "trial_type")
    sizes = {name: len(tally(task[counted & np.asarray(kind == name)])) for name in tally(kind[counted])}
    kinds = [name for name, size in sizes.items() if 2 * size > max(sizes.values())]  # the others are about no item
    fields: Fields = {}
    for name in kinds:
        fields |= _questions(
            table.assign(said=said.where(counted & np.asarray(kind == name), "")), label if len(kinds) == 1 else name
        )
    if has(table, options.label_column or ""):
        options = replace(options, label_column=None)
    who = has(table, *WORKER_NAMES, "subject", "subject_id", "run_id")
    submitted = Forms(
        table,
        "jsPsych",
        inputs={},
        fields=fields,
        unit=task,
        worker=table[who] if who else column(table, "") if options.worker_column else file_worker(table, options),
        seconds=cells_of(map(cell_text, (numbers(column(table, "rt")) / 1000).tolist())),
        left_out=reasons({"from trials that ask about no item": is_aside | ~kind.isin(kinds).to_numpy()}),
        one_item=True,
    )
    return read_forms(submitted, options)


def _tasks(answered: pd.DataFrame, table: pd.DataFrame) -> Cells:
    """The column that tells most trials apart. `task` often names only the phase of an experiment."""
    sizes = {found: len(tally(answered[found])) for name in TASK_NAMES if (found := has(table, name))}
    return next((table[name] for name, size in sizes.items() if 2 * size > max(sizes.values())), column(table, ""))


def _questions(trials: pd.DataFrame, name: str) -> Fields:
    """A survey's response is an object with a key for each question."""
    if all(text.startswith("{") for text in tally(trials["said"])):
        return columns_of([flatten(one) for one in parsed(trials, "said", dict)])
    return {name: trials["said"]}
