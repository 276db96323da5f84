"""The teachers' labels for raw text, saved part by part so that a stopped run need not ask again."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

from spacy_subword.corpus.folders import corpus_files, listed
from spacy_subword.corpus.read import CorpusFile, ReadOptions, Report, read
from spacy_subword.corpus.reshape import surface
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.splits import duplicate_key, split_of
from spacy_subword.corpus.write import to_conllu, writing
from spacy_subword.errors import InputError
from spacy_subword.training.distill.teachers import Teachers

#: About this many characters are labelled and saved at a time.
_PART = 100_000
_KEY = "made-from"

Item = Sentence | str


class Labelling:
    """A folder of labelled parts, which is emptied if they were made from anything but `key`."""

    def __init__(self, folder: Path, key: object) -> None:
        self.folder, self._key = folder, blake2b(ascii(key).encode(), digest_size=16).hexdigest()
        if folder.exists() and not (folder / _KEY).is_file():
            raise InputError(f"{folder} is where the teacher's labels go, and holds something else: move it")

    def sentences(self, teachers: Teachers, items: Iterable[Item], report: Report) -> Iterator[Sentence]:
        if self.folder.exists() and (self.folder / _KEY).read_text("ascii") != self._key:
            self.remove()
        self.folder.mkdir(exist_ok=True)
        (self.folder / _KEY).write_text(self._key, "ascii")
        n_words = 0
        for part in _parts(items):
            path = self.folder / f"{blake2b(ascii(part).encode(), digest_size=12).hexdigest()}.conllu"
            if is_new := not path.exists():
                write(teachers.label(part), path)
            for sentence in read(path, ReadOptions("conllu")) if path.stat().st_size else ():
                n_words += len(sentence.words)
                yield sentence
            report(f"{'Labelled' if is_new else 'Kept the labels of'} {n_words:,} words")

    def remove(self) -> None:
        shutil.rmtree(self.folder)


def raw_items(paths: Sequence[str | Path], encoding: str, report: Report) -> Iterator[Item]:
    """Sentences where a file gives words, and paragraphs where it does not. The paths are checked at once.

    A folder's dev and test sets stay out of training, even without their labels.
    """
    files = []
    for path in map(Path, paths):
        found = corpus_files(path, report=report)
        if held := [f for f in found if f != path and split_of(f.relative_to(path)) in ("dev", "test")]:
            report(f"{path}: left out {listed(held, path)}, which training must not see")
        files += [file for file in found if file not in held]
    options = ReadOptions(encoding=encoding)
    return (item for file in files for item in CorpusFile(file, options, report, raw=True).items())


def only_new[T: Item](items: Iterable[T], known: Iterable[Sentence]) -> Iterator[T]:
    """Each item once, and none that is `known`, however it is cut into words."""
    seen = set(map(_fingerprint, known))
    for item in items:
        if (fingerprint := _fingerprint(item)) not in seen:
            seen.add(fingerprint)
            yield item


def write(sentences: Iterable[Sentence], path: Path) -> None:
    with writing(path) as file:
        file.writelines(to_conllu(sentence, str(n)).encode() for n, sentence in enumerate(sentences, 1))


def _fingerprint(item: Item) -> int:
    return hash(duplicate_key(Sentence([item]) if isinstance(item, str) else surface(item)))


def _parts(items: Iterable[Item]) -> Iterator[list[Item]]:
    part: list[Item] = []
    size = 0
    for item in items:
        part.append(item)
        size += len(item) if isinstance(item, str) else sum(map(len, item.words))
        if size >= _PART:
            yield part
            part, size = [], 0
    if part:
        yield part
