"""A long CSV or Parquet file, a stretch of rows at a time."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from hedgerow.columns.grid import Grid
from hedgerow.columns.parts import Parts, Piece
from hedgerow.errors import InputError, LimitError
from hedgerow.io.files import PathLike, Source, check_unpacked_size, suffix_of
from hedgerow.io.tables.delimited import layout_of, read_rows
from hedgerow.io.tables.formats import format_of, grid_of, read_grid
from hedgerow.io.tables.layout import is_called_total
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.parquet import parquet_files, parquet_parts
from hedgerow.io.tables.records import OpenQuoteError, Records

BLOCK_BYTES = 2**22
LONGEST_ROW = 2**28
_TEXTS = ("", ".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".psv")


def read_parts(path: PathLike, options: Options) -> Parts:
    """Any table. One that is neither Parquet nor delimited text, or is short, is a single piece."""
    file, name = Path(path).expanduser(), "standard input" if path == "-" else str(path)
    if not options.transpose and (parquet_files(path) or _is_parquet(file)):
        return parquet_parts(path)
    if options.transpose or suffix_of(path) not in _TEXTS or file.is_dir():
        return Parts(name, [lambda: [Piece(0, read_grid(path, options))]])
    return Parts(name, [partial(_pieces, path, name, options)])


def _is_parquet(file: Path) -> bool:
    if file.suffix != ".parquet" or not file.is_file() or not os.access(file, os.R_OK):
        return False
    with file.open("rb") as stream:
        return stream.read(4) == b"PAR1"  # And so is not gzipped.


def _pieces(path: PathLike, name: str, options: Options) -> Iterator[Piece]:
    reader = _Reader(path, name)
    head = list(islice(blocks := reader.blocks(), 2))
    file = Source(name, suffix_of(path), b"".join(head[:1]), options.encoding)
    has_zeros = b"\0" in file.data[:4096]
    texts: Iterator[bytes] = chain(head, blocks)
    if len(head) < 2 or (has_zeros and not file.data.startswith((codecs.BOM_LE, codecs.BOM_BE))):
        yield Piece(0, grid_of(replace(file, data=reader.whole(texts)), options))
        return
    encoding = options.encoding
    if has_zeros:  # In UTF-16 and UTF-32, a line does not end at a byte.
        texts, encoding = (x.encode() for x in codecs.iterdecode(texts, file.codec)), "utf-8"
    try:
        yield from _rows(texts, replace(file, data=b"", encoding=encoding), options, reader)
    except UnicodeError as error:
        raise InputError(f"{name} is not {file.codec} text ({error}); give --encoding") from None


def _rows(
    blocks: Iterator[bytes], file: Source, options: Options, reader: "_Reader"
) -> Iterator[Piece]:
    layout, separator, held, start, lines, width = None, options.separator, b"", 0, 0, 1
    block: bytes | None = next(blocks)
    while block is not None:
        held, block = held + block, next(blocks, None)
        if len(held) > LONGEST_ROW:
            raise LimitError(f"{file.name}, line {lines + 1}: a row of over {LONGEST_ROW:,} bytes")
        if block is None and held.rstrip().endswith(b"\n```"):  # The end of a Markdown fence.
            held = held.rstrip().removesuffix(b"```")
        if not (cut := len(held) if block is None else _last_end(held)):
            continue
        source = replace(file, data=held[:cut])
        if layout is None and format_of(source) is not None:
            whole = reader.whole(chain([held, block or b""], blocks))
            yield Piece(0, grid_of(replace(file, data=whole), options))
            return
        records = Records(source, separator, options.expected, lines)
        try:
            grid = read_rows(records, own := layout or layout_of(records, options), width)
        except OpenQuoteError:
            if block is None:
                raise
            continue
        if not source.data.isascii():  # The first letters beyond ASCII settle the encoding.
            file = replace(file, encoding=source.codec)
        layout, separator = replace(own, continued=True, notes=()), records.separator
        held, lines, width = held[cut:], lines + records.data.count(b"\n"), grid.frame.shape[1]
        grid = replace(grid, decimal=options.decimal, date_order=options.date_order)
        grid = (grid if block is not None else _without_total(grid)).noting(*source.notes)
        grid.frame.index += start
        if len(grid.frame):
            yield Piece(start, grid)
        start += len(grid.frame)
    if not start:
        raise InputError(f"{file.name} has no rows")


def _last_end(data: bytes) -> int:
    """The end of the last line after an even number of quotation marks, or failing that of any."""
    mark = b"\n" if b"\n" in data else b"\r"
    last = end = data.rfind(mark, 0, -1) + 1
    odd = data.count(b'"', 0, end) % 2
    while odd and end > max(0, last - 2**17):
        before = data.rfind(mark, 0, end - 1) + 1
        odd, end = (odd + data.count(b'"', before, end)) % 2, before
    return last if odd or not end else end


def _without_total(grid: Grid) -> Grid:
    if not len(grid.frame) or not is_called_total(grid.frame.iloc[-1].fillna("").tolist()):
        return grid
    return replace(grid, frame=grid.frame.iloc[:-1]).noting("Skipped the last row, a total.")


@dataclass
class _Reader:
    """A file's content, unpacked, and how many of its own bytes that has taken so far."""

    path: PathLike
    name: str
    packed: int = 0
    _stream: Any = None

    def blocks(self) -> Iterator[bytes]:
        try:
            with ExitStack() as stack:
                stream: Any = sys.stdin.buffer if self.path == "-" else None
                stream = stream or stack.enter_context(Path(self.path).expanduser().open("rb"))
                self._stream = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
                content: Any = self
                if self._stream.peek(2).startswith(b"\x1f\x8b"):
                    content = stack.enter_context(gzip.open(content))
                yield from iter(partial(content.read, BLOCK_BYTES), b"")
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{self.name} is a damaged or cut-off gzip file: {error}") from None
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror}") from None

    def read(self, size: int) -> bytes:
        data: bytes = self._stream.read(size)
        self.packed += len(data)
        return data

    def whole(self, blocks: Iterable[bytes]) -> bytes:
        """For a format that cannot be read in pieces, and so must not unpack without bound."""
        held = io.BytesIO()
        for block in blocks:
            held.write(block)
            check_unpacked_size(held.tell(), self.packed, self.name)
        return held.getvalue()
