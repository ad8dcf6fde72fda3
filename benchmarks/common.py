"""What every benchmark needs: the data, a clock, peak memory and a table to print."""

import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np


def data_folder():
    folder = Path(os.environ.get("HEDGEROW_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        sys.exit("skipped: the real data sets are absent; set HEDGEROW_DATA to their folder")
    return folder


def blobs(rows, columns=64, seed=0):
    """Ten Gaussian blobs: centres 0.6 x standard normal, unit noise."""
    random = np.random.default_rng(seed)
    centres = 0.6 * random.standard_normal((10, columns))
    labels = random.integers(10, size=rows)
    table = random.standard_normal((rows, columns))
    for label, centre in enumerate(centres):
        table[labels == label] += centre
    return table, labels


def timed(function, *arguments, repeats=1, **options):
    """The least wall time in seconds over the repeats, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times), result


def _with_peak(function, arguments):
    result = function(*arguments)
    # Linux only. getrusage would report the parent's peak, which a child inherits.
    status = Path("/proc/self/status").read_text()
    return result, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def isolated(function, *arguments):
    """Run a module-level function in a new process: its result, and the process's peak GB."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, arguments).result()


def show(title, header, rows):
    """Print a Markdown table, each row as soon as it is ready."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def run(*parts):
    """Run the parts named on the command line, or all of them."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()
