"""A study's corpora, read once and cut into the files that its runs use."""

import glob
import hashlib
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.read import read
from spacy_subword.corpus.write import to_jsonl, writing
from spacy_subword.errors import InputError
from spacy_subword.experiments.splits import GROUPS, fold_split, random_split, resource_group
from spacy_subword.experiments.study import CorpusSpec

#: How to read a saved `Portion`. A missing lemma is null there, so `_` is always a lemma.
SAVED = ReadOptions(format="jsonl", underscore_lemmas=True)


class Line(NamedTuple):
    #: What duplicates have in common: their letters, whatever their case, word breaks or labels.
    key: str
    json: bytes


@dataclass
class Portion:
    """Some sentences, whose file is named after its content."""

    lines: Sequence[Line]

    @cached_property
    def name(self) -> str:
        return hashlib.sha256(b"".join(line.json for line in self.lines)).hexdigest()[:20] + ".jsonl.gz"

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
        train, dev, tests = corpus.train or corpus.files, corpus.dev, corpus.tests
        if corpus.folder:
            train, own_dev, own_test = ([f"{corpus.folder}/{part}.*"] for part in ("train", "dev", "test"))
            for pattern in (*train, *own_dev, *own_test):
                if len(found := self._find(pattern)) > 1:
                    raise InputError(f"{found[0]} and {found[1].name} are the same split: name the files")
            dev = dev or (own_dev if self._find(own_dev[0]) else [])
            tests = ({"test": own_test} if self._find(own_test[0]) or not tests else {}) | tests
        self._given = Split(self._read(train), self._read(dev), {n: self._read(p) for n, p in tests.items()})
        self._splits: dict[int, Split] = {}
        own = (
            self._given.train,
            self._given.dev,
            Portion([]) if "test" not in tests else self._given.tests["test"],
        )
        self.n_sentences = sum(len(portion.lines) for portion in own)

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

    def _find(self, pattern: str) -> list[Path]:
        if pattern == "-" or (self._data / pattern).exists():
            return [Path(pattern) if pattern == "-" else self._data / pattern]
        return [self._data / name for name in sorted(glob.glob(pattern, root_dir=self._data))]  # noqa: PTH207

    def _read(self, patterns: Iterable[str]) -> Portion:
        lines = []
        for pattern in patterns:
            if not (paths := self._find(pattern)):
                raise InputError(f"{self._data / pattern} does not exist")
            for path in paths:
                lines += [
                    Line("".join("".join(s.words).casefold().split()), to_jsonl(s, "").encode())
                    for s in read(path, self._corpus.options, report=self._report)
                ]
        return Portion(lines)
