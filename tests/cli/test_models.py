"""--save, apply and --append."""

from pathlib import Path

import pandas as pd
import pytest


@pytest.mark.parametrize("fit", ["cluster --levels --outliers", "predict"])
def test_apply_repeats_the_fit_on_columns_in_any_order(run, fit):
    table = pd.read_csv("table.csv", dtype=str, keep_default_na=False)
    table.loc[::4, "kind"] = ""
    table.to_csv("fit.csv", index=False)
    first = run(f"{fit} fit.csv --labels kind --ignore junk --save model.zip").frame
    table[["c", "id", "b", "a"]].to_csv("new.csv", index=False, sep=";")
    again = run("apply model.zip new.csv").frame.set_index("node").loc[first["node"]]
    assert again.reset_index().equals(first)


def test_apply_names_what_moved_and_what_is_missing(run):
    run("cluster table.csv --ignore junk,kind --save model.zip")
    table = pd.read_csv("table.csv")
    table.assign(b=table["b"] * 100).to_csv("moved.csv", index=False)
    assert run("apply model.zip moved.csv").err.count("has moved") == 1
    assert "Column 'b' has moved" in run("apply model.zip moved.csv").err
    table.to_csv("commas.csv", index=False, sep=";", decimal=",")
    assert "give --decimal" in run("apply model.zip commas.csv").err
    assert run("apply model.zip commas.csv --decimal ,").out == run("apply model.zip table.csv").out
    table.drop(columns="a").to_csv("short.csv", index=False)
    failed = run("apply model.zip short.csv")
    assert failed.code == 2 and "'a'" in failed.err and not failed.out


@pytest.mark.parametrize(
    ("command", "added"),
    [
        ("cluster", "cluster"),
        ("predict --labels kind", "label"),
        ("roles", "class"),
        ("apply model.zip", "cluster"),
    ],
)
def test_append_keeps_cells_as_typed(run, command, added):
    rows = [
        f"{at:03};{at % 2 * 50 + at % 7},50;1e{at % 3};{'ab'[at % 2] * (at % 5 > 0)};NA"
        for at in range(40, 0, -1)
    ]
    Path("own.csv").write_text("\n".join(["id;price;dose;kind;note", *rows]) + "\n")
    run("cluster own.csv --save model.zip")
    done = run(f"{command} own.csv --append")
    head, *lines = done.out.splitlines()
    assert head.split(";")[:6] == ["id", "price", "dose", "kind", "note", added]
    assert [";".join(line.split(";")[:5]) for line in lines] == rows


def test_a_hypergraph_has_no_model(run):
    failed = run("cluster groups.txt --save model.zip")
    assert "--save takes a table" in failed.err and not Path("model.zip").exists()
