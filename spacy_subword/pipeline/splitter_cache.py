"""The tokens of each chunk, worked out when it is first met."""

from collections.abc import Sequence
from itertools import pairwise

from spacy_subword.corpus.reshape import Word
from spacy_subword.pipeline.splitter import TOKEN
from spacy_subword.pipeline.splitter_file import Learnt
from spacy_subword.pipeline.splitter_rules import Rules
from spacy_subword.text.chunks import normalize, original_offsets

#: A chunk's entries for `doc._.multiwords` and `doc._.contractions`, counted from its first word.
Notes = tuple[list[tuple[int, int, str]], list[tuple[int, Sequence[Word]]]]
#: Words, whether a space follows each, and any notes. No hash is kept: a memory zone can end its life.
Tokens = tuple[tuple[str, ...], tuple[bool, ...], Notes | None]

MOST_CHUNKS = 50_000
_LONGEST_KEPT = 80
_SPACED, _UNSPACED = (True,), (False,)


class ChunkCache(dict[str, Tokens]):
    """Maps what `text.chunks.split` gives to tokens. It starts afresh when it is full."""

    def __init__(self, rules: Rules, learnt: Learnt, special_cases: dict[str, list[str]]) -> None:
        self._rules, self._splitter, self._contractions = rules, learnt.splitter, learnt.contractions
        self._special_cases = special_cases

    def __missing__(self, key: str) -> Tokens:
        tokens: Tokens
        if chunk := key.rstrip():
            gap = len(key) - len(chunk)
            last = _SPACED if gap else _UNSPACED
            cuts = self._cuts(chunk, gap == 2)
            if cuts or self._contractions:
                edges = [0, *sorted(cuts), len(chunk)]
                words = tuple([chunk[start:end] for start, end in pairwise(edges)])
                tokens = words, _UNSPACED * len(cuts) + last, self._notes(words, edges, cuts)
            else:
                tokens = (chunk,), last, None
        else:
            tokens = (key,), _UNSPACED, None
        if len(key) <= _LONGEST_KEPT:
            if len(self) >= MOST_CHUNKS:
                self.clear()
            self[key] = tokens
        return tokens

    def _cuts(self, chunk: str, runs_on: bool) -> dict[int, int]:
        if " " in chunk:
            return self._phrase_cuts(chunk, runs_on)
        text = chunk if chunk.isascii() else normalize(chunk)
        cuts = self._splitter.cuts(text, runs_on, self._rules.cuts(text))
        if cuts and len(text) != len(chunk):
            offsets = original_offsets(chunk)
            cuts = {
                offsets[at]: kind for at, kind in cuts.items() if offsets.get(at, len(chunk)) < len(chunk)
            }
        if self._special_cases:
            self._impose_special_cases(chunk, cuts)
        return cuts

    def _phrase_cuts(self, phrase: str, runs_on: bool) -> dict[int, int]:
        """Only the first and the last chunk of a word with spaces can have anything to cut off."""
        start = phrase.rindex(" ") + 1
        cuts = self._cuts(phrase[: phrase.index(" ")], False)
        return cuts | {start + at: kind for at, kind in self._cuts(phrase[start:], runs_on).items()}

    def _impose_special_cases(self, chunk: str, cuts: dict[int, int]) -> None:
        """Cut a special case as it says, if only punctuation stands beside it."""
        for text, words in self._special_cases.items():
            before, found, after = chunk.partition(text)
            if found and not any(map(str.isalnum, before + after)):
                at = len(before)
                for inside in range(at + 1, at + len(text)):
                    cuts.pop(inside, None)
                for word in ("", *words):
                    at += len(word)
                    if 0 < at < len(chunk):
                        cuts[at] = TOKEN

    def _notes(self, words: tuple[str, ...], edges: list[int], cuts: dict[int, int]) -> Notes | None:
        if not self._contractions and max(cuts.values()) == TOKEN:
            return None
        multiwords, contractions = [], []
        starts = [i for i, at in enumerate(edges) if cuts.get(at, TOKEN) == TOKEN]
        for start, end in pairwise(starts):
            if end - start > 1:
                multiwords.append((start, end, "".join(words[start:end])))
            elif self._contractions and (parts := self._parts(normalize(words[start]))):
                contractions.append((start, parts))
        return (multiwords, contractions) if multiwords or contractions else None

    def _parts(self, form: str) -> Sequence[Word] | None:
        if (parts := self._contractions.get(form)) or not (parts := self._contractions.get(form.lower())):
            return parts
        if form.isupper() and len(form) > 1:
            return tuple((word.upper(), *labels) for word, *labels in parts)
        return ((parts[0][0].capitalize(), *parts[0][1:]), *parts[1:])
