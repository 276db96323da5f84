"""`spacy train`, with a logger that keeps the time, the words seen and the scores of each evaluation."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.train import train

rows: list[dict[str, float]] = []


@spacy.registry.loggers("benchmark.Logger.v1")
def create_logger() -> Callable[..., Any]:
    def start(*_: object) -> tuple[Callable[[Any], None], Callable[[], None]]:
        began = time.perf_counter()

        def log(info: dict[str, Any] | None) -> None:
            if info:
                scores = {name: info["other_scores"][name] for name in ("pos_acc", "morph_acc", "lemma_acc")}
                rows.append({"seconds": time.perf_counter() - began, "words": info["words"], **scores})

        return log, lambda: None

    return start


if __name__ == "__main__":
    config, output, log_file, gpu_id = sys.argv[1:]
    train(
        config,
        output,
        use_gpu=int(gpu_id),
        overrides={"training.logger": {"@loggers": "benchmark.Logger.v1"}},
    )
    Path(log_file).write_text(json.dumps(rows))
