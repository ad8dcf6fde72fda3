"""Bytes in: files, gzip and standard input."""

import codecs
import gzip
import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from hedgerow.core.once import once
from hedgerow.errors import InputError, LimitError

PathLike = str | os.PathLike[str]

# Real tables shrink 3 to 50 times; a file made to exhaust memory shrinks about 1,000 times.
MAX_EXPANSION = 200
ALWAYS_UNPACKED_BYTES = 256 * 2**20

# A few accents in a table of numbers are too little to choose among all encodings: left free,
# chardet reads the Windows-1252 of "España" as Baltic, and that of "£5" as Thai.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ACCENTED = re.compile(rb"\w{0,20}+[\x80-\xff][\w\x80-\xff]*")
# What the libraries that parse binary formats raise on bytes that make no sense.
_DAMAGE = (
    *(OSError, EOFError, ValueError, KeyError, OverflowError, RuntimeError),
    *(zlib.error, zipfile.BadZipFile, pa.ArrowException),
)


@dataclass(frozen=True)
class Source:
    """The unpacked content of a file, its name for messages, and its suffix in lower case."""

    name: str
    suffix: str
    data: bytes
    encoding: str | None = None

    @once
    def _is_ascii(self) -> bool:
        return self.data.isascii()

    @once
    def codec(self) -> str:
        """The encoding that was given, or else the one that the bytes suggest."""
        import chardet

        evidence = 4096 if self._is_ascii else len(self.data)
        options: Any = {"max_bytes": evidence, "include_encodings": _ENCODINGS}
        found = self.encoding or chardet.detect(self.data, **options)["encoding"]
        if found is None:
            raise InputError(
                f"{self.name} is binary or holds control characters; "
                "if it is text, name its encoding with --encoding"
            )
        return found

    @once
    def utf8(self) -> bytes:
        """The text as UTF-8, with no byte-order mark and with line feeds as line ends."""
        data, encoding = self.data, self.codec
        try:
            if not (encoding in ("utf-8", "Windows-1252") and self._is_ascii):  # Spares two copies.
                data = data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
        except LookupError:
            raise InputError(f"{encoding!r} is not the name of a text encoding") from None
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {encoding} text ({error}); name its encoding with --encoding"
            ) from None
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data

    @property
    def notes(self) -> tuple[str, ...]:
        """If it was read as text in an encoding that was inferred, and is not UTF-8: which."""
        if self.encoding or vars(self).get("codec", "utf-8").lower().startswith("utf-8"):
            return ()
        if self._is_ascii and b"\0" not in self.data[:100]:
            return ()
        word = _ACCENTED.search(self.utf8)
        example = f", as in {word[0].decode()!r:.40}" if word else ""
        return (
            f"{self.name} is not UTF-8, and was read as {self.codec}{example}. If that is wrong, "
            "give --encoding.",
        )


def lines_of(utf8: bytes, start: int = 0) -> Iterator[str]:
    """The lines of a text from an offset on, with their ends."""
    stream = io.BytesIO(utf8)
    stream.seek(start)
    return map(bytes.decode, stream)


def suffix_of(path: PathLike) -> str:
    """The suffix that tells a file's format: `.csv` for `A.CSV.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def read_source(path: PathLike, encoding: str | None = None) -> Source:
    """Read a file, or standard input for "-", and unpack it if it is gzip."""
    reader = Reader(path)
    return Source(reader.name, suffix_of(path), reader.whole(reader.blocks(2**22)), encoding)


class Reader:
    """A file's content, unpacked, and how many of its own bytes that has taken so far."""

    def __init__(self, path: PathLike) -> None:
        self.path, self.packed = path, 0
        self.name = "standard input" if path == "-" else os.fspath(path)

    def blocks(self, size: int) -> Iterator[bytes]:
        try:
            with ExitStack() as stack:
                stream: Any = sys.stdin.buffer if self.path == "-" else None
                stream = stream or stack.enter_context(Path(self.path).expanduser().open("rb"))
                self._stream = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
                content: Any = self
                if self._stream.peek(2).startswith(b"\x1f\x8b"):
                    stack.enter_context(refusing_damage(self.name, "gzip file"))
                    content = stack.enter_context(gzip.open(content))
                yield from iter(partial(content.read, size), b"")
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror}") from None

    def read(self, size: int) -> bytes:
        data: bytes = self._stream.read(size)
        self.packed += len(data)
        return data

    def whole(self, blocks: Iterable[bytes]) -> bytes:
        """What is held whole must not unpack without bound."""
        held = io.BytesIO()
        for block in blocks:
            held.write(block)
            check_unpacked_size(held.tell(), self.packed, self.name)
        return held.getvalue()


@contextmanager
def refusing_damage(name: str, kind: str, *also: type[Exception]) -> Iterator[None]:
    """Turn what a library raises on a file that it cannot parse into a refusal."""
    try:
        yield
    except InputError:
        raise
    except PermissionError:
        raise InputError(f"cannot read {name}: permission denied") from None
    except _DAMAGE + also as error:
        raise InputError(f"{name} is a damaged or cut-off {kind}: {error}") from None


def check_unpacked_size(size: int, packed: int, name: str) -> None:
    """Refuse content that is out of all proportion to its compressed file."""
    if size > max(ALWAYS_UNPACKED_BYTES, MAX_EXPANSION * packed):
        raise LimitError(
            f"{name} unpacks to more than {MAX_EXPANSION} times its size, which is past the limit; "
            "if it is sound, save it without compression"
        )


def open_zip(source: Source) -> zipfile.ZipFile:
    """A zip archive whose content is in proportion to it."""
    archive = zipfile.ZipFile(io.BytesIO(source.data))
    size = sum(entry.file_size for entry in archive.infolist())
    check_unpacked_size(size, len(source.data), source.name)
    return archive
