"""Time and peak memory at two sizes ten times apart: one Doc, a stream, and training.

    python benchmarks/scale.py MODEL CORPUS [--only doc|stream|training]

The text is the corpus over and over, with one word in twenty made new, so that the vocabulary keeps growing.
"""

import argparse
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import count, cycle, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_subword.corpus.read import read
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import write_conllu

SIZES = {"doc": 1_000_000, "stream": 10_000_000, "training": 1_700_000}


def sentences(corpus: Path, n_words: int) -> Iterator[Sentence]:
    numbers = count()
    for sentence in cycle(read(corpus)):
        words = [word if (n := next(numbers)) % 20 else f"{n:x}{word}" for word in sentence.words]
        lemmas = sentence.lemmas and [
            lemma and new.removesuffix(old) + lemma
            for new, old, lemma in zip(words, sentence.words, sentence.lemmas, strict=True)
        ]
        yield replace(sentence, words=words, lemmas=lemmas, multiwords=[])
        if (n_words := n_words - len(words)) <= 0:
            return


def run(kind: str, model: str, corpus: Path, n_words: int) -> tuple[float, float]:
    import spacy

    from spacy_subword.training.recipe import Recipe
    from spacy_subword.training.train import train

    nlp, texts = spacy.load(model), (" ".join(sentence.words) for sentence in sentences(corpus, n_words))
    start = time.process_time()
    if kind == "doc":
        nlp.max_length = 10**8
        nlp(" ".join(texts))
    elif kind == "stream":
        while block := list(islice(texts, 10_000)):
            with nlp.memory_zone():
                sum(map(len, nlp.pipe(block)))
    else:
        with TemporaryDirectory() as folder:
            with (path := Path(folder, "train.conllu")).open("w", encoding="utf-8") as file:
                write_conllu(sentences(corpus, n_words), file)
            start = time.process_time()
            steps = n_words // 2000  # one pass over the corpus
            settings = {"schedule.steps": steps, "training.batcher.size": 2000, "schedule.repeats": 1}
            train(Recipe([path], nlp.meta["lang"], overrides=settings), Path(folder, "model"))
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=SIZES)
    args = parser.parse_args()
    print("| | words | CPU seconds | peak MB |\n|---|--:|--:|--:|")
    for kind in [args.only] if args.only else SIZES:
        for n_words in (SIZES[kind] // 10, SIZES[kind]):
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                seconds, peak = pool.submit(run, kind, args.model, args.corpus, n_words).result()
            print(f"| {kind} | {n_words:,} | {seconds:.1f} | {peak:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
