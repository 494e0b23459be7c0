"""From a question's answers to its win rates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crowdui.aggregation.items import ItemColumns
from crowdui.aggregation.pairs.comparisons import Comparisons
from crowdui.aggregation.pairs.rates import Rates
from crowdui.aggregation.pairs.systems import systems_of
from crowdui.aggregation.pairs.wins import Wins
from crowdui.answers.checks import split_arms
from crowdui.answers.collected import Collected
from crowdui.base.arrays import Ints
from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher
from crowdui.base.text import counted, in_words, listing, split_list
from crowdui.design.kinds import kind_of
from crowdui.study.checks import SWAPPED
from crowdui.study.pair import Pair
from crowdui.tables.cells import cell_text, distinct


def as_two(given: Sequence[object] | str | None, option: str) -> tuple[str, str] | None:
    if given is None:
        return None
    listed = split_list(given) if isinstance(given, str) else given
    names = list(map(cell_text, listed)) if isinstance(listed, list | tuple) else []
    if len(names) != 2 or len(set(names)) != 2:
        example = "A,B" if option == "pair" else "model_a,model_b"
        raise CrowdUIError(f"`{option}` takes two names, such as {example}, but got {given!r}.")
    return names[0], names[1]


def pair_among(labels: Sequence[str], inputs: Collected, given: tuple[str, str] | None) -> Pair | None:
    """The pair that is given or known, if a question with these labels compares it."""
    known, match = inputs.pair, label_matcher(labels)
    one, other = map(match, given or (known.labels if known else ("", "")))
    if not (one and other):
        return None
    fields = dict(zip(known.labels, known.fields, strict=True)) if known else {}
    if fields.keys() == {one, other}:
        return known  # its order says which side `swapped` is counted from
    return Pair((one, other), ("", ""))


def wins_of(
    inputs: Collected,
    answers: pd.DataFrame,
    pair: Pair,
    labels: Sequence[str],
    *,
    ordered: bool,
    items: ItemColumns,
    systems: Sequence[str] | None,
) -> Wins | None:
    """`labels` are in their order, if they have one."""
    points, notes = _points(labels, pair, ordered=ordered), []
    if (gold := answers["task"].isin(list(inputs.gold)).to_numpy()).any() and not gold.all():
        notes.append(f"Gold is left out ({counted(answers['task'][gold].nunique(), 'item')}).")
        answers = answers[~gold]
    item, tasks = distinct(answers["task"])
    named = systems_of(inputs, items, pair, systems)
    if named is None or not tasks.isin(named.index).any():
        sides = [
            f"{label} ({field})" if field else label for label, field in zip(pair.labels, pair.fields, strict=True)
        ]
        cells = np.tile(sides, (len(tasks), 1))
    else:
        cells = named.reindex(tasks, fill_value="").to_numpy(str)
        notes.append(f"The columns {in_words(list(named.columns))} name the systems of {in_words(pair.labels)}.")
    names, numbers = np.unique(cells, return_inverse=True)
    side = np.ones(len(answers), int)  # with no word of a swap, the first label is that of the first side
    if SWAPPED in answers:
        side = np.asarray((1 - 2 * answers[SWAPPED].astype("Int64")).fillna(0), int)
    votes = _votes(answers, inputs, points)
    system, opponent = numbers.reshape(-1, 2).T
    pairs = Comparisons(system, opponent, item, distinct(answers["worker"])[0], votes, side)
    if len(kept := np.flatnonzero(system != opponent)) < len(tasks):
        lacking = listing(tasks[system == opponent], most=3)
        warn(f"The win rates leave out {len(tasks) - len(kept):,} item(s) that do not name two systems: {lacking}.")
    if not len(kept):
        return None
    pairs, ties = pairs.of_items(kept), [label for label, point in points.items() if not point]
    if (undecided := float((pairs.vote == 0).mean())) > 0:
        which = f" ({listing(ties)})" if ties else ""
        notes.insert(0, f"{undecided:.0%} of the answers name no winner{which}, and count as half a win for each.")
    return Wins(Rates(pairs, names.tolist(), can_tie=bool(ties)), tuple(notes))


def _points(labels: Sequence[str], pair: Pair, *, ordered: bool) -> dict[str, int]:
    """1 for a label by which the first side wins, -1 for the second, and 0 for neither."""
    first, second = map(labels.index, pair.labels)
    if ordered:
        return {label: int(np.sign((2 * at - first - second) * (first - second))) for at, label in enumerate(labels)}
    points = {label: (at == first) - (at == second) for at, label in enumerate(labels)}
    if len(ties := [label for label in labels if not points[label]]) > 2 or (
        len(ties) == 2 and _name_sides(ties, pair)
    ):
        warn(f"The win rates count {listing(ties)} as ties. If the labels are a scale, give their `order`.")
    return points


def _name_sides(others: Sequence[str], pair: Pair) -> bool:
    """Whether labels differ as the pair's do, like "A much better" and "B much better" beside "A" and "B"."""
    one, other = (set(label.casefold().split()) for label in pair.labels)
    return any(set(label.casefold().split()) & (one ^ other) for label in others)


def _votes(answers: pd.DataFrame, inputs: Collected, points: dict[str, int]) -> Ints:
    """A designed question's choice counts for the label that it would in a vote."""
    match, votes = label_matcher(points), np.zeros(len(answers), int)
    codes, texts = distinct(answers["label"])
    everyone = {"": np.ones(len(answers), bool)}
    for arm, rows in (split_arms(answers, inputs.arms) if inputs.arms else everyone).items():
        meant = kind_of(inputs.arms[arm]).votes.get if inputs.arms else match
        votes[rows] = np.array([points.get(meant(text) or "", 0) for text in texts])[codes[rows]]
    return votes
