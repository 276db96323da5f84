"""The reader for `spacy train`: any corpus format, as short Docs of several sentences."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_subword.corpus.docs import to_doc
from spacy_subword.corpus.read import ReadOptions
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.predict import run_together
from spacy_subword.marks import AUGMENTED, CORPUS, UNTRUSTED_CUTS
from spacy_subword.training.augment import contractions_only, in_capitals
from spacy_subword.training.corpora import Share, load

#: A file with no sentence breaks is cut into Docs of this length.
_LONGEST_DOC = 256
_VIEW = {UNTRUSTED_CUTS: True}
_TAGS = ["POS", "TAG", "MORPH"]


@spacy.registry.readers("spacy_subword.Corpus.v1")
def create_reader(
    path: str | list[str] | None,
    options: dict[str, Any] | None = None,
    share: Share = "all",
    max_sentences: int | None = None,
    join: int = 64,
    repeats: int = 1,
    capitals: float = 0.0,
    labelled: str | None = None,
    gold_tags: bool = False,
    seed: int = 0,
) -> Callable[[Language], Iterable[Example]]:
    """Read one corpus or several, with `ReadOptions` as a dict. docs/training.md describes the settings."""
    made: list[tuple[Vocab, list[Example]]] = []

    def docs(vocab: Vocab, sentences: list[Sentence], repeats: int, notes: dict[str, Any]) -> Iterator[Doc]:
        rng, altered = random.Random(seed), notes | _VIEW | {AUGMENTED: True}
        for repeat in range(repeats):
            for group in _groups(sentences, join, rng):
                yield from _docs(vocab, group, altered if repeat else notes)
                if contracted := list(filter(None, map(contractions_only, group))):
                    yield from _docs(vocab, contracted, altered if repeat else notes | _VIEW)
                if rng.random() < capitals:
                    yield from _docs(vocab, [in_capitals(group[0])], altered)

    def references(vocab: Vocab) -> Iterator[Doc]:
        if path is None:
            raise InputError("the corpus has no path: give --paths.train and --paths.dev")
        for corpus in [path] if isinstance(path, str) else path:
            sentences = load(corpus, ReadOptions(**options or {}), share=share, max_sentences=max_sentences)
            yield from docs(vocab, sentences, repeats, {CORPUS: corpus})
        if labelled is not None:
            yield from docs(vocab, load(labelled, ReadOptions()), 1, _VIEW)

    def examples(nlp: Language) -> list[Example]:
        if not made or made[0][0] is not nlp.vocab:
            made[:] = [
                (nlp.vocab, [Example(_unlabelled(doc, gold_tags), doc) for doc in references(nlp.vocab)])
            ]
        return made[0][1]

    return examples


def _groups(sentences: Sequence[Sentence], join: int, rng: random.Random) -> Iterator[list[Sentence]]:
    """Runs of sentences. A Doc is annotated for entities either throughout or not at all."""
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


def _unlabelled(reference: Doc, gold_tags: bool) -> Doc:
    orths, spaces = reference.to_array(["ORTH", "SPACY"]).T.tolist()
    doc = Doc(reference.vocab, words=orths, spaces=list(map(bool, spaces)))
    return doc.from_array(_TAGS, reference.to_array(_TAGS)) if gold_tags else doc  # type: ignore[arg-type]
