"""Sentence breaks for a file of words that has none."""

from spacy.pipeline import Sentencizer
from spacy.vocab import Vocab

from spacy_subword.corpus.docs import split_doc, to_doc
from spacy_subword.corpus.formats.offsets import possible_starts
from spacy_subword.corpus.sentence import Sentence

#: A longer run of words with no tree is taken to be several sentences.
LONGEST_SENTENCE = 256
_ENDINGS = frozenset(Sentencizer.default_punct_chars)


def with_breaks(sentence: Sentence) -> list[Sentence]:
    """Cut a long run of words after the marks that end sentences, but inside no entity."""
    words = sentence.words
    if len(words) <= LONGEST_SENTENCE or sentence.heads or sentence.unknown_starts:
        return [sentence]
    inside = {i for start, end, _ in sentence.entities or () for i in range(start + 1, end)}
    starts, ended = [0], False
    for i, word in enumerate(words):
        if ended and word[0].isalnum():
            starts += [i] * (i not in inside)
            ended = False
        ended = ended or _ENDINGS.issuperset(word)
    pieces = split_doc(to_doc(Vocab(), [sentence]), starts)
    for piece in pieces:
        if len(piece.words) > LONGEST_SENTENCE:
            piece.unknown_starts = possible_starts(piece.words)
    return pieces
