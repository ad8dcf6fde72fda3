"""Every command and its Python call, on an input and on one ten times as large, the worst first.

python benchmarks/commands.py [every]

The shapes are none that a method was tuned on: a skewed, mixed table, and groups of very uneven
sizes around hubs.
"""

import os
import tempfile

import numpy as np
import pandas as pd
from common import command, run, show, timed

import hedgerow as hr

SMALL = 4000


def table(rows):
    random = np.random.default_rng(1)
    kind = random.choice(7, rows, p=np.arange(1, 8) / 28)
    frame = pd.DataFrame(
        random.lognormal(random.normal(size=(7, 9))[kind], 0.6).round(2)
    ).add_prefix("x")
    frame["visits"] = random.poisson(2 + 3 * kind)
    frame["day"] = np.datetime64("2020-01-01") + random.integers(200 + 100 * kind)
    frame["shop"] = [f"shop {x}" for x in random.zipf(1.6, rows) % 40 + kind]
    frame["kind"] = pd.Series([f"k{x}" for x in kind]).where(random.random(rows) < 0.3)
    return frame.mask(random.random(frame.shape) < 0.02)


def groups(nodes):
    random = np.random.default_rng(1)
    sizes, homes = random.zipf(2.2, 2 * nodes).clip(1, 60) + 1, random.integers(12, size=2 * nodes)
    members = (nodes // 12 * random.random(sizes.sum()) ** 2).astype(int) * 12
    members += np.where(
        random.random(len(members)) < 0.8,
        homes.repeat(sizes),
        random.integers(12, size=len(members)),
    )
    return hr.Hypergraph(np.split(members, sizes.cumsum()[:-1]))


def jobs(size):
    """By name: the command's words, and the call."""
    X, H = table(size), groups(size)
    known, plain = {node: f"k{node % 12}" for node in H.nodes[::3]}, X.drop(columns="kind")
    X.to_csv("t.csv", index=False)
    hr.write(H, "h.edges")
    pd.Series(known, name="label").rename_axis("node").to_csv("labels.csv")
    hr.cluster(table(SMALL).drop(columns="kind")).save("model.zip")
    on_table, node = "t.csv --labels kind", H.nodes[0]
    return {
        "report, table": (f"report {on_table}", lambda: hr.analyze(X, labels="kind").to_html()),
        "cluster, table": (f"cluster {on_table}", lambda: hr.cluster(plain).trust),
        "spectral, table": (
            f"cluster {on_table} --method spectral",
            lambda: hr.cluster(plain, None, "spectral").trust,
        ),
        "predict, table": (f"predict {on_table}", lambda: hr.predict(X, "kind")),
        "similar, table": (f"similar {on_table} 0", lambda: hr.similar_rows(plain, 0)),
        "roles, table": (f"roles {on_table}", lambda: hr.roles(hr.build_hypergraph(plain))),
        "build": (f"build {on_table}", lambda: hr.build_hypergraph(plain)),
        "tune": (
            f"tune {on_table} -k 5,10 --epsilon none",
            lambda: hr.tune(X, labels="kind", k=[5, 10], epsilon=[None]),
        ),
        "apply": ("apply model.zip t.csv", lambda: hr.load_model("model.zip").apply(X)),
        "report, groups": (
            "report h.edges --labels labels.csv",
            lambda: hr.analyze(H, labels=known).to_html(),
        ),
        "cluster, groups": ("cluster h.edges", lambda: hr.cluster(H).trust),
        "predict, groups": ("predict h.edges --labels labels.csv", lambda: hr.predict(H, known)),
        "roles, groups": ("roles h.edges", lambda: hr.roles(H)),
        "similar, groups": (f"similar h.edges {node}", lambda: hr.similar(H, node)),
        "complete": (f"complete h.edges {node}", lambda: hr.complete(H, [[node]])),
        "barcode": ("barcode h.edges", lambda: hr.barcode(H)),
    }


def every():
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for _, call in jobs(SMALL // 4).values():
            call()  # To compile.
        for size in (SMALL, 10 * SMALL):
            for name, (words, call) in jobs(size).items():
                spent = timed(call)[0], command(*words.split(), "-o", "out.csv")[0]
                times.setdefault(name, []).extend(spent)
        os.chdir("/")
    rows = [(name, a, b, c, d, c / a, d - c) for name, (a, b, c, d) in times.items()]
    header = [
        "",
        "call s",
        "command s",
        "10x: call s",
        "command s",
        "growth",
        "the command's extra s",
    ]
    show(
        f"{SMALL:,} and {10 * SMALL:,} rows or nodes", header, sorted(rows, key=lambda row: -row[5])
    )


if __name__ == "__main__":
    run(every)
