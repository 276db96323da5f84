"""Learning BPEmb's kind of vectors from raw text: SentencePiece BPE, then skip-gram over the pieces."""

import re
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import numpy as np

from spacy_subword.errors import InputError
from spacy_subword.extras import require
from spacy_subword.vectors.segmenter import Segmenter, learn_segmenter
from spacy_subword.vectors.table import Table

#: The most distinct words held at once.
N_WORDS = 2_000_000
_N_SHARDS = 32
#: gensim ignores what follows a line's first 10,000 pieces.
_LINE_LENGTH = 500


def learn_vectors(
    texts: Iterable[str],
    *,
    size: int = 10_000,
    width: int = 100,
    window: int = 5,
    epochs: int = 5,
    seed: int = 0,
    workers: int = 1,
) -> Table:
    """Read the paragraphs in `texts` once, into temporary files. With one worker the result is repeatable."""
    word2vec = require("gensim.models", "vectors").Word2Vec
    with tempfile.TemporaryDirectory(prefix="spacy-subword-") as scratch:
        shards = [Path(scratch, f"words-{i}") for i in range(_N_SHARDS)]
        words = _deal(texts, shards)
        if not words:
            raise InputError("there is no text to learn vectors from")
        segmenter = learn_segmenter(words, size)
        corpus = Path(scratch, "pieces")
        _write_pieces(shards, segmenter, corpus)
        learnt = word2vec(
            corpus_file=str(corpus),
            sg=1,
            min_count=1,
            vector_size=width,
            window=window,
            epochs=epochs,
            seed=seed,
            workers=workers,
        ).wv
    # Pieces that only occur inside longer ones get the mean: a zero row has no cosine.
    vectors = np.tile(learnt.vectors.mean(axis=0), (segmenter.size, 1))
    vectors[[int(key) for key in learnt.index_to_key]] = learnt.vectors
    return Table(segmenter, vectors, "bpemb")


def word_pattern() -> re.Pattern[str]:
    """Punctuation at a word's edges comes off it, as it will in the tokenized text that a model gets."""
    marks = re.escape("".join(c for c in map(chr, range(1 << 16)) if unicodedata.category(c)[0] == "P"))
    return re.compile(rf"[^\s{marks}]+(?:[{marks}][^\s{marks}]+)*|[{marks}]")


def _deal(texts: Iterable[str], shards: list[Path]) -> Counter[str]:
    """Count the words, and deal the texts out, so that languages given in turn are learnt together."""
    counts: Counter[str] = Counter()
    pattern = word_pattern()
    with ExitStack() as stack:
        files = [stack.enter_context(shard.open("w", encoding="utf-8", errors="replace")) for shard in shards]
        for i, text in enumerate(texts):
            words = pattern.findall(text)
            print(" ".join(words), file=files[i % len(files)])
            counts.update(words)
            if len(counts) > N_WORDS:
                counts = Counter(dict(counts.most_common(N_WORDS // 2)))
    return counts


def _write_pieces(shards: list[Path], segmenter: Segmenter, corpus: Path) -> None:
    @lru_cache(maxsize=N_WORDS // 4)
    def ids(word: str) -> list[str]:
        return [str(i) for i in segmenter([word])[0]]

    with corpus.open("w", encoding="ascii") as output:
        for shard in shards:
            with shard.open(encoding="utf-8") as lines:
                for line in lines:
                    pieces = [i for word in line.split() for i in ids(word)]
                    for start in range(0, len(pieces), _LINE_LENGTH):
                        print(" ".join(pieces[start : start + _LINE_LENGTH]), file=output)
            shard.unlink()
