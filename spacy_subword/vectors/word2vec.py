"""word2vec's two file formats, which BPEmb and fastText's `.vec` use, read without holding the whole file."""

import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import smart_open

from spacy_subword.download import archived_files
from spacy_subword.errors import InputError
from spacy_subword.vectors.table import Vectors

#: Whether to keep a word, given its place in the file.
Keep = Callable[[int, str], bool]


@contextmanager
def reading(path: Path, what: str) -> Iterator[IO[bytes]]:
    """Open a file, compressed or alone in an archive. A failure to parse it says that it is not `what`."""
    try:
        if path.name.endswith(".tar.gz"):
            with archived_files(path) as files:
                _, file = next(files, ("", io.BytesIO()))
                yield file
        else:
            with smart_open.open(path, "rb") as file:
                yield file
    except InputError:
        raise
    except (ValueError, EOFError, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot read {path} as {what}: {error}") from error


def read_exactly(file: IO[bytes], n_bytes: int) -> bytes:
    data = file.read(n_bytes)
    if len(data) != n_bytes:
        raise EOFError("it is cut short")
    return data


def read_until(file: IO[bytes], end: bytes) -> str:
    text = b"".join(iter(lambda: read_exactly(file, 1), end))
    return text.decode(errors="replace")


def read_word2vec(path: Path, keep: Keep = lambda rank, word: True) -> tuple[list[str], Vectors]:
    """The words that `keep` accepts and their vectors. The file is binary if `.bin` is in its suffixes."""
    binary = ".bin" in path.suffixes[-3:]
    words, rows = [], []
    with reading(path, "word2vec vectors") as file:
        header = file.readline(100).split()
        if len(header) != 2 or not all(field.isdigit() and int(field) for field in header):
            raise ValueError("its first line is not the number of vectors and their width")
        n_words, width = map(int, header)
        for rank in range(n_words):
            if binary:
                word, values = read_until(file, b" ").lstrip("\n"), read_exactly(file, 4 * width)
            else:
                key, _, values = file.readline().partition(b" ")
                word = key.decode(errors="replace")
                if not values:
                    raise EOFError(f"it has {rank:,} of its {n_words:,} vectors")
            if keep(rank, word):
                row = np.frombuffer(values, "<f4") if binary else np.array(values.split(), np.float32)
                if len(row) != width:
                    raise ValueError(f"line {rank + 2:,} has {len(row)} numbers, not {width}")
                words.append(word)
                rows.append(row)
    return words, np.array(rows, np.float32)


def write_word2vec(path: Path, words: list[str], vectors: Vectors) -> None:
    """Write the binary format."""
    with path.open("wb") as file:
        file.write(b"%d %d\n" % vectors.shape)
        for word, row in zip(words, vectors.astype("<f4"), strict=True):
            file.write(word.encode() + b" " + row.tobytes())
