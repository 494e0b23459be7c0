"""Time the design search and the command's start-up, and list predicted errors: python benchmarks/design.py

Each case runs in a fresh process, and includes the printed summary with its searches for what more would buy.
"""

import statistics
import subprocess
import sys
import time

import crowdui

TEN = dict(zip("abcdefghij", (0.3, 0.2, 0.12, 0.1, 0.08, 0.06, 0.05, 0.04, 0.03, 0.02), strict=True))
THREE = {"a": 0.7, "b": 0.2, "c": 0.1}
CASES = {
    "2 labels, 2 choices, 51 workers, samples 1-20": (
        {"a": 0.8, "b": 0.2},
        {"workers": 51, "samples": "1-20"},
        "0.2 s",
    ),
    "3 labels, 3 choices, 9 workers": (THREE, {}, "2 s"),
    "3 labels, 6 choices, 9 workers": (THREE, {"choices": 6, "max_bonus": 50}, "2 s"),
    "10 labels, 20 choices, 15 workers": (TEN, {"choices": 20, "workers": 15, "max_bonus": 50}, "30 s, 1 GB"),
}
SCRIPT = """
import resource, time
import crowdui.design.summary
from crowdui import optimize
start = time.perf_counter()
optimize({prior}, **{crowd}, **{options}).summary()
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def run(*arguments):
    start = time.perf_counter()
    output = subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, output


def main():
    print(
        f"crowdui --help: {statistics.median(run('-m', 'crowdui', '--help')[0] for _ in range(7)):.2f} s (target 0.3 s)"
    )
    for name, (prior, options, target) in CASES.items():
        print(f"{name} (target {target})")
        for crowd in ({"worker_accuracy": 0.7}, {"noise": 0.7}):
            script = SCRIPT.format(prior=prior, crowd=crowd, options=options)
            whole, output = sorted(run("-c", script) for _ in range(3))[1]
            seconds, megabytes = map(float, output.split())
            print(f"  {crowd}: {seconds:.2f} s past start-up, {whole:.2f} s in all, {megabytes:.0f} MB")


def errors(**crowd):
    print(f"Predicted error, {crowd}: plain with majority and MAP; the best with k, k + 1 and 2k choices; the ceiling")
    for prior, workers in [((0.8, 0.2), 9), ((0.7, 0.2, 0.1), 5), ((0.7, 0.2, 0.1), 9), ((0.6, 0.25, 0.1, 0.05), 5)]:
        k, shares = len(prior), dict(zip("abcd", prior, strict=False))
        best = [crowdui.optimize(shares, workers=workers, choices=n, max_bonus=50, **crowd) for n in (k, k + 1, 2 * k)]
        forecast = best[0].forecast
        figures = [
            forecast.plain_majority,
            forecast.plain,
            *(one.forecast.performance for one in best),
            forecast.ceiling,
        ]
        print(prior, f"{workers} workers:", *(f"{figure.error:.2%}" for figure in figures))


if __name__ == "__main__":
    main()
    errors(worker_accuracy=0.7)
    errors(noise=0.7)
