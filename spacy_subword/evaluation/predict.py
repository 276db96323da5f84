"""Running any spaCy pipeline over gold sentences, and collecting what it says."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import batched
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.util import minibatch

from spacy_subword.corpus.annotations import UPOS, WORD_ANNOTATIONS
from spacy_subword.corpus.docs import from_doc, surface, to_doc
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.layers.batch.tokens import Tokens

#: The Token extension that holds the confidence for each score.
_CONFIDENCE = {"upos": "pos_confidence", "tag": "tag_confidence", "lemma": "lemma_confidence"}
_CONFIDENCE |= {"uas": "head_confidence", "las": "dep_confidence"}
#: The Span extensions for an entity's: ours, and the name that other pipelines use.
_ENTITY_CONFIDENCE = ("ent_confidence", "confidence")
_SENTENCES_PER_BATCH = 256
_TAGS: list[Any] = [annotation.attribute for annotation in WORD_ANNOTATIONS if annotation.head == UPOS.head]


@dataclass
class PipelineOutput:
    #: The Docs' tokens that are not whitespace, with their entities.
    tokens: FlatCorpus
    #: Syntactic words, with their labels: from raw text, contractions are expanded.
    words: FlatCorpus
    #: The token that starts each sentence; `None` if the pipeline finds no sentences.
    sentence_starts: list[int] | None
    #: By score, one number a token (or an entity, under "ents"); NaN where the pipeline gave none.
    confidence: dict[str, np.ndarray] = field(default_factory=dict)
    #: The labels that the pipeline says it has, features one by one.
    labels: Set[str] = frozenset()


def predict(
    nlp: Language, gold: Sequence[Sentence], *, join: int, raw: bool, confidence: bool, gold_tags: bool
) -> PipelineOutput:
    """Annotate `join` sentences to a Doc, from their text if `raw`, or else from their words."""
    groups = (run_together(gold[at : at + join]) for at in range(0, len(gold), join))
    inputs = (_text(nlp, group) if raw else _words(nlp, group, gold_tags, join == 1) for group in groups)
    batch_size = max(1, _SENTENCES_PER_BATCH // join)
    docs = _keeping_tags(nlp, inputs, batch_size) if gold_tags else nlp.pipe(inputs, batch_size=batch_size)
    table, words, finds_sentences = FlatCorpus(), list[Sentence](), False
    layers = {"sentence", "entity", *(() if raw else (*table.columns, "tree"))}
    values: dict[str, list[float | None]] = defaultdict(list)
    with _confidence_on(nlp) if confidence else nullcontext():
        for batch in batched(docs, batch_size, strict=False):
            table.add(tokens := Tokens(batch), layers)
            if raw:
                words += (sentence for doc in batch for sentence in from_doc(doc))
            finds_sentences = finds_sentences or any(doc.has_annotation("SENT_START") for doc in batch)
            for name, numbers in _confidences(tokens) if confidence else ():
                values[name] += numbers
    return PipelineOutput(
        table,
        FlatCorpus.of(words) if raw else table,
        table.bounds[:-1] if finds_sentences else None,
        {name: np.array(numbers, dtype=float) for name, numbers in values.items() if numbers},
        _declared_labels(nlp),
    )


def _declared_labels(nlp: Language) -> set[str]:
    labels = [label for _, pipe in nlp.pipeline for label in getattr(pipe, "labels", None) or ()]
    texts = [label for label in labels if isinstance(label, str)]
    parts = {part.removeprefix("POS=") for label in texts for part in label.split("|")}
    return {*texts, *parts, *(label.partition(":")[0] for label in texts), "root"}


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
            f"the pipeline takes {nlp.max_length:,} characters at once, and "
            + (
                f"{len(group)} sentences make {len(text):,}: join fewer"
                if group[1:]
                else f"one sentence has {len(text):,}. Does the file lack the blank lines that end sentences?"
            )
        )
    return text


def _words(nlp: Language, group: Sequence[Sentence], tags: bool, whole: bool) -> Doc:
    """With `whole`, the pipeline is told where sentences start, as it is when `tag` fills in a corpus."""
    if tags:
        group = [replace(s, lemmas=None, entities=None, heads=None, deprels=None) for s in group]
    doc = to_doc(nlp.vocab, group, annotated=tags)
    if not whole:
        unknown: Any = np.zeros(len(doc), dtype="uint64")
        unknown[0] = 1
        doc.from_array(["SENT_START"], unknown)
    return doc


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


def _confidences(tokens: Tokens) -> Iterator[tuple[str, list[float | None]]]:
    places = [rows[:, 0].tolist() for rows in tokens.split(tokens.read(["IDX"]))]
    for name, extension in _CONFIDENCE.items():
        if Token.has_extension(extension):
            default, _, getter, _ = Token.get_extension(extension)
            if getter:
                values = [getter(token) for doc in tokens.docs for token in doc]
            else:  # as `token._.get`, which takes longer than the prediction
                pairs: Any = zip(tokens.docs, places, strict=True)
                values = [
                    doc.user_data.get(("._.", extension, at, None), default)
                    for doc, ats in pairs
                    for at in ats
                ]
            yield name, list(map(values.__getitem__, tokens.kept.tolist()))
    if names := list(filter(Span.has_extension, _ENTITY_CONFIDENCE)):
        spans = (span for doc in tokens.docs for span in doc.ents if not span.text.isspace())
        given = (map(span._.get, names) for span in spans)
        yield (
            "ents",
            [
                next((float(sure) for sure in own if isinstance(sure, float | np.floating)), None)
                for own in given
            ],
        )
