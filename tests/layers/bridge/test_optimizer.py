from copy import deepcopy

import torch
from thinc.api import Adam

from spacy_subword.layers.bridge.optimizer import TorchOptimizer


def test_steps_are_those_of_torchs_adamw_with_no_decay_of_biases():
    ours, x = torch.nn.Linear(4, 3), torch.randn(5, 4)
    theirs, optimizer = deepcopy(ours), TorchOptimizer(ours)
    groups = [{"params": [theirs.weight], "weight_decay": 0.3}, {"params": [theirs.bias], "weight_decay": 0}]
    stock = torch.optim.AdamW(groups, lr=0.1, betas=(0.9, 0.98))
    for _ in range(3):
        ours(x).square().sum().backward()
        optimizer.step(Adam(0.1, beta2=0.98, L2=0.3, grad_clip=0))
        theirs(x).square().sum().backward()
        stock.step()
        stock.zero_grad()
    assert torch.allclose(ours(x), theirs(x), atol=1e-6)
