"""A study's corpora, read once and cut into the files that its runs use."""

import glob
import hashlib
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from spacy_subword.corpus.folders import corpus_files
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.splits import Files, Splits, duplicate_key, find_splits
from spacy_subword.corpus.write import to_jsonl, writing
from spacy_subword.errors import InputError
from spacy_subword.experiments.splits import GROUPS, fold_split, random_split, resource_group
from spacy_subword.experiments.study import CorpusSpec

#: How to read a saved `Portion`. A missing lemma is null there, so `_` is always a lemma.
SAVED = ReadOptions(format="jsonl", underscore_lemmas=True)


class Line(NamedTuple):
    #: Its `duplicate_key`.
    key: str
    json: bytes


@dataclass
class Portion:
    """Some sentences, whose file is named after its content."""

    lines: Sequence[Line]

    @cached_property
    def name(self) -> str:
        return hashlib.sha256(b"".join(line.json for line in self.lines)).hexdigest()[:20] + ".jsonl.gz"

    @cached_property
    def keys(self) -> set[str]:
        return {line.key for line in self.lines}

    def without(self, keys: Container[str]) -> Portion:
        return Portion([line for line in self.lines if line.key not in keys])

    def save(self, folder: Path) -> None:
        if not (folder / self.name).exists():
            with writing(folder / self.name) as file:
                file.write(b"".join(line.json for line in self.lines))


class Split(NamedTuple):
    train: Portion
    dev: Portion
    tests: dict[str, Portion]


class Dataset:
    def __init__(self, corpus: CorpusSpec, data: Path, report: Report | None = None) -> None:
        self._corpus, self._data, self._report = corpus, data, report
        dev, tests = self._paths(corpus.dev), {name: self._paths(p) for name, p in corpus.tests.items()}
        held_out = {path.resolve() for paths in (dev, *tests.values()) for path in paths}
        self.origins = self._paths([corpus.folder] if corpus.folder else corpus.train or corpus.files)
        found = [self._splits_of(path) for path in self.origins if path.resolve() not in held_out]
        trained = (files for splits in found for files in (splits if corpus.files else [splits.train]))
        train = _portion({f: s for f, s in files.items() if f.resolve() not in held_out} for files in trained)
        self._given = Split(train, self._pooled(dev), {name: self._pooled(p) for name, p in tests.items()})
        if corpus.folder:
            own_dev, own_test = _portion(s.dev for s in found), _portion(s.test for s in found)
            if not own_test.lines and not tests:
                raise InputError(f"{data / corpus.folder} has no test set, such as test.conllu or test/")
            tested = ({"test": own_test} if own_test.lines else {}) | self._given.tests
            self._given = Split(train, self._given.dev if dev else own_dev, tested)
        self._splits: dict[int, Split] = {}
        sized = train, self._given.dev, self._given.tests.get("test", Portion([]))
        self.n_sentences = sum(len(portion.lines) for portion in sized)

    def n_splits(self, wanted: int | None) -> int:
        if not self._corpus.files:
            return 1
        if folds := self._corpus.folds:
            return min(folds, wanted or folds)
        return wanted or GROUPS[resource_group(self.n_sentences)]

    def split(self, number: int) -> Split:
        """The split with this number, from 0. Given splits are the same for every number."""
        corpus, lines = self._corpus, self._given.train.lines
        if corpus.files and number not in self._splits:
            keys = [line.key for line in lines] if corpus.group_duplicates else range(len(lines))
            if corpus.folds:
                parts = fold_split(keys, number, corpus.folds, corpus.split_seed)
            else:
                parts = random_split(keys, number, corpus.split_seed)
            train, dev, test = (Portion([lines[i] for i in part]) for part in parts)
            self._splits[number] = Split(train, dev, {"test": test} | self._given.tests)
        return self._splits.get(number, self._given)

    def _paths(self, patterns: Iterable[str]) -> list[Path]:
        """A wildcard matches no notice or backup."""
        paths = []
        for pattern in patterns:
            if pattern == "-" or (self._data / pattern).exists():
                paths.append(Path(pattern) if pattern == "-" else self._data / pattern)
                continue
            matches = [self._data / name for name in sorted(glob.glob(pattern, root_dir=self._data))]  # noqa: PTH207
            usable = {file for folder in {path.parent for path in matches} for file in corpus_files(folder)}
            if not (matches := [path for path in matches if path in usable or path.is_dir()]):
                raise InputError(f"{self._data / pattern} does not exist")
            paths += matches
        return list(dict.fromkeys(paths))

    def _splits_of(self, path: Path) -> Splits:
        return find_splits(path, self._corpus.options, report=self._report)

    def _pooled(self, paths: Iterable[Path]) -> Portion:
        return _portion(files for path in paths for files in self._splits_of(path))


def _portion(parts: Iterable[Files]) -> Portion:
    sentences = (sentence for files in parts for own in files.values() for sentence in own)
    return Portion([Line(duplicate_key(s), to_jsonl(s, "").encode()) for s in sentences])
