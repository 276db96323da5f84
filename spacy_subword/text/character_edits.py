"""A lemma as one edit for each character of the word, and one for its end."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import IntEnum

from spacy_subword.text.scripts import lower, upper


class Action(IntEnum):
    KEEP = 0
    LOWER = 1
    UPPER = 2
    DELETE = 3


#: Text to put before the character, and the `Action` for the character. Text and `DELETE` make a replacement.
CharacterEdit = tuple[str, int]
KEEP: CharacterEdit = ("", Action.KEEP.value)


def character_edits(form: str, lemma: str) -> list[CharacterEdit]:
    """`len(form) + 1` edits that give back exactly the lemma."""
    texts, actions = [""] * (len(form) + 1), [Action.DELETE.value] * len(form) + [Action.KEEP.value]
    results = _results(form)
    matcher = SequenceMatcher(None, lower(form), lower(lemma), autojunk=False)
    for _, start, end, lemma_start, lemma_end in matcher.get_opcodes():
        # Characters pair off from the left, and what is left of the lemma goes before the next one.
        for i, target in zip(range(start, end), lemma[lemma_start:lemma_end], strict=False):
            if target in results[i]:
                actions[i] = results[i].index(target)
            else:
                texts[i] += target
        texts[end] += lemma[lemma_start + end - start : lemma_end]
    return list(zip(texts, actions, strict=True))


def apply_character_edits(form: str, edits: Iterable[CharacterEdit]) -> str:
    pairs = zip(edits, [*_results(form), ("",) * len(Action)], strict=True)
    return "".join([text + results[action] for (text, action), results in pairs])


def _results(form: str) -> list[tuple[str, ...]]:
    """What each action makes of each character."""
    return list(zip(form, lower(form), upper(form), [""] * len(form), strict=True))
