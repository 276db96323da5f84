import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.tokenizer.lexemes import faster

GETTERS = [getter for lang in ("xx", "en") for getter in spacy.blank(lang).vocab.lex_attr_getters.values()]
WORDS = [
    "a",
    "Ab",
    "Oslo",
    "London",
    "ǅamija",
    "the",
    "Twelfth",
    "ten",
    "21st",
    "{0}",
    "3.5",
    "½",
    "``",
    "«",
    "€",
    "a@b.org",
    "a.org",
    "x" * 100,
]


def assert_same_values(word):
    assert [faster(getter)(word) for getter in GETTERS] == [getter(word) for getter in GETTERS]


def test_typical_words_get_spacys_values():
    for word in WORDS:
        assert_same_values(word)


@given(st.text(min_size=1) | st.text("aBé1.@/-(“$", min_size=1))
def test_any_word_gets_spacys_values(word):
    assert_same_values(word)
