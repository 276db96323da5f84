"""Tagging files: batches go to one pipeline or to several processes, and text comes back in order."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import chain, groupby
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from spacy.language import Language
lazy import torch

from spacy_subword.corpus.docs import split_doc, to_doc
from spacy_subword.corpus.formats.stream import MAX_LINE, suffix
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.read import DEFAULTS, CorpusFile, corpus_files
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import WRITERS, is_among, writing
from spacy_subword.errors import InputError
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.pipeline.tagging.fill import LAYERS, Template, fill, templates
from spacy_subword.pipeline.tagging.render import ConlluRenderer, render_sentences

#: About 20,000 words.
BATCH_CHARACTERS = 120_000
#: Once the vocabulary has this many strings, a batch's new ones are dropped after it. Before then they are
#: kept, since spaCy's tokenizer caches nothing that may be dropped.
MAX_STRINGS = 300_000

Item = str | Sentence | Template


@dataclass(slots=True)
class ItemBatch:
    """Items of one type, and the number in the output of the first."""

    first: int
    items: list[Any] = field(default_factory=list)


@dataclass(slots=True)
class Result:
    data: bytes
    words: int
    #: Predicted layers that the file being filled in has no column for.
    unplaced: list[str] = field(default_factory=list)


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
    nlp = _cached_annotator(str(model), gpu_id, meta.stat().st_mtime_ns if meta.exists() else 0).nlp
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
    batches = _batches(_items(paths, target, options, to, report))
    batches = chain([next(batches, ItemBatch(1))], batches)  # a bad file is refused before the model loads

    results: Iterator[Result]
    if processes > 1 and not isinstance(model, Language):
        results = _in_processes(str(model), gpu_id, batches, to, processes)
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


def _items(
    paths: list[Path], target: Path, options: ReadOptions, to: str, report: Report | None
) -> Iterator[Item]:
    overwrites = is_among(target, paths)
    for path in paths:
        file = CorpusFile(path, options, report, raw=True)
        filling = file.format == to == "conllu"
        if overwrites and not (filling and len(paths) == 1):
            raise InputError(f"{target} is also an input, which would be lost; write to another file")
        yield from templates(file.stream, alone=len(paths) == 1) if filling else file.items()


def _batches(items: Iterable[Item]) -> Iterator[ItemBatch]:
    number = 1
    for _, run in groupby(items, type):
        batch, size = ItemBatch(number), 0
        for item in run:
            batch.items.append(item)
            number += 1
            if isinstance(item, str):
                size += len(item) + 1
            else:
                size += 6 * len(item.lines if isinstance(item, Template) else item.words)
            if size >= BATCH_CHARACTERS:
                yield batch
                batch, size = ItemBatch(number), 0
        if batch.items:
            yield batch


class Annotator:
    """Turns batches into output with one pipeline."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        nlp.max_length = max(nlp.max_length, MAX_LINE)
        self._render = ConlluRenderer(nlp.vocab.strings)

    def __call__(self, batch: ItemBatch, to: str) -> Result:
        with self.nlp.memory_zone() if len(self.nlp.vocab.strings) > MAX_STRINGS else nullcontext():
            match batch.items:
                case [Template(), *_]:
                    return self._fill(batch.items)
                case [Sentence(), *_]:
                    return self._tag_words(batch, to)
                case _:
                    return self._tag_text(batch, to)

    def _tag_text(self, batch: ItemBatch, to: str) -> Result:
        if to == "conllu":  # which UD defines as NFC
            docs = list(self.nlp.pipe([unicodedata.normalize("NFC", text) for text in batch.items]))
            text = self._render(docs, batch.first)
        else:
            docs = list(self.nlp.pipe(batch.items))
            text = "".join(render_sentences(doc, number, to) for number, doc in enumerate(docs, batch.first))
        return Result(text.encode(), sum(map(len, docs)))

    def _tag_words(self, batch: ItemBatch, to: str) -> Result:
        tagged = self._predict(batch.items)
        text = "".join(WRITERS[to](sentence, str(n)) for n, sentence in enumerate(tagged, batch.first))
        return Result(text.encode(), sum(len(sentence.words) for sentence in tagged))

    def _fill(self, blanks: list[Template]) -> Result:
        tagged = self._predict([form.sentence for form in blanks])
        layers = [layer for layer in LAYERS if any(getattr(s, layer) is not None for s in tagged)]
        parts = []
        unplaced: set[str] = set()
        for form, sentence in zip(blanks, tagged, strict=True):
            columns = form.layout.columns(layers)
            unplaced.update(layer for layer in layers if layer not in columns)
            parts.append(fill(form, sentence, columns))
        return Result("".join(parts).encode(), sum(len(s.words) for s in tagged), sorted(unplaced))

    def _predict(self, sentences: list[Sentence]) -> list[Sentence]:
        """The same words with the pipeline's annotation, and none of their own."""
        docs = self.nlp.pipe(to_doc(self.nlp.vocab, [s], annotated=False) for s in sentences if s.words)
        tagged = []
        for sentence in sentences:
            result = split_doc(next(docs), [0])[0] if sentence.words else sentence
            if len(result.words) != len(sentence.words):
                raise InputError("the pipeline merges or splits words, so it can tag raw text only")
            tagged.append(replace(result, spaces=sentence.spaces, multiwords=sentence.multiwords))
        return tagged


@lru_cache(maxsize=2)
def _cached_annotator(model: str, gpu_id: int, saved_at: int = 0) -> Annotator:
    """`saved_at` keeps a worker that outlives its model from using the old one."""
    return Annotator(load_pipeline(model, gpu_id))


def _annotate(model: str, gpu_id: int, to: str, batch: ItemBatch) -> Result:
    return _cached_annotator(model, gpu_id)(batch, to)


def _use_one_thread() -> None:
    torch.set_num_threads(1)


def _in_processes(
    model: str, gpu_id: int, batches: Iterator[ItemBatch], to: str, count: int
) -> Iterator[Result]:
    """Reads only a few batches ahead. Workers are spawned, since torch and CUDA do not survive a fork."""
    pool = ProcessPoolExecutor(count, get_context("spawn"), _use_one_thread)
    try:
        yield from pool.map(partial(_annotate, model, gpu_id, to), batches, buffersize=2 * count)
    except BrokenProcessPool as error:
        raise ChildProcessError("a worker was killed, perhaps for memory; try fewer --processes") from error
    finally:
        pool.shutdown(cancel_futures=True)
