"""A text file as rows of cells, with the line that each row starts on."""

import csv
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, islice

from hedgerow.columns.members import BY_NAME
from hedgerow.core.once import once
from hedgerow.errors import InputError
from hedgerow.io.files import Source, lines_of
from hedgerow.io.tables.separators import SPACES, find_separator

_END = "\0"  # No line holds one.
_HINT = re.compile(rb'"?sep=(.)"?\n')  # Excel's way to name the separator in a first line.
_FENCED = re.compile(rb"\s*```\w*(\n.*\n)```\s*", re.DOTALL)
_LOOSE_QUOTE = re.compile(rb'"(?<![^\t\n]")(?!(?:[^"\t\n]|"")*+" *(?:[\t\n]|\Z))[^\t\n]*')


class OpenQuoteError(InputError):
    """The text ends inside a quoted cell."""


class Records:
    """The rows of a delimited text, without the blank ones."""

    def __init__(
        self,
        source: Source,
        separator: str | None = None,
        expected: Sequence[Hashable] = (),
        skipped: int = 0,
    ) -> None:
        """`skipped` is the number of the file's lines that come before this text."""
        self.skipped = skipped
        self.name, self.data = source.name, source.utf8.replace(b"\0", b"")
        # Lines that are dropped stay as blank ones, so that messages count lines as an editor does.
        if fenced := _FENCED.fullmatch(self.data):
            self.data = fenced[1]
        if hint := _HINT.match(self.data):
            separator, self.data = separator or hint[1].decode(), self.data[hint.end() - 1 :]
        self.notes: tuple[str, ...] = ()
        if not separator:
            separator = find_separator(self.data, source.suffix, expected)
            if separator != ("\t" if source.suffix == ".tsv" else ","):
                names = {mark: name for name, mark in BY_NAME.items()}
                self.notes = (f"Cells were split at each {names.get(separator, separator)}.",)
        self.separator = BY_NAME.get(separator, separator)
        if len(self.separator.encode()) != 1 or self.separator in '"\r\n':
            raise InputError(f"the separator must be one ASCII character or tab, not {separator!r}")
        if self.separator == "\t" and b'"' in self.data:
            self._keep_loose_quotes()

    def _keep_loose_quotes(self) -> None:
        """Most programs write tabs without quoting, so `"big` may be just what a cell holds. It is,
        if every line from there on is a whole row."""
        if loose := _LOOSE_QUOTE.search(self.data):
            lines = self.data[self.data.rfind(b"\n", 0, loose.start()) + 1 :].split(b"\n")
            before = self.data[: loose.start()].split(b"\n")[-2:-1]
            if len({line.count(b"\t") for line in (*before, *lines) if line.strip()}) == 1:
                self.data = _LOOSE_QUOTE.sub(
                    lambda x: b'"%b"' % x[0].replace(b'"', b'""'), self.data
                )
                self.notes += ("Quotation marks that enclose no whole cell were kept as text.",)

    def count_bare(self) -> int:
        """The lines that hold separators and nothing else, as a spreadsheet saves a blank row."""
        mark = re.escape(self.separator.encode())
        return len(re.findall(rb'^[ "]*%b[ "%b]*$' % (mark, mark), self.data, re.MULTILINE))

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        lines: Iterable[str] = lines_of(self.data)
        if self.separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        # A last line of our own: only a quotation mark that is left open takes it into a cell.
        lines = chain(lines, ["\n", _END])
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = self.skipped + 1
        try:
            for row in reader:
                if row and row[-1].endswith(_END):
                    if row == [_END]:
                        return
                    raise OpenQuoteError(
                        f"{self.name}, line {line}: a quotation mark is never closed; "
                        "is the file cut off?"
                    )
                cells = list(map(str.strip, row))
                if any(cells):
                    yield line, cells
                line = self.skipped + reader.line_num + 1
        except csv.Error:  # The module's limit on a cell is the only fault that it finds.
            raise InputError(
                f"{self.name}, line {line}: a cell is longer than {csv.field_size_limit():,} "
                "characters; is a quotation mark left open?"
            ) from None

    @once
    def head(self) -> list[tuple[int, list[str]]]:
        """The first rows: enough to tell the layout, and fewer if they are long."""
        rows, cells = [], 0
        for row in islice(self, 200):
            rows.append(row)
            cells += len(row[1])
            if cells > 20_000 and len(rows) >= 8:
                break
        return rows

    def line_of(self, row: int) -> int:
        """The line on which a row starts. It reads the text again, so it is for messages."""
        return next(islice(self, row, None), (self.skipped + self.data.count(b"\n"), None))[0]
