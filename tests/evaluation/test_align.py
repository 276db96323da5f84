"""Alignment, checked against the CoNLL 2018 scorer on random ways to cut the same text."""

import io
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from udtools import udeval

from spacy_subword.corpus.sentence import Multiword, Sentence
from spacy_subword.evaluation.align import align
from spacy_subword.evaluation.flat import FlatCorpus
from spacy_subword.evaluation.predict import PipelineOutput
from spacy_subword.evaluation.scores import Evaluation

TEXT = "abcdefghijkl"
RELATIONS = st.sampled_from(["obl", "obl:tmod", "obj"])
FEATURES = st.sampled_from(["Case=Nom", "Case=Nom|Typo=Yes", "Number[psor]=Sing", "Case=Acc"])


@st.composite
def analyses(draw):
    """`TEXT` cut into sentences and tokens, some of which stand for several words."""
    cuts = sorted({0, len(TEXT), *draw(st.sets(st.integers(1, len(TEXT) - 1), min_size=3))})
    sentences = []
    for start, end in pairwise(cuts):
        if not sentences or draw(st.integers(0, 3)) == 0:
            sentences.append(Sentence([], upos=[]))
        sentence, form = sentences[-1], TEXT[start:end]
        words = draw(st.sampled_from([[form], [form], ["x", "y"], ["Y", "z", "x"]]))
        if len(words) > 1:
            sentence.multiwords.append(Multiword(len(sentence.words), len(sentence.words) + len(words), form))
        sentence.words += words
        sentence.upos += [draw(st.sampled_from(["NOUN", "VERB"])) for _ in words]
    for sentence in sentences:
        order = draw(st.permutations(range(len(sentence.words))))
        sentence.heads = [0] * len(order)
        for n, word in enumerate(order[1:], 1):
            sentence.heads[word] = 1 + draw(st.sampled_from(order[:n]))
        sentence.deprels = [draw(RELATIONS) if head else "root" for head in sentence.heads]
        sentence.feats = [draw(FEATURES) for _ in order]
    return sentences


def conllu(sentences):
    lines = []
    for sentence in sentences:
        for i, (word, upos) in enumerate(zip(sentence.words, sentence.upos, strict=True)):
            lines += [
                f"{i + 1}-{end}\t{form}" + "\t_" * 8 for at, end, form in sentence.multiwords if at == i
            ]
            tree = f"{sentence.heads[i]}\t{sentence.deprels[i]}"
            lines.append(f"{i + 1}\t{word}\t_\t{upos}\t_\t{sentence.feats[i]}\t{tree}\t_\t_")
        lines.append("")
    return io.StringIO("\n".join(lines) + "\n")


@given(analyses(), analyses())
def test_scores_equal_those_of_the_conll_2018_scorer(gold, predicted):
    official = udeval.evaluate(*(udeval.load_conllu(conllu(side), "", {}) for side in (gold, predicted)))
    table = FlatCorpus.of(predicted)
    prediction = PipelineOutput(table, table, table.bounds[:-1])
    scores = Evaluation(FlatCorpus.of(gold), prediction, tokens=True, sentences=True).scores
    names = {"token_f": "Tokens", "word_f": "Words", "sents_f": "Sentences", "upos": "UPOS"}
    names |= {"ufeats": "UFeats", "uas": "UAS", "las": "LAS"}
    assert {name: scores[name] for name in names} == {name: official[key].f1 for name, key in names.items()}


def test_words_of_a_multiword_token_pair_up_by_form():
    gold = Sentence(["I", "do", "n't", "go"], multiwords=[Multiword(1, 3, "don't")])
    assert align(FlatCorpus.of([gold]), FlatCorpus.of([Sentence(["I", "do", "n'", "t", "go"])])).tolist() == [
        0,
        1,
        -1,
        4,
    ]
