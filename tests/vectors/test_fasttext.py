from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.errors import InputError
from spacy_subword.vectors.find import load_table
from spacy_subword.vectors.ngrams import by_word, ngram_buckets
from spacy_subword.vectors.segmenter import segmenter_from_bytes


def load(path, words=(), size=None):
    return load_table(str(path), lang="xx", words=Counter(words), n_sentences=1, size=size)


def embed(table, words):
    segmenter = segmenter_from_bytes(table.segmenter.to_bytes())
    return np.array([table.vectors[ids].mean(axis=0) for ids in segmenter(words)])


@pytest.fixture(scope="module")
def toy(tmp_path_factory, fasttext):
    """A `.bin`, and the function that gives words their vectors in it."""
    path = tmp_path_factory.mktemp("fasttext") / "toy.bin"
    return path, fasttext.write(path, ["the", "walking", "Dogs", "straße", "talking"])


@given(st.lists(st.text("abé漢😀<", max_size=5), max_size=3), st.integers(1, 4), st.integers(0, 6))
def test_hashes_equal_those_worked_out_one_by_one(fasttext, words, shortest, longest):
    ours = by_word(*ngram_buckets(words, shortest, longest, 2_000_000), len(words))
    assert ours == [fasttext.buckets(word, shortest, longest, 2_000_000) for word in words]


def test_seen_and_unseen_words_get_the_models_vectors(toy):
    path, theirs = toy
    words = ["walking", "Dogs", "straße", "unseen", "漢字"]
    assert np.allclose(embed(load(path), words), theirs(words), atol=1e-6)


def test_pruning_keeps_the_corpus_words_exact(toy):
    path, theirs = toy
    words = ["talking", "stalking"]
    table = load(path, words, size=1)
    assert len(table.vectors) == len(["the", *words, "one n-gram"])
    assert np.allclose(embed(table, words), theirs(words), atol=1e-6)


def test_a_file_that_fasttext_wrote(shared):
    """The values are those that `fasttext print-word-vectors` gives, as gensim's tests record them."""
    expected = {
        "hundred": [
            -0.025627,
            -0.11448,
            0.18116,
            -0.96779,
            0.2532,
            -0.93224,
            0.3929,
            0.12679,
            -0.19685,
            -0.13179,
        ],
        "rejection": [
            -0.49111,
            -0.13122,
            -0.021091,
            -0.88769,
            -0.20105,
            -0.91732,
            0.47243,
            0.19708,
            -0.17856,
            0.19815,
        ],
    }
    table = load(shared / "data/fasttext/lee_fasttext_new.bin")
    assert np.allclose(embed(table, list(expected)), list(expected.values()), atol=1e-4)


def test_a_vec_file_has_no_ngrams(tmp_path):
    (tmp_path / "a.vec").write_text("3 2\nthe 1 2 \nrare 3 4 \ndog 5 6 \n")
    table = load(tmp_path / "a.vec", ["Dog"], size=1)
    assert table.segmenter(["The", "dog", "rare"]) == [[0], [1], []]
    assert table.vectors.tolist() == [[1, 2], [5, 6]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a 1 2\n", "first line"),
        ("2 1\na 1\n", "1 of its 2"),
        ("1 2\na 1\n", "line 2"),
        ("1 1\na nan\n", "NaN"),
    ],
)
def test_a_broken_vec_file(tmp_path, text, reason):
    (tmp_path / "a.vec").write_text(text)
    with pytest.raises(InputError, match=reason):
        load(tmp_path / "a.vec")


@pytest.mark.parametrize(("part", "reason"), [(slice(300), "cut short"), (slice(4, None), "signature")])
def test_a_broken_bin_file(toy, tmp_path, part, reason):
    (tmp_path / "a.bin").write_bytes(toy[0].read_bytes()[part])
    with pytest.raises(InputError, match=reason):
        load(tmp_path / "a.bin")
