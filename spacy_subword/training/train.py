"""A training run: from a recipe to a config, and from that to a finished model."""

import json
from collections.abc import Callable, Iterator, Mapping
from hashlib import blake2b
from pathlib import Path
from typing import Any

from confection import ConfigValidationError
from spacy.language import Language
from spacy.training.initialize import init_nlp
from thinc.api import Config

from spacy_subword.corpus.read import Report
from spacy_subword.errors import InputError
from spacy_subword.files import Output
from spacy_subword.pipeline.loading import load_pipeline, use_gpu
from spacy_subword.training.checkpoints import Checkpoints, claimed, read_checkpoint
from spacy_subword.training.config import make_config
from spacy_subword.training.data.corpora import reading_once
from spacy_subword.training.data.facts import read_facts
from spacy_subword.training.data.sources import inherited, sources_of, without_repeats
from spacy_subword.training.loop import Loop, Step
from spacy_subword.training.recipe import Recipe, absolute
from spacy_subword.training.tuning.base import Base


def train(
    recipe: Recipe,
    output: Path,
    *,
    gpu_id: int = -1,
    resume: bool = False,
    force: bool = False,
    report: Report | None = None,
    on_step: Callable[[Step], None] | None = None,
    card: Callable[[Language], str] | None = None,
) -> dict[str, Any]:
    """Train a pipeline into `output`, and return its dev scores.

    Without `force`, the folder may hold only what an earlier run on the same files has left there.
    `card` makes the text of a `README.md` for the finished pipeline.
    """
    with claimed(
        Output(Path(output), "train", recipe.inputs, force=force, folder=True), resume
    ) as checkpoints:
        scores = run(recipe, checkpoints, gpu_id=gpu_id, resume=resume, report=report, on_step=on_step)
        if card:
            checkpoints.write_card(card(load_pipeline(checkpoints.output)))
    return scores


def run(
    recipe: Recipe,
    checkpoints: Checkpoints,
    *,
    gpu_id: int,
    resume: bool,
    report: Report | None,
    on_step: Callable[[Step], None] | None,
    meta: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """As `train`, into an output that is claimed already. `meta` is laid over the model's."""
    use_gpu(gpu_id)
    with reading_once():
        facts = read_facts(recipe, report)
        config = make_config(recipe, facts)
        base = None if recipe.start_from is None else Base.find(recipe.start_from)
        identity = {
            "settings": blake2b(config.to_bytes(interpolate=False), digest_size=8).hexdigest(),
            "data": facts.digest,
        }
        try:
            if resume:
                nlp = _resumed(checkpoints.folder, config, identity)
            else:
                nlp = init_nlp(config, use_gpu=gpu_id)
                earlier = inherited(base.meta, base.config) if base else []
                nlp.meta["sources"] = without_repeats([*earlier, *sources_of(absolute(recipe.train))])
                nlp.meta.update(meta or {})
                nlp.meta["checkpoint"] = identity | {"finished": False}
            if not nlp.meta["checkpoint"]["finished"]:
                strings = base.strings() if base else []
                Loop(nlp, checkpoints, facts.has_dev, strings).run(on_step or (lambda step: None), resume)
                checkpoints.finish()
            elif report:
                report(f"The run in {checkpoints.folder} has finished already")
        except ConfigValidationError as error:
            raise InputError(f"the settings are not valid: {str(error).strip()}") from error
    return json.loads((checkpoints.output / "meta.json").read_bytes())["performance"]


def _resumed(folder: Path, config: Config, identity: Mapping[str, str]) -> Language:
    if "settings" not in (saved := read_checkpoint(folder)):
        raise InputError(f"{folder} holds no run to resume")
    nlp, advice = load_pipeline(folder), "resume with the same arguments, or leave out --resume"
    if saved["data"] != identity["data"]:
        raise InputError(f"the run in {folder} had other data: {advice}")
    if saved["settings"] != identity["settings"]:
        changed = next(_differences(config, nlp.config), "setting")
        raise InputError(f"the run in {folder} had another {changed}: {advice}")
    return nlp


def _differences(new: Mapping[str, Any], old: Mapping[str, Any]) -> Iterator[str]:
    for key, value in new.items():
        if isinstance(value, Mapping) and isinstance(old.get(key), Mapping):
            yield from (f"{key}.{inner}" for inner in _differences(value, old[key]))
        elif value != old.get(key):
            yield key
