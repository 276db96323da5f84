"""Tagging files: batches go to one pipeline or to several processes, and text comes back in order."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from spacy.language import Language

from spacy_subword.ahead import read_ahead
from spacy_subword.corpus.convert import input_files, output_format, render
from spacy_subword.corpus.formats.stream import PATIENCE, is_pipe
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.read import DEFAULTS
from spacy_subword.corpus.write import WRITERS, writing
from spacy_subword.errors import InputError
from spacy_subword.files import Output
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.pipeline.tagging.annotator import (
    Annotator,
    Result,
    annotate,
    cached_annotator,
    undisturbed,
)
from spacy_subword.pipeline.tagging.batches import Item, ItemBatch, in_batches, read_items
from spacy_subword.pipeline.tagging.fill import Template
from spacy_subword.workers import in_order

#: How many paragraphs of a pipe are read while the pipeline works.
_ITEMS_AHEAD = 2000


@dataclass(frozen=True)
class Tagging:
    """How files are read and written."""

    options: ReadOptions
    to: str
    confidence: bool = False

    def __post_init__(self) -> None:
        if self.to == "spacy":
            raise InputError("tag writes text; write CoNLL-U, and convert makes a .spacy file of it")
        if self.confidence and self.to == "webanno":
            raise InputError("INCEpTION's built-in layers have no place for --confidence")


def tag_file(
    model: str | Path,
    source: Path,
    target: Path,
    options: ReadOptions = DEFAULTS,
    *,
    gpu_id: int = -1,
    force: bool = False,
    report: Report | None = None,
) -> int:
    """Tag one file into another, and count its words. A process loads a model once for all its calls."""
    return tag_files(loaded(model, gpu_id), [source], target, options, force=force, report=report)


def tag_files(
    model: str | Path | Language,
    sources: Sequence[Path],
    target: Path,
    options: ReadOptions = DEFAULTS,
    *,
    to: str | None = None,
    confidence: bool = False,
    processes: int = 1,
    gpu_id: int = -1,
    force: bool = False,
    report: Report | None = None,
) -> int:
    """Tag files or folders into one file, and count the words. `-` is standard input or output.

    The output's format is `to`, or else what the suffix of `target` names, or else CoNLL-U.
    """
    how = Tagging(options, output_format(target, to), confidence)
    with Output(target, "tag", sources, force=force).claimed() as output:
        found = [
            (source, path) for source in map(Path, sources) for path in input_files(source, output, report)
        ]
        files = [(path, document_name(source, path)) for source, path in found]
        return write_tagged(model, files, target, how, processes=processes, gpu_id=gpu_id, report=report)


def document_name(source: Path, file: Path) -> str:
    """A file's name, with its subfolders if the user named a folder."""
    return file.name if file == source else file.relative_to(source).as_posix()


def loaded(model: str | Path, gpu_id: int) -> Language:
    meta = Path(model, "meta.json")
    return cached_annotator(str(model), gpu_id, meta.stat().st_mtime_ns if meta.exists() else 0).nlp


def write_tagged(
    model: str | Path | Language,
    files: list[tuple[Path, str]],
    target: Path,
    how: Tagging,
    *,
    processes: int = 1,
    gpu_id: int = -1,
    report: Report | None = None,
) -> int:
    """Tag files, each under its document's name, into a `target` that the caller has claimed."""
    items: Iterable[Item | None] = read_items(files, how.options, how.to, report)
    if any(is_pipe(path) for path, _ in files):
        items = read_ahead(items, _ITEMS_AHEAD, PATIENCE)
    batches = in_batches(items)
    first = next(batches, ItemBatch(1))  # a bad file is refused before the model loads
    batches = chain([first], batches)

    results: Iterator[Result]
    if processes > 1 and not isinstance(model, Language):
        results = in_order(partial(annotate, str(model), gpu_id, how.to, how.confidence), batches, processes)
    else:
        annotator = Annotator(model if isinstance(model, Language) else load_pipeline(model, gpu_id))
        results = (annotator(batch, how.to, how.confidence) for batch in batches)
    words, unplaced = 0, set[str]()

    def counted() -> Iterator[Result]:
        nonlocal words
        for result in results:
            words += result.words
            unplaced.update(result.unplaced)
            yield result

    if how.to in WRITERS:
        texts: Iterator[str] = (result.text for result in counted())
    else:
        texts = render(how.to, (pair for result in counted() for pair in result.named))
    filling = len(files) == 1 and any(isinstance(item, Template) for item in first.items)
    with undisturbed():
        _write(texts, target, how.options.encoding if filling else "utf-8")
    if unplaced and report:
        report(f"left out {', '.join(sorted(unplaced))}, which the file has no column for; try --to jsonl")
    return words


def _write(texts: Iterable[str], target: Path, encoding: str) -> None:
    """In UTF-8, only half of a surrogate pair in a record's field needs escaping."""
    encoder = codecs.getincrementalencoder(encoding)("backslashreplace" if encoding == "utf-8" else "strict")
    with writing(target) as output:
        for text in texts:
            try:
                output.write(encoder.encode(text))
            except UnicodeEncodeError as error:
                character = error.object[error.start]
                raise InputError(
                    f"a label has {character!r}, which {encoding} lacks; convert the file first"
                ) from None
            if str(target) == "-":
                output.flush()
