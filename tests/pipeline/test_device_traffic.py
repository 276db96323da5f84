"""What a GPU would be sent, and waited for, counted on a CPU."""

from collections import Counter

import pytest
import spacy
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from spacy_subword.layers.nn.part import Part
from spacy_subword.training.reader import create_reader

WAITS = {Tensor.item, Tensor.numpy, Tensor.tolist, Tensor.cpu, Tensor.nonzero, Tensor.__bool__}


class Traffic(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.counts, self._on_host = Counter(), []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        if function is torch.rand:  # masks are drawn on the host
            self._on_host.append(result)
        elif function in WAITS and not any(args[0] is tensor for tensor in self._on_host):
            self.counts["waits"] += 1
        return result


@pytest.fixture(scope="module")
def nlp(train_toy, toy_treebank):
    return spacy.load(train_toy("fast", corpus=toy_treebank))


@pytest.fixture
def count(monkeypatch):
    def count(job):
        traffic, send = Traffic(), Part.tensor
        with monkeypatch.context() as patch, traffic:
            patch.setattr(Part, "tensor", lambda *args: traffic.counts.update(["transfers"]) or send(*args))
            patch.setattr(Part, "a_pass", lambda part, n_rows: 16 * n_rows)
            job()
        return traffic.counts

    return count


def test_an_update_waits_only_for_each_heads_loss(nlp, toy_treebank, count):
    examples, optimizer = list(create_reader(str(toy_treebank))(nlp)), nlp.create_optimizer()
    few, many = (count(lambda n=n: nlp.update(examples * n, sgd=optimizer, drop=0.3)) for n in (1, 10))
    assert few["waits"] == many["waits"] == len(nlp.pipe_names) - 1
    assert 0 < few["transfers"] == many["transfers"] < 50


def test_a_batch_of_any_size_is_sent_and_fetched_in_a_few_pieces(nlp, toy_sentences, count):
    texts = [" ".join(words) for words in toy_sentences]
    list(nlp.pipe(texts * 20))
    for counts in (count(lambda n=n: list(nlp.pipe(texts * n))) for n in (2, 20)):
        assert 0 < counts["waits"] < 16 and 0 < counts["transfers"] < 32
