"""Two fields that are compared side by side."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from crowdui.base.errors import CrowdUIError, warn
from crowdui.base.labels import label_matcher
from crowdui.base.text import listing
from crowdui.design.design import Design
from crowdui.design.mirror import Mirror, mirror
from crowdui.study.items import Items


@dataclass(frozen=True)
class Pair:
    """`labels[i]` says that `fields[i]` wins. Unswapped, the first is shown first. Swapped, the fields change places
    under the same two captions, and the answer is mirrored before it is stored."""

    labels: tuple[str, str]
    fields: tuple[str, str]

    def compares(self, design: Design) -> bool:
        return set(self.labels) <= set(design.labels)

    def mirror(self, design: Design) -> Mirror | None:
        """None for a question that does not compare the two, and so is the same either way."""
        return mirror(design, *self.labels) if self.compares(design) else None

    def warn_of_one_sided(self, questions: Mapping[str, Design]) -> None:
        """A question about "answer A" would be answered of whichever field the swap had put under that caption."""
        names = "|".join(map(re.escape, (*self.labels, *self.fields)))
        in_text = re.compile(rf"\w \W?({names})(?!\w)|\bon the (left|right)\b|\bthe left\b")
        for name, design in questions.items():
            named = re.search(rf"(^|[_-])({names}|left)$", name, re.IGNORECASE)
            if not self.compares(design) and (named or in_text.search(design.question)):
                warn(
                    f"The question {name!r} seems to be about one side of the pair. The sides are swapped at random, "
                    "so its answers would mix the two. Ask it in a study with no pair, or ask about the whole item."
                )


def read_pair(given: object, items: Items, designs: Collection[Design]) -> Pair:
    """The pair that `{label: field}` describes."""
    if not isinstance(given, Mapping) or len(given) != 2 or len(set(map(str, given.values()))) != 2:
        raise CrowdUIError('pair needs two labels, each with a field of its own: A = "answer_a" and B = "answer_b".')
    known = list(dict.fromkeys(label for design in designs for label in design.labels))
    one, other = (_one_of(label, known, "label") for label in given)
    first, second = (_one_of(field, items.kinds, "field") for field in given.values())
    pair = Pair((one, other), (first, second))
    if not any([pair.mirror(design) for design in designs]):  # noqa: C419 (every design is checked)
        raise CrowdUIError(f"pair: no question has both the labels {one!r} and {other!r}. Name two labels of one.")
    if items.kinds[first] != items.kinds[second]:
        raise CrowdUIError(
            f"pair: {first} is {items.kinds[first]} and {second} is {items.kinds[second]}, so workers could tell "
            "them apart. Give both the same kind under [fields]."
        )
    for field in pair.fields:
        if empty := [task for task, cell in zip(items.tasks, items.content[field], strict=True) if not cell.strip()]:
            raise CrowdUIError(
                f"pair: {listing(empty, most=5)} {'have' if empty[1:] else 'has'} no {field}. Fill it in. If a system "
                'gave nothing, write "(no answer)": removing those items would raise its win rate.'
            )
    return pair


def _one_of(given: object, known: Collection[str], what: str) -> str:
    if (found := label_matcher(known)(str(given))) is None:
        where = ", or list it under [fields]" if what == "field" else ""
        raise CrowdUIError(f"pair: {given!r} is not a {what}. Use one of {listing(known)}{where}.")
    return found
