"""From a table to a hypergraph: scaled points, their neighbours, and hyperedges."""
