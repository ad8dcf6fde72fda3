"""The quality of default clustering, beside the usual tools. Rows are shuffled first."""

import warnings

import numpy as np
import pandas as pd
from common import data_folder, run, show
from sklearn import cluster, datasets
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture

import hedgerow as hr


def real_tables():
    for path in sorted((data_folder() / "tables" / "labelled").glob("*.csv")):
        frame = hr.read_table(path).sample(frac=1, random_state=0).reset_index(drop=True)
        yield path.stem, frame.drop(columns="label"), frame["label"].to_numpy()


def paper_tables():
    """None of these had a part in choosing the default method."""
    left_out = {
        "breast_cancer": ["diagnosis"],
        "dermatology": ["Classification"],
        "conversion_predictors": ["group", "Initial_EDSS", "Final_EDSS"],
        "cortex_nuclear": ["class", "Genotype", "Treatment", "Behavior"],
    }
    for name, (label, *leaks) in left_out.items():
        frame = hr.read_table(data_folder() / "tables" / "paper" / f"{name}.csv")
        table = hr.as_table(frame.sample(frac=1, random_state=0), labels=label, ignore=leaks)
        yield name, table.features.dropna(axis=1, how="all"), table.labels.to_numpy()


def generated_tables(seed=7):
    random = np.random.default_rng(seed)

    def blobs(sizes, columns, spread):
        labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
        centres = spread * random.standard_normal((len(sizes), columns))
        return pd.DataFrame(
            centres[labels] + random.standard_normal((len(labels), columns))
        ), labels

    yield "blobs", *blobs([150] * 6, 12, 1.2)
    rings, labels = datasets.make_circles(800, noise=0.05, factor=0.5, random_state=seed)
    yield "rings", pd.DataFrame(rings), labels
    yield "unequal sizes", *blobs([700, 200, 70, 30], 8, 1.8)
    frame, labels = blobs([200] * 4, 5, 2.2)
    yield "noise columns", pd.DataFrame(np.c_[frame, random.standard_normal((800, 30))]), labels
    frame, labels = blobs([200] * 4, 10, 1.4)
    yield "outliers", with_errors(frame), labels
    frame, labels = blobs([200] * 4, 4, 1.2)
    frame = frame.mask(random.random(frame.shape) < 0.05)
    for column in range(4, 9):
        usual, other = random.integers(5, size=4)[labels], random.integers(5, size=800)
        frame[column] = np.array(list("abcde"))[np.where(random.random(800) < 0.55, usual, other)]
    yield "mixed types", frame, labels


def with_errors(frame):
    """2% of the numeric cells are off by 10 to 100 standard deviations."""
    random = np.random.default_rng(0)
    numbers = frame.select_dtypes("number").astype(float)
    sizes = random.choice([-1, 1], numbers.shape) * random.uniform(10, 100, numbers.shape)
    errors = (random.random(numbers.shape) < 0.02) * sizes * numbers.std().to_numpy()
    return pd.concat([numbers + errors, frame.drop(columns=numbers.columns)], axis=1)


def encoded(frame):
    """What the peers need: one-hot columns and no gaps. Standardised, and as ranks."""
    numbers = pd.get_dummies(frame).astype(float)
    numbers = numbers.fillna(numbers.mean())
    standard = (numbers - numbers.mean()) / numbers.std().replace(0, 1)
    return standard.to_numpy(), numbers.rank().to_numpy()


def kmeans(rows, count):
    return cluster.KMeans(count, n_init=10, random_state=0).fit_predict(rows)


def with_count(frame, count):
    standard, ranks = encoded(frame)
    covariance = "full" if standard.shape[1] <= 200 else "diag"
    graph = cluster.SpectralClustering(count, affinity="nearest_neighbors", random_state=0)
    mixture = GaussianMixture(count, covariance_type=covariance, random_state=0)
    return {
        "auto": hr.cluster(frame, count).labels,
        "spectral": hr.cluster(frame, count, "spectral").labels,
        "k-means": kmeans(standard, count),
        "Ward": cluster.AgglomerativeClustering(count).fit_predict(standard),
        "Gaussian mixture": mixture.fit_predict(standard),
        "SpectralClustering": graph.fit_predict(standard),
        "k-means on ranks": kmeans(ranks, count),
    }


def without_count(frame, _):
    standard, _ = encoded(frame)
    options = (kmeans(standard, count) for count in range(2, 16))

    def silhouette(labels):
        return silhouette_score(standard, labels, sample_size=3000, random_state=0)

    return {
        "auto": hr.cluster(frame).labels,
        "k-means by silhouette": max(options, key=silhouette),
        "HDBSCAN": cluster.HDBSCAN(copy=True).fit_predict(standard),
    }


def compare(title, tables, methods):
    scores = {
        name: {
            method: adjusted_rand_score(truth, found)
            for method, found in methods(frame, len(set(truth))).items()
        }
        for name, frame, truth in tables
    }
    frame = pd.DataFrame(scores).T
    frame.loc["**mean**"] = frame.mean()
    show(f"{title}: adjusted Rand index", ["", *frame.columns], frame.itertuples())


def given():
    compare("Real tables, count given", real_tables(), with_count)


def errors():
    tables = ((name, with_errors(frame), truth) for name, frame, truth in real_tables())
    compare("Gross errors in 2% of cells", tables, with_count)


def chosen():
    compare("Real tables, no count given", real_tables(), without_count)


def others():
    compare("The paper's tables", paper_tables(), with_count)
    compare("Generated tables", generated_tables(), with_count)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    run(given, errors, chosen, others)
