"""Sparse matrices in their files, and tables on their side."""

import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io as scipy_io
from scipy import sparse

import hedgerow as hr
from hedgerow.io import load

COUNTS = np.random.default_rng(0).poisson(0.1, (110, 120))
CELLS, GENES = [f"c{at}" for at in range(110)], [f"g{at}" for at in range(120)]


def holds_counts(table, named=False):
    names = (table.nodes.tolist(), table.matrix.columns.tolist()) == (CELLS, GENES)
    return np.array_equal(table.matrix.values.toarray(), COUNTS) and names == named


@pytest.mark.parametrize("kind", ["csr", "csc", "coo"])
def test_npz_and_matrix_market(tmp_path, kind):
    sparse.save_npz(tmp_path / "m.npz", sparse.coo_array(COUNTS).asformat(kind))
    scipy_io.mmwrite(tmp_path / "m.mtx", sparse.coo_array(COUNTS.T))
    assert holds_counts(load(tmp_path / "m.npz"))
    assert holds_counts(load(tmp_path / "m.mtx", transpose=True))
    assert holds_counts(hr.as_table(hr.read_table(tmp_path / "m.npz")))
    assert hr.read(tmp_path / "m.npz", kind="edges").sizes.tolist() == (COUNTS > 0).sum(1).tolist()
    for name in ("m.npz", "m.mtx"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-300])
        with pytest.raises(hr.InputError, match="cut"):
            load(tmp_path / name)


@pytest.mark.parametrize(("prefix", "word"), [("", "features"), ("GSM1_", "genes")])
def test_10x_gives_cells_by_genes(tmp_path, prefix, word):
    scipy_io.mmwrite(path := tmp_path / f"{prefix}matrix.mtx", sparse.coo_array(COUNTS.T))
    (tmp_path / f"{prefix}barcodes.tsv.gz").write_bytes(gzip.compress("\n".join(CELLS).encode()))
    (tmp_path / f"{prefix}{word}.tsv").write_text("".join(f"E{x}\t{x}\tGene\n" for x in GENES))
    for table in (load(path), load(tmp_path), load(path, transpose=True)):
        assert holds_counts(table, named=True)
    assert load(path, transpose=False).nodes.tolist() == GENES
    (tmp_path / f"{prefix}{word}.tsv").write_text("g0\n")
    with pytest.raises(hr.InputError, match="does not fit"):
        load(path)


@pytest.mark.parametrize("kind", ["csr", "csc", "dense"])
def test_h5ad(tmp_path, kind):
    with h5py.File(path := tmp_path / "t.h5ad", "w") as file:
        if kind == "dense":
            file["X"] = COUNTS
        else:
            matrix = sparse.coo_array(COUNTS).asformat(kind)
            for part in ("data", "indices", "indptr"):
                file[f"X/{part}"] = getattr(matrix, part)
            file["X"].attrs.update({"encoding-type": f"{kind}_matrix", "shape": COUNTS.shape})
        file["obs/name"], file["var/name"], file["obs/depth"] = CELLS, GENES, COUNTS.sum(axis=1)
        file["obs/type/codes"], file["obs/type/categories"] = [0, 1] * 54 + [-1] * 2, ["B", "T"]
        file["obs"].attrs.update({"_index": "name", "column-order": ["type", "depth"]})
        file["var"].attrs.update({"_index": "name", "column-order": []})
    for table in (load(path, labels="type"), hr.as_table(hr.read_table(path), labels="type")):
        assert holds_counts(table, named=True) and table.uses["depth"] == "an annotation"
        assert table.labels.dropna().tolist() == ["B", "T"] * 54
    assert load(path, transpose=True).nodes.tolist() == GENES
    assert load(path, ignore="G7").matrix.columns.tolist() == GENES[:7] + GENES[8:]


def test_10x_gives_its_genes_alone(tmp_path):
    tags = np.full((4, 110), 900)
    scipy_io.mmwrite(tmp_path / "matrix.mtx", sparse.coo_array(np.vstack([tags, COUNTS.T])))
    (tmp_path / "barcodes.tsv").write_text("\n".join(CELLS))
    lines = ["A\tg0\tAntibody Capture", *["T\ttag\tMultiplexing Capture"] * 3]
    lines += [f"E{x}\t{x}\tGene Expression" for x in GENES]
    (tmp_path / "features.tsv").write_text("\n".join(lines))
    assert holds_counts(table := load(tmp_path), named=True)
    assert "Left out: Multiplexing Capture (3), Antibody Capture (1)." in " ".join(table.notes)
    assert load(tmp_path, transpose=False).nodes.tolist() == GENES


def test_an_h5ad_from_before_anndata_0_7(tmp_path):
    with h5py.File(path := tmp_path / "t.h5ad", "w") as file:
        file["X"] = np.hstack([COUNTS, np.ones((110, 1))])
        obs = [np.array(CELLS, "S"), np.array([1, 0] * 54 + [-1] * 2, np.int8)]
        file["obs"] = np.rec.fromarrays(obs, names="index,type")
        var = [np.array([*GENES, "tag"], "S"), np.array([1] * 120 + [0], np.int8)]
        file["var"] = np.rec.fromarrays(var, names="index,feature_types")
        file["uns/type_categories"] = np.array(["B", "T"], "S")
        file["uns/feature_types_categories"] = np.array(["Custom", "Gene Expression"], "S")
    assert holds_counts(table := load(path, labels="type"), named=True)
    assert table.labels.dropna().tolist() == ["T", "B"] * 54


class AnnData:
    """What is asked of anndata's class, which cannot be installed beside pandas 3."""

    __module__ = "anndata"

    def __init__(self, X):
        self.X, self.isbacked = X, isinstance(X, h5py.Dataset)
        self.obs, self.var = pd.DataFrame(index=CELLS), pd.DataFrame(index=GENES)


def test_anndata_in_memory_or_backed(tmp_path):
    expected = hr.cluster(sparse.csr_array(COUNTS), 3).labels.tolist()
    with h5py.File(tmp_path / "t.h5ad", "w") as file:
        file["X"] = COUNTS
        for data in (AnnData(COUNTS), AnnData(file["X"])):
            assert holds_counts(hr.as_table(data), named=True)
            estimator = hr.HypergraphClustering(3).fit(data)
            assert estimator.labels_.tolist() == estimator.predict(data).tolist() == expected
    with pytest.raises(hr.InputError, match="AnnData has no matrix X"):
        hr.cluster(AnnData(None))


def test_read_table_has_zeros_between_the_values(tmp_path):
    sparse.save_npz(tmp_path / "m.npz", sparse.csr_array(COUNTS))
    assert np.array_equal(hr.read_table(tmp_path / "m.npz").to_numpy(), COUNTS)


def test_sparse_arff(tmp_path):
    lines = ["@relation r", *(f"@attribute {x} real" for x in GENES), "@attribute y {a,b}", "@data"]
    for at, row in enumerate(COUNTS):
        cells = [f"{c} {row[c]}" for c in np.flatnonzero(row)] + ["120 b"] * (at % 2)
        lines.append("{" + ", ".join(cells) + "}")
    (tmp_path / "t.arff").write_text("\n".join(lines))
    table = load(tmp_path / "t.arff", labels="y")
    assert np.array_equal(table.matrix.values.toarray(), COUNTS)
    assert table.labels.tolist() == ["a", "b"] * 55


@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}])
@pytest.mark.parametrize("labelled", [False, True])
def test_a_table_on_its_side(tmp_path, options, labelled):
    frame = pd.DataFrame({"x": [1.5, 2, 7], "y": [4, np.nan, 6.25], "z": [1, 1, 2.0]}, list("abc"))
    if labelled and "decimal" not in options:
        frame["kind"] = ["u", "v", "u"]
    frame.T.to_csv(tmp_path / "t.csv", **options)
    features = load(tmp_path / "t.csv", transpose=True).features
    pd.testing.assert_frame_equal(
        features.astype(object), frame.astype(object), check_index_type=False
    )
    assert hr.read_table(tmp_path / "t.csv", transpose=True)["x"].to_dict() == frame["x"].to_dict()


def test_a_value_for_missing_counts_as_zero_in_the_fit_and_after():
    marked = sparse.csr_array(np.where(np.eye(110, 120) * (COUNTS == 0), -999, COUNTS))
    table = hr.as_table(marked, missing=-999)
    assert holds_counts(table)
    result = hr.cluster(table, 3)
    assert np.array_equal(result.predict(marked), result.labels)
