"""Opening a saved model."""

from hedgerow.io.files import PathLike
from hedgerow.model.archive import read_archive
from hedgerow.model.base import Model
from hedgerow.model.clusters import ClusterModel
from hedgerow.model.labels import LabelModel


def load_model(path: PathLike) -> Model:
    """The model that `save` or `--save` wrote. Opening it runs no code of the file's."""
    return read_archive(path, {kind.task: kind for kind in (ClusterModel, LabelModel)})
