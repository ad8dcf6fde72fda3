"""What every benchmark needs: the data, a clock, peak memory and a table to print."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# Either can hold OpenBLAS to a slow kernel, which would flatter us. They are read when it loads.
if os.environ.pop("OPENBLAS_CORETYPE", "") + os.environ.pop("OPENBLAS_L2_SIZE", ""):
    os.execv(sys.executable, sys.orig_argv)

import numpy as np
from threadpoolctl import threadpool_info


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
    return result, _peak(Path("/proc/self/status").read_text())


def _peak(status):
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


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


def with_error(values, sign="+"):
    """The mean and its standard error."""
    values = np.asarray(values, float)
    return f"{values.mean():{sign}.3f} ± {values.std(ddof=1) / np.sqrt(len(values)):.3f}"


def run(*parts):
    """Run the parts named on the command line, or all of them."""
    kernels = {
        f"{x['internal_api']} {x['version']}, {x.get('architecture')}"
        for x in threadpool_info()
        if x["user_api"] == "blas"
    }
    print(f"\nBLAS: {'; '.join(sorted(kernels))}", flush=True)
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()


def command(*words, **options):
    """Run `hedgerow` in a new process: its seconds, and its peak GB."""
    code = "import atexit; from hedgerow.cli import command; from pathlib import Path\n"
    code += "atexit.register(lambda: print(Path('/proc/self/status').read_text()))\nexit(command())"
    line = [sys.executable, "-c", code, *map(str, words)]
    seconds, done = timed(subprocess.run, line, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return seconds, _peak(done.stdout)
