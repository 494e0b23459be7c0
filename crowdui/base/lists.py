"""Lists that users type on one line, for the command line, the magic and the widgets."""

import csv

from crowdui.base.errors import CrowdUIError


def split_list(text: str) -> list[str]:
    """Comma-separated values. One that holds a comma goes in double quotes."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [cell.strip() for cell in cells if cell.strip()]


def parse_prior(labels: str | None, prior: str | None) -> list[str] | dict[str, str]:
    """The labels with their shares, or alone if they have none or one is named twice, which `optimize` refuses."""
    if labels is None:
        raise CrowdUIError("Name the labels, like --labels carpet,granite --prior 0.8,0.2.")
    names = split_list(labels)
    if prior is None:
        return names
    shares = split_list(prior)
    if len(shares) != len(names):
        raise CrowdUIError(
            f"There are {len(names)} labels, but --prior has {len(shares)} shares. "
            "Give one for each label, with a point for decimals: 0.8,0.2."
        )
    return dict(zip(names, shares, strict=True)) if len(set(names)) == len(names) else names
