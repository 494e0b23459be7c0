"""300 simulated workers who answer as fast as they can, against a real `crowdui serve`.

    python benchmarks/server.py [--items 1000 1000000] [--workers 300]

The clients run on the same machine, so they take some of its processor from the server.
"""

import argparse
import asyncio
import math
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil

import crowdui
from crowdui.design.explain import explain
from crowdui.store.snapshot import read_store

TARGET_PER_SECOND = 300
SITTING, GOLD = 20, 4
MODES = {"no stopping": "", "stopping": "stop_at = 0.999", "models": 'stop_at = 0.999\nmodels = "scores.csv"'}
PAIRS = "Markdown pairs"  # only at the smallest size, since each item holds 3 KB
PAIR_KEYS = 'fields = { text = "markdown", other = "markdown" }\npair = { carpet = "text", granite = "other" }'
REPLY = "Use **`sorted`**, which returns a *new* list and leaves the rows as they were.\n\n- It is stable.\n\n" * 16
HIDDEN = re.compile(r'type="hidden" name="(\w+)" value="([^"]*)"')


class Client:
    """One worker on one connection. It is bare, to leave the processor to the server."""

    def __init__(self, name, streams):
        self.name, (self.reader, self.writer) = name, streams
        self.form = {"step": "consent"}

    async def send(self, **fields):
        body = urlencode(self.form | fields)
        head = f"POST /?PROLIFIC_PID={self.name} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        self.writer.write((head + body).encode())
        reply = await self.reader.readuntil(b"\r\n\r\n")
        if not reply.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(reply.decode())
        page = await self.reader.readexactly(int(re.search(rb"content-length: (\d+)", reply)[1]))
        self.form = dict(HIDDEN.findall(page.decode()))

    async def work(self, design):
        """Everything from consent to the code. Gives the seconds that each answer waited."""
        waits, check = [], explain(design).check.answer
        while step := self.form.get("step"):
            began = time.perf_counter()
            await self.send(agree="yes", answer=check if step.startswith("check") else design.choices[0].id)
            if step == "item":
                waits.append(time.perf_counter() - began)
        self.writer.close()
        return waits


async def crowd(port, workers, design):
    clients = [Client(f"w{n}", await asyncio.open_connection("127.0.0.1", port)) for n in range(workers)]
    return np.concatenate(await asyncio.gather(*(client.work(design) for client in clients)))


def write_study(folder, items, design, mode):
    design.save(folder / "design.json")
    tasks = [f"item-{n}" for n in range(items)]
    shown = {name: [REPLY + task for task in tasks] for name in ("text", "other")} if mode == PAIRS else {"text": tasks}
    pd.DataFrame({"task": tasks, **shown}).to_csv(folder / "items.csv", index=False)
    pd.DataFrame({"task": tasks[:20], "label": design.labels * 10}).to_csv(folder / "gold.csv", index=False)
    chances = np.random.default_rng(0).beta(0.5, 2, items)
    pd.DataFrame({"task": tasks, "p_granite": chances}).to_csv(folder / "scores.csv", index=False)
    files = 'design = "design.json"\nitems = "items.csv"\ngold = "gold.csv"\n'
    (folder / "study.toml").write_text(files + (PAIR_KEYS if mode == PAIRS else MODES[mode]), "utf-8")


def measure(items, workers, mode):
    # A thousand items need about all that these workers can do, so they compete for the last places.
    cap = math.ceil(workers * (SITTING - GOLD) / 1000)
    design = crowdui.optimize({"carpet": 0.8, "granite": 0.2}, noise=0.5, workers=cap, thresholds=[0.8])
    if mode == PAIRS:
        design = crowdui.optimize(design.labels, noise=0.5, workers=cap, pair=design.labels, family="plain")
    with tempfile.TemporaryDirectory(dir=".") as name:  # not the system's folder, which may be in memory
        folder = Path(name)
        write_study(folder, items, design, mode)
        command = [sys.executable, "-m", "crowdui", "serve", "study.toml"]
        began = time.perf_counter()
        with subprocess.Popen([*command, "--port", "0"], cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = int(re.search(r"port (\d+)", server.stdout.readline())[1])
                process, ready = psutil.Process(server.pid), time.perf_counter()
                idle = sum(process.cpu_times()[:2])
                waits = asyncio.run(crowd(port, workers, design))
                seconds, busy = time.perf_counter() - ready, sum(process.cpu_times()[:2]) - idle
                megabytes = process.memory_info().rss / 1e6
            finally:
                server.terminate()
        stored = read_store(folder / "study.db")
    most = stored.answers["task"].value_counts().drop(list(stored.gold), errors="ignore").max()
    print(
        f"{items:>9,} items, {mode}: {len(waits) / seconds:5.0f} answers a second (target {TARGET_PER_SECOND}), "
        f"{1000 * busy / len(waits):.2f} ms of server CPU each, 99% within {np.quantile(waits, 0.99):.2f} s\n"
        f"{'':17}{len(waits):,} acknowledged, {len(stored.answers):,} stored, at most {most} an item (cap {cap}); "
        f"{len(stored.workers)} workers; start {ready - began:.1f} s, {megabytes:.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[1000, 1_000_000])
    parser.add_argument("--workers", type=int, default=300)
    arguments = parser.parse_args()
    for count in arguments.items:
        for mode in MODES:
            measure(count, arguments.workers, mode)
    measure(min(arguments.items), arguments.workers, PAIRS)
