"""Checks of arguments, so that one fault gets one message everywhere."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

from hedgerow.errors import InputError, LimitError


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Refuse an option that is not one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_count(name: str, value: Any, least: int = 1, limit: int | None = None) -> None:
    """Refuse an option that is not a whole number of at least `least`, or is past a limit."""
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if limit is not None and int(value) > limit:
        raise LimitError(f"{name} can be at most {limit:,}, not {value:,}")
