"""The steps of spaCy's training loop, from the start or from where a stopped run was last evaluated."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import spacy
import torch
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import loop
from thinc.api import fix_random_seed

from spacy_subword.errors import InputError
from spacy_subword.layers.bridge.shim import Bridge, bridges
from spacy_subword.pipeline.component import Component
from spacy_subword.training.checkpoints import STATE, Checkpoints


class Step(NamedTuple):
    step: int
    total: int
    #: The dev scores that choose the checkpoint, and that of sentences, on the steps that are evaluated.
    scores: dict[str, float] | None = None
    #: Where this step's model was saved, if it is the best so far.
    saved: Path | None = None


@dataclass
class Loop:
    """`nlp.meta["checkpoint"]` holds the step and the score of the best model so far."""

    nlp: Language
    checkpoints: Checkpoints
    #: Without a dev set, each checkpoint replaces the one before, and no score is recorded as the model's.
    has_dev: bool
    #: What the components of other packages need in the vocab.
    strings: Sequence[str] = ()

    def run(self, on_step: Callable[[Step], None], resume: bool) -> None:
        config = self.nlp.config.interpolate()
        fix_random_seed(config["training"]["seed"])
        settings = spacy.registry.resolve(config["training"], schema=ConfigSchemaTraining)
        names = [settings["train_corpus"], settings["dev_corpus"]]
        train, dev = spacy.util.resolve_dot_names(config, names)
        evaluate = loop.create_evaluation_callback(self.nlp, dev, settings["score_weights"])
        total, frequency = settings["max_steps"], max(settings["eval_frequency"], 1)
        log, close_log = lambda info: None, lambda: None
        if not config["training"]["logger"]["@loggers"].startswith("spacy.ConsoleLogger"):
            log, close_log = settings["logger"](self.nlp, sys.stdout, sys.stderr)
        try:
            for number, info in self._steps(settings, train, self._restore() if resume else -1):
                step = Step(number, total)
                if number == total or (number and not number % frequency):
                    score, scores = evaluate()
                    info |= {"step": number, "score": score, "other_scores": scores}
                    step = self._checkpoint(step, info, settings)
                log(info if step.scores is not None else None)
                on_step(step)
                if step.scores is not None and 0 < settings["patience"] <= number - self._best["step"]:
                    break
        finally:
            close_log()

    @property
    def _best(self) -> dict[str, Any]:
        return self.nlp.meta["checkpoint"]

    def _steps(
        self, settings: dict[str, Any], corpus: Any, done: int
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        """The updates after step `done`. They are numbered as spaCy's, from a step 0 at a rate of 0."""
        optimizer, first, callback = settings["optimizer"], done + 1, settings["before_update"]
        for _ in range(first):
            optimizer.step_schedules()
        batches = loop.create_train_batches(self.nlp, corpus, settings["batcher"], 0)
        updates = loop.train_while_improving(
            self.nlp,
            optimizer,
            islice(batches, first, settings["max_steps"] + 1),
            lambda: (0.0, {}),  # spaCy would also evaluate at step 0, and not always at the last
            patience=0,
            max_steps=0,
            exclude=settings["frozen_components"],
            annotating_components=settings["annotating_components"],
            before_update=callback
            and (lambda nlp, info: callback(nlp, info | {"step": first + info["step"]})),
            eval_frequency=max(settings["eval_frequency"], 1),
            **{key: settings[key] for key in ("dropout", "accumulate_gradient")},
        )
        for number, (_, info, _) in enumerate(updates, first):
            if not all(map(math.isfinite, info["losses"].values())):
                raise InputError(f"training diverged at step {number}: lower schedule.learn_rate")
            yield number, info

    def _checkpoint(self, step: Step, info: dict[str, Any], settings: dict[str, Any]) -> Step:
        shown = [*(name for name, weight in settings["score_weights"].items() if weight), "sents_f"]
        scores = {name: info["other_scores"][name] for name in shown if name in info["other_scores"]}
        if is_best := not self.has_dev or info["score"] >= self._best.get("score", -math.inf):
            self._best.update(step=step.step, score=info["score"])
            with self.nlp.select_pipes(disable=settings["frozen_components"]):
                loop.update_meta(settings, self.nlp, info)
            if not self.has_dev:
                self.nlp.meta["performance"] = {}
            prepare = loop.create_before_to_disk_callback(settings["before_to_disk"])
            self.checkpoints.save(prepare(self.nlp), self.strings)
        if step.step < step.total:
            self._save_state(step.step)
        return step._replace(scores=scores, saved=self.checkpoints.folder if is_best else None)

    def _save_state(self, step: int) -> None:
        state = {
            "step": step,
            "components": {name: pipe.to_bytes(exclude=["vocab"]) for name, pipe in self._components()},
            "optimizers": [bridge.optimizer.state_dict() for bridge in self._bridges()],
            "random": torch.get_rng_state(),
        }
        with self.checkpoints.saving_state() as path:
            torch.save(state, path)

    def _restore(self) -> int:
        """Go back to the last evaluation, and return its step."""
        if not (path := self.checkpoints.folder / STATE).is_file():  # the run was killed before writing it
            return self._best["step"]
        state = torch.load(path, map_location="cpu", weights_only=True)
        for name, pipe in self._components():
            pipe.from_bytes(state["components"][name], exclude=["vocab"])
        for bridge, saved in zip(self._bridges(), state["optimizers"], strict=True):
            bridge.optimizer.load_state_dict(saved)
        torch.set_rng_state(state["random"])
        return state["step"]

    def _components(self) -> list[tuple[str, Component]]:
        return [(name, pipe) for name, pipe in self.nlp.pipeline if isinstance(pipe, Component)]

    def _bridges(self) -> list[Bridge]:
        return [bridge for _, pipe in self._components() for bridge in bridges(pipe.model)]
