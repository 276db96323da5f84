"""What punctuation and layout say about sentence starts in any language, whatever a corpus shows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np
import regex
from spacy.strings import get_string_id

from spacy_subword.layers.batch.tokens import Tokens

_TRAILING = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}]+").fullmatch
_QUOTE = regex.compile(r"[\p{Quotation_Mark}`]+").fullmatch
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]").match
#: After a stop, a digit may go on with a number, and a straight quote may open or close.
_UNSURE = re.compile(r"[\d\"']").match
_CLOSERS = frozenset("\"”“’']")
_REFERENCE = regex.compile(r"\p{Lu}\p{Ll}{1,2}\. \d{1,3}").fullmatch
#: What opens an item of a list, in the first three tokens of a line with their spaces.
_MARKER = re.compile(r"(?:[-–*•·▪◦‣●]|(?:\d{1,2}(?:\.\d{1,2})*[.)])|[a-z]\)|\((?:\d{1,2}|[a-z])\)) ").match
#: A stop ends a sentence unless the corpus goes on after it this often.
_LEAST_EXCEPTIONS, _LEAST_SHARE = 2, 0.02
_LONGEST_TAIL = 12


@cache
def _stops() -> np.ndarray:
    """The sorted hashes of Unicode's sentence terminals: `.` `!` `?` `。` `؟` `।` and some 150 more."""
    points = np.arange(0x20000, dtype="<u4").tobytes().decode("utf-32-le", "replace")
    return np.sort(
        np.array(list(map(get_string_id, regex.findall(r"\p{Sentence_Terminal}", points))), np.uint64)
    )


def _can_open(word: str) -> bool:
    return word[0].isalpha() and not word[0].islower()


class Marks:
    """Looks at the few tokens of a batch that lie near a stop, a line's start or a predicted start."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._is_first = tokens, set(tokens.firsts.tolist()).__contains__
        self._strings = tokens.docs[0].vocab.strings
        #: As `Tokens.touching`, but with the space that is missing in `left.Nobody`.
        self.touching = tokens.touching()
        known = _stops()
        places = (known[known[:-1].searchsorted(tokens.orths)] == tokens.orths).nonzero()[0]
        self._stops = list(zip(places.tolist(), tokens.text(tokens.orths[places]), strict=True))
        for at, stop in self._stops:
            if self.touching[at, 1] and stop.isascii() and _can_open(self._word(at + 1)):
                self.touching[at + 1, 0] = 0

    def doubtful_stops(self, gold: np.ndarray) -> set[str]:
        """The endings, as `_endings` names them, that do not always end a sentence here."""
        seen, inside = Counter[str](), Counter[str]()
        for name, following in self._endings():
            seen[name] += gold[following] != 0
            inside[name] += gold[following] == -1
        return {name for name, n in inside.items() if n >= max(_LEAST_EXCEPTIONS, _LEAST_SHARE * seen[name])}

    def mend(self, starts: np.ndarray, doubtful_stops: Collection[str]) -> None:
        """Change a model's decisions in place."""
        for at in starts.nonzero()[0].tolist():
            if self._is_first(at):
                continue
            word = self._word(at)
            if not word[0].isalnum() or _EMOJI(self._word(at - 1)):
                starts[at] = False
                if (moved := self._past_tail(at)) is not None and not self._runs_past_emoji(moved):
                    starts[moved] = True
            elif word[0].isdigit() and self._is_reference(at):
                starts[at] = False
        for name, following in self._endings():
            starts[following] |= name not in doubtful_stops
        self._mend_lists(starts)

    def _word(self, at: int) -> str:
        return self._strings[int(self._tokens.orths[at])]

    def _is_inside(self, at: int) -> bool:
        return at < len(self._tokens) and not self._is_first(at)

    def _endings(self) -> Iterator[tuple[str, int]]:
        """Each stop that seldom means anything else, with `"` after it if it has a tail, and the next token.

        Those are the stops of other scripts than Latin, and `."` or `! »` before a capital.
        """
        for at, stop in self._stops:
            if not self._is_inside(at + 1) or (stop.isascii() and self._word(at + 1)[0].isalnum()):
                continue
            if (following := self._past_tail(at + 1)) is None or _UNSURE(word := self._word(following)):
                continue
            has_tail = following > at + 1
            if stop.isascii():
                last = self._word(following - 1)
                if not (_can_open(word) and (last == "»" or (stop == "." and last in _CLOSERS))):
                    continue
            yield stop + '"' * has_tail, following

    def _is_reference(self, at: int) -> bool:
        """Whether this is the number in `No. 7` or `Fig. 3`."""
        inside = at > 1 and self._is_inside(at - 1) and self.touching[at - 1, 0]
        return bool(inside and _REFERENCE(f"{self._word(at - 2)}{self._word(at - 1)} {self._word(at)}"))

    def _past_tail(self, at: int) -> int | None:
        """The first token from here that is not the tail of what came before: a closing mark, `[1]` or an
        emoji that touches it. It is `None` at the Doc's end."""
        last = at + _LONGEST_TAIL
        while self._is_inside(at) and at < last:
            word, (before, after) = self._word(at), self.touching[at]
            if _QUOTE(word):  # spacing tells best, since `»` opens in German and `“` closes there
                closes = before if before != after else unicodedata.category(word[0]) in ("Pe", "Pf")
            elif word == "[" and before and self._is_inside(at + 2) and self._word(at + 2) == "]":
                closes, at = True, at + 2
            else:
                closes = _TRAILING(word) or (before and _EMOJI(word))
            if not closes:
                return at
            at += 1
        return at if self._is_inside(at) else None

    def _runs_past_emoji(self, at: int) -> bool:
        """Whether an emoji here or just before stands between two words, the second in lower case."""
        left, right, last = at - 1, at, at + _LONGEST_TAIL
        while self._is_inside(left) and _EMOJI(self._word(left)) and at - left < _LONGEST_TAIL:
            left -= 1
        while self._is_inside(right + 1) and _EMOJI(self._word(right)) and right < last:
            right += 1
        return right - left > 1 and self._word(left)[-1].isalnum() and self._word(right)[0].islower()

    def _mend_lists(self, starts: np.ndarray) -> None:
        """An item starts at its bullet or number, and ends with its line unless the next one runs on."""
        tokens, in_item, lines = self._tokens, False, self._tokens.firsts
        if tokens.has_whitespace:
            spaces = np.setdiff1d(np.arange(len(tokens.all_orths)), tokens.kept, assume_unique=True)
            breaks = spaces[["\n" in text for text in tokens.text(tokens.all_orths[spaces])]]
            following = tokens.kept.searchsorted(breaks)
            lines = np.union1d(lines, following[following < len(tokens)])
        for at, word in zip(lines.tolist(), tokens.text(tokens.orths[lines]), strict=True):
            if (len(word) == 1 or not word.isalpha()) and (size := self._marker_size(at)):
                starts[at], starts[at + 1 : at + 1 + size], in_item = True, False, True
            elif in_item and (self._is_first(at) or word[0].isupper()):
                starts[at], in_item = True, False

    def _marker_size(self, at: int) -> int:
        text = ""
        for size in (1, 2, 3):
            if not self._is_inside(at + size):
                break
            text += self._word(at + size - 1)
            if not self.touching[at + size - 1, 1]:
                return size if _MARKER(f"{text} ") else 0
        return 0
