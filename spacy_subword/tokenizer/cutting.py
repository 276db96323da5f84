"""The tokens of each chunk, worked out when it is first met."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from spacy_subword.corpus.sentence import Word
from spacy_subword.memo import Memo
from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.chunks import PUNCTUATION, chunk_spelling, original_offsets, split
from spacy_subword.tokenizer.cuts import Cuts
from spacy_subword.tokenizer.doubts import LONG_RUN
from spacy_subword.tokenizer.overrides import Norms, OwnRules
from spacy_subword.tokenizer.phrases import Phrases
from spacy_subword.tokenizer.rules import Rules
from spacy_subword.tokenizer.saved import Learnt
from spacy_subword.tokenizer.splitter import TOKEN, WORD


class Notes(NamedTuple):
    """What a Doc needs besides a chunk's words. Indices count from its first word."""

    multiwords: list[tuple[int, int, str]]
    contractions: list[tuple[int, Sequence[Word]]]
    norms: list[tuple[int, str]]


#: Words, whether a space follows each, and any notes.
ChunkTokens = tuple[tuple[Any, ...], tuple[bool, ...], Notes | None]
#: The words before and after a plain word in its chunk, and the spaces of all.
_Frame = tuple[tuple[Any, ...], tuple[Any, ...], tuple[bool, ...]]

MOST_CHUNKS = 50_000
_LONGEST_KEPT = 80
_SPACED, _UNSPACED = (True,), (False,)
_NOTHING: ChunkTokens = (), (), None


class Cutter(Memo[str, ChunkTokens | None]):
    """Maps what `chunks.split` gives to tokens, or to `None` where the context decides.

    It holds each word as `store` returns it.
    """

    def __init__(self, rules: Rules, learnt: Learnt, own: OwnRules, store: Callable[[str], Any]) -> None:
        super().__init__(size=MOST_CHUNKS)
        self._learnt, self._own, self._store = learnt, own, store
        self._cuts, self._norms = Cuts(rules, learnt), Norms(own.special)
        self._phrases = Phrases(learnt.phrases) if learnt.phrases else None
        self._model, doubts = learnt.model, learnt.splitter.doubts
        self._in_core, (self._firsts, self._lasts) = doubts.in_core, doubts.pairs
        cases = (text.strip(PUNCTUATION) for text in own.overrides.cases)
        self._odd = set(map(lower, (*rules.odd_words, *learnt.contractions, *learnt.unbroken, *cases)))
        self._odd.update(doubts.exceptions)
        self._is_simple = not (learnt.contractions or own.overrides)
        self._frames = Memo(self._frame)
        self._by_labels: Memo[tuple[str, bytes], ChunkTokens] = Memo(self._labelled, MOST_CHUNKS)

    def cut(self, text: str) -> list[Any]:
        """The `ChunkTokens` of each chunk."""
        chunks = split(text)
        if self._phrases is not None:
            chunks = self._phrases.join(chunks)
        tokens = list(map(self.__getitem__, chunks))
        if self._model is not None and None in tokens:
            asked = [at for at, found in enumerate(tokens) if found is None]
            for start, end, labels in self._model.read(chunks, asked):
                key = "".join(chunks[start:end]), labels
                tokens[start] = self._by_labels[key] if len(labels) <= _LONGEST_KEPT else self._labelled(key)
                tokens[start + 1 : end] = [_NOTHING] * (end - start - 1)
        return tokens

    def __missing__(self, key: str) -> ChunkTokens | None:
        if self._model is not None and self._learnt.routes.asks(key):
            return None if len(key) > _LONGEST_KEPT else self.keep(key, None)
        if len(key) > _LONGEST_KEPT:
            return self._tokens(key)
        # Most new chunks are a plain word, whose case and length settle what becomes of its punctuation:
        # `"(Oslo), "` is put in the frame that `"(Qqqq), "` has shown, `(` before and `)` `,` after.
        word = key.strip(PUNCTUATION)
        if (size := len(word)) > 2 and word.isalpha() and word[1:].islower():
            folded = word.lower() if word[0] != "İ" else lower(word)
            has_affix = folded[:2] in self._firsts or folded[-2:] in self._lasts
            if folded not in self._odd and not (has_affix and self._in_core(folded)):
                before, _, after = key.partition(word)
                if frame := self._frames[
                    before, folded == word, size if size < LONG_RUN else LONG_RUN, after
                ]:
                    opening, closing, spaces = frame
                    return self.keep(key, ((*opening, self._store(word), *closing), spaces, None))
        return self.keep(key, self._tokens(key))

    def _frame(self, setting: tuple[str, bool, int, str]) -> _Frame | None:
        """What any plain word gets in this setting; `None` if that depends on the word."""
        before, is_lower, size, after = setting
        word = "q" * size if is_lower else "Q".ljust(size, "q")
        key = before + word + after
        if self._own.are_general or self._cuts.are_in_doubt(key.rstrip(), key.endswith("  ")):
            return None
        words, spaces, notes = self._tokens(key)
        if notes or (stored := self._store(word)) not in words:
            return None
        at = words.index(stored)
        return words[:at], words[at + 1 :], spaces

    def _tokens(self, key: str) -> ChunkTokens:
        if not (chunk := key.rstrip()):
            return (self._store(key),), _UNSPACED, None
        cuts = self._cuts.alone(chunk_spelling(chunk), len(key) - len(chunk) == 2)
        if not cuts and self._is_simple and chunk.isascii() and chunk not in self._norms.firsts:
            return (self._store(chunk),), _SPACED if len(chunk) < len(key) else _UNSPACED, None
        offsets = original_offsets(chunk) if cuts else None
        return self._assemble(
            key, cuts, offsets, self._learnt.parts_of if self._learnt.contractions else None
        )

    def _labelled(self, labelled: tuple[str, bytes]) -> ChunkTokens:
        key, labels = labelled
        chunk = key.rstrip()
        offsets = original_offsets(chunk)
        cuts, parts = self._cuts.by_labels(chunk_spelling(chunk), len(key) - len(chunk) == 2, labels, offsets)
        return self._assemble(key, cuts, offsets, parts.get if parts else None)

    def _assemble(
        self,
        key: str,
        cuts: dict[int, int],
        offsets: dict[int, int] | None,
        parts_of: Callable[[str], Sequence[Word] | None] | None,
    ) -> ChunkTokens:
        """`cuts` are in the chunk's spelling, and `offsets` its `original_offsets`."""
        chunk = key.rstrip()
        last = _SPACED if len(chunk) < len(key) else _UNSPACED
        if offsets is not None:
            cuts = {offsets[at]: kind for at, kind in cuts.items() if at in offsets}
        if "\u200b" in chunk:
            cuts |= self._cuts.at_hidden_spaces(chunk)
        if self._own.overrides:
            self._own.impose(chunk, cuts)
        edges = [0, *sorted(cuts), len(chunk)]
        words = [chunk[start:end] for start, end in pairwise(edges)]
        norms = [] if self._norms.firsts.isdisjoint(words) else self._norms.of(words)
        multiwords, contractions = [], []
        if parts_of or WORD in cuts.values():
            starts = [i for i, at in enumerate(edges) if cuts.get(at, TOKEN) == TOKEN]
            for start, end in pairwise(starts):
                if end - start > 1:
                    multiwords.append((start, end, "".join(words[start:end])))
                elif parts_of and (parts := parts_of(chunk_spelling(words[start]))):
                    contractions.append((start, parts))
        notes = Notes(multiwords, contractions, norms) if multiwords or contractions or norms else None
        return tuple(map(self._store, words)), _UNSPACED * len(cuts) + last, notes
