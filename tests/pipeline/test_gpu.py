from importlib.util import find_spec

import pytest
import spacy
import torch
from thinc.api import require_cpu

from spacy_subword.layers.bridge.shim import bridges
from spacy_subword.pipeline.loading import load_pipeline

pytestmark = [
    pytest.mark.skipif(
        not (torch.cuda.is_available() and find_spec("cupy")), reason="needs a CUDA GPU and CuPy"
    ),
    pytest.mark.filterwarnings("error:.*(contiguous chunk|toDlpack)"),
]

TEXTS = ["Mira Holt opened a small bakery\n\nin  Bergen. " * 40, " ", "", "Rain fell."]


@pytest.fixture(autouse=True)
def back_to_the_cpu():
    yield
    require_cpu()


def devices(nlp):
    return {bridge.module.device.type for _, pipe in nlp.pipeline for bridge in bridges(pipe.model)}


@pytest.mark.parametrize("name", ["fast", "accurate", "bert-char-bpemb", "fasttext", "morpheus", "flair"])
def test_a_model_trained_on_a_gpu_runs_on_a_cpu(train_toy, labels, monkeypatch, name):
    folder = train_toy(name, gpu_id=0)
    monkeypatch.setenv("SPACY_SUBWORD_PRECISION", "float32")
    nlp = load_pipeline(folder, 0)
    assert devices(nlp) == {"cuda"}
    on_gpu = [row for doc in nlp.pipe(TEXTS) for row in labels(doc)]
    require_cpu()
    nlp = spacy.load(folder)
    assert devices(nlp) == {"cpu"}
    on_cpu = [row for doc in nlp.pipe(TEXTS) for row in labels(doc)]
    same = [a == b for a, b in zip(on_gpu, on_cpu, strict=True)]
    assert sum(same) > 0.9 * len(same)  # a barely trained model has many near-ties


def test_mixed_precision_on_a_gpu(toy_folder):
    docs = list(load_pipeline(toy_folder("accurate"), 0).pipe(TEXTS))
    assert all(token.pos_ and token.lemma_ for doc in docs for token in doc)


def test_a_gpu_parses_as_a_cpu_does(train_toy, toy_treebank):
    folder = train_toy("fast", gpu_id=0, corpus=toy_treebank, overrides={"schedule.steps": 60})
    on_gpu = [(t.head.i, t.dep_) for doc in load_pipeline(folder, 0).pipe(TEXTS) for t in doc]
    require_cpu()
    on_cpu = [(t.head.i, t.dep_) for doc in spacy.load(folder).pipe(TEXTS) for t in doc]
    assert sum(a == b for a, b in zip(on_gpu, on_cpu, strict=True)) > 0.9 * len(on_cpu)


def test_heads_obey_tensors_that_were_changed_or_reordered(demo_model, labels):
    nlp = load_pipeline(demo_model, 0)
    expected = [labels(doc) for doc in nlp.pipe(TEXTS)]
    docs = list(nlp.get_pipe("subword_encoder").pipe(map(nlp.make_doc, TEXTS)))[::-1]
    assert [labels(doc) for doc in nlp.pipe(docs, disable=["subword_encoder"])] == expected[::-1]
