"""Each family of questions: its choices, their wording, and the table that makes them truthful."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate

import numpy as np

from crowdui.base.errors import CrowdUIError
from crowdui.base.numbers import exact
from crowdui.design import partition, wording
from crowdui.design.base_design import BaseDesign, Choice, D
from crowdui.design.names import TAG_LABELS
from crowdui.design.partition import BonusTable
from crowdui.design.wording import id_part, question_text


@dataclass(frozen=True)
class Question:
    """A multiple-choice question, before its table is scaled to a bonus limit."""

    family: str
    text: str
    choices: tuple[Choice, ...]
    table: BonusTable
    thresholds: tuple[Fraction, ...] = ()
    shadow: tuple[Fraction, ...] = ()

    def applied_to(self, base: D, rule: str = "table", *, scale: bool = True) -> D:
        """A design for `base`'s items and workers, paying the largest whole multiple of the table within its limit."""
        table = self.table
        if rule == "table" and scale:
            if partition.top_pay(table) > base.max_bonus:
                raise CrowdUIError(
                    f"Paying for exactly these numbers takes up to {partition.top_pay(table)} cents an answer, over "
                    f"the limit of {base.max_bonus}. Raise `max_bonus` to that, or use rounder numbers, like 0.8."
                )
            table = partition.times(table, base.max_bonus // partition.top_pay(table))
        worded = self._of_pair(base) if base.pair else self._of_tag(base.tag) if base.tag else self
        return replace(
            base,
            kind="choices",
            family=self.family,
            question=worded.text,
            choices=worded.choices,
            table=table,
            rule=rule,
            thresholds=tuple(map(float, self.thresholds)),
            shadow=tuple(map(float, self.shadow)),
            notes=(),
        )

    def _of_pair(self, base: BaseDesign) -> "Question":
        """Worded as a comparison. Bands that mirror each other are told alike from both sides, even at their edges."""
        choices, cuts = self.choices, self.thresholds
        if self.family == "threshold" and len(base.labels) == 2 and cuts == tuple(1 - cut for cut in reversed(cuts)):
            levels = list(enumerate((cut for cut in cuts if 2 * cut >= 1), 1))
            first, second = ([Choice(f"{one}-{id_part(at)}", "", one, n) for n, at in levels] for one in base.labels)
            neither = [_extra_choice("unsure", "", base.labels)] * (len(cuts) % 2 == 0)
            bands = zip([*reversed(first), *neither, *second], wording.two_sides(base.labels, cuts), strict=True)
            choices = tuple(replace(choice, text=text) for choice, text in bands)
        return replace(self, text=wording.pair_question(self.family, base.pair, len(base.labels)), choices=choices)

    def _of_tag(self, tag: str) -> "Question":
        """Worded as a tag. Its two answers are yes and no, wherever the cut between them lies."""
        if len(self.choices) != 2:
            return self
        cut = self.thresholds[0] if self.thresholds else None
        words = wording.tag_wording(tag, cut, at_least=self.choices[0].rank > self.choices[1].rank)
        parts = zip(TAG_LABELS, words.choices, self.choices, strict=True)
        choices = tuple(Choice(label, text, label, choice.rank) for label, text, choice in parts)
        return replace(self, text=words.question, choices=choices)


def _label_choices(labels: Sequence[str]) -> tuple[Choice, ...]:
    return tuple(Choice(label, label, label) for label in labels)


def _extra_choice(name: str, text: str, labels: Sequence[str]) -> Choice:
    """A choice that counts for no label. Its id and text give way to a label of the same name."""
    taken = {label.casefold() for label in labels}
    while name in taken or text.casefold() in taken:
        name, text = f"{name}-item", wording.of_this_item(text)
    return Choice(name, text)


def plain(labels: Sequence[str]) -> Question:
    return Question("plain", question_text("plain"), _label_choices(labels), partition.flat(len(labels), 1))


def thresholds(
    labels: Sequence[str], prior: Sequence[float], cuts: Sequence[Fraction], *, at_least: bool = False
) -> Question:
    """Bands of the belief in the first label, the highest first. `cuts` rise.

    Crossing the cut b/(a + b) upward gains a if it is that label and loses b if it is not.
    """
    first, falling = labels[0], cuts[::-1]
    gains = [*accumulate((cut.denominator - cut.numerator for cut in cuts), initial=0)][::-1]
    losses = accumulate((cut.numerator for cut in falling), initial=0)
    table = tuple((gain, *[loss] * (len(labels) - 1)) for gain, loss in zip(gains, losses, strict=True))
    low_id, high_id = ("from", "under") if at_least else ("over", "upto")
    choices, words = [], wording.bands(labels, cuts, at_least=at_least, rare=wording.rare_label(prior))
    for band, (high, low) in enumerate(zip([None, *falling], [*falling, None], strict=True)):
        ids = [f"{name}-{id_part(cut)}" for name, cut in ((low_id, low), (high_id, high)) if cut]
        for_first = high is None or (low is not None and (low + high) / 2 > exact(prior[0]))
        label = first if for_first else labels[1] if len(labels) == 2 else None
        choices.append(Choice("-".join(ids), words.choices[band], label, len(cuts) - band if at_least else band))
    return Question("threshold", words.question, tuple(choices), table, tuple(cuts))


def mirrored(labels: Sequence[str], levels: Sequence[Fraction], *, middle: bool) -> Question:
    """Bands that treat two labels alike: at each level, and at 1 − that level. With `middle`, at a half too."""
    half = Fraction(1, 2)
    question = thresholds(labels, (0.5, 0.5), sorted([*levels, *(1 - level for level in levels), *[half] * middle]))
    choices, centre = list(question.choices), len(levels)
    if middle:  # both bands hold 50%, so that a worker who cannot tell is sent to neither
        text = wording.bands(labels, question.thresholds, shared_half=True).choices[centre]
        choices[centre] = replace(choices[centre], text=text, rank=choices[centre + 1].rank)
    else:
        choices[centre] = replace(choices[centre], label=None)
    return replace(question, choices=tuple(choices))


def confidence(labels: Sequence[str], levels: Sequence[Fraction]) -> Question:
    """Name the likeliest label at the highest level that you reach, or skip (Shah and Zhou). `levels` rise.

    Each step up to the level b/(a + b) gains a if right and loses b if wrong, and the top level loses everything.
    """
    skip = sum(level.numerator for level in levels)
    right = list(accumulate((level.denominator - level.numerator for level in levels), initial=skip))[1:]
    wrong = list(accumulate((-level.numerator for level in levels), initial=skip))[1:]
    choices, table, words = [], [], wording.confidence_levels(labels, levels)
    texts = iter(words.choices)
    for label in labels:
        for step in reversed(range(len(levels))):
            name = f"{label}-{id_part(levels[step])}" if len(levels) > 1 else label
            choices.append(Choice(name, next(texts), label, step + 1))
            table.append(tuple(right[step] if other == label else wrong[step] for other in labels))
    choices.append(_extra_choice("skip", next(texts), labels))
    table.append((skip,) * len(labels))
    family = "skip" if len(levels) == 1 else "confidence"
    return Question(family, words.question, tuple(choices), tuple(table), tuple(levels))


def shadow(labels: Sequence[str], weights: Sequence[int]) -> Question:
    """Name the label whose chance is furthest above its reference, weights / their sum: S(r, x) = 1{r = x} − p*(r)."""
    total = sum(weights)
    point = tuple(Fraction(weight, total) for weight in weights)
    table = [[total * (r == x) - weight for x in range(len(labels))] for r, weight in enumerate(weights)]
    words = wording.marks(labels, point)
    choices = tuple(Choice(label, text, label) for label, text in zip(labels, words.choices, strict=True))
    return Question("shadow", words.question, choices, partition.simplest(table), shadow=point)


def priced(labels: Sequence[str], prices: Sequence[int], unsure: Sequence[Sequence[int]], flat: int) -> Question:
    """Pay if right, can't tell, and sure or not.

    Each label pays its price if right. `unsure` has each label's (pay if right, pay if wrong) for "not sure", with
    (0, 0) where that is not offered. `flat`, unless 0, is the pay for "can't tell".
    """
    choices, table = [], []
    for label, price, (right, wrong) in zip(labels, prices, unsure, strict=True):
        sure, not_sure = wording.sure_and_not(label)
        choices.append(Choice(f"{label}-sure", sure, label) if right else Choice(label, label, label))
        table.append([price * (other == label) for other in labels])
        if right:
            choices.append(Choice(f"{label}-unsure", not_sure, label))
            table.append([right if other == label else wrong for other in labels])
    family = "sure-or-not" if len(choices) > len(labels) else "cant-tell" if flat else "pay-if-right"
    if flat:
        choices.append(_extra_choice("cant-tell", wording.cant_tell(), labels))
        table.append([flat] * len(labels))
    return Question(family, question_text(family), tuple(choices), partition.simplest(table))


def own_table(labels: Sequence[str], names: Sequence[str] | None, table: BonusTable) -> Question:
    """The user's table. A choice counts for the label where it beats the other choices' mean by most."""
    lead = np.asarray(table) - np.mean(table, axis=0)
    votes = [
        None if min(row) == max(row) else labels[int(gain.argmax())] for row, gain in zip(table, lead, strict=True)
    ]
    if names is None:
        names = labels if votes == list(labels) else [f"choice-{row + 1}" for row in range(len(table))]
    choices = tuple(
        Choice(name, name, name if name in labels else vote) for name, vote in zip(names, votes, strict=True)
    )
    return Question("table", question_text("table"), choices, table)
