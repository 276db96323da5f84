"""Base noun phrases from the relations of Universal Dependencies, in any language."""

from collections.abc import Iterator
from functools import lru_cache

from spacy.symbols import NOUN, PRON, PROPN
from spacy.tokens import Doc, Span, Token

#: A dependant with one of these relations belongs to its head's phrase.
_INSIDE = {"amod", "clf", "compound", "det", "fixed", "flat", "goeswith", "name", "nummod"}
#: With no parts of speech, these tell a nominal.
_NOMINAL = {"appos", "dobj", "iobj", "nmod", "nsubj", "nsubjpass", "obj", "obl", "vocative"}
#: spaCy's own English and German pipelines have other schemes, with these in them.
_NOT_UNIVERSAL = {"pobj", "nk"}


@lru_cache(maxsize=16)
def are_universal(labels: tuple[str, ...]) -> bool:
    relations = {label.partition(":")[0] for label in labels}
    return not relations.isdisjoint(_NOMINAL) and relations.isdisjoint(_NOT_UNIVERSAL)


def noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Each nominal with the determiners, numerals, adjectives, possessors and parts of a name beside it."""
    label, done = doclike.vocab.strings.add("NP"), 0
    for word in doclike:
        if word.i < done or not _is_nominal(word) or (_is_inside(word) and _is_nominal(word.head)):
            continue
        members, waiting = {word.i}, [child for child in word.children if _is_inside(child)]
        while waiting:  # a dependant comes with all that hangs from it
            members.add((member := waiting.pop()).i)
            waiting += member.children
        members.update(child.i for child in word.children if child.is_space or child.text == "-")
        start, end, doc = word.i, word.i + 1, doclike.doc
        while start > done and start - 1 in members:
            start -= 1
        while end in members:
            end += 1
        while start < word.i and _is_filler(doc[start]):
            start += 1
        while end - 1 > word.i and _is_filler(doc[end - 1]):
            end -= 1
        yield start, (done := end), label


def _is_nominal(word: Token) -> bool:
    return word.pos in (NOUN, PROPN, PRON) if word.pos else word.dep_.partition(":")[0] in _NOMINAL


def _is_inside(word: Token) -> bool:
    return word.dep_.partition(":")[0] in _INSIDE or (word.dep_ == "nmod:poss" and word.i < word.head.i)


def _is_filler(word: Token) -> bool:
    return word.is_space or word.is_punct
