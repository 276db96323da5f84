"""What bfloat16 changes: the share of labels, and each score.

python benchmarks/precision.py MODEL GOLD
"""

import os
import sys

import numpy as np
import spacy

from spacy_subword.corpus.docs import to_doc
from spacy_subword.corpus.read import read
from spacy_subword.evaluation.scores import evaluate

ATTRIBUTES = ["POS", "MORPH", "TAG", "LEMMA", "ENT_TYPE", "SENT_START"]


def main(model: str, gold: str) -> None:
    sentences, labels, scores = list(read(gold)), [], []
    for precision in ("float32", "auto"):
        os.environ["SPACY_SUBWORD_PRECISION"] = precision
        nlp = spacy.load(model)
        docs = nlp.pipe(to_doc(nlp.vocab, [sentence], annotated=False).text for sentence in sentences)
        labels.append(np.concatenate([doc.to_array(ATTRIBUTES) for doc in docs]))
        scores.append(evaluate(nlp, sentences).scores)
    for name, share in zip(ATTRIBUTES, (labels[0] != labels[1]).mean(axis=0), strict=True):
        print(f"{name}: {share:.3%} of labels change")
    for name in ("upos", "feats", "xpos", "lemma", "ents_f"):
        if name in scores[0]:
            print(f"{name}: {100 * (scores[1][name] - scores[0][name]):+.3f} points")


if __name__ == "__main__":
    main(*sys.argv[1:])
