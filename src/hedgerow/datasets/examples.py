"""The built-in inputs, by name."""

import pandas as pd

from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.datasets.congruence import congruence_example_1, congruence_example_2
from hedgerow.datasets.shop import customers, orders
from hedgerow.errors import InputError

EXAMPLES = ("breast-cancer", "customers", "orders", "congruence-1", "congruence-2")


def example(name: str, size: int | None = None) -> pd.DataFrame | CongruenceHypergraph:
    """One of `EXAMPLES`. `size` is the number of nodes of a congruence hypergraph."""
    if name not in EXAMPLES:
        raise InputError(f"there is no example {name!r}; the examples are: {', '.join(EXAMPLES)}")
    if table := {"breast-cancer": _breast_cancer, "customers": customers, "orders": orders}.get(
        name
    ):
        if size is not None:
            raise InputError(f"{name} has a fixed size; only the congruence examples vary")
        return table()
    make = congruence_example_1 if name == "congruence-1" else congruence_example_2
    return make() if size is None else make(size)


def _breast_cancer() -> pd.DataFrame:
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer(as_frame=True)
    return data.data.assign(diagnosis=data.target_names[data.target.to_numpy()].tolist())
