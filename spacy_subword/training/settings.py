"""`--set`: each setting takes effect, or is refused."""

from collections.abc import Mapping
from functools import reduce
from itertools import starmap
from typing import Any

from spacy_subword.errors import InputError
from spacy_subword.training.preset import ENCODER, Preset, Tree, merge

#: Keys of spaCy's config that would have no effect, or a misleading one, and what to do in their place.
_REFUSED = {
    "paths.train": "name the training files as arguments",
    "paths.dev": "use --dev",
    "paths.base": "use --from",
    "system.seed": "use --seed",
    "training.max_epochs": "the learning rate follows the number of steps, so set schedule.epochs",
    "training.optimizer.use_averages": "the optimizer keeps no averages of the weights",
    "pretraining": "it is for `spacy pretrain`",
}
#: Sections that spaCy lets hold any key, where one that nothing reads is a slip.
_OPEN_SECTIONS = (
    "paths",
    "system",
    "vars",
    "corpora",
    "components",
    "training",
    "nlp",
    "initialize",
    "initialize.components",
)
_ABSENT = object()


def split_settings(overrides: Mapping[str, Any]) -> tuple[Tree, Tree]:
    """The changes to the preset, and those to spaCy's config."""
    config: Tree = reduce(merge, starmap(_nested, overrides.items()), {})
    preset = {key: config.pop(key) for key in Preset.model_fields if key in config}
    for name, advice in _REFUSED.items():
        if _get(config, name) not in (_ABSENT, False):
            raise InputError(f"{name} cannot be set: {advice}")
    if _get(config, "training.max_steps") is not _ABSENT:  # so that the rate falls to 0 when the run ends
        if not (steps := config["training"].pop("max_steps")):
            raise InputError("training.max_steps needs a limit, since the learning rate falls to 0 by then")
        merge(preset, {"schedule": {"steps": steps}})
    if (
        _get(preset, "schedule.learn_rate")
        is not _ABSENT
        is not _get(config, "training.optimizer.learn_rate")
    ):
        raise InputError("training.optimizer.learn_rate replaces schedule.learn_rate: set one of them")
    return preset, config


def check_keys(changes: Tree, config: Tree, scores: set[str]) -> None:
    """Before `changes` are laid over `config`: refuse the keys that spaCy would accept and never read."""
    for name, section in changes.items():
        if name not in config:
            raise InputError(f"neither a preset nor a spaCy config has a section {name!r}")
        if not isinstance(section, dict):
            raise InputError(f"{name} is a section: set one of its keys")
    for section in _OPEN_SECTIONS:
        known = config["components"] if section == "initialize.components" else _get(config, section)
        for key, value in _table(changes, section).items():
            is_block = isinstance(value, dict) and {"factory", "source", "@readers"} & set(value)
            if key not in known and not is_block and f"${{{section}.{key}}}" not in str(changes):
                raise InputError(
                    f"there is no {section}.{key} to set; there are {', '.join(known) or 'none'}"
                )
    if unknown := set(_table(changes, "training.score_weights")) - scores:
        raise InputError(f"there is no score {min(unknown)} to weigh; there are {', '.join(sorted(scores))}")


def check_models(changes: Tree, components: Tree, fine_tuned: Mapping[str, str]) -> None:
    """Refuse changes to a head that is not trained, and to the architecture of a `fine_tuned` component."""
    wanted = {f"heads.{name}": (name, model) for name, model in _table(changes, "heads").items() if model}
    if encoder := dict(_table(changes, "encoder")):
        if isinstance(encoder.get("layers"), dict):
            encoder["*"] = encoder.pop("layers")
        wanted["encoder"] = ENCODER, encoder
    for key, (factory, model) in wanted.items():
        saved = [components[name]["model"] for name in fine_tuned if fine_tuned[name] == factory]
        if not saved and factory not in components:
            raise InputError(f"{key} has no effect, since this run does not train {factory}")
        if not all(_holds(block, model) for block in saved):
            raise InputError(f"{key} cannot be changed: a pipeline that is fine-tuned keeps its architecture")


def _holds(tree: Any, part: Any) -> bool:
    if isinstance(part, dict) and isinstance(tree, dict):
        return all(_holds(tree.get(key), value) for key, value in part.items())
    return tree == part


def _nested(name: str, value: Any) -> Tree:
    return reduce(lambda inner, key: {key: inner}, reversed(name.split(".")), value)


def _get(tree: Any, name: str) -> Any:
    for key in name.split("."):
        tree = tree.get(key, _ABSENT) if isinstance(tree, dict) else _ABSENT
    return tree


def _table(tree: Tree, name: str) -> Tree:
    return found if isinstance(found := _get(tree, name), dict) else {}
