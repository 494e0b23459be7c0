"""Chances in a worker's words."""

from fractions import Fraction

FINEST = 0.01  # the smallest step, in percent, of a chance that is written as a percentage


def is_percent(value: Fraction, step: float = 1) -> bool:
    """Whether it is a whole number of steps, each of `step` percent."""
    return (value * 100 / Fraction(str(step))).denominator == 1


def exact_chance(value: Fraction) -> str:
    """A threshold, never rounded: 80%, 87.5%, or 11 in 12 (about 92%)."""
    if is_percent(value, FINEST):
        return f"{float(value * 100):g}%"
    return f"{value.numerator} in {value.denominator} (about {rough_chance(float(value))})"


def rough_chance(value: float) -> str:
    """A share in whole percents, with more digits where those would hide it or what is left."""
    if 0.02 <= value <= 0.98:
        return f"{value:.0%}"
    small = float(f"{min(value, 1 - value) * 100:.2g}")
    return f"{small if value < 0.5 else 100 - small:.10g}%"


def id_part(value: Fraction) -> str:
    """A threshold inside a choice's id: 80, or 11in12."""
    return f"{float(value * 100):g}" if is_percent(value, FINEST) else f"{value.numerator}in{value.denominator}"
