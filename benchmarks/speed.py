"""Every figure of docs/speed.md: ours and the peer's in turn, each in a new process, as medians.

    python benchmarks/speed.py --data DIR --work DIR [--only PATTERN] [--runs 3] [--gpu-id N]

It needs `en_core_web_sm`, `ufal.udpipe` and the `transformers` extra. Models that the work folder lacks are
trained first, which takes about half an hour.
"""

import argparse
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from models import Workshop, python

PEER = "en_core_web_sm"


class Side(NamedTuple):
    model: str
    texts: str
    mode: str = "pipe"
    precision: str = "auto"
    #: How many processes run side by side, each on the whole text. Their rates add up.
    copies: int = 1


#: Ours, and what it is held against.
ROWS = {
    "English sentences": (Side("en", "sentences"), Side(PEER, "sentences")),
    "English paragraphs": (Side("en", "paragraphs"), Side(PEER, "paragraphs")),
    "one 100,000-word Doc": (Side("en", "document"), Side(PEER, "document")),
    "English sentences, with both parsers": (
        Side("en", "sentences", "parse"),
        Side(PEER, "sentences", "parse"),
    ),
    "Hungarian sentences": (Side("nerkor", "hungarian"), Side(PEER, "hungarian")),
    "with vectors": (Side("en-vectors", "sentences"), Side(PEER, "sentences")),
    "in float32": (Side("en", "sentences", precision="float32"), Side(PEER, "sentences")),
    "one sentence a call": (Side("en", "few", "call"), Side(PEER, "few", "call")),
    "two threads, against one": (Side("en", "million", "threads"), Side("en", "million")),
    "n_process=2, against one": (Side("en", "million", "processes"), Side("en", "million")),
    "the same with doc_cleaner": (Side("en", "million", "clean-processes"), Side("en", "million")),
    "two separate programs, against one": (Side("en", "million", copies=2), Side("en", "million")),
    "tag, against nlp.pipe": (Side("en", "million", "tag1"), Side("en", "million", "parse")),
    "tag on two processes, against one": (Side("en", "million", "tag2"), Side("en", "million", "tag1")),
    "hu_szeged, against stock spaCy": (Side("hu", "hungarian"), Side("stock", "hungarian")),
    "hu_szeged, against UDPipe 1": (Side("hu", "hungarian"), Side("udpipe", "hungarian", "udpipe")),
    "hu_szeged with vectors, against without": (Side("hu-vectors", "hungarian"), Side("hu", "hungarian")),
    "hu_szeged distilled, against not": (Side("hu-distilled", "hungarian"), Side("hu", "hungarian")),
    "accurate, against spacy-transformers": (
        Side("hu-accurate", "few-hungarian"),
        Side("stock-transformer", "few-hungarian"),
    ),
}


def measure(shop: Workshop, side: Side, gpu_id: int) -> dict[str, float]:
    texts, n_words = shop.texts(side.texts)
    model = shop.model(side.model)
    os.environ["SPACY_SUBWORD_PRECISION"] = side.precision
    command = Path(__file__).with_name("timing.py"), model, side.mode, texts, gpu_id
    with ThreadPoolExecutor(side.copies) as pool:
        results = list(pool.map(lambda _: json.loads(python(*command)), range(side.copies)))
    del os.environ["SPACY_SUBWORD_PRECISION"]
    return results[0] | {"rate": sum(n_words / result["seconds"] for result in results)}


def row(name: str, ours: float, theirs: float, digits: int = 0) -> None:
    print(f"| {name} | {ours:,.{digits}f} | {theirs:,.{digits}f} | {ours / theirs:.2f} |", flush=True)


def compare_training(shop: Workshop, gpu_id: int) -> None:
    """One run a side, since stock spaCy's takes minutes."""
    ours, stock = shop.training_log("ours", gpu_id), shop.training_log("stock", gpu_id)
    row("training", *(log[-1]["words"] / log[-1]["seconds"] for log in (ours, stock)))
    names = ("pos_acc", "morph_acc", "lemma_acc")
    best = max(stock, key=lambda scores: sum(scores[name] for name in names))
    reached = next(scores for scores in ours if all(scores[name] >= best[name] for name in names))
    row("seconds to reach stock spaCy's best dev scores", reached["seconds"], best["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="corpora, laid out as docs/studies.md says")
    parser.add_argument("--work", type=Path, required=True, help="where models and texts are kept")
    parser.add_argument("--only", default="", help="a pattern for the rows to run")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--gpu-id", type=int, default=-1)
    args = parser.parse_args()
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    shop = Workshop(args.data.resolve(), args.work.resolve())

    rows = {name: sides for name, sides in ROWS.items() if re.search(args.only, name)}
    runs: dict[Side, list[dict[str, float]]] = {side: [] for sides in rows.values() for side in sides}
    for _ in range(args.runs):
        for side, results in runs.items():
            results.append(measure(shop, side, args.gpu_id))
            print(*side, f"{results[-1]['rate']:,.0f}", file=sys.stderr)

    print("| words a second | ours | the other | ratio |\n|---|--:|--:|--:|")
    for name, sides in rows.items():
        ours, theirs = (
            {key: median(run[key] for run in runs[side]) for key in runs[side][0]} for side in sides
        )
        row(name, ours["rate"], theirs["rate"])
        if name == "English sentences":
            row("seconds to load", ours["loading"], theirs["loading"], 2)
            row("peak memory, MB", ours["megabytes"], theirs["megabytes"])
    if re.search(args.only, "training"):
        compare_training(shop, args.gpu_id)


if __name__ == "__main__":
    main()
