"""Jobs that worker processes can import."""

import os
import signal

import torch


def threads(*, gpu_id):
    return torch.get_num_threads(), gpu_id


def fail(*, gpu_id):
    raise KeyError("no such thing")


def die(*, gpu_id):
    os.kill(os.getpid(), signal.SIGKILL)


def die_once(mark, function, *, gpu_id):
    """The first worker to take this job is killed while it holds it."""
    if not mark.exists():
        mark.touch()
        die(gpu_id=gpu_id)
    return function(gpu_id=gpu_id)
