"""The one rule for outputs, and writes that either land whole or leave what was there before.

A command may replace only what the same command wrote there from the same inputs, and nobody has changed
since. Anything else needs `--force`. What was written is noted in the user's cache folder, not beside it.
"""

import glob
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Self

lazy import filelock

from spacy_subword.errors import InputError

STANDARD_STREAM = Path("-")


@dataclass(frozen=True)
class Output:
    """A file or folder that `command` is about to write. `-` is standard input or output."""

    path: Path
    command: str
    #: The files and folders that the command reads, as the user named them.
    inputs: Iterable[Path] = ()
    _: KW_ONLY
    force: bool = False
    folder: bool = False
    #: A report, and no corpus or pipeline: the command may replace its earlier one whatever the inputs were.
    disposable: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", tuple(map(Path, self.inputs)))

    @contextmanager
    def claimed(self) -> Iterator[Self]:
        """Check the rule and hold the lock. Enter it before any long work, and write inside it."""
        if self.path == STANDARD_STREAM:
            yield self
            return
        self._check_kind()
        with locked(self.path):
            self.check()
            before = _state(self.path)
            try:
                yield self
            finally:
                if _state(self.path) != before:
                    self.record()

    def check(self) -> None:
        """Raise an `InputError` if writing would destroy what is not the command's own."""
        self._check_kind()
        if self.force or not self.path.exists():
            return
        advice = "write somewhere else, or give --force to replace it"
        if any(_holds(self.path, source) for source in self.inputs):
            raise InputError(f"{self.path} {'holds' if self.folder else 'is also'} an input; {advice}")
        empty = not any(self.path.iterdir()) if self.folder else not self.path.stat().st_size
        if not empty and not self.is_own():
            raise InputError(f"{self.path} exists, and is not as this same command left it; {advice}")

    def is_own(self) -> bool:
        """Whether the path holds just what an earlier run of the same command wrote."""
        try:
            return self._note().read_text("ascii") == self._signature()
        except OSError, RuntimeError:
            return False

    def record(self) -> None:
        """Note what is at the path as the command's own. `claimed` does so when it ends."""
        with suppress(OSError, RuntimeError):  # with no home to write in, the next run needs --force
            self._note().parent.mkdir(parents=True, exist_ok=True)
            self._note().write_text(self._signature(), "ascii")

    def _check_kind(self) -> None:
        if self.path.exists() and not (self.path.is_dir() if self.folder else self.path.is_file()):
            raise InputError(f"{self.path} is not a {'folder' if self.folder else 'plain file'}; name one")

    def _note(self) -> Path:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        return cache / "spacy-subword" / "outputs" / _digest(str(self.path.resolve()))

    def _signature(self) -> str:
        sources = {"-" if path == STANDARD_STREAM else str(path.resolve()) for path in self.inputs}
        return _digest((self.command, [] if self.disposable else sorted(sources), _state(self.path)))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def _state(path: Path) -> list[tuple[str, int, int]]:
    """The name, size and time of a file, or of each file in a folder."""
    files = sorted(filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]))
    return [(str(file.relative_to(path)), file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def _holds(path: Path, source: Path) -> bool:
    """Whether `path` is `source`, or a folder above it. Standard input may be redirected from a file."""
    try:
        if source == STANDARD_STREAM:
            return os.path.samestat(os.fstat(sys.stdin.fileno()), path.stat())
        return source.samefile(path) or source.resolve().is_relative_to(path.resolve())
    except OSError, ValueError:
        return False


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs from writing `path`. Taking the lock also shows that its folder can be written."""
    target = path.resolve()
    missing = [folder for folder in target.parents if not folder.exists()]
    lock = filelock.FileLock(target.with_name(f".{target.name}.lock"), blocking=False)
    with ExitStack() as stack:
        for folder in reversed(missing):
            stack.callback(_quietly_remove, folder)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(lock)
        except filelock.Timeout:
            raise InputError(f"another run is writing {path}; wait for it, or write somewhere else") from None
        except OSError as error:
            above = next(folder for folder in target.parents if folder.exists())
            cause = error.strerror if above.is_dir() else f"{above} is a file, not a folder"
            raise InputError(f"{path} cannot be written: {cause}") from error
        stack.callback(_quietly_remove, Path(lock.lock_file))
        for scrap in target.parent.glob(f".{glob.escape(target.name)}.draft-*"):  # of a run that was killed
            if not (scrap / f"{target.name}.previous").exists():
                shutil.rmtree(scrap, ignore_errors=True)
        yield


def _quietly_remove(path: Path) -> None:
    """Remove a file, or a folder if it is empty."""
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path of the same name to write a file or folder at; on success it becomes `target`.

    Each file and folder keeps the mode of the one that it replaces.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{target.name}.draft-", dir=target.parent))
    draft, previous = scratch / target.name, scratch / f"{target.name}.previous"
    try:
        yield draft
        for new in (*draft.rglob("*"), draft):
            if (old := target / new.relative_to(draft)).exists() and old.is_dir() == new.is_dir():
                shutil.copymode(old, new)
        if draft.is_dir() and target.is_dir():  # a rename cannot replace a folder that holds files
            target.rename(previous)
        draft.replace(target)
    finally:
        if previous.exists() and not target.exists():
            previous.rename(target)
        shutil.rmtree(scratch)
