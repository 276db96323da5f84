"""The reader for `spacy train`: any corpus format, as short Docs of several sentences."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_subword.corpus.docs import to_doc
from spacy_subword.corpus.read import ReadOptions
from spacy_subword.corpus.reshape import surface
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.predict import run_together
from spacy_subword.pipeline.component import AUGMENTED
from spacy_subword.pipeline.scoring import CORPUS
from spacy_subword.text.scripts import upper
from spacy_subword.training.corpora import LAYERS, Share, load

#: A file with no sentence breaks is cut into Docs of this length.
_LONGEST_DOC = 256
_TAGS = ["POS", "TAG", "MORPH"]


@spacy.registry.readers("spacy_subword.Corpus.v1")
def create_reader(
    path: str | list[str] | None,
    options: dict[str, Any] | None = None,
    share: Share = "all",
    max_sentences: int | None = None,
    join: int = 64,
    capitals: float = 0.0,
    gold_tags: bool = False,
    seed: int = 0,
) -> Callable[[Language], Iterable[Example]]:
    """Read one corpus or several, with `ReadOptions` as a dict.

    Sentences are joined until a Doc has between a quarter of `join` words and all of them; 0 joins none. A
    share of the Docs, `capitals`, is repeated in capitals. With `gold_tags`, components get the tags as input.
    """
    made: list[tuple[Vocab, list[Example]]] = []

    def docs(vocab: Vocab, corpus: str) -> Iterator[Doc]:
        rng = random.Random(seed)
        sentences = load(corpus, ReadOptions(**options or {}), share=share, max_sentences=max_sentences)
        for group in _groups(sentences, join, rng):
            yield from _docs(vocab, group, {CORPUS: corpus})
            if contracted := [view for sentence in group if (view := _contractions_only(sentence))]:
                yield from _docs(vocab, contracted, {CORPUS: corpus, "surface_view": True})
            if rng.random() < capitals:
                shouted = replace(group[0], words=[upper(word) for word in group[0].words], multiwords=[])
                yield from _docs(vocab, [shouted], {CORPUS: corpus, AUGMENTED: True, "surface_view": True})

    def examples(nlp: Language) -> list[Example]:
        if path is None:
            raise InputError("the corpus has no path: give --paths.train and --paths.dev")
        if not made or made[0][0] is not nlp.vocab:
            references = (
                doc
                for corpus in ([path] if isinstance(path, str) else path)
                for doc in docs(nlp.vocab, corpus)
            )
            made[:] = [(nlp.vocab, [Example(_unlabelled(doc, gold_tags), doc) for doc in references])]
        return made[0][1]

    return examples


def _groups(sentences: Sequence[Sentence], join: int, rng: random.Random) -> Iterator[list[Sentence]]:
    """Runs of sentences that have the same layers, so that a Doc is wholly annotated for each or not at all."""
    group: list[Sentence] = []
    room = 0
    for sentence in sentences:
        if group and (room <= 0 or (group[0].entities is None) != (sentence.entities is None)):
            yield group
            group = []
        if not group:
            room = rng.randint(join // 4, join)
        group.append(sentence)
        room -= len(sentence.words)
    if group:
        yield group


def _docs(vocab: Vocab, sentences: Sequence[Sentence], user_data: dict[str, Any]) -> Iterator[Doc]:
    whole = to_doc(vocab, run_together(sentences))
    starts = range(0, len(whole), _LONGEST_DOC)
    for doc in [whole[at : at + _LONGEST_DOC].as_doc() for at in starts] if starts[1:] else [whole]:
        doc.has_unknown_spaces = whole.has_unknown_spaces
        doc.user_data.update(user_data)
        yield doc


def _contractions_only(sentence: Sentence) -> Sentence | None:
    """The sentence as raw text gives it, annotated only on the tokens that cannot be cut into their words."""
    view = surface(sentence)
    if len(view.words) == len(sentence.words):
        return None
    forms = {token.form for token in sentence.multiwords}
    columns: dict[str, Any] = {
        layer: [value if word in forms else None for word, value in zip(view.words, column, strict=True)]
        for layer in LAYERS[:-1]
        if (column := getattr(view, layer))
    }
    return replace(view, **columns)


def _unlabelled(reference: Doc, gold_tags: bool) -> Doc:
    orths, spaces = reference.to_array(["ORTH", "SPACY"]).T.tolist()
    doc = Doc(reference.vocab, words=orths, spaces=list(map(bool, spaces)))
    return doc.from_array(_TAGS, reference.to_array(_TAGS)) if gold_tags else doc  # type: ignore[arg-type]
