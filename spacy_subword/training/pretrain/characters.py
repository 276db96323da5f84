"""Learning forward and backward character language models from raw text."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from math import ceil, log

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from spacy_subword.errors import InputError
from spacy_subword.layers.encoders.character_lm import CharacterLM
from spacy_subword.layers.nn.precision import uses_bfloat16
from spacy_subword.text.words import model_spelling
from spacy_subword.training.pretrain.vectors import word_pattern

#: The models learn from stretches of this many characters, and from at most so many of them.
STRETCH, N_STRETCHES = 128, 400_000
_STRETCHES_A_BATCH, _STRETCHES_FOR_SCALE = 16, 256
_N_CHARACTERS = 2_000
_EMBEDDING_WIDTH = 48
_LEARN_RATE = 8e-3


class TextSample:
    """A uniform sample of stretches of a text, with a space between its words as a model will see them."""

    def __init__(self, seed: int = 0) -> None:
        self._random, self._pattern = random.Random(seed), word_pattern()
        self._stretches: list[str] = []
        self._rest, self._n_seen = " ", 0

    def add(self, text: str) -> None:
        text = self._rest + "".join(f"{model_spelling(word)} " for word in self._pattern.findall(text))
        whole = len(text) - len(text) % STRETCH
        self._rest = text[whole:]
        for at in range(0, whole, STRETCH):
            self._n_seen += 1
            if len(self._stretches) < N_STRETCHES:
                self._stretches.append(text[at : at + STRETCH])
            elif (place := self._random.randrange(self._n_seen)) < N_STRETCHES:
                self._stretches[place] = text[at : at + STRETCH]

    def passing(self, texts: Iterable[str]) -> Iterator[str]:
        """Add the texts on their way to another reader."""
        for text in texts:
            self.add(text)
            yield text

    @property
    def stretches(self) -> list[str]:
        return self._stretches + [self._rest] * bool(self._rest[1:].strip())


def learn_characters(
    sample: TextSample,
    *,
    width: int = 256,
    epochs: int = 3,
    seed: int = 0,
    on_epoch: Callable[[float], None] | None = None,
) -> CharacterLM:
    """`width` is that of each direction. `on_epoch` gets the training loss, in bits a character."""
    if not (stretches := sample.stretches):
        raise InputError("there is no text to learn character language models from")
    counts = Counter(char for stretch in stretches for char in stretch)
    alphabet = "".join(sorted(char for char, n in counts.most_common(_N_CHARACTERS) if n > 1))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = CharacterLM()
        model.data = {"alphabet": alphabet, "embedding_width": _EMBEDDING_WIDTH, "hidden_width": width}
        model.build()
        outputs = nn.ModuleList(nn.Linear(width, len(alphabet) + 1) for _ in range(2))
    weights = [*model.requires_grad_().parameters(), *outputs.parameters()]
    optimizer = torch.optim.AdamW(weights, _LEARN_RATE, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    starts, shuffle = range(0, len(stretches), _STRETCHES_A_BATCH), random.Random(seed).shuffle
    total = epochs * len(starts)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / ceil(total / 25), 1 - step / total)
    )
    for _ in range(epochs):
        shuffle(stretches)
        losses = []
        for at in starts:
            with torch.autocast("cpu", torch.bfloat16, enabled=uses_bfloat16("cpu")):
                loss = _loss(model, outputs, stretches[at : at + _STRETCHES_A_BATCH])
            loss.backward()
            nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            losses.append(loss.item())
        if on_epoch:
            on_epoch(float(np.mean(losses)) / log(2))
    model.standardize([stretch.split() for stretch in stretches[:_STRETCHES_FOR_SCALE]])
    return model.requires_grad_(False)


def _loss(model: CharacterLM, outputs: nn.ModuleList, stretches: list[str]) -> Tensor:
    """Of each two neighbours, the forward model predicts the second and the backward model the first."""
    ids, lengths = model.encode("".join(stretches)), np.array(list(map(len, stretches)))
    lefts = model.tensor(np.delete(np.arange(len(ids)), lengths.cumsum() - 1))
    forward, backward = model.read(ids, lengths).chunk(2, dim=1)
    scores = torch.cat([outputs[0](forward)[lefts], outputs[1](backward)[lefts + 1]])
    return cross_entropy(scores.float(), torch.cat([ids[lefts + 1], ids[lefts]]))
