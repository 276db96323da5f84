"""Loading a pipeline on behalf of a command."""

from pathlib import Path

import spacy
from spacy.language import Language
from thinc import compat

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
    if missing := missing_for_gpus():
        raise InputError(f"cannot use GPU {gpu_id}: {missing}")
    try:
        spacy.require_gpu(gpu_id)
    except (ValueError, RuntimeError) as error:
        raise InputError(f"cannot use GPU {gpu_id}: {error}. It needs a CUDA build of torch") from error


def missing_for_gpus() -> str | None:
    """What to install, if torch sees a GPU that spaCy cannot use."""
    if compat.has_torch_cuda_gpu and not compat.has_cupy_gpu:
        return "torch sees a GPU, but spaCy also needs CuPy: pip install 'spacy-subword[gpu]'"
    return None
