"""A property that is computed on first use."""

from collections.abc import Callable
from threading import Lock
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class once(Generic[T]):
    """As `functools.cached_property`, but a second thread waits for the first one's result.

    That one has no lock or, in Python 3.11, a single one that all instances share.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__
        self.locks: dict[int, Lock] = {}  # Not in the instance, which may be copied or pickled.

    def __get__(self, instance: Any, _: Any = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        known, name = vars(instance), self.compute.__name__
        with self.locks.setdefault(id(instance), Lock()):
            try:
                if name not in known:
                    known[name] = self.compute(instance)
            finally:
                self.locks.pop(id(instance), None)
        return known[name]
