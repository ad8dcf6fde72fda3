"""A long CSV or Parquet file, a stretch of rows at a time."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path

from hedgerow.columns.grid import Grid
from hedgerow.columns.parts import Parts, Piece
from hedgerow.errors import InputError, LimitError
from hedgerow.io.files import PathLike, Reader, Source, suffix_of
from hedgerow.io.tables.delimited import layout_of, read_rows
from hedgerow.io.tables.formats import format_of, grid_of, read_grid
from hedgerow.io.tables.layout import is_called_total
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.parquet import parquet_parts
from hedgerow.io.tables.parquet_folder import is_parquet, parquet_files
from hedgerow.io.tables.records import OpenQuoteError, Records

BLOCK_BYTES = 2**22
LONGEST_ROW = 2**28
_TEXTS = ("", ".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".psv")


def read_parts(path: PathLike, options: Options) -> Parts:
    """Any table. One that is neither Parquet nor delimited text, or is short, is a single piece."""
    if not options.transpose and (parquet_files(path) or is_parquet(path)):
        return parquet_parts(path)
    if options.transpose or suffix_of(path) not in _TEXTS or Path(path).expanduser().is_dir():
        return Parts(Reader(path).name, [lambda: [Piece(0, read_grid(path, options))]])
    return Parts(Reader(path).name, [partial(_pieces, path, options)])


def _pieces(path: PathLike, options: Options) -> Iterator[Piece]:
    reader = Reader(path)
    name, head = reader.name, list(islice(blocks := reader.blocks(BLOCK_BYTES), 2))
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
    blocks: Iterator[bytes], file: Source, options: Options, reader: Reader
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
