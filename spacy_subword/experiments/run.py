"""One run, as a worker does it: train, score, and save the result whole."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from time import perf_counter
from typing import Any

from spacy_subword.corpus.read import read
from spacy_subword.evaluation.scores import evaluate
from spacy_subword.evaluation.speed import words_per_second
from spacy_subword.experiments.piece_map import piece_map
from spacy_subword.files import replacing
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import train


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    #: By corpus and name.
    tests: Mapping[tuple[str, str], Path]
    folder: Path
    #: For a multilingual run, the corpus of each training file.
    languages: Sequence[str] = ()

    @property
    def model(self) -> Path:
        return self.folder / "model"

    def result(self) -> dict[str, Any] | None:
        """What the run measured, if it has finished."""
        try:
            return json.loads((self.folder / "result.json").read_bytes())
        except FileNotFoundError, ValueError:
            return None


def perform(run: Run, keep_model: bool, *, gpu_id: int = -1) -> None:
    with replacing(run.folder) as draft:
        model, start = draft / run.model.name, perf_counter()
        train(run.recipe, model, gpu_id=gpu_id)
        seconds = perf_counter() - start
        nlp = load_pipeline(model, gpu_id)
        tests = {key: list(read(path, run.recipe.options)) for key, path in run.tests.items()}
        result = {
            "dev": nlp.meta["checkpoint"]["score"],
            "steps": nlp.config["training"]["max_steps"],
            "version": metadata.version("spacy-subword"),
            "training_seconds": seconds,
            "words_per_second": words_per_second(nlp, (s for test in tests.values() for s in test)),
            "megabytes": sum(path.stat().st_size for path in model.rglob("*") if path.is_file()) / 1e6,
            "tests": [
                {"corpus": corpus, "test": name, "scores": evaluate(nlp, sentences).scores}
                for (corpus, name), sentences in tests.items()
            ],
        }
        if run.languages:
            paths = zip(run.languages, run.recipe.train, strict=True)
            result["pieces"] = piece_map(nlp, {name: read(path, run.recipe.options) for name, path in paths})
        (draft / "result.json").write_text(json.dumps(result), encoding="utf-8")
        shutil.copy(model / "config.cfg", draft)
        if not keep_model:
            shutil.rmtree(model)
