"""Writing then reading gives the same corpus."""

import tempfile
from dataclasses import replace
from pathlib import Path

import conllu
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_subword.corpus.docs import DocReader, from_doc, to_doc
from spacy_subword.corpus.formats.docbin import to_docbin
from spacy_subword.corpus.read import read
from spacy_subword.corpus.reshape import space_multiwords
from spacy_subword.corpus.sentence import Entity, Multiword, Sentence
from spacy_subword.corpus.write import WRITERS
from spacy_subword.text.entities import to_spans

LETTERS = st.characters(exclude_categories=["Cc", "Cs", "Z"], exclude_characters="\ufeff")
WORDS = st.text(LETTERS, min_size=1, max_size=3) | st.sampled_from(["#", '"', "_", "O", "1", "Hà Nội", "a,b"])
LABELS = {
    "lemmas": WORDS.filter(lambda word: word != "_"),
    "upos": st.sampled_from(["NOUN", "CONJ", "X"]),
    "xpos": st.sampled_from(["NN", "N;PL", "_", "$,"]),
    "feats": st.sampled_from(["", "Case=Nom", "Number=Sing|NumType=Card"]),
    "spaces": st.booleans(),
    "entities": st.sampled_from(["O", "B-PER", "I-PER", "B-a|b c"]),
}


@st.composite
def corpora(draw):
    layers = draw(st.sets(st.sampled_from(sorted(LABELS))))
    sentences = []
    for words in draw(st.lists(st.lists(WORDS, min_size=1, max_size=5), min_size=1, max_size=3)):
        sentence = Sentence(
            words, **{layer: [draw(LABELS[layer]) for _ in words] for layer in sorted(layers)}
        )
        if sentence.entities:
            sentence.entities = [Entity(*span) for span in to_spans(sentence.entities)]
        if sentence.feats and not any(sentence.feats):
            sentence.feats[0] = (
                "Case=Acc"  # CoNLL-U cannot tell a file with no features from one without FEATS
            )
        if sentence.xpos and set(sentence.xpos) == {"_"}:
            sentence.xpos[0] = "NN"  # `_` throughout is a missing layer
        if len(words) > 1 and draw(st.booleans()):
            at = draw(st.integers(0, len(words) - 2))
            sentence.multiwords = [
                Multiword(at, at + 2, draw(st.sampled_from(["zum", words[at] + words[at + 1]])))
            ]
            space_multiwords(sentence, sentence.multiwords)
        sentences.append(sentence)
    return sentences


def written(sentences, to):
    return to_docbin(sentences) if to == "spacy" else "".join(WRITERS[to](s, "1") for s in sentences).encode()


def read_back(sentences, to):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"corpus.{to}")
        path.write_bytes(written(sentences, to))
        return list(read(path))


@pytest.mark.parametrize("to", ["conllu", "jsonl", "spacy"])
@given(sentences=corpora())
def test_every_field_survives(to, sentences):
    assert read_back(sentences, to) == sentences


@given(corpora())
@example([Sentence(["0", "Hà Nội"], entities=[Entity(1, 2, "a|b c")])])
@example([Sentence(["0", "0", "#"])])
def test_iob2_keeps_words_and_entities(sentences):
    expected = [Sentence(s.words, entities=s.entities) for s in sentences]
    assert read_back(sentences, "iob2") == expected


@given(corpora())
def test_another_library_reads_the_conllu(sentences):
    parsed = conllu.parse(written(sentences, "conllu").decode())
    forms = [[row["form"] for row in rows if isinstance(row["id"], int)] for rows in parsed]
    assert forms == [sentence.words for sentence in sentences]


@given(st.lists(corpora(), max_size=3), st.data())
def test_docs_give_the_same_sentences_together_and_alone(paragraphs, data):
    vocab, docs = Vocab(), []
    for sentences in paragraphs:
        if data.draw(st.integers(0, 5)) == 0:
            sentences.insert(1, Sentence([" "]))
        docs.append(
            doc := to_doc(vocab, [replace(s, spaces=s.spaces or [True] * len(s.words)) for s in sentences])
        )
        if (
            data.draw(st.booleans())
            and not (token := doc[data.draw(st.integers(0, len(doc) - 1))]).text.isspace()
        ):
            doc._.contractions = [
                (token.i, [("zu", "zu", "ADP", None, ""), ("dem", "der", "DET", "ART", "A=B")])
            ]
    docs.insert(data.draw(st.integers(0, len(docs))), to_doc(vocab, []))
    assert DocReader(vocab)(docs) == list(map(from_doc, docs))
