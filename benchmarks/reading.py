"""Reading speed beside pandas and XGI, and how time and memory grow with size.

    python benchmarks/reading.py [csv] [hif] [growth] [wrapping]

SCALE=0.01 in the environment runs everything at a hundredth of the size.
"""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import blobs, isolated, run, show, timed

from hedgerow import io

MILLION = int(1_000_000 * float(os.environ.get("SCALE", "1")))


def make_csv(path, rows, kind="floats"):
    table, labels = blobs(rows, 20)
    frame = pd.DataFrame(table.round(6)).add_prefix("x")
    if kind == "integers":
        frame = (1000 * frame).astype(int)
    if kind in ("mixed", "dated"):
        frame = frame.iloc[:, :17].mask(table[:, :17] > 3)
        frame["id"] = range(rows)
        frame["group"] = np.array(list("abcdefghij"))[labels]
        frame["city"] = np.array(["Paris, TX", "Oslo"])[labels % 2]
    if kind == "dated":
        frame["id"] = "c" + frame["id"].astype(str)
        frame["x0"] = pd.Timestamp("2020") + pd.to_timedelta(37 * np.arange(rows), "s")
        frame["x1"] = pd.date_range("2020", periods=1000).strftime("%d/%m/%Y")[
            np.arange(rows) % 1000
        ]
    frame.to_csv(path, index=False)
    return path


def make_hif(path, incidences, weighted=False):
    """Hyperedges of five, on a tenth as many nodes as there are incidences."""
    nodes = np.random.default_rng(0).integers(incidences // 10, size=incidences).tolist()
    extra = {"weight": 0.5} if weighted else {}
    records = [{"edge": at // 5, "node": node} | extra for at, node in enumerate(nodes)]
    path.write_text(json.dumps({"incidences": records}))
    return path


def seconds(function, *arguments):
    return timed(function, *arguments, repeats=3)[0]


def csv():
    def rows(path):
        for kind in ("floats", "integers", "mixed", "dated"):
            make_csv(path, MILLION, kind)
            peer, frame, table = (seconds(f, path) for f in (pd.read_csv, io.read_table, io.load))
            yield kind, peer, frame, frame / peer, table, table / peer

    header = ["columns", "pandas.read_csv s", "read_table s", "ratio", "load s", "ratio"]
    with tempfile.TemporaryDirectory() as folder:
        show(f"CSV, {MILLION:,} x 20", header, rows(Path(folder, "t.csv")))


def hif():
    import xgi

    def rows(path):
        for weighted in (False, True):
            make_hif(path, MILLION, weighted)
            peer, ours = seconds(xgi.read_hif, path), seconds(io.read, path)
            yield "weighted" if weighted else "plain", peer, ours, ours / peer

    header = ["incidences", "xgi.read_hif s", "read s", "ratio"]
    with tempfile.TemporaryDirectory() as folder:
        show(f"HIF, {MILLION:,} incidences", header, rows(Path(folder, "h.json")))


def load_after_warm_up(small, path):
    io.load(small)
    return min(timed(io.load, path)[0] for _ in range(3))


def growth():
    def rows(folder):
        for suffix, make in ((".csv", make_csv), (".json", make_hif)):
            sizes = (100, MILLION // 10, MILLION)
            paths = [make(Path(folder, f"{size}{suffix}"), size) for size in sizes]
            (_, base), *runs = (isolated(load_after_warm_up, paths[0], path) for path in paths)
            (short, low), (long, high) = ((time, max(peak - base, 1e-6)) for time, peak in runs)
            yield suffix, short, long, long / short, low, high, high / low

    header = ["file", "small s", "large s", "ratio", "small GB", "large GB", "ratio"]
    title = f"From {MILLION // 10:,} to {MILLION:,}; memory is the peak above a tiny file's"
    with tempfile.TemporaryDirectory() as folder:
        show(title, header, rows(folder))


def wrapping():
    def rows():
        for shape in ((MILLION, 64), (500, MILLION // 50)):
            array = blobs(*shape)[0]
            time, table = timed(io.as_table, array, repeats=3)
            yield shape, time, not np.shares_memory(table.features.to_numpy(), array)

    show("An array as a table", ["shape", "as_table s", "copied"], rows())


if __name__ == "__main__":
    run(csv, hif, growth, wrapping)
