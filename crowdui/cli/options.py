"""Options that several commands share, and the parsing of their text."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from crowdui.base.errors import CrowdUIError
from crowdui.base.labels import parse_prior
from crowdui.base.text import split_list
from crowdui.cli.messages import say
from crowdui.design.names import FAMILIES

F = TypeVar("F", bound=Callable[..., Any])


def parse_costs(text: str | None) -> dict[Any, Any] | None:
    """`defect=10` prices missing a defect, and `defect:ok=10` prices calling a defect ok."""
    return None if text is None else _by_name(text, "--costs must look like defect=10 or defect:ok=10")


def parse_recall(texts: Sequence[str]) -> dict[Any, Any] | None:
    return _by_name(",".join(texts), "--recall must look like defect=0.9") or None


def parse_tags(text: str) -> dict[Any, Any]:
    return _by_name(text, "--tags must give each tag's share of the items, like dog=0.4,snow=0.03")


def _by_name(text: str, shape: str) -> dict[Any, Any]:
    values: dict[Any, Any] = {}
    for part in split_list(text):
        name, equals, value = part.rpartition("=")
        if not equals:
            raise CrowdUIError(f"{shape}, but got {part!r}.")
        if values.setdefault(name.strip(), value) != value:
            raise CrowdUIError(f"{shape}, but got {name.strip()!r} twice.")
    return values


def _range(text: str | None) -> Any:
    ends = re.fullmatch(r"([\d.]+%?)\s*[-–]\s*([\d.]+%?)", text or "")
    return ends.groups() if ends else text


def design_options(function: F) -> F:
    """The options that describe the items, the workers and the search. `design_arguments` parses them."""
    options = [
        click.option("--labels", metavar="A,B,...", help="The labels."),
        click.option(
            "--labels-file", metavar="FILE", help="In their place: a .txt file of labels, or a table of label,share."
        ),
        click.option("--prior", metavar="P,Q,...", help="Each label's share of the items.  [default: equal]"),
        click.option(
            "--worker-accuracy",
            metavar="P|LOW-HIGH",
            help="How often one worker is right on an even mix of labels, like 0.8 or 80%.  [default: 0.7]",
        ),
        click.option(
            "--hard-items",
            metavar="SHARE",
            help="The share of items that mislead most workers.  [default: as in a typical crowd, or 0 with --noise]",
        ),
        click.option(
            "--noise", metavar="E|LOW-HIGH", help="For the paper's model: the chance that one sample tells nothing."
        ),
        click.option(
            "--samples", metavar="N|LOW-HIGH", help="Samples of an item.  [default: 1-5, or fewer with many labels]"
        ),
        click.option("--pair", metavar="A,B", help="The labels of two sides to compare. The design treats them alike."),
        click.option("--choices", type=int, help="The most choices to offer.  [default: one for each label]"),
        click.option(
            "--family", type=click.Choice(FAMILIES), default="best", show_default=True, help="What to search."
        ),
        click.option("--max-bonus", metavar="CENTS", type=int, default=20, show_default=True, help="For one answer."),
        click.option("--costs", metavar="LABEL=COST,...", help="The cost of missing a label, or of TRUE:GIVEN=COST."),
        click.option("--recall", metavar="LABEL=SHARE", multiple=True, help="The share of a label's items to find."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def design_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """Take the values of `design_options` out of `options`, as keyword arguments of `optimize`."""
    pair = options.pop("pair")
    return {
        "prior": _prior(options.pop("labels"), options.pop("prior"), options.pop("labels_file"), pair),
        "pair": None if pair is None else split_list(pair),
        "noise": _range(options.pop("noise")),
        "worker_accuracy": _range(options.pop("worker_accuracy")),
        "costs": parse_costs(options.pop("costs")),
        "recall": parse_recall(options.pop("recall")),
        **{name: options.pop(name) for name in ("samples", "hard_items", "choices", "family", "max_bonus")},
    }


def _prior(labels: str | None, shares: str | None, file: str | None, pair: str | None) -> Any:
    if file is None:
        return parse_prior(pair if labels is None else labels, shares)
    if labels or shares:
        raise CrowdUIError("--labels-file gives the labels and their shares. Drop --labels and --prior.")
    from crowdui.tables.label_list import read_label_list  # pandas is slow to import

    return read_label_list(file)


def finish_design(design: Any, summary: str, out: str | None) -> None:
    """Save a command's design if it was asked for, and show its summary."""
    if out:
        design.save(out)
    say(summary)
    click.echo(f"Wrote {out}" if out else "Not saved: add --out design.json to keep the design.", err=True)
