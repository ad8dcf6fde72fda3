"""Long tables: a whole report, `apply` as a stream, and a Parquet folder on two workers.

python benchmarks/beyond_memory.py [report] [streams] [workers]
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from common import blobs, command, run, show

import hedgerow as hr


def piece(number, rows):
    """Rows from the same ten blobs of 20 columns, and the blob of each."""
    random, centres = np.random.default_rng(number), np.random.default_rng(99).normal(size=(10, 20))
    labels = random.integers(10, size=rows)
    values = (1.5 * centres[labels] + random.standard_normal((rows, 20))).round(4)
    return pd.DataFrame(values).add_prefix("x"), labels


def report():
    with tempfile.TemporaryDirectory() as folder:

        def measured(rows):
            np.save(f"{folder}/table.npy", blobs(rows)[0])
            return command("report", "table.npy", "-o", "report.html", cwd=folder)

        _, small, large = map(measured, (20_000, 100_000, 1_000_000))
    rows = [("100,000", *small, 1.0), ("1,000,000", *large, large[0] / small[0])]
    show("A whole report of 64 columns", ["rows", "seconds", "peak GB", "ratio of times"], rows)


def streams():
    with tempfile.TemporaryDirectory() as folder:
        hr.cluster(piece(0, 20_000)[0]).save(f"{folder}/model.zip")

        def row(kind, *options):
            found = []
            for rows in (400_000, 4_000_000):
                frame, path = piece(1, rows)[0], f"{folder}/new.{kind}"
                if kind == "csv":
                    pyarrow.csv.write_csv(pa.table(frame), path)
                else:
                    frame.to_parquet(path, row_group_size=rows)
                found += command("apply", "model.zip", path, *options, "-o", "out.csv", cwd=folder)
            return " ".join([kind, *options]), *found, found[3] / found[1]

        header = ["input", "400,000 s", "peak GB", "4,000,000 s", "peak GB", "ratio of peaks"]
        show("apply", header, (row(*x) for x in (["csv"], ["csv", "--append"], ["parquet"])))


def workers():
    from distributed import LocalCluster

    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with tempfile.TemporaryDirectory() as folder, LocalCluster(n_workers=2, **options) as cluster:
        (table := Path(folder, "table")).mkdir()
        truth = []
        for number in range(40):
            frame, labels = piece(number, 500_000)
            frame.to_parquet(table / f"part.{number}.parquet")
            truth.append(labels)
        words = ("cluster", table, "--scheduler", cluster.scheduler_address, "-o", "out.parquet")
        seconds, peak = command(*words, cwd=folder)
        found = pd.read_parquet(f"{folder}/out.parquet")["cluster"]
    score = hr.cluster_scores(np.concatenate(truth)[::20], found[::20]).adjusted_rand
    header = ["rows", "seconds", "the driver's peak GB", "ARI"]
    show("cluster on two workers, 20 columns", header, [(f"{len(found):,}", seconds, peak, score)])


if __name__ == "__main__":
    run(report, streams, workers)
