"""Turning batches into output with one pipeline."""

import unicodedata
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache

from spacy.language import Language

from spacy_subword.corpus.docs import DocReader, split_doc, to_doc
from spacy_subword.corpus.formats.stream import MAX_LINE
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import WRITERS
from spacy_subword.errors import InputError
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.pipeline.tagging.batches import ItemBatch
from spacy_subword.pipeline.tagging.fill import LAYERS, Template, fill

#: Once the vocabulary has this many strings, a batch's new ones are dropped after it. Before then they are
#: kept, since spaCy's tokenizer caches nothing that may be dropped.
MAX_STRINGS = 300_000


@dataclass(slots=True)
class Result:
    data: bytes
    words: int
    #: Predicted layers that the file being filled in has no column for.
    unplaced: list[str] = field(default_factory=list)


class Annotator:
    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        nlp.max_length = max(nlp.max_length, MAX_LINE)
        self._read = DocReader(nlp.vocab)

    def __call__(self, batch: ItemBatch, to: str) -> Result:
        with self.nlp.memory_zone() if len(self.nlp.vocab.strings) > MAX_STRINGS else nullcontext():
            match batch.items:
                case [Template(), *_]:
                    return self._fill(batch.items)
                case [Sentence(), *_]:
                    return self._tag_words(batch, to)
                case _:
                    return self._tag_text(batch, to)

    def _tag_text(self, batch: ItemBatch, to: str) -> Result:
        """Sentences are named by their paragraph and their place in it. UD defines CoNLL-U as NFC."""
        texts = (
            [unicodedata.normalize("NFC", text) for text in batch.items] if to == "conllu" else batch.items
        )
        docs, parts = list(self.nlp.pipe(texts)), []
        for number, sentences in enumerate(self._read(docs), batch.first):
            if sentences and sentences[-1].spaces:
                sentences[-1].spaces[-1] = True
            parts += ["# newpar\n"] * bool(sentences and to == "conllu")
            parts += (WRITERS[to](sentence, f"{number}-{i}") for i, sentence in enumerate(sentences, 1))
        return Result("".join(parts).encode(), sum(map(len, docs)))

    def _tag_words(self, batch: ItemBatch, to: str) -> Result:
        tagged = self._predict(batch.items)
        text = "".join(WRITERS[to](sentence, str(n)) for n, sentence in enumerate(tagged, batch.first))
        return Result(text.encode(), sum(len(sentence.words) for sentence in tagged))

    def _fill(self, blanks: list[Template]) -> Result:
        tagged = self._predict([form.sentence for form in blanks])
        layers = [layer for layer in LAYERS if any(getattr(s, layer) is not None for s in tagged)]
        parts = []
        unplaced: set[str] = set()
        for form, sentence in zip(blanks, tagged, strict=True):
            columns = form.layout.columns(layers)
            unplaced.update(layer for layer in layers if layer not in columns)
            parts.append(fill(form, sentence, columns))
        return Result("".join(parts).encode(), sum(len(s.words) for s in tagged), sorted(unplaced))

    def _predict(self, sentences: list[Sentence]) -> list[Sentence]:
        """The same words with the pipeline's annotation, and none of their own."""
        docs = self.nlp.pipe(to_doc(self.nlp.vocab, [s], annotated=False) for s in sentences if s.words)
        tagged = []
        for sentence in sentences:
            result = split_doc(next(docs), [0])[0] if sentence.words else sentence
            if len(result.words) != len(sentence.words):
                raise InputError("the pipeline merges or splits words, so it can tag raw text only")
            tagged.append(replace(result, spaces=sentence.spaces, multiwords=sentence.multiwords))
        return tagged


@lru_cache(maxsize=2)
def cached_annotator(model: str, gpu_id: int, saved_at: int = 0) -> Annotator:
    """`saved_at` keeps a worker that outlives its model from using the old one."""
    return Annotator(load_pipeline(model, gpu_id))


def annotate(model: str, gpu_id: int, to: str, batch: ItemBatch) -> Result:
    return cached_annotator(model, gpu_id)(batch, to)
