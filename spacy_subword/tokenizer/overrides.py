"""The user's own rules, which win over all that was learnt."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.tokenizer import Tokenizer

from spacy_subword.errors import InputError
from spacy_subword.tokenizer.breaks import inside
from spacy_subword.tokenizer.chunks import find_unspaced
from spacy_subword.tokenizer.rules import LONGEST_CHUNK, cuts_by
from spacy_subword.tokenizer.splitter import TOKEN

#: The functions of spaCy's tokenizer that can be replaced.
FUNCTIONS = "prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match"

#: A special case's tokens, each with its `NORM` if it has one.
Case = list[tuple[str, str | None]]


def read_case(tokens: Sequence[Mapping[Any, Any]]) -> Case:
    """From spaCy's form: a dict of attributes for each token."""
    named = [intify_attrs(dict(token)) for token in tokens]
    if any(token.keys() - {ORTH, NORM} for token in named):
        raise InputError(f"a special case can set only ORTH and NORM, unlike {list(tokens)}")
    return [(token.get(ORTH, ""), token.get(NORM)) for token in named]


def write_case(case: Case) -> list[dict[int, str]]:
    return [{ORTH: word} if norm is None else {ORTH: word, NORM: norm} for word, norm in case]


def check_case(text: str, case: Case) -> None:
    words = [word for word, _ in case]
    if not all(words) or "".join(words) != text or text.split() != [text]:
        raise InputError(f"the special case {text!r} must have no whitespace, and {words} must spell it")


@dataclass(frozen=True)
class Overrides:
    """How the user's rules differ from the language's."""

    cases: dict[str, Case] = field(default_factory=dict)
    #: The language's special cases that no longer apply.
    removed: frozenset[str] = frozenset()
    functions: dict[str, Callable | None] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.cases or self.removed or self.functions)


class OwnRules:
    """The language's rules with the user's changes."""

    def __init__(self, stock: Tokenizer, overrides: Overrides) -> None:
        self._stock, self.overrides = stock, overrides
        #: Whether any chunk at all may be cut otherwise, and not only the special cases.
        self.are_general = bool(overrides.functions or overrides.removed)
        longest_first = sorted(overrides.cases, key=len, reverse=True)
        self._find_cases = re.compile("|".join(map(re.escape, longest_first)) or "(?!)").finditer
        self._matchers = [match for name, match in overrides.functions.items() if match and "match" in name]

    @cached_property
    def tokenizer(self) -> Tokenizer:
        if not self.overrides:
            return self._stock
        functions = {name: getattr(self._stock, name) for name in FUNCTIONS} | self.overrides.functions
        return Tokenizer(self._stock.vocab, self.special, **functions)

    @cached_property
    def special(self) -> dict[str, list[dict]]:
        """All the special cases, in spaCy's form."""
        kept = {text: case for text, case in self._stock.rules.items() if text not in self.overrides.removed}
        return kept | {text: write_case(case) for text, case in self.overrides.cases.items()}

    def impose(self, chunk: str, cuts: dict[int, int]) -> None:
        """Change a chunk's cuts in place."""
        if self.are_general and len(chunk) <= LONGEST_CHUNK:
            self._impose_functions(chunk, cuts)
        for match in self._find_cases(chunk):
            start, end = match.span()
            if find_unspaced(match[0]) or self._is_alone(chunk, start, end):
                words = (word for word, _ in self.overrides.cases[match[0]])
                _set_edges(chunk, cuts, list(accumulate(map(len, words), initial=start)))

    def _impose_functions(self, chunk: str, cuts: dict[int, int]) -> None:
        """Make the cuts that the user's rules add to the language's, and undo those that they take away."""
        own, stock = cuts_by(self.tokenizer, chunk), cuts_by(self._stock, chunk)
        for at in set(stock).difference(own):
            cuts.pop(at, None)
        cuts.update(dict.fromkeys(set(own).difference(stock), TOKEN))
        for start, end in pairwise([0, *own, len(chunk)]):
            if any(match(chunk[start:end]) for match in self._matchers):
                _set_edges(chunk, cuts, [start, end])

    @staticmethod
    def _is_alone(chunk: str, start: int, end: int) -> bool:
        """Whether only punctuation, or a script without spaces, stands beside a stretch."""
        sides = chunk[max(start - LONGEST_CHUNK, 0) : start][::-1], chunk[end : end + LONGEST_CHUNK]
        nearest = (next(filter(str.isalnum, side), "") for side in sides)
        return all(not character or find_unspaced(character) for character in nearest)


def _set_edges(chunk: str, cuts: dict[int, int], edges: list[int]) -> None:
    for at in inside([(edges[0], edges[-1])]):
        cuts.pop(at, None)
    cuts.update((at, TOKEN) for at in edges if 0 < at < len(chunk))


def _has_own_norm(token: Mapping[Any, str]) -> bool:
    return NORM in token and not (token[NORM].isascii() and token[NORM] == token[ORTH].lower())


class Norms:
    """The `NORM` values that special cases give their tokens, such as `not` for `n't`."""

    def __init__(self, special: Mapping[str, Sequence[Mapping[Any, str]]]) -> None:
        self._norms = {
            tuple(token[ORTH] for token in case): norms
            for case in special.values()
            if (norms := [(i, token[NORM]) for i, token in enumerate(case) if _has_own_norm(token)])
        }
        #: The words that a case with norms starts with.
        self.firsts = {words[0] for words in self._norms}
        self._longest = max(map(len, self._norms), default=0)

    def of(self, words: Sequence[str]) -> list[tuple[int, str]]:
        """The index and the norm of those of a chunk's words that have one."""
        found, done = [], 0
        for start, word in enumerate(words):
            if start >= done and word in self.firsts:
                for end in range(min(start + self._longest, len(words)), start, -1):
                    if norms := self._norms.get(tuple(words[start:end])):
                        found += [(start + i, norm) for i, norm in norms]
                        done = end
                        break
        return found
