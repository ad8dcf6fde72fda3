"""Sparse products against SciPy's."""

import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import hedgerow as hr
from hedgerow.core import products
from hedgerow.core.products import Factored, add_product, product


def drawn(shape, seed, density=0.1, dtype=np.float64):
    return sparse.random_array(shape, density=density, format="csr", dtype=dtype, rng=seed)


@given(oracles.seeds, st.integers(0, 70), st.sampled_from([np.float32, np.float64]))
def test_a_product_of_any_width_is_scipys(seed, width, dtype):
    random, matrix = np.random.default_rng(seed), drawn((40, 25), seed, dtype=dtype)
    vectors, start = random.normal(size=(width, 25)).T, random.normal(size=(40, width))
    assert product(matrix, vectors).dtype == dtype
    found = add_product(start.astype(dtype), matrix, vectors, -2)
    np.testing.assert_allclose(found, start - 2 * matrix @ vectors, atol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("density", [0, 0.001, 0.2])
def test_threads_change_no_bit(monkeypatch, density):
    monkeypatch.setattr(products, "WORK_PER_THREAD", 1)
    matrix, vectors = drawn((300, 50), 0, density), np.random.default_rng(0).random((50, 7))
    with hr.parallel_config(jobs=1):
        alone = product(matrix, vectors)
    with hr.parallel_config(jobs=5):
        np.testing.assert_array_equal(product(matrix, vectors), alone)


@given(oracles.seeds, st.sampled_from([0.01, 0.1, 0.5]))
def test_a_factored_matrix_is_its_product(seed, density):
    left, right, direct = (drawn(x, seed, density) for x in ((30, 12), (12, 30), (30, 30)))
    factored, whole = Factored.of(left, right, direct), (left @ right + direct).toarray()
    np.testing.assert_allclose(factored.times(np.eye(30)), whole, atol=1e-5)
    np.testing.assert_allclose(factored.transposed().times(np.eye(30)), whole.T, atol=1e-5)


def test_arrays_that_do_not_fit_are_refused():
    matrix, vectors = drawn((4, 3), 0), np.ones((3, 2))
    for out in (np.zeros((5, 2)), np.zeros((4, 3)), np.zeros((4, 2), np.float32)):
        with pytest.raises(ValueError):
            add_product(out, matrix, vectors)
