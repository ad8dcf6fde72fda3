"""The rows of a delimited text below its header, through pandas' C parser."""

import csv
import io
import re
import warnings
from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.errors import InputError
from hedgerow.io.cells import MISSING
from hedgerow.io.files import outside_quotes
from hedgerow.io.layout import Layout, used_width
from hedgerow.io.names import counted
from hedgerow.io.reading import is_totals_row
from hedgerow.io.records import SPACES, Records

# An older parser rounds floats exactly only if asked, and when it reads in pieces it silently
# cuts short a long row that starts a piece.
_OLD_PARSER = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)


class Body:
    """The rows below the header, as the C parser gets them."""

    def __init__(self, records: Records, layout: Layout) -> None:
        self.records, self.layout, self.width = records, layout, len(layout.names)
        self.notes: list[str] = []
        self.data = records.data
        rows = records.head[layout.start :]
        self.start = len(self.data)
        if rows:
            self.start = sum(map(len, islice(io.BytesIO(self.data), rows[0][0] - 1)))
        # Blank cells past the last column do no harm, but the parser has to expect them.
        self.room = max([self.width, *(len(row) for _, row in rows)])
        if any(used_width(row) > self.width for _, row in rows):
            self._check_widths()
        if len(rows) > 2:
            self._drop_totals()

    def _drop_totals(self) -> None:
        end = len(self.data)
        while end and self.data[end - 1] in b' \t\n"' + self.records.separator.encode():
            end -= 1
        start = self.data.rfind(b"\n", 0, end) + 1
        line = self.data[start:].split(b"\n")[0].decode()
        if re.match(r"(?i)\W*(total|grand|sum)", line) and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=self.records.separator))
            label = cells[0].strip()
            if is_totals_row([cell.strip() for cell in cells]) and not (
                label and any(row[0] == label for _, row in self.records.head[:-1])
            ):
                self.data = self.data[:start]
                self.notes.append("Skipped the row of totals below the table.")

    def parse(self, decimal: str, text: Collection[int], exact: bool) -> pd.DataFrame:
        """All columns, numbered from 0. Those in `text` are not converted."""
        missing: Any = list(MISSING)
        if text:
            missing = {at: [""] if at in text else missing for at in range(self.room)}
        options = {"decimal": decimal, "na_values": missing, "dtype": dict.fromkeys(text, str)}
        if exact and _OLD_PARSER:
            options["float_precision"] = "round_trip"
        frame = self._read(**options)
        gaps = frame[self.width - 1].isna().any()
        if gaps and self._drop_blank_rows():
            frame = self._read(**options)
        extra = frame.iloc[:, self.width :].notna().any(axis=None)
        if extra or (gaps and self._may_be_short(frame)):
            self._check_widths()
        return frame.iloc[:, : self.width]

    def as_text(self, positions: Collection[int]) -> pd.DataFrame:
        """Some columns, as they were typed."""
        frame = self._read(dtype=object, na_filter=False, usecols=self._usable(positions))
        return frame.reindex(columns=list(positions))

    def _usable(self, positions: Collection[int]) -> list[int] | None:
        # pandas rejects `usecols` when the rows are narrower than the names.
        full = len(self.records.head[-1][1]) == self.room and not self.notes
        return list(positions) if full else None

    def _read(self, **asked: Any) -> pd.DataFrame:
        options = asked
        source, above = self.records.source, self.data[: self.start]
        stream: Any = io.BytesIO(self.data)
        stream.seek(self.start)
        # Given a path, pandas reads on several threads. The file must be just what we hold.
        if (
            source.path
            and self.data == source.data
            and above.count(b"\n") == self.layout.start <= 1
        ):
            stream = source.path
            options = options | {"skiprows": self.layout.start, "compression": None}
        separator = self.records.separator
        try:
            # A column that turns from numbers to text warns; it is read again as text.
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    stream,
                    sep=r"\s+" if separator == SPACES else separator,
                    header=None,
                    names=range(self.room),
                    skipinitialspace=b" " in self.data,  # It slows the parser.
                    keep_default_na=False,
                    low_memory=not _OLD_PARSER,
                    **options,
                )
        except OverflowError:
            raise InputError(f"{self.records.name} holds a number too large to read") from None
        except pd.errors.ParserError as error:
            if "EOF inside string" in str(error):
                line = max(line for line, _ in self.records)
                raise InputError(
                    f"{self.records.name}, line {line}: a quotation mark is never closed; "
                    "is the file cut off?"
                ) from None
            self._check_widths()
            if self._drop_blank_rows() or self._make_room():
                return self._read(**asked)
            raise InputError(f"{self.records.name} cannot be read as a table: {error}") from None

    def _make_room(self) -> bool:
        before, self.room = self.room, max(self.room, *(len(row) for _, row in self.records))
        return self.room > before

    def _drop_blank_rows(self) -> bool:
        """Empty the lines of bare separators, which is how a spreadsheet saves a blank row."""
        blank = rb'(?:[ \t%s]|""|\xc2\xa0)++' % re.escape(self.records.separator.encode())
        rows, count = re.subn(rb"\n%s(?=\n|\Z)" % blank, b"\n", memoryview(self.data)[self.start :])
        if count:
            self.data = self.data[: self.start] + rows
        return count > 0

    def _may_be_short(self, frame: pd.DataFrame) -> bool:
        others = bytes(set(range(256)) - {ord('"'), ord(self.records.separator)})
        skipped = len(self.data[: self.start].translate(None, others))
        marks = np.frombuffer(self.data.translate(None, others), np.uint8)[skipped:]
        separators = len(outside_quotes(marks))
        return self.records.separator == SPACES or separators != len(frame) * (self.width - 1)

    def _check_widths(self) -> None:
        """Refuse a row with too many cells, and a last row that breaks off."""
        name, short, line = self.records.name, [], 0
        named = self.width
        while self.layout.header and named > 1 and self.layout.is_nameless(named - 1):
            named -= 1
        for line, row in islice(self.records, self.layout.start, None):
            if used_width(row) > self.width:
                raise InputError(
                    f"{name}, line {line}: there are {used_width(row)} cells, but the table has "
                    f"{counted(self.width, 'column')}; put quotes around a cell that holds "
                    f"{self.records.separator!r}, or give --separator"
                )
            if len(row) < named:
                short.append(line)
        if short == [line] and not self.data.endswith(b"\n"):
            raise InputError(
                f"{name}, line {line}: the last row has too few cells; is the file cut off?"
            )
        if short and self.records.separator == SPACES:
            raise InputError(
                f"{name}, line {short[0]}: there are too few cells, and with spaces between cells "
                "nothing tells which is missing; if spaces do not separate them, give --separator"
            )
        if short:
            self.notes.append(
                f"{counted(len(short), 'row')} ended early, the first on line {short[0]}; "
                "the absent cells are missing values."
            )

    def zero_padded(self, frame: pd.DataFrame, numeric: list[int]) -> set[int]:
        """The columns of whole numbers, if any cell of the file starts like 007."""
        if len(self.records.head) - self.layout.start >= len(frame) or not numeric:
            return set()  # The sample was the whole file.
        first = frame.head(1000)[numeric].to_numpy(float)
        whole = np.array(numeric)[~(np.abs(np.modf(first)[0]) > 0).any(axis=0)]
        return set(whole.tolist()) if len(whole) and self._has_leading_zero() else set()

    def _has_leading_zero(self) -> bool:
        data = np.frombuffer(self.data, np.uint8, offset=self.start)
        for at in range(0, len(data), 2**18):
            block = data[at : at + 2**18 + 2]
            before = block[:-2]
            opens = (before == ord(self.records.separator)) | (before <= ord('"'))
            if (opens & (block[1:-1] == ord("0")) & (block[2:] - ord("0") < 10)).any():
                return True
        return False
