"""A training run: spaCy's own loop, with checkpoints that never cost an earlier model."""

import shutil
from collections.abc import Callable
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from confection import ConfigValidationError
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import loop
from spacy.training.initialize import init_nlp
from thinc.api import Config, fix_random_seed

from spacy_subword.corpus.read import Report
from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.pipeline.loading import load_pipeline, use_gpu
from spacy_subword.training.config import make_config, read_facts
from spacy_subword.training.corpora import reading_once
from spacy_subword.training.recipe import Recipe


class Step(NamedTuple):
    step: int
    total: int
    #: The dev scores that choose the checkpoint, on the steps that are evaluated.
    scores: dict[str, float] | None = None
    #: Where this step's model was saved, if it is the best so far.
    saved: Path | None = None


def train(
    recipe: Recipe,
    output: Path,
    *,
    gpu_id: int = -1,
    resume: bool = False,
    report: Report | None = None,
    on_step: Callable[[Step], None] | None = None,
) -> dict[str, Any]:
    """Train a pipeline into `output`, and return its dev scores.

    While an earlier model is there, checkpoints go to `output.partial`, and replace it only at the end.
    """
    output = output.resolve()
    beside = output.with_name(f"{output.name}.partial")
    for folder in (output, beside):
        check_replaceable(folder)
    use_gpu(gpu_id)
    with reading_once():
        config = make_config(recipe, read_facts(recipe, report))
        checkpoint = beside if (output / "meta.json").exists() else output
        if resume:
            checkpoint = beside if beside.exists() else output
        try:
            nlp = _resumed(checkpoint, config) if resume else init_nlp(config, use_gpu=gpu_id)
            _run(nlp, checkpoint, on_step or (lambda step: None))
        except ConfigValidationError as error:
            raise InputError(f"the settings are not valid: {str(error).strip()}") from error
    if checkpoint != output:
        with replacing(output) as draft:
            shutil.copytree(checkpoint, draft)
    if beside.exists():
        shutil.rmtree(beside)
    return spacy.util.load_meta(output / "meta.json")["performance"]


def check_replaceable(folder: Path) -> None:
    """Refuse to write over anything but a pipeline."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file; the output is a folder")
    ours = {"config.cfg", "meta.json", "tokenizer", "vocab"}
    if (folder / "meta.json").is_file() and (folder / "config.cfg").is_file():
        ours.update(spacy.util.load_config(folder / "config.cfg").get("components", ()))
    else:
        ours.clear()
    if others := sorted({entry.name for entry in folder.iterdir()} - ours - {".DS_Store"}):
        raise InputError(
            f"{folder} holds {others[0]}, which training would delete: move it, or train elsewhere"
        )


def _resumed(checkpoint: Path, config: Config) -> Language:
    if not (checkpoint / "meta.json").is_file():
        raise InputError(f"{checkpoint} holds no run to resume")
    nlp = load_pipeline(checkpoint)
    for section, key in (("paths", "train"), ("training", "max_steps"), ("system", "seed")):
        if nlp.config[section][key] != config[section][key]:
            raise InputError(
                f"the run in {checkpoint} had another {section}.{key}: resume with the same arguments"
            )
    return nlp


def _run(nlp: Language, checkpoint: Path, on_step: Callable[[Step], None]) -> None:
    """The steps of `spacy.training.loop.train`, from the pipeline's own last checkpoint if it has one."""
    config = nlp.config.interpolate()
    fix_random_seed(config["training"]["seed"])
    settings = spacy.registry.resolve(config["training"], schema=ConfigSchemaTraining)
    train_corpus, dev_corpus = spacy.util.resolve_dot_names(
        config, [settings["train_corpus"], settings["dev_corpus"]]
    )
    total, optimizer = settings["max_steps"], settings["optimizer"]
    done, best = (nlp.meta.get("checkpoint", {}).get(key, 0) for key in ("step", "score"))
    if total and done >= total:
        return
    for _ in range(done):
        optimizer.step_schedules()
    batches = loop.create_train_batches(nlp, train_corpus, settings["batcher"], settings["max_epochs"])
    evaluate = loop.create_evaluation_callback(nlp, dev_corpus, settings["score_weights"])
    # spaCy also evaluates after the first batch, which would be time spent on a model that nobody wants.
    results = chain([(-1.0, {})], iter(evaluate, None))
    steps = loop.train_while_improving(
        nlp,
        optimizer,
        islice(batches, done, None),
        lambda: next(results),
        max_steps=total - done,
        exclude=settings["frozen_components"],
        annotating_components=settings["annotating_components"],
        accumulate_gradient=settings["accumulate_gradient"],
        **{key: settings[key] for key in ("dropout", "patience", "eval_frequency", "before_update")},
    )
    for _, info, _ in steps:
        step = Step(done + info["step"], total)
        if info["other_scores"]:
            names = (name for name, weight in settings["score_weights"].items() if weight)
            scores = info["other_scores"]
            step = step._replace(scores={name: scores[name] for name in names if name in scores})
            if info["score"] >= best:
                best, step = info["score"], step._replace(saved=checkpoint)
                nlp.meta["checkpoint"] = {"step": step.step, "score": best}
                with nlp.select_pipes(disable=settings["frozen_components"]):
                    loop.update_meta(settings, nlp, info)
                with replacing(checkpoint) as draft:
                    nlp.to_disk(draft)
        on_step(step)
    if "checkpoint" not in nlp.meta:
        raise InputError("training ended before its first evaluation: lower training.eval_frequency")
