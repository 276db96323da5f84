"""What a fitted tokenizer has learnt, and the JSON that it is saved as.

Every table is sorted, so that the file holds no trace of the order of the corpus's words.
"""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from spacy_subword.corpus.sentence import Word
from spacy_subword.errors import InputError
from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.characters.features import LONGEST, TAGS, Lexicon
from spacy_subword.tokenizer.characters.labels import PLAIN
from spacy_subword.tokenizer.characters.routes import Routes
from spacy_subword.tokenizer.doubts import Doubts
from spacy_subword.tokenizer.overrides import FUNCTIONS, Overrides
from spacy_subword.tokenizer.splitter import NONE, TOKEN, WORD, Splitter
lazy from spacy_subword.tokenizer.characters.model import CharacterModel
lazy from spacy_subword.tokenizer.characters.network import Network

_FORMAT = "spacy-subword tokenizer"
#: Raised whenever the layout or the meaning of a feature changes.
_VERSION = 2
_PATTERN_METHODS = "search", "match", "fullmatch", "finditer"
#: What a fitted tokenizer of version 1 is without the keys that version 2 added.
_SINCE_1 = {"segmenter": True, "parts": {}, "breaks": [], "unbroken": [], "routes": {}, "model": None}


@dataclass
class Learnt:
    splitter: Splitter = field(default_factory=Splitter)
    #: The parts of each multiword token that cannot be cut.
    contractions: dict[str, Sequence[Word]] = field(default_factory=dict)
    #: Folded words that hold a space.
    phrases: set[str] = field(default_factory=set)
    #: Whether it corrects the language's word segmenter, if there is one, and not its affix rules.
    segmenter: bool = False
    #: The labels of the words that have been part of a contraction, by folded form.
    parts: dict[str, Word] = field(default_factory=dict)
    #: The kinds of `breaks` that apply, and the folded chunks, bare of punctuation, in which none does.
    breaks: set[str] = field(default_factory=set)
    unbroken: set[str] = field(default_factory=set)
    routes: Routes = field(default_factory=Routes)
    model: CharacterModel | None = None

    def parts_of(self, form: str) -> Sequence[Word] | None:
        """The parts of a known contraction, in the case of this form."""
        if (parts := self.contractions.get(form)) or not (parts := self.contractions.get(form.lower())):
            return parts
        if form.isupper() and len(form) > 1:
            return tuple(part._replace(form=part.form.upper()) for part in parts)
        return (parts[0]._replace(form=parts[0].form.capitalize()), *parts[1:])

    def with_labels(self, words: Sequence[str]) -> Sequence[Word]:
        """The parts of a new contraction. An unknown one has no labels, and so will get the token's."""
        return tuple(self.parts.get(lower(word), Word(word))._replace(form=word) for word in words)


def dump(learnt: Learnt | None, overrides: Overrides) -> bytes:
    data: dict[str, Any] = {
        "format": _FORMAT,
        "version": _VERSION,
        "special_cases": {text: [word for word, _ in case] for text, case in overrides.cases.items()},
        "norms": {text: [norm for _, norm in case] for text, case in overrides.cases.items()},
        "removed_cases": overrides.removed,
        "functions": {name: own and _dump_function(name, own) for name, own in overrides.functions.items()},
        "learnt": learnt and _dump_learnt(learnt),
    }
    return json.dumps(
        data, ensure_ascii=False, separators=(",", ":"), sort_keys=True, default=sorted
    ).encode()


def _dump_function(name: str, function: Callable) -> list[Any]:
    pattern = getattr(function, "__self__", None)
    if not isinstance(pattern, re.Pattern) or function.__name__ not in _PATTERN_METHODS:
        raise InputError(
            f"the tokenizer's {name} cannot be saved: make it a method of a compiled pattern, "
            "such as re.compile(...).match"
        )
    return [pattern.pattern, pattern.flags, function.__name__]


def _dump_learnt(learnt: Learnt) -> dict[str, Any]:
    splitter, doubts = learnt.splitter, learnt.splitter.doubts
    features = sorted(splitter.weights)
    return {
        **{
            name: getattr(doubts, name)
            for name in ("edges", "beginnings", "endings", "exceptions", "unspaced")
        },
        "answers": splitter.answers,
        "tags": splitter.tags,
        "features": features,
        "token_weights": [splitter.weights[name].real for name in features],
        "word_weights": [splitter.weights[name].imag for name in features],
        **{name: getattr(learnt, name) for name in ("contractions", "phrases", *_SINCE_1)},
        "routes": vars(learnt.routes),
        "model": learnt.model and _dump_model(learnt.model),
    }


def _dump_model(model: CharacterModel) -> dict[str, Any]:
    lexicon = model.lexicon
    arrays = {
        "keys": model.keys,
        "words": lexicon.words,
        "strengths": lexicon.strengths,
        "tags": lexicon.tags,
    }
    return {
        "labels": model.labels,
        "joins": model.joins,
        "longest": lexicon.longest,
        "corrections": [[key, *labels] for key, labels in sorted(model.corrections.items())],
        "arrays": b64encode(save(arrays | model.network.arrays())).decode(),
    }


def parse(content: bytes, source: str) -> tuple[Learnt | None, Overrides]:
    """The inverse of `dump`. `source` names the content in messages."""
    try:
        data = json.loads(content)
        _require(data["format"] == _FORMAT)
        if data["version"] <= _VERSION:
            added = _SINCE_1 if data["version"] == 1 else {}
            return None if data["learnt"] is None else _learnt(added | data["learnt"]), _overrides(data)
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
        SafetensorError,
        re.error,
    ) as error:
        raise InputError(
            f"{source} is damaged or is not a spacy-subword tokenizer: copy or train the model again"
        ) from error
    raise InputError(
        f"{source} has format version {data['version']}, and this release reads up to {_VERSION}: "
        "upgrade spacy-subword"
    )


def _overrides(data: dict[str, Any]) -> Overrides:
    cases, functions = {}, {}
    for text, words in data["special_cases"].items():
        _require(all(words) and "".join(words) == text)
        cases[text] = list(zip(words, data.get("norms", {}).get(text, [None] * len(words)), strict=True))
    for name, saved in data.get("functions", {}).items():
        _require(name in FUNCTIONS and (saved is None or saved[2] in _PATTERN_METHODS))
        functions[name] = saved and getattr(re.compile(saved[0], saved[1]), saved[2])
    return Overrides(cases, frozenset(_strings(data.get("removed_cases", []))), functions)


def _learnt(data: dict[str, Any]) -> Learnt:
    _require(set(data["answers"].values()) <= {NONE, TOKEN, WORD})
    weights = map(complex, data["token_weights"], data["word_weights"], strict=True)
    affixes = data["beginnings"], data["endings"]
    _require(all(type(n) is int and n > 0 for side in affixes for sizes in side.values() for n in sizes))
    _require(all(type(at) is int for offsets in data["exceptions"].values() for at in offsets))
    _require(all(data["contractions"].values()))
    doubts = Doubts(_strings(data["edges"]), *affixes, data["exceptions"], bool(data["unspaced"]))
    named_weights = dict(zip(data["features"], weights, strict=True))
    return Learnt(
        Splitter(doubts, data["answers"], dict(data["tags"]), named_weights),
        {form: tuple(map(_word, parts)) for form, parts in data["contractions"].items()},
        _strings(data["phrases"]),
        bool(data["segmenter"]),
        {form: _word(part) for form, part in data["parts"].items()},
        _strings(data["breaks"]),
        _strings(data["unbroken"]),
        Routes(**{name: _strings(values) for name, values in data["routes"].items()}),
        None if data["model"] is None else _model(data["model"]),
    )


def _model(data: dict[str, Any]) -> CharacterModel:
    arrays, labels = load(b64decode(data["arrays"])), data["labels"]
    keys, words, strengths, tags = map(arrays.pop, ("keys", "words", "strengths", "tags"))
    network = Network.from_arrays(arrays)
    corrections = {key: bytes(own) for key, *own in data["corrections"]}
    _require(keys.dtype == words.dtype == np.uint64 and 0 < len(keys) == len(network.table) - 1)
    _require(0 < len(words) == len(strengths) == len(tags) and tags.max() < len(TAGS))
    _require(tuple(labels[: len(PLAIN)]) == PLAIN and network.output.out_features <= len(labels) <= 256)
    _require(all(isinstance(name, str) for name in labels) and data["longest"] in range(1, LONGEST + 1))
    _require(all(max(own) < len(labels) for own in corrections.values()))
    lexicon = Lexicon(words, strengths, tags, data["longest"])
    return CharacterModel(labels, keys, lexicon, network, bool(data["joins"]), corrections)


def _word(fields: list[Any]) -> Word:
    _require(len(fields) == len(Word._fields) and bool(_strings(fields[:1])))
    return Word(*fields)


def _strings(values: list[str]) -> set[str]:
    _require(all(isinstance(value, str) and value for value in values))
    return set(values)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("unexpected content")
