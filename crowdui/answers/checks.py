"""Check one file's answers against the design: each label must be a choice, and each fingerprint must match."""

import re
from collections.abc import Callable, Collection, Mapping

import numpy as np
import pandas as pd

from crowdui.answers.beliefs import read_beliefs
from crowdui.answers.rows import by_row
from crowdui.base.arrays import Mask
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import fold, label_matcher
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.kinds import kind_of
from crowdui.design.kinds.slider import is_percents
from crowdui.study.checks import QUESTION
from crowdui.tables.cells import Cells, blank, mapped, otherwise, passing, tally
from crowdui.tables.columns import column, row_of

ROUND = "@"  # "main@<fingerprint>" is the arm of a later database that gave its name to another design
_FINGERPRINT = re.compile("d[0-9a-f]{11}")


def choice_matcher(design: Design) -> Callable[[str], str | None]:
    """From a choice's id or wording to its id; for a slider, from a label to that label."""
    return label_matcher(kind_of(design).votes, aliases={choice.text: choice.id for choice in design.choices})


def choice_test(designs: Collection[Design]) -> Callable[[str], bool] | None:
    """Whether a text could be an answer to any of these. None when there is no design."""
    if not designs:
        return None
    matchers = list(map(choice_matcher, designs))
    slider = any(kind_of(design).stated for design in designs)
    return lambda text: (slider and is_percents(text)) or any(match(text) is not None for match in matchers)


def with_fingerprints(answers: pd.DataFrame) -> pd.DataFrame:
    """Drop a `design` column that is the user's own, and holds no fingerprint."""
    if "design" in answers and passing(design := answers["design"].str.lower(), _FINGERPRINT.fullmatch).any():
        return answers.assign(design=design)
    return answers.drop(columns="design", errors="ignore")


def with_rounds(answers: pd.DataFrame, arms: Collection[str]) -> pd.DataFrame:
    """The answers of a later round under the name that its arm has among `arms`."""
    if "arm" not in answers or not any(ROUND in name for name in arms):
        return answers
    longer = answers["arm"] + ROUND + column(answers, "design")
    return answers.assign(arm=longer.where(longer.isin(list(arms)), answers["arm"]))


def check_answers(answers: pd.DataFrame, arms: Mapping[str, Design]) -> pd.DataFrame:
    """The answers with each label spelt as its choice's id."""
    if arms:
        parts = [_check_arm(answers[rows], arms[arm]) for arm, rows in split_arms(answers, arms).items()]
    else:
        groups = [part for _, part in answers.groupby("labels", sort=False)] if "labels" in answers else [answers]
        parts = [read_beliefs(part, None) for part in groups]
    return by_row(parts) if parts else answers


def split_arms(answers: pd.DataFrame, arms: Mapping[str, Design]) -> dict[str, Mask]:
    """Which rows each arm's design is for, by their fingerprint and their arm's name."""
    prints, names = column(answers, "design"), column(answers, "arm")
    known = {design.fingerprint: arm for arm, design in reversed(list(arms.items()))}
    if (foreign := ~prints.isin(["", *known]).to_numpy()).any():
        at = int(foreign.argmax())
        remedy = "Give the design that workers saw"
        if len(tally(prints)) > len(known):
            remedy = "The file has several designs: give the study or each design, or pick one `arm`"
        if QUESTION in answers:
            remedy = "Give the study, or pick the `question` that this design is for"
        raise CrowdUIError(
            f"{row_of(answers, at)}: this answer was given under another design (fingerprint {prints.iloc[at]}, "
            f"not {' or '.join(known)}). {remedy}."
        )
    if len(arms) == 1:
        return {arm: np.ones(len(answers), bool) for arm in arms}
    match = label_matcher(arms)
    arm = otherwise(mapped(names, lambda name: match(name) or ""), mapped(prints, lambda text: known.get(text, "")))
    theirs = mapped(arm, lambda name: arms[name].fingerprint if name else "")
    if (wrong := blank(arm) | np.asarray(otherwise(prints, theirs) != theirs)).any():
        at = int(wrong.argmax())
        raise CrowdUIError(
            f"{row_of(answers, at)}: the arm {names.iloc[at]!r} does not name this answer's design. The arms are "
            f"{listing(arms)}. Check the arm column and the study, or give the one design that workers saw."
        )
    return {name: rows for name in arms if (rows := np.asarray(arm == name)).any()}


def _check_arm(answers: pd.DataFrame, design: Design) -> pd.DataFrame:
    if kind_of(design).stated:
        answers = read_beliefs(answers, design.labels)
    match, typed = choice_matcher(design), answers["label"]
    label = mapped(typed, lambda text: match(text) or "")
    wrong = blank(label)
    if wrong.any():
        at = int(wrong.argmax())
        choices = [c.id if c.text == c.id else f"{c.id} ({c.text})" for c in design.choices] or list(design.labels)
        others = f" (nor are {wrong.sum() - 1:,} more answers)" if wrong.sum() > 1 else ""
        raise CrowdUIError(
            f"{row_of(answers, at)}: {typed.iloc[at]!r} is no choice of this design{others}. Its choices are "
            f"{listing(choices, most=20)}. Correct or remove the row, or give the design that workers saw."
        )
    return answers.assign(label=label)


def one_spelling(label: Cells) -> Cells:
    """With no design to go by, labels that differ only in case or spaces all take their commonest spelling."""
    counts = tally(label)
    usual: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], not text.islower(), len(text), text)):
        usual.setdefault(fold(text), text)
    changed = {text: usual[fold(text)] for text in counts if usual[fold(text)] != text}
    if changed:
        text, spelling = next(iter(changed.items()))
        more = f", and likewise {listing(list(changed)[1:])}" if len(changed) > 1 else ""
        warn(f"Read {text!r} as {spelling!r}{more}: they differ only in spelling. To keep them apart, rename one.")
    return mapped(label, lambda text: changed.get(text, text)) if changed else label
