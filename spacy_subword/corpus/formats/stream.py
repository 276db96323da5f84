"""An input file: errors that say where, counts of what is left out, and text as numbered lines."""

import io
import lzma
import os
import stat
import sys
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import smart_open

from spacy_subword.ahead import read_ahead
from spacy_subword.corpus.options import ReadOptions, Report, counted
from spacy_subword.errors import InputError

#: Readers settle a file's layout on this many characters, and stream the rest.
HEAD_SIZE = 1_000_000
#: The most characters in a line of a corpus. Prose has no limit.
MAX_LINE = 10_000_000
MAX_BLANK_LINES = 100_000
#: A compressed file may unpack to this many times its size, or to `SAFE_SIZE` bytes if that is more.
MAX_EXPANSION, SAFE_SIZE = 300, 20_000_000
#: Seconds for which text from a slow pipe waits for more.
PATIENCE = 0.2

BOM = "\ufeff"
_COMPRESSED = (".gz", ".bz2", ".xz")
_ADVICE = "name its encoding with --encoding, which applies to every file that the command reads"


def suffix(path: Path) -> str:
    """The suffix that tells the format: `.conllu` for `train.conllu.gz`."""
    return (Path(path.stem) if path.suffix in _COMPRESSED else path).suffix.lower()


def is_pipe(path: Path) -> bool:
    """Whether the input is a pipe or a terminal, and so may be slow."""
    try:
        return not stat.S_ISREG((os.fstat(sys.stdin.fileno()) if str(path) == "-" else path.stat()).st_mode)
    except OSError, ValueError:
        return False


def unpacked_limit(size: int) -> int:
    return max(SAFE_SIZE, MAX_EXPANSION * size)


class Source:
    """A file that is being read.

    `raw` is for input to a pipeline: a file in doubt is prose, and text that comes without words stays text.
    With `notes`, readers keep what is no annotation in `Sentence.notes`.
    """

    #: What the numbers in messages count.
    unit = "line"
    #: Whether this is a slow pipe, whose reader must not wait for a sample.
    slow = False

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        report: Report | None = None,
        *,
        raw: bool = False,
        notes: bool = False,
    ) -> None:
        self.path, self.options, self.report, self.raw, self.notes = path, options, report, raw, notes
        self.name = "standard input" if str(path) == "-" else str(path)
        self.suffix = suffix(path)
        self._said: set[str] = set()
        self._labels: dict[str, str] = {}
        self._left_out: Counter[str] = Counter()
        packed = path.suffix in _COMPRESSED and path.is_file()
        self._limit = unpacked_limit(path.stat().st_size) if packed else sys.maxsize

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, {self.unit} {line}: {cause}")

    def too_large(self) -> InputError:
        return InputError(f"{self.name} unpacks to over {MAX_EXPANSION} times its size, which no corpus does")

    def say(self, news: str) -> None:
        if self.report:
            self.report(f"{self.name}: {news}")

    def say_once(self, line: int, news: str) -> None:
        """Report the first line that `news` is true of."""
        if news not in self._said:
            self._said.add(news)
            self.say(f"at {self.unit} {line} and perhaps later, {news}")

    def label(self, line: int, label: str) -> str:
        """An entity type in NFC. Two that differ only in case or width are pointed out."""
        label = unicodedata.normalize("NFC", label)
        if (
            first := self._labels.setdefault(unicodedata.normalize("NFKC", label).casefold(), label)
        ) != label:
            self.say_once(line, f"{label} and {first} count as two entity types")
        return label

    def leave_out(self, what: str, count: int = 1) -> None:
        """Count something that is not read, for `finish` to report."""
        self._left_out[what] += count

    def finish(self) -> None:
        for what, count in (+self._left_out).items():
            self.say(f"left out {counted(count, what)}")

    def chunks(self) -> Iterator[bytes]:
        """The file's bytes, decompressed."""
        size = 0
        with self._open() as file:
            while chunk := file.read(2**16):
                if (size := size + len(chunk)) > self._limit:
                    raise self.too_large()
                yield chunk

    @contextmanager
    def _open(self) -> Iterator[IO[bytes]]:
        try:
            if str(self.path) != "-":
                with smart_open.open(self.path.absolute(), "rb") as file:
                    yield file
            elif is_pipe(self.path):  # unbuffered, as Python cannot exit while a thread waits on `sys.stdin`
                yield io.FileIO(sys.stdin.fileno(), closefd=False)
            else:
                yield sys.stdin.buffer
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{self.name} cannot be read: {error}") from error


class Stream(Source):
    """A text file, with a look at its beginning. Can be iterated once. Line ends are kept as they are.

    When a pipe is slow, `enough` says whether the lines so far settle its format.
    """

    def __init__(self, *args: Any, enough: Callable[[Stream], bool] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.head: list[str] = []
        self.bom = ""
        lines = self._read()
        first: Iterator[str | None] = self._first(lines)
        if enough and is_pipe(self.path):
            first = read_ahead(first, 1000, PATIENCE)
        for line in first:
            if line is not None:
                self.head.append(line)
            elif enough and enough(self):
                self.slow = True
                break
        self._rest = chain(filter(None, first), lines)
        if not self.slow and sum(map(len, self.head)) < HEAD_SIZE and not any(map(str.strip, self.head)):
            self.say("the file is empty")

    def pieces(self) -> Iterator[str]:
        """The lines, with very long ones in several pieces."""
        return chain(self.head, self._rest)

    def __iter__(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(self.pieces(), 1):
            if len(line) > MAX_LINE:
                raise self.error(number, f"the line is longer than {MAX_LINE:,} characters")
            yield number, line

    def _first(self, lines: Iterator[str]) -> Iterator[str]:
        size = 0
        while size < HEAD_SIZE and (line := next(lines, "")):
            if not size and line.startswith(BOM):
                self.bom = BOM
            yield line if size else line.removeprefix(BOM)
            size += len(line)

    def _read(self) -> Iterator[str]:
        number, filled, size, encoding = 1, 0, 0, self.options.encoding
        try:
            with self._open() as raw:
                file = io.TextIOWrapper(raw, encoding, newline="")
                try:
                    while line := file.readline(MAX_LINE + 2):
                        if "\0" in line:
                            raise self.error(number, f"a NUL character. If this is a text file, {_ADVICE}")
                        if not line.isspace():
                            filled = number
                        elif number - filled > MAX_BLANK_LINES:
                            raise self.error(filled + 1, f"over {MAX_BLANK_LINES:,} blank lines in a row")
                        if (size := size + len(line)) > self._limit:
                            raise self.too_large()
                        yield line
                        number += 1
                finally:
                    if not raw.closed:
                        file.detach()  # or it would close standard input
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object[: error.start].count(b"\n")
            raise self.error(number, f"the text is not {encoding}; {_ADVICE}") from error
