"""Tags: a yes-or-no question for each, with a threshold of its own."""

from collections.abc import Mapping
from typing import Any

from crowdui.base.errors import CrowdUIError
from crowdui.base.money import format_money
from crowdui.base.numbers import chance, exact
from crowdui.base.summary import Block, Rows
from crowdui.base.text import listing
from crowdui.design.checks import check_names
from crowdui.design.design import Design
from crowdui.design.explain import tick_rule
from crowdui.design.names import TAG_LABELS, check_name
from crowdui.design.optimize import optimize
from crowdui.design.summary import crowd_in_words, percent_text
from crowdui.design.wording import rough_chance


def optimize_tags(
    shares: Mapping[Any, float],
    *,
    costs: Mapping[Any, float] | None = None,
    recall: Mapping[Any, float] | None = None,
    **options: Any,
) -> dict[str, Design]:
    """Design a yes-or-no question for each tag. A rare tag gets a lower threshold, wherever that helps.

    Args:
        shares: For each tag, the share of the items that it applies to. They need not add up to 1.
        costs: For some tags, what missing one costs, against 1 for giving it wrongly.
        recall: For other tags, the share of their items to find.
        options: What else `optimize` takes, such as `worker_accuracy`, `workers`, `max_bonus` and `currency`.

    Returns:
        A design for each tag, as `Study.create` takes its `questions`.

    >>> tags = crowdui.optimize_tags({"dog": 0.5, "snow": 0.03}, worker_accuracy=0.8, workers=5)
    >>> tags["dog"].question
    'Does “dog” apply?'
    """
    if not hasattr(shares, "items") or not len(shares):
        raise CrowdUIError('Give each tag with its share of the items, like {"dog": 0.3, "snow": 0.03}.')
    names = [str(name).strip() for name, _ in shares.items()]  # a Series iterates over its values
    check_names(names, "tags")
    for name in names:
        check_name(name, "tag")
    priors = [exact(chance(share, f"The share of {name}")) for name, share in shares.items()]
    goals = {"costs": _by_tag(costs, names, "costs"), "recall": _by_tag(recall, names, "recall")}
    (yes, no), designs = TAG_LABELS, {}
    for name, share in zip(names, priors, strict=True):
        own: dict[str, Any] = {goal: {yes: values[name]} for goal, values in goals.items() if name in values}
        designs[name] = optimize({yes: float(share), no: float(1 - share)}, tag=name, **own, **options)
    return designs


def _by_tag(given: object, names: list[str], what: str) -> dict[str, Any]:
    values = {str(name).strip(): value for name, value in given.items()} if isinstance(given, Mapping) else {}
    if given is not None and (not isinstance(given, Mapping) or values.keys() - set(names)):
        raise CrowdUIError(f"The `{what}` must name its tags ({listing(names)}), but got {given!r}.")
    return values


def tag_blocks(tags: Mapping[str, Design]) -> list[Block]:
    """A summary with a line for each tag."""
    first = next(iter(tags.values()))
    rows: Rows = [("Tag", "share", "Workers are told", "a right tick", "a right blank", "recall", "precision")]
    for name, design in tags.items():
        pay = (format_money(design.table[at][at], design.currency or "USD") for at in (0, 1))
        found = map(percent_text, (design.forecast.recall[0], design.forecast.precision[0]))
        rows.append((name, rough_chance(design.prior[0]), tick_rule(design), *pay, *found))
    notes = [*dict.fromkeys(note for note in first.notes if all(note in one.notes for one in tags.values()))]
    notes.append("Recall and precision are the model's predictions. Only a pilot shows what real people do.")
    return [f"Workers: {first.workers} an item. {crowd_in_words(first)}", rows, *(f"Note: {note}" for note in notes)]
