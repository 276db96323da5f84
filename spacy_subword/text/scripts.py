"""The lemmatizer's edit scripts: an edit at each end of the word, and a casing apart from it."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import IntEnum
from typing import NamedTuple

#: Past this length, the quadratic search for a shared stem gives way to the common prefix.
_LONGEST_SEARCHED = 200
_TO_REGULAR, _FROM_REGULAR = str.maketrans("İIıƖɩ", "IƖɩİı"), str.maketrans("IƖɩİı", "İIıƖɩ")


class Edit(NamedTuple):
    """Cut a number of characters from each end, then add text there."""

    cut_prefix: int
    add_prefix: str
    cut_suffix: int
    add_suffix: str

    @property
    def min_length(self) -> int:
        """The shortest word that the edit fits. Its result is never empty."""
        return self.cut_prefix + self.cut_suffix + (not self.add_prefix and not self.add_suffix)


IDENTITY = Edit(0, "", 0, "")


class Casing(IntEnum):
    LOWER = 0
    KEEP = 1
    TITLE = 2
    UPPER = 3


_KEEP, _UPPER = int(Casing.KEEP), int(Casing.UPPER)  # plain numbers are compared faster


def lower(text: str) -> str:
    """Lower-case without changing the length, which `str.lower` does for `İ`."""
    return text.replace("İ", "i").lower()


def upper(text: str) -> str:
    """Upper-case each character that has a one-character capital, which `ß` has not."""
    if len(capitals := text.upper()) == len(text):
        return capitals
    return "".join(capital if len(capital := char.upper()) == 1 else char for char in text)


def apply_script(form: str, edit: Edit, casing: int) -> str:
    """The lemma of a form of at least `edit.min_length` characters."""
    cut_prefix, add_prefix, cut_suffix, add_suffix = edit
    cased = form if casing == _KEEP else lower(form)
    lemma = add_prefix + cased[cut_prefix : len(form) - cut_suffix] + add_suffix
    if casing <= _KEEP:
        return lemma
    return upper(lemma) if casing == _UPPER else upper(lemma[0]) + lemma[1:]


def casings(form: str, edit: Edit, lemma: str) -> list[Casing]:
    """Every casing with which the edit gives exactly this lemma."""
    return [casing for casing in Casing if apply_script(form, edit, casing) == lemma]


def make_script(form: str, lemma: str) -> tuple[Edit, Casing]:
    """The script that gives back exactly `lemma`, which is not empty."""
    edit = shortest_edit(lower(form), lower(lemma))
    if found := casings(form, edit, lemma):
        return edit, found[0]
    return shortest_edit(form, lemma), Casing.KEEP


def common_prefix_length(a: str, b: str) -> int:
    return next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def shortest_edit(form: str, lemma: str) -> Edit:
    """Keep the common prefix or, if that is short and there is a longer one, the longest shared stretch."""
    in_form, in_lemma, size = 0, 0, common_prefix_length(form, lemma)
    if 2 * size <= min(len(form), len(lemma)) and len(form) + len(lemma) <= _LONGEST_SEARCHED:
        match = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
        if match.size > max(size, 1):
            in_form, in_lemma, size = match
    return Edit(in_form, lemma[:in_lemma], len(form) - in_form - size, lemma[in_lemma + size :])


def needs_own_script(form: str) -> bool:
    """Training adds copies of sentences in capitals, whose words are not worth scripts of their own."""
    return form != upper(form)


def has_dotless_i(words: Iterable[str]) -> bool:
    """Whether the words are of a language such as Turkish, in which `I` is the capital of `ı`."""
    text = "".join(words)
    return 4 * text.count("ı") > text.count("i")


def to_regular_case(word: str) -> str:
    """Respell a word of such a language, so that `lower` and `upper` are right for it.

    `İ` becomes `I`, and `I` and `ı` become the spare pair `Ɩ` and `ɩ`. `from_regular_case` undoes that.
    """
    return word.translate(_TO_REGULAR)


def from_regular_case(word: str) -> str:
    return word.translate(_FROM_REGULAR)
