"""Teaching the character model a few sentences, with its weights left as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from spacy_subword.tokenizer.characters.features import LONGEST, find, word_hashes
from spacy_subword.tokenizer.characters.labels import END, ITSELF, Labelled
from spacy_subword.tokenizer.characters.model import CharacterModel
from spacy_subword.tokenizer.characters.routes import Routes

_MOST_LABELS = 256


def corrected(model: CharacterModel, sentences: Sequence[Labelled], routes: Routes) -> CharacterModel:
    """With a correction for each run of tokens that it cuts wrongly.

    Where its own words are as well known as the right ones, the correction holds only between the same
    neighbours: one `des` that is an article must not make them all so.
    """
    names, corrections = list(model.labels), dict(model.corrections)
    for text, gold, _ in sentences:
        own = [model.labels[n] for n in model.predict(text)]
        agreed = (at for at in range(1, len(text) + 1) if END in gold[at - 1] and _ends(text, own, at))
        edges = [0, *agreed]
        for n, (start, end) in enumerate(pairwise(edges)):
            start += text[start] == " "
            if own[start:end] == gold[start:end] or not any(map(routes.asks, _chunks_at(text, start, end))):
                continue
            words = [word for labels in (own, gold) for word in _stretches(text, labels, start, end)]
            if end - start <= LONGEST and find(model.lexicon.words, word_hashes(words)).all():
                start, end = edges[max(n - 1, 0)], edges[min(n + 2, len(edges) - 1)]
                start += text[start] == " "
            added = sorted(set(gold[start:end]).difference(names))
            if end - start <= LONGEST and len(names) + len(added) <= _MOST_LABELS:
                names += added
                corrections[int(word_hashes([text[start:end]])[0])] = bytes(map(names.index, gold[start:end]))
    return replace(model, labels=names, corrections=corrections)


def _ends(text: str, labels: Sequence[str], at: int) -> bool:
    return END in labels[at - 1] or not text[at:].strip()


def _chunks_at(text: str, start: int, end: int) -> list[str]:
    return (text[:start].rpartition(" ")[2] + text[start:end] + text[end:].partition(" ")[0]).split()


def _stretches(text: str, labels: Sequence[str], start: int, end: int) -> Iterator[str]:
    cuts = [at for at in range(start + 1, end) if labels[at - 1] != ITSELF]
    return filter(None, (text[left:right].strip() for left, right in pairwise([start, *cuts, end])))
