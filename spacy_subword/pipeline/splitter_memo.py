"""A cache that is bounded, safe to share between threads, and read without running any Python."""

from collections.abc import Callable
from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Memo(dict[_Key, _Value]):
    """Computes the value of a key when it is first read. It starts afresh when it is full."""

    def __init__(self, compute: Callable[[_Key], _Value], size: int = 5000) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: _Key) -> _Value:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._compute(key)
        return value
