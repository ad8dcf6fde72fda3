"""The options for data as people have it, and what the summary says of it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io as scipy_io
from scipy import sparse

import hedgerow as hr
from hedgerow.io.tables.distances import read_distances
from hedgerow.io.tables.options import Options


def test_lists_in_cells_with_properties(run):
    Path("papers.csv").write_text("venue,by\nA,ann; bo\nB,bo; cy\nA,cy; di\nB,ann; bo; di\n")
    result = run("roles papers.csv --members by --properties venue")
    assert result.frame["node"].tolist() == ["ann", "bo", "cy", "di"] and " [" in result.err
    assert "does not go with" in run("cluster papers.csv --members by --id venue").err


@pytest.mark.parametrize("word", ["NA", "-1"])
@pytest.mark.parametrize("labels", ["y", "labels.csv"])
def test_the_summary_says_how_labels_were_taken(run, word, labels):
    frame = pd.DataFrame({"x": np.arange(12) % 4 - 1.0, "y": ["yes", "no", word, word] * 3})
    frame.to_csv("t.csv", index=False)
    frame["y"].rename("label").rename_axis("node").to_csv("labels.csv")
    command = f"predict t.csv --labels {labels}" + " --ignore y" * (labels != "y")
    assert f"{word} counts as a label; --missing {word}" in run(command).err
    result = run(f"{command} --missing {word}")
    assert len(result.frame) == 6 and "known for 6 of 12 rows" in result.err
    assert "Missing cells" not in result.err


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"index": False},
        {"index": False, "header": False},
        {"header": False},
        {"sep": ";", "decimal": ","},
    ],
)
@pytest.mark.parametrize("names", [list("abcd"), range(4)])
def test_a_matrix_of_distances(run, options, names):
    ring = np.array([[0, 1, np.inf, 1], [1, 0, 1, 2.5], [np.inf, 1, 0, 1], [1, 2.5, 1, 1e-16]])
    pd.DataFrame(ring, names, names).to_csv("d.csv", **options)
    bars = run("barcode d.csv --as distances").frame.astype(float).to_numpy().tolist()
    assert bars == [[0, 0, 1]] * 3 + [[0, 0, np.inf], [1, 1, 2.5]]


@pytest.mark.parametrize("top", ['"a" "b" "c"', "    3"])
def test_distances_as_r_and_phylip_write_them(run, top):
    Path("d.txt").write_text(f'{top}\n"a" 0 1 2\n"b" 1 0 1.5\n"c" 2 1.5 0\n')
    assert "ends at 1.5, when b and c join" in run("barcode d.txt --as distances").err


@pytest.mark.parametrize("names", [["Squir Monk", "Seq 2", *"cdefghi"], range(9), "abcdefghi"])
@pytest.mark.parametrize("wrap", ["\n ", " "])
@pytest.mark.parametrize(
    "kept", [np.ones((9, 9)), *(np.tri(9, k=k) for k in (0, -1)), 1 - np.tri(9)]
)
def test_phylips_triangles_and_wrapped_rows(tmp_path, names, wrap, kept):
    points = np.array([0, 0, 1.5, 4, 4.25, 9, 11, 20, 21])
    distances, lines = abs(points[:, None] - points), ["    9"]
    for name, row, chosen in zip(names, distances, kept, strict=True):
        cells = [f"{x:.4f}" for x in row[chosen > 0]]
        lines.append(f"{name:<10} " + wrap.join(" ".join(cells[at : at + 4]) for at in (0, 4, 8)))
    (path := tmp_path / "outfile").write_text("\n".join(lines))
    found = read_distances(path, Options())[0]
    assert np.array_equal(found, distances) and list(map(str, found.index)) == list(map(str, names))
    path.write_text("\n".join(lines[:-1]))
    with pytest.raises(hr.InputError, match="is not 9 names"):
        read_distances(path, Options())


@pytest.mark.parametrize("name", ["dense.mtx", "stored.mtx", "stored.npz", "upper.npz"])
def test_a_stored_distance_of_zero_is_zero(run, name):
    points = np.array([0, 0, 1, 1.0])
    distances = abs(points[:, None] - points)
    pairs = np.triu_indices(4, 1) if name == "upper.npz" else np.nonzero(1 - np.eye(4))
    stored = sparse.coo_array((distances[pairs], pairs), (4, 4))
    write = scipy_io.mmwrite if name.endswith("mtx") else sparse.save_npz
    write(name, distances if name == "dense.mtx" else stored)
    bars = run(f"barcode {name} --as distances").frame.astype(float).to_numpy().tolist()
    assert bars == [[0, 0, 1], [0, 0, np.inf]]
    assert [len(x) for x in hr.barcode_of_distances(stored).bars] == [2, 0]


def test_a_short_row_of_phylips_is_not_taken_for_a_triangle(run):
    Path("d.txt").write_text("3\na 0 1 2\nb 1 0\nc 2 3 0\n")
    assert "is not 3 names" in run("barcode d.txt --as distances").err


def test_a_distance_that_is_not_stored_joins_nothing(run):
    sparse.save_npz("d.npz", sparse.coo_array(([2.0], ([0], [1])), (3, 3)))
    assert run("barcode d.npz --as distances").frame["death"].tolist() == [2, np.inf, np.inf]


def test_distances_are_exact_and_a_fault_names_its_cell(run):
    Path("d.csv").write_text(f"0,{2**70 + 1}\n{2**70 + 1},0\n")
    assert str(2**70 + 1) in run("barcode d.csv --as distances").out
    Path("d.csv").write_text(f",a,b\na,0,\nb,{2**70 + 1},0\n")
    assert str(2**70 + 1) in run("barcode d.csv --as distances").out
    Path("d.csv").write_text(",a,b\na,0,1\nb,2,0\n")
    assert "row 'b', column 'a' is 2" in run("barcode d.csv --as distances").err


@pytest.mark.parametrize(
    ("command", "rows", "words"),
    [
        ("ruspini.csv", 75, "4 clusters"),
        ("retail.csv.gz --edge InvoiceNo --node Description", 2503, "JUMBO BAG RED RETROSPOT"),
        ("vote.arff --labels Class", 435, "2 clusters"),
        ("pbmc.h5ad --labels bulk_labels", 700, "CD79A in"),
        ("matrix.mtx.gz --transpose", 1107, "sparse table"),
        ("Mall_Customers.csv", 200, "Id (1): CustomerID"),
        ("marketing_campaign.csv", 2240, "day first: Dt_Customer"),
        ("Telco-Customer-Churn.csv --labels Churn", 7043, "Id (1): customerID"),
    ],
)
def test_public_files_with_the_obvious_command(data, run, command, rows, words):
    result = run(f"cluster {data}/files/{command}")
    assert len(result.frame) == rows and words in result.err


def test_features_beside_a_hypergraph(run):
    Path("f.csv").write_text(
        "node,x,team\n6,5.1,b\n5,5.2,\n4,4.9,b\n3,0.2,\n2,0.1,a\n1,0.3,a\n7,5,\n"
    )
    assert "no node '7'" in run("cluster groups.txt --features f.csv").err
    result = run("predict groups.txt --features f.csv --labels team --add-nodes")
    assert dict(result.frame[["node", "label"]].to_numpy()) == {"3": "a", "5": "b", "7": "b"}
    assert "Labels, never used as a feature (1): team" in result.err
    assert "is an input" in run("cluster groups.txt --features f.csv -o f.csv").err
    # Without ids, row i is node i, in whatever order the hyperedges mention them.
    Path("turned.txt").write_text("6,5,4\n3,2,1\n3,4\n")
    Path("g.csv").write_text("x,team\n0.1,a\n0.2,a\n0.3,\n5.1,\n5.2,b\n5.3,b\n")
    frame = run("predict turned.txt --features g.csv --labels team").frame
    assert dict(frame[["node", "label"]].to_numpy()) == {"3": "a", "4": "b"}


def test_dual_complete_and_readable_bars(run):
    assert len(run("cluster groups.txt --dual").frame) == 7
    result = run("complete groups.txt 1 2 -n 2")
    assert result.frame["node"][0] == "3" and "too few" in result.err
    result = run("barcode groups.txt --nodes --null 3 --transform share")
    assert {"death_a", "beyond_null"} < set(
        result.frame
    ) and "shuffled hypergraphs: none" in result.err
    assert "by company" in run("similar groups.txt 1").err
