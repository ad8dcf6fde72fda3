"""Labels for unlabelled nodes and rows, with an honest score beside the majority baseline."""

from typing import Any

from hedgerow.prediction.evaluation import Evaluation, evaluate
from hedgerow.prediction.labelling import METHODS, Prediction, predict, predict_labels

__all__ = [
    "METHODS",
    "Evaluation",
    "Prediction",
    "ProfileClassifier",
    "evaluate",
    "predict",
    "predict_labels",
]


def __getattr__(name: str) -> Any:
    if name == "ProfileClassifier":  # Only this needs scikit-learn, which is slow to import.
        from hedgerow.prediction.classifier import ProfileClassifier

        return ProfileClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
