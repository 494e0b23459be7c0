"""Each label's share, overall or by group: counted from the labels, or corrected by an audit."""

from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from crowdui.aggregation.audit.findings import Audit
from crowdui.aggregation.audit.intervals import corrected, fit_slope, part_of_sum, proportion, stands_for
from crowdui.aggregation.audit.labelled import HeldOut, Labelled
from crowdui.aggregation.audit.pick import pick
from crowdui.aggregation.audit.randomness import Split, imbalance, splits
from crowdui.aggregation.audit.sample import Sample
from crowdui.aggregation.items import Groups
from crowdui.aggregation.votes import NONE
from crowdui.base.arrays import Floats, Ints, Mask
from crowdui.base.errors import warn
from crowdui.base.numbers import Interval
from crowdui.base.text import counted, listing

UNCORRECTED = (
    "The shares are uncorrected: they count the labels, with whatever bias those have, and so have no interval. "
    "An audit corrects them: see `pick_audit`."
)
WEIGHTS_OFF = 0.05  # the part by which the weights' sum may miss the number of tasks


def uncorrected_shares(labelled: Labelled, groups: Groups) -> pd.DataFrame:
    shares = _counts(labelled.given, groups, len(labelled.labels), np.ones(len(labelled.given), bool))
    return _share_table(labelled, groups, shares / groups.sizes[:, None], np.nan, np.nan)


def audited(labelled: Labelled, sample: Sample, groups: Groups, held_out: HeldOut | None) -> Audit:
    """Correct the shares, and judge the labels."""
    settled, judged = _settled(labelled, sample), labelled
    if held_out and (labelled.gold[sample.rows] != NONE).any():
        judged = held_out.applied(labelled)
    _check_gold(labelled, sample)
    frame = np.flatnonzero(~settled)
    if (own := _own_weights(labelled, sample)) is None:
        _check_random(judged, sample, groups, frame)
    elif sample.weights is None:  # the column was lost on the way
        sample = replace(sample, weights=own)
    weights = np.ones(len(sample.rows)) if sample.weights is None else sample.weights
    labelled, judged = labelled.with_labels(sample.unseen), judged.with_labels(sample.unseen)
    predicted, true = judged.posterior[sample.rows], np.equal.outer(sample.true, range(len(judged.labels))) * 1.0
    slope = fit_slope(predicted, true, stands_for(weights, len(frame)))
    found = []
    for tasks, at in zip(groups.members(frame), groups.members(sample.rows), strict=True):
        theirs = slope._replace(leverage=slope.leverage[at])
        found.append(corrected(judged.posterior[frame[tasks]], predicted[at], true[at], weights[at], theirs))
    if missed := [name for name, one in zip(groups.names, found, strict=True) if one.tasks and not one.audited]:
        warn(
            f"The audit has no task whose {groups.column} is {listing(missed, most=5)}, so those shares are "
            "uncorrected, and their intervals say nothing. Pick an audit with `by` to reach every group."
        )
    parts = np.array([one.tasks for one in found]) / groups.sizes
    known = _counts(labelled.gold, groups, len(labelled.labels), settled) / groups.sizes[:, None]
    value, low, high = (
        known + parts[:, None] * np.array(rows)
        for rows in zip(*((_summing_to_one(one.value), *one.ends()) for one in found), strict=True)
    )
    return Audit(
        shares=_share_table(labelled, groups, value, np.minimum(low, value), np.maximum(high, value)),
        accuracy=proportion((judged.given[sample.rows] == sample.true) * 1.0, weights, len(frame)),
        by_label=_by_label(judged, frame, sample, weights),
        tasks=len(sample.rows),
        _uncorrected=uncorrected_shares(labelled, groups)["share"],
        _groups=list(zip(found, parts.tolist(), strict=True)),
        _facts=_facts(labelled, sample),
    )


def _settled(labelled: Labelled, sample: Sample) -> Mask:
    """The gold tasks that the sample does not stand for, which count as known.

    Gold that is in the audit stays in the sample: it may be the very mistakes that the audit found. If the sample was
    drawn from gold and other tasks alike, it stands for the rest of the gold too.
    """
    outside: Mask = labelled.gold != NONE
    overlaps = outside[sample.rows].any()
    outside[sample.rows] = False
    from_all = sample.weights is None or sample.stands_for > len(outside) - outside.sum() / 2
    return np.zeros_like(outside) if overlaps and from_all else outside


def _check_gold(labelled: Labelled, sample: Sample) -> None:
    gold = labelled.gold[sample.rows]
    if len(differ := sample.rows[(gold != NONE) & (gold != sample.true)]):
        warn(f"{sample.name} contradicts the gold for {listing(labelled.tasks[differ], most=3)}. The audit counts.")


def _own_weights(labelled: Labelled, sample: Sample) -> Floats | None:
    """The sample's weights, if it is the one that `pick` gives by default."""
    if (labelled.gold[sample.rows] != NONE).any():
        return None
    rows, weights = pick(labelled, len(sample.rows))
    places = pd.Index(rows).get_indexer(pd.Index(sample.rows))
    return weights[places] if places.min() >= 0 else None


def _check_random(judged: Labelled, sample: Sample, groups: Groups, frame: Ints) -> None:
    weights = stands_for(np.ones(len(sample.rows)) if sample.weights is None else sample.weights, len(frame))
    if sample.weights is not None and abs(sample.stands_for / len(frame) - 1) > WEIGHTS_OFF:
        warn(
            f"The weights of {sample.name} add up to {sample.stands_for:,.0f} tasks, but there are {len(frame):,} to "
            "stand for. If it was picked from other tasks, or rows were removed by choice, the intervals do not hold. "
            "If the column is not a sampling weight, rename it."
        )
    by_group = Split(groups.codes, [f"tasks whose {groups.column} is {listing([name])}" for name in groups.names])
    for split in chain(splits(judged), [by_group]):
        if problem := imbalance(split, frame, sample.rows, weights):
            remedy = "Put back its weight column if it had one, or" if sample.weights is None else "Fill it all in, or"
            warn(
                f"{sample.name} does not look like a random sample: {problem}. The intervals hold only for one. "
                f"{remedy} pick one with `pick_audit`."
            )
            return


def _by_label(judged: Labelled, frame: Ints, sample: Sample, weights: Floats) -> pd.DataFrame:
    """The tasks that were given a label and the others are sampled apart, and recall joins the two."""
    rows = []
    for label, given in enumerate(np.bincount(judged.given[frame], minlength=len(judged.labels)).tolist()):
        said, true = judged.given[sample.rows] == label, (sample.true == label) * 1.0
        sides = [(said, given), (~said, len(frame) - given)]
        precision, missed = (proportion(true[side], weights[side], tasks) for side, tasks in sides)
        rows.append((*part_of_sum(_count(precision, given), _count(missed, len(frame) - given)), *precision))
    columns = [name + end for name in ("recall", "precision") for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, judged.typed_labels(), columns).reset_index(names="label")


def _count(share: Interval, tasks: int) -> Interval:
    return Interval(*(tasks * one for one in share)) if tasks else Interval(0, 0, 0)


def _summing_to_one(shares: Floats) -> Floats:
    """Each label has its own slope, so with three or more the estimates add up to about 1, not exactly."""
    return np.asarray(shares / shares.sum()) if shares.any() else shares


def _counts(labels: Ints, groups: Groups, width: int, counting: Mask) -> Floats:
    """[group, label]"""
    cells = groups.codes[counting] * width + labels[counting]
    return np.bincount(cells, minlength=len(groups.names) * width).reshape(-1, width).astype(float)


def _share_table(
    labelled: Labelled, groups: Groups, value: Floats, low: Floats | float, high: Floats | float
) -> pd.DataFrame:
    labels = labelled.typed_labels()
    keys = {groups.column: groups.names.repeat(len(labels))} if groups.column else {}
    figures = {"share": value, "low": low, "high": high}
    columns = {name: np.broadcast_to(cells, value.shape).ravel() for name, cells in figures.items()}
    return pd.DataFrame({**keys, "label": labels.take(np.tile(range(len(labels)), len(value))), **columns})


def _facts(labelled: Labelled, sample: Sample) -> str:
    gold = int((labelled.gold != NONE).sum())
    kind = "taken as an even random sample" if sample.weights is None else "each with its weight"
    return (
        f"Shares of {counted(len(labelled.tasks), 'task')}{f' ({gold:,} gold)' if gold else ''}, "
        f"corrected by an audit of {len(sample.rows):,}, {kind}."
        + (f" It has {counted(sample.empty, 'more row')} to fill in." if sample.empty else "")
    )
