import pickle
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.errors import InputError
from spacy_subword.vectors.segmenter import learn_segmenter, segmenter_from_bytes

WORDS = ["walk", "walked", "talked", "Talking", "walking", "1984"] * 3


@pytest.fixture(scope="module")
def segmenter():
    return learn_segmenter(WORDS, 40)


def test_case_and_digits_are_folded(segmenter):
    assert segmenter(["WALKED", "2001"]) == segmenter(["walked", "1984"])
    assert "".join(segmenter.pieces[i] for i in segmenter(["Talk7"])[0]) == "▁talk0"


@given(st.lists(st.text(st.characters(), max_size=6), max_size=3))
def test_any_word_gets_the_same_ids_alone_and_in_a_batch(segmenter, words):
    words = [*words, "\ud800", " ", ""]
    assert segmenter(words * 20) == [segmenter([word])[0] for word in words] * 20


def test_learning_depends_only_on_the_counts(segmenter):
    assert learn_segmenter(Counter(reversed(WORDS)), 40).to_bytes() == segmenter.to_bytes()


def test_an_alphabet_larger_than_the_vocabulary_is_cut():
    assert learn_segmenter([chr(0x4E00 + i) * 2 for i in range(500)], 50).size <= 50


def test_nothing_to_learn():
    with pytest.raises(InputError, match="no words"):
        learn_segmenter([" "], 100)
    with pytest.raises(InputError, match="at least 8"):
        learn_segmenter(WORDS, 2)


def test_it_can_be_saved_and_sent_to_another_process(segmenter):
    assert segmenter_from_bytes(segmenter.to_bytes())(WORDS) == segmenter(WORDS)
    assert pickle.loads(pickle.dumps(segmenter))(WORDS) == segmenter(WORDS)


@pytest.mark.parametrize("end", [0, 5, 100])
def test_cut_bytes_are_refused(segmenter, end):
    with pytest.raises(InputError, match="damaged"):
        segmenter_from_bytes(segmenter.to_bytes()[:end])
