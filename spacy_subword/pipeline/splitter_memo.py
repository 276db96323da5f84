"""A cache that is bounded, safe to share between threads, and read without running any Python."""

from collections.abc import Callable


class Memo[Key, Value](dict[Key, Value]):
    """Computes the value of a key when it is first read. It starts afresh when it is full."""

    def __init__(self, compute: Callable[[Key], Value], size: int = 5000) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._compute(key)
        return value
