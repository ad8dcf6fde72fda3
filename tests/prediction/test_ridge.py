"""The regression on node features, against the dense kernel."""

import numpy as np
import pandas as pd
from oracles import network

from hedgerow.inputs import as_dataset
from hedgerow.prediction import ridge
from hedgerow.prediction.known import Known


def test_the_regression_is_that_of_the_dense_kernel(monkeypatch):
    monkeypatch.setattr(ridge, "SHARPNESS", 1)
    H, X, truth = network(0.7, 1, 80)
    layers = as_dataset(H, features=pd.DataFrame(X[:70])).layers
    unit = np.eye(80, dtype=np.float32)
    walk = layers.smoothing(0.5, 0.15)
    np.testing.assert_allclose(walk.rmatmat(unit), walk.matmat(unit).T, atol=1e-6)
    np.testing.assert_allclose(walk.matmat(unit).sum(axis=1)[layers.has_company], 1, atol=1e-5)

    rows, places = (x - x.mean(axis=0) for x in (layers.coordinates, layers.embedding))
    squares = np.square(places[:, None] - places).sum(axis=2) / np.square(places).sum(axis=1).mean()
    kernel = rows @ rows.T / np.square(rows).sum(axis=1).mean() + ridge.GAUSSIAN * np.exp(-squares)
    kernel = walk.matmat(
        walk.matmat(layers.copies @ kernel @ layers.copies.T + ridge.SELF * unit).T
    )
    fitted = ridge.Ridge.of(ridge.Likeness.of(layers), walk)
    kernel, targets = kernel / fitted.scale, np.eye(4)[truth[:40]] - 0.25
    scores = kernel[40:, :40] @ np.linalg.solve(
        kernel[:40, :40] + ridge.PENALTY * np.eye(40), targets
    )
    logs = np.log(fitted.shares(Known(np.arange(40), truth[:40], 4), np.arange(40, 80)))
    np.testing.assert_allclose(logs - logs.mean(axis=1, keepdims=True), scores, atol=0.05)


def test_the_regression_needs_few_rounds_and_single_precision(monkeypatch):
    H, X, truth = network(0.7, 1, 600)
    layers = as_dataset(H, features=X).layers
    fitted = ridge.Ridge.of(ridge.Likeness.of(layers), layers.smoothing(0.5, 0.15))
    assert fitted.leading.dtype == np.float32
    known, asked = Known(np.arange(400), truth[:400], 4), np.arange(400, 600)
    settled = fitted.shares(known, asked)
    monkeypatch.setattr(ridge, "ROUNDS", 6)
    np.testing.assert_array_equal(fitted.shares(known, asked), settled)


def test_nodes_that_are_neither_known_nor_asked_about_have_no_say():
    H, X, truth = network(0.7, 1, 200)
    fitted = ridge.Ridge.of(ridge.Likeness.of(as_dataset(H, features=X).layers))
    known, asked = Known(np.arange(30, 90), truth[30:90], 4), np.arange(120, 160)
    of_all = fitted.shares(known, np.arange(200))
    np.testing.assert_allclose(fitted.shares(known, asked), of_all[asked], atol=1e-3)
