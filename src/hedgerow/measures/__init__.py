"""The two papers' measures on any input: of a table's rows, and of a hypergraph's nodes."""
