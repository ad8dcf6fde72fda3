"""The real data sets and the HIF standard's own examples, untouched."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest

from hedgerow import io
from hedgerow.errors import InputError
from hedgerow.io.convert import as_hypergraph

# Nodes, hyperedges.
HYPERGRAPHS = {
    "contact-high-school": (327, 7818),
    "cooking": (6714, 39774),
    "cora-coauthorship": (2708, 1072),
    "cora-cocitation": (2708, 1579),
    "diseasome.hif.json": (516, 938),
    "e-coli.hif.json": (72, 141),
    "email-Enron": (148, 10883),
    "hospital-lyon.json": (75, 21398),
    "ibm01.hgr": (12752, 14111),
    "ibm01.weight.hgr": (12752, 14111),
    "lesmis.hif.json": (80, 402),
    "mathoverflow-answers": (73851, 5446),
    "senate-bills": (294, 29157),
    "senate-committees": (282, 315),
    "walmart-trips": (88860, 69906),
}
CAUSES = {
    "bad_edge_field": r"edges\[0\].*'test'",
    "bad_edge_without_id": r'edges\[0\], "edge" is .*required',
    "bad_incidence_field": r"incidences\[0\].*'test'",
    "bad_network_type": "network-type.*badnt",
    "bad_node_field": r"nodes\[0\].*'test'",
    "bad_node_float": r"nodes\[0\].node, 1.23",
    "bad_node_without_id": '"node" is .*required',
    "bad_top_level_field": "top level.*'test'",
    "empty": '"incidences" is .*required',
    "extra_fields_with_direction": "'extra_field'",
    "invalid_direction_value": "direction.*invalid_value",
    "metadata_as_list": "metadata.*object",
    "missing_required_field_incidence": '"node" is .*required',
    "missing_required_fields_with_direction": '"edge" is .*required',
    "single_incidence_with_direction_not_in_enum": "direction.*side",
    "single_incidence_with_weight_as_string": "weight.*hello",
}


@pytest.mark.parametrize("name", HYPERGRAPHS)
def test_hypergraph_counts(data, name):
    H = io.load(data / "hypergraphs" / name)
    assert (len(H.nodes), len(H.edges)) == HYPERGRAPHS[name]


def test_labelled_tables_equal_what_pandas_reads(data):
    paths = sorted((data / "tables" / "labelled").iterdir())
    assert len(paths) == 17
    for path in paths:
        table, expected = io.load(path, labels="label"), pd.read_csv(path)
        assert table.labels.tolist() == expected.pop("label").tolist()
        assert table.features.shape == expected.shape
        found, wanted = (
            x.select_dtypes("number").to_numpy(float) for x in (table.features, expected)
        )
        assert np.array_equal(found, wanted, equal_nan=True)


@pytest.mark.parametrize(
    ("name", "labels", "ignore", "shape", "id"),
    [
        ("breast_cancer.csv", "diagnosis", [], (569, 30), "id"),
        ("conversion_predictors.csv", "group", ["Initial_EDSS", "Final_EDSS"], (273, 16), "ID"),
        ("cortex_nuclear.csv", "class", [], (1080, 80), "MouseID"),
        ("dermatology.csv", "Classification", [], (366, 34), None),
    ],
)
def test_published_tables(data, name, labels, ignore, shape, id):
    table = io.load(data / "tables" / "paper" / name, labels=labels, ignore=ignore)
    assert (table.features.shape, table.nodes.name) == (shape, id)


def test_a_workbook_equals_its_export(data):
    csv, xls = (io.load(data / "tables/paper" / f"cortex_nuclear.{end}") for end in ("csv", "xls"))
    # The export has nine decimals.
    pd.testing.assert_frame_equal(csv.features, xls.features, rtol=0, atol=1e-9)


def facts(document):
    """What a HIF document says, wherever it keeps weights and whichever ids it only implies."""
    said = {"type": document.get("network-type", "undirected"), "": document.get("metadata", {})}
    for part in ("incidences", "nodes", "edges"):
        for record in document.get(part, []):
            key = (record.get("edge"), record.get("node"), record.get("direction"))
            said[key] = {"weight": record.get("weight", 1)} | record.get("attrs", {})
            if part == "incidences":
                said.setdefault((key[0], None, None), {"weight": 1})
                said.setdefault((None, key[1], None), {"weight": 1})
    return said


def hif_files(data):
    compliant = sorted((data / "hif-conformance" / "compliant").iterdir())
    assert len(compliant) == 15
    return compliant + sorted((data / "hypergraphs").glob("*.hif.json"))


def test_hif_round_trips_lose_nothing_and_pass_the_schema(data, tmp_path):
    schema = json.loads((data / "hif-conformance" / "hif_schema.json").read_text())
    for path in hif_files(data):
        io.write(io.read(path), tmp_path / "h.json")
        written = json.loads((tmp_path / "h.json").read_text())
        jsonschema.validate(written, schema)
        assert {"nodes", "edges"} <= written.keys()
        assert facts(written) == facts(json.loads(path.read_text("utf-8"))), path.name


@pytest.mark.parametrize("name", CAUSES)
def test_non_compliant_hif_is_refused_with_the_cause(data, name):
    with pytest.raises(InputError, match=f"not valid HIF: .*{CAUSES[name]}"):
        io.read(data / "hif-conformance" / "non-compliant" / f"{name}.json")


@pytest.mark.filterwarnings("ignore::hedgerow.io.LossWarning")
@pytest.mark.parametrize("library", ["xgi", "hypernetx"])
def test_round_trips_through_other_libraries(data, library):
    pytest.importorskip(library)

    def kept(H):
        notes = H.annotations
        filled = [at for at, size in enumerate(H.sizes) if size or library == "xgi"]
        nodes = H.nodes if library == "xgi" else {node for edge in H.edges for node in edge}
        return (
            {
                notes.edge_ids[e]: (set(H.edges[e]), H.weights[e], notes.edges.get(e))
                for e in filled
            },
            {node: (notes.nodes.get(node), notes.node_weights.get(node, 1)) for node in nodes},
        )

    for path in hif_files(data):
        H = io.read(path)
        assert kept(as_hypergraph(getattr(io, f"to_{library}")(H))) == kept(H), path.name
