"""Clustering a hypergraph's nodes."""
