"""Connected components, and which of them are too small to be clusters."""

from dataclasses import dataclass

import numpy as np

from hedgerow.core.laplacian import Laplacian

USUAL_COUNT = 5  # Stands in for the number of clusters while that is unknown.


@dataclass(frozen=True, eq=False)
class Components:
    """Components, largest first.

    Attributes:
        of_node: Each node's component, or -1 if it is isolated.
        sizes: The size of each component.
        main: How many can hold clusters. The others are fragments.
    """

    of_node: np.ndarray
    sizes: np.ndarray
    main: int

    def main_nodes(self) -> list[np.ndarray]:
        """The nodes of each main component, ascending."""
        order = np.argsort(self.of_node, kind="stable")
        cuts = np.searchsorted(self.of_node[order], np.arange(self.main + 1))
        return np.split(order, cuts)[1:-1]

    @property
    def notes(self) -> tuple[str, ...]:
        if len(self.sizes) < 2:
            return ()
        sizes = ", ".join(f"{size:,}" for size in self.sizes[:12])
        rest = f" and {len(self.sizes) - 12:,} no larger" if len(self.sizes) > 12 else ""
        return (f"The hypergraph has {len(self.sizes):,} components, of sizes {sizes}{rest}.",)


def find_components(laplacian: Laplacian, counts: np.ndarray, clusters: int | None) -> Components:
    """A fragment is tiny beside both the whole, and a cluster cut from the largest component."""
    roots = laplacian.components()
    masses = np.bincount(roots[roots >= 0], counts[roots >= 0], len(roots))
    order = np.argsort(-masses, kind="stable")[: np.count_nonzero(masses)]
    numbers = np.full(len(roots) + 1, -1)
    numbers[order] = np.arange(len(order))
    sizes = masses[order].astype(np.int64)
    # Components that fit the count asked for are likely to be what was meant.
    share = 0.05 if clusters is not None and len(sizes) <= clusters else 0.25
    least = min(share * sizes.max(initial=0) / (clusters or USUAL_COUNT), 0.02 * sizes.sum())
    main = int(np.count_nonzero(sizes >= least))
    # Copies of a few rows can outweigh everything else, and still not make up the count.
    capacity = np.cumsum(np.bincount(numbers[roots][roots >= 0]))
    main = max(main, min(len(sizes), int(np.searchsorted(capacity, clusters or 1)) + 1))
    return Components(numbers[roots], sizes, main)
