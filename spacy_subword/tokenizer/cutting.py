"""The tokens of each chunk, worked out when it is first met."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from spacy_subword.corpus.reshape import Word
from spacy_subword.memo import Memo
from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.chunks import PUNCTUATION, chunk_spelling, original_offsets
from spacy_subword.tokenizer.doubts import LONG_RUN
from spacy_subword.tokenizer.rules import Rules
from spacy_subword.tokenizer.saved import Learnt
from spacy_subword.tokenizer.splitter import TOKEN, WORD

#: A chunk's entries for `doc._.multiwords` and `doc._.contractions`, counted from its first word.
Notes = tuple[list[tuple[int, int, str]], list[tuple[int, Sequence[Word]]]]
#: Words, whether a space follows each, and any notes.
ChunkTokens = tuple[tuple[Any, ...], tuple[bool, ...], Notes | None]
#: The words before and after a plain word in its chunk, and the spaces of all.
_Frame = tuple[tuple[Any, ...], tuple[Any, ...], tuple[bool, ...]]

MOST_CHUNKS = 50_000
_LONGEST_KEPT = 80
_SPACED, _UNSPACED = (True,), (False,)


class Cutter(Memo[str, ChunkTokens]):
    """Maps what `chunks.split` gives to tokens. It holds each word as `store` returns it."""

    def __init__(
        self, rules: Rules, learnt: Learnt, special_cases: dict[str, list[str]], store: Callable[[str], Any]
    ) -> None:
        super().__init__(size=MOST_CHUNKS)
        self._rules, self._splitter, self._contractions = rules, learnt.splitter, learnt.contractions
        self._special_cases, self._store = special_cases, store
        self._in_core = learnt.splitter.doubts.in_core
        odd = *rules.odd_words, *learnt.contractions, *(text.strip(PUNCTUATION) for text in special_cases)
        self._odd = set(map(lower, odd))
        self._frames = Memo(self._frame)

    def __missing__(self, key: str) -> ChunkTokens:
        if len(key) > _LONGEST_KEPT:
            return self._tokens(key)
        # Most new chunks are a plain word, whose case and length settle what becomes of its punctuation:
        # `"(Oslo), "` is put in the frame that `"(Qqqq), "` has shown, `(` before and `)` `,` after.
        word = key.strip(PUNCTUATION)
        if (size := len(word)) > 2 and word.isalpha() and word[1:].islower():
            folded = lower(word)
            if folded not in self._odd and not self._in_core(folded):
                before, _, after = key.partition(word)
                if frame := self._frames[before, word.islower(), min(size, LONG_RUN), after]:
                    opening, closing, spaces = frame
                    return self.keep(key, ((*opening, self._store(word), *closing), spaces, None))
        return self.keep(key, self._tokens(key))

    def _frame(self, setting: tuple[str, bool, int, str]) -> _Frame | None:
        """What any plain word gets in this setting; `None` if that depends on the word."""
        before, is_lower, size, after = setting
        word = "q" * size if is_lower else "Q".ljust(size, "q")
        key = before + word + after
        chunk = key.rstrip()
        if self._rules.segments or self._splitter.offsets(chunk, key.endswith("  "), self._rules.cuts(chunk)):
            return None
        words, spaces, _ = self._tokens(key)
        if (stored := self._store(word)) not in words:
            return None
        at = words.index(stored)
        return words[:at], words[at + 1 :], spaces

    def _tokens(self, key: str) -> ChunkTokens:
        chunk = key.rstrip() or key
        gap = len(key) - len(chunk)
        last = _SPACED if gap else _UNSPACED
        cuts = {} if chunk.isspace() else self._cuts(chunk, gap == 2)
        if not cuts and not self._contractions:
            return (self._store(chunk),), last, None
        edges = [0, *sorted(cuts), len(chunk)]
        words = [chunk[start:end] for start, end in pairwise(edges)]
        return tuple(map(self._store, words)), _UNSPACED * len(cuts) + last, self._notes(words, edges, cuts)

    def _cuts(self, chunk: str, runs_on: bool) -> dict[int, int]:
        if " " in chunk:
            return self._phrase_cuts(chunk, runs_on)
        text = chunk if chunk.isascii() else chunk_spelling(chunk)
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

    def _notes(self, words: list[str], edges: list[int], cuts: dict[int, int]) -> Notes | None:
        if not self._contractions and WORD not in cuts.values():
            return None
        multiwords, contractions = [], []
        starts = [i for i, at in enumerate(edges) if cuts.get(at, TOKEN) == TOKEN]
        for start, end in pairwise(starts):
            if end - start > 1:
                multiwords.append((start, end, "".join(words[start:end])))
            elif self._contractions and (parts := self._parts(chunk_spelling(words[start]))):
                contractions.append((start, parts))
        return (multiwords, contractions) if multiwords or contractions else None

    def _parts(self, form: str) -> Sequence[Word] | None:
        if (parts := self._contractions.get(form)) or not (parts := self._contractions.get(form.lower())):
            return parts
        if form.isupper() and len(form) > 1:
            return tuple((word.upper(), *labels) for word, *labels in parts)
        return ((parts[0][0].capitalize(), *parts[0][1:]), *parts[1:])
