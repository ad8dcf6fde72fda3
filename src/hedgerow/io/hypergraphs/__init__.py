"""Hypergraph files, one module a format."""
