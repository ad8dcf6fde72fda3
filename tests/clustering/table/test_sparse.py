"""Sparse tables: by shares, never by totals or shared zeros, and never held densely."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import hedgerow as hr
from hedgerow import dataset
from hedgerow.columns.matrix import Matrix
from hedgerow.construction.features.sparse_axes import Residuals, leading_axes


def counts(topics, rows=600, width=1500, seed=0):
    """Rows of each topic are short or fifty times as long."""
    random = np.random.default_rng(seed)
    truth = random.integers(topics, size=rows)
    rates = np.exp(1.5 * random.normal(size=width) + random.normal(size=(topics, width)))
    totals = random.choice([30, 1500], rows)[:, None]
    drawn = random.poisson((rates / rates.sum(axis=1, keepdims=True))[truth] * totals)
    return sparse.csr_array(drawn), truth


def agreement(one, other):
    return hr.cluster_scores(one, other).adjusted_rand


@pytest.mark.parametrize("topics", [2, 5])
def test_topics_are_found_whatever_the_totals(topics):
    X, truth = counts(topics)
    for result in (hr.cluster(X), hr.cluster(X, topics), hr.cluster(X, topics, "spectral")):
        assert agreement(truth, result.labels) > 0.95


def test_totals_alone_are_no_structure():
    assert not hr.cluster(counts(1)[0]).trust.structured


def test_a_gradient_has_no_gap():
    random = np.random.default_rng(0)
    ends, mix = np.exp(random.normal(size=(2, 800))), random.beta(3, 3, size=(900, 1))
    trust = hr.cluster(
        sparse.csr_array(random.poisson((mix * ends[0] + (1 - mix) * ends[1]) / 8))
    ).trust
    assert trust.structured and not trust.separated and trust.gap_groups == 1


def test_one_result_for_any_order_container_or_stored_zero():
    X, _ = counts(3, 200, 900)
    expected = hr.cluster(X).to_frame().to_numpy()
    rows, columns = (np.random.default_rng(0).permutation(size) for size in X.shape)
    assert np.array_equal(hr.cluster(X[rows][:, columns]).to_frame(), expected[rows])
    stored = sparse.coo_array(X.toarray() + 1.0)
    stored.data -= 1
    with hr.parallel_config(jobs=1):
        for same in (stored, X.toarray(), pd.DataFrame.sparse.from_spmatrix(X)):
            assert np.array_equal(hr.cluster(same).to_frame(), expected)


def test_every_task_on_a_table_too_large_to_write_out(tmp_path):
    X, truth = counts(3, 400)
    X = sparse.csr_array((X.data, X.indices * 3000, X.indptr), (400, 5_000_000))
    result = hr.cluster(sparse.vstack([X, X[:1] * 0]), 3)
    assert agreement(truth, result.labels[:-1]) > 0.95 and result.labels[-1] == -1
    traits = hr.describe_clusters(X, np.array(list("abc"))[truth], top=1)
    for trait, topic in zip(traits.itertuples(), range(3), strict=True):
        share = (X[truth == topic][:, [trait.column]] != 0).mean()
        assert trait.inside == pytest.approx(share) and share > trait.outside
    assert (truth[hr.similar_rows(X, 0).index] == truth[0]).all()
    assert hr.nearest_neighbors(X, 3)[0].shape == (400, 3)
    prediction = hr.predict(X, dict(enumerate(truth[:60])))
    assert (prediction.labels["label"] == truth[60:]).mean() > 0.95
    for fitted, answers in ((result, result.labels), (prediction, truth)):
        fitted.save(tmp_path / "model.zip")
        model = hr.load_model(tmp_path / "model.zip")
        assert (model.predict(X) == answers[:400]).mean() > 0.95
        assert model.apply(X[[5]] * 1.0).iloc[0].tolist() == model.apply(X).iloc[5].tolist()


def test_new_rows_are_matched_by_name():
    X, truth = counts(3, 300, 900)
    frame = pd.DataFrame(X.toarray()).add_prefix("w")
    result = hr.cluster(frame[:200], 3)
    new = frame[200:].iloc[:, :50:-1].assign(unseen=7)
    assert agreement(truth, [*result.labels, *result.predict(new)]) > 0.9
    with pytest.raises(hr.InputError, match=r"lacks most|none of"):
        result.predict(new.add_prefix("other"))


def test_the_axes_are_those_of_a_dense_decomposition():
    rows = Matrix.of(counts(4, 200, 300)[0]).values
    rows = sparse.csr_array(rows / np.sqrt(rows.power(2).sum(axis=1))[:, None], dtype=np.float32)
    residuals = Residuals.of(rows, rows.sum(axis=1).astype(float))
    dense = residuals.rows.toarray() - np.outer(residuals.multiples, residuals.average)
    _, values, vectors = np.linalg.svd(dense, full_matrices=False)
    axes, variances = leading_axes(residuals, 3)
    np.testing.assert_allclose(variances, values[:3] ** 2 / 200, rtol=1e-3)
    np.testing.assert_allclose(abs(vectors[:3] @ axes), np.eye(3), atol=0.01)


@given(st.integers(0, 999), st.sampled_from(["rank", "minmax", "none"]), st.sampled_from([0, 0.5]))
def test_the_papers_distances_are_those_of_the_dense_table(seed, scaling, i):
    random = np.random.default_rng(seed)
    dense = random.integers(-2 * (seed % 2), 5, (14, 110)) / 4 * (random.random((14, 110)) < 0.2)
    dense[:, 0], dense[:, 1], dense[3] = 2, random.random(14), dense[4]
    X, options = sparse.csr_array(dense), {"scaling": scaling, "i": i}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dataset, "DENSE_CELLS", 0)
        assert np.array_equal(
            hr.set_pair_distances(X, **options), hr.set_pair_distances(dense, **options)
        )
        assert hr.set_pair_breakdown(X, 0, 1, **options) == hr.set_pair_breakdown(
            dense, 0, 1, **options
        )
        for distance in ("set_pair", "euclidean", "cosine"):
            found, expected = (
                hr.nearest_neighbors(x, 4, distance, **options)[1] for x in (X, dense)
            )
            np.testing.assert_allclose(found, expected, atol=1e-6)
