"""No command costs the user a file."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr("hedgerow.cli.commands.read_input", lambda _: pytest.fail("work began"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cluster ~/table.csv -o ~/table.csv", "is an input"),
        ("cluster ~/table.csv -o table.csv", "is an input"),
        ("cluster table.csv -o set/../table.csv", "is an input"),
        ("cluster table.csv -o soft.csv", "is an input"),
        ("cluster soft.csv -o table.csv", "is an input"),
        ("cluster table.csv -o TABLE.csv", "is an input"),
        ("report table.csv --json ~/table.csv -o new.html", "is an input"),
        ("predict groups.txt --labels ~/table.csv -o table.csv", "is an input"),
        ("cluster set -o set/hyperedges.txt", "is an input"),
        ("cluster set -o groups.txt", "is an input"),
        ("cluster ~/set/ -o set/node-labels.txt", "in the folder being read"),
        ("report table.csv --json new.json -o ~/NEW.json", "already an output"),
        ("report table.csv --json a.json -o no/new.html", "folder does not exist"),
        ("report table.csv --json a.json -o set", "is a folder"),
        ("report table.csv --json a.json -o new/", "is a folder"),
        ("report table.csv --json a.json -o table.csv/new.html", "cannot write"),
        (f"report table.csv --json a.json -o {'x' * 300}.html", "cannot write"),
        ("build table.csv --plot a.png -o new.graphml", "cannot tell a format"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(run, no_work, monkeypatch, line, message):
    monkeypatch.setenv("HOME", os.getcwd())
    Path("set").mkdir()
    Path("set/hyperedges.txt").symlink_to("../groups.txt")
    Path("soft.csv").symlink_to("table.csv")
    if not Path("TABLE.csv").exists():  # Where case counts, a second name stands in.
        Path("TABLE.csv").hardlink_to("table.csv")
    for name in ("a.json", "a.png"):
        Path(name).write_text("precious")
    before, result = files(), run(line)
    assert result.code == 2 and message in result.err
    assert files() == before


def test_standard_input_is_an_input(run):
    before = files()
    with open("table.csv") as table:
        line = [sys.executable, "-m", "hedgerow", "cluster", "-", "-o", "table.csv"]
        assert b"is an input" in subprocess.run(line, stdin=table, capture_output=True).stderr
    assert files() == before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", ["report --json a.json", "cluster --plot a.png"])
def test_a_write_that_fails_late_leaves_the_side_files(run, words):
    for name in ("a.json", "a.png"):
        Path(name).write_text("precious")
    before, result = files(), run(f"{words} table.csv -o /dev/full")
    assert result.code == 2 and "No space left" in result.err
    assert files() == before


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_while_writing_leaves_no_draft(run, name):
    code = f"""
import signal
from hedgerow.io import atomic_write
signal.signal(signal.{name}, signal.SIG_DFL)
with atomic_write("table.csv") as stream:
    stream.write("half")
    signal.raise_signal(signal.{name})
"""
    before = files()
    assert subprocess.run([sys.executable, "-c", code]).returncode == -getattr(signal, name)
    assert files() == before
