"""The presets, which are package data."""

import tomllib
from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from importlib.resources import files
from typing import Any

from spacy_subword.errors import InputError

Tree = dict[str, Any]


def preset_names() -> list[str]:
    return sorted(_catalogue()["presets"])


def load_preset(name: str) -> Tree:
    """The preset's parts, merged."""
    catalogue = _catalogue()
    if name not in catalogue["presets"]:
        raise InputError(f"there is no preset {name!r}; there are {', '.join(preset_names())}")
    preset: Tree = {}
    for part in catalogue["presets"][name]:
        merge(preset, catalogue["parts"][part])
    return preset


def merge(tree: Tree, changes: Mapping[str, Any]) -> Tree:
    """Lay `changes` over `tree`, in place. A block that names another architecture replaces the old one."""
    for key, value in changes.items():
        old = tree.get(key)
        if isinstance(value, Mapping) and isinstance(old, dict) and not _other_function(old, value):
            merge(old, value)
        else:
            tree[key] = deepcopy(value)
    return tree


def _other_function(old: Tree, new: Mapping[str, Any]) -> bool:
    return any(key.startswith("@") and old.get(key, value) != value for key, value in new.items())


@cache
def _catalogue() -> Tree:
    catalogue: Tree = {}
    for file in (files(__package__) / "presets").iterdir():
        if file.name.endswith(".toml"):
            merge(catalogue, tomllib.loads(file.read_text(encoding="utf-8")))
    return catalogue
