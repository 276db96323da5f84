import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.text.scripts import Casing, Edit, apply_script, lower, make_script
from spacy_subword.text.words import is_literal, model_spelling, shape

WORDS = st.text(min_size=1, max_size=12) | st.text("aAbıIİißẞΣσςǅǆ’'", min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("form", "lemma"),
    [
        ("Straßen", "Straße"),
        ("İznikte", "İznik"),
        ("Fransızlar", "Fransız"),
        ("ǅamije", "ǅamija"),
        ("x", "x¦"),
    ],
)
def test_hard_pairs_round_trip(form, lemma):
    assert apply_script(form, *make_script(form, lemma)) == lemma


@given(WORDS, WORDS)
def test_any_pair_round_trips(form, lemma):
    edit, casing = make_script(form, lemma)
    assert edit.min_length <= len(form)
    assert apply_script(form, edit, casing) == lemma


def test_lower_keeps_every_length():
    everything = "".join(map(chr, range(0x110000)))
    assert len(lower(everything)) == len(everything)


def test_casing_is_apart_from_the_edit():
    assert make_script("Walking", "walk") == (Edit(0, "", 3, ""), Casing.LOWER)
    assert make_script("BERLINS", "Berlin") == (Edit(0, "", 1, ""), Casing.TITLE)
    assert make_script("gesagt", "sagen") == (Edit(2, "", 1, "en"), Casing.LOWER)


def test_an_edit_does_not_fit_a_word_that_it_would_erase():
    edit, _ = make_script("walking", "walk")
    assert edit.min_length == 4


@pytest.mark.parametrize(
    ("word", "expected"), [("Magnus", "Aa"), ("G.M.", "A.A."), ("3rd", "0a"), ("தமிழ்", "a"), ("12:30", "0.0")]
)
def test_shape(word, expected):
    assert shape(word) == expected


def test_normalize():
    assert model_spelling("cafe\u0301’s") == "café's"
    assert len(model_spelling("ha" * 5000)) < 100


def test_literals():
    assert all(map(is_literal, ["https://example.org/boats", "petra@example.org", "3.14159"]))
    assert not any(map(is_literal, ["boats", "1999-ben", "2."]))
