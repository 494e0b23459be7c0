"""Time and memory to read large files: `python benchmarks/reading.py [MILLIONS]`.

The answers are made up, with text ids, five to an item, in random order. Each reading runs in a process of its own.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

MEASURE = """
import resource, sys, time
import pandas
from crowdui.answers.read import read_answers
from crowdui.base.tables import read_table
start = time.process_time()
{call}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.process_time() - start, peak / 1e9)
"""


def write_answers(path: Path, count: int) -> None:
    order = np.random.default_rng(0).permutation(count)
    with path.open("w") as file:
        file.write("task,worker,label\n")
        for part in np.array_split(order, max(count // 100_000, 1)):
            file.writelines(
                f"image-{n // 5:08d}.jpg,{n * 7919 % 20011:024x},{('carpet', 'granite')[n % 3 == 0]}\n"
                for n in part.tolist()
            )


def write_items(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.write("task,text\n")
        file.writelines(f'item-{n},"Review number {n}, which says a little about the soup."\n' for n in range(count))


def measure(name: str, call: str, path: Path) -> float:
    code = MEASURE.format(call=call)
    printed = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True).stdout
    seconds, gigabytes = map(float, printed.split())
    print(f"{name:<52}{seconds:7.1f} s{gigabytes:7.2f} GB", flush=True)
    return seconds


def main(millions: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, seconds = Path(folder) / "table.csv", {}
        write_items(path, 1_000_000)
        measure("1 million items, read_table", "read_table(sys.argv[1])", path)
        for size in sorted({1, millions}):
            write_answers(path, size * 1_000_000)
            seconds[size] = measure(f"{size} million answers, read_answers", "read_answers(sys.argv[1])", path)
            measure("  pandas.read_csv, which checks nothing", "pandas.read_csv(sys.argv[1], dtype=str)", path)
        print(f"{millions} times the answers took {seconds[millions] / seconds[1]:.1f} times as long (target: linear).")
        print("Target for memory: ten million answers in under 2 GB, with their aggregation.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
