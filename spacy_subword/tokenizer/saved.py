"""What a fitted tokenizer has learnt, and the JSON that it is saved as."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy_subword.corpus.reshape import Word
from spacy_subword.errors import InputError
from spacy_subword.tokenizer.doubts import Doubts
from spacy_subword.tokenizer.splitter import NONE, TOKEN, WORD, Splitter

_FORMAT = "spacy-subword tokenizer"
#: Raised whenever the layout or the meaning of a feature changes.
_VERSION = 1


@dataclass
class Learnt:
    splitter: Splitter = field(default_factory=Splitter)
    #: The parts of each multiword token that cannot be cut.
    contractions: dict[str, Sequence[Word]] = field(default_factory=dict)
    #: Folded words that hold a space.
    phrases: set[str] = field(default_factory=set)


def dump(learnt: Learnt | None, special_cases: dict[str, list[str]]) -> bytes:
    data: dict[str, Any] = {"format": _FORMAT, "version": _VERSION, "special_cases": special_cases}
    data["learnt"] = learnt and {
        "edges": sorted(learnt.splitter.doubts.edges),
        "beginnings": learnt.splitter.doubts.beginnings,
        "endings": learnt.splitter.doubts.endings,
        "exceptions": learnt.splitter.doubts.exceptions,
        "unspaced": learnt.splitter.doubts.unspaced,
        "answers": learnt.splitter.answers,
        "tags": learnt.splitter.tags,
        "features": list(learnt.splitter.weights),
        "token_weights": [weight.real for weight in learnt.splitter.weights.values()],
        "word_weights": [weight.imag for weight in learnt.splitter.weights.values()],
        "contractions": learnt.contractions,
        "phrases": sorted(learnt.phrases),
    }
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()


def parse(content: bytes, source: str) -> tuple[Learnt | None, dict[str, list[str]]]:
    """The inverse of `dump`. `source` names the content in messages."""
    try:
        data = json.loads(content)
        _require(data["format"] == _FORMAT)
        if data["version"] <= _VERSION:
            special_cases = data["special_cases"]
            _require(all(all(words) and "".join(words) == text for text, words in special_cases.items()))
            return None if data["learnt"] is None else _learnt(data["learnt"]), special_cases
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{source} is damaged or is not a spacy-subword tokenizer: copy or train the model again"
        ) from error
    raise InputError(
        f"{source} has format version {data['version']}, and this release reads up to {_VERSION}: "
        "pip install --upgrade spacy-subword"
    )


def _learnt(data: dict[str, Any]) -> Learnt:
    _require(set(data["answers"].values()) <= {NONE, TOKEN, WORD})
    weights = map(complex, data["token_weights"], data["word_weights"], strict=True)
    affixes = data["beginnings"], data["endings"]
    _require(all(type(n) is int and n > 0 for side in affixes for sizes in side.values() for n in sizes))
    _require(all(type(at) is int for offsets in data["exceptions"].values() for at in offsets))
    doubts = Doubts(_strings(data["edges"]), *affixes, data["exceptions"], bool(data["unspaced"]))
    named_weights = dict(zip(data["features"], weights, strict=True))
    splitter = Splitter(doubts, data["answers"], dict(data["tags"]), named_weights)
    contractions: dict[str, Sequence[Word]] = {}
    for form, parts in data["contractions"].items():
        _require(bool(parts) and all(len(part) == 5 and _strings(part[:1]) for part in parts))
        contractions[form] = tuple(map(tuple, parts))
    return Learnt(splitter, contractions, _strings(data["phrases"]))


def _strings(values: list[str]) -> set[str]:
    _require(all(isinstance(value, str) and value for value in values))
    return set(values)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("unexpected content")
