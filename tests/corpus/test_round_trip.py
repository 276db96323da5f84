"""Writing then reading gives the same corpus."""

import tempfile
from dataclasses import replace
from pathlib import Path

import conllu
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_subword.corpus.convert import OUTPUTS, render
from spacy_subword.corpus.docs import DocReader, from_doc, to_doc
from spacy_subword.corpus.formats.docbin import to_docbin
from spacy_subword.corpus.read import read
from spacy_subword.corpus.reshape import expand, space_multiwords, surface, without_whitespace
from spacy_subword.corpus.sentence import Entity, Multiword, Sentence
from spacy_subword.corpus.trees import fault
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
def trees(draw, length, partial=True):
    order = draw(st.permutations(range(1, length + 1)))
    heads = [0] * length
    for n, word in enumerate(order[1:], 1):
        heads[word - 1] = draw(st.sampled_from([*order[:n], *[None] * partial]))
    return heads


@st.composite
def corpora(draw):
    layers = draw(st.sets(st.sampled_from(sorted(LABELS))))
    sentences = []
    for words in draw(st.lists(st.lists(WORDS, min_size=1, max_size=5), min_size=1, max_size=3)):
        sentence = Sentence(
            words, **{layer: [draw(LABELS[layer]) for _ in words] for layer in sorted(layers)}
        )
        if tags := sentence.entities:
            sentence.entities = [Entity(*span) for span in to_spans(tags)]
            sentence.unknown_entities = tuple(i for i, tag in enumerate(tags) if tag == "O")[1::2]
        if "lemmas" in layers:
            sentence.heads = draw(trees(len(words)))
            sentence.deprels = [{0: "root", None: None}.get(head, "nmod:poss") for head in sentence.heads]
        if len(words) > 2:
            sentence.unknown_starts = draw(st.sampled_from([(), (1,)]))
        sentence.guessed_cuts = "upos" in layers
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
    named = ((sentence, "1") for sentence in sentences)
    return to_docbin(sentences) if to == "spacy" else "".join(render(to, named)).encode()


def read_back(sentences, to):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"corpus{OUTPUTS[to].suffix}")
        path.write_bytes(written(sentences, to))
        return list(read(path))


@pytest.mark.parametrize("to", ["csv", "tsv", "vertical", "webanno"])
@settings(max_examples=25)
@given(sentences=corpora())
def test_the_formats_of_other_tools_keep_the_annotation(to, sentences):
    for before, after in zip(sentences, read_back(sentences, to), strict=True):
        for layer in ("words", "lemmas", "upos", "feats", "entities", "heads", "deprels"):
            assert getattr(before, layer) == getattr(after, layer), layer
        assert before.unknown_starts == after.unknown_starts or to in ("vertical", "webanno")
        assert before.xpos == after.xpos or (to == "vertical" and "_" in before.xpos)


@settings(max_examples=25)
@given(corpora())
def test_label_studio_gets_the_text_and_its_entities(sentences):
    sentences = [replace(sentence, multiwords=[]) for sentence in sentences]

    def marked(sentence):
        return [
            ("".join("".join(sentence.words[a:b]).split()), label) for a, b, label in sentence.entities or ()
        ]

    assert list(map(marked, read_back(sentences, "label-studio"))) == list(map(marked, sentences))


@pytest.mark.parametrize("to", ["conllu", "jsonl", "spacy"])
@given(sentences=corpora())
def test_every_field_survives(to, sentences):
    assert read_back(sentences, to) == sentences


@given(corpora())
@example([Sentence(["0", "Hà Nội"], entities=[Entity(1, 2, "a|b c")])])
@example([Sentence(["0", "0", "#"])])
def test_iob2_keeps_words_and_entities(sentences):
    expected = [
        Sentence(s.words, entities=s.entities, unknown_entities=s.unknown_entities) for s in sentences
    ]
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


@given(trees(6, partial=False), st.integers(0, 3), st.sets(st.integers(0, 5), max_size=5), st.data())
def test_a_tree_stays_one_when_words_are_merged_dropped_or_expanded(heads, at, places, data):
    deprels = [data.draw(st.sampled_from(["case", "obj"])) if head else "root" for head in heads]
    sentence = Sentence(list("abcdef"), heads=heads, deprels=deprels)
    parts = [("de", "de", "ADP", None, None), ("lui", None, None, None, None)]
    for result in (
        surface(replace(sentence, multiwords=[Multiword(at, at + 3, "x")])),
        without_whitespace(replace(sentence, words=[" " if i in places else "a" for i in range(6)])),
        expand(sentence, dict.fromkeys(places, parts)),
    ):
        assert len(result.heads) == len(result.words) and None not in result.heads
        assert fault(result.heads) is None
        assert [head == 0 for head in result.heads] == [deprel == "root" for deprel in result.deprels]
        assert result.heads.count(0) == 1
