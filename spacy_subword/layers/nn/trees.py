"""The best tree of a sentence. `heads[i]` is the head of word `i`, and a root is its own head."""

import numpy as np


def cycles_out(heads: np.ndarray, longest: int) -> np.ndarray:
    """Whether each word, of sentences no longer than `longest`, fails to lead up to a root."""
    above = heads
    for _ in range(longest.bit_length()):
        above = above[above]
    return heads[above] != above


def spanning_tree(scores: np.ndarray, root: int) -> np.ndarray:
    """The heads with the greatest total of `scores[word, head]` under this root, by Chu, Liu and Edmonds.

    Each cycle of best heads is merged into its first word, until none is left. The merges are then undone.
    """
    n = len(scores)
    scores, every = scores.astype(np.float64), np.arange(n)
    scores[every, every] = -np.inf
    #: The arc of the sentence, as `word * n + head`, that each cell stands for.
    arcs = np.arange(n * n).reshape(n, n)
    heads, merged_into, merges = scores.argmax(axis=1), every, []
    heads[root] = root
    while cycle := _find_cycle(heads.tolist()):
        first, members = cycle[0], np.array(cycle)
        merges.append((members, arcs[members, heads[members]], merged_into))
        gains = scores[members] - scores[members, heads[members], None]
        scores[first], arcs[first] = gains.max(axis=0), arcs[members[gains.argmax(axis=0)], every]
        best = members[scores[:, members].argmax(axis=1)]
        column, arcs[:, first] = scores[every, best], arcs[every, best]
        scores[:, members], scores[:, first], scores[first, first] = -np.inf, column, -np.inf
        renamed = every.copy()
        renamed[members] = first
        heads, merged_into = renamed[heads], renamed[merged_into]
        heads[first] = scores[first].argmax()
    chosen = arcs[every, heads]
    for members, inner_arcs, merged_into in reversed(merges):
        entering = chosen[members[0]]
        chosen[members] = inner_arcs
        chosen[merged_into[entering // n]] = entering
    chosen[root] = root
    return chosen % n


def _find_cycle(heads: list[int]) -> list[int]:
    reached_from = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while reached_from[word] < 0:
            reached_from[word], word = start, heads[word]
        if reached_from[word] == start and heads[word] != word:
            cycle = [word]
            while heads[cycle[-1]] != word:
                cycle.append(heads[cycle[-1]])
            return cycle
    return []
