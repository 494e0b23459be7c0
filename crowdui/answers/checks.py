"""Hold one file's answers to the design: every label a choice, and every fingerprint its own."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from crowdui.answers.beliefs import is_percents, read_beliefs
from crowdui.answers.exports.questions import by_row
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold, label_matcher, listing
from crowdui.design.design import Design
from crowdui.tables.columns import Column, Mask
from crowdui.tables.formats import cut_short
from crowdui.tables.read import Table

_FINGERPRINT = re.compile("d[0-9a-f]{11}")


def choice_matcher(design: Design) -> Callable[[str], str | None]:
    """From a choice's id or wording to its id; for a slider, from a label to that label."""
    ids = [choice.id for choice in design.choices] or design.labels
    return label_matcher(ids, aliases={choice.text: choice.id for choice in design.choices})


def choice_test(arms: Mapping[str, Design]) -> Callable[[str], bool] | None:
    """Whether a text could be an answer in any arm. None when there is no design."""
    matchers = [choice_matcher(design) for design in arms.values()]
    slider = any(design.kind == "slider" for design in arms.values())
    if not arms:
        return None
    return lambda text: (slider and is_percents(text)) or any(match(text) is not None for match in matchers)


def with_fingerprints(answers: Table) -> Table:
    """Drop a `design` column that is the user's own, and holds no fingerprint."""
    columns = dict(answers.columns)
    design = columns.pop("design", Column.of([])).map(str.lower)
    if any(map(_FINGERPRINT.fullmatch, design.counts())):
        columns["design"] = design
    return replace(answers, columns=columns)


def check_answers(answers: Table, arms: Mapping[str, Design]) -> Table:
    """The answers with each label spelt as its choice's id."""
    if not arms:
        parts = [read_beliefs(answers.take(rows), None) for rows in _by_value(answers.get("labels"))]
    else:
        parts = [_check_arm(answers.take(rows), arms[arm]) for arm, rows in split_arms(answers, arms).items()]
    return replace(by_row(parts), name=answers.name) if parts else answers


def split_arms(answers: Table, arms: Mapping[str, Design]) -> dict[str, Mask]:
    """Which rows each arm's design is for, by their fingerprint and their arm's name."""
    prints, names = answers.get("design"), answers.get("arm")
    known = {design.fingerprint: arm for arm, design in reversed(list(arms.items()))}
    foreign = prints.where(lambda text: text and text not in known)
    if foreign.any():
        at = int(foreign.argmax())
        remedy = "Give the design that workers saw"
        if len(prints.counts()) > len(known):
            remedy = "The file has several designs: give the study, or to aggregate or fit one arm, add --arm"
        raise CrowdUIError(
            f"{answers.where(at)}: this answer was given under another design (fingerprint {prints[at]}, "
            f"not {' or '.join(known)}). {remedy}."
        )
    if len(arms) == 1:
        return {arm: np.ones(len(answers), bool) for arm in arms}
    match = label_matcher(arms)
    arm = names.map(lambda name: match(name) or "").otherwise(prints.map(lambda text: known.get(text, "")))
    wrong = arm.equals("")
    for name, design in arms.items():
        wrong |= arm.equals(name) & ~prints.where({"", design.fingerprint}.__contains__)
    if wrong.any():
        at = int(wrong.argmax())
        raise CrowdUIError(
            f"{answers.where(at)}: the arm {names[at]!r} does not name this answer's design. The arms are "
            f"{listing(arms)}. Check the `arm` column and the study, or give the one design that workers saw."
        )
    return {name: arm.equals(name) for name in arms if name in arm.counts()}


def _by_value(column: Column) -> list[Mask]:
    return [rows for value in column.values if (rows := column.equals(value)).any()]


def _check_arm(answers: Table, design: Design) -> Table:
    if design.kind == "slider":
        answers = read_beliefs(answers, design.labels)
    match, typed = choice_matcher(design), answers["label"]
    label = typed.map(lambda text: match(text) or "")
    wrong = label.equals("")
    if wrong.any():
        at = int(wrong.argmax())
        choices = [c.id if c.text == c.id else f"{c.id} ({c.text})" for c in design.choices] or list(design.labels)
        others = f" (nor are {wrong.sum() - 1:,} more answers)" if wrong.sum() > 1 else ""
        raise CrowdUIError(
            f"{answers.where(at)}: {typed[at]!r} is no choice of this design{others}. Its choices are "
            f"{listing(choices, most=20)}. Correct or remove the row, or give the design that workers saw."
        )
    return replace(answers, columns=answers.columns | {"label": label})


def check_ending(answers: Table) -> None:
    """Refuse a file that stops, with no line end, on the first letters of a label."""
    if answers.unfinished and len(answers):
        counts, last = answers["label"].counts(), answers["label"][-1]
        longer = [
            label for label, n in counts.items() if n > 1 and label.startswith(last) and label[len(last) :].isalpha()
        ]
        if counts.get(last) == 1 and longer:
            raise cut_short(answers.name, f"it ends with {last!r}, which looks like the start of {longer[0]!r}")


def one_spelling(label: Column) -> Column:
    """With no design to go by, labels that differ only in case or spaces all take their commonest spelling."""
    counts = label.counts()
    usual: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], not text.islower(), len(text), text)):
        usual.setdefault(fold(text), text)
    changed = {text: usual[fold(text)] for text in counts if usual[fold(text)] != text}
    if changed:
        text, spelling = next(iter(changed.items()))
        more = f", and likewise {listing(list(changed)[1:])}" if len(changed) > 1 else ""
        warn(f"Read {text!r} as {spelling!r}{more}: they differ only in spelling. To keep them apart, rename one.")
    return label.map(lambda text: changed.get(text, text))
