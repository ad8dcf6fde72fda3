"""Persistent homology of the metric on a hypergraph."""

from hedgerow.topology.bars import Barcode
from hedgerow.topology.nested import NestedBarcodes, nested_barcodes
from hedgerow.topology.rips import barcode, barcode_of_distances

__all__ = ["Barcode", "NestedBarcodes", "barcode", "barcode_of_distances", "nested_barcodes"]
