"""Labels for unlabelled nodes and rows, with an honest score beside the majority baseline."""

from hedgerow.prediction.evaluation import Evaluation, evaluate
from hedgerow.prediction.labelling import METHODS, Prediction, predict, predict_labels

__all__ = ["METHODS", "Evaluation", "Prediction", "evaluate", "predict", "predict_labels"]
