import gzip
import random
from collections import Counter

import numpy as np
import pytest
import typer
from bpemb import BPEmb
from typer.testing import CliRunner

from spacy_subword.cli.vectors import vectors
from spacy_subword.errors import InputError
from spacy_subword.training.pretrain import glove
from spacy_subword.training.pretrain import vectors as module
from spacy_subword.training.pretrain.vectors import learn_vectors
from spacy_subword.vectors.find import load_table

TOPICS = (["cat", "dog", "horse"], ["один", "два", "три"])


@pytest.fixture(scope="module")
def texts():
    choices = random.Random(0).choices
    return [" ".join(choices(TOPICS[0] * n + TOPICS[1] * (10 - n), k=20)) for n in (1, 9) for _ in range(300)]


def test_words_that_occur_together_get_close_vectors(texts):
    table = learn_vectors(iter(texts), size=100, width=8)
    rows = np.array([table.vectors[piece] for (piece,) in table.segmenter([*TOPICS[0], *TOPICS[1]])])
    nearest = np.argsort(-np.corrcoef(rows))[:, :3]
    assert np.sort(nearest).tolist() == [[0, 1, 2]] * 3 + [[3, 4, 5]] * 3


def test_the_seed_decides_the_vectors(texts):
    first, again, other = (learn_vectors(texts[:5], width=4, seed=seed).vectors for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_punctuation_is_learnt_as_a_tokenizer_gives_it():
    table = learn_vectors(["«Yes», தமிழ்."], width=4)
    assert [len(ids) for ids in table.segmenter(["«", "Yes", ",", "தமிழ்"])] == [1] * 4


def test_rare_words_are_forgotten_past_the_bound(monkeypatch):
    monkeypatch.setattr(module, "N_WORDS", 4)
    segmenter = learn_vectors([f"common common {letter}" for letter in "abdefg"], width=4).segmenter
    assert "▁common" in segmenter.pieces
    assert "d" not in segmenter.pieces


def test_no_text():
    with pytest.raises(InputError, match="no text"):
        learn_vectors([" "])


def test_the_command_writes_files_that_bpemb_loads(tmp_path):
    (tmp_path / "en.txt.gz").write_bytes(gzip.compress(b"The cat sat in 1984.\n"))
    (tmp_path / "ru.conllu").write_text("1\tкошка\t_\tNOUN" + "\t_" * 6 + "\n\n", encoding="utf-8")
    app = typer.Typer()
    app.command()(vectors)
    arguments = [tmp_path / "en.txt.gz", tmp_path / "ru.conllu", "--output", tmp_path / "out", "--width", 6]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    model, rows = result.stdout.splitlines()

    theirs = BPEmb(model_file=model, emb_file=rows, segmentation_only=True)
    assert theirs.encode("Cat кошка 2001") == ["▁cat", "▁кошка", "▁0000"]
    ours = load_table(str(tmp_path / "out"), lang="xx", words=Counter(), n_sentences=1)
    assert "▁noun" not in ours.segmenter.pieces
    assert ours.vectors.shape == (theirs.vocab_size, 6)
    assert ours.vectors.any(axis=1).all()


def test_pairs_are_weighed_by_distance_and_stay_inside_a_text():
    counts = glove.count_pairs([np.array([0, 1, 2, -1, 0]), np.array([1, 0, -1])], size=3, window=2)
    assert counts.toarray().tolist() == [[0, 2, 0.5], [2, 0, 1], [0.5, 1, 0]]


def test_rare_pairs_are_forgotten_past_the_bound(monkeypatch):
    monkeypatch.setattr(glove, "MOST_PAIRS", 4)
    counts = glove.count_pairs([np.array([0, 1, 0, 1, 2, 3])], size=4, window=1)
    assert counts.todok().keys() == {(0, 1), (1, 0)}
