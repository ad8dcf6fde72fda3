"""A text file as rows of cells, with the line that each row starts on."""

import csv
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, product

from hedgerow.core.names import folded
from hedgerow.errors import InputError
from hedgerow.io.files import Source, lines_of

SEPARATORS = (",", ";", "\t", "|")
SPACES = " "

_END = "\0"  # No line holds one.
_BY_NAME = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_HINT = re.compile(rb'"?sep=(.)"?\n')  # Excel's way to name the separator in a first line.
_FENCED = re.compile(rb"\s*```\w*(\n.*\n)```\s*", re.DOTALL)
_QUOTED = re.compile(r'(?<![^\n,;\t| ])"(?:[^"]++|"")*+"')
_SPACED_NUMBERS = re.compile(r"(?=.*\d \d)[\d\s]*", re.DOTALL)
_LEADING_COMMENTS = re.compile(rb"(?:[ \t]*\n|#[^\n]*\n)*")


class Records:
    """The rows of a delimited text, without the blank ones."""

    def __init__(
        self, source: Source, separator: str | None = None, expected: Sequence[Hashable] = ()
    ) -> None:
        self.name, self.data = source.name, source.utf8.replace(b"\0", b"")
        # Lines that are dropped stay as blank ones, so that messages count lines as an editor does.
        if fenced := _FENCED.fullmatch(self.data):
            self.data = fenced[1]
        if hint := _HINT.match(self.data):
            separator, self.data = separator or hint[1].decode(), self.data[hint.end() - 1 :]
        self.separator = (
            _BY_NAME.get(separator, separator)
            if separator
            else self._known(expected) or self._sniffed(source.suffix)
        )
        if len(self.separator.encode()) != 1 or self.separator in '"\r\n':
            raise InputError(f"the separator must be one ASCII character or tab, not {separator!r}")

    def _known(self, expected: Sequence[Hashable]) -> str | None:
        """The separator between the names that the header is known to hold."""
        names = set(map(folded, expected))
        for line, mark in product(islice(lines_of(self.data), 60 * bool(names)), SEPARATORS):
            cells = {folded(cell).strip('"') for cell in line.split(mark)}
            if mark in line and 2 * len(names & cells) > len(names):
                return mark
        return None

    def _sniffed(self, suffix: str) -> str:
        import clevercsv

        comments = _LEADING_COMMENTS.match(self.data)
        body = lines_of(self.data, comments.end() if comments else 0)
        # What is in quotes says nothing, and a wide table's long lines would only cost time.
        text = _QUOTED.sub("x", "".join(islice(filter(str.strip, body), 60)))
        lines = [line.strip(" ")[:2000] for line in text.rstrip("\n").split("\n")]
        sample = "\n".join(lines[:12] if sum(map(len, lines)) > 24_000 else lines)
        if not any(mark in sample for mark in SEPARATORS):
            enough = all if suffix in (".csv", ".tsv") else any
            return SPACES if enough(" " in line for line in lines) else ","
        if _SPACED_NUMBERS.fullmatch(sample):
            return SPACES
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS)
        # Where the sniffer sees a tie, as in a ragged list, the commonest separator is the one.
        return str((dialect and dialect.delimiter) or max(SEPARATORS, key=sample.count))

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        lines: Iterable[str] = lines_of(self.data)
        if self.separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        # A last line of our own: only a quotation mark that is left open takes it into a cell.
        lines = chain(lines, ["\n", _END])
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = 1
        try:
            for row in reader:
                if row and row[-1].endswith(_END):
                    if row == [_END]:
                        return
                    raise InputError(
                        f"{self.name}, line {line}: a quotation mark is never closed; "
                        "is the file cut off?"
                    )
                cells = list(map(str.strip, row))
                if any(cells):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error:  # The module's limit on a cell is the only fault that it finds.
            raise InputError(
                f"{self.name}, line {line}: a cell is longer than {csv.field_size_limit():,} "
                "characters; is a quotation mark left open?"
            ) from None

    @cached_property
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
        return next(islice(self, row, None), (self.data.count(b"\n"), None))[0]
