"""The tables that clustering is scored on. Each is a name, features, and reference labellings."""

import numpy as np
import pandas as pd
from common import data_folder
from sklearn import datasets

import hedgerow as hr

ROWS = 1500


def _shared(folder, rows=None):
    for path in sorted((data_folder() / "tables" / folder).glob("*.csv*")):
        frame = hr.read_table(path, text=["label"] * (folder != "shapes"))
        frame = frame.sample(frac=1, random_state=0).reset_index(drop=True)[:rows]
        labels = frame.filter(regex=r"^label(_\d+)?$")
        truths = [pd.factorize(column)[0] for _, column in labels.items()]
        yield path.name.split(".")[0], frame.drop(columns=labels.columns), truths


def shapes():
    return _shared("shapes")


def labelled():
    return _shared("labelled", ROWS)


def assorted():
    return _shared("assorted")


def more():
    return _shared("more")


def paper():
    left_out = {
        "breast_cancer": ["diagnosis"],
        "dermatology": ["Classification"],
        "conversion_predictors": ["group", "Initial_EDSS", "Final_EDSS"],
        "cortex_nuclear": ["class", "Genotype", "Treatment", "Behavior"],
    }
    for name, (label, *leaks) in left_out.items():
        frame = hr.read_table(data_folder() / "tables" / "paper" / f"{name}.csv")
        table = hr.as_table(frame.sample(frac=1, random_state=0), labels=label, ignore=leaks)
        features = table.features.dropna(axis=1, how="all").reset_index(drop=True)
        yield name, features, [pd.factorize(table.labels)[0]]


def errors():
    return ((name, with_errors(frame), truths) for name, frame, truths in labelled())


def with_errors(frame):
    """2% of the numeric cells are off by 10 to 100 standard deviations."""
    random = np.random.default_rng(0)
    numbers = frame.select_dtypes("number").astype(float)
    sizes = random.choice([-1, 1], numbers.shape) * random.uniform(10, 100, numbers.shape)
    wrong = (random.random(numbers.shape) < 0.02) * sizes * numbers.std().to_numpy()
    return pd.concat([numbers + wrong, frame.drop(columns=numbers.columns)], axis=1)


def generated(seed=7):
    """Hard tables: groups that overlap, behind the faults that real columns have."""
    random = np.random.default_rng(seed)

    def blobs(sizes, columns, spread):
        labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
        centres = spread * random.standard_normal((len(sizes), columns))
        return centres[labels] + random.standard_normal((len(labels), columns)), labels

    def table(name, values, labels):
        return name, pd.DataFrame(values), [labels]

    yield table("blobs", *blobs([150] * 6, 12, 1.2))
    yield table("unequal sizes", *blobs([700, 200, 70, 30], 8, 1.8))
    yield table("dozens of classes", *blobs([35] * 40, 16, 1.5))
    yield table("wide", *blobs([40] * 4, 2000, 0.2))
    values, labels = blobs([200] * 4, 5, 2.2)
    yield table("noise columns", np.c_[values, random.standard_normal((800, 30))], labels)
    values, labels = blobs([200] * 4, 10, 1.4)
    yield table("gross errors", with_errors(pd.DataFrame(values)), labels)
    values, labels = blobs([400, 250, 150], 10, 1.2)
    yield table("skewed", np.exp(values), labels)
    values, labels = blobs([200] * 5, 30, 0.9)
    yield table("mostly zero", np.maximum(np.exp(values) - 3, 0), labels)
    values, labels = blobs([250] * 4, 8, 1.5)
    yield table("rounded", (values / 1.5).round(), labels)
    values, labels = blobs([300] * 3, 10, 1.5)
    yield table("heavy tails", values + random.standard_t(2, values.shape), labels)
    values, labels = blobs([250] * 4, 12, 1.3)
    yield table("shared factor", values + 2 * random.standard_normal((1000, 1)), labels)
    values, labels = blobs([200] * 4, 4, 1.2)
    frame = pd.DataFrame(values).mask(random.random(values.shape) < 0.05)
    for column in range(4, 9):
        usual, other = random.integers(5, size=4)[labels], random.integers(5, size=800)
        frame[column] = np.array(list("abcde"))[np.where(random.random(800) < 0.55, usual, other)]
    yield table("mixed types", frame, labels)
    labels = random.integers(5, size=900)
    flags = random.random((900, 25)) < random.beta(0.5, 0.8, (5, 25))[labels]
    yield table("flags", flags, labels)


def drawn(seed=7):
    """Shapes that anyone can tell apart in a picture."""
    random = np.random.default_rng(seed)

    def arc(rows, radius, noise, start=0, turn=2 * np.pi, at=0, even=False):
        angles = start + turn * (np.linspace(0, 1, rows) if even else random.random(rows))
        radii = radius(angles - start) if callable(radius) else radius
        return blob(rows, 0, noise) + radii * np.exp(1j * angles) + at

    def blob(rows, at, spread=1, stretch=1):
        return at + spread * (stretch * random.normal(size=rows) + 1j * random.normal(size=rows))

    def box(rows, at, size):
        return at + size.real * random.random(rows) + 1j * size.imag * random.random(rows)

    def disc(rows, at, radius):
        return at + radius * np.sqrt(random.random(rows)) * np.exp(7j * random.random(rows) * 9)

    def table(name, *parts, noise=()):
        points = np.concatenate([*parts, noise])
        labels = np.repeat([*range(len(parts)), -1], [*map(len, parts), len(noise)])
        return name, pd.DataFrame({"x": points.real, "y": points.imag}), [labels]

    def rim(angle):
        return 2 + angle

    yield table("two spirals", *(arc(400, rim, 0.2, at, 10) for at in (0, np.pi)))
    yield table(
        "three even spirals", *(arc(100, rim, 0.03, at, 7, even=True) for at in (0, 2.1, 4.2))
    )
    for rows, noise in ((200, 0.06), (1000, 0.1)):
        values, labels = datasets.make_moons(rows, noise=noise, random_state=seed)
        yield f"{rows} in crescents", pd.DataFrame(values), [labels]
    yield table("three rings", *(arc(500, radius, 0.12) for radius in (1, 2.2, 3.4)))
    yield table("ring and blob", arc(500, 7, 0.4), blob(300, 0), noise=box(40, -12 - 12j, 24 + 24j))
    yield table("dense by sparse", blob(150, 0, 0.3), blob(150, 7, 2))
    yield table("bars", *(blob(300, 5.5j * at, 0.8, 12) for at in range(4)))
    yield table(
        "boxes in noise",
        *(box(900, 5 * at, 4 + 9j) for at in range(4)),
        noise=box(350, -2 - 2j, 24 + 13j),
    )
    yield table("touching discs", disc(400, 0, 1), disc(400, 2.02, 1), disc(150, 1 + 1.7j, 0.6))
    yield table("cup and ball", arc(250, 3.2, 0.45, np.pi, np.pi), blob(150, 0.3j, 0.8))
    yield table(
        "face",
        arc(400, 8, 0.15),
        arc(200, 5, 0.15, 3.7, 2),
        blob(100, -3 + 3j, 0.5),
        blob(100, 3 + 3j, 0.5),
    )
    yield table("overlapping pair", blob(400, 0), blob(400, 3.5))
    yield table("three small", blob(40, 0), blob(40, 6), blob(40, 3 + 5j))
    yield table("near grid", *(blob(120, 4.5 * (at % 6) + 4.5j * (at // 6)) for at in range(30)))
    yield table(
        "uneven blobs",
        *(
            blob(int(rows), at, spread)
            for rows, at, spread in ((1000, 0, 2), (200, 9, 1), (60, 8j, 0.6), (300, -9 - 3j, 1.2))
        ),
    )
    angles = 2 * np.pi * random.random(1000)
    labels, (cos, sin) = np.arange(1000) % 2, (np.cos(angles), np.sin(angles))
    links = np.c_[cos + labels, sin * labels, sin * (1 - labels)]
    yield "linked rings", pd.DataFrame(links + random.normal(0, 0.07, (1000, 3))), [labels]
