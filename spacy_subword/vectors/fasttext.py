"""fastText's `.bin` and `.vec` files, cut down while they are read: a published `.bin` is 7 GB."""

import json
import struct
from collections import Counter
from pathlib import Path
from typing import IO

import numpy as np
lazy from scipy import sparse

from spacy_subword.vectors.ngrams import by_word, ngram_buckets
from spacy_subword.vectors.segmenter import FastTextSegmenter
from spacy_subword.vectors.table import Vectors, VectorTable
from spacy_subword.vectors.word2vec import Keep, read_exactly, read_until, read_word2vec, reading

N_WORDS = 50_000

_MAGIC = 793712314
_ROWS_A_READ = 8192


def load_fasttext(path: Path, words: Counter[str], size: int | None = None) -> VectorTable:
    """Keep the corpus's words, the file's first `size` words, and `size` n-gram rows."""
    size = size or N_WORDS
    wanted = {form for word in words for form in (word, word.lower())}

    def keep(rank: int, word: str) -> bool:
        return rank < size or word in wanted

    if ".vec" not in path.suffixes[-2:]:
        with reading(path, "a fastText model") as file:
            return _read_bin(file, keep, words, size)
    kept, vectors = read_word2vec(path, keep)
    return _table(kept, [], (0, 0, 0), vectors)


def _table(
    words: list[str], buckets: list[int], ngrams: tuple[int, int, int], vectors: Vectors
) -> VectorTable:
    fields = {"words": words, "buckets": buckets, "ngrams": ngrams, "lower": _is_lower(words)}
    return VectorTable(
        FastTextSegmenter(json.dumps(fields, ensure_ascii=False).encode()), vectors, "fasttext"
    )


def _is_lower(words: list[str]) -> bool:
    """Whether the model was learnt from lower-cased text, allowing for the odd character that was missed."""
    return 100 * sum(word != word.lower() for word in words) < len(words)


def _unpack(file: IO[bytes], layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, read_exactly(file, struct.calcsize(layout)))


def _read_header(file: IO[bytes], keep: Keep) -> tuple[dict[str, int], tuple[int, int, int], int, int]:
    """Read up to the input matrix: the kept words' rows, the n-gram settings, the word count, the width."""
    if _unpack(file, "<i") != (_MAGIC,):
        raise ValueError("it lacks fastText's signature (BPEmb vectors must be named *.w2v.bin)")
    _, width, *_, n_buckets, shortest, longest, _, _ = _unpack(file, "<13id")
    n_entries, n_words, _, _, n_pruned = _unpack(file, "<3i2q")
    rows = {}
    for rank in range(n_entries):
        word = read_until(file, b"\0")
        _unpack(file, "<qb")  # its count, and whether it is a label
        if rank < n_words and keep(rank, word):
            rows[word] = rank
    if n_pruned >= 0 or _unpack(file, "<b") != (0,):
        raise ValueError("it is quantized; use the full .bin or the .vec")
    if _unpack(file, "<2q") != (n_words + n_buckets, width) or not rows or width < 1:
        raise ValueError("its matrix does not match its vocabulary")
    return rows, (shortest, longest, n_buckets), n_words, width


def _read_bin(file: IO[bytes], keep: Keep, corpus: Counter[str], size: int) -> VectorTable:
    rows, ngrams, n_words, width = _read_header(file, keep)
    lower = _is_lower(list(rows))
    forms = {
        word.lower() if lower else word for word in corpus if word not in rows and word.lower() not in rows
    }
    unseen = sorted(form for form in forms if ngrams[2] and form.isprintable())
    words = [*rows, *unseen]
    hashes = by_word(*ngram_buckets(words, *ngrams), len(words))
    if "</s>" in rows:  # fastText gives its end of line no n-grams
        hashes[words.index("</s>")] = []
    buckets = sorted(bucket for bucket, _ in Counter(b for row in hashes for b in row).most_common(size))

    # The table is a linear map of the file's matrix. A word's own row makes up for the n-grams that
    # it loses, so that the mean of its rows here is its vector in the whole model.
    kept = set(buckets)
    columns, weights, ends = [], [], [0]
    for word, own in zip(words, hashes, strict=True):
        whole = [n_words + bucket for bucket in own] + ([rows[word]] if word in rows else [])
        left = [n_words + bucket for bucket in own if bucket in kept]
        columns += whole + left
        weights += [(len(left) + 1) / max(len(whole), 1)] * len(whole) + [-1.0] * len(left)
        ends.append(len(columns))
    for bucket in buckets:
        columns.append(n_words + bucket)
        weights.append(1.0)
        ends.append(len(columns))
    n_rows = n_words + ngrams[2]
    mapping = sparse.csr_array((weights, columns, ends), (len(ends) - 1, n_rows), np.float32).tocsc()

    vectors = np.zeros((mapping.shape[0], width), np.float32)
    for start in range(0, n_rows, _ROWS_A_READ):
        part = mapping[:, start : start + _ROWS_A_READ].tocsr()
        block = np.frombuffer(read_exactly(file, 4 * width * part.shape[1]), "<f4").reshape(-1, width)
        touched = np.flatnonzero(np.diff(part.indptr))
        vectors[touched] += part[touched] @ block
    return _table(words, buckets, ngrams, vectors)
