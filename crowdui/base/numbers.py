"""Exact fractions, and checks on the numbers that users give."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from crowdui.base.errors import CrowdUIError


def exact(value: float) -> Fraction:
    """The fraction that a float stands for: 0.8 is 4/5, and 0.333... is 1/3."""
    return Fraction(value).limit_denominator(10**9)


def whole_numbers(values: Iterable[float]) -> list[int]:
    """The smallest whole numbers in the same proportions."""
    fractions = [exact(value) for value in values]
    scale = math.lcm(*(fraction.denominator for fraction in fractions))
    scaled = [int(fraction * scale) for fraction in fractions]
    divisor = math.gcd(*scaled)
    return [value // divisor for value in scaled]


def number(value: Any, what: str) -> float:
    """A finite number, from a number or from text such as 0.8, 80% or 4/5."""
    text = str(value).strip()
    if re.search(r"[\d.][eE][-+]?[0_]*[^\D0](_?\d){3}", text):  # an exact fraction would have that many digits
        raise CrowdUIError(f"{what} must be a number with an exponent of at most 999, but got {value!r}.")
    try:
        return float(Fraction(text[:-1].strip()) / 100 if text.endswith("%") else Fraction(text))
    except (ValueError, ZeroDivisionError, OverflowError):
        raise CrowdUIError(f"{what} must be a number, but got {value!r}.") from None


def whole(value: Any, what: str, low: int, high: int) -> int:
    """A whole number within stated limits."""
    result = number(value, what)
    if result != int(result) or not low <= result <= high:
        raise CrowdUIError(f"{what} must be a whole number from {low:,} to {high:,}, but got {value}.")
    return int(result)


def chance(value: Any, what: str) -> float:
    """A probability strictly between 0 and 1."""
    result = number(value, what)
    if not 0 < exact(result) < 1:
        raise CrowdUIError(f"{what} must be above 0 and below 1, like 0.8 or 80%, but got {value}.")
    return result


def distribution(values: Iterable[Any], what: str) -> tuple[float, ...]:
    """Positive shares that sum to 1. Percentages are taken too, and so is rounding such as 0.33, 0.33, 0.33."""
    shares = [exact(number(value, f"Each share in {what}")) for value in values]
    total = sum(shares, Fraction())
    if any(share <= 0 for share in shares):
        raise CrowdUIError(f"Each share in {what} must be above 0. Give a rare label a small share, or drop it.")
    if not any(abs(total / unit - 1) <= Fraction(1, 50) for unit in (1, 100)):
        raise CrowdUIError(f"The shares in {what} must add up to 1 (or 100%), but they add up to {float(total):g}.")
    if abs(total - 1) < 1e-9:
        total = Fraction(1)
    return tuple(float(share / total) for share in shares)


def within(value: object, what: str, low: float, high: float) -> float:
    """A number within stated limits."""
    result = number(value, what)
    if not low <= result <= high:
        raise CrowdUIError(f"{what} must be from {low:g} to {high:,g}, but got {value}.")
    return result


class Interval(NamedTuple):
    """An estimate, `value`, with the `low` and `high` ends of its interval."""

    value: float
    low: float
    high: float

    def cells(self, style: str) -> tuple[str, str]:
        return f"{self.value:{style}}", f"{self.low:{style}} to {self.high:{style}}"


def as_seed(value: Any) -> int:
    return whole(value, "The seed", 0, 2**53)
