"""The sentences of a training run: read once, capped, and split if there is no dev set."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.corpus.read import ReadOptions, Report, read
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError

Share = Literal["all", "train", "dev"]
LAYERS = tuple(annotation.field for annotation in ANNOTATIONS.values())

#: A tenth of a corpus is held out, up to this many sentences, in runs that keep their context.
_MOST_HELD_OUT, _RUN = 1000, 5
#: Parsed files, by path and options. spaCy's registry passes a reader only config values, so they wait here.
_already_read: ContextVar[dict[Any, list[Sentence]]] = ContextVar("already_read")


@contextmanager
def reading_once() -> Iterator[None]:
    """Inside this block a path is read once, however many readers ask for it. Standard input needs that."""
    token = _already_read.set(_already_read.get({}))
    try:
        yield
    finally:
        _already_read.reset(token)


def load(
    path: str,
    options: ReadOptions,
    *,
    share: Share = "all",
    max_sentences: int | None = None,
    report: Report | None = None,
) -> list[Sentence]:
    """The `train` and `dev` shares are disjoint, and the same for every seed. The cap applies last."""
    known, key = _already_read.get({}), (path, repr(options))
    if key not in known:
        known[key] = list(read(path, options, report=report))
    sentences = known[key]
    if not annotated_layers(sentences):
        raise InputError(f"{path} has no annotation to learn from: no tags, lemmas or entities")
    if share != "all":
        if len(sentences) < 2:
            raise InputError(f"{path} has one sentence, which is too few to hold some out: give --dev")
        held_out = _sample(len(sentences), min(max(len(sentences) // 10, 1), _MOST_HELD_OUT))
        sentences = [s for i, s in enumerate(sentences) if (i in held_out) == (share == "dev")]
    if max_sentences is not None and len(sentences) > max_sentences:
        sentences = [sentences[i] for i in sorted(_sample(len(sentences), max_sentences))]
    return sentences


def annotated_layers(sentences: Sequence[Sentence]) -> set[str]:
    return {layer for layer in LAYERS if any(getattr(sentence, layer) for sentence in sentences)}


def _sample(total: int, size: int) -> set[int]:
    run = _RUN if size >= 10 * _RUN else 1
    starts = list(range(0, total, run))
    random.Random(0).shuffle(starts)
    return set([i for start in starts for i in range(start, min(start + run, total))][:size])
