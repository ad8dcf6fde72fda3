"""Model files: what they hold, that old ones open, and that bad ones are refused."""

import io
import json
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import numpy as np
import pandas as pd
import pytest

import hedgerow as hr
from hedgerow.model.clusters import ClusterModel
from hedgerow.model.labels import LabelModel
from hedgerow.model.layout import LAYOUT

STORED = Path(__file__).parent / "stored"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(path, changes):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members(STORED / "cluster-v2.zip") | changes).items():
            archive.writestr(name, data)
    return path


def array(values):
    np.save(stream := io.BytesIO(), values)
    return stream.getvalue()


@pytest.mark.parametrize(
    "name",
    [
        "cluster-v2",
        "cluster-v3",
        "sparse-v2",
        "predict-v2",
        "predict-v3",
        "amounts-v3",
        "skewed-v3",
    ],
)
def test_a_stored_model_gives_the_answers_that_it_gave(name):
    rows = STORED / ("counts.mtx" if name.startswith("sparse") else "rows.csv")
    placed = hr.load_model(STORED / f"{name}.zip").apply(rows).reset_index()
    expected = pd.read_csv(STORED / f"{name}.csv", keep_default_na=False)
    assert list(placed) == list(expected) and np.isfinite(placed["outlier"]).all()
    kept = expected.columns.difference(["outlier", "odd_in"])  # Version 2 had another score.
    pd.testing.assert_frame_equal(placed[kept], expected[kept], check_dtype=False, rtol=1e-4)


def test_a_model_of_version_2_has_probabilities_that_agree_with_its_confidence():
    model, rows = hr.load_model(STORED / "predict-v2.zip"), STORED / "rows.csv"
    chances, placed = model.probabilities(rows), model.apply(rows)
    assert chances.sum(axis=1).to_numpy() == pytest.approx(1)
    assert [chances.loc[x] for x in placed["label"].items()] == placed["confidence"].tolist()


@pytest.mark.parametrize("name", ["roots", "columns", "children", "sizes", "codes", "cuts"])
def test_damaged_trees_are_refused(tmp_path, name):
    held = members(STORED / "predict-v3.zip")
    sound = np.load(io.BytesIO(held[f"forest/{name}.npy"]))
    faults = [sound.astype(np.float64), sound[:0], sound[None]]
    if name != "cuts":
        faults += [sound + 10**6, sound - 10**6]
    if name == "children":  # A descent that would never end.
        faults.append(np.zeros_like(sound))
    for fault in faults:
        with pytest.raises(hr.InputError, match="is damaged"):
            hr.load_model(
                rewritten(tmp_path / "m.zip", held | {f"forest/{name}.npy": array(fault)})
            )


def test_a_model_of_version_2_gets_the_outlier_score_of_today():
    rows = hr.read_table(STORED / "rows.csv").copy()
    column = rows.select_dtypes("number").columns[0]
    rows.loc[0, column] = 1e9
    placed = hr.load_model(STORED / "cluster-v2.zip").apply(rows)
    assert (placed["outlier"].argmax(), placed["odd_in"].iloc[0]) == (0, column)


def test_a_file_is_json_and_arrays_without_ids_or_ignored_columns(tmp_path):
    frame = hr.read_table(STORED / "rows.csv").assign(secret="confidential", pin=987654.0)
    frame.loc[0, ["secret", "pin"]] = "classified", 123456.0
    hr.cluster(hr.as_table(frame, ignore=["secret", "pin"]), 2).save(tmp_path / "model.zip")
    held = members(tmp_path / "model.zip")
    text = json.dumps(json.loads(held.pop("model.json")))
    assert not any(word in text for word in ("secret", "confidential", "pin", "order-"))
    for data in held.values():
        values = np.load(io.BytesIO(data), allow_pickle=False)
        assert values.dtype.kind in "bif" and 987654 not in values


def test_the_layout_has_a_key_for_every_field():
    pending, seen = [ClusterModel, LabelModel], set()
    while pending:
        kind = pending.pop()
        seen.add(kind.__name__)
        assert sorted(LAYOUT[kind.__name__].values()) == sorted(x.name for x in fields(kind))
        for hint in get_type_hints(kind).values():
            pending += [x for x in (hint, *get_args(hint)) if is_dataclass(x)]
    assert seen == set(LAYOUT)


def test_a_newer_version_is_refused(tmp_path):
    document = json.loads(members(STORED / "cluster-v2.zip")["model.json"]) | {"version": 99}
    with pytest.raises(hr.InputError, match=r"model format 99.*upgrade hedgerow"):
        hr.load_model(rewritten(tmp_path / "new.zip", {"model.json": json.dumps(document)}))


@pytest.mark.filterwarnings("ignore:.*in divide")
def test_a_damaged_detector_is_refused(tmp_path):
    rows = hr.read_table(STORED / "rows.csv").assign(fixed=1)
    hr.cluster(rows, 2).save(path := tmp_path / "model.zip")
    held, right = members(path), hr.load_model(path).apply(rows)
    names = [name for name in held if name.startswith(("detector", "constants"))]
    assert names
    for name in names:
        try:
            damaged = rewritten(path, held | {name: array(np.zeros((1, 1, 1, 1)))})
            assert hr.load_model(damaged).apply(rows).equals(right), name
        except hr.InputError as error:
            assert "is damaged" in str(error)


@pytest.mark.filterwarnings("ignore:.*in divide")
def test_damage_gets_one_message(tmp_path):
    whole, paths = (STORED / "cluster-v2.zip").read_bytes(), [STORED / "rows.csv"]
    for at, data in enumerate((whole[:-40], whole[:900] + bytes(60) + whole[960:])):
        paths.append(tmp_path / f"bytes{at}.zip")
        paths[-1].write_bytes(data)
    for at, name in enumerate(members(STORED / "cluster-v2.zip")):
        for kind, data in enumerate((b"[]", array(np.array([{}])), array(np.zeros((1, 1, 1, 1))))):
            paths.append(rewritten(tmp_path / f"{at}-{kind}.zip", {name: data}))
    right = hr.load_model(STORED / "cluster-v2.zip").apply(STORED / "rows.csv")
    for path in paths:
        try:
            # An array that placing never reads can do no harm.
            assert hr.load_model(path).apply(STORED / "rows.csv").equals(right)
        except hr.InputError as error:
            assert "is not a hedgerow model, or is damaged" in str(error)
