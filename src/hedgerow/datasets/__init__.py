"""Built-in examples, and the congruence hypergraphs of the metric paper."""

from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.datasets.congruence import (
    congruence_example_1,
    congruence_example_2,
    congruence_hypergraph,
    sign_labels,
)
from hedgerow.datasets.examples import EXAMPLES, example

__all__ = [
    "EXAMPLES",
    "CongruenceHypergraph",
    "congruence_example_1",
    "congruence_example_2",
    "congruence_hypergraph",
    "example",
    "sign_labels",
]
