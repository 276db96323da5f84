"""Loading a pipeline on behalf of a command."""

from pathlib import Path

import spacy
from spacy.language import Language

from spacy_subword.errors import InputError


def load_pipeline(name: str | Path, gpu_id: int = -1) -> Language:
    """Load any spaCy pipeline, from a folder or an installed package."""
    try:
        return spacy.load(name)
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is not a spaCy pipeline that loads: {error}") from error
