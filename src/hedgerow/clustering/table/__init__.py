"""Clustering a table's rows: the default method, and the paper's."""
