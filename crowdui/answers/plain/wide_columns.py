"""Which columns of a wide table hold answers, and which a mean, a majority or facts about the row."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crowdui.answers.evidence import (
    SAMPLE,
    Counts,
    content_of,
    fractions,
    is_aside,
    is_numeric,
    is_small,
    kinds_of_answer,
    like_others,
)
from crowdui.answers.options import ReadOptions
from crowdui.answers.plain.advice import Unclear
from crowdui.answers.questions import families
from crowdui.answers.roles import names_a_label
from crowdui.base.text import listing
from crowdui.tables.cells import numbers, tally
from crowdui.tables.columns import column_key, named, words

PEOPLE = r"worker|annotator|rater|coder|judge|labell?er|expert|reviewer|crowd"
_LIKE = {  # the names of the columns, by what the rows are
    "tasks": re.compile(rf"({PEOPLE}|user|label|answer|rating).{{1,12}}|expert|(ann|resp|response|vote|[wr])\d+"),
    "workers": re.compile(r"(task|item|question|image|img|photo).+|[qt]\d+|.+\.(jpe?g|png|wav|mp3|mp4)"),
}
_STATISTICS = {"mean", "avg", "average", "median", "total", "sum", "sd", "std", "stdev", "variance", "accuracy"}
_VERDICTS = {"majority", "mode", "consensus", "gold", "golden", "truth", "true", "final", "adjudicated", "verdict"}
_MEASURES = {"aggregate", "aggregated", "agreement", "entropy", "count", "confidence", "seconds", "time", "duration"}
_OF_A_PERSON = {"age", "gender", "sex", "education", "country", "condition", "seconds", "duration"}
_NO_ANSWERS = {"tasks": _STATISTICS | _VERDICTS | _MEASURES, "workers": _STATISTICS | _OF_A_PERSON}  # words of a name
_ALONE = {"label", "score", "gold", "truth", "majority", "consensus", "truelabel", "goldlabel", "groundtruth"}


def all_like(names: Sequence[str], rows: str) -> bool:
    """Whether these are named as the columns are in a table with a row for each of the "tasks" or "workers"."""
    return all(_LIKE[rows].fullmatch(column_key(name)) for name in names)


def is_no_answer(name: str, rows: str) -> bool:
    parts = words(name)
    is_an_item = rows == "workers" and (len(parts) > 3 or all_like([name], rows))
    return column_key(name) in _ALONE or (not is_an_item and not _NO_ANSWERS[rows].isdisjoint(parts))


def answer_columns(table: pd.DataFrame, counts: Mapping[str, Counts], rows: str, options: ReadOptions) -> list[str]:
    """The columns whose names and content both fit answers to one question."""
    shared = like_others(counts)
    kept = {
        name: used
        for name, used in counts.items()
        if not is_no_answer(name, rows)
        and (name in shared or not (is_aside(name, used) or content_of(used)))
        and content_of(used) not in ("times", "JSON")
    }
    kept = {name: used for name, used in kept.items() if not _is_mean(table, name, kept)}
    family = _named_alike(list(kept), rows)
    if kept and not family and is_small(kept):
        return list(kept)
    if family or rows == "tasks":  # different items may well draw different answers, but workers should not
        core = {*family, *like_others(kept, family or None)}
        if len(core) > 1 and len(usual := {text for name in core for text in kept[name]}) > 1:
            kept = {
                name: used
                for name, used in kept.items()
                if name in core or any(map(options.is_label, used)) or _is_too_short(table, used, usual)
            }
    else:
        kept = _of_the_usual_type(kept, shared)
    if not kept:
        raise Unclear("none of its columns holds choices")
    kept = _without_strays(table, kept, family, rows)
    if rows == "tasks":
        _check_one_question(table, kept, options)
    return list(kept)


def _named_alike(names: Sequence[str], rows: str) -> list[str]:
    """The columns that are named as workers or tasks, or numbered alike, if they are at least half of them all."""
    groups = [[name for name in names if all_like([name], rows)], *families(names).values()]
    return next((group for group in groups if len(group) > 1 and 2 * len(group) >= len(names)), [])


def _is_too_short(table: pd.DataFrame, counts: Counts, usual: set[str]) -> bool:
    """Whether a column has too few answers to show that it is unlike the others, as a passing worker's has."""
    size = sum(counts.values())
    return size < min(4, len(table)) or (size < 10 and not usual.isdisjoint(counts))


def _without_strays(table: pd.DataFrame, counts: dict[str, Counts], family: list[str], rows: str) -> dict[str, Counts]:
    """Less a majority under a name of its own. A column that may be either a worker or something else is refused."""
    for name in [name for name in counts if family and name not in family]:
        if rows == "tasks" and _is_majority(table, name, family, 4):
            del counts[name]
        elif is_numeric(counts[name]) and (rows != "tasks" or names_a_label(name) or not _follows(table, name, family)):
            cause = f"{name!r} holds numbers like the answers, but is not named like {listing(family, most=2)}"
            raise Unclear(cause, [_choosing(table, names, rows) for names in (family, list(counts))])
    if rows == "tasks" and not family and 3 < len(counts) <= 10:
        *rest, before, last = counts
        if _is_majority(table, last, [*rest, before], 40) and not _is_majority(table, before, [*rest, last], 40):
            cause = f"{last!r} may be a worker, but it always gives the majority of the others"
            raise Unclear(cause, [_choosing(table, names, rows) for names in ([*rest, before], list(counts))])
    return counts


def _follows(table: pd.DataFrame, name: str, workers: Sequence[str]) -> bool:
    """Whether a column's numbers clearly rise and fall with the workers', as another worker's would."""
    sample = table.head(SAMPLE)
    means = pd.DataFrame({worker: numbers(sample[worker]) for worker in workers}).mean(axis=1)
    pairs = pd.DataFrame({"own": numbers(sample[name]), "others": means})
    return bool(pairs.corr(min_periods=10).to_numpy()[0, 1] > 0.4)


def _of_the_usual_type(counts: Mapping[str, Counts], shared: Sequence[str]) -> dict[str, Counts]:
    """Less a column of words among numbers, or of numbers among words."""
    types = {is_numeric(used) for name, used in counts.items() if name in shared}
    return {
        name: used for name, used in counts.items() if name in shared or len(shared) < 2 or is_numeric(used) in types
    }


def _check_one_question(table: pd.DataFrame, counts: Mapping[str, Counts], options: ReadOptions) -> None:
    found = families(counts)
    sets = [names for pattern, names in found.items() if not re.fullmatch(rf"({PEOPLE}|.?)\*", column_key(pattern))]
    numberings = {re.sub(r"\D", "", names[0]) for names in sets}  # tone1, tone2 and topic1, topic2 start alike
    is_scale = options.rows and all(map(is_numeric, counts.values()))  # on a fine scale, no two need be equal
    kinds = sets if len(sets) > 1 and len(numberings) == 1 else [] if is_scale else kinds_of_answer(counts)
    if len(kinds) > 1:
        several = [_choosing(table, names, "tasks") for names in kinds if len(names) > 1]
        raise Unclear("its columns hold several questions, or other things than answers", several)


def _choosing(table: pd.DataFrame, names: Sequence[str], rows: str) -> dict[str, str]:
    """The options that read just these columns: many by their pattern, if that matches no others."""
    patterns = ",".join(dict.fromkeys(re.sub(r"\d+", "*", name) for name in names))
    is_exact = len(names) > 4 and set(named(table.columns, patterns)) == set(names)
    return {"rows": rows, "label_column": patterns if is_exact else ",".join(names)}


def _is_mean(table: pd.DataFrame, name: str, counts: Mapping[str, Counts]) -> bool:
    """Whether this is the only column with fractions, and holds the mean of the others."""
    if not fractions(counts[name]) or sum(bool(fractions(used)) for used in counts.values()) > 1:
        return False
    sample = table.head(SAMPLE)
    others = pd.DataFrame(
        {other: numbers(sample[other]) for other in counts if other != name and is_numeric(counts[other])}
    )
    return others.shape[1] > 1 and bool((np.abs(others.mean(axis=1) - numbers(sample[name])) < 0.06).mean() > 0.9)


def _is_majority(table: pd.DataFrame, name: str, workers: Sequence[str], fewest: int) -> bool:
    """Whether a column never goes against the commonest answer of its row, in at least `fewest` disputed rows."""
    sample = table.head(SAMPLE)
    cells = sample[list(workers)].to_numpy()
    votes = {label: (cells == label).sum(axis=1) for label in tally(sample[name])}
    won = (cells == sample[[name]].to_numpy()).sum(axis=1)
    disputed = ((cells != "").sum(axis=1) > won) & (sample[name] != "").to_numpy()
    return (
        len(workers) > 2
        and disputed.sum() >= fewest
        and bool((won >= np.max(list(votes.values()), axis=0))[disputed].all())
    )
