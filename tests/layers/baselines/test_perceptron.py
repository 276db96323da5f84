import numpy as np
import pytest
from spacy.tokens import Doc

from spacy_subword.errors import InputError
from spacy_subword.layers.baselines.averaged import AveragedWeights

PERCEPTRON = {"@architectures": "spacy_subword.PerceptronLemmatizer.v1"}


def test_sparse_weights_equal_a_textbook_averaged_perceptron():
    rng, sparse = np.random.default_rng(0), AveragedWeights()
    sparse.fit(None)
    hashes = rng.integers(0, 2**64, 30, dtype=np.uint64)
    dense, history = np.zeros((30, 4)), []
    for _ in range(12):
        features, targets = rng.integers(0, 10, (7, 3)) + np.array([0, 10, 20]), rng.integers(0, 4, 7)
        n_mistakes = 0
        for rows, target in zip(features, targets, strict=True):
            guess = dense[rows].sum(axis=0).argmax()
            dense[rows, target] += 1
            dense[rows, guess] -= 1
            n_mistakes += guess != target
        history.append(dense.copy())
        assert sparse.learn(hashes[features], np.zeros((7, 4)), targets) == n_mistakes
    assert np.allclose(sparse.score(hashes[:, None], 4), np.mean(history, axis=0), atol=1e-5)


def test_the_previous_script_is_carried_from_left_to_right(learn):
    nlp = learn(sentences=["as/as/X as/a/X " * 3], lemmatizer=PERCEPTRON | {"level": "none"})
    assert [token.lemma_ for token in nlp("as " * 41)] == ["as", "a"] * 20 + ["as"]


@pytest.mark.parametrize("level, lemmas", [("upos", {"see", "saw"}), ("none", {"saw"})])
def test_the_level_decides_whether_tags_count(learn, level, lemmas):
    sentences = ["saw/see/VERB", "saw/saw/NOUN", "saw/saw/NOUN"]
    nlp = learn(gold_tags=True, sentences=sentences, lemmatizer=PERCEPTRON | {"level": level})
    assert {nlp(Doc(nlp.vocab, ["saw"], pos=[pos]))[0].lemma_ for pos in ("VERB", "NOUN")} == lemmas


def test_it_cannot_find_sentences(learn):
    with pytest.raises(InputError, match="sentences = false"):
        learn(lemmatizer=PERCEPTRON | {"sentences": True})
