"""The model by brute force in exact fractions: every sequence of samples, and every tuple of answers."""

from collections import defaultdict
from fractions import Fraction
from itertools import product
from math import prod


def fraction(value):
    return Fraction(value).limit_denominator(10**6)


def looks(design):
    """Each sequence of samples, as its chance under each label and the belief that it leaves."""
    k, noise, prior = len(design.labels), fraction(design.model.noise), [fraction(p) for p in design.prior]
    for n, share in design.model.samples:
        for seen in product(range(k), repeat=n):
            chances = [fraction(share) * prod(noise / k + (1 - noise) * (x == y) for x in seen) for y in range(k)]
            joint = [p * chance for p, chance in zip(prior, chances, strict=True)]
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
