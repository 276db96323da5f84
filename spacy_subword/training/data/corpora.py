"""The sentences of a training run: read once, and divided so that training sees no dev or test set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy_subword.corpus.folders import listed
from spacy_subword.corpus.options import counted
from spacy_subword.corpus.read import ReadOptions, Report, read
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.splits import Files, Splits, duplicate_key, find_splits, is_annotated, split_of
from spacy_subword.errors import InputError
from spacy_subword.training.data.breaks import with_breaks
from spacy_subword.training.data.holdout import hold_out, shuffled_runs

#: Sentences, by the file or folder that the user named.
Corpora = dict[str, list[Sentence]]

#: What has been parsed. spaCy's registry passes a reader only config values, so the sentences wait here.
_already_read: ContextVar[dict[Any, Any]] = ContextVar("already_read")


class Division(NamedTuple):
    train: Corpora
    dev: Corpora
    #: The files that `train` comes from.
    files: list[Path]
    #: What the user should know about it.
    notes: list[str]


@contextmanager
def reading_once() -> Iterator[None]:
    """Inside this block a file is read once, however many readers ask for it. Standard input needs that."""
    token = _already_read.set(_already_read.get({}))
    try:
        yield
    finally:
        _already_read.reset(token)


def load(path: str, options: ReadOptions, report: Report | None = None) -> Splits:
    """The annotated files at `path`, by split."""

    def read_file(file: Path) -> list[Sentence]:
        sentences = read(file, options, report=report)
        return _once((file, options), lambda: [*chain.from_iterable(map(with_breaks, sentences))])

    splits = _once((path, options), lambda: find_splits(path, options, report=report, load=read_file))
    if not any(map(is_annotated, chain.from_iterable(map(joined, splits)))):
        raise InputError(f"{path} has no annotation to learn from: no tags, lemmas, trees or entities")
    return splits


def divide(
    train: Sequence[str],
    dev: Sequence[str],
    options: ReadOptions,
    *,
    holding_out: bool = True,
    report: Report | None = None,
) -> Division:
    """With no `dev`, a corpus gives its own dev files or else, if `holding_out`, a tenth of its sentences."""
    key = tuple(train), tuple(dev), options, holding_out
    return _once(key, lambda: _divide(train, dev, options, holding_out, report))


def capped(sentences: list[Sentence], most: int | None) -> list[Sentence]:
    """A sample that is the same for every seed."""
    if most is None or len(sentences) <= most:
        return sentences
    return [sentences[i] for i in sorted(islice(shuffled_runs(len(sentences), most), most))]


def joined(corpora: Corpora | Files) -> list[Sentence]:
    return [sentence for sentences in corpora.values() for sentence in sentences]


def _divide(
    train: Sequence[str], dev: Sequence[str], options: ReadOptions, holding_out: bool, report: Report | None
) -> Division:
    folders = {path: load(path, options, report) for path in train}
    dev_files = {path: _dev_files(path, load(path, options, report)) for path in dev}
    dev_files = dev_files or {path: splits.dev for path, splits in folders.items() if splits.dev}
    train_files = {path: _train_files(path, splits) for path, splits in folders.items()}
    taken = {file.resolve() for files in dev_files.values() for file in files}
    rest = {
        path: {file: found for file, found in files.items() if file.resolve() not in taken}
        for path, files in train_files.items()
    }
    train_files = {path: files for path, files in rest.items() if files} or train_files

    notes = [
        f"{path}: not training on {listed([*splits.test], Path(path))}, which is for testing"
        for path, splits in folders.items()
        if splits.test
    ]
    training, checking = (
        {path: joined(files) for path, files in side.items()} for side in (train_files, dev_files)
    )
    if holding_out and not dev and (bare := [path for path in training if path not in checking]):
        for path, (kept, held) in zip(bare, hold_out(*map(training.__getitem__, bare)), strict=True):
            training[path] = kept
            if held:
                checking[path] = held
                notes.append(f"{path}: held out {counted(len(held), 'sentence')} to choose the best model")
    checking, overlaps = _apart(checking, joined(training))
    return Division(training, checking, [*chain.from_iterable(train_files.values())], notes + overlaps)


def _train_files(path: str, splits: Splits) -> Files:
    if not splits.train:
        raise InputError(f"{path} holds only dev and test sets: to train on one of them, name its file")
    return splits.train


def _dev_files(path: str, splits: Splits) -> Files:
    if splits.dev:
        return splits.dev
    if Path(path).is_dir() and any(split_of(file.relative_to(path)) for file in splits.train):
        raise InputError(f"{path} holds a training set and no dev set: name the file to choose the model by")
    return splits.train or splits.test


def _apart(dev: Corpora, train: Iterable[Sentence]) -> tuple[Corpora, list[str]]:
    """`dev` less the sentences that are in `train`, unless it has no others; and a note for each loss."""
    known = set(map(duplicate_key, train))
    fresh = {path: [s for s in sentences if duplicate_key(s) not in known] for path, sentences in dev.items()}
    if not any(fresh.values()):
        return dev, [f"{path}: every sentence is also trained on, so its scores are too high" for path in dev]
    notes = [
        f"{path}: not scoring {counted(len(dev[path]) - len(kept), 'sentence')} that training has too"
        for path, kept in fresh.items()
        if len(kept) < len(dev[path])
    ]
    return {path: kept for path, kept in fresh.items() if kept}, notes


def _once[T](key: object, compute: Callable[[], T]) -> T:
    known = _already_read.get({})
    if key not in known:
        known[key] = compute()
    return known[key]
