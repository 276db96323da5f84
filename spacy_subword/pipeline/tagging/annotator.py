"""Turning batches into output with one pipeline."""

import gc
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from spacy_subword.corpus.docs import DocReader, to_doc
from spacy_subword.corpus.formats.prose import MAX_PARAGRAPH, split_paragraphs
from spacy_subword.corpus.formats.stream import MAX_LINE
from spacy_subword.corpus.reshape import surface_forms
from spacy_subword.corpus.sentence import Place, Sentence
from spacy_subword.corpus.write import WRITERS
from spacy_subword.errors import InputError
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.pipeline.tagging.batches import Given, ItemBatch, Text
from spacy_subword.pipeline.tagging.fill import LAYERS, Template, fill
from spacy_subword.pipeline.tagging.places import Locator

#: Once the vocabulary has this many strings, a batch's new ones are dropped after it. Before then they are
#: kept, since spaCy's tokenizer caches nothing that may be dropped.
MAX_STRINGS = 300_000

#: The line break before an item of a list, which is a sign of a sentence's end.
_BEFORE_ITEM = re.compile(r"\n(?=[ \t]*(?:[-*+•◦▪‣·–—]|[0-9]{1,3}[.)]|[a-z]\))[ \t])")
_TOKEN_CONFIDENCES = ("pos", "tag", "lemma", "head", "dep")


@dataclass(slots=True)
class Result:
    words: int
    #: The output or, for a format that only the whole file can be written in, the sentences and their names.
    text: str = ""
    named: list[tuple[Sentence, str]] = field(default_factory=list)
    #: Predicted layers that the file being filled in has no column for.
    unplaced: list[str] = field(default_factory=list)


class Annotator:
    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        nlp.max_length = max(nlp.max_length, MAX_LINE)
        self._read, self._locate = DocReader(nlp.vocab), Locator()

    def __call__(self, batch: ItemBatch, to: str, confidence: bool = False) -> Result:
        zone = self.nlp.memory_zone() if len(self.nlp.vocab.strings) > MAX_STRINGS else nullcontext()
        with zone, self._measuring() if confidence else nullcontext():
            match batch.items:
                case [Template(), *_]:
                    return self._fill(batch.items, confidence)
                case [Given(), *_]:
                    named = self._tag_words(batch, confidence)
                case _:
                    named = self._tag_text(batch, to, confidence)
        words = sum(len(sentence.words) for sentence, _ in named)
        if to in WRITERS:
            return Result(words, "".join(WRITERS[to](*pair) for pair in named))
        return Result(words, named=named)

    @contextmanager
    def _measuring(self) -> Iterator[None]:
        heads: list[Any] = [
            own for _, own in self.nlp.pipeline if isinstance(getattr(own, "confidence", None), bool)
        ]
        if not heads:
            raise InputError("--confidence needs a pipeline with spacy-subword's components")
        before = [head.confidence for head in heads]
        try:
            for head in heads:
                head.confidence = True
            yield
        finally:
            for head, value in zip(heads, before, strict=True):
                head.confidence = value

    def _tag_text(self, batch: ItemBatch, to: str, confidence: bool) -> list[tuple[Sentence, str]]:
        """Sentences are named by their paragraph or record, and their place in it."""
        items: list[Text] = batch.items
        texts = [_paragraphs(item, nfc=to == "conllu") for item in items]
        whole = [item.one_sentence for item, own in zip(items, texts, strict=True) for _ in own]
        inputs = zip(chain.from_iterable(texts), whole, strict=True)
        docs = list(self.nlp.pipe([self._as_one_sentence(text) if one else text for text, one in inputs]))
        starts = [0, *accumulate(map(len, docs))][:-1] if whole and all(whole) else None
        paragraphs = iter(self._read.finish(docs, self._split(docs, starts, confidence)))
        tagged = [list(islice(paragraphs, len(own))) for own in texts]

        forms = [
            [form for own in item for sentence in own for form in surface_forms(sentence)] for item in tagged
        ]
        passages = [item.passage for item in items]
        firsts, lasts = self._locate([own.text for own in passages], [own.start for own in passages], forms)
        named, at = [], 0
        for number, (item, own) in enumerate(zip(items, tagged, strict=True), batch.first):
            count = 0
            for paragraph in own:
                for sentence in paragraph:
                    bounds = slice(at, at := at + len(sentence.words))
                    opens = item.place.opens_document and not count, sentence is paragraph[0]
                    sentence.place = Place(
                        *item.place[:3], *_of_tokens(sentence, firsts[bounds], lasts[bounds]), *opens
                    )
                    named.append((sentence, f"{number}-{(count := count + 1)}"))
                if paragraph and paragraph[-1].spaces:
                    paragraph[-1].spaces[-1] = True
        return named

    def _as_one_sentence(self, text: str) -> Doc:
        doc = self.nlp.make_doc(text)
        for token in doc:
            token.is_sent_start = token.i == 0
        return doc

    def _tag_words(self, batch: ItemBatch, confidence: bool) -> list[tuple[Sentence, str]]:
        items: list[Given] = batch.items
        tagged = self._predict([item.sentence for item in items], confidence)
        for sentence, (_, place, text) in zip(tagged, items, strict=True):
            sentence.place, forms = place, surface_forms(sentence)
            if text and "".join(text.split()) == "".join("".join(forms).split()):
                starts, ends = _of_tokens(sentence, *self._locate([text], [0], [forms]))
                sentence.place = place._replace(starts=starts, ends=ends)
        return [(sentence, str(number)) for number, sentence in enumerate(tagged, batch.first)]

    def _fill(self, blanks: list[Template], confidence: bool) -> Result:
        tagged = self._predict([form.sentence for form in blanks], confidence)
        layers = [layer for layer in LAYERS if any(getattr(s, layer) is not None for s in tagged)]
        parts = []
        unplaced: set[str] = set()
        for form, sentence in zip(blanks, tagged, strict=True):
            columns = form.layout.columns(layers)
            unplaced.update(layer for layer in layers if layer not in columns)
            parts.append(fill(form, sentence, columns))
        return Result(sum(len(s.words) for s in tagged), "".join(parts), unplaced=sorted(unplaced))

    def _predict(self, sentences: list[Sentence], confidence: bool) -> list[Sentence]:
        """The same words with the pipeline's annotation, and none of their own."""
        filled = [Sentence(own.words, own.spaces) for own in sentences if own.words]
        docs = list(self.nlp.pipe(to_doc(self.nlp.vocab, [own], annotated=False) for own in filled))
        if list(map(len, docs)) != [len(own.words) for own in filled]:
            raise InputError("the pipeline merges or splits words, so it can tag raw text only")
        results = iter(self._split(docs, [0, *accumulate(map(len, docs))][:-1], confidence))
        return [
            replace(
                next(results), spaces=own.spaces, multiwords=own.multiwords, guessed_cuts=own.guessed_cuts
            )
            if own.words
            else own
            for own in sentences
        ]

    def _split(self, docs: list[Doc], starts: Sequence[int] | None, confidence: bool) -> list[Sentence]:
        sentences = self._read.split(docs, starts)
        if confidence:
            columns = _confidences(docs)
            edges = pairwise([0, *accumulate(len(sentence.words) for sentence in sentences)])
            for sentence, (start, end) in zip(sentences, edges, strict=True):
                sentence.confidences = {layer: values[start:end] for layer, values in columns.items()}
                if sentence.entities is not None:
                    sentence.confidences.setdefault("entity", [None] * (end - start))
        return sentences


def _paragraphs(item: Text, *, nfc: bool) -> list[str]:
    """What the pipeline gets: single spaces, and line breaks only before the items of a list."""
    text = item.passage.plain() if item.passage.spelling or item.one_sentence else item.passage.text
    text = unicodedata.normalize("NFC", text) if nfc else text  # which UD defines CoNLL-U to be in
    if item.one_sentence or ("\n" not in text.rstrip() and len(text) <= MAX_PARAGRAPH):
        return [text] if (text := " ".join(text.split())) else []
    parts = (
        _BEFORE_ITEM.split(own) for own in split_paragraphs(text.splitlines(keepends=True)) if own.strip()
    )
    return ["\n".join(" ".join(line.split()) for line in lines if line.strip()) for lines in parts]


def _of_tokens(sentence: Sentence, starts: list[int], ends: list[int]) -> tuple[list[int], list[int]]:
    """Give each word of a multiword token the place of the whole, which its last word has."""
    for start, end, _ in sentence.multiwords:
        starts[start:end], ends[start:end] = (
            [starts[end - 1]] * (end - start),
            [ends[end - 1]] * (end - start),
        )
    return starts, ends


def _confidences(docs: list[Doc]) -> dict[str, list[float | None]]:
    """For each token of all the Docs. An entity's words have that of the entity."""
    names = [name for name in _TOKEN_CONFIDENCES if Token.has_extension(f"{name}_confidence")]
    columns = {name: [token._.get(f"{name}_confidence") for doc in docs for token in doc] for name in names}
    columns["entity"] = []
    for doc in docs if Span.has_extension("ent_confidence") else ():
        own = [None] * len(doc)
        for entity in doc.ents:
            own[entity.start : entity.end] = [entity._.ent_confidence] * len(entity)
        columns["entity"] += own
    return {
        name: [None if value is None else round(value, 4) for value in values]
        for name, values in columns.items()
        if values.count(None) < len(values)
    }


@contextmanager
def undisturbed() -> Iterator[None]:
    """Keep the garbage collector from going through all of spaCy and torch for every few batches."""
    frozen = gc.get_freeze_count()
    gc.freeze()
    try:
        yield
    finally:
        if not frozen:
            gc.unfreeze()


@lru_cache(maxsize=2)
def cached_annotator(model: str, gpu_id: int, saved_at: int = 0) -> Annotator:
    """`saved_at` keeps a worker that outlives its model from using the old one."""
    return Annotator(load_pipeline(model, gpu_id))


def annotate(model: str, gpu_id: int, to: str, confidence: bool, batch: ItemBatch) -> Result:
    annotator = cached_annotator(model, gpu_id)
    with undisturbed():
        return annotator(batch, to, confidence)
