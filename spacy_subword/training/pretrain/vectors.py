"""Learning BPEmb's kind of vectors from raw text: SentencePiece BPE, then GloVe over the pieces."""

import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import IO

import numpy as np
import torch

from spacy_subword.errors import InputError
from spacy_subword.training.pretrain.glove import count_pairs, fit_glove
from spacy_subword.vectors.segmenter import Segmenter, learn_segmenter
from spacy_subword.vectors.table import VectorTable

#: The most distinct words held at once.
N_WORDS = 2_000_000
_PIECES_A_BLOCK = 2_000_000


def learn_vectors(
    texts: Iterable[str],
    *,
    size: int = 10_000,
    width: int = 100,
    window: int = 5,
    epochs: int = 5,
    seed: int = 0,
    workers: int = 1,
) -> VectorTable:
    """Read the paragraphs in `texts` once, into a temporary file. `workers` is the number of threads."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as scratch:
        if not (words := _write_words(texts, scratch)):
            raise InputError("there is no text to learn vectors from")
        segmenter = learn_segmenter(words, size)
        scratch.seek(0)
        counts = count_pairs(_pieces(scratch, segmenter), segmenter.size, window)
    threads = torch.get_num_threads()
    torch.set_num_threads(workers)
    try:
        return VectorTable(segmenter, fit_glove(counts, width, epochs, seed), "bpemb")
    finally:
        torch.set_num_threads(threads)


def word_pattern() -> re.Pattern[str]:
    """Punctuation at a word's edges comes off it, as it will in the tokenized text that a model gets."""
    marks = re.escape("".join(c for c in map(chr, range(1 << 16)) if unicodedata.category(c)[0] == "P"))
    return re.compile(rf"[^\s{marks}]+(?:[{marks}][^\s{marks}]+)*|[{marks}]")


def _write_words(texts: Iterable[str], file: IO[str]) -> Counter[str]:
    """Write each text as a line of words, and count them."""
    counts: Counter[str] = Counter()
    pattern = word_pattern()
    for text in texts:
        words = pattern.findall(text)
        print(" ".join(words), file=file)
        counts.update(words)
        if len(counts) > N_WORDS:
            counts = Counter(dict(counts.most_common(N_WORDS // 2)))
    return counts


def _pieces(lines: Iterable[str], segmenter: Segmenter) -> Iterator[np.ndarray]:
    """Blocks of piece ids, with -1 after each line."""
    ids = lru_cache(maxsize=N_WORDS // 4)(lambda word: segmenter([word])[0])
    block: list[int] = []
    for line in lines:
        block += [*(piece for word in line.split() for piece in ids(word)), -1]
        if len(block) >= _PIECES_A_BLOCK:
            yield np.array(block, np.int32)
            block = []
    yield np.array(block, np.int32)
