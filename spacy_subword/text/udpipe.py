"""Edit scripts in UDPipe's notation, such as `↓0;d¦-+v+e` for `has` → `have`.

The literature names lemma classes in this notation, so reports do too. It lowercases whole strings and then
restores the case, which loses `ı`, `İ` and `ß`; the lemmatizer has scripts of its own for that reason.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, Self

from spacy_subword.errors import InputError

DELETE, COPY, INSERT = "-", "→", "+"
#: Finding edits takes quadratic time, so the script of a longer form or lemma spells the lemma out.
LONGEST_EDITED = 200

_RUN = r"[↑↓]-?[0-9]+"
_EDIT = r"-|→|\+."
_SCRIPT = re.compile(
    rf"(?P<casing>{_RUN}(?:¦{_RUN})*);(?:a(?P<lemma>.+)|d(?P<prefix>(?:{_EDIT})*)¦(?P<suffix>(?:{_EDIT})*))",
    re.DOTALL,
)


class CaseRun(NamedTuple):
    """The case of the lemma from `start` on. A negative `start` counts from the end."""

    upper: bool
    start: int


@dataclass(frozen=True, slots=True)
class Script:
    """How to turn a form into its lemma. `str(script)` is UDPipe's notation."""

    casing: tuple[CaseRun, ...]
    #: Edits before and after the root, left to right: `-`, `→`, or `+` and a character.
    prefix: tuple[str, ...] = ()
    suffix: tuple[str, ...] = ()
    #: The whole lemma in lower case, if it shares no character with the form, or either is very long.
    absolute: str | None = None

    @classmethod
    def make(cls, form: str, lemma: str, *, copy: bool = True) -> Self:
        """The script from `form` to `lemma`. With `copy`, an edit may keep a character outside the root."""
        if not lemma:
            raise InputError(f"the lemma of {form!r} is empty, and a script cannot make an empty lemma")
        casing = _casing(lemma)
        form, lemma = form.lower(), lemma.lower()
        if form == lemma:
            return cls(casing)
        if max(len(form), len(lemma)) > LONGEST_EDITED:
            return cls(casing, absolute=lemma)
        # Of equally long roots, UDPipe and difflib both take the earliest in the lemma, then in the form.
        in_lemma, in_form, size = SequenceMatcher(None, lemma, form, autojunk=False).find_longest_match()
        if not size:
            return cls(casing, absolute=lemma)
        prefix = _edits(form[:in_form], lemma[:in_lemma], copy)
        return cls(casing, prefix, _edits(form[in_form + size :], lemma[in_lemma + size :], copy))

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _SCRIPT.fullmatch(text)
        if not match:
            raise InputError(f"{text!r} is not an edit script in UDPipe's notation, such as '↓0;d¦-+v+e'")
        casing = tuple(CaseRun(run[0] == "↑", int(run[1:])) for run in match["casing"].split("¦"))
        prefix, suffix = (re.findall(_EDIT, match[side] or "", re.DOTALL) for side in ("prefix", "suffix"))
        return cls(casing, tuple(prefix), tuple(suffix), match["lemma"])

    def __str__(self) -> str:
        casing = "¦".join(f"{'↑' if upper else '↓'}{start}" for upper, start in self.casing)
        if self.absolute is not None:
            return f"{casing};a{self.absolute}"
        return f"{casing};d{''.join(self.prefix)}¦{''.join(self.suffix)}"

    def apply(self, form: str) -> str | None:
        """The lemma of `form`, or `None` if the edits would leave it no root."""
        lemma = self.absolute
        if lemma is None:
            form = form.lower()
            start, end = _consumed(self.prefix), len(form) - _consumed(self.suffix)
            if start >= end:
                return None
            lemma = _edited(form[:start], self.prefix) + form[start:end] + _edited(form[end:], self.suffix)
        for upper, start in self.casing:
            lemma = lemma[:start] + (lemma[start:].upper() if upper else lemma[start:].lower())
        return lemma


@lru_cache(maxsize=1 << 16)
def script_name(form: str, lemma: str, *, copy: bool = True) -> str:
    """The notation of the script from `form` to `lemma`, cached for passes over a corpus."""
    return str(Script.make(form, lemma, copy=copy))


def _casing(lemma: str) -> tuple[CaseRun, ...]:
    runs = groupby(range(len(lemma)), key=lambda index: lemma[index].lower() != lemma[index])
    starts = [(upper, next(indices)) for upper, indices in runs]
    return tuple(CaseRun(upper, at if at <= len(lemma) // 2 else at - len(lemma)) for upper, at in starts)


def _edits(source: str, target: str, copy: bool) -> tuple[str, ...]:
    """The fewest deletions and insertions from `source` to `target`, with UDPipe's choice among ties."""
    cost = [[i + j for j in range(len(target) + 1)] for i in range(len(source) + 1)]
    for i, old in enumerate(source, 1):
        for j, new in enumerate(target, 1):
            cost[i][j] = (
                cost[i - 1][j - 1] if copy and old == new else 1 + min(cost[i - 1][j], cost[i][j - 1])
            )
    edits, i, j = [], len(source), len(target)
    while i or j:
        if j and cost[i][j] == cost[i][j - 1] + 1:
            j -= 1
            edits.append(INSERT + target[j])
        elif cost[i][j] == cost[i - 1][j] + 1:
            i -= 1
            edits.append(DELETE)
        else:
            i, j = i - 1, j - 1
            edits.append(COPY)
    return tuple(reversed(edits))


def _consumed(edits: tuple[str, ...]) -> int:
    return edits.count(DELETE) + edits.count(COPY)


def _edited(source: str, edits: tuple[str, ...]) -> str:
    characters, result = iter(source), []
    for edit in edits:
        character = edit[1] if edit[0] == INSERT else next(characters)
        if edit != DELETE:
            result.append(character)
    return "".join(result)
