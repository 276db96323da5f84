"""Spreading jobs over this machine's cores or GPUs, or over a Dask cluster."""

import logging
import os
import signal
import threading
from _thread import interrupt_main
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any, NamedTuple

lazy import torch
lazy from thinc.compat import has_cupy_gpu

from spacy_subword.ahead import read_ahead
from spacy_subword.errors import InputError
from spacy_subword.extras import require
lazy from spacy_subword.pipeline.loading import missing_for_gpus

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 600
#: How long a job gets to remove its drafts once its parent is gone.
_CLEANUP_SECONDS = 3
#: Seeds and thread counts belong to a process, so a Dask worker with several threads takes jobs in turn.
_ONE_JOB = threading.Lock()


@dataclass(frozen=True)
class Workers:
    #: Local processes; by default one for each GPU or, with none, for each core.
    count: int | None = None
    #: The address of a Dask scheduler, whose workers are used instead.
    scheduler: str | None = None
    use_gpus: bool = True

    def __post_init__(self) -> None:
        if self.count and self.scheduler:
            raise InputError("--workers counts local processes, and a --scheduler has its own: give one")


class Job(NamedTuple):
    #: Takes `gpu_id` as a keyword. It is pickled, and is called again if its worker dies.
    function: Callable[..., Any]
    #: The name of a job that must succeed first.
    after: str | None = None


class JobOutcome(NamedTuple):
    name: str
    value: Any = None
    error: str | None = None


def spread(jobs: Mapping[str, Job], workers: Workers) -> Iterator[JobOutcome]:
    """Give each job's outcome as it comes. A failure costs only the jobs that wait for it."""
    if not jobs:
        return
    waiting: dict[str | None, list[str]] = {}
    for name, job in jobs.items():
        waiting.setdefault(job.after if job.after in jobs else None, []).append(name)
    running: dict[Future[Any], str] = {}
    with _dask(workers.scheduler) if workers.scheduler else _local(workers) as executor:

        def release(done: str | None, failed: bool) -> Iterator[JobOutcome]:
            for name in waiting.pop(done, ()):
                if failed:
                    yield JobOutcome(name, error=f"it needs {done}, which failed")
                    yield from release(name, True)
                else:
                    running[executor.submit(_work, jobs[name].function, workers.use_gpus)] = name

        yield from release(None, False)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                outcome = _outcome(running.pop(future), future)
                skipped = list(release(outcome.name, outcome.error is not None))
                yield from (outcome, *skipped)


def in_order[Item, Value](
    function: Callable[[Item], Value], items: Iterable[Item], count: int
) -> Iterator[Value]:
    """Map over `count` local processes, a few items ahead. A result does not wait for the next item."""
    with _Processes([None] * count) as executor:
        futures = (executor.submit(_on_one_thread, function, item) for item in items)
        yield from (future.result() for future in read_ahead(futures, 2 * count) if future)


def _on_one_thread(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    with _ONE_JOB:
        torch.set_num_threads(1)
        return function(*args, **kwargs)


def _outcome(name: str, future: Future[Any]) -> JobOutcome:
    try:
        return JobOutcome(name, future.result())
    except (InputError, OSError) as error:
        return JobOutcome(name, error=str(error))
    except Exception as error:
        return JobOutcome(name, error=f"{type(error).__name__}: {error}")


def _work(function: Callable[..., Any], use_gpus: bool) -> Any:
    return _on_one_thread(function, gpu_id=0 if use_gpus and _gpus() else -1)


def _gpus() -> list[str]:
    """The GPUs that both torch and spaCy can use, as CUDA_VISIBLE_DEVICES names them."""
    count = torch.cuda.device_count() if has_cupy_gpu else 0
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else list(map(str, range(count)))


@contextmanager
def _dask(address: str) -> Iterator[Executor]:
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning(
                "the Dask scheduler at %s has no workers yet; waiting", address
            )
            try:
                client.submit(int).result(_WORKER_SECONDS)  # a task, so that an adaptive cluster grows
            except TimeoutError as error:
                raise InputError(
                    f"no worker came in {_WORKER_SECONDS} seconds; start one: dask worker {address}"
                ) from error
        yield client.get_executor(pure=False)


def _local(workers: Workers) -> Executor:
    gpus = _gpus() if workers.use_gpus else []
    if workers.use_gpus and (missing := missing_for_gpus()):
        logging.getLogger(__name__).warning("using the CPU: %s", missing)
    count = workers.count or len(gpus) or os.process_cpu_count() or 1
    return _Processes([gpus[n % len(gpus)] if gpus else None for n in range(count)])


class _Processes(Executor):
    """A pool for each process, since a death fails every job in its pool. They end when this process does."""

    def __init__(self, gpus: list[str | None]) -> None:
        self._lifeline, self._held = get_context("spawn").Pipe(duplex=False)
        self._threads = ThreadPoolExecutor(len(gpus))
        self._idle: LifoQueue[tuple[str | None, Executor]] = LifoQueue()
        for gpu in gpus:
            self._idle.put((gpu, self._pool(gpu)))

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._run, fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._held.close()
        self._threads.shutdown()
        while not self._idle.empty():
            self._idle.get()[1].shutdown()

    def _pool(self, gpu: str | None) -> Executor:
        return ProcessPoolExecutor(1, get_context("spawn"), _start_worker, (self._lifeline, gpu))

    def _run(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        gpu, pool = self._idle.get()
        try:
            for _ in range(2):
                if self._held.closed:
                    break
                try:
                    return pool.submit(fn, *args, **kwargs).result()
                except BrokenProcessPool:
                    pool.shutdown()
                    pool = self._pool(gpu)
            raise ChildProcessError("its worker died twice, perhaps for lack of memory; try fewer of them")
        finally:
            self._idle.put((gpu, pool))


def _start_worker(lifeline: Connection, gpu: str | None) -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end() -> None:
        _ONE_JOB.acquire(timeout=_CLEANUP_SECONDS)
        os._exit(1)

    def unwind(*_: object) -> None:
        threading.Thread(target=end, daemon=True).start()
        if _ONE_JOB.locked():
            raise ChildProcessError("its worker was told to end")

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        interrupt_main(signal.SIGTERM)
        end()

    signal.signal(signal.SIGTERM, unwind)
    threading.Thread(target=end_with_parent, daemon=True).start()
