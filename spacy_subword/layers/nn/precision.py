"""Where bfloat16 is used."""

import os
from functools import cache

import torch


def precision(device_type: str, n_tokens: int) -> torch.dtype:
    """For all but transformers. With few tokens, or on a GPU, converting costs more than bfloat16 saves."""
    return (
        torch.bfloat16 if n_tokens >= 256 and device_type == "cpu" and uses_bfloat16("cpu") else torch.float32
    )


def uses_bfloat16(device_type: str) -> bool:
    return os.environ.get("SPACY_SUBWORD_PRECISION") != "float32" and _has_bfloat16(device_type)


@cache
def _has_bfloat16(device_type: str) -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device_type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
