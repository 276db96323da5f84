"""A preset, resolved against the data into a config for `spacy train`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial, reduce
from itertools import starmap
from pathlib import Path
from typing import Any

import spacy
from thinc.api import Config

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.corpus.read import ReadOptions, Report
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.training.corpora import annotated_layers, load
from spacy_subword.training.language import spacy_language
from spacy_subword.training.preset import HEADS, Preset, Tree, merge, resolve_preset
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.schedule import make_schedule, repeats
from spacy_subword.vectors.find import table_kind

ENCODER = "subword_encoder"
_TOKENIZER = "spacy_subword.Tokenizer.v1"


@dataclass(frozen=True)
class Facts:
    """What a config depends on in the data."""

    layers: set[str]
    n_words: int
    #: The share of words that start with a capital.
    capitalized: float
    #: The number of words that a teacher has labelled.
    n_labelled: int = 0

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Facts:
        n_words = sum(len(sentence.words) for sentence in sentences)
        capitals = sum(word[0].isupper() for sentence in sentences for word in sentence.words)
        return cls(annotated_layers(sentences), n_words, capitals / n_words)


def read_facts(recipe: Recipe, report: Report | None = None) -> Facts:
    """Read every file, so that a bad one is found before training starts."""
    if not recipe.train:
        raise InputError("there are no files to train on")
    share: Any = "all" if recipe.dev else "train"
    read = partial(load, options=recipe.options, report=report)
    train = [read(path, share=share, max_sentences=recipe.max_sentences) for path in _paths(recipe.train)]
    facts = Facts.of([sentence for corpus in train for sentence in corpus])
    for path in _paths(recipe.dev):
        if not facts.layers & annotated_layers(read(path)):
            raise InputError(f"{path} annotates none of the layers that the training files do")
    if recipe.labelled is not None:
        labelled = Facts.of(load(_paths([recipe.labelled])[0], ReadOptions()))
        facts = replace(facts, layers=facts.layers | labelled.layers, n_labelled=labelled.n_words)
    return facts


def make_config(recipe: Recipe, facts: Facts) -> Config:
    changes: Tree = reduce(merge, starmap(_nested, recipe.overrides.items()), {})
    preset = _preset(recipe, facts, {key: changes.pop(key) for key in Preset.model_fields if key in changes})
    learnt = [layer.head for layer in ANNOTATIONS.values() if layer.field in facts.layers]
    heads = [name for name in HEADS if name in preset.only and name in learnt]
    if not heads:
        raise InputError(f"{recipe.preset} trains {', '.join(preset.only)}, which the files do not annotate")
    weights = {  # each head has an equal share in choosing the best checkpoint
        layer.score: 1 / learnt.count(layer.head) if layer.field in facts.layers else None
        for layer in ANNOTATIONS.values()
        if layer.head in heads
    }
    scale = 1 if recipe.start_from is None else 0.5  # a full schedule would wash out what was learnt
    components = _components(preset, heads)
    config: Tree = {
        "paths": {"train": _paths(recipe.train), "dev": _paths(recipe.dev or recipe.train)},
        "system": {"seed": recipe.seed},
        "nlp": {"lang": spacy_language(recipe.lang), "tokenizer": {"@tokenizers": _TOKENIZER}},
        "components": components,
        "corpora": {part: _corpus(recipe, part) for part in ("train", "dev")},
        "training": make_schedule(facts.n_words + facts.n_labelled, preset.schedule, scale),
        "initialize": {"before_init": {"@callbacks": "spacy_subword.SetLanguage.v1", "code": recipe.lang}},
    }
    config["training"]["score_weights"] = weights
    config["corpora"]["train"]["repeats"] = repeats(facts.n_words, facts.n_labelled, preset.schedule)
    merge(config, preset.config)
    _set_sources(config, recipe)
    if recipe.start_from is not None:
        _start_from(config, _model_folder(recipe.start_from))
    config["nlp"]["pipeline"] = list(components)
    merge(config, changes)
    defaults = spacy.util.load_config(spacy.language.DEFAULT_CONFIG_PATH)
    if unknown := set(config) - {*defaults, "vars"}:
        raise InputError(f"neither a preset nor a spaCy config has a section {unknown.pop()!r}")
    return defaults.merge(Config(config, is_interpolated=False))


def _preset(recipe: Recipe, facts: Facts, changes: Tree) -> Preset:
    sets_pieces = any(name.startswith("encoder.layers.pieces.") for name in recipe.overrides)
    applies = {
        "entities_only": facts.layers == {"entities"},
        "distilled": recipe.labelled is not None,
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


def _components(preset: Preset, heads: list[str]) -> Tree:
    components = {ENCODER: {"factory": ENCODER, "model": preset.encoder}} if preset.encoder else {}
    for name in heads:
        model = {"sentences": name == heads[0], **preset.heads[name]}
        if model.get("neighbours") is True:
            model["neighbours"] = preset.encoder.get("hidden_width", 0)
        if preset.encoder:
            model.setdefault("tok2vec", {"@architectures": "spacy_subword.Listener.v1", "upstream": ENCODER})
        components[name] = {"factory": name, "model": model}
    return components


def _corpus(recipe: Recipe, part: str) -> Tree:
    corpus: Tree = {"@readers": "spacy_subword.Corpus.v1", "path": f"${{paths.{part}}}"}
    defaults = asdict(ReadOptions())
    if options := {name: value for name, value in asdict(recipe.options).items() if value != defaults[name]}:
        corpus["options"] = options
    if not recipe.dev:
        corpus["share"] = part
    if part == "train":
        corpus |= {"max_sentences": recipe.max_sentences, "seed": "${system.seed}"}
        if recipe.labelled is not None:
            corpus["labelled"] = _paths([recipe.labelled])[0]
    return corpus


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
                None if value == "none" else _paths([value])[0] if Path(value).exists() else value
            )
        elif takers:
            variables.setdefault(name, None)
        if name == "vectors" and takers and variables[name] and table_kind(variables[name]) == "fasttext":
            for block in takers:
                if block["@architectures"] == "spacy_subword.Pieces.v1":
                    block.update({"pooling": ["mean"], "frozen": False} | block)


def _start_from(config: Tree, folder: Path) -> None:
    """Take the saved components' architectures and weights. A head that the data cannot train is kept as it
    is, with its own copy of the encoder."""
    saved = spacy.util.load_config(folder / "config.cfg", interpolate=True)
    components, names = config["components"], saved["nlp"]["pipeline"]
    if not set(names) & set(components):
        raise InputError(f"{folder} has none of the components {', '.join(components)}")
    if ENCODER not in names:
        raise InputError(f"{folder} has no {ENCODER} to fine-tune")
    for name in names:
        block = saved["components"][name]
        if name in components:
            components[name] = block
            merge(config["initialize"], {"components": {name: {"start_from": str(folder)}}})
            continue
        components[name] = {"source": str(folder)}
        config["nlp"]["lang"] = saved["nlp"]["lang"]  # spaCy sources components within one language only
        if "Listener" in block.get("model", {}).get("tok2vec", {}).get("@architectures", ""):
            components[name]["replace_listeners"] = ["model.tok2vec"]
        config["training"].setdefault("frozen_components", []).append(name)
    for name in sorted(components, key=lambda name: [ENCODER, *HEADS, *names].index(name)):
        components[name] = components.pop(name)


def _model_folder(model: str | Path) -> Path:
    folder = Path(model).resolve()
    if not folder.exists() and spacy.util.is_package(str(model)):
        folder = next(spacy.util.get_package_path(str(model)).glob("*/config.cfg"), folder / "_").parent
    if not (folder / "config.cfg").is_file():
        raise InputError(f"{model} is neither a pipeline's folder nor an installed one")
    return folder


def _paths(paths: Sequence[str | Path]) -> list[str]:
    return [str(path) if str(path) == "-" else str(Path(path).absolute()) for path in paths]


def _nested(name: str, value: Any) -> Tree:
    return reduce(lambda inner, key: {key: inner}, reversed(name.split(".")), value)


def _blocks(tree: Mapping[str, Any]) -> Iterator[Tree]:
    for value in tree.values():
        if isinstance(value, dict):
            yield value
            yield from _blocks(value)
