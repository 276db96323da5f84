"""Running any spaCy pipeline over gold sentences, and collecting what it says."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

from spacy_subword.corpus.annotations import UPOS, WORD_ANNOTATIONS
from spacy_subword.corpus.docs import from_doc, split_doc, surface, to_doc
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.flat import FlatCorpus

#: The Token extension that holds the confidence for each score.
_CONFIDENCE = {"upos": "pos_confidence", "tag": "tag_confidence", "lemma": "lemma_confidence"}
_SENTENCES_PER_BATCH = 256
_TAGS: list[Any] = [annotation.attribute for annotation in WORD_ANNOTATIONS if annotation.head == UPOS.head]


@dataclass
class PipelineOutput:
    #: The Docs token for token, one row of the table a Doc, so that no sentence start cuts an entity.
    tokens: FlatCorpus
    #: Syntactic words: from raw text, contractions are expanded and whitespace is gone.
    words: FlatCorpus
    #: The token that starts each sentence; `None` if the pipeline finds no sentences.
    sentence_starts: list[int] | None
    #: By score, one number a token (or an entity, under "ents"); NaN where the pipeline gave none.
    confidence: dict[str, np.ndarray] = field(default_factory=dict)


def predict(
    nlp: Language, gold: Sequence[Sentence], *, join: int, raw: bool, confidence: bool, gold_tags: bool
) -> PipelineOutput:
    """Annotate `join` sentences to a Doc, from their text if `raw`, or else from their words."""
    groups = (run_together(gold[at : at + join]) for at in range(0, len(gold), join))
    inputs = (_text(nlp, group) if raw else _words(nlp, group, gold_tags) for group in groups)
    batch_size = max(1, _SENTENCES_PER_BATCH // join)
    docs = _keeping_tags(nlp, inputs, batch_size) if gold_tags else nlp.pipe(inputs, batch_size=batch_size)
    tokens: list[Sentence] = []
    words: list[Sentence] = []
    starts: list[int] = []
    values: dict[str, list[float | None]] = {name: [] for name in (*_CONFIDENCE, "ents")}
    finds_sentences, at = False, 0
    with _confidence_on(nlp) if confidence else nullcontext():
        for doc in docs:
            tokens.append(replace(split_doc(doc, [0])[0], multiwords=[]))
            if raw:
                words += from_doc(doc)
            finds_sentences = finds_sentences or doc.has_annotation("SENT_START")
            starts += [at, *(at + 1 + np.flatnonzero(doc.to_array("SENT_START")[1:] == 1))]
            at += len(doc)
            if confidence:
                _collect_confidence(doc, values)
    table = FlatCorpus.of(tokens)
    arrays = {name: np.array(numbers, dtype=float) for name, numbers in values.items() if numbers}
    return PipelineOutput(
        table, FlatCorpus.of(words) if raw else table, starts if finds_sentences else None, arrays
    )


def run_together(group: Sequence[Sentence]) -> list[Sentence]:
    """Put a space between the sentences, unless they are in a script that puts none between words."""
    spaces = [space for sentence in group for space in sentence.spaces or ()]
    if len(group) == 1 or 4 * sum(spaces) < len(spaces):
        return list(group)
    return [*(replace(s, spaces=s.spaces and [*s.spaces[:-1], True]) for s in group[:-1]), group[-1]]


def _text(nlp: Language, group: Sequence[Sentence]) -> str:
    text = to_doc(nlp.vocab, [surface(sentence) for sentence in group], annotated=False).text.rstrip()
    if len(text) > nlp.max_length:
        raise InputError(
            f"{len(group)} sentences make {len(text):,} characters, and the pipeline takes "
            f"{nlp.max_length:,} at once: join fewer"
        )
    return text


def _words(nlp: Language, group: Sequence[Sentence], tags: bool) -> Doc:
    doc = to_doc(nlp.vocab, [replace(s, lemmas=None, entities=None) for s in group], annotated=tags)
    unknown: Any = np.zeros(len(doc), dtype="uint64")
    unknown[0] = 1
    return doc.from_array(["SENT_START"], unknown)


def _keeping_tags(nlp: Language, inputs: Iterable[Any], batch_size: int) -> Iterator[Doc]:
    """Run the components one at a time, and after each put back the tags that the Docs came with."""
    for docs in minibatch(inputs, batch_size):
        given = [doc.to_array(_TAGS) for doc in docs]
        for name in nlp.pipe_names:
            others = [other for other in nlp.pipe_names if other != name]
            docs = list(nlp.pipe(docs, batch_size=batch_size, disable=others))
            for doc, tags in zip(docs, given, strict=True):
                if len(doc) != len(tags):
                    raise InputError(f"{name} merges or splits words, so they cannot keep their gold tags")
                doc.from_array(_TAGS, np.where(tags, tags, doc.to_array(_TAGS)))
        yield from docs


@contextmanager
def _confidence_on(nlp: Language) -> Iterator[None]:
    components: list[Any] = [pipe for _, pipe in nlp.pipeline]
    switched = [pipe for pipe in components if getattr(pipe, "confidence", None) is False]
    try:
        for pipe in switched:
            pipe.confidence = True
        yield
    finally:
        for pipe in switched:
            pipe.confidence = False


def _collect_confidence(doc: Doc, values: dict[str, list[float | None]]) -> None:
    for name, extension in _CONFIDENCE.items():
        if Token.has_extension(extension):
            values[name] += (token._.get(extension) for token in doc)
    if Span.has_extension("confidence"):
        values["ents"] += (entity._.confidence for entity in doc.ents)
