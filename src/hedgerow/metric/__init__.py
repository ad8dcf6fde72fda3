"""The metric on a hypergraph's nodes: profiles, classes, roles and similar nodes."""
