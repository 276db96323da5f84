"""The best path through many sequences at once."""

import numpy as np


def by_length(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The sequences, longest first, and for each step how many of them are still running."""
    order = np.argsort(-lengths, kind="stable")
    starts, lengths = starts[order], lengths[order]
    return starts, lengths, np.searchsorted(-lengths, -np.arange(lengths[0])).tolist()


def viterbi(
    scores: np.ndarray, starts: np.ndarray, lengths: np.ndarray, transitions: np.ndarray, best: np.ndarray
) -> None:
    """Write into `best` the best labels of the sequences at `starts`.

    `scores` is [tokens, labels]. `transitions` is [from, to], with one more row for a sequence's start and
    one more column for its end.
    """
    starts, _, running = by_length(starts, lengths)
    into = np.ascontiguousarray(transitions[:-1, :-1].T)
    totals = scores[starts] + transitions[-1, :-1]
    history = []
    for step, n in enumerate(running[1:], 1):
        history.append(totals[:n].copy())
        totals[:n] = (history[-1][:, None, :] + into).max(axis=2) + scores[starts[:n] + step]
    labels = (totals + transitions[:-1, -1]).argmax(axis=1)
    for step, n in reversed(list(enumerate(running))):
        best[starts[:n] + step] = labels[:n]
        if step:
            labels[:n] = (history[step - 1] + into[labels[:n]]).argmax(axis=1)
