"""What the lemmatizer works out once for each distinct word, in bounded caches."""

from array import array
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from spacy_subword.layers.batch.tokens import Tokens, distinct
from spacy_subword.layers.heads.lemmatizer.lexicon import Lexicon, key
from spacy_subword.layers.nn.layout import ramps
from spacy_subword.memo import Memo
from spacy_subword.text.scripts import Casing, apply_script, from_regular_case, to_regular_case
from spacy_subword.text.words import is_literal, plain, spelt_like, visible

_CAPACITY = 65_536
#: A lower-case word that training saw this often, always with one lemma, gets it without the network.
_SETTLED = 8
#: A script is `len(Casing) * edit + casing`, and edit 0 changes nothing.
_N_CASINGS, _UNCHANGED = len(Casing), int(Casing.KEEP)
#: The column of a header that has the settled script, and the size of a row of four int32.
_SCRIPT, _ROW_BYTES = 3, 16


class Records(NamedTuple):
    """A token's record is a header, `[length, most to cut at the start, at the end, settled script]`, and
    then a row for each of its candidates. `firsts` has the row of each token's header in `table`.
    """

    table: np.ndarray
    firsts: np.ndarray
    n_candidates: np.ndarray

    @property
    def limits(self) -> np.ndarray:
        """As for `edits.fitting`."""
        return self.table.take(self.firsts, axis=0)[:, :_SCRIPT]

    @property
    def settled(self) -> np.ndarray:
        """The script, or -1 where the network chooses."""
        return self.table[self.firsts, _SCRIPT]

    def take(self, rows: np.ndarray) -> Records:
        return Records(self.table, self.firsts[rows], self.n_candidates[rows])

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's token, and its row as in `Lexicon.candidates`."""
        tokens = np.arange(len(self.firsts)).repeat(self.n_candidates)
        return tokens, self.table.take(self.firsts[tokens] + 1 + ramps(self.n_candidates), axis=0)


def speller(dotless: bool) -> Callable[[str], str]:
    """The function that gives forms and lemmas the spelling in which scripts are made and applied."""
    return _regular if dotless else plain


def _regular(word: str) -> str:
    return to_regular_case(plain(word))


class Entries:
    """Keyed by orth id and holding no hash of a string, so that they outlive a memory zone."""

    def __init__(self, lexicon: Lexicon, alphabet: Iterable[str], dotless: bool) -> None:
        self.lexicon, self._alphabet = lexicon, frozenset(alphabet)
        self._dotless, self.spell = dotless, speller(dotless)
        self._records, self._lemmas = Memo[int, bytes](size=_CAPACITY), Memo[int, str](size=_CAPACITY)

    def of(self, tokens: Tokens) -> Records:
        orths, index = tokens.distinct
        records = self._records.many(
            orths, lambda new: map(self._record, tokens.text([orths[n] for n in new]))
        )
        sizes = np.fromiter(map(len, records), np.int64, len(records)) // _ROW_BYTES
        table = np.frombuffer(b"".join(records), np.int32).reshape(-1, 4)
        return Records(table, (sizes.cumsum() - sizes)[index], sizes[index] - 1)

    def lemmas(self, tokens: Tokens, scripts: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The lemmas that each token's script gives, and each token's index among them."""
        # An orth id is a 64-bit hash, so with the script mixed in it is as unique as before.
        keys, index = distinct(tokens.orths ^ (scripts.view(np.uint64) << np.uint64(32)))

        def compute(new: list[int]) -> Iterable[str]:
            examples = np.empty(len(keys), np.int64)
            examples[index] = np.arange(len(index))
            texts = tokens.text(tokens.orths[examples[new]].tolist())
            return map(self.lemma, texts, scripts[examples[new]].tolist(), strict=True)

        return self._lemmas.many(keys, compute), index

    def lemma(self, text: str, script: int) -> str:
        if script == _UNCHANGED:
            return visible(text)
        edit, casing = divmod(script, _N_CASINGS)
        lemma = apply_script(self.spell(text), self.lexicon.edits.all[edit], casing)
        return spelt_like(text, plain(text), from_regular_case(lemma) if self._dotless else lemma)

    def _record(self, text: str) -> bytes:
        form = self.spell(text)
        spelling, length = key(form), len(form)
        record = [length, length, length, -1]
        if not self._alphabet.issuperset(spelling):  # characters that training never saw are never cut
            strange = [i for i, char in enumerate(spelling) if char not in self._alphabet]
            record[1:3] = strange[0], length - 1 - strange[-1]
        seen = self.lexicon.pairs.get(spelling)
        if seen is None:
            if is_literal(form):
                record[_SCRIPT] = _UNCHANGED
        elif len(seen) == 1 and spelling == form:
            count, capitals, *edits = next(iter(seen.values()))
            if count >= _SETTLED and not capitals and edits:
                record[_SCRIPT] = _N_CASINGS * edits[0] + Casing.LOWER
        for candidate in self.lexicon.candidates(spelling):
            record += candidate
        return array("i", record).tobytes()
