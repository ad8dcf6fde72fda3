"""Clustering of real hypergraphs, beside XGI, HyperNetX and hypergraphx.

hedgerow gets each hypergraph whole. The peers need a connected one, so they get its largest
component, already in their own class. Every score is the adjusted Rand index on that component.
"""

import multiprocessing
import os
import resource
import warnings

import numpy as np
import pandas as pd
from common import data_folder, run, show, timed
from sklearn.metrics import adjusted_rand_score

import hedgerow as hr

SETS = {
    "contact-high-school": "label",
    "hospital-lyon.json": "type",
    "senate-committees": "label",
    "senate-bills": "label",
    "cora-cocitation": "label",
    "cora-coauthorship": "label",
    "walmart-trips": "label",
}
PEER_SECONDS, PEER_BYTES = int(os.environ.get("PEER_SECONDS", 120)), 12 * 2**30


def load(name):
    """The hypergraph, the positions of its largest component, their labels, and the label count."""
    H = hr.read(data_folder() / "hypergraphs" / name)
    labels = hr.node_labels(H, SETS[name])
    roots = hr.laplacian(H).components()
    largest = np.flatnonzero(roots == np.bincount(roots[roots >= 0]).argmax())
    truth = pd.factorize(pd.Series([labels[node] for node in H.nodes]))[0]
    return H, largest, truth[largest], int(truth.max()) + 1


def _xgi(edges, size, count):
    import xgi

    H = xgi.Hypergraph(edges)
    return lambda: pd.Series(xgi.spectral_clustering(H, count, seed=0)).sort_index()


def _hypernetx(edges, size, count):
    import hypernetx

    H = hypernetx.Hypergraph(dict(enumerate(edges)))

    def call():
        found = hypernetx.algorithms.spec_clus(H, count)
        return pd.Series({node: at for at, nodes in found.items() for node in nodes}).sort_index()

    return call


def _hypergraphx(edges, size, count):
    from hypergraphx import Hypergraph
    from hypergraphx.communities.hy_sc.model import HySC

    H = Hypergraph(list(map(tuple, edges)))
    return lambda: HySC().fit(H, count).argmax(axis=1)


def _peer(prepare, name):
    resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))
    warnings.simplefilter("ignore")
    H, largest, truth, count = load(name)
    edges = [row for row in H.incidence()[:, largest].tolil().rows if row]
    call = prepare(edges, len(largest), count)
    seconds, found = timed(call)
    if seconds < 5:  # A first call may load or warm things.
        seconds = min(seconds, timed(call, repeats=2)[0])
    return seconds, adjusted_rand_score(truth, found)


def peer(prepare, name):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(_peer, (prepare, name)).get(PEER_SECONDS)
        except multiprocessing.TimeoutError:
            return f"over {PEER_SECONDS} s"
        except Exception as error:
            return type(error).__name__


def ours(name, count_given, method):
    H, largest, truth, count = load(name)
    repeats = 2 if len(H.nodes) > 10_000 else 5
    seconds, found = timed(hr.cluster, H, count if count_given else None, method, repeats=repeats)
    return seconds, adjusted_rand_score(truth, found.labels[largest])


def _cell(result):
    return result if isinstance(result, str) else f"{result[1]:.3f} in {result[0]:.3f} s"


def default():
    rows = ((name, *(_cell(ours(name, given, "auto")) for given in (True, False))) for name in SETS)
    show("Default clustering", ["", "count given", "no count"], rows)


def spectral():
    def row(name):
        own = ours(name, True, "spectral")
        peers = [peer(prepare, name) for prepare in (_xgi, _hypernetx, _hypergraphx)]
        finished = [result[0] for result in peers if not isinstance(result, str)]
        return name, *map(_cell, [own, *peers]), f"{min(finished) / own[0]:.1f}" if finished else ""

    header = ["", "hedgerow", "XGI", "HyperNetX", "hypergraphx", "fastest peer / ours"]
    show("Spectral clustering, count given", header, map(row, SETS))


def report():
    H = hr.read(data_folder() / "hypergraphs" / "walmart-trips")
    hr.analyze(hr.Hypergraph([[1, 2], [2, 3]])).to_html()
    analysing, analysis = timed(hr.analyze, H, labels="label")
    rendering, page = timed(analysis.to_html)
    row = analysing, rendering, rendering / analysing, len(page.encode()) / 1e6
    show("The report on walmart-trips", ["analysis s", "rendering s", "ratio", "MB"], [row])


if __name__ == "__main__":
    run(default, spectral, report)
