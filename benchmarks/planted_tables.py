"""Random tables whose answer is plain. Each family takes a generator, and gives a frame and the
group of each row, or None if there are no groups. Sizes are drawn from wide ranges, so that a rule
that holds only up to some size fails somewhere."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import special_ortho_group


def _size(random, least, most):
    return round(least * (most / least) ** random.random())


def _in_any_units(random, values):
    width = values.shape[1]
    return pd.DataFrame(values * 10 ** random.uniform(-3, 3, width) + 50).add_prefix("x")


def _around_centres(random, sizes, width, deviations):
    centres = random.normal(size=(len(sizes), width))
    centres *= (deviations + 1.5 * np.sqrt(width)) / pdist(centres).min()
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return centres[truth] + random.normal(size=(len(truth), width)), truth


def _independent(random, rows, width):
    normal = random.normal(size=(rows, width))
    kinds = [normal, np.exp(normal), (normal - 0.5).clip(0), np.exp(normal / 2 + 1).round()]
    return np.choose(random.integers(len(kinds), size=width), kinds)


def _said_twice(random, rows):
    town = random.integers(12, size=rows)
    day = pd.Series(
        pd.Timestamp("2021-03-01") + pd.to_timedelta(random.integers(900, size=rows), "D")
    )
    metres = random.normal(size=rows)
    kinds = [
        {"town": [f"town {x}" for x in town], "county": [f"county {x // 4}" for x in town]},
        {f"is_{x}": (town % 4 == x).astype(int) for x in range(4)},
        {"metres": metres, "feet": (3.28 * metres).round(2)},
        {"day": day, "year": day.dt.year, "month": day.dt.month},
    ]
    return kinds[random.integers(len(kinds))]


def blobs(random):
    """2 to 50 groups of any sizes, in 2 to 300 columns, with a few missing cells."""
    shares = random.dirichlet(np.full(_size(random, 2, 50), random.choice([0.5, 10])))
    sizes = 6 + (shares * _size(random, 10, 3000)).astype(int)
    values, truth = _around_centres(random, sizes, _size(random, 2, 300), random.uniform(10, 16))
    if values.shape[1] > 4 and random.random() < 0.3:
        values[random.random(values.shape) < 0.02] = np.nan
    return _in_any_units(random, values), truth


def hidden(random):
    """A few groups in one to three columns, among up to 300 of noise."""
    sizes = random.integers(100, 300, random.integers(2, 4))
    values, truth = _around_centres(random, sizes, random.integers(1, 4), random.uniform(6, 12))
    noise = _independent(random, len(truth), _size(random, 3, 300))
    return _in_any_units(random, np.hstack([values, noise])), truth


def curves(random):
    """Nested rings or parallel waves, on a plane that is turned into 2 to 12 columns."""
    rows, width = _size(random, 700, 3000), _size(random, 2, 12)
    truth, turn = (
        random.integers(random.integers(2, 4), size=rows),
        random.uniform(0, 2 * np.pi, rows),
    )
    rings = (1 + truth)[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    waves = np.c_[turn, np.sin(turn) + 1.4 * truth]
    plane = np.pad(rings if random.random() < 0.5 else waves, ((0, 0), (0, width - 2)))
    values = (plane + random.normal(0, 0.04, plane.shape)) @ special_ortho_group.rvs(
        width, random_state=random
    )
    return _in_any_units(random, values), truth


def counts(random):
    """Groups in counts, each with a column of its own that is high."""
    count, rows = random.integers(2, 5), _size(random, 400, 3000)
    truth = random.integers(count, size=rows)
    rates = random.uniform(0.2, 2) + 18 * np.eye(count, count + random.integers(3))
    return pd.DataFrame(random.poisson(rates[truth])).add_prefix("x"), truth


def long_groups(random):
    """Groups that a shared factor draws out, beside columns that say one thing twice."""
    sizes = random.integers(100, 400, random.integers(2, 6))
    values, truth = _around_centres(random, sizes, _size(random, 4, 30), 14)
    values += random.normal(size=(len(truth), 1)) * random.normal(size=values.shape[1])
    return _in_any_units(random, values).assign(**_said_twice(random, len(truth))), truth


def noise(random):
    """Independent columns of any shape, half of the time beside some that say one thing twice."""
    rows = _size(random, 15, 3000)
    frame = _in_any_units(random, _independent(random, rows, _size(random, 1, 300)))
    return frame.assign(
        **_said_twice(random, rows) if rows > 200 and random.random() < 0.7 else {}
    ), None


FAMILIES = {x.__name__: x for x in (blobs, hidden, curves, counts, long_groups, noise)}


def problems(family, seeds):
    return [FAMILIES[family](np.random.default_rng([seed, *family.encode()])) for seed in seeds]
