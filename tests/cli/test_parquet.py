"""A Parquet folder gives what its writer reads back, and `--append` returns that unchanged."""

import io
import os
import tempfile
from datetime import date, datetime, timedelta
from pathlib import Path

import dask.dataframe as dd
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import hedgerow as hr
from hedgerow.io.tables import parquet
from hedgerow.io.tables.formats import read_grid
from hedgerow.io.tables.options import Options

ROWS = 24
POINTS = pd.DataFrame({"x": np.arange(ROWS) % 2 * 9 + np.arange(ROWS) / 50})
COLUMNS = {
    "small": lambda n: n.astype(np.int8),
    "single": lambda n: (n / 7).astype(np.float32),
    "big": lambda n: pd.array([2**60 + int(x) if x % 3 else None for x in n], "Int64"),
    "flag": lambda n: n % 2 == 0,
    "text": lambda n: [f"é {x}" if x % 5 else None for x in n],
    "when": lambda n: pd.to_datetime(n * 3601, unit="s").as_unit("us"),
    "zoned": lambda n: pd.to_datetime(n, unit="D", utc=True).as_unit("us"),
    "grade": lambda n: pd.Categorical.from_codes(n % 3, ["low", "mid", "high"], ordered=True),
}
KEYS = {
    "month": lambda n: n % 3 * 5 + 2,
    "town": lambda n: np.array(["Köln", "New York", "a=b"])[n % 3],
    "day": lambda n: [date(2024, 1, 1 + x % 2) for x in n],
}
INDEXES = {
    "default": pd.RangeIndex(ROWS),
    "spaced": pd.RangeIndex(100, 100 + 2 * ROWS, 2, name="nr"),
    "filtered": pd.Index([*range(ROWS - 2), 50, 70]),
    "named": pd.Index([f"c{at:02}" for at in range(ROWS)], name="who"),
}


def by_pandas(frame, folder, keys):
    if keys:
        return frame.to_parquet(folder, partition_cols=keys, index=frame.index.name is not None)
    Path(folder).mkdir()
    frame.to_parquet(f"{folder}/all.parquet", row_group_size=10)


def by_dask(frame, folder, keys):
    dd.from_pandas(frame, 3).to_parquet(folder, partition_on=keys or None)


def by_polars(frame, folder, keys):
    if keys:
        return pl.from_pandas(frame).write_parquet(folder, partition_by=keys)
    pl.from_pandas(frame).write_parquet(f"{folder}/all.parquet", mkdir=True)


def by_duckdb(frame, folder, keys):
    table = pa.Table.from_pandas(frame, preserve_index=False)  # noqa: F841
    how = f"partition_by ({', '.join(keys)})" if keys else "per_thread_output"
    duckdb.sql(f"copy (from \"table\") to '{folder}' (format parquet, {how})")


def in_duckdb(folder):
    return duckdb.sql(f"from '{folder}/**/*.parquet'")


def nullable(table):
    """As a frame in which integers beside a null are not rounded."""
    if "grade" in table.column_names and pa.types.is_dictionary(table["grade"].type):
        signed = pa.dictionary(pa.int32(), pa.string(), True)  # For the oldest pyarrow.
        table = table.drop("grade").append_column("grade", table["grade"].cast(signed))
    frame = table.to_pandas(date_as_object=False)
    gapped = [x for x in table.column_names if table[x].type == "int64" and table[x].null_count]
    return frame.assign(**{x: pd.array(table[x].to_pylist(), "Int64") for x in gapped})


LIBRARIES = {
    "pandas": (by_pandas, pd.read_parquet),
    "dask": (by_dask, lambda x: dd.read_parquet(x).compute(scheduler="sync")),
    "polars": (by_polars, lambda x: nullable(pl.read_parquet(x).to_arrow())),
    "duckdb": (by_duckdb, lambda x: nullable(in_duckdb(x).to_arrow_table())),
}


def plain(frame):
    """The ids, and each column's values and kind of type, whatever the width or the layout."""

    def kind(column):
        is_text = pd.api.types.infer_dtype(column) == "string"
        return "text" if is_text else column.dtype.name.lower().partition("[")[0]

    cells = frame.astype(object).where(frame.notna(), None).to_dict("list")
    return frame.index.name, frame.index.tolist(), cells, {x: kind(frame[x]) for x in frame}


@pytest.fixture
def model(run):
    hr.cluster(POINTS, 2).save("model.zip")


@pytest.mark.parametrize("library", LIBRARIES)
@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(
    columns=st.lists(st.sampled_from(list(COLUMNS)), unique=True, min_size=3),
    keys=st.lists(st.sampled_from(list(KEYS)), unique=True, max_size=2),
    index=st.sampled_from(list(INDEXES)),
    order=st.permutations(range(ROWS)),
    piece=st.sampled_from([40, 2**20]),
)
def test_a_folder_is_what_its_writer_reads_back(
    run, model, monkeypatch, library, columns, keys, index, order, piece
):
    monkeypatch.setattr(parquet, "PIECE_CELLS", piece)
    write, read = LIBRARIES[library]
    cells = {name: (COLUMNS | KEYS)[name](np.array(order)) for name in (*columns, *keys)}
    home = tempfile.mkdtemp(dir=".")
    write(POINTS.assign(**cells).set_axis(INDEXES[index]), f"{home}/in", keys)
    expected = read(f"{home}/in")
    assert plain(read_grid(f"{home}/in", Options()).frame) == plain(expected)
    assert run(f"apply model.zip {home}/in").frame["node"].tolist() == list(
        map(str, expected.index)
    )
    assert run(f"apply model.zip {home}/in --append -o {home}/out/").code == 0
    found = read(f"{home}/out")
    assert found.pop("cluster").eq(hr.load_model("model.zip").predict(expected)).all()
    if "month" in keys:  # Parquet has no categories of numbers.
        expected["month"] = expected["month"].astype(found["month"].dtype)
    assert plain(found) == plain(expected)


def saved(table, name, **options):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table if isinstance(table, pa.Table) else pa.table(table), name, **options)


@pytest.mark.parametrize(
    ("log", "name"),
    [
        ("_delta_log/00000000000000000000.json", "Delta Lake"),
        ("metadata/v1.metadata.json", "Iceberg"),
        ("metadata/00001-9f3a.gz.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ],
)
@pytest.mark.parametrize("folder", ["lake", "lake/sales", "lake/sales/data"])
def test_a_folder_with_a_log_is_refused_by_name(run, model, log, name, folder):
    saved(POINTS, "lake/sales/data/0.parquet")
    Path("lake/sales", log).parent.mkdir()
    Path("lake/sales", log).write_text("{}")
    for command in ("cluster", "roles", "apply model.zip"):
        result = run(f"{command} {folder}")
        assert result.code == 2 and name in result.err


def test_every_part_is_read_once(run):
    names = ["000000_0", "2024/01/a.parquet", "2024/02/a.parquet", "2025/b"]
    for at, name in enumerate(names):
        saved(POINTS[6 * at : 6 * at + 6].reset_index(drop=True), f"data/{name}")
    for name in ("_temporary/0/a.parquet", "2024/_temporary/a.parquet", ".a.parquet", "_metadata"):
        saved(POINTS, f"data/{name}")
    Path("data/_SUCCESS").touch()
    Path("data/README").write_text("PAR1 is a gene")
    assert_frame_equal(hr.read_table("data"), POINTS)
    result = run("cluster data --append")
    assert result.frame["x"].tolist() == pytest.approx(POINTS["x"].tolist())
    assert "Skipped what is not Parquet: README." in result.err
    assert "in the folder being read" in run("cluster data -o data/2024/01/out.csv").err
    Path("data/2025/b").write_bytes(Path("data/2025/b").read_bytes()[:-9])
    assert "data/2025/b is a damaged or cut-off Parquet file" in run("cluster data").err


def test_a_key_may_start_with_an_underscore_or_be_missing(run):
    saved({"x": [1.5]}, "data/_year=2024/a.parquet")
    saved({"x": [2.5]}, "data/_year=__HIVE_DEFAULT_PARTITION__/a.parquet")
    assert hr.read_table("data")["_year"].tolist() == [2024, pd.NA]


def test_a_folder_of_incidences_is_a_hypergraph_as_its_file_is(run):
    saved({"edge": list("aabbcc"), "node": list("uvvwwz")}, "data/0.parquet")
    for command in ("cluster", "roles"):
        assert run(f"{command} data").frame["node"].tolist() == list("uvwz")


@pytest.mark.parametrize(
    "other",
    [pa.large_string(), pa.string_view(), pa.binary(), pa.dictionary(pa.int8(), pa.string())],
)
def test_text_may_be_stored_in_two_ways(run, model, other):
    saved({"x": [0.0], "town": pa.array(["Oslo"]).cast(other)}, "data/0.parquet")
    saved({"x": [9.0], "town": ["Rome"]}, "data/1.parquet")
    assert hr.read_table("data")["town"].tolist() == ["Oslo", "Rome"]
    assert run("apply model.zip data --append -o out/").code == 0
    assert pd.read_parquet("out")["town"].tolist() == ["Oslo", "Rome"]
    saved({"x": [9.0], "town": [7]}, "data/2.parquet")
    assert "differ in the type of column 'town'" in run("apply model.zip data").err


@pytest.mark.parametrize("name", [None, "nr"])
def test_a_range_that_does_not_fit_gives_no_ids(run, model, name):
    frame = POINTS.set_axis(pd.RangeIndex(100, 100 + ROWS, name=name))
    frame.assign(half=[0, 1] * 12).to_parquet("data", partition_cols=["half"])
    saved(pa.Table.from_pandas(frame)[5:], "cut.parquet")
    for path, rows in (("data", ROWS), ("cut.parquet", ROWS - 5)):
        assert hr.read_table(path).index.tolist() == list(range(rows))
        assert run(f"apply model.zip {path}").frame["node"].tolist() == list(map(str, range(rows)))


def test_files_may_list_different_categories(run):
    for at, levels in enumerate((["low", "mid"], ["low", "mid", "high"])):
        saved(pd.DataFrame({"grade": pd.Categorical(levels, levels, True)}), f"data/{at}.parquet")
    grades = hr.read_table("data")["grade"]
    assert grades.cat.ordered and grades.cat.codes.tolist() == [0, 1, 0, 1, 2]


def test_ids_of_two_levels_can_be_written(run, model):
    POINTS.set_axis(pd.MultiIndex.from_product([range(12), ["a", "b"]])).to_parquet("new.parquet")
    assert run("apply model.zip new.parquet -o out/").code == 0
    assert pd.read_parquet("out")["node"][1] == "(0, 'b')"


def test_ids_that_start_by_counting_are_appended_in_every_piece(run, model, monkeypatch):
    POINTS.set_axis(INDEXES["filtered"]).to_parquet("new.parquet")
    monkeypatch.setattr(parquet, "PIECE_CELLS", 10)
    found = run("apply model.zip new.parquet --append").frame
    assert found["index"].tolist() == INDEXES["filtered"].tolist()


@pytest.mark.parametrize("path", ["data", "data/part-0.parquet", "data/part-0"])
def test_the_last_day_in_sparks_int96(run, model, path):
    ends = [datetime(9999, 12, 31), datetime(1, 1, 1), datetime(2024, 1, 31, 1, 2, 3, 4)] * 8
    name = "data/part-0" if path == "data" else path
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    saved({"x": POINTS["x"], "until": pa.array(ends, pa.timestamp("us"))}, name, **options)
    assert hr.read_table(path)["until"][0] == (date(9999, 12, 31) - date(1970, 1, 1)).days
    assert run(f"apply model.zip {path} --append").frame["until"][0].startswith("9999-12-31")
    assert run(f"apply model.zip {path} --append -o out/").code == 0
    assert pq.read_table("out")["until"].to_pylist() == ends


@pytest.mark.parametrize("command", ["apply model.zip data", "apply model.zip data/0.parquet"])
def test_uuids_json_and_intervals_are_returned_as_stored(run, model, command):
    Path("data").mkdir()
    duckdb.sql(
        """copy (select md5(n::text)::uuid as id, n % 2 * 9.5 as x, '{"a": 1}'::json as doc,
        case when n != 1 then to_months(n::int) + interval '2 days 3 seconds' end as wait,
        nullif(n, 1) as visits, {'a': n} as record, [id] as ids
        from range(24) t(n)) to 'data/0.parquet'"""
    )
    stored = in_duckdb("data")
    ids = [str(row[0]) for row in stored.fetchall()]
    assert hr.io.load("data").nodes.tolist() == hr.io.load("data/0.parquet").nodes.tolist() == ids
    result = run(f"{command} --append")
    found = pd.read_csv(io.StringIO(result.out), dtype=str).iloc[2]
    assert found[["id", "doc", "visits", "record"]].tolist() == [
        ids[2],
        '{"a": 1}',
        "2",
        '{"a": 2}',
    ]
    assert pd.Timedelta(found["wait"]) == timedelta(days=62, seconds=3)
    assert run(f"{command} --append -o out/").code == 0
    returned = in_duckdb("out").select("* exclude (cluster)")
    assert returned.types == stored.types
    as_text = "columns(*)::text"
    assert returned.select(as_text).fetchall() == stored.select(as_text).fetchall()


@pytest.mark.parametrize("name", ["../private", "../private/", "./", "."])
def test_an_empty_folder_stays_the_same_folder(run, model, monkeypatch, name):
    saved(POINTS, "data/0.parquet")
    saved({"y": [1.0]}, "bad/0.parquet")
    Path("private").mkdir(0o700)
    monkeypatch.chdir("private")
    before = os.stat(".")
    assert run(f"apply ../model.zip ../bad -o {name}").code == 2 and not os.listdir()
    assert run(f"apply ../model.zip ../data -o {name}").code == 0
    after = os.stat("../private")
    assert (after.st_ino, after.st_mode) == (before.st_ino, before.st_mode)
    assert os.listdir() == ["part-000000000000.parquet"] and len(pd.read_parquet(".")) == ROWS
    assert "replaces nothing" in run(f"apply ../model.zip ../data -o {name}").err
