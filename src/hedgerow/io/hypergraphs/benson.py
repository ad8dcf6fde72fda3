"""The folders of Austin Benson's hypergraph collection. Read only.

Hyperedges are lines of node numbers in `hyperedges*.txt`, or sizes in `*nverts.txt` with members
in `*simplices.txt`. In the files beside them, line i is about node, hyperedge or label i.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.core.ids import whole
from hedgerow.core.words import listed
from hedgerow.errors import InputError
from hedgerow.io.files import Source, read_source
from hedgerow.io.hypergraphs.assembly import assemble, edge_of_each, numbered_nodes
from hedgerow.io.hypergraphs.number_lines import parse_members, parse_numbers, split_lines

# The first pattern that a file's name holds gives its part.
_PARTS = {
    "edge label names": "hyperedge-label-(?:identities|names)",
    "edge labels": "hyperedge-labels",
    "simplex labels": "simplex-labels",
    "label names": "label-names",
    "node labels": "node-labels",
    "node names": "node-names",
    "hyperedges": "hyperedges",
    "nverts": "nverts",
    "simplices": "simplices",
    "times": "times",
}
_LABEL_NUMBERS = re.compile(r"[0-9]{1,18}(?:, ?[0-9]{1,18})*|")


def read_benson(folder: Path, encoding: str | None = None) -> Hypergraph:
    """The nodes are the integers 1..n; labels, names and times become attributes."""
    files = _files(folder, encoding)
    sizes, members = _structure(files, folder)
    of_nodes: dict[str, dict[int, Any]] = {}
    lengths = {}
    for part in ("node labels", "node names"):
        if part in files:
            lines = _lines(files[part])
            lengths[files[part].name] = len(lines)
            # Some sets keep their names in the label file.
            if part == "node labels" and _are_labels(lines):
                of_nodes["label"] = _labels(lines, files[part], files.get("label names"))
            else:
                of_nodes["name"] = _names(lines, members)
    highest = max(
        [int(members.max(initial=-1)) + 1, *(max(x, default=0) for x in of_nodes.values())]
    )
    count = max([highest, *lengths.values()])
    nodes = numbered_nodes(count, len(members) + sum(lengths.values()), str(folder))
    notes = [
        f"{name} has {length:,} lines for {count:,} nodes."
        for name, length in lengths.items()
        if length < count
    ] + [note for source in files.values() for note in source.notes]

    of_edges: dict[str, dict[int, Any]] = {}
    for part in filter(files.__contains__, ("simplex labels", "edge labels")):
        source = files[part]
        lines = _one_each(_lines(source), len(sizes), source)
        of_edges["label"] = _labels(lines, source, files.get("edge label names"))
    if "times" in files:
        source = files["times"]
        words = _one_each(split_lines(source), len(sizes), source)
        exact = all(row[0].isdigit() for _, row in words)
        times = parse_numbers(words, source.name, int if exact else float).tolist()
        of_edges["time"] = dict(enumerate(map(whole, _one_each(times, len(sizes), source)), 1))
    annotations = Annotations(
        nodes=_by_owner(of_nodes, 0), edges=_by_owner(of_edges, 1), notes=tuple(notes)
    )
    # A simplex's label is its own name, such as a drug's or a title, and no kind that it shares.
    kinds = of_edges["label"] if "edge labels" in files else {}
    properties = map(kinds.get, range(1, len(sizes) + 1))
    return assemble(
        str(folder), nodes, len(sizes), edge_of_each(sizes), members, annotations, None, properties
    )


def _files(folder: Path, encoding: str | None) -> dict[str, Source]:
    found: dict[str, list[Path]] = {}
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    for path in paths:
        name = path.name.lower().replace("_", "-").removesuffix(".gz")
        if name.endswith(".txt") and not name.startswith("."):
            for part, pattern in _PARTS.items():
                if re.search(rf"\b(?:{pattern})\b", name):
                    found.setdefault(part, []).append(path)
                    break
    for part, rivals in found.items():
        if len(rivals) > 1:
            names = listed([path.name for path in rivals])
            raise InputError(f"{folder} has several files of {part} ({names}); keep one set in it")
    return {part: read_source(path, encoding) for part, (path,) in found.items()}


def _structure(files: dict[str, Source], folder: Path) -> tuple[Any, np.ndarray]:
    if "hyperedges" in files:
        if not (lines := split_lines(files["hyperedges"])):
            raise InputError(f"{files['hyperedges'].name} is empty")
        return [len(words) for _, words in lines], parse_members(lines, files["hyperedges"].name)
    if "nverts" not in files or "simplices" not in files:
        raise InputError(
            f"{folder} is a folder without Parquet files, a single .mtx file, hyperedges*.txt, or "
            "both *nverts.txt and *simplices.txt; name a file in it"
        )
    counts, simplices = files["nverts"], files["simplices"]
    sizes = parse_numbers(split_lines(counts), counts.name)
    members = parse_members(split_lines(simplices), simplices.name)
    if (sizes < 0).any():
        raise InputError(f"{counts.name} holds the negative size {sizes.min()}")
    if (total := sum(sizes.tolist())) != len(members):
        raise InputError(
            f"the sizes in {counts.name} add up to {total:,}, but {simplices.name} lists "
            f"{len(members):,} members; is one of them cut off?"
        )
    return sizes, members


def _lines(source: Source) -> list[str]:
    text = source.utf8.decode().rstrip()
    return [line.strip() for line in text.split("\n")] if text else []


def _one_each(lines: list[Any], count: int, source: Source) -> list[Any]:
    if len(lines) != count:
        raise InputError(f"{source.name} has {len(lines):,} entries for {count:,} hyperedges")
    return lines


def _are_labels(lines: list[str]) -> bool:
    """Labels are numbers, or words that many nodes share."""
    return all(map(_LABEL_NUMBERS.fullmatch, lines)) or 2 * len(set(lines)) <= len(lines)


def _names(lines: list[str], members: np.ndarray | None = None) -> dict[int, str]:
    """Names by line, or by the number that each line starts with if those are the nodes' own."""
    pairs = [line.split(maxsplit=1) for line in lines]
    if all(len(pair) == 2 and re.fullmatch("[1-9][0-9]{0,17}", pair[0]) for pair in pairs):
        numbered = {int(number): name for number, name in pairs}
        used = () if members is None else np.unique(members + 1).tolist()
        sparse = len(lines) < max(used, default=0) and all(map(numbered.__contains__, used))
        if len(numbered) == len(lines) and (max(numbered, default=0) == len(lines) or sparse):
            return numbered
    return {number: line for number, line in enumerate(lines, 1) if line}


def _labels(lines: list[str], source: Source, names: Source | None) -> dict[int, Any]:
    """Labels by line, under their names if they have any. Several on a line make a tuple."""
    if not all(map(_LABEL_NUMBERS.fullmatch, lines)):
        return _names(lines)
    known = None if names is None else dict(enumerate(_lines(names), 1))
    labels: dict[int, Any] = {}
    for number, line in enumerate(lines, 1):
        values: list[Any] = [int(word) for word in line.split(",") if word]
        if names is not None and known is not None:
            for value in (value for value in values if value not in known):
                raise InputError(
                    f"{source.name}, line {number}: {names.name} has no name for label {value}"
                )
            values = [known[value] for value in values]
        if values:
            labels[number] = values[0] if len(values) == 1 else tuple(values)
    return labels


def _by_owner(columns: dict[str, dict[int, Any]], first: int) -> dict[Any, dict[str, Any]]:
    owners: dict[Any, dict[str, Any]] = {}
    for attribute, values in columns.items():
        for number, value in values.items():
            owners.setdefault(number - first, {})[attribute] = value
    return owners
