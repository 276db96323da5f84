"""Each language's commonest pieces in two dimensions, before and after multilingual training."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.training.initialize import init_nlp

from spacy_subword.corpus.sentence import Sentence
from spacy_subword.layers.bridge.shim import bridges
from spacy_subword.layers.encoders.piece_table import PieceTable
from spacy_subword.layers.nn.part import array

_N_WORDS, _N_PIECES = 2_000, 120


def piece_map(nlp: Language, corpora: Mapping[str, Iterable[Sentence]]) -> dict[str, Any] | None:
    """A piece belongs to the language that uses it most. Both stages share their principal components."""
    after = _table(nlp)
    before = after if after is None or after.frozen else _table(init_nlp(nlp.config.copy()))
    if before is None or after is None:
        return None
    shares: dict[int, Counter[str]] = {}
    places: dict[int, tuple[str, int]] = {}
    for language, sentences in corpora.items():
        words = Counter(word for sentence in sentences for word in sentence.words)
        common, total = [word for word, _ in words.most_common(_N_WORDS)], words.total()
        for word, pieces in zip(common, after.segmenter(common), strict=True):
            for at, piece in enumerate(pieces):
                shares.setdefault(piece, Counter())[language] += round(1e6 * words[word] / total)
                places[piece] = word, at
    owned: dict[str, list[int]] = {language: [] for language in corpora}
    for piece, counts in sorted(shares.items(), key=lambda item: -item[1].total()):
        owned[counts.most_common(1)[0][0]].append(piece)
    chosen = [(language, places[piece]) for language, pieces in owned.items() for piece in pieces[:_N_PIECES]]
    if len(chosen) < 3 or after.width < 2:
        return None
    with torch.no_grad():
        rows = [array(table.eval()([word])[0])[at] for table in (before, after) for _, (word, at) in chosen]
    centred = np.array(rows, dtype=float) - np.mean(rows, axis=0)
    points = (centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T).round(4).tolist()
    return {
        "languages": [language for language, _ in chosen],
        "before": points[: len(chosen)],
        "after": points[len(chosen) :],
    }


def _table(nlp: Language) -> PieceTable | None:
    models = (model for _, pipe in nlp.pipeline if (model := getattr(pipe, "model", None)) is not None)
    modules = (module for model in models for bridge in bridges(model) for module in bridge.module.modules())
    return next((module for module in modules if isinstance(module, PieceTable)), None)
