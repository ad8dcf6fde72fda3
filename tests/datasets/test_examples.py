"""The examples that come with the package."""

from sklearn.datasets import load_breast_cancer

import hedgerow as hr


def test_the_example_is_scikit_learns():
    data, frame = load_breast_cancer(as_frame=True), hr.datasets.example("breast-cancer")
    assert frame.drop(columns="diagnosis").equals(data.data)
    assert frame["diagnosis"].tolist() == data.target_names[data.target].tolist()
