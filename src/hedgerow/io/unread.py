"""Formats that are known but not read, so that the refusal can name them and the way round."""

from hedgerow.errors import InputError
from hedgerow.io.files import Source

_TABLE = "export the table as CSV or Parquet"
_GRAPH = "export its edges as CSV with the header source,target,weight"
_RECORDS = "export the records as a table, such as CSV or Excel, and give --members"
_UNPACK = "unpack it first (only gzip is read as it is)"

# What it is called, the way round, its suffixes, and how its content starts.
_FORMATS: list[tuple[str, str, str, tuple[bytes, ...]]] = [
    ("an SPSS file", _TABLE, ".sav .zsav .por", (b"$FL2", b"$FL3")),
    ("a Stata file", _TABLE, ".dta", (b"<stata_dta>",)),
    ("a SAS file", _TABLE, ".sas7bdat .xpt", (b"HEADER RECORD*******LIB",)),
    ("an R data file", _TABLE, ".rds .rdata .rda", (b"RDX2\n", b"RDX3\n", b"X\n\0\0\0")),
    ("a MATLAB file", "save the matrix as CSV or Matrix Market", ".mat", (b"MATLAB ",)),
    ("a Loom file", "convert it to .h5ad", ".loom", ()),
    ("an HDF5 file but not AnnData's", "convert it to .h5ad or CSV", ".h5 .hdf5 .h5mu .nc", ()),
    ("an SQLite database", _TABLE, ".sqlite .sqlite3", (b"SQLite format 3\0",)),
    ("an Access database", _TABLE, ".mdb .accdb", ()),
    ("a dBase file", _TABLE, ".dbf", ()),
    ("an ORC file", _TABLE, ".orc", ()),
    ("an Avro file", _TABLE, ".avro", (b"Obj\x01",)),
    ("a Python pickle, which is not safe to load", _TABLE, ".pkl .pickle .joblib", ()),
    ("JSON Lines", _TABLE, ".jsonl .ndjson", ()),
    ("a LIBSVM file", "save the matrix with scipy.sparse.save_npz", ".libsvm .svmlight .svm", ()),
    ("a Numbers document", _TABLE, ".numbers", ()),
    ("a Word document", _TABLE, ".doc .docx", ()),
    ("a PDF document", _TABLE, ".pdf", (b"%PDF-",)),
    ("an image", "give the data behind it", ".png .jpg .jpeg", (b"\x89PNG", b"\xff\xd8\xff")),
    ("a GraphML file", _GRAPH, ".graphml", ()),
    ("a GEXF file", _GRAPH, ".gexf", ()),
    ("a GML file", _GRAPH, ".gml", ()),
    ("a Pajek file", _GRAPH, ".paj", (b"*Vertices ", b"*vertices ", b"*Network ")),
    ("a BibTeX file", _RECORDS, ".bib", (b"@article{", b"@ARTICLE{")),
    (
        "a tagged Web of Science export",
        _RECORDS,
        ".ciw .isi",
        (b"FN Clarivate", b"FN Thomson", b"FN ISI"),
    ),
    ("a plain-text Scopus export", _RECORDS, "", (b"Scopus\nEXPORT DATE",)),
    ("an RIS file", _RECORDS, ".ris", (b"TY  - ",)),
    ("a PubMed export", _RECORDS, ".nbib", (b"PMID- ",)),
    ("an EndNote export", _RECORDS, ".enw", (b"%0 Journal Article",)),
    ("an HTML page", _TABLE, ".html .htm", (b"<!DOCTYPE html", b"<!doctype html", b"<html")),
    ("an XML file", _TABLE, ".xml", (b"<?xml ",)),
    ("a zip archive", _UNPACK, ".zip", ()),
    ("a tar archive", _UNPACK, ".tar .tgz", ()),
    ("a bzip2 file", _UNPACK, ".bz2", (b"BZh91AY",)),
    ("an xz file", _UNPACK, ".xz", (b"\xfd7zXZ",)),
    ("a Zstandard file", _UNPACK, ".zst", (b"\x28\xb5\x2f\xfd",)),
    ("a 7-Zip or RAR archive", _UNPACK, ".7z .rar", (b"7z\xbc\xaf", b"Rar!\x1a")),
]


def refuse_unread(source: Source) -> None:
    """Refuse a file that is in one of these formats: by its name, or else by its content."""
    named = [each for each in _FORMATS if source.suffix in each[2].split()]
    # Text in UTF-8 or UTF-16, without its byte-order mark and its leading blank lines.
    text = source.data[:200].translate(None, b"\0\r").lstrip(b"\xef\xbb\xbf\xff\xfe \n")
    shown = [x for x in _FORMATS if source.data.startswith(x[3]) or text.startswith(x[3])]
    for what, advice, *_ in named or shown:
        raise InputError(f"{source.name} is {what}: hedgerow does not read that format; {advice}")
