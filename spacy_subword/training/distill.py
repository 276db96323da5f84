"""Distillation: a trained pipeline labels raw text, and a small one learns from that and the gold data."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_subword.corpus.docs import from_doc, to_doc
from spacy_subword.corpus.folders import listed
from spacy_subword.corpus.read import CorpusFile, ReadOptions, Report, corpus_files
from spacy_subword.corpus.reshape import surface
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.splits import duplicate_key, split_of
from spacy_subword.corpus.write import to_conllu, writing
from spacy_subword.errors import InputError
from spacy_subword.files import Output
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.training.checkpoints import claimed
from spacy_subword.training.config import make_config
from spacy_subword.training.data.corpora import joined, load, reading_once
from spacy_subword.training.data.facts import foreign_labels, label_counts, named, read_facts
from spacy_subword.training.data.holdout import LABELLED
from spacy_subword.training.data.sources import inherited, sources_of
from spacy_subword.training.loop import Step
from spacy_subword.training.recipe import Recipe, absolute
from spacy_subword.training.train import run

#: A teacher's tag set is judged by this many of its first sentences.
_SAMPLE = 500


def distill(
    teacher: str | Path,
    raw: Sequence[str | Path],
    recipe: Recipe,
    output: Path,
    *,
    labelled: Path | None = None,
    force: bool = False,
    gpu_id: int = -1,
    report: Report | None = None,
    on_step: Callable[[Step], None] | None = None,
) -> dict[str, Any]:
    """Train a student as `recipe` says, in the teacher's language if it names none; return the dev scores.

    The teacher's labels are kept at `labelled`, if that is given.
    """
    say = report or (lambda line: None)
    inputs = [Path(teacher), *map(Path, raw), *recipe.inputs]
    with reading_once(), ExitStack() as stack:
        folder = Output(Path(output), "distill", inputs, force=force, folder=True)
        checkpoints = stack.enter_context(claimed(folder, resume=False))
        if labelled:
            stack.enter_context(Output(labelled, "distill", inputs, force=force).claimed())
        files = [file for path in raw for file in _raw_files(Path(path), say)]
        facts = read_facts(recipe, report)
        nlp = load_pipeline(teacher, gpu_id)
        recipe = replace(recipe, lang=recipe.lang or nlp.meta["lang"])
        make_config(recipe, facts)  # a bad setting should not wait for the labelling
        labelled = labelled or Path(stack.enter_context(TemporaryDirectory())) / "labelled.conllu"
        gold = [load(path, recipe.options) for path in absolute([*recipe.train, *recipe.dev])]
        known = (sentence for splits in gold for files in splits for sentence in joined(files))
        options = ReadOptions(encoding=recipe.options.encoding)
        items = (item for file in files for item in CorpusFile(file, options, report, raw=True).items())
        taught = [sentence for splits in gold[: len(recipe.train)] for sentence in joined(splits.train)]
        n_words = 0
        with writing(labelled) as file:
            for n, sentence in enumerate(in_scheme(label(nlp, items, known), taught, say), 1):
                file.write(to_conllu(sentence, str(n)).encode())
                n_words += len(sentence.words)
            if not n_words:
                raise InputError("the raw text has no sentence that is not in the gold data already")
        say(f"{teacher}: labelled {n_words:,} words")
        sources = [*inherited(nlp.meta, nlp.config), *sources_of(absolute(raw))]
        del nlp
        recipe = replace(recipe, labelled=labelled)
        return run(
            recipe, checkpoints, gpu_id=gpu_id, resume=False, report=None, on_step=on_step, sources=sources
        )


def _raw_files(path: Path, report: Report) -> list[Path]:
    """A folder's dev and test sets stay out of training, even without their labels."""
    files = corpus_files(path, report=report)
    if held := [
        file for file in files if file != path and split_of(file.relative_to(path)) in ("dev", "test")
    ]:
        report(f"{path}: left out {listed(held, path)}, which training must not see")
    return [file for file in files if file not in held]


def in_scheme(labelled: Iterator[Sentence], gold: Sequence[Sentence], report: Report) -> Iterator[Sentence]:
    """The teacher's sentences, less the labels that are from another scheme than the gold data's.

    A tag set that differs is left out whole. An entity of a type that the gold data lacks becomes unknown.
    """
    sample = list(islice(labelled, _SAMPLE))
    dropped: dict[str, Any] = {}
    for field in LABELLED:
        foreign = foreign_labels(label_counts(sample, field), label_counts(gold, field), field)
        if foreign and field != "entities":
            dropped |= dict.fromkeys(["heads", field] if field == "deprels" else [field])
            report(f"Left out the teacher's {field} labels, since the gold data has no {named(foreign)}")
    types, others = label_counts(gold, "entities"), Counter[str]()
    for sentence in chain(sample, labelled):
        sentence = replace(sentence, **dropped)
        if types and (unknown := [entity for entity in sentence.entities or () if entity.label not in types]):
            others.update(entity.label for entity in unknown)
            sentence.entities = [entity for entity in sentence.entities or () if entity.label in types]
            sentence.unknown_entities = tuple(i for start, end, _ in unknown for i in range(start, end))
        yield sentence
    if others:
        report(f"Left out the teacher's entities of types that the gold data lacks: {named([*others])}")


def label(nlp: Language, items: Iterable[Sentence | str], known: Iterable[Sentence]) -> Iterator[Sentence]:
    """The pipeline's annotation of each sentence, once, leaving out those that are `known`.

    A corpus keeps its words and sentences and loses its labels. Prose is cut up by the pipeline.
    """
    seen = set(map(_fingerprint, known))

    def is_new(sentence: Sentence) -> bool:
        before = len(seen)
        seen.add(_fingerprint(sentence))
        return len(seen) > before

    def inputs() -> Iterator[tuple[Doc | str, bool]]:
        for item in items:
            if isinstance(item, str):
                yield item, False
            elif is_new(item):
                yield to_doc(nlp.vocab, [item], annotated=False), True

    for doc, checked in nlp.pipe(inputs(), as_tuples=True):
        yield from (sentence for sentence in from_doc(doc) if checked or is_new(sentence))


def _fingerprint(sentence: Sentence) -> int:
    """The same for any tokenization of one text."""
    return hash(duplicate_key(surface(sentence)))
