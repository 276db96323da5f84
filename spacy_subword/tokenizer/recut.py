"""Sentences whose words no person cut, in the words that a tokenizer gives them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import accumulate, pairwise

from spacy.tokens import Doc

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.tokenizer.chunks import find_unspaced, graphemes


def needs_recutting(sentence: Sentence) -> bool:
    """Whether its words are only there to carry entities: cut by a rule of thumb, or a character each."""
    return is_by_character(sentence) or (sentence.guessed_cuts and _has_no_word_labels(sentence))


def is_by_character(sentence: Sentence) -> bool:
    """Whether it comes from a file with a character a row, as entity corpora in Chinese do."""
    if sentence.spaces is not None or not _has_no_word_labels(sentence):
        return False
    unspaced = [word for word in sentence.words if not word.isascii() and find_unspaced(word)]
    return bool(unspaced) and all(len(word) == 1 or len(graphemes(word)) == 1 for word in unspaced)


def recut(sentence: Sentence, tokenizer: Callable[[str], Doc]) -> Sentence:
    """The same text and entities in the tokenizer's words, which are also cut where an entity needs it."""
    return cut_at(sentence, ((t.idx, t.idx + len(t)) for t in tokenizer(text_of(sentence)) if not t.is_space))


def text_of(sentence: Sentence) -> str:
    return "".join(_pieces(sentence))


def cut_at(sentence: Sentence, spans: Iterable[tuple[int, int]]) -> Sentence:
    """`spans` are the places of the new words in `text_of(sentence)`."""
    pieces = _pieces(sentence)
    text, old_starts = "".join(pieces), list(accumulate(map(len, pieces), initial=0))
    old_ends = [start + len(word) for start, word in zip(old_starts, sentence.words, strict=False)]
    entities = [(old_starts[a], old_ends[b - 1], label) for a, b, label in sentence.entities or ()]
    edges = sorted({at for *span, _ in entities for at in span})
    starts, words = [], []
    for first, last in spans:
        for start, end in pairwise(
            [first, *edges[bisect_right(edges, first) : bisect_left(edges, last)], last]
        ):
            if word := text[start:end].strip():
                starts.append(text.index(word, start))
                words.append(word)

    def index(offset: int) -> int:
        return bisect_left(starts, offset)

    found = [Entity(index(start), index(end), label) for start, end, label in entities]
    unknown = {
        i
        for old in sentence.unknown_entities
        for i in range(bisect_right(starts, old_starts[old]) - 1, index(old_ends[old]))
    }
    return replace(
        sentence,
        words=words,
        spaces=[text.startswith(" ", start + len(word)) for start, word in zip(starts, words, strict=True)],
        entities=sentence.entities and found,
        multiwords=[],
        unknown_starts=tuple(
            sorted({index(old_starts[i]) for i in sentence.unknown_starts} - {0, len(words)})
        ),
        unknown_entities=tuple(sorted(unknown)),
        guessed_cuts=True,
    )


def _pieces(sentence: Sentence) -> list[str]:
    """Each word with any space after it. Rows of characters have one only between words of another script."""
    words = sentence.words
    spaces = sentence.spaces or [
        len(a + b) > 2 and (a + b).isalnum() and not find_unspaced(a + b) for a, b in pairwise([*words, " "])
    ]
    return [word + " " * space for word, space in zip(words, spaces, strict=True)]


def _has_no_word_labels(sentence: Sentence) -> bool:
    return not sentence.heads and not any(getattr(sentence, kind.field) for kind in WORD_ANNOTATIONS)
