"""A pipeline of the `accurate` preset, against its transformer under stock spacy-transformers with a tagger.

    python benchmarks/transformer_speed.py MODEL CORPUS

Each round gives both pipelines the same sentences, which neither has seen, in turn.
"""

import argparse
import time
from itertools import islice
from statistics import median

import spacy
from spacy.language import Language
from spacy.training import Example

from spacy_subword.corpus.read import read_texts


def stock_pipeline(lang: str, name: str) -> Language:
    """Untrained, which changes nothing of its speed."""
    nlp = spacy.blank(lang)
    nlp.add_pipe("transformer", config={"model": {"name": name}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp.add_pipe("tagger", config={"model": {"tok2vec": listener}})
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("a b"), {"tags": ["A", "B"]})])
    return nlp


def words_a_second(nlp: Language, texts: list[str]) -> float:
    start = time.process_time()
    n_words = sum(map(len, nlp.pipe(texts)))
    return n_words / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--sentences", type=int, default=64, help="in each round")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    ours = spacy.load(arguments.model)
    pipelines = ours, stock_pipeline(ours.lang, ours.config["vars"]["transformer"])
    texts = read_texts(arguments.corpus)
    rounds = []
    for size in [2, *[arguments.sentences] * arguments.rounds]:  # the first reads the weights from disk
        some = list(islice(texts, size))
        rounds.append([words_a_second(nlp, some) for nlp in pipelines])
    fast, slow = map(median, zip(*rounds[1:], strict=True))
    print(f"{fast:,.0f} words/s against {slow:,.0f} for spacy-transformers: {fast / slow:.1f} times")


if __name__ == "__main__":
    main()
