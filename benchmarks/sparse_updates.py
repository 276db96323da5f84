"""The cost of a training step with a table of 100,000 x 300 vectors, against one with 1,000.

    python benchmarks/sparse_updates.py

Both models read the same number of pieces, so only the size of the table differs. They take turns.
"""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Adam, Optimizer

from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.encoders.meta_lstm import build_meta_lstm
from spacy_subword.layers.encoders.pieces import build_pieces
from spacy_subword.layers.encoders.recurrent import build_recurrent

SIZES, WIDTH = (1_000, 100_000), 300
N_DOCS, DOC_LENGTH = 10, 40
N_WARM_UP, N_STEPS = 5, 30
MODELS = {
    "the fasttext preset's encoder": lambda table: build_meta_lstm(
        build_recurrent(table), hidden_width=256, depth=2
    ),
    "a one-layer meta-LSTM": build_meta_lstm,
}


def write_table(path: Path, size: int) -> list[str]:
    words = [f"w{n}" for n in range(size)]
    rows = np.random.default_rng(0).integers(-9, 10, (size, WIDTH)).tolist()
    lines = (" ".join([word, *map(str, row)]) for word, row in zip(words, rows, strict=True))
    path.write_text(f"{size} {WIDTH}\n" + "\n".join(lines) + "\n")
    return words


def step(model: Tok2Vec, words: list[str], optimizer: Optimizer) -> float:
    """Seconds of this process's time for the forward pass, the backward pass and the update."""
    vocab, chosen = Vocab(), random.sample(words, N_DOCS * DOC_LENGTH)
    docs = [Doc(vocab, words=chosen[n::N_DOCS]) for n in range(N_DOCS)]
    start = time.process_time()
    vectors, backprop = model.begin_update(docs)
    backprop(vectors)
    model.finish_update(optimizer)
    return time.process_time() - start


def main() -> None:
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}.vec") for size in SIZES]
        words = [write_table(path, size) for path, size in zip(paths, SIZES, strict=True)]
        for name, build in MODELS.items():
            models = [
                build(build_pieces(str(path), size, pooling=["mean"], frozen=False)).initialize()
                for path, size in zip(paths, SIZES, strict=True)
            ]
            optimizer = Adam(1e-3)
            turns = [
                [step(model, own, optimizer) for model, own in zip(models, words, strict=True)]
                for _ in range(N_WARM_UP + N_STEPS)
            ]
            small, large = (1000 * median(times) for times in zip(*turns[N_WARM_UP:], strict=True))
            print(
                f"{name}: {small:.1f} ms with {SIZES[0]:,} rows, {large:.1f} ms with {SIZES[1]:,}: ", end=""
            )
            print(f"{large / small:.2f} times")


if __name__ == "__main__":
    main()
