from importlib import import_module
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from pkgutil import walk_packages

import catalogue
import numpy as np
import pytest
import spacy
import srsly
import torch
from bpemb import BPEmb
from spacy.tokens import Doc
from thinc.api import Adam, concatenate

import spacy_subword
from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.shim import FORMAT, bridge_of
from spacy_subword.layers.encoders import meta_lstm
from spacy_subword.layers.encoders.characters import build_characters
from spacy_subword.layers.encoders.meta_lstm import build_meta_lstm
from spacy_subword.layers.encoders.piece_lstm import build_piece_lstm
from spacy_subword.layers.encoders.pieces import build_pieces
from spacy_subword.layers.encoders.recurrent import build_recurrent
from spacy_subword.layers.encoders.shape import build_shape
from spacy_subword.layers.encoders.words import build_words
from spacy_subword.layers.heads.side_losses import Neighbours
from spacy_subword.layers.nn.losses import log_likelihood, padded

LAYERS = {
    "characters": build_characters,
    "pieces": build_pieces,
    "shape": build_shape,
    "words": build_words,
    "piece_lstm": lambda: build_piece_lstm(width=8, hidden_width=4),
    "recurrent": lambda: build_recurrent(build_shape(), 4),
    "meta_lstm": lambda: build_meta_lstm(build_characters(), build_recurrent(build_words(), 4), depth=2),
    "thinc": lambda: concatenate(build_characters(), build_shape()),
}


@pytest.fixture
def docs():
    nlp = spacy.blank("xx")
    return [nlp(text) for text in ["The rain fell on the roof.", "", "the  Rain\n\nstopped", " "]]


def test_every_registered_name_has_an_entry_point_that_resolves():
    for module in walk_packages(spacy_subword.__path__, "spacy_subword."):
        if "@spacy.registry." in Path(find_spec(module.name).origin).read_text("utf-8"):
            import_module(module.name)
    registered = {key[-2:] for key in catalogue.REGISTRY if key[-1].startswith("spacy_subword.")}
    points = [p for p in distribution("spacy-subword").entry_points if p.name.startswith("spacy_subword.")]
    assert {(point.group.partition("_")[2], point.name) for point in points} == registered
    for point in points:
        assert getattr(spacy.registry, point.group.partition("_")[2]).get(point.name) is point.load()


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_learns_and_reloads(name, docs):
    model = LAYERS[name]()
    model.initialize(X=docs)
    before = model.predict(docs)
    assert [rows.shape for rows in before] == [(len(doc), model.get_dim("nO")) for doc in docs]
    vectors, backprop = model.begin_update(docs)
    backprop([np.ones_like(rows) for rows in vectors])
    model.finish_update(Adam(0.1))
    after = model.predict(docs)
    assert not np.allclose(before[0], after[0])
    assert np.allclose(LAYERS[name]().from_bytes(model.to_bytes()).predict(docs)[0], after[0])


def test_bpemb_files_segment_as_the_bpemb_package_does(shared, docs):
    files = [shared / f"data/bpemb/en/en.wiki.bpe.vs1000.{end}" for end in ("model", "d25.w2v.bin")]
    model = build_pieces(str(files[0]))
    model.initialize(X=docs)
    table = bridge_of(build_pieces("gone").from_bytes(model.to_bytes())).module.table
    words = ["Stratford", "1984", "anarchism", "Łódź"]
    assert table.segmenter(words) == BPEmb(
        model_file=files[0], emb_file=files[1], segmentation_only=True
    ).encode_ids(words)


def test_the_cache_is_bounded_and_changes_nothing(docs, monkeypatch):
    monkeypatch.setattr(meta_lstm, "CAPACITY", 8)
    model = build_meta_lstm(build_characters())
    model.initialize(X=docs)
    first = model.predict(docs[:1])[0]
    for size in (3, 7, 20, 5):
        model.predict([Doc(docs[0].vocab, [f"w{size}{n}" for n in range(size)])])
        assert len(bridge_of(model).module.words._caches[0]._slots) <= 8
    assert np.allclose(model.predict(docs[:1])[0], first, atol=1e-5)


def test_a_later_format_is_refused(docs):
    with pytest.raises(InputError, match="upgrade"):
        bridge_of(build_shape()).from_bytes(srsly.msgpack_dumps({"format": FORMAT + 1, "data": None}))


def test_the_loss_adds_up_right_classes_and_skips_rows_with_none():
    scores = torch.tensor([[0.0, 1.0, 2.0], [5.0, 0.0, 0.0], [-300.0, 0.0, 0.0]], requires_grad=True)
    right = torch.from_numpy(padded([[0, 1], [], [0]]))
    loss = log_likelihood(scores, right)
    loss.backward()
    assert loss.item() == pytest.approx(-scores[0].softmax(0)[:2].sum().log().item() + 300 + np.log(2))
    assert not scores.grad[1].any()
    assert scores.grad[2, 0] == pytest.approx(-1)


def test_neighbours_are_those_in_the_same_doc_that_have_a_tag():
    vocab = spacy.blank("xx").vocab
    docs = [Doc(vocab, list("abc"), pos=["DET", "NOUN", ""]), Doc(vocab, ["d"], pos=["NOUN"])]
    tokens, part = Tokens(docs), Neighbours(2)
    gold = Gold(tokens, docs)
    part.fit(FitData(tokens, "xx", gold, width=5))
    part.build()
    vectors = torch.randn(4, 5, requires_grad=True)
    part(vectors, tokens, gold).backward()
    taught = [[1, 1, 0, 0, 0], [0, 0, 1, 1, 0], [0, 0, 1, 1, 0], [0, 0, 0, 0, 0]]
    assert (vectors.grad != 0).int().tolist() == taught
