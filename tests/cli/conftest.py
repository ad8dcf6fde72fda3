import io
from typing import NamedTuple

import oracles
import pandas as pd
import pytest

from hedgerow.cli import main


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def frame(self):
        assert self.code == 0, self.err
        return pd.read_csv(io.StringIO(self.out), dtype={"node": str}, keep_default_na=False)


@pytest.fixture
def run(capfd, tmp_path, monkeypatch):
    """Run the command in a folder that holds table.csv and groups.txt."""
    monkeypatch.chdir(tmp_path)
    values, truth = oracles.blobs(0, 60, 3, 2, spread=30)
    table = pd.DataFrame(values, columns=list("abc")).assign(constant=1, empty=None, junk=truth)
    table.insert(0, "id", ["007", "7", "=1+1", *(f"r{at}" for at in range(57))])
    table.assign(kind=[["NA", "None"][at] for at in truth]).to_csv("table.csv", index=False)
    (tmp_path / "groups.txt").write_text("1,2,3\n1,2\n2,3\n3,4\n4,5,6\n5,6\n4,6\n")

    def call(line):
        try:
            code = main(line.split())
        except SystemExit as stop:
            code = stop.code
        return Run(code, *capfd.readouterr())

    return call
