"""The time and memory of `skill` on simulated answers with text ids, with crowd-kit's Dawid-Skene beside it.

    pip install -e ".[bench]"
    python benchmarks/aggregation_speed.py [--no-peer] [--against PYTHON]

`--against` names the Python of an environment that has another release of crowdui, whose command is timed too.

Times are processor time. Each size runs in a process of its own, whose peak memory is read on Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import crowdui

MILLION = 1_000_000
LABELS, ANSWERS_A_TASK, ANSWERS_A_WORKER = 5, 5, 200


def simulated(size):
    """Shuffled answers from workers who are right from 30% to 95% of the time, and otherwise guess."""
    rng = np.random.default_rng(0)
    tasks, workers = size // ANSWERS_A_TASK, size // ANSWERS_A_WORKER
    task, turn = np.divmod(rng.permutation(size).astype(np.int32), ANSWERS_A_TASK)
    worker = (rng.integers(workers, size=tasks)[task] + turn * rng.integers(1, 100, size=tasks)[task]) % workers
    knows = rng.random(size) < rng.uniform(0.3, 0.95, workers)[worker]
    label = np.where(knows, rng.integers(LABELS, size=tasks)[task], rng.integers(LABELS, size=size))
    columns = {"task": (task, tasks), "worker": (worker, workers), "label": (label, LABELS)}
    ids = {
        name: pd.Index([f"{name}-{at}" for at in range(count)]).take(codes) for name, (codes, count) in columns.items()
    }
    return pd.DataFrame(ids, copy=False)


def timed(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def beside_peer():
    from crowdkit.aggregation import DawidSkene

    answers = simulated(MILLION)
    crowdui.aggregate(answers.head(100))  # so that imports are not timed, as the peer's are not
    ours = timed(lambda: crowdui.aggregate(answers, method="skill"))
    theirs = timed(lambda: DawidSkene(n_iter=20, tol=-np.inf).fit(answers))
    print(f"A million answers: skill {ours:.2f} s, and 20 rounds of crowd-kit's Dawid-Skene {theirs:.1f} s.")
    print(f"  {theirs / ours:.0f} times faster (target: at least 20)\n")


def in_own_process(*arguments, python=sys.executable, folder=None):
    """What Python prints with these arguments, its processor time, and its peak memory in GB."""
    with subprocess.Popen([python, *map(str, arguments)], stdout=subprocess.PIPE, text=True, cwd=folder) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed: {arguments}")
    return printed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def beside_release(python):
    """The two take turns, in a folder where neither finds the other's source."""
    with tempfile.TemporaryDirectory() as folder:
        in_own_process(__file__, "--write", MILLION, Path(folder, "answers.csv"))
        jobs = {
            "aggregate, a million answers (target: at most 0.6)": ("aggregate", "answers.csv", "--out", "labels.csv"),
            "--help (target: under 0.3 s)": ("--help",),
        }
        for name, job in jobs.items():
            turns = [sys.executable, Path(python).absolute()] * 5
            times = [
                elapsed(partial(in_own_process, "-m", "crowdui", *job, python=one, folder=folder)) for one in turns
            ]
            ours, theirs = np.median(times[::2]), np.median(times[1::2])
            print(f"crowdui {name}: {ours:.2f} s against {theirs:.2f} s on the clock, a ratio of {ours / theirs:.2f}")


def elapsed(work):
    return timeit.timeit(work, number=1)


def growth(sizes):
    print("Targets: under 2 GB at ten million, and time for each million that stays level")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            answers, labels = Path(folder, "answers.csv"), Path(folder, "labels.csv")
            in_own_process(__file__, "--write", size, answers)
            printed, _, memory = in_own_process(__file__, "--library", size)
            runs = {"library, frame included": (float(printed), memory)}
            command = ("-m", "crowdui", "aggregate", answers, "--method", "skill", "--out", labels)
            runs["command, CSV to CSV"] = in_own_process(*command)[1:]
        for name, (seconds, memory) in runs.items():
            each = seconds * MILLION / size
            print(f"  {size:>10,} {name:<24} {seconds:6.1f} s, {each:5.2f} s a million, {memory:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--no-peer", action="store_true", help="leave crowd-kit out")
    parser.add_argument("--against", metavar="PYTHON", help="time another release beside this one")
    parser.add_argument("--millions", type=float, nargs="*", default=[1, 3, 10], help="the sizes to run")
    parser.add_argument("--write", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--library", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write:
        simulated(int(options.write[0])).to_csv(options.write[1], index=False)
    elif options.library:
        answers, aggregate = simulated(options.library), crowdui.aggregate
        print(timed(lambda: aggregate(answers, method="skill")))
    else:
        # A child's peak starts at its parent's size, so the parent must still be small.
        growth([round(millions * MILLION) for millions in options.millions])
        if options.against:
            beside_release(options.against)
        if not options.no_peer:
            beside_peer()


if __name__ == "__main__":
    main()
