"""An input file as numbered lines, with a look at its beginning and errors that say where."""

import io
import lzma
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

import smart_open

from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.errors import InputError

#: Readers settle a file's layout on this many characters, and stream the rest.
HEAD_SIZE = 1_000_000
#: The most characters in a line of a corpus. Prose has no limit.
MAX_LINE = 10_000_000
#: A compressed file may unpack to this many times its size, or to `SAFE_SIZE` bytes if that is more.
MAX_EXPANSION, SAFE_SIZE = 200, 20_000_000

BOM = "\ufeff"
_COMPRESSED = (".gz", ".bz2", ".xz")


def suffix(path: Path) -> str:
    """The suffix that tells the format: `.conllu` for `train.conllu.gz`."""
    return (Path(path.stem) if path.suffix in _COMPRESSED else path).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """A file, decompressed, or standard input for `-`."""
    if str(path) == "-":
        yield sys.stdin.buffer
    else:
        with smart_open.open(path.absolute(), "rb") as file:
            yield file


class Stream:
    """Can be iterated once. Line ends are kept as they are."""

    def __init__(self, path: Path, options: ReadOptions, report: Report | None = None) -> None:
        self.name = "standard input" if str(path) == "-" else str(path)
        self.suffix = suffix(path)
        self.options = options
        self._report = report
        self._said: set[str] = set()
        self._rest = self._read(path)
        self.head: list[str] = []
        size = 0
        while size < HEAD_SIZE and (line := next(self._rest, "")):
            self.head.append(line)
            size += len(line)
        self.bom = BOM if self.head and self.head[0].startswith(BOM) else ""
        if self.bom:
            self.head[0] = self.head[0][1:]
        if size < HEAD_SIZE and not any(map(str.strip, self.head)):
            self.say("the file is empty")

    def pieces(self) -> Iterator[str]:
        """The lines, with very long ones in several pieces."""
        return chain(self.head, self._rest)

    def __iter__(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(self.pieces(), 1):
            if len(line) > MAX_LINE:
                raise self.error(number, f"the line is longer than {MAX_LINE:,} characters")
            yield number, line

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {cause}")

    def say(self, news: str) -> None:
        if self._report:
            self._report(f"{self.name}: {news}")

    def say_once(self, line: int, news: str) -> None:
        """Report the first line that `news` is true of."""
        if news not in self._said:
            self._said.add(news)
            self.say(f"at line {line} and perhaps later, {news}")

    def _read(self, path: Path) -> Iterator[str]:
        number, encoding = 1, self.options.encoding
        advice = "name its encoding with --encoding, such as --encoding cp1252 or --encoding utf-16"
        try:
            with open_bytes(path) as raw:
                file = io.TextIOWrapper(raw, encoding, newline="")
                try:
                    while line := file.readline(MAX_LINE + 2):
                        if "\0" in line:
                            raise self.error(number, f"a NUL character. If this is a text file, {advice}")
                        yield line
                        number += 1
                finally:
                    if not raw.closed:
                        file.detach()  # or it would close standard input
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object[: error.start].count(b"\n")
            raise self.error(number, f"the text is not {encoding}; {advice}") from error
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{self.name} cannot be read: {error}") from error
