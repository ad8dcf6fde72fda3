"""`hedgerow outliers`, and the options of `cluster` that give sizes and memberships."""

from pathlib import Path

import numpy as np
import oracles
import pandas as pd
import pytest

import hedgerow as hr


def test_the_table_comes_back_with_reasons_and_its_text_stays_text(run):
    frame = pd.DataFrame({"=pay": np.random.default_rng(0).normal(52_000, 4000, 90).round()})
    frame["plan"], frame["id"] = ["=basic", "premium"] * 45, [f"{x:03}" for x in range(90)]
    frame.loc[7, "=pay"], frame.loc[8, "plan"] = 52, "=basci"
    frame.to_csv("pay.csv", index=False)
    done = run("outliers pay.csv --id id --append")
    assert list(done.frame)[3:] == ["score", "odd", "odd_in", "expected", "reason"]
    odd = done.frame[done.frame["odd"]]
    assert odd["odd_in"].tolist() == ["'=pay", "plan"] and odd["expected"][8] == "'=basic"
    assert "Odd: 2 of 90 rows." in done.err and "row 007 (score" in done.err and ",007," in done.out


def test_a_hypergraph_has_a_reason_for_each_node(run):
    done = run("outliers groups.txt --as edges")
    assert done.frame["reason"].str.contains("in its own cluster").sum() == 6
    assert "Odd: 0 of 6 nodes." in done.err
    assert "takes a table" in run("outliers groups.txt --as edges --append").err


@pytest.fixture
def blobs(run):
    frame = pd.DataFrame(oracles.blobs(0, 90, 2, 3, spread=3)[0], columns=["a", "b"])
    Path("data").mkdir()
    frame.to_parquet("data/0.parquet")
    frame.to_parquet("whole.parquet")
    return frame


def test_memberships_are_the_same_from_a_file_a_folder_and_a_model(run, blobs):
    wanted = hr.cluster(blobs, 3).memberships.round(3).add_prefix("in_").to_dict("list")
    run("cluster whole.parquet --clusters 3 --save plain.zip")
    for line in (
        "cluster whole.parquet --clusters 3 --memberships --save model.zip",
        "cluster data --clusters 3 --memberships",
        "apply model.zip whole.parquet",
        "apply plain.zip data --memberships",
    ):
        assert run(line).frame.iloc[:, 2:].to_dict("list") == wanted
    assert list(run("apply plain.zip data").frame) == ["node", "cluster"]
    run("predict table.csv --labels kind --save labels.zip")
    assert "takes a model of clusters" in run("apply labels.zip table.csv --memberships").err


@pytest.mark.parametrize("source", ["whole.parquet", "data"])
def test_the_least_size_reaches_the_method(run, blobs, source):
    assert "the least size of a cluster" in run(f"cluster {source} --min-size 0").err
    assert run(f"cluster {source} --min-size 20").frame["cluster"].value_counts().min() >= 20
