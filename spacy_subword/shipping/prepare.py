"""Lay out corpora for project.yml, whose commands need the same files whatever the source."""

from collections.abc import Sequence
from pathlib import Path

from spacy_subword.corpus.folders import listed
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.sources import LANGUAGE
from spacy_subword.corpus.splits import duplicate_key, find_splits
from spacy_subword.corpus.write import write_conllu
from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.training.data.holdout import hold_out
from spacy_subword.training.data.sources import sources_of

#: The sentences of a corpus, by split.
Parts = dict[str, list[Sentence]]


def prepare(corpora: Sequence[tuple[Path, ReadOptions]], lang: str, output: Path, report: Report) -> None:
    """Give each corpus a folder in `output`, with its three splits, its address and its licence."""
    parts = [_read(path, options, report) for path, options in corpora]
    for split in ("test", "dev"):
        lacking = [(path, own) for (path, _), own in zip(corpora, parts, strict=True) if not own[split]]
        for (path, own), (kept, held) in zip(
            lacking, hold_out(*(own["train"] for _, own in lacking)), strict=True
        ):
            if not held:
                raise InputError(f"{path} has no {split} set, and is too small to hold one out")
            report(f"{path} has no {split} set: holding out {len(held):,} sentences")
            own["train"], own[split] = kept, held
    _keep_apart(parts)
    with replacing(output) as draft:
        draft.mkdir()
        (draft / LANGUAGE).write_text(f"{lang}\n", "utf-8")
        for number, ((path, _), own) in enumerate(zip(corpora, parts, strict=True), 1):
            folder = draft / (path.resolve().name.lstrip(".") or "corpus")
            _write(own, path, folder.with_name(f"{folder.name}-{number}") if folder.exists() else folder)


def _read(path: Path, options: ReadOptions, report: Report) -> Parts:
    splits = find_splits(path, options, report=report)._asdict()
    if not splits["train"]:
        raise InputError(f"{path} has no annotated training set")
    for split, files in splits.items():
        if files and path.is_dir():
            report(f"{path}: the {split} set is {listed(list(files), path)}")
    return {split: [s for sentences in files.values() for s in sentences] for split, files in splits.items()}


def _keep_apart(parts: Sequence[Parts]) -> None:
    """Two corpora may annotate the same text, so neither trains on what the other is scored on."""
    scored = [{duplicate_key(s) for s in (*own["dev"], *own["test"])} for own in parts]
    for number, own in enumerate(parts):
        others = set().union(*scored[:number], *scored[number + 1 :])
        own["train"] = [sentence for sentence in own["train"] if duplicate_key(sentence) not in others]


def _write(parts: Parts, source: Path, folder: Path) -> None:
    folder.mkdir()
    for split, sentences in parts.items():
        with (folder / f"{split}.conllu").open("w", encoding="utf-8", newline="\n") as file:
            write_conllu(sentences, file)
    [origin] = sources_of([source])
    for name, key in (("SOURCE", "url"), ("LICENSE.txt", "license_text")):
        if origin.get(key):
            (folder / name).write_text(f"{origin[key]}\n", "utf-8")
