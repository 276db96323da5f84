"""A preset, resolved against the data into a config for `spacy train`."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import spacy
from thinc.api import Config

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.corpus.read import ReadOptions
from spacy_subword.errors import InputError
from spacy_subword.training.data.facts import Facts
from spacy_subword.training.language import spacy_language
from spacy_subword.training.preset import ENCODER, HEADS, Preset, Tree, merge, resolve_preset
from spacy_subword.training.recipe import Recipe, absolute
from spacy_subword.training.schedule import BATCHER, make_schedule, repeats
from spacy_subword.training.settings import check_keys, check_models, split_settings
from spacy_subword.training.tuning.base import Base
from spacy_subword.vectors.find import table_kind

_TOKENIZER = "spacy_subword.Tokenizer.v1"
_PREFIX = "subword_"
#: Where there is no dev set, progress is shown on this many training sentences at most.
_MOST_SHOWN = 1000


def make_config(recipe: Recipe, facts: Facts) -> Config:
    to_preset, to_config = split_settings(recipe.overrides)
    base = None if recipe.start_from is None else Base.find(recipe.start_from)
    lang = recipe.lang or (base.meta["lang"] if base else "")
    heads = _heads(recipe, facts, _preset(recipe, facts, to_preset, HEADS))
    if base and not recipe.heads:
        heads = base.worth_training(heads, facts)
    preset = _preset(recipe, facts, to_preset, heads)
    schedule, asked = preset.schedule, to_preset.get("schedule", ())
    if base:
        changes = base.schedule(schedule, lang, facts, heads)
        schedule = schedule.model_copy(update={key: changes[key] for key in changes if key not in asked})
    training = make_schedule(facts.n_words + facts.n_labelled, schedule)
    dropout = training["dropout"]
    config: Tree = {
        "paths": {"train": absolute(recipe.train), "dev": absolute(recipe.dev or recipe.train)},
        "system": {"seed": recipe.seed},
        "nlp": {"lang": spacy_language(lang), "tokenizer": {"@tokenizers": _TOKENIZER}},
        "components": _components(preset, heads),
        "corpora": _corpora(recipe, facts, heads),
        "training": training,
        "initialize": {"before_init": {"@callbacks": "spacy_subword.SetLanguage.v1", "code": lang}},
    }
    config["corpora"]["train"]["repeats"] = repeats(facts.n_words, facts.n_labelled, schedule)
    merge(config, preset.config)
    _set_sources(config, recipe)
    if base:
        base.start(config, lang, facts, heads)
    if "dropout" in asked:  # in place of any exact rate that is not the user's
        training["dropout"] = dropout
    training["score_weights"] = _score_weights(facts, heads, [*base.factories.values()] if base else [])
    config["nlp"]["pipeline"] = list(config["components"])

    defaults = spacy.util.load_config(spacy.language.DEFAULT_CONFIG_PATH)
    check_models(to_preset, config["components"], base.factories if base else {})
    check_keys(to_config, defaults.merge(config), {"sents_f", *(a.score for a in ANNOTATIONS.values())})
    merge(config, to_config)
    if config["training"]["batcher"].get("@batchers") == BATCHER:
        config["corpora"]["train"].setdefault("deferred", True)
    return defaults.merge(Config(config, is_interpolated=False))


def _heads(recipe: Recipe, facts: Facts, preset: Preset) -> list[str]:
    """The factories of the heads that learn from the data."""
    annotated = {layer.head for layer in ANNOTATIONS.values() if layer.field in facts.layers}
    offered = [name for name in HEADS if name in preset.only and preset.heads.get(name) is not None]
    short = ", ".join(name.removeprefix(_PREFIX) for name in offered) or "no head"
    asked = {_PREFIX + name.removeprefix(_PREFIX): name for name in recipe.heads}
    for factory, name in asked.items():
        if factory not in offered:
            raise InputError(f"--heads: the preset {recipe.preset} trains {short}, not {name!r}")
        if factory not in annotated:
            raise InputError(f"--heads: the files have no labels to train the {name} on")
    if not (heads := [name for name in offered if name in (asked or annotated)]):
        raise InputError(f"the preset {recipe.preset} trains {short}, which the files do not annotate")
    return heads


def _preset(recipe: Recipe, facts: Facts, changes: Tree, heads: Collection[str]) -> Preset:
    sets_pieces = any(name.startswith("encoder.layers.pieces.") for name in recipe.overrides)
    applies = {
        "entities_only": list(heads) == [ANNOTATIONS["entity"].head],
        "distilled": recipe.distilled or recipe.labelled is not None,
        "without_vectors": recipe.vectors is None and not sets_pieces,
    }
    preset = resolve_preset(recipe.preset, applies, changes)
    if preset.needs_vectors and recipe.vectors is None and recipe.start_from is None:
        raise InputError(f"the preset {recipe.preset} needs --vectors: {preset.needs_vectors}")
    if isinstance(layers := preset.encoder.get("layers"), dict):
        if facts.capitalized < preset.someshape:
            layers["shape"] = None
        for name, layer in layers.items():
            if layer and not (isinstance(layer, dict) and any(key[:1] == "@" for key in layer)):
                raise InputError(f"the preset has no layer {name}: a new one needs its @architectures")
        del preset.encoder["layers"]
        preset.encoder["*"] = {name: layer for name, layer in sorted(layers.items()) if layer}
    return preset


def _score_weights(facts: Facts, taught: list[str], others: list[str]) -> dict[str, float | None]:
    """Each head that is taught has an equal share in choosing the best checkpoint."""
    learnt = [a for a in ANNOTATIONS.values() if a.field in facts.layers and a.head in taught]
    return {
        layer.score: 1 / sum(a.head == layer.head for a in learnt) if layer in learnt else None
        for layer in ANNOTATIONS.values()
        if layer.head in taught + others
    }


def _components(preset: Preset, heads: list[str]) -> Tree:
    components = {ENCODER: {"factory": ENCODER, "model": preset.encoder}} if preset.encoder else {}
    for name in heads:
        model = {"sentences": name == heads[0], **(preset.heads[name] or {})}
        if preset.encoder:
            model.setdefault("tok2vec", {"@architectures": "spacy_subword.Listener.v1", "upstream": ENCODER})
        components[name] = {"factory": name, "model": model}
    return components


def _corpora(recipe: Recipe, facts: Facts, heads: list[str]) -> Tree:
    reader: Tree = {"@readers": "spacy_subword.Corpus.v1"}
    defaults = asdict(ReadOptions())
    if options := {name: value for name, value in asdict(recipe.options).items() if value != defaults[name]}:
        reader["options"] = options
    if not facts.holds_out:
        reader["hold_out"] = False
    untaught = {a.field for a in ANNOTATIONS.values() if a.field in facts.layers and a.head not in heads}
    if untaught and recipe.start_from is not None:
        reader["without"] = sorted(untaught)
    train, dev = (reader | {"path": f"${{paths.{part}}}", "share": part} for part in ("train", "dev"))
    if recipe.dev:
        train["apart_from"], dev["apart_from"] = "${paths.dev}", "${paths.train}"
    elif not facts.has_dev:
        dev |= {"share": "train", "max_sentences": min(recipe.max_sentences or _MOST_SHOWN, _MOST_SHOWN)}
    train |= {"max_sentences": recipe.max_sentences, "seed": "${system.seed}"}
    if recipe.labelled is not None:
        train["labelled"] = absolute([recipe.labelled])[0]
    return {"train": train, "dev": dev}


def _set_sources(config: Tree, recipe: Recipe) -> None:
    """Put `--vectors` and `--transformer` where the preset has a place for them."""
    variables = config.setdefault("vars", {})
    blocks = list(_blocks(config["components"]))
    for name, value in {"vectors": recipe.vectors, "transformer": recipe.transformer}.items():
        takers = [block for block in blocks if f"${{vars.{name}}}" in block.values()]
        if value is not None and (not takers or recipe.start_from is not None):
            taker = "a pipeline that is fine-tuned" if takers else f"the preset {recipe.preset}"
            raise InputError(f"{taker} takes no --{name}")
        if value is not None:
            variables[name] = (
                None if value == "none" else absolute([value])[0] if Path(value).exists() else value
            )
        elif takers:
            variables.setdefault(name, None)
        if name == "vectors" and takers and variables[name] and table_kind(variables[name]) == "fasttext":
            for block in takers:
                if block["@architectures"] == "spacy_subword.Pieces.v1":
                    block.update({"pooling": ["mean"], "frozen": False} | block)


def _blocks(tree: Mapping[str, Any]) -> Iterator[Tree]:
    for value in tree.values():
        if isinstance(value, dict):
            yield value
            yield from _blocks(value)
