"""The one bounded cache: safe to share between threads, and read without running any Python."""

from collections.abc import Callable, Iterable, Sequence


class Memo[Key, Value](dict[Key, Value]):
    """Computes the value of a key when it is first read. It starts afresh when it is full."""

    def __init__(self, compute: Callable[[Key], Value] | None = None, size: int = 5000) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: Key) -> Value:
        if self._compute is None:
            raise KeyError(key)
        return self.keep(key, self._compute(key))

    def keep(self, key: Key, value: Value) -> Value:
        if len(self) >= self._size:
            self.clear()
        self[key] = value
        return value

    def many(self, keys: Sequence[Key], compute: Callable[[list[int]], Iterable[Value]]) -> list[Value]:
        """The values of the keys. `compute` gets the places of all those that are missing, at once."""
        values: list = list(map(self.get, keys))
        if missing := [at for at, value in enumerate(values) if value is None]:
            for at, value in zip(missing, compute(missing), strict=True):
                values[at] = self.keep(keys[at], value)
        return values
