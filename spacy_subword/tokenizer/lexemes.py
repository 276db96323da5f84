"""Faster equivalents of the functions that spaCy calls for each new word, to fill in its `Lexeme`."""

from collections.abc import Callable, Container
from functools import partial
from operator import itemgetter
from typing import Any

from spacy.lang import lex_attrs as stock
from spacy.lang.en import lex_attrs as english

#: spaCy's test for a URL takes quadratic time, so it sees no more than this.
_LONGEST_URL = 500
_ENGLISH_NUMBERS = frozenset(english._num_words + english._ordinal_words)
_PUNCTUATION = [*"()[]{}<>\"'`«»‘’‚‛“”„‟‹›❮❯", "''", "``"]


def faster(getter: Callable[[str], Any]) -> Callable[[str], Any]:
    """A function with the same values as one of spaCy's defaults; any other function as it is."""
    if isinstance(getter, partial) and getter.func is stock.is_stop:
        return partial(_is_stop, getter.keywords["stops"])  # keyword arguments make a call slow
    if isinstance(getter, partial) and getter.func is stock.get_lang:
        return getter.keywords["lang"].format  # which ignores the word, and runs no Python
    return _FASTER.get(getter, getter)


def _is_stop(stops: Container[str], text: str) -> bool:
    return text.lower() in stops


def _like_english_num(text: str) -> bool:
    return text.lower() in _ENGLISH_NUMBERS if text.isalpha() else english.like_num(text)


def _is_punct(text: str) -> bool:
    return not text.isalnum() and stock.is_punct(text)


def _is_currency(text: str) -> bool:
    return not text.isalnum() and stock.is_currency(text)


def _like_email(text: str) -> bool:
    return "@" in text and stock.like_email(text)


def _like_url(text: str) -> bool:
    return not text.isalnum() and stock.like_url(text[:_LONGEST_URL])


def _like_num(text: str) -> bool:
    return not text.isalpha() and stock.like_num(text)


def _word_shape(text: str) -> str:
    if len(text) < 100 and text.isalpha() and text[1:].islower():
        return "X" + "xxxx"[: len(text) - 1] if text[0].isupper() else "xxxx"[: len(text)]
    return stock.word_shape(text)


_FASTER: dict[Callable[[str], Any], Callable[[str], Any]] = {
    stock.lower: str.lower,
    stock.prefix: itemgetter(0),
    stock.suffix: itemgetter(slice(-3, None)),
    stock.is_alpha: str.isalpha,
    stock.is_digit: str.isdigit,
    stock.is_lower: str.islower,
    stock.is_space: str.isspace,
    stock.is_title: str.istitle,
    stock.is_upper: str.isupper,
    stock.is_ascii: str.isascii,
    stock.is_punct: _is_punct,
    stock.is_currency: _is_currency,
    stock.like_email: _like_email,
    stock.like_url: _like_url,
    stock.like_num: _like_num,
    english.like_num: _like_english_num,
    stock.word_shape: _word_shape,
    **{
        test: frozenset(filter(test, _PUNCTUATION)).__contains__
        for test in (stock.is_bracket, stock.is_quote, stock.is_left_punct, stock.is_right_punct)
    },
}
