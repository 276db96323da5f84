"""What `--vectors` takes, and the table that each choice gives."""

from bisect import bisect_right
from collections import Counter
from pathlib import Path

from spacy_subword.vectors.bpemb import find_pair, load_bpemb
from spacy_subword.vectors.table import Kind, Table

_SIZES = (1_000, 3_000, 5_000, 10_000, 25_000, 50_000, 100_000)
_CORPUS_SIZES = (1_080, 1_120, 1_535, 2_550, 6_550, 36_000)


def vocabulary_size(n_sentences: int) -> int:
    """The BPE vocabulary size for a corpus, after Appendix C of Heinzerling and Strube (2019)."""
    return _SIZES[bisect_right(_CORPUS_SIZES, n_sentences)]


def table_kind(source: str) -> Kind:
    return "bpemb"


def load_table(
    source: str, *, lang: str, words: Counter[str], n_sentences: int, size: int | None = None
) -> Table:
    return load_bpemb(*find_pair(Path(source), size))
