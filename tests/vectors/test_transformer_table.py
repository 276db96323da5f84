from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from scipy.spatial.distance import pdist
from tokenizers import Regex, Tokenizer, implementations, models, normalizers, pre_tokenizers, trainers

from spacy_subword.errors import InputError
from spacy_subword.vectors.find import load_table
from spacy_subword.vectors.segmenter import TransformerSegmenter, segmenter_from_bytes
from spacy_subword.vectors.transformer import word_segmenter

TEXT = ["walking talking walked talked Walks stalks", "собака собаки собакой"] * 5
CORPUS = ["walking", "talked", "Walks"]


def trained(kind):
    if kind == "Unigram":
        tokenizer = implementations.SentencePieceUnigramTokenizer()
        tokenizer.normalizer = normalizers.Sequence([])
        options = {"special_tokens": ["<unk>"], "unk_token": "<unk>"}
    elif kind == "WordPiece":
        tokenizer, options = implementations.BertWordPieceTokenizer(), {}
    else:
        tokenizer, options = implementations.ByteLevelBPETokenizer(add_prefix_space=True), {}
    tokenizer.train_from_iterator(TEXT, vocab_size=300, show_progress=False, **options)
    return Tokenizer.from_str(tokenizer.to_str())


def save(folder, tokenizer, shape):
    matrix = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"bert.embeddings.word_embeddings.weight": matrix}, folder / "model.safetensors")
    return matrix


def load(folder, size=None):
    return load_table(str(folder), lang="xx", words=Counter(CORPUS), n_sentences=1, size=size)


@pytest.fixture(scope="module", params=["Unigram", "WordPiece", "BPE"])
def tokenizer(request):
    return trained(request.param)


def test_the_corpus_keeps_its_pieces_and_other_alphabets_go(tokenizer, tmp_path):
    matrix = save(tmp_path, tokenizer, (tokenizer.get_vocab_size(), 8))
    table = load(tmp_path)
    assert table.kind == "transformer"
    assert len(table.vectors) < len(matrix)
    words = [*CORPUS, "stalks"]
    ours = [i for ids in segmenter_from_bytes(table.segmenter.to_bytes())(words) for i in ids]
    theirs = [i for word in words for i in tokenizer.encode(word, add_special_tokens=False).ids]
    assert np.allclose(pdist(table.vectors[ours]), pdist(matrix[theirs]), atol=1e-4)


def test_a_small_table_still_spells_every_word(tokenizer, tmp_path):
    save(tmp_path, tokenizer, (tokenizer.get_vocab_size(), 200))
    small, whole = load(tmp_path, size=1), load(tmp_path)
    assert small.vectors.shape[1] == 192
    assert small.segmenter.size < whole.segmenter.size
    assert len(small.segmenter(["walking"])[0]) >= len("walking")


@given(st.lists(st.text("walkWé\u0301ﬁс漢 -1▁", max_size=6), max_size=6))
def test_the_shortcut_for_plain_words_changes_nothing(tokenizer, words):
    ours = TransformerSegmenter(tokenizer.to_str().encode())(words)
    assert ours == [tokenizer.encode(word, add_special_tokens=False).ids for word in words]


@pytest.mark.parametrize(
    ("step", "taken"), [(normalizers.BertNormalizer(), True), (normalizers.Replace("lk", "k"), False)]
)
def test_the_shortcut_is_taken_unless_a_step_looks_at_several_letters(step, taken):
    tokenizer = trained("WordPiece")
    tokenizer.normalizer = normalizers.Sequence([step])
    segmenter = TransformerSegmenter(tokenizer.to_str().encode())
    assert segmenter._letterwise == taken
    assert segmenter(["walking"]) == [tokenizer.encode("walking", add_special_tokens=False).ids]


@pytest.mark.parametrize("kind", ["Qwen", "Gemma", "Llama", "RoBERTa"])
def test_a_word_gets_the_pieces_that_it_has_in_running_text(kind, tmp_path):
    words = ["pay", "don't", "e-mail", "12345", "b"]
    tokenizer = Tokenizer(models.BPE())
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=kind == "RoBERTa")
    parts = pre_tokenizers.Split(Regex(r"'t|[^\p{L}\p{N}]?\p{L}+|\p{N}|\s"), "isolated")
    if kind in ("Qwen", "RoBERTa"):
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([parts] * (kind == "Qwen") + [as_bytes])
    else:
        steps = [normalizers.Prepend("▁")] * (kind == "Llama") + [normalizers.Replace(" ", "▁")]
        tokenizer.normalizer = normalizers.Sequence(steps)
    texts = ["a", *words, *(f" {word}" for word in words if kind != "Llama")]
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(show_progress=False))
    running = [tokenizer.encode(f"a {word}").ids[len(tokenizer.encode("a")) :] for word in words]
    assert word_segmenter(kind, tokenizer)(words) == running
    save(tmp_path, tokenizer, (tokenizer.get_vocab_size(), 8))
    table = load_table(str(tmp_path), lang="xx", words=Counter(words), n_sentences=1)
    assert list(map(len, table.segmenter(words))) == list(map(len, running))


def test_a_name_can_pin_a_revision(tmp_path, monkeypatch):
    save(tmp_path, tokenizer := trained("WordPiece"), (tokenizer.get_vocab_size(), 8))
    asked = []
    monkeypatch.setattr(
        "spacy_subword.vectors.transformer.snapshot_download",
        lambda name, revision, **_: asked.append((name, revision)) or tmp_path,
    )
    load("maker/model@v1.0")
    assert asked == [("maker/model", "v1.0")]


def test_broken_folders(tmp_path):
    save(tmp_path, trained("WordPiece"), (3, 8))
    with pytest.raises(InputError, match="more pieces than"):
        load(tmp_path)
    for name in ("model.safetensors", "tokenizer.json"):
        (tmp_path / name).write_text("{")
        with pytest.raises(InputError, match=f"cannot read .*{name}"):
            load(tmp_path)
