import json
import shutil

import numpy as np
import pytest
import spacy
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Adam

from spacy_subword.corpus.docs import to_doc
from spacy_subword.corpus.read import read
from spacy_subword.errors import InputError
from spacy_subword.layers.bridge.tok2vec import layer_of
from spacy_subword.layers.encoders.transformer.layer import build_transformer
from spacy_subword.layers.encoders.transformer.windows import batches, cut

WORDS = ["Mira", "opened", "unheard-of", "bakeries", "."]
VOCAB = Vocab()


def doc(words):
    return Doc(VOCAB, words=words)


@pytest.fixture
def float32(monkeypatch):
    monkeypatch.setenv("SPACY_SUBWORD_PRECISION", "float32")


@pytest.fixture
def make(tiny_transformer):
    def make(docs=(), name=None, **options):
        return build_transformer(str(name or tiny_transformer()), **options).initialize(X=list(docs))

    return make


@pytest.fixture
def encoded(monkeypatch):
    """Start to record the words of each text that goes through a model's network."""

    def watch(model):
        layer, seen = layer_of(model), []
        encode = layer.encode
        monkeypatch.setattr(layer, "encode", lambda texts: seen.extend(texts) or encode(texts))
        return seen

    return watch


def reference(name, words, layers, pooling):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    prefix = " " * ("ByteLevel" in str(tokenizer.backend_tokenizer.pre_tokenizer))
    pieces = [tokenizer(prefix + word, add_special_tokens=False)["input_ids"] for word in words]
    ids = [tokenizer.cls_token_id, *(i for own in pieces for i in own), tokenizer.sep_token_id]
    with torch.no_grad():
        output = transformers.AutoModel.from_pretrained(name)(torch.tensor([ids]), output_hidden_states=True)
    by_word = torch.stack(output.hidden_states[layers]).mean(dim=0)[0, 1:-1].split(list(map(len, pieces)))
    return torch.stack([rows[0] if pooling == "first" else rows.mean(dim=0) for rows in by_word]).numpy()


def error(ours, theirs):
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs - theirs.mean(axis=0))


def update(model, docs, optimizer=None):
    vectors, backprop = model.begin_update(docs)
    backprop([np.sign(rows) for rows in vectors])
    model.finish_update(optimizer or Adam(0.01, L2=0.0))
    return vectors


@pytest.mark.parametrize(
    "model_type", ["bert", "xlm-roberta", "roberta", "deberta-v2", "electra", "modernbert"]
)
@pytest.mark.parametrize("pooling", ["first", "mean"])
def test_it_gives_what_transformers_does(make, tiny_transformer, model_type, pooling):
    name = tiny_transformer(model_type)
    model = make(name=name, frozen=False, train_embeddings=True, pooling=pooling)
    loaded = build_transformer("gone", frozen=False, train_embeddings=True, pooling=pooling)
    ours = loaded.from_bytes(model.to_bytes()).predict([doc(WORDS), doc(WORDS[:2])])
    for vectors, words in zip(ours, (WORDS, WORDS[:2]), strict=True):
        assert np.allclose(vectors, reference(name, words, slice(4, 5), pooling), atol=1e-4)


def test_the_frozen_form_is_cut_short_and_narrow(make, tiny_transformer):
    model = make()
    assert (
        error(model.predict([doc(WORDS)])[0], reference(tiny_transformer(), WORDS, slice(2, 4), "mean"))
        < 0.05
    )
    weights = layer_of(model).network.state_dict()
    assert {name.split(".")[3] for name in weights if ".layer." in name} == {"0", "1", "2"}
    assert weights["codes"].dtype == torch.int8
    assert weights["body.encoder.layer.0.output.dense.weight"].dtype == torch.bfloat16


def test_a_saved_model_serves_either_precision(make, monkeypatch):
    model = make()
    monkeypatch.setenv("SPACY_SUBWORD_PRECISION", "float32")
    loaded = build_transformer("gone").from_bytes(model.to_bytes())
    assert {weight.dtype for weight in layer_of(loaded).parameters()} == {torch.float32}
    assert error(loaded.predict([doc(WORDS)])[0], model.predict([doc(WORDS)])[0]) < 0.05
    assert loaded.to_bytes() == model.to_bytes()


def test_frozen_outputs_are_standardized(make, toy_sentences):
    docs = list(map(doc, toy_sentences))
    vectors = np.concatenate(make(docs).predict(docs))
    assert np.allclose(vectors.mean(axis=0), 0, atol=0.02)
    assert np.allclose(vectors.std(axis=0), 0.9, atol=0.15)


@given(st.lists(st.integers(0, 90), max_size=6), st.integers(1, 40))
def test_each_piece_has_one_window_inside_its_text(lengths, size):
    texts = np.arange(len(lengths)).repeat(lengths) if lengths else []
    windows = sorted(window for batch in batches(cut(lengths, size)) for window in batch)
    assert [i for w in windows for i in range(w.own_start, w.own_end)] == list(range(sum(lengths)))
    assert all(0 < w.size <= size and texts[w.start] == texts[w.end - 1] for w in windows)


def test_a_long_text_is_read_to_its_end(make, toy_sentences, float32):
    words = [word for sentence in toy_sentences for word in sentence] + [
        "qz" * 45
    ]  # more pieces than positions
    model = make()
    first, second = model.predict([doc([*words, "rain"]), doc([*words, "garden"])])
    assert len(first) == len(words) + 1
    assert first.any(axis=1).all()
    assert not np.allclose(first[-1], second[-1], atol=0.1)


def test_neighbours_in_a_batch_change_nothing(make, toy_sentences, float32):
    model, docs = make(), [doc([]), *map(doc, toy_sentences[:6])]
    for together, alone in zip(model.predict(docs), docs, strict=True):
        assert np.allclose(together, model.predict([alone])[0], atol=1e-2)


def test_a_frozen_corpus_is_encoded_once(make, toy_sentences, encoded):
    model = make(map(doc, toy_sentences[:20]))
    seen = encoded(model)
    first = update(model, [doc(toy_sentences[0])])
    assert len(seen) == 20
    for _ in range(2):
        assert np.array_equal(update(model, list(map(doc, toy_sentences[:20])))[0], first[0])
        model.predict(list(map(doc, toy_sentences[20:])))
    assert sorted(seen) == sorted(map(tuple, toy_sentences))


def test_the_memory_bound_holds_and_changes_no_output(make, toy_sentences, float32):
    docs = list(map(doc, toy_sentences))
    tight, roomy = make(docs, cache_mb=0.002), make(docs)
    assert np.allclose(*(np.concatenate(update(model, docs)) for model in (tight, roomy)), atol=1e-2)
    assert 0 < layer_of(tight).kept_bytes <= 0.002 * 2**20 < layer_of(roomy).kept_bytes


def test_a_stream_does_not_fill_memory(make, toy_sentences):
    docs, stream = list(map(doc, toy_sentences[:3])), [doc(["order", f"k{i}"]) for i in range(100)]
    model = make(docs)
    model.predict(stream)
    assert layer_of(model).kept_bytes == 0
    update(model, docs)
    of_training = layer_of(model).kept_bytes
    model.predict(stream)
    assert layer_of(model).kept_bytes <= 2 * of_training


@pytest.mark.parametrize("train_embeddings", [False, True])
def test_fine_tuning_has_its_own_rate(make, train_embeddings):
    model = make(frozen=False, rate_factor=0.1, train_embeddings=train_embeddings)
    weights = layer_of(model).network.state_dict()
    before = {name: weight.clone() for name, weight in weights.items()}
    update(model, [doc(WORDS * 60)])  # enough for several windows, and for mixed precision
    moved = {name: (weight - before[name]).abs().max().item() for name, weight in weights.items()}
    assert moved["body.encoder.layer.0.output.dense.weight"] == pytest.approx(0.001, rel=0.01)
    assert (moved["embedding.weight"] > 0) if train_embeddings else (moved["codes"] == moved["scales"] == 0)


@pytest.mark.parametrize("name", ["accurate", "bert"])
def test_a_model_runs_and_trains_on_without_its_source(train_toy, tiny_transformer, tmp_path, name):
    source = shutil.copytree(tiny_transformer(), tmp_path / "source")
    first = train_toy(name, transformer=str(source))
    shutil.rmtree(source)
    second = train_toy(name, start_from=first, vectors=None, overrides={"schedule.learn_rate": 1e-9})
    before, after = (spacy.load(folder)("Mira opened a bakery.").tensor for folder in (first, second))
    assert np.allclose(before, after, atol=1e-3)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"name": None}, "name or folder"),
        ({"layers": [6, 9]}, "fractions of its depth"),
        ({"layers": [0.5]}, "fractions of its depth"),
        ({"window": 0}, "must be positive"),
        ({"train_embeddings": True}, "frozen = false"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(InputError, match=message):
        build_transformer(**options)


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"is_encoder_decoder": True}, "not a text encoder"),
        ({"num_hidden_layers": 5}, "has no weights for encoder.layer.4"),
        ({"hidden_size": 32}, "other sizes than"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, "cannot load"),
    ],
)
def test_bad_models(make, tiny_transformer, tmp_path, changes, message):
    folder = shutil.copytree(tiny_transformer(), tmp_path / "model")
    (folder / "own.py").write_text("raise AssertionError('the code of a model was run')")
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    with pytest.raises(InputError, match=message):
        make(name=folder)


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_damaged_files(make, tiny_transformer, tmp_path, name):
    folder = shutil.copytree(tiny_transformer(), tmp_path / "model")
    (folder / name).write_text("{")
    with pytest.raises(InputError, match="cannot load"):
        make(name=folder)


def test_our_heads_listen_to_a_stock_transformer(tiny_transformer, toy_corpus, labels, tmp_path):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    stock = nlp.add_pipe("transformer", config={"model": {"name": str(tiny_transformer())}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    heads = ["subword_tagger", "subword_lemmatizer", "subword_ner"]
    for head in heads:
        nlp.add_pipe(head, config={"model": {"tok2vec": listener}})
    references = [to_doc(nlp.vocab, [sentence]) for sentence in list(read(toy_corpus))[:4]]
    examples = [Example(nlp.make_doc(reference.text), reference) for reference in references]
    nlp.initialize(lambda: examples)
    weight = stock.model.transformer.encoder.layer[0].output.dense.weight
    before, optimizer = weight.detach().clone(), Adam(0.01)
    losses = [nlp.update(examples, sgd=optimizer) for _ in range(12)]
    assert all(losses[-1][head] < losses[0][head] for head in heads)
    assert not torch.equal(weight, before)
    nlp.to_disk(tmp_path)
    tagged = nlp(references[0].text)
    assert all(token.pos_ and token.lemma_ for token in tagged)
    assert labels(spacy.load(tmp_path)(tagged.text)) == labels(tagged)


@pytest.mark.pretrained
@pytest.mark.parametrize("name", ["google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"])
def test_a_real_encoder(make, name):
    try:
        theirs = reference(name, WORDS, slice(6, 10), "mean")
    except OSError as cause:
        pytest.skip(f"cannot get {name}: {cause}")
    ours, odd = make(name=name).predict([doc(WORDS), doc(["Mira", "\u200b", "left", "\ufffd", "Oslo"] * 60)])
    assert error(ours, theirs) < 0.05
    assert odd.shape == (300, 768)
    assert np.isfinite(odd).all() and odd.any(axis=1).all()
