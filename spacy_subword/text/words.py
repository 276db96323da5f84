"""The spelling that a model sees, and a word's shape."""

import re
import unicodedata
from itertools import groupby

#: Encoders read this many characters from each end of a longer word.
_ENDS = 48
#: The joiners U+200C and U+200D are not among these, since they are part of the spelling.
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_LITERAL = re.compile(r"[a-zA-Z][\w+.-]{1,15}://\S+|www\.\S+|[\w.+-]{1,64}@[\w-]+\.\S+|\d+([.,:]\d+)*")


def model_spelling(word: str) -> str:
    """One spelling for NFC and NFD and for either apostrophe, of bounded length."""
    if not word.isascii():
        word = straighten(plain(word))
    return word if len(word) <= 2 * _ENDS else word[:_ENDS] + word[-_ENDS:]


def visible(word: str) -> str:
    """Without soft hyphens and other marks that only guide the layout, unless nothing else is there."""
    return word if word.isprintable() else _INVISIBLE.sub("", word) or word


def plain(word: str) -> str:
    """The spelling that a lemma is made from: visible, and in NFC."""
    return word if word.isascii() else unicodedata.normalize("NFC", visible(word))


def straighten(word: str) -> str:
    return word.replace("’", "'")


def shape(word: str) -> str:
    """Each run of capitals as `A`, of other letters as `a`, of digits as `0` and of anything else as `.`."""
    if word.isalpha():
        if word.islower():
            return "a"
        if word[0].isupper() and word[1:].islower():
            return "Aa"
    return "".join(kind for kind, _ in groupby(map(_kind, word)))


def _kind(char: str) -> str:
    if char.isalpha() or unicodedata.category(char)[0] == "M":
        return "A" if char.isupper() else "a"
    return "0" if char.isdigit() else "."


def is_literal(word: str) -> bool:
    """Whether the word is a URL, an e-mail address or a number, which have no inflection."""
    return not word.isalpha() and _LITERAL.fullmatch(word) is not None


def spelt_like(text: str, form: str, lemma: str) -> str:
    """The lemma of `form`, which is `plain(text)`, in the Unicode form of that text."""
    if text == form or (text := visible(text)) == form:
        return lemma
    if lemma == form:
        return text
    return unicodedata.normalize("NFD", lemma) if unicodedata.is_normalized("NFD", text) else lemma
