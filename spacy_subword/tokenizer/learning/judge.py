"""How well a tokenizer does on each kind of chunk, and which words of a corpus are of which kind."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.characters.labels import END, Labelled, expand
from spacy_subword.tokenizer.characters.routes import Routes
from spacy_subword.tokenizer.chunks import classes, find_unspaced
from spacy_subword.tokenizer.cutting import Cutter
from spacy_subword.tokenizer.doubts import core_span

_CHUNKS = re.compile(r"\S+").finditer
_LETTERS = regex.compile(r"[\p{L}\p{M}\p{N} ]+").findall
#: A word is ambiguous if this share of its occurrences are not read in its usual way.
_LEAST_OTHERWISE = 0.02
#: A chunk of more tokens is part of a sentence, which no table may hold.
_MOST_TOKENS = 3


class Errors(NamedTuple):
    """By kind of chunk. A wrong word counts a half, and so does a missed one."""

    chunks: Counter[str | None]
    words: defaultdict[str | None, float]
    #: The same if only the runs of letters in each word count, so that cuts at punctuation do not.
    inner: defaultdict[str | None, float]
    n_words: int

    def inner_share(self, kinds: Iterable[str]) -> float:
        return sum(self.inner[kind] for kind in kinds) / self.n_words


def judge(cutter: Cutter, sentences: Sequence[Labelled], routes: Routes) -> Errors:
    """The cutter must store words as strings."""
    text = "".join(sentence.text for sentence in sentences)
    chunks = list(_CHUNKS(text))
    starts, kinds = [chunk.start() for chunk in chunks], [routes.kind_of(chunk[0]) for chunk in chunks]
    labels = [name for sentence in sentences for name in sentence.labels]
    gold = list(_gold_words(text, labels))
    balance: Counter[tuple[int, str]] = Counter()
    for words, sign in (gold, 1), (placed_words(cutter, text, expanded=True), -1):
        for at, word in words:
            balance[bisect_right(starts, at) - 1, lower(word)] += sign
    errors, runs = Errors(Counter(kinds), defaultdict(float), defaultdict(float), len(gold)), Counter[tuple]()
    for (n, word), surplus in balance.items():
        errors.words[kinds[n]] += abs(surplus) / 2
        for run in _LETTERS(word) if surplus else ():
            runs[n, run] += surplus
    for (n, _), surplus in runs.items():
        errors.inner[kinds[n]] += abs(surplus) / 2
    return errors


def placed_words(cutter: Cutter, text: str, expanded: bool = False) -> Iterator[tuple[int, str]]:
    """Each word but whitespace, after its offset. A contraction's parts, if `expanded`, all have its own."""
    at = 0
    for words, spaces, notes in cutter.cut(text):
        parts = dict(notes.contractions) if notes and expanded else {}
        for i, (word, space) in enumerate(zip(words, spaces, strict=True)):
            if not word.isspace():
                yield from ((at, part.form) for part in parts[i]) if i in parts else [(at, word)]
            at += len(word) + space


def find_routes(sentences: Sequence[Labelled], base: Routes) -> Routes:
    """The known and the ambiguous words, with those of `base`. No kind is routed yet."""
    readings: defaultdict[str, Counter[tuple]] = defaultdict(Counter)
    for text, labels, _ in sentences:
        for chunk in _CHUNKS(text):
            start, end = (chunk.start() + at for at in core_span(classes(chunk[0])))
            own = labels[start:end]
            if sum(END in name for name in own) <= _MOST_TOKENS and not find_unspaced(chunk[0]):
                is_joined = end == chunk.end() and END not in own[-1]
                readings[lower(text[start:end])][is_joined, *own[:-1], own[-1].removesuffix(END)] += 1
    ambiguous = {
        core
        for core, counts in readings.items()
        if counts.total() - max(n * (not reading[0]) for reading, n in counts.items())
        >= _LEAST_OTHERWISE * counts.total()
    }
    return Routes(set(), base.ambiguous | ambiguous, base.known | readings.keys())


def _gold_words(text: str, labels: Sequence[str]) -> Iterator[tuple[int, str]]:
    start = 0
    for end, name in enumerate(labels, 1):
        if END in name:
            start += text[start] == " "
            yield from ((start, word) for word in expand(text[start:end], labels[start:end]))
            start = end
