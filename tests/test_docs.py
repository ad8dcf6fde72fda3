"""The manual's examples run, and its reference names what there is."""

import doctest
import importlib
import inspect
import pkgutil
import re
import shlex
from pathlib import Path

import matplotlib
import pytest

import hedgerow as hr
from hedgerow.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if BLOCK.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                assert main(shlex.split(line.removeprefix("$ hedgerow "))) == 0, line


def test_the_docstrings_examples_hold():
    names = [found.name for found in pkgutil.walk_packages(hr.__path__, "hedgerow.")]
    modules = [importlib.import_module(name) for name in names if name != "hedgerow.__main__"]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 15
    assert not any(result.failed for result in results)


def test_the_reference_names_every_public_thing_with_real_arguments():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8")
    missing = [name for name in hr.__all__ + hr.plots.__all__ if f"`{name}" not in reference]
    assert missing == []
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", reference, re.MULTILINE))
    for name, arguments in re.findall(r"`(\w+)\((.*?)\)`", first_cells):
        assert set(arguments.split(", ")) <= set(inspect.signature(getattr(hr, name)).parameters), (
            name
        )
