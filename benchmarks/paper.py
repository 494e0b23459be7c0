"""The synthetic results of Ho, Frongillo and Chen (NeurIPS 2016), from exact sums: plots, and the figures behind them.

python benchmarks/paper.py [--out docs/images]
"""

import argparse
import warnings
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import crowdui
from crowdui.base.files import write_file
from crowdui.base.plots import COLOURS, GREY, png, tidy
from crowdui.design.forecast import performance

CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(0.75)]])
CUTS = (np.arange(30, 99) + 0.37) / 100  # off the round numbers, so that no belief sits on a cut
SAMPLES = ("1-5", "5", "1-10")


def design(prior, **options):
    return crowdui.optimize(dict(zip("ABC", prior, strict=False)), **{"max_bonus": 10_000, "noise": 0.7, **options})


def errors(prior, option, values, **options):
    return np.array([1 - design(prior, **{option: value}, **options).accuracy for value in values])


def best(values, found):
    """Every value that is as good as the best. Error is a step function, so there are many."""
    return np.asarray(values)[found <= found.min() + 1e-12]


def drift():
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    cuts = (np.arange(30, 99, 0.5) + 0.13) / 100
    for workers, colour in zip((1, 3, 9, 25), COLOURS, strict=False):
        found = errors((0.8, 0.2), "thresholds", cuts, noise=0.85, samples="1-20", workers=workers)
        left.plot(cuts, found, drawstyle="steps-mid", color=colour, label=str(workers))
    left.axvline(0.8, color=GREY, linestyle=":")
    left.set_ylim(0, 0.21)
    left.legend(title="Workers", frameon=False, ncols=2, loc="lower left")
    tidy(left, x="Threshold", y="Error with MAP", title="Prior 80/20, noise 0.85, samples 1-20")
    for prior, colour in zip((0.7, 0.8, 0.9), COLOURS, strict=False):
        right.axhline(prior, color=colour, linestyle=":")
        for workers in (1, 2, 3, 5, 9, 15, 25, 51):
            options = {"noise": 0.85, "samples": "1-20", "workers": workers}
            top = best(cuts, errors((prior, 1 - prior), "thresholds", cuts, **options))
            right.plot([workers * (1 + (prior - 0.8) / 2)] * len(top), top, "s", color=colour, markersize=3)
            print(f"drift: prior {prior}, {workers} workers: best cuts {top.min():.3f} to {top.max():.3f}")
    right.set_xscale("log")
    right.set_xticks([1, 2, 3, 5, 9, 15, 25, 51], ["1", "2", "3", "5", "9", "15", "25", "51"])
    right.minorticks_off()
    tidy(right, x="Workers for each item", y="Best thresholds", title="Dotted: the prior")
    for axis in (left.xaxis, left.yaxis, right.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.set_yticks(np.arange(5) / 20)
    return figure


def triangle(axes, title):
    axes.fill(*CORNERS.T, fill=False, edgecolor=GREY)
    for name, corner, shift in zip("ABC", CORNERS, (-0.07, -0.07, 0.02), strict=True):
        axes.text(corner[0], corner[1] + shift, name, ha="center")
    axes.set(aspect="equal", ylim=(-0.1, 0.96))
    axes.set_title(title, fontsize=11)
    axes.axis("off")


def shadows():
    figure = Figure(figsize=(9, 3.7), layout="constrained")
    grid = [(a + 0.13, b + 0.31, 49.56 - a - b) for a, b in product(range(1, 48), repeat=2) if a + b < 49]
    points = np.array(grid) / 50
    for axes, prior in zip(figure.subplots(1, 3), ((0.5, 0.3, 0.2), (0.7, 0.2, 0.1), (0.1, 0.45, 0.45)), strict=True):
        triangle(axes, "Prior " + "/".join(f"{100 * p:.0f}" for p in prior))
        near = points[np.abs(points - (np.array(prior) + 1 / 3) / 2).max(axis=1) < 0.3]
        for workers, colour, size in zip((1, 3, 15), COLOURS, (7, 5, 3), strict=False):
            top = best(near, errors(prior, "shadow", near.tolist(), samples="1-10", workers=workers))
            axes.plot(*(top @ CORNERS).T, "o", color=colour, markersize=size, label=f"Best with {workers}")
            print(f"shadow: prior {prior}, {workers} workers: best points centre on {top.mean(axis=0).round(2)}")
        axes.plot(*(prior @ CORNERS), "k*", markersize=10, label="Prior")
        axes.plot(*CORNERS.mean(axis=0), "k+", markersize=8, label="Uniform")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure


def skips():
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    levels, noises, even = CUTS[CUTS > 0.34], np.arange(3, 10) / 10, (1 / 3,) * 3
    triangle(left, "Answer in a corner, else skip (samples 1-10)")
    for shift, (samples, colour) in enumerate(zip(SAMPLES, COLOURS, strict=False)):
        tops = [best(levels, errors(even, "confidence", levels, noise=e, samples=samples, workers=5)) for e in noises]
        ends = np.array([(top.min(), top.max()) for top in tops])
        right.vlines(noises + 0.012 * (shift - 1), ends[:, 0] - 0.005, ends[:, 1] + 0.005, colour, lw=4, label=samples)
        print(
            f"skip: samples {samples}:",
            ", ".join(f"{e}: {a:.2f}-{b:.2f}" for e, (a, b) in zip(noises, ends, strict=True)),
        )
    for at, colour in zip((2, 4, 6), COLOURS[3:], strict=True):
        level = ends[at].mean()
        for corner in range(3):
            reach = min(level, 1 - level)  # under a half, the corners meet
            edge = np.roll([[level, reach, 1 - level - reach], [level, 1 - level - reach, reach]], corner, axis=1)
            left.plot(*(edge @ CORNERS).T, color=colour, label=None if corner else f"Noise {noises[at]}")
    left.legend(frameon=False, loc="upper left", fontsize=9)
    right.legend(title="Samples", frameon=False)
    right.yaxis.set_major_formatter(PercentFormatter(1))
    tidy(right, x="Noise", y="Best thresholds", title="Three even labels, five workers")
    return figure


def priors():
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    shares = np.arange(50, 97, 2) / 100
    for axes, (noise, samples) in zip(figure.subplots(1, 2, sharey=True), ((0.85, 5), (0.7, "1-5")), strict=True):
        rows = []
        for share in shares:
            one = design((share, 1 - share), noise=noise, samples=samples, family="threshold", max_bonus=100)
            ways = (one.forecast.plain_majority, one.forecast.plain, performance(one, method="heuristic"))
            rows.append([*(way.error for way in ways), 1 - one.accuracy])
            print(f"priors: noise {noise}, samples {samples}, prior {share}:", np.round(rows[-1], 4))
        names = ("Plain, majority", "Plain, MAP", "Best threshold, heuristic", "Best threshold, MAP")
        styles = zip(names, (GREY, COLOURS[1], COLOURS[2], COLOURS[0]), ("-", "-", "o", "-"), strict=True)
        for column, (name, colour, style) in zip(np.transpose(rows), styles, strict=True):
            axes.plot(shares, column, style, color=colour, markersize=4, label=name)
        tidy(axes, x="Prior of the commoner label", y="Error", title=f"Noise {noise}, samples {samples}, nine workers")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set_ylim(bottom=0)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    folder = parser.parse_args().out
    warnings.simplefilter("ignore", crowdui.CrowdUIWarning)
    for plot in (drift, shadows, skips, priors):
        write_file(folder / f"paper-{plot.__name__}.png", png(plot(), dpi=100))


if __name__ == "__main__":
    main()
