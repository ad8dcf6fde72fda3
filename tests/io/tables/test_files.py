"""Every way to save a table gives the clean file's result, or a message that names the cause."""

import gzip
import io
import pickle
import sys
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from hedgerow.errors import InputError, LimitError
from hedgerow.io import files, load, read_table

ROWS = [
    ["id", "height", "income", "share", "colour", "joined"],
    ["a1", "1.53", "1530.5", "0.25", "red", "2024-01-15"],
    ["a2", "2.5", "22000", "0.5", "café", "2024-02-03"],
    ["a3", "-0.75", "310", "0.125", "red", "2023-12-31"],
    ["a4", "1.1", "1234567.25", "0.75", "red", "2024-03-20"],
]
EXPECTED = pd.DataFrame(
    {
        "height": [1.53, 2.5, -0.75, 1.1],
        "income": [1530.5, 22000, 310, 1234567.25],
        "share": [0.25, 0.5, 0.125, 0.75],
        "colour": pd.Categorical(["red", "café", "red", "red"]),
        "joined": [19737.0, 19756, 19722, 19802],
    },
    index=pd.Index(["a1", "a2", "a3", "a4"], name="id"),
)


def text(separator=",", **columns):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0]).assign(**columns)
    return frame.to_csv(sep=separator, index=False, lineterminator="\n")


CLEAN = text()
SPELLINGS = {
    "clean": CLEAN,
    "semicolons": text(";"),
    "tabs": text("\t"),
    "bars": text("|"),
    "spaces": text(" ").replace(" ", "   "),
    "separator hint": "sep=;\n" + text(";"),
    "decimal commas": text(";").replace(".", ","),
    "quoted decimal commas": text(
        height=["1,53", "2,5", "-0,75", "1,1"], income=["1.530,5", "22.000", "310", "1234567,25"]
    ),
    "thousands commas": text(income=["1,530.5", "22,000", "310", "1,234,567.25"]),
    "thousands spaces": text(";", income=["1\xa0530,5", "22 000", "310", "1\u202f234\u202f567,25"]),
    "thousands apostrophes": text(income=["1'530.5", "22'000", "310", "1'234'567.25"]),
    "lakhs": text(income=["1,530.5", "22,000", "310", "12,34,567.25"]),
    "currency": text(income=["$1,530.50", "$22,000", "310", "$ 1,234,567.25"]),
    "euros": text(";", income=["1.530,50 €", "22.000 €", "310 €", "1.234.567,25 €"]),
    "percent": text(share=["25%", "50 %", "12.5%", "75%"]),
    "brackets": CLEAN.replace("-0.75", "(0.75)"),
    "typographic minus": CLEAN.replace("-0.75", "\u22120.75"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": text("\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "cr": CLEAN.replace("\n", "\r"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Survey, spring 2024\n\n" + CLEAN,
    "spreadsheet title": "Survey,,,,,\n,,,,,\nExported,2024-05-01,,,,\n" + CLEAN,
    "comments": "# made by a script\n# on a Monday\n" + CLEAN,
    "column groups": ",body,money,,,\n" + CLEAN,
    "units": CLEAN.replace("a1", ",m,(EUR),-,,\na1"),
    "accent as two characters": CLEAN.replace("é", "e\u0301"),
    "blank rows": "\n" + CLEAN.replace("a3", "\n  \n,,,,,\na3") + ",,,,,\n\n",
    "totals": CLEAN + "Total,4.38,1258407.75,1.625,,\n",
    "padding": CLEAN.replace(",", " , "),
    "separator at each end": CLEAN.replace("\n", ",\n"),
    "separator after rows only": CLEAN.replace("\n", ",\n").replace("joined,", "joined"),
    "category case": CLEAN.replace("red", " RED", 1),
    "day first": text(joined=["15/01/2024", "03/02/2024", "31/12/2023", "20/03/2024"]),
    "month first": text(joined=["1/15/24", "2/3/24", "12/31/23", "3/20/24"]),
    "dotted dates": text(joined=["15.01.2024", "3.2.2024", "31.12.2023", "20.03.2024"]),
    "month names": text(joined=["15 Jan 2024", "February 3, 2024", "31-Dec-23", "2024/03/20"]),
    "times": text(
        joined=["2024-01-15 00:00", "2024-02-03T01:00:00+01:00", "2023-12-31T00:00Z", "2024-03-20"]
    ),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="t.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("name", SPELLINGS)
def test_spelling_gives_the_clean_table(saved, name):
    assert_frame_equal(load(saved(SPELLINGS[name])).features, EXPECTED, check_exact=True)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SPELLINGS["gzip"])))
    assert_frame_equal(load("-").features, EXPECTED)


def test_no_header(saved):
    table = load(saved(CLEAN.split("\n", 1)[1]))
    assert table.features.to_numpy().tolist() == EXPECTED.to_numpy().tolist()
    assert "--header" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("0,1,2\n.5,.25,.75\n.1,.2,.3\n", ["0", "1", "2"], 2),
        (",0,1\n0,4,5\n1,6,7\n", ["Unnamed: 0", "0", "1"], 2),
        ("country,2019,2020\nChad,4,5\nPeru,6,7\n", ["country", "2019", "2020"], 2),
        ("sample,400.5,401.5\ns1,.1,.2\ns2,.3,.4\n", ["sample", "400.5", "401.5"], 2),
        ("1,2,3\n4,5,6\n", ["column_1", "column_2", "column_3"], 2),
        ("y,n\nn,n\ny,y\n", ["column_1", "column_2"], 3),
        ("a,a,b\n1,2,3\n", ["a", "a.1", "b"], 1),
        ("a,,c\nx,y,z\nu,v,w\n1,2,3\n", ["a", "Unnamed: 1", "c"], 3),
        ('"a"\t"b"\n"r1"\t1\t2\n"r2"\t3\t4\n', ["Unnamed: 0", "a", "b"], 2),
        ("# x y\n1.5 2\n3.5 4\n", ["x", "y"], 2),
        ("# x,y\n1.5,2\n3.5,4\n", ["x", "y"], 2),
        ("Exported,2024-05-01\n\nx,y\n1,2\n3,4\n", ["x", "y"], 2),
        ("name\nAda Byron\nAlan Turing\n", ["name"], 2),
        ("a,b\n", ["a", "b"], 0),
    ],
)
def test_headers(saved, content, columns, rows):
    frame = read_table(saved(content))
    assert (frame.columns.tolist(), len(frame)) == (columns, rows)


def test_column_names_match_in_any_case_and_suggest(saved):
    path = saved(CLEAN)
    table = load(path, labels="COLOUR", ignore=[" Share"], id="Height")
    assert table.labels.to_dict() == {"1.53": "red", "2.5": "café", "-0.75": "red", "1.1": "red"}
    with pytest.raises(InputError, match="no column 'color'; did you mean 'colour'"):
        load(path, labels="color")


def test_text_is_kept_as_typed(saved):
    path = saved("id,x,land\n007,1,NA\n7,?,None\n8,NA,NA\n9,4,\n")
    table = load(path, labels="land")
    assert table.nodes.tolist() == ["007", "7", "8", "9"]
    assert table.labels.dropna().tolist() == ["NA", "None", "NA"]
    np.testing.assert_array_equal(table.features["x"], [1, np.nan, np.nan, 4])
    assert read_table(path, text="X")["x"].tolist() == ["1", "?", "NA", "4"]


def test_thousands_and_decimals_in_one_semicolon_file(saved):
    assert read_table(saved("a;b\n1.530;2,5\n7;3\n")).to_numpy().tolist() == [[1530, 2.5], [7, 3]]
    assert read_table(saved("a;b\n1.530;1\n2,5;3\n"))["a"].tolist() == [1530, 2.5]


@pytest.mark.parametrize(
    ("content", "message", "options", "first"),
    [
        ("a;b\n1.530;2\n7;3\n", "line 2, column 'a'.*ambiguous.*--decimal", {"decimal": ","}, 1530),
        ("a\tb\n1,530\t2\n7\t3\n", "ambiguous.*--decimal", {"decimal": ","}, 1.53),
        ("a,b\n01/02/1970,1\n03/02/1970,2\n", "ambiguous.*--date-order", {"date_order": "mdy"}, 1),
        ("a\n1,5\n2,5\n", "line 2.*--separator", {"separator": ";"}, 1.5),
        ("1.5,x,3\n1,2,3\n4,5,6\n", "--header or --no-header", {"header": True}, 1),
        (b"a,b\n1,x\x00\n", "--encoding", {"encoding": "utf-8"}, 1),
    ],
)
def test_doubt_names_the_option_that_settles_it(saved, content, message, options, first):
    with pytest.raises(InputError, match=message):
        read_table(saved(content))
    assert read_table(saved(content), **options).iloc[0, 0] == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n\n3,12kg\n5,6\n", r"t\.csv, line 4, column 'b': '12kg' is not a number"),
        ('a,b\n"x\ny",2\nz,inf\nz,3\n', "line 4, column 'b': inf is infinite"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3: there are 3 cells"),
        ("a,b\n1,2,3\n4,5,6\n", "line 2: there are 3 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "line 4.*cut off"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3: a quotation mark is never closed"),
        ("a,b\n$1,2\n€3,4\n", r"line 3, column 'a'.*not in \$"),
        ("a,b\n5%,2\n30,4\n", "line 3, column 'a'.*not in %"),
        ("a;b\n2,5;1\n3,5;1\n2.5;1\n", "line 4, column 'a'.*decimal mark"),
        ("a,b\n2024-01-01,1\n2024-02-30,2\n", "line 3, column 'a'.*not a date"),
        ("", "is empty"),
        ("a,b\n", "has no rows"),
        (gzip.compress(CLEAN.encode())[:-9], "cut-off gzip"),
    ],
)
def test_refusals_name_the_place(saved, content, message):
    with pytest.raises(InputError, match=message):
        load(saved(content), kind="table")


def test_a_named_column_may_hold_anything(saved):
    path = saved("a,b\n1,2\n3,4+\n5,2\n")
    assert load(path, categorical=["b"]).features["b"].tolist() == ["2", "4+", "2"]
    assert load(path, ignore=["b"]).uses["b"] == "ignored"


def test_short_rows_are_reported(saved):
    table = load(saved("a,b,c\n1,2,3\n4,5\n6,7,8\n"))
    assert table.features["c"].isna().tolist() == [False, True, False]
    assert "line 3" in table.notes[0]


def test_a_row_of_missing_values_stays(saved):
    assert read_table(saved("a,b\n1,2\n?,NA\n,\n3,4\n"))["a"].isna().tolist() == [
        False,
        True,
        False,
    ]


class TestFarDownTheFile:
    """The first rows choose the fast path; what comes later must still count."""

    @pytest.fixture
    def late(self, saved):
        return lambda first, last, header="a,b": saved(f"{header}\n" + f"{first}\n" * 300 + last)

    def test_stray(self, late):
        with pytest.raises(InputError, match="line 302, column 'b': '12kg'"):
            read_table(late("1,2", "3,12kg\n"))

    def test_too_many_cells(self, late):
        with pytest.raises(InputError, match="line 302: there are 3 cells"):
            read_table(late("1,2", "3,4,5\n"))

    def test_too_many_cells_where_the_parser_starts_a_new_piece(self, saved):
        with pytest.raises(InputError, match="line 262146: there are 3 cells"):
            read_table(saved("a,b\n" + "1,2\n" * 2**18 + "3,4,5\n6,7\n"))

    def test_blank_extra_cells(self, late):
        assert read_table(late("1,2", "3,4,,\n")).iloc[-1].tolist() == [3, 4]

    def test_leading_zeros(self, late):
        assert read_table(late("7,2", "007,4\n"))["a"].tolist()[-2:] == ["7", "007"]

    def test_decimal_comma(self, late):
        frame = read_table(late("1.530;2", "7;2,5\n", "a;b"))
        assert (frame["a"][0], frame["b"][300]) == (1530, 2.5)

    def test_first_words_in_a_column(self, late):
        assert read_table(late("1,", "2,True\n"))["b"][300] == "True"
        assert read_table(late("1,NA", "2,EU\n"))["b"].tolist()[-2:] == ["NA", "EU"]

    def test_accent(self, saved):
        content = ("a,b\n" + "1,plain\n" * 30_000 + "2,café\n").encode("cp1252")
        assert read_table(saved(content))["b"].iloc[-1] == "café"

    def test_short_rows_and_text(self, late):
        assert read_table(late("1,2", "$3,4,5\n", "a,b,c"))["a"][300] == 3


@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=8),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    separator=st.sampled_from(";\t|"),
)
def test_any_amount_in_any_convention(tmp_path_factory, cents, marks, separator):
    cells = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    path = tmp_path_factory.getbasetemp() / "amounts.csv"
    path.write_text(
        "".join(f"{cell}{separator}{end}\n" for cell, end in [("x", "y")] + [(c, 1) for c in cells])
    )
    assert read_table(path)["x"].tolist() == [value / 100 for value in cents]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


TYPED = [ROWS[0]] + [
    [row[0], *map(float, row[1:4]), row[4], date.fromisoformat(row[5])] for row in ROWS[1:]
]


@pytest.mark.parametrize(
    "rows",
    [TYPED, ROWS, [["Survey"], [], *([None, *row] for row in TYPED), [], ["Total", None, 4.38]]],
)
def test_workbook(tmp_path, rows):
    assert_frame_equal(load(workbook(tmp_path / "t.xlsx", data=rows)).features, EXPECTED)


def test_sheets(tmp_path):
    path = workbook(tmp_path / "t.xlsx", One=TYPED, Two=[["a", "b"], [1, 2], [3, "x"], [4, 5]])
    with pytest.raises(InputError, match=r"'One', 'Two'.*--sheet"):
        read_table(path)
    assert_frame_equal(read_table(path, sheet="one"), read_table(path, sheet=2))
    with pytest.raises(InputError, match="sheet 'Two', row 3, column 'b': 'x'"):
        read_table(path, sheet="Two")
    with pytest.raises(InputError, match="did you mean 'Two'"):
        read_table(path, sheet="Twoo")


def test_a_far_cell_is_refused_before_the_sheet_is_built(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(LimitError, match="stray cells"):
        read_table(tmp_path / "t.xlsx")


def test_parquet(tmp_path):
    frame = pd.DataFrame(TYPED[1:], columns=ROWS[0])
    for joined in (frame["joined"], pd.to_datetime(frame["joined"])):
        frame.assign(joined=joined).to_parquet(tmp_path / "t.parquet")
        assert_frame_equal(load(tmp_path / "t.parquet").features, EXPECTED)


def test_npy(tmp_path):
    np.save(tmp_path / "t.npy", np.arange(6, dtype=">i4").reshape(3, 2))
    assert load(tmp_path / "t.npy").features.to_numpy().tolist() == [[0, 1], [2, 3], [4, 5]]
    np.save(tmp_path / "t.npy", np.array([[{}]]))
    with pytest.raises(InputError, match="pickled"):
        load(tmp_path / "t.npy")
    (tmp_path / "t.npy").write_bytes(pickle.dumps([1]))
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "t.npy")


@pytest.mark.parametrize("suffix", ["npy", "xlsx", "parquet"])
def test_cut_off_binary_files(tmp_path, suffix):
    path = tmp_path / f"t.{suffix}"
    {
        "npy": lambda: np.save(path, np.ones((99, 9))),
        "xlsx": lambda: workbook(path, data=TYPED),
        "parquet": lambda: EXPECTED.to_parquet(path),
    }[suffix]()
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match=r"cut.off"):
        load(path)


def test_compression_bombs(saved, monkeypatch, tmp_path):
    monkeypatch.setattr(files, "ALWAYS_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(10**6))
    for path in (saved(gzip.compress(bytes(10**6))), tmp_path / "t.xlsx"):
        with pytest.raises(LimitError, match="unpacks to more"):
            load(path)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent\.csv: No such file"):
        load(tmp_path / "absent.csv")


@pytest.mark.parametrize("shift", range(4))
def test_line_ends_in_cells_of_a_long_file(tmp_path, shift):
    """Each half of a cell would pass for a row, wherever the blocks are cut."""
    (tmp_path / "t.csv").write_text("x,note\n" + "1.5,a\n" * shift + '2.5,"b\n3.5,c"\n' * 200_000)
    frame = read_table(tmp_path / "t.csv")[shift:]
    assert len(frame) == 200_000 and set(frame["note"]) == {"b\n3.5,c"}
