from itertools import pairwise, product

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Span

from spacy_subword.layers.nn import crf as module
from spacy_subword.layers.nn.bioul import may_follow
from spacy_subword.layers.nn.crf import CRF

TAGS = ["O", "B-X", "I-X", "L-X", "U-X"]
SEQUENCES = [range(2), range(2, 6), range(6, 7), range(7, 10)]
STARTS = np.isin(np.arange(10), [rows[0] for rows in SEQUENCES])


@pytest.fixture(
    params=[None, may_follow(*np.ix_(*[[*range(len(TAGS)), 0]] * 2))], ids=["free", "constrained"]
)
def case(request):
    """A random CRF, its scores, and for each sequence every path with its probability."""
    rng, crf = np.random.default_rng(0), CRF()
    crf.resize(len(TAGS), request.param)
    crf.weight.data = torch.tensor(rng.normal(size=crf.weight.shape), dtype=torch.float32)
    scores, moves = 2 * rng.normal(size=(10, 5)).astype(np.float32), crf.transitions(-np.inf).detach().numpy()
    enumerated = []
    for rows in SEQUENCES:
        paths = np.array(list(product(range(5), repeat=len(rows))))
        totals = [
            scores[rows, path].sum() + sum(moves[move] for move in pairwise([-1, *path, -1]))
            for path in paths
        ]
        enumerated.append((rows, paths, np.exp(totals) / np.exp(totals).sum()))
    return crf, scores, enumerated


@pytest.mark.parametrize(
    "ids", [[1, 3, 0, 1, 2, 3, 4, 0, 0, 4], [-1, 3, 0, -1, -1, 0, -1, 1, -1, -1], [-1] * 10]
)
def test_the_loss_equals_brute_force(case, ids):
    crf, scores, enumerated = case
    ids = np.array(ids)
    right = [
        probs[((paths == ids[rows]) | (ids[rows] < 0)).all(axis=1)].sum() for rows, paths, probs in enumerated
    ]
    assert crf.loss(torch.tensor(scores), STARTS, ids).item() == pytest.approx(-np.log(right).sum(), abs=1e-4)


@pytest.mark.parametrize("pairs_a_pass", [1, 1000])
def test_the_best_path_and_its_marginals_equal_brute_force(case, monkeypatch, pairs_a_pass):
    monkeypatch.setattr(module, "_PAIRS_A_PASS", pairs_a_pass)
    crf, scores, enumerated = case
    with torch.inference_mode():
        best, sure = crf.decode(scores, STARTS, confidence=True)
    for rows, paths, probs in enumerated:
        assert best[rows].tolist() == paths[probs.argmax()].tolist()
        assert np.allclose(sure[rows], probs @ (paths == best[rows]), atol=1e-5)


def test_illegal_gold_and_extreme_scores_stay_finite(case):
    crf, scores, _ = case
    scores = torch.tensor(300 * scores, requires_grad=True)
    loss = crf.loss(scores, STARTS, np.full(10, TAGS.index("I-X")))
    loss.backward()
    assert all(values.isfinite().all() for values in (loss, scores.grad, crf.weight.grad))


def test_the_ner_learns_with_a_crf_and_keeps_preset_entities(learn, encoder, tmp_path):
    model = {"@architectures": "spacy_subword.Entities.v1", "tok2vec": encoder, "crf": True}
    learn(steps=20, ner=model).to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={"components.subword_ner.confidence": True})
    (entity,) = nlp("Mira jumped walls").ents
    assert (entity.text, entity.label_) == ("Mira", "PER")
    assert 0.9 < entity._.confidence <= 1
    doc = nlp.make_doc("Mira jumped walls")
    doc.ents = [Span(doc, 0, 2, "EVENT")]
    assert [(entity.text, entity.label_) for entity in nlp(doc).ents] == [("Mira jumped", "EVENT")]
