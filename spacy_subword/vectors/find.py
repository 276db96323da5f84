"""What `--vectors` takes, and the table that each choice gives."""

import re
from bisect import bisect_right
from collections import Counter
from pathlib import Path

from spacy_subword.errors import InputError
from spacy_subword.vectors.bpemb import find_pair, is_bpemb, load_bpemb
from spacy_subword.vectors.catalogue import load_published
from spacy_subword.vectors.fasttext import load_fasttext
from spacy_subword.vectors.table import Kind, VectorTable
from spacy_subword.vectors.transformer import load_transformer

_SIZES = (1_000, 3_000, 5_000, 10_000, 25_000, 50_000, 100_000)
#: The number of sentences from which each next size is best.
_CORPUS_SIZES = (1_080, 1_120, 1_535, 2_550, 6_550, 36_000)

_PUBLISHED = ("bpemb", "multibpemb")
_FASTTEXT_NAME = re.compile(r".+\.(bin|vec|ftz)(\.(gz|bz2|xz))?")
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@\w[\w./-]*)?", re.ASCII)


def vocabulary_size(n_sentences: int) -> int:
    """The BPE vocabulary size for a corpus, after Appendix C of Heinzerling and Strube (2019)."""
    return _SIZES[bisect_right(_CORPUS_SIZES, n_sentences)]


def table_kind(source: str) -> Kind:
    """What `load_table` would give, told from names alone."""
    if source in _PUBLISHED:
        return "bpemb"
    path = Path(source).expanduser()
    if (path / "config.json").is_file() or (path / "tokenizer.json").is_file():
        return "transformer"
    kind: Kind | None = (
        "bpemb" if is_bpemb(path) else "fasttext" if _FASTTEXT_NAME.fullmatch(path.name) else None
    )
    if kind and path.exists():
        return kind
    if not kind and not path.exists() and _HUB_NAME.fullmatch(source):
        return "transformer"
    problem = "is not a kind of vectors that can be read" if path.exists() else "does not exist"
    raise InputError(
        f"{source} {problem}. Vectors are bpemb, multibpemb, a Hugging Face model's name or folder, "
        "a BPEmb .model or its folder, or a fastText .bin or .vec"
    )


def load_table(
    source: str, *, lang: str, words: Counter[str], n_sentences: int, size: int | None = None
) -> VectorTable:
    """Load, and if need be download, the table for a corpus with these `words` and this many sentences.

    `size` picks among BPEmb's vocabulary sizes, and sets how far the other kinds are pruned.
    """
    if size is not None and size < 1:
        raise InputError(f"the vocabulary size must be positive, not {size}")
    if source in _PUBLISHED:
        return load_published(lang if source == "bpemb" else "multi", size or vocabulary_size(n_sentences))
    kind, path = table_kind(source), Path(source).expanduser()
    if kind == "bpemb":
        return load_bpemb(*find_pair(path, size or vocabulary_size(n_sentences)))
    if kind == "fasttext":
        return load_fasttext(path, words, size)
    return load_transformer(str(path) if path.exists() else source, words, size)
