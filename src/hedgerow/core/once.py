"""A property that is computed on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class once(Generic[T]):
    """As `functools.cached_property`, which in Python 3.11 makes all instances share one lock."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, _: Any = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = vars(instance)[self.compute.__name__] = self.compute(instance)
        return value
