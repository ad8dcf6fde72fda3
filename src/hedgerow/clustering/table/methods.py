"""From a table to a `Fit`, by the default method or by the paper's."""

from hedgerow.clustering.fit import Fit, Request
from hedgerow.clustering.sampling import Draw, InMemory, fit_by_sample
from hedgerow.clustering.table.default import fit_default
from hedgerow.clustering.table.paper import check_clusters, fit_paper
from hedgerow.clustering.table.structure import find_structure
from hedgerow.dataset import Dataset
from hedgerow.parallel import serial_libraries


def fit_table(data: Dataset, request: Request) -> Fit:
    """Clusters of the table's points. The paper's method takes them all, the default a sample."""
    if request.method == "spectral":
        return fit_draw(Draw(data, data.sample), request)
    return fit_by_sample(InMemory(data), lambda draw: fit_draw(draw, request))[1]


def fit_draw(draw: Draw, request: Request) -> Fit:
    check_clusters(request.n_clusters, draw.data.points)
    with serial_libraries():
        return (fit_paper if request.method == "spectral" else fit_default)(draw, request)


def is_structured(data: Dataset) -> bool:
    """Whether there is more to a table than columns that each go their own way."""
    if data.reduced is not None:
        return data.reduced.clear > 0
    with serial_libraries():
        return find_structure(data.recipe, data.sample, data).exists
