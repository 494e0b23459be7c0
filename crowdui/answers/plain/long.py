"""Long tables: a row for each answer."""

from dataclasses import replace

import pandas as pd

from crowdui.answers.evidence import SAMPLE, content_of, is_prose, like_others, repeats, values_in
from crowdui.answers.options import ReadOptions
from crowdui.answers.page_columns import page_headers
from crowdui.answers.plain.advice import Unclear
from crowdui.answers.plain.ids import other_columns, task_column, worker_column
from crowdui.answers.plain.question_columns import question_column, question_fields
from crowdui.answers.questions import as_questions, choose_question, say_ignored
from crowdui.answers.roles import Roles
from crowdui.answers.rows import FILE_WORKER, bad_status, described, file_worker
from crowdui.base.errors import CrowdUIError
from crowdui.study.checks import QUESTION
from crowdui.tables.cells import tally
from crowdui.tables.columns import (
    CONTENT_NAMES,
    KNOWN_TRUTH_NAMES,
    LABEL_NAMES,
    chosen,
    column,
    column_key,
    find,
    has,
    name_of,
    with_columns,
)

_KEPT = {
    "assignment": ("assignment", "assignment_id"),
    "arm": ("arm",),
    "design": ("design",),
    "seconds": ("seconds",),
    "probability": ("probability", "prob"),
    "confidence": ("confidence",),
}
_VAGUE = ("class", "category", "result", "output", "score", "value")  # these may as well describe the item


def read(table: pd.DataFrame, options: ReadOptions, shape: str = "a long table") -> pd.DataFrame:
    worker = worker_column(table, options)
    task = task_column(table, options) or _stand_in_task(table, worker, options)
    task, asked = question_column(table, task, options)
    if task is None:
        raise Unclear("it has no task column that crowdui knows. Name one with `task_column`")
    if worker is None and (not options.file_name or (repeats(table[task]) and not asked)):
        raise Unclear(
            "it has no worker column that crowdui knows. Name one with `worker_column`, or give a file for each worker"
        )
    kept = {name: found for name, names in _KEPT.items() if (found := has(table, *names))}
    kept |= {f"p_{name[2:].strip()}": name for name in table.columns if name[:2].lower() == "p_"}
    kept |= page_headers(table) | ({QUESTION: asked} if asked else {})
    truths = (has(table, name) for name in (*KNOWN_TRUTH_NAMES, "majority", "consensus"))
    rest = other_columns(table, {task, worker, *kept.values(), *truths})
    if options.several and not asked and (fields := question_fields(table, task, worker, rest, options)):
        one = replace(options, question=None, asked=(), task_column=task)
        parts = {name: read(table, replace(one, label_column=name)) for name in fields}
        return described(as_questions(parts), shape, task, worker or FILE_WORKER, fields)
    if options.label_column:
        label = chosen(table, options.label_column)
    else:
        is_stated = sum(name.startswith("p_") for name in kept) > 1 and not has(table[rest], *LABEL_NAMES)
        label = "" if is_stated else _label_column(_one_question(table, asked), task, worker, rest, options)
    if len({task, worker, label}) < 3:
        raise CrowdUIError(f"{name_of(table)}: the task, the worker and the label need three different columns.")
    columns = {"task": table[task], "worker": table[worker] if worker else file_worker(table, options)}
    columns["label"] = column(table, label)
    columns |= {name: table[found] for name, found in kept.items() if found not in (task, worker, label)}
    if (status := has(table, "status", "assignment_status")) and status != label:
        columns["left_out"] = bad_status(table[status])
    return described(with_columns(table, columns), shape, task, columns["worker"].name, label or "the stated chances")


def _one_question(table: pd.DataFrame, asked: str | None) -> pd.DataFrame:
    """The rows to judge the columns by: an item's rows may differ between its questions in any of them."""
    return table if asked is None else table[(table[asked] == table[asked].iloc[0]).to_numpy()]


def _stand_in_task(table: pd.DataFrame, worker: str | None, options: ReadOptions) -> str | None:
    """Failing a task column: an `id` that does more than number the rows, or else the item's content."""
    found = (has(table, name) for name in ("id", *CONTENT_NAMES))
    names = [name for name in found if name and name not in (worker, options.label_column)]
    repeated = (name for name in names if len(tally(table[name])) < len(table) and (worker or repeats(table[name])))
    return find(table, next(repeated, names[0])) if names else None


def _label_column(table: pd.DataFrame, task: str, worker: str | None, rest: list[str], options: ReadOptions) -> str:
    usual = [header for name in LABEL_NAMES if (header := has(table, name)) and header in rest]
    if usual and len(rest) == 1:
        return find(table, usual[0]) or ""
    roles = Roles(table.head(SAMPLE))
    rest = [name for name in rest if not _is_content(roles, task, name)] or usual
    usual = [name for name in usual if name in rest]
    if len(usual) == 1 or (usual and column_key(usual[0]) == "label"):
        _check_not_truth(roles, task, worker, usual[0], rest, options)
        rivals = roles.questions([task], worker, rest) if column_key(usual[0]) in _VAGUE else []
        say_ignored(name_of(table), [name for name in rest if name != usual[0] and name in (*usual, *rivals)])
        return find(table, usual[0]) or ""
    if not rest:
        raise Unclear("none of its columns holds choices")
    fields = usual or rest
    questions = [] if options.is_choice else roles.questions([task], worker, fields)
    may_split = len(questions) > 1 and worker and not options.task_column
    if may_split and Roles(roles.table.drop_duplicates()).repeated(task, str(worker)) >= 0.3:
        raise Unclear(
            f"workers meet the same {task!r} again and again. Give `task_column` the columns that tell the items "
            "apart, joined by commas"
        )
    given = [name for name in fields if questions and roles.is_given(name, [task], worker, fewest=20)]
    fields = list(dict.fromkeys([*questions, *(name for name in fields if name not in given)]))
    label = choose_question(name_of(table), {name: [table[name]] for name in fields}, options)
    if agreed := [name for name in given if roles.has_choices(name) and roles.describes(name, task)]:
        cause = f"{label!r} may hold the answers, or else {agreed[0]!r}, on which all workers agree"
        raise Unclear(cause, [{"label_column": name} for name in (label, agreed[0])])
    say_ignored(name_of(table), given)
    return label


def _check_not_truth(
    roles: Roles, task: str, worker: str | None, label: str, rest: list[str], options: ReadOptions
) -> None:
    """Refuse a label on which all workers agree, beside a column of choices on which they do not."""
    if not repeats(roles.table[task]) or not roles.describes(label, task):
        return
    rivals = roles.questions([task], worker, rest)
    if column_key(label) not in _VAGUE:
        counts = {name: values_in(roles.table[name], options) for name in (*rivals, label)}
        rivals = [name for name in like_others(counts, [label]) if name != label]
    if rivals:
        raise Unclear(
            f"{label!r} is the same for all of an item's workers, as the item's own field or true label would be",
            [{"label_column": name} for name in (*rivals[:2], label)],
        )


def _is_content(roles: Roles, task: str, name: str) -> bool:
    """Whether a column holds the item's own text or address."""
    counts = tally(roles.table[name])
    is_text = is_prose(counts) and len(counts) > max(2, 0.8 * len(tally(roles.table[task])))
    return (is_text or content_of(counts) == "addresses") and roles.describes(name, task, fewest=0)
