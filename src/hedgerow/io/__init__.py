"""Tables and hypergraphs in and out: files as people have them, and other libraries' objects."""

from hedgerow.io.assembly import LossWarning
from hedgerow.io.columns import as_table
from hedgerow.io.converters import (
    as_hypergraph,
    from_hypernetx,
    from_networkx,
    from_xgi,
    to_hypernetx,
    to_networkx,
    to_xgi,
)
from hedgerow.io.csv_output import write_csv
from hedgerow.io.formats import load, read, write
from hedgerow.io.incidence_tables import from_pandas, to_pandas
from hedgerow.io.label_values import labelled_table, labels_by_position
from hedgerow.io.labels import find_node, node_labels
from hedgerow.io.matrices import from_incidence_matrix, to_incidence_matrix
from hedgerow.io.output import atomic_write
from hedgerow.io.tables import read_table

__all__ = [
    "LossWarning",
    "as_hypergraph",
    "as_table",
    "atomic_write",
    "find_node",
    "from_hypernetx",
    "from_incidence_matrix",
    "from_networkx",
    "from_pandas",
    "from_xgi",
    "labelled_table",
    "labels_by_position",
    "load",
    "node_labels",
    "read",
    "read_table",
    "to_hypernetx",
    "to_incidence_matrix",
    "to_networkx",
    "to_pandas",
    "to_xgi",
    "write",
    "write_csv",
]
