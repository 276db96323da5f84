"""The best legal sequence of BIOUL tags, in time linear in the number of entity types.

Tag 0 is `O`, and type `k` has `B`, `I`, `L` and `U` at `4k + 1` to `4k + 4`. After any token, a path is
either *closed*, with no entity going on, or has one type *open*. The search keeps a score for each state.
"""

from collections.abc import Iterable

import numpy as np

from spacy_subword.layers.nn.crf import by_length, sequences

_B, _I, _L, _U = 1, 2, 3, 4
_CLOSED = -1


def tags(types: Iterable[str]) -> list[str]:
    return ["O", *(f"{prefix}-{name}" for name in types for prefix in "BILU")]


def may_follow(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    left_open = np.where((before % 4 == _B) | (before % 4 == _I), before // 4, _CLOSED)
    return left_open == np.where((after % 4 == _I) | (after % 4 == _L), after // 4, _CLOSED)


def best_legal_path(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Where each token's best tag makes a legal sentence, that is its best path; search the others."""
    best = scores.argmax(axis=1)
    if not best.any():
        return best
    previous, is_last = np.where(starts, 0, np.append(0, best[:-1])), np.append(starts[1:], True)
    fits = may_follow(previous, best) & may_follow(best * is_last, np.zeros_like(best))
    if not fits.all():
        firsts, lengths = sequences(starts)
        broken = ~np.logical_and.reduceat(fits, firsts)
        _search(scores, firsts[broken], lengths[broken], best)
    return best


def _search(scores: np.ndarray, firsts: np.ndarray, lengths: np.ndarray, best: np.ndarray) -> None:
    """Write into `best` the best paths of the sequences at `firsts`."""
    firsts, _, running = by_length(firsts, lengths)
    closed = np.zeros((len(firsts), 1), np.float32)
    opened = np.full((len(firsts), scores.shape[1] // 4), -np.inf, np.float32)
    history = []
    for step, n in enumerate(running):
        own = scores[firsts[:n] + step]
        totals = own + closed[:n]
        totals[:, _I::4], totals[:, _L::4] = own[:, _I::4] + opened[:n], own[:, _L::4] + opened[:n]
        continues = totals[:, _I::4] > totals[:, _B::4]
        opened = np.maximum(totals[:, _B::4], totals[:, _I::4])
        totals[:, _B::4] = totals[:, _I::4] = -np.inf
        closed = totals.max(axis=1, keepdims=True)
        history.append((totals.argmax(axis=1), continues))
    states, rows = np.full(len(firsts), _CLOSED), np.arange(len(firsts))
    for step, n in reversed(list(enumerate(running))):
        (closing, continues), state = history[step], states[:n]
        found = np.where(state == _CLOSED, closing, 4 * state + _B + continues[rows[:n], state])
        best[firsts[:n] + step] = found
        states[:n] = np.where((found % 4 == _I) | (found % 4 == _L), found // 4, _CLOSED)
