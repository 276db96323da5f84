"""The train, dev and test sets of a folder, by the names of its files and subfolders."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from spacy_subword.corpus.annotations import ANNOTATIONS
from spacy_subword.corpus.folders import corpus_files, listed
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.read import DEFAULTS, read
from spacy_subword.corpus.sentence import Sentence

SplitName = Literal["train", "dev", "test"]
#: The sentences of each file, in order of name.
Files = dict[Path, list[Sentence]]

_NAMES: dict[SplitName, str] = {
    "train": "train training trn",
    "dev": "dev devel develop development val valid validation testa",
    "test": "test tests testing tst testb eval evaluation heldout holdout",
}
_SPLIT_OF = {
    name + ending: split
    for split, names in _NAMES.items()
    for name in names.split()
    for ending in ("", "set", "data")
}
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")


class Splits(NamedTuple):
    #: With the files whose names give no split.
    train: Files
    dev: Files
    test: Files


def duplicate_key(sentence: Sentence) -> str:
    """What copies of a sentence have in common: its letters, whatever their case, word breaks or labels."""
    return "".join(unicodedata.normalize("NFC", "".join(sentence.words)).casefold().split())


def is_annotated(sentence: Sentence) -> bool:
    """A sentence that is known to hold no entity is annotated too."""
    return any(getattr(sentence, annotation.field) is not None for annotation in ANNOTATIONS.values())


def split_of(name: Path) -> SplitName | None:
    """The split that a path inside a corpus names: `en-ud-dev.conllu`, `train-2.tsv`, `test/a.conllu`.

    A folder's word counts for more than one in a longer file name, so `train/blood-test.tsv` is in train.
    """
    if own := _SPLIT_OF.get(name.name.partition(".")[0].lower()):
        return own
    for part in (*reversed(name.parent.parts), name.name):
        if found := [split for word in _WORD.findall(part) if (split := _SPLIT_OF.get(word.lower()))]:
            return found[-1]
    return None


def find_splits(
    path: str | Path,
    options: ReadOptions = DEFAULTS,
    *,
    report: Report | None = None,
    load: Callable[[Path], list[Sentence]] | None = None,
) -> Splits:
    """Read a folder's files into its splits. A single file is all `train`, whatever its name.

    Files with no annotation, and copies in any format, are left out and reported. `load` reads one file.
    """
    folder = Path(path)
    load = load or (lambda file: list(read(file, options, report=report)))
    files = {file: load(file) for file in corpus_files(folder, report=report)}
    if folder in files:
        return Splits(files, {}, {})
    names = {file: split_of(file.relative_to(folder)) for file in files}
    bare = [file for file, sentences in files.items() if not any(map(is_annotated, sentences))]
    files = {file: files[file] for file in sorted(files.keys() - bare)}
    copies = _copies(files, names) if len(files) > 1 else set()
    for left_out, why in (
        (bare, "with no annotation"),
        (sorted(copies), "whose sentences are in other files"),
    ):
        if left_out and report:
            report(f"{folder}: left out {listed(left_out, folder)}, {why}")
    splits = Splits({}, {}, {})
    for file in files:
        if file not in copies:
            getattr(splits, names[file] or "train")[file] = files[file]
    return splits


def _copies(files: Files, names: dict[Path, SplitName | None]) -> set[Path]:
    """Files that add no label to their split, and unnamed ones that are mostly dev or test sentences.

    Small files go first, so that of two files and a third that joins them, the third is the copy.
    """
    facts = {file: _facts(sentences) for file, sentences in files.items()}
    held_out = {duplicate_key(s) for file in files if names[file] in ("dev", "test") for s in files[file]}
    known: dict[str | None, set[int]] = {split: set() for split in (*_NAMES, None)}
    copies = set()
    for file in sorted(files, key=lambda f: (not names[f], len(files[f]), -len(facts[f]), len(f.name))):
        leaks = not names[file] and 2 * sum(duplicate_key(s) in held_out for s in files[file]) > len(
            files[file]
        )
        if leaks or facts[file] <= known[names[file]]:
            copies.add(file)
        else:
            known[names[file]] |= facts[file]
            known[None] |= facts[file]
    return copies


def _facts(sentences: list[Sentence]) -> set[int]:
    """A hash for each layer of each sentence."""
    return {
        hash((key, annotation.field, *values))
        for sentence in sentences
        for key in [duplicate_key(sentence)]
        for annotation in ANNOTATIONS.values()
        if (values := getattr(sentence, annotation.field)) is not None
    }
