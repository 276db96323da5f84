from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.chunks import classes, original_offsets, split
from spacy_subword.tokenizer.phrases import Phrases, find_phrases


def test_split_keeps_one_space_and_marks_a_stop_before_lower_case():
    assert split("a b.  c\nd. e. F") == ["a ", "b. ", " ", "c", "\n", "d.  ", "e. ", "F"]
    assert split(" a ") == [" ", "a "]


def test_classes_count_marks_as_letters():
    assert classes("Ét-3'கு") == "Aa-0'aa"


@given(st.text() | st.text("İıΣßẞ"))
def test_folding_and_classes_keep_offsets(text):
    assert len(lower(text)) == len(classes(text)) == len(text)


def test_original_offsets_keep_an_accent_with_its_letter():
    assert original_offsets("e\u0301te\u0301") == {1: 2, 2: 3}
    assert original_offsets("a\xadb\u200b,") == {1: 2, 2: 4}
    assert original_offsets("été") is None


def test_phrases_are_those_more_often_joined():
    assert find_phrases([["Hà Nội", "có thể"], ["có", "thể"], ["có", "thể"]]) == {"hà nội"}


def test_the_longest_phrase_from_the_left_is_joined():
    assert Phrases({"a b", "a b c", "c d"}).join(split("A b c d (a b)")) == ["A b c ", "d ", "(a b)"]
