"""Sentences as CoNLL-U, IOB2 columns and JSON lines."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from spacy_subword.corpus.conllu import UNDERSCORE_TAG
from spacy_subword.corpus.sentence import Column, Sentence
from spacy_subword.text.entities import to_tags

_BREAKS = str.maketrans("\t\n\r", "   ")


def write_conllu(sentences: Iterable[Sentence], file: TextIO) -> None:
    """Write sentences so that reading the file gives them back. Entities go in MISC, as `NER=B-PER`."""
    for number, sentence in enumerate(sentences, 1):
        file.write(to_conllu(sentence, str(number)))


def to_conllu(sentence: Sentence, name: str) -> str:
    """One sentence and the blank line after it. It has a `# text` if its spacing is known."""
    length = len(sentence.words)
    notes: list[list[str]] = [[] for _ in range(length)]
    if sentence.entities is not None:
        for own, tag in zip(notes, to_tags(sentence.entities, length), strict=True):
            own.append(misc_entity("NER", tag))
    spaces = sentence.spaces or [True] * length
    inside = {i for start, end, _ in sentence.multiwords for i in range(start, end)}
    for i, (own, xpos) in enumerate(zip(notes, sentence.xpos or [None] * length, strict=True)):
        if not spaces[i] and i not in inside:
            own.append("SpaceAfter=No")
        if xpos == "_":
            own.append(UNDERSCORE_TAG)

    layers = (sentence.words, sentence.lemmas, sentence.upos, sentence.xpos, sentence.feats)
    misc = ["|".join(own) for own in notes]
    table = zip(*(cells(layer, length) for layer in (*layers, misc)), strict=True)
    rows = ["{}\t{}\t{}\t{}\t{}\t{}\t_\t_\t_\t{}\n".format(i, *row) for i, row in enumerate(table, 1)]
    for start, end, form in sentence.multiwords:
        note = "_" if spaces[end - 1] else "SpaceAfter=No"
        rows[start] = f"{start + 1}-{end}\t{cell(form)}" + "\t_" * 7 + f"\t{note}\n{rows[start]}"
    text = f"# text = {cell(surface_text(sentence))}\n" if sentence.spaces else ""
    return f"# sent_id = {name}\n{text}{''.join(rows)}\n"


def surface_text(sentence: Sentence) -> str:
    """The sentence as it was written, with single spaces."""
    forms, spaces = sentence.words.copy(), list(sentence.spaces or [True] * len(sentence.words))
    for start, end, form in sentence.multiwords:
        forms[start:end] = [""] * (end - start - 1) + [form]
        spaces[start : end - 1] = [False] * (end - start - 1)
    return "".join(form + " " * space for form, space in zip(forms, spaces, strict=True)).strip()


def misc_entity(key: str, tag: str) -> str:
    return f"{key}=" + tag.replace("|", "\\p")


def cell(value: str | None) -> str:
    """A value as a column can hold it."""
    if value and not value.isprintable():
        value = value.translate(_BREAKS)
    return value or "_"


def cells(column: Column | Sequence[str] | None, length: int) -> list[str]:
    return ["_"] * length if column is None else list(map(cell, column))
