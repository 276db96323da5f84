"""The presets, which are package data."""

import tomllib
from collections.abc import Mapping
from copy import deepcopy
from functools import cache, reduce
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.errors import InputError
from spacy_subword.training.schedule import Schedule

Tree = dict[str, Any]
ENCODER = "subword_encoder"
#: The factories of the heads, in the order in which they run.
HEADS = tuple(dict.fromkeys(annotation.head for annotation in ANNOTATIONS.values()))
type Head = Literal[*HEADS]  # type: ignore[valid-type]


class Preset(BaseModel, extra="forbid"):
    schedule: Schedule
    encoder: Tree = {}
    #: `None` leaves a head out.
    heads: dict[Head, Tree | None]
    #: The heads that it trains.
    only: list[Head] = list(HEADS)
    #: Below this share of capitalized words, the shape layer is left out.
    someshape: float = 0
    #: What `--vectors` has to be, if it cannot be left out.
    needs_vectors: str = ""
    #: Laid over the spaCy config.
    config: Tree


def resolve_preset(name: str, variants: Mapping[str, bool], changes: Tree) -> Preset:
    """The preset, with each of its tables in `variants` laid over it if that applies, and then `changes`."""
    tree = load_preset(name)
    for variant, applies in variants.items():
        if (table := tree.pop(variant, None)) and applies:
            merge(tree, table)
    try:
        return Preset(**merge(tree, changes))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def preset_names() -> list[str]:
    return sorted(_catalogue()["presets"])


def load_preset(name: str) -> Tree:
    """The preset's parts, merged."""
    catalogue = _catalogue()
    if name not in catalogue["presets"]:
        raise InputError(f"there is no preset {name!r}; there are {', '.join(preset_names())}")
    return reduce(merge, (catalogue["parts"][part] for part in catalogue["presets"][name]), {})


def merge(tree: Tree, changes: Mapping[str, Any]) -> Tree:
    """Lay `changes` over `tree`, in place. A block that names another architecture replaces the old one."""
    for key, value in changes.items():
        old: Any = tree.get(key)
        both = isinstance(value, Mapping) and isinstance(old, dict)
        if both and all(old.get(name, new) == new for name, new in value.items() if name[:1] == "@"):
            merge(old, value)
        else:
            tree[key] = deepcopy(value)
    return tree


@cache
def _catalogue() -> Tree:
    found = [file for file in (files(__package__) / "presets").iterdir() if file.name.endswith(".toml")]
    return reduce(merge, (tomllib.loads(file.read_text(encoding="utf-8")) for file in found), {})
