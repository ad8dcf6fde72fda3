"""JSON in, with a limit on nesting."""

import json
import re
from typing import Any

import numpy as np

from hedgerow.core.json_values import MAX_DEPTH
from hedgerow.errors import InputError, LimitError
from hedgerow.io.files import Source

_OPENS = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[\[{\]])')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def is_json(source: Source) -> bool:
    """Whether a text file is JSON, by its name or its first characters."""
    return source.suffix in (".json", ".hif") or bool(_OPENS.match(source.utf8))


def parse_json(source: Source) -> Any:
    """The document. NaN is let through, because XGI writes it for a missing attribute."""
    if not source.utf8.strip():
        raise InputError(f"{source.name} is empty")
    if _depth(source.utf8) > MAX_DEPTH:
        raise LimitError(f"{source.name} is nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        return json.loads(source.utf8.decode())
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        raise InputError(
            f"{source.name}, line {error.lineno}, column {error.colno}: not valid JSON "
            f"({error.msg.removesuffix(' at')}){'; the file is cut off' if cut_off else ''}"
        ) from None
    except ValueError:
        raise LimitError(f"{source.name} holds an integer of thousands of digits") from None


def _depth(data: bytes) -> int:
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(data.translate(None, _NOT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(quotes | np.logical_xor.accumulate(quotes))]
    steps = np.where((brackets == ord("[")) | (brackets == ord("{")), np.int8(1), np.int8(-1))
    return int(np.cumsum(steps, dtype=np.int32).max(initial=0))
