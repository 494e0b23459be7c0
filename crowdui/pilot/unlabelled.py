"""The items that ended with no label, and why."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from crowdui.answers.collected import Collected

NOT_LOADED = "did not load"
LEFT_OUT = "answered only by workers who are left out"
LEFT_TO_MODELS = "no worker was asked, and `models` was not given"
NO_ANSWER = "no answer"


def unlabelled(
    inputs: Collected, answered: Collection[str], used: Collection[str], others: Iterable[str]
) -> dict[str, str]:
    """For one question, each task with no label, and the reason. `others` are those of the answers and `items`."""
    broken = {task for store in inputs.stores for task in store.not_loaded}
    stored = [task for store in inputs.stores for task in store.unanswered]
    every = [*(inputs.study.items.tasks if inputs.study else ()), *stored, *sorted(broken), *others]
    labelled = {*used, *inputs.known, *inputs.practice, *(inputs.models.tasks if inputs.models else ())}
    usual = LEFT_TO_MODELS if not inputs.models and any(store.had_models for store in inputs.stores) else NO_ANSWER
    reasons = dict.fromkeys(broken, NOT_LOADED) | dict.fromkeys(set(answered) - labelled, LEFT_OUT)
    return {task: reasons.get(task, usual) for task in every if task not in labelled}


def unlabelled_table(by_question: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    """`task, reason`. An item that lacks only some of several labels has their questions in its reason."""
    lacking: dict[tuple[str, str], list[str]] = {}
    for question, reasons in by_question.items():
        for task_and_reason in reasons.items():
            lacking.setdefault(task_and_reason, []).append(question)
    rows = [
        (task, reason if len(questions) == len(by_question) else f"{reason} ({', '.join(questions)})")
        for (task, reason), questions in lacking.items()
    ]
    return pd.DataFrame(rows, columns=["task", "reason"])
