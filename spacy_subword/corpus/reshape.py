"""Views of a sentence with other words: as raw text gives it, expanded, or without whitespace."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.sentence import Entity, Multiword, Sentence, Word
from spacy_subword.corpus.trees import gather, main_part, regrow

_FIELDS = ("words", *(annotation.field for annotation in WORD_ANNOTATIONS))


def spells(sentence: Sentence, token: Multiword) -> bool:
    """Whether a multiword token's words, run together, are its form: `do` `n't`, but not `zu` `dem`."""
    return "".join(sentence.words[token.start : token.end]) == token.form


def space_multiwords(sentence: Sentence, tokens: Iterable[Multiword]) -> None:
    """Run together the words that spell their token, and keep the others apart, in place."""
    if sentence.spaces is not None:
        for token in tokens:
            gaps = token.end - token.start - 1
            sentence.spaces[token.start : token.end - 1] = [not spells(sentence, token)] * gaps


def surface_forms(sentence: Sentence) -> list[str]:
    """What each word adds to the text: a multiword token's form is on its last word, `""` on the others."""
    forms = sentence.words.copy()
    for start, end, form in sentence.multiwords:
        forms[start:end] = [""] * (end - start - 1) + [form]
    return forms


def surface_pieces(sentence: Sentence) -> list[str]:
    """The surface forms, each with the space after it."""
    spaces = sentence.spaces or [True] * len(sentence.words)
    pairs = zip(surface_forms(sentence), spaces, strict=True)
    return [f"{form} " if form and space else form for form, space in pairs]


def surface_text(sentence: Sentence) -> str:
    """The sentence as it was written, with single spaces."""
    return "".join(surface_pieces(sentence)).rstrip()


def spaces_in(text: str, sentence: Sentence) -> list[bool] | None:
    """The spacing that `text` shows, if it spells the sentence."""
    spaces, at, text = [], 0, " ".join(text.split()) + " "
    for form in surface_forms(sentence):
        if not text.startswith(form, at) and not text.startswith(form := " ".join(form.split()), at):
            return None
        at += len(form)
        spaces.append(spaced := text.startswith(" ", at))
        at += spaced
    return spaces if at == len(text) else None


def surface(sentence: Sentence) -> Sentence:
    """The sentence as raw text gives it; the same object if that changes nothing.

    A multiword token that its words spell stays as those words, with no space between them. Any other
    becomes one word, annotated as its main part is.
    """
    edits: dict[int, list[Word]] = {}
    spaced = False
    heads = sentence.heads and sentence.heads.copy()
    deprels = list(sentence.deprels or [None] * len(sentence.words))
    for token in sentence.multiwords:
        if spells(sentence, token):
            spaced = spaced or any((sentence.spaces or ())[token.start : token.end - 1])
            continue
        parts = [_word(sentence, i) for i in range(token.start, token.end)]
        edits |= {i: [] for i in range(token.start, token.end - 1)}
        main = main_part(parts)
        edits[token.end - 1] = [parts[main]._replace(form=token.form)]
        if heads:
            gather(heads, deprels, token.start, token.end, token.start + main)
    if not edits and not spaced:
        return sentence
    result, moved = _rewrite(replace(sentence, heads=heads, deprels=sentence.deprels and deprels), edits)
    result.multiwords = [token for token in result.multiwords if token.end - token.start > 1]
    space_multiwords(result, result.multiwords)
    if sentence.entities:
        # An entity that ends inside a merged token takes all of it, unless an earlier one has.
        result.entities, taken = [], 0
        for start, end, label in sentence.entities:
            start, end = max(moved[start], taken), moved[end - 1] + 1
            if start < end:
                result.entities.append(Entity(start, end, label))
                taken = end
        inside = {i for start, end, _ in result.entities for i in range(start, end)}
        result.unknown_entities = tuple(i for i in result.unknown_entities if i not in inside)
    return result


def expand(sentence: Sentence, contractions: Mapping[int, Sequence[Word]]) -> Sentence:
    """Replace the word at each index by its parts, under a multiword token."""
    whole = {i: with_labels(parts, _word(sentence, i)) for i, parts in contractions.items()}
    result, moved = _rewrite(sentence, whole)
    covered = {i for token in sentence.multiwords for i in range(token.start, token.end)}
    added = [Multiword(moved[i], moved[i + 1], sentence.words[i]) for i in contractions if i not in covered]
    result.multiwords = sorted(result.multiwords + added)
    space_multiwords(result, result.multiwords)
    return result


def with_labels(parts: Sequence[Sequence[Any]], token: Word) -> list[Word]:
    """The parts of a contraction. One that has no label of its own has those of the whole token."""
    return [Word(*part) if any(part[1:]) else token._replace(form=part[0]) for part in parts]


def without_whitespace(sentence: Sentence) -> Sentence:
    """Turn words that are only whitespace into a space after the word before."""
    if not any(map(str.isspace, sentence.words)):
        return sentence
    result, moved = _rewrite(sentence, {i: [] for i, word in enumerate(sentence.words) if word.isspace()})
    if result.spaces:
        for i, word in enumerate(sentence.words):
            if moved[i] and word.isspace():
                result.spaces[moved[i] - 1] = True
    return result


def _columns(sentence: Sentence) -> list[list[Any] | None]:
    return [getattr(sentence, name) for name in _FIELDS]


def _word(sentence: Sentence, i: int) -> Word:
    values: list[Any] = [column[i] if column else None for column in _columns(sentence)]
    return Word(*values)


def _rewrite(sentence: Sentence, edits: Mapping[int, Sequence[Word]]) -> tuple[Sentence, list[int]]:
    """Put any number of words in place of the word at each index. Also returns where each index went."""
    columns: list[Any] = [column and column.copy() for column in _columns(sentence)]
    for layer, column in enumerate(columns):
        if column is None and any(word[layer] is not None for words in edits.values() for word in words):
            columns[layer] = [None] * len(sentence.words)
    spaces = sentence.spaces and sentence.spaces.copy()
    sizes = [1] * len(sentence.words)
    for i in sorted(edits, reverse=True):
        sizes[i] = len(edits[i])
        for layer, column in enumerate(columns):
            if column is not None:
                column[i : i + 1] = [word[layer] for word in edits[i]]
        if spaces is not None:
            spaces[i : i + 1] = [spaces[i]] * sizes[i]
    moved = [0, *accumulate(sizes)]

    def move(spans: Iterable[Any]) -> list[Any]:
        kept = (span for span in spans if moved[span.start] < moved[span.end])
        return [span._replace(start=moved[span.start], end=moved[span.end]) for span in kept]

    result = replace(sentence, spaces=spaces, **dict(zip(_FIELDS, columns, strict=True)))
    result.entities = sentence.entities and move(sentence.entities)
    result.multiwords = move(sentence.multiwords)
    result.unknown_entities = tuple(
        j for i in sentence.unknown_entities for j in range(moved[i], moved[i + 1])
    )
    result.unknown_starts = tuple(sorted({moved[i] for i in sentence.unknown_starts} - {0, moved[-1]}))
    if sentence.confidences:
        sure = sentence.confidences.items()
        result.confidences = {
            k: [v for v, size in zip(own, sizes, strict=True) for _ in range(size)] for k, own in sure
        }
    if sentence.heads:
        result.heads, deprels = regrow(sentence.heads, sentence.deprels or [None] * len(sizes), moved, edits)
        result.deprels = sentence.deprels and deprels
    return result, moved
