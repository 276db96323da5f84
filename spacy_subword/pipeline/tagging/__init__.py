"""Tagging files: batches go to one pipeline or to several processes, and text comes back in order."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from spacy.language import Language

from spacy_subword.corpus.formats.stream import suffix
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.read import DEFAULTS, corpus_files
from spacy_subword.corpus.write import WRITERS, writing
from spacy_subword.errors import InputError
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.pipeline.tagging.annotator import Annotator, Result, annotate, cached_annotator
from spacy_subword.pipeline.tagging.batches import ItemBatch, in_batches, read_items
from spacy_subword.workers import in_order


def tag_file(
    model: str | Path,
    source: Path,
    target: Path,
    options: ReadOptions = DEFAULTS,
    *,
    gpu_id: int = -1,
    report: Report | None = None,
) -> int:
    """Tag one file into another, and count its words. A process loads a model once for all its calls."""
    meta = Path(model, "meta.json")
    nlp = cached_annotator(str(model), gpu_id, meta.stat().st_mtime_ns if meta.exists() else 0).nlp
    return tag_files(nlp, [source], target, options, report=report)


def tag_files(
    model: str | Path | Language,
    sources: Sequence[Path],
    target: Path,
    options: ReadOptions = DEFAULTS,
    *,
    to: str | None = None,
    processes: int = 1,
    gpu_id: int = -1,
    report: Report | None = None,
) -> int:
    """Tag files or folders into one file, and count the words. `-` is standard input or output.

    The output's format is `to`, or else what the suffix of `target` names, or else CoNLL-U.
    """
    to = to or (suffix(target)[1:] if suffix(target)[1:] in WRITERS else "conllu")
    if to not in WRITERS or suffix(target) == ".spacy":
        raise InputError(f"tag writes {', '.join(WRITERS)}; convert makes a .spacy file of any of them")
    paths = [path for source in sources for path in corpus_files(source, report=report)]
    batches = in_batches(read_items(paths, target, options, to, report))
    batches = chain([next(batches, ItemBatch(1))], batches)  # a bad file is refused before the model loads

    results: Iterator[Result]
    if processes > 1 and not isinstance(model, Language):
        results = in_order(partial(annotate, str(model), gpu_id, to), batches, processes)
    else:
        annotator = Annotator(model if isinstance(model, Language) else load_pipeline(model, gpu_id))
        results = (annotator(batch, to) for batch in batches)
    words, unplaced = 0, set()
    with writing(target) as output:
        for result in results:
            output.write(result.data)
            words += result.words
            unplaced.update(result.unplaced)
    if unplaced and report:
        report(f"left out {', '.join(sorted(unplaced))}, which the file has no column for; try --to jsonl")
    return words
