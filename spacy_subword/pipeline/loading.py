"""Loading a pipeline on behalf of a command."""

from pathlib import Path

import spacy
from spacy.language import Language

from spacy_subword.errors import InputError


def load_pipeline(name: str | Path, gpu_id: int = -1) -> Language:
    """Load any spaCy pipeline, from a folder or an installed package."""
    use_gpu(gpu_id)
    try:
        return spacy.load(name)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, ImportError) as error:
        raise InputError(f"{name} is not a spaCy pipeline that loads: {str(error).strip()}") from error


def use_gpu(gpu_id: int) -> None:
    """Have pipelines made from now on run on this GPU. A negative id changes nothing."""
    if gpu_id < 0:
        return
    try:
        spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise InputError(
            f"cannot use GPU {gpu_id}: {error}. It needs a CUDA build of torch, and CuPy to match"
        ) from error
