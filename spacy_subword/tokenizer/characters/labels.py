"""One label a character: what it becomes, and what ends there.

A label is a template. With `=` for ITSELF, `+` for SEAM and `|` for END:

    北京的      =  =|  =|          two tokens
    Hà Nội     =  =  =  =  =  =|   one token, since nothing ends before the space
    du         =  e+le|            the words `de` and `le`
"""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from spacy_subword.corpus.sentence import Sentence
from spacy_subword.text.scripts import lower, upper
from spacy_subword.tokenizer.chunks import chunk_spelling, find_unspaced

ITSELF, SEAM, END = "\x00", "\x01", "\x02"
#: The labels of a character that stays itself: inside a word, at a token's end, and at a seam.
PLAIN = ITSELF, ITSELF + END, ITSELF + SEAM
#: Aligning is quadratic, so a longer token that its words do not spell is taken as one word.
_LONGEST_ALIGNED = 100


class Stretch(NamedTuple):
    """Where a word lies in a text. Its lemma is folded."""

    start: int
    end: int
    tag: str
    lemma: str


class Labelled(NamedTuple):
    """A sentence's text, with a space after it unless its script needs none."""

    text: str
    labels: list[str]
    words: list[Stretch]


def label(sentence: Sentence) -> Labelled:
    text, labels, words = "", list[str](), []
    for form, start, end in _tokens(sentence):
        parts = tuple(lower(_spelling(word)) for word in sentence.words[start:end])
        own = token_labels(lower(form), parts)
        seams = [at for at, name in enumerate(own, 1) for _ in range(name.count(SEAM))]
        for i, left, right in zip(range(start, end), [0, *seams], [*seams, len(form)], strict=False):
            tag, lemma = ((column and column[i]) or "" for column in (sentence.upos, sentence.lemmas))
            if left < right:
                words.append(Stretch(len(text) + left, len(text) + right, tag, lower(_spelling(lemma))))
        space = sentence.spaces is None or sentence.spaces[end - 1]
        if end == len(sentence.words) and not find_unspaced(text + form):
            space = True
        text += form + " " * space
        labels += own + (ITSELF,) * space
    return Labelled(text, labels, words)


@lru_cache(4096)
def token_labels(form: str, parts: tuple[str, ...]) -> tuple[str, ...]:
    """The labels that make these words of a token. What is added goes with the character before it."""
    labels = [ITSELF] * len(form)
    if "".join(parts) == form and all(parts):
        for at in accumulate(map(len, parts[:-1])):
            labels[at - 1] += SEAM
    elif len(parts) > 1 and len(form) <= _LONGEST_ALIGNED:
        target = SEAM.join(parts)
        for action, start, end, left, right in SequenceMatcher(None, form, target, False).get_opcodes():
            if action == "insert":
                added = target[left:right]
                labels[max(start - 1, 0)] = labels[start - 1] + added if start else added + ITSELF
            elif action != "equal":
                labels[start:end] = [target[left:right]] + [""] * (end - start - 1)
    labels[-1] += END
    return tuple(labels)


def expand(form: str, labels: Sequence[str]) -> list[str]:
    """The words that a token's labels make of it, in its case."""
    text = "".join(name.replace(ITSELF, character) for name, character in zip(labels, form, strict=True))
    if form.isupper() and len(form) > 1:
        text = upper(text)
    elif form[0].isupper():
        text = upper(text[:1]) + text[1:]
    return [word for word in text.replace(END, "").split(SEAM) if word.strip()]


def _tokens(sentence: Sentence) -> Iterator[tuple[str, int, int]]:
    """Each surface token's form, and the range of its words."""
    ranges = {token.start: token for token in sentence.multiwords}
    at = 0
    while at < len(sentence.words):
        _, end, form = ranges.get(at) or (at, at + 1, sentence.words[at])
        if form := _spelling(form):
            yield form, at, end
        at = end


def _spelling(word: str) -> str:
    return " ".join(chunk_spelling(word).split())
