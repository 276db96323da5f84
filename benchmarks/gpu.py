"""Times training and prediction on a GPU, each in a new process.

    python benchmarks/gpu.py TRAIN DEV TEXT --work DIR [--transformer NAME]

TRAIN and DEV are a Hungarian treebank's. TEXT is gzipped raw text, a paragraph a line. A transformer's speed
does not depend on its weights, so a folder with random ones will do.
"""

import argparse
import gzip
import json
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

import spacy
import torch
from models import XLM_R, python, stock_config
from spacy.training.batchers import minibatch_by_words
from spacy.training.initialize import init_nlp

_WORDS_A_STEP, _N_STEPS = 2000, 40


def predicting(model: Path, texts: list[str]) -> float:
    """Words a second, once CUDA has loaded its kernels. The caches start all but empty."""
    spacy.require_gpu()
    nlp = spacy.load(model)
    list(nlp.pipe(["Warm up the device. " * 50] * 20))
    start = time.perf_counter()
    n_words = sum(map(len, nlp.pipe(texts)))
    return n_words / (time.perf_counter() - start)


def updating(model: Path, corpus: Path) -> float:
    spacy.require_gpu()
    nlp = spacy.load(model)
    examples = list(spacy.registry.readers.get("spacy_subword.Corpus.v1")(str(corpus))(nlp))
    batches = list(islice(cycle(minibatch_by_words(examples, _WORDS_A_STEP)), 3 + _N_STEPS))
    optimizer, start = nlp.create_optimizer(), 0.0
    for step, batch in enumerate(batches):
        if step == 3:
            start = time.perf_counter()
        nlp.update(batch, sgd=optimizer, drop=0.1)
    torch.cuda.synchronize()
    return sum(len(example) for batch in batches[3:] for example in batch) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("train", "dev", "text"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--transformer", default=XLM_R)
    args = parser.parse_args()
    with gzip.open(args.text, "rt", encoding="utf-8") as file:
        texts = [line.strip() for line in file if line.strip()]

    def train(name: str, *options: object) -> Path:
        start, folder = time.perf_counter(), args.work / name
        corpus = args.train, "--dev", args.dev, "--lang", "hu"
        python("-m", "spacy_subword", "train", *corpus, "--gpu-id", 0, "--force", "-o", folder, *options)
        scores = json.loads((folder / "meta.json").read_bytes())["performance"]
        shown = {key: round(100 * scores[key], 2) for key in ("pos_acc", "morph_acc") if key in scores}
        print(f"training {name}: {time.perf_counter() - start:.1f} s, dev {shown}", flush=True)
        return folder

    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:

        def show(name: str, *job: object) -> None:
            print(f"{name}: {pool.submit(*job).result():,.0f} words a second", flush=True)

        show("fast, no parser", predicting, train("fast", "--heads", "tagger,lemmatizer"), texts)
        show("fast", predicting, train("fast-parser"), texts)
        brief = "--transformer", args.transformer, "--set", "schedule.steps=1", "--preset", "accurate"
        frozen = train("accurate", *brief, "--heads", "tagger,lemmatizer")
        tuned = train(
            "tuned", *brief, "--heads", "tagger", "--set", "encoder.layers.transformer.frozen=false"
        )
        init_nlp(stock_config(args.train, args.dev, args.transformer)).to_disk(stock := args.work / "stock")
        for name, model in (("accurate", frozen), ("spacy-transformers", stock)):
            show(f"{name}, predicting", predicting, model, texts[: len(texts) // 3])
        for name, model in (("accurate", tuned), ("spacy-transformers", stock)):
            show(f"{name}, fine-tuning", updating, model, args.train)


if __name__ == "__main__":
    main()
