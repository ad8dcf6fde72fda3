"""The one way that kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache


class _MendingCache(FunctionCache):
    """A cache whose faults, such as a file cut short by a full disk, cost only a compilation."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # Damaged pickles raise nearly anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile on first call, without the GIL, and cache on disk where a folder can be written."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    with suppress(RuntimeError):  # numba found no writable cache folder
        compiled._cache = _MendingCache(function)
    return compiled


def flat_kernel(function: Callable[..., Any], **options: Any) -> Any:
    """A kernel that makes no array. It counts no references, and compiles in far less time."""
    return kernel(function, _nrt=False, **options)


def inner_kernel(function: Callable[..., Any]) -> Any:
    """A flat kernel that only other kernels call, and whose code is kept with theirs."""
    options = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True, "forceinline": True}
    return numba.njit(error_model="numpy", _nrt=False, **options)(function)
