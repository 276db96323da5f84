"""Adversarial training, after Yasunaga, Kasai and Radev (2018)."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.shim import bridges
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.encoders.meta_lstm import MetaLSTM


def perturbed_loss(
    tok2vec: Tok2Vec, tokens: Tokens, loss_of: Callable[[Tensor], Tensor], size: float, drop: float
) -> Tensor:
    """The loss once each Doc's inputs to the meta-LSTM have moved the worst way, by `size` times √entries."""
    found = bridges(getattr(tok2vec, "encoder", tok2vec))
    if len(found) != 1 or not isinstance(encoder := found[0].module, MetaLSTM):
        raise InputError("adversarial training needs a spacy_subword.MetaLSTM.v1 encoder that is not frozen")
    with found[0].running(len(tokens), drop):
        inputs = encoder.inputs(tokens)
        probe = inputs.detach().requires_grad_()
        gradient = torch.autograd.grad(loss_of(encoder.combine(probe, tokens)), probe)[0].float()
        docs = encoder.tensor(np.arange(len(tokens.lengths)).repeat(tokens.lengths))
        squares = gradient.new_zeros(len(tokens.lengths)).index_add(0, docs, gradient.square().mean(dim=1))
        scales = size * (encoder.tensor(tokens.lengths, np.float32) / (squares + 1e-20)).sqrt()
        return loss_of(encoder.combine(inputs + gradient * scales[docs, None], tokens))
