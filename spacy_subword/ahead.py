"""Reading ahead in a thread, so that a slow source does not hold back what it has given already."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from queue import Empty, Full, Queue
from typing import Any

_END = object()


def read_ahead[Item](
    items: Iterable[Item], size: int, patience: float | None = None
) -> Iterator[Item | None]:
    """The items, up to `size` ahead. `None` says that no more are ready after `patience` seconds."""
    queue: Queue[tuple[Any, BaseException | None]] = Queue(size)
    abandoned = threading.Event()

    def put(item: Any, error: BaseException | None = None) -> bool:
        while not abandoned.is_set():
            with suppress(Full):
                queue.put((item, error), timeout=1)
                return True
        return False

    def pump() -> None:
        try:
            if all(map(put, items)):
                put(_END)
        except BaseException as error:
            put(_END, error)

    threading.Thread(target=pump, daemon=True).start()
    deadline = None
    try:
        while True:
            try:
                item, error = queue.get(timeout=deadline and max(deadline - time.monotonic(), 0))
            except Empty:
                deadline = None
                yield None
                continue
            if error:
                raise error
            if item is _END:
                return
            if patience and not deadline:
                deadline = time.monotonic() + patience
            yield item
    finally:
        abandoned.set()
