import gzip
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from hedgerow.errors import InputError
from hedgerow.io import atomic_write, read_table, write_csv


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "@x", "-a", "'=b", "it's", "é", "a,b"]
    write_csv(pd.DataFrame({"node": names, "=c": -1}), tmp_path / "o.csv")
    lines = (tmp_path / "o.csv").read_text("utf-8").split("\n")
    assert lines[:5] == ["node,'=c", "'=1+1,-1", "'@x,-1", "'-a,-1", "''=b,-1"]
    assert read_table(tmp_path / "o.csv").to_dict("list") == {"node": names, "=c": [-1] * 7}


def test_values_are_exact(capsys):
    frame = pd.DataFrame(
        {
            "big": pd.Series([2**70 + 1, np.inf], dtype=object),
            "float": [0.1 + 0.2, np.nan],
            "label": pd.Categorical([1, None]),
            "mixed": pd.Series([np.int64(-1), "a\rb"], dtype=object),
        }
    )
    write_csv(frame, None)
    assert capsys.readouterr().out == (
        f'big,float,label,mixed\n{2**70 + 1},0.30000000000000004,1,-1\ninf,,,"a\rb"\n'
    )


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "o"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_permissions_and_links_survive(tmp_path):
    plain, new, link = tmp_path / "plain", tmp_path / "new", tmp_path / "link"
    plain.touch()
    with atomic_write(new, "wb") as stream:
        stream.write(b"1")
    assert new.stat().st_mode == plain.stat().st_mode
    new.chmod(0o640)
    link.symlink_to(new)
    with atomic_write(link) as stream:
        stream.write("2")
    assert (link.is_symlink(), new.read_text(), new.stat().st_mode & 0o777) == (True, "2", 0o640)


def test_gzip_and_tabs_by_name(tmp_path):
    write_csv(pd.DataFrame({"a": [1], "b": [2]}), tmp_path / "o.tsv.gz")
    assert gzip.decompress((tmp_path / "o.tsv.gz").read_bytes()) == b"a\tb\n1\t2\n"


def test_devices_are_written_to_not_replaced(tmp_path):
    script = (
        "import sys; from hedgerow.io import atomic_write\n"
        f"for path in ({os.devnull!r}, '/dev/stdout'):\n"
        "    with atomic_write(path) as stream: stream.write('\\xe9')\n"
        "print({'clevercsv', 'python_calamine', 'chardet', 'numba', 'xgi'} & set(sys.modules))"
    )
    path = tmp_path / "log"
    path.write_text("before ")
    with path.open("a") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert path.read_text("utf-8") == "before éset()\n"


@pytest.mark.parametrize("name", ["absent/o.csv", "."])
def test_an_unwritable_place(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"):
        write_csv(pd.DataFrame({"a": [1]}), tmp_path / name)
