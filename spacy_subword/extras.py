"""Imports of libraries that only some installations have."""

import importlib
from types import ModuleType

from spacy_subword.errors import InputError


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra of this package provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs {error.name or module}, which is not installed: pip install 'spacy-subword[{extra}]'"
        ) from error
