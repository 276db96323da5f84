"""Dependency trees: checking them, and keeping them whole when words are merged, dropped or expanded.

Heads are numbered as in CoNLL-U, so word `i` of a list is number `i + 1`, and 0 is the root.
"""

from collections.abc import Mapping, Sequence

from spacy_subword.corpus.sentence import Column, Word

Heads = list[int | None]

#: The relation of a word that shares a token with a weightier one, by its UPOS, from the weightiest down.
_RELATIONS = {
    "AUX": "aux",
    "PRON": "obj",
    "ADP": "case",
    "DET": "det",
    "SCONJ": "mark",
    "CCONJ": "cc",
    "CONJ": "cc",
    "PART": "advmod",
    "PUNCT": "punct",
}
_RANKS = {upos: rank for rank, upos in enumerate(_RELATIONS, 1)}
#: In UD, a word with one of these relations takes no such dependents.
_FUNCTIONAL = frozenset({"aux", "cop", "case", "det", "mark", "cc", "fixed", "punct"})


def main_part(parts: Sequence[Word]) -> int:
    """Which word of a multiword token says the most about it: a content word, if it has one."""
    ranks = [_RANKS.get(part[2] or "", 0) for part in parts]
    return ranks.index(min(ranks))


def fault(heads: Sequence[int | None]) -> tuple[int, str] | None:
    """The index of a word that keeps the heads from being a tree or part of one, and the cause."""
    for i, head in enumerate(heads):
        if head is not None and not 0 <= head <= len(heads):
            return i, f"the head is {head}, but the sentence has only {len(heads)} words"
    #: The word from which each one was first reached.
    reached = [0] * (len(heads) + 1)
    for first in range(1, len(heads) + 1):
        word: int | None = first
        while word and not reached[word]:
            reached[word], word = first, heads[word - 1]
        if word and reached[word] == first:
            rootless = "the sentence has no root (head 0), and " * (0 not in heads)
            return word - 1, f"{rootless}the heads go round in a cycle through word {word}"
    return None


def regrow(
    heads: Heads, deprels: Column, moved: Sequence[int], parts: Mapping[int, Sequence[Word]]
) -> tuple[Heads, Column]:
    """The tree after word `i` became the words `moved[i]` up to `moved[i + 1]`, as `parts` lists them.

    The dependents of a word that is gone move to its head; if it was the root, the first takes over.
    """
    mains = {i: main_part(own) for i, own in parts.items() if own}
    number: dict[int | None, int | None] = {None: None, 0: 0}
    number |= {i + 1: moved[i] + mains.get(i, 0) + 1 for i in range(len(heads)) if moved[i] < moved[i + 1]}
    heirs: dict[int | None, int | None] = {}
    new_heads: Heads = []
    new_deprels: Column = []
    for i, (head, deprel) in enumerate(zip(heads, deprels, strict=True)):
        if i + 1 not in number:
            continue
        for _ in heads:  # not `while`, since a Doc's heads can hold a cycle
            if head is None or head in number or heads[head - 1] == 0:
                break
            head = heads[head - 1]
        if head in number:
            head = number[head]
        elif head in heirs:
            head = heirs[head]
        else:
            heirs[head], head, deprel = number[i + 1], 0, "root"
        if i not in mains:
            new_heads.append(head)
            new_deprels.append(deprel)
            continue
        beside = head and (deprel or "").partition(":")[0] in _FUNCTIONAL
        for at, part in enumerate(parts[i]):
            if at == mains[i] or head is None:
                new_heads.append(head)
                new_deprels.append(deprel)
            else:
                new_heads.append(head if beside else number[i + 1])
                new_deprels.append(_RELATIONS.get(part[2] or "", "dep"))
    return new_heads, new_deprels


def gather(heads: Heads, deprels: Column, start: int, end: int, main: int) -> None:
    """Make the last of words `start` up to `end` stand for them all in the tree, in place.

    It takes the arc of the one nearest the root, which cannot make a cycle, or of `main` if that is as near.
    """

    def depth(i: int) -> int:
        steps, word = 0, heads[i]
        while word and steps < len(heads):
            steps, word = steps + 1, heads[word - 1]
        return steps

    top = min(range(start, end), key=lambda i: (depth(i), i != main))
    head, deprel = heads[top], deprels[top]
    heads[start:end] = [end] * (end - start)
    heads[end - 1], deprels[end - 1] = head, deprel
