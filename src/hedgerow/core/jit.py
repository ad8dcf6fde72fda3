"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first call, without the GIL, and cache on disk where a folder can be written."""
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no writable cache folder
        return numba.njit(**options)(function)


def inner_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that makes no array, and so can skip the counting of references on each call."""
    return kernel(function, _nrt=False)
