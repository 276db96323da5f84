"""A linear-chain CRF over many sequences at once."""

import numpy as np
import torch
from torch import Tensor, nn

from spacy_subword.layers.batch.gold import Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.nn.losses import IMPOSSIBLE
from spacy_subword.layers.nn.part import Part, array

#: An illegal transition in sums over paths. It is finite so that gold which breaks the rules has a loss too.
_ILLEGAL = -100.0
#: Viterbi holds a score for each pair of labels in each sequence, and about this many at once.
_PAIRS_A_PASS = 1 << 21


class CRF(Part):
    """`scores` are [tokens, labels], and `starts` is true at the first token of each sequence."""

    def resize(self, n_labels: int, legal: np.ndarray | None = None) -> None:
        """`legal` is [from, to], with one more row and column for the edges of a sequence."""
        self._legal = np.ones((n_labels + 1, n_labels + 1), dtype=bool) if legal is None else legal
        # The edges come first here, so that labels added in fine-tuning leave the others in place.
        self.weight = nn.Parameter(torch.zeros(n_labels + 1, n_labels + 1))

    def transitions(self, illegal: float) -> Tensor:
        """Laid out as `legal` is."""
        return self.weight.roll((-1, -1), (0, 1)).masked_fill(self.tensor(~self._legal, bool), illegal)

    def loss(self, scores: Tensor, starts: np.ndarray, ids: np.ndarray) -> Tensor:
        """Minus the log-probability of all paths through `ids`, in which -1 stands for any label."""
        wrong = (ids[:, None] != np.arange(scores.shape[1])) & (ids[:, None] >= 0)
        both = torch.stack([scores, scores.masked_fill(self.tensor(wrong, bool), 2 * IMPOSSIBLE)])
        every, right = _log_partitions(both, starts, self.transitions(_ILLEGAL))
        return (every - right).float()

    def decode(
        self, scores: np.ndarray, starts: np.ndarray, confidence: bool
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The best legal path and, if asked for, the marginal probability of each of its labels."""
        transitions, best = array(self.transitions(-np.inf)), np.zeros(len(scores), dtype=np.int64)
        firsts, lengths, _ = by_length(*sequences(starts))
        size = max(_PAIRS_A_PASS // transitions.size, 1)
        for at in range(0, len(firsts), size):
            viterbi(scores, firsts[at : at + size], lengths[at : at + size], transitions, best)
        return best, self._marginals(scores, starts)[np.arange(len(best)), best] if confidence else None

    def _marginals(self, scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """They are the gradient of the log-partition."""
        transitions = self.transitions(_ILLEGAL).detach()
        with torch.inference_mode(False), torch.enable_grad():
            leaf = self.tensor(scores, np.float32).requires_grad_()
            total = _log_partitions(leaf[None], starts, transitions.clone())
            return array(torch.autograd.grad(total.sum(), leaf)[0]).clip(0, 1)


def gold_starts(tokens: Tokens, gold: Gold) -> np.ndarray:
    """The sequences to learn from: the reference's sentences."""
    return (gold.starts == 1) | (tokens.starts == 1)


def sequences(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    firsts = starts.nonzero()[0]
    return firsts, np.diff(firsts, append=len(starts))


def _log_partitions(scores: Tensor, starts: np.ndarray, transitions: Tensor) -> Tensor:
    """For each of [tables, tokens, labels], the sum over sequences of the log of their paths' total weight.

    The forward algorithm runs on rescaled probabilities, which makes a step one matrix product.
    """
    firsts, _, running = by_length(*sequences(starts))
    rows = torch.from_numpy(np.concatenate([firsts[:n] + step for step, n in enumerate(running)]))
    scores = scores.index_select(1, rows.to(scores.device)).double()
    peaks, moves = scores.detach().amax(dim=2, keepdim=True), transitions.double().exp()
    between = moves[:-1, :-1].contiguous()
    arriving, sums, ended = moves[-1, :-1], [], []
    for emitted, n_next in zip((scores - peaks).exp().split(running, dim=1), [*running[1:], 0], strict=True):
        forward = arriving * emitted
        sums.append(forward.sum(dim=2))
        going_on, ending = (forward / sums[-1][..., None]).split([n_next, emitted.shape[1] - n_next], dim=1)
        ended.append(ending)
        arriving = going_on @ between
    sums.append(torch.cat(ended, dim=1) @ moves[:-1, -1])
    return torch.cat(sums, dim=1).log().sum(dim=1) + peaks.sum(dim=(1, 2))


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
