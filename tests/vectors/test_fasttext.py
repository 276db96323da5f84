from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_subword.errors import InputError
from spacy_subword.vectors.find import load_table
from spacy_subword.vectors.ngrams import by_word, ngram_buckets
from spacy_subword.vectors.segmenter import segmenter_from_bytes

fasttext = pytest.importorskip("gensim.models.fasttext")


def load(path, words=(), size=None):
    return load_table(str(path), lang="xx", words=Counter(words), n_sentences=1, size=size)


def embed(table, words):
    segmenter = segmenter_from_bytes(table.segmenter.to_bytes())
    return np.array([table.vectors[ids].mean(axis=0) for ids in segmenter(words)])


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A `.bin` that gensim wrote, and gensim's view of it."""
    sentences = [["the", "walking", "Dogs", "straße", "the", "talking"]] * 2
    model = fasttext.FastText(sentences, vector_size=4, min_count=1, bucket=20, workers=1, epochs=1)
    path = tmp_path_factory.mktemp("fasttext") / "toy.bin"
    fasttext.save_facebook_model(model, str(path))
    return path, model.wv


@given(st.lists(st.text("abé漢😀<", max_size=5), max_size=3), st.integers(1, 4), st.integers(0, 6))
def test_hashes_equal_those_of_gensim(words, shortest, longest):
    ours = by_word(*ngram_buckets(words, shortest, longest, 2_000_000), len(words))
    assert ours == [fasttext.ft_ngram_hashes(word, shortest, longest, 2_000_000) for word in words]


def test_seen_and_unseen_words_get_the_models_vectors(toy):
    path, theirs = toy
    words = ["walking", "Dogs", "straße", "unseen", "漢字"]
    assert np.allclose(embed(load(path), words), theirs[words], atol=1e-6)


def test_pruning_keeps_the_corpus_words_exact(toy):
    path, theirs = toy
    words = ["talking", "stalking"]
    table = load(path, words, size=1)
    assert len(table.vectors) == len(["the", *words, "one n-gram"])
    assert np.allclose(embed(table, words), theirs[words], atol=1e-6)


def test_a_file_that_fasttext_wrote(shared):
    path, words = shared / "data/fasttext/lee_fasttext_new.bin", ["night", "Australia", "nightfalls"]
    theirs = fasttext.load_facebook_vectors(str(path))
    assert np.allclose(embed(load(path), words), theirs[words], atol=1e-5)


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
