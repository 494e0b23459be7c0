"""The model by brute force in exact fractions: every sequence of samples, and every tuple of answers."""

from collections import defaultdict
from fractions import Fraction
from itertools import product
from math import prod


def fraction(value):
    return Fraction(value).limit_denominator(10**6)


def looks(design, clarity=1):
    """Each sequence of samples, as its chance under each label and the belief that it leaves."""
    k, noise, prior = len(design.labels), fraction(design.model.noise), [fraction(p) for p in design.prior]
    odds = float(1 + k * (1 - noise) / noise) ** clarity
    for n, share in design.model.samples:
        for seen in product(range(k), repeat=n):
            chances = [fraction(share) * prod(noise / k + (1 - noise) * (x == y) for x in seen) for y in range(k)]
            joint = [p * chance for p, chance in zip(prior, chances, strict=True)]
            if clarity != 1:
                chances = [share * prod((odds if x == y else 1) / (odds + k - 1) for x in seen) for y in range(k)]
            yield chances, [value / sum(joint) for value in joint]


def best_rows(table, belief):
    pays = [sum(cents * chance for cents, chance in zip(row, belief, strict=True)) for row in table]
    return [row for row, pay in enumerate(pays) if pay == max(pays)]


def likelihood(table, all_looks):
    """p(choice | label), with ties split evenly, and whether there were any."""
    rows, tied = defaultdict(lambda: [0] * len(table[0])), False
    for chances, belief in all_looks:
        best = best_rows(table, belief)
        tied |= len(best) > 1
        for row in best:
            rows[row] = [so_far + chance / len(best) for so_far, chance in zip(rows[row], chances, strict=True)]
    return [tuple(rows[row]) for row in sorted(rows)], tied


def cost(design, rows):
    """The least expected cost of mistakes, over every tuple of answers."""
    k = len(design.labels)
    loss = design.costs or [[int(x != y) for y in range(k)] for x in range(k)]
    total = 0
    for answers in product(rows, repeat=design.workers):
        joint = [design.prior[y] * prod(float(answer[y]) for answer in answers) for y in range(k)]
        total += min(sum(joint[y] * loss[y][given] for y in range(k)) for given in range(k))
    return total


def error_with_hard_items(design):
    """The least error, where an item is clear, or unclear and like its own label, or unclear and like another."""
    k, hard = len(design.labels), design.model.hard_items
    levels = {1: (1 - 2 * hard, 0), 0.25: (0.6 * hard, 0.6 * hard), 0.6: (0.4 * hard, 0.4 * hard)}
    rows = {clarity: likelihood(design.bonus_cents, looks(design, clarity))[0] for clarity in levels}
    right = 0
    for answers in product(range(len(rows[1])), repeat=design.workers):
        right += max(
            design.prior[y]
            * sum(
                (own if like == y else other / (k - 1)) * prod(float(rows[clarity][a][like]) for a in answers)
                for clarity, (own, other) in levels.items()
                for like in range(k)
            )
            for y in range(k)
        )
    return 1 - right
