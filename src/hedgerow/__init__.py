"""Clusters, structural roles, barcodes and predicted labels from tables and hypergraphs."""

__version__ = "0.1.0"
