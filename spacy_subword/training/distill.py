"""Distillation: a trained pipeline labels raw text, and a small one learns from that and the gold data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_subword.corpus.docs import from_doc, to_doc
from spacy_subword.corpus.read import CorpusFile, ReadOptions, Report, corpus_files
from spacy_subword.corpus.reshape import surface_text
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import is_among, to_conllu, writing
from spacy_subword.errors import InputError
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.training.config import make_config, read_facts
from spacy_subword.training.corpora import load, reading_once
from spacy_subword.training.recipe import Recipe
from spacy_subword.training.train import Step, check_replaceable, train


def distill(
    teacher: str | Path,
    raw: Sequence[str | Path],
    recipe: Recipe,
    output: Path,
    *,
    labelled: Path | None = None,
    gpu_id: int = -1,
    report: Report | None = None,
    on_step: Callable[[Step], None] | None = None,
) -> dict[str, Any]:
    """Train a student as `recipe` says, in the teacher's language if it names none; return the dev scores.

    The teacher's labels are kept at `labelled`, if that is given.
    """
    check_replaceable(output)
    files = [file for path in raw for file in corpus_files(path, report=report)]
    gold = [Path(path) for path in (*recipe.train, *recipe.dev)]
    if labelled and is_among(labelled, [*files, *gold]):
        raise InputError(f"{labelled} is one of the inputs: keep the teacher's labels elsewhere")
    if output.resolve() == Path(teacher).resolve():
        raise InputError(f"{output} is the teacher: give the student another folder")
    with reading_once(), ExitStack() as stack:
        facts = read_facts(recipe, report)
        nlp = load_pipeline(teacher, gpu_id)
        recipe = replace(recipe, lang=recipe.lang or nlp.meta["lang"])
        make_config(recipe, facts)  # a bad setting should not wait for the labelling
        labelled = labelled or Path(stack.enter_context(TemporaryDirectory())) / "labelled.conllu"
        known = (sentence for path in gold for sentence in load(str(path.absolute()), recipe.options))
        options = ReadOptions(encoding=recipe.options.encoding)
        items = (item for file in files for item in CorpusFile(file, options, report, raw=True).items())
        n_words = 0
        with writing(labelled) as file:
            for n, sentence in enumerate(label(nlp, items, known), 1):
                file.write(to_conllu(sentence, str(n)).encode())
                n_words += len(sentence.words)
            if not n_words:
                raise InputError("the raw text has no sentence that is not in the gold data already")
        if report:
            report(f"{teacher}: labelled {n_words:,} words")
        del nlp
        return train(replace(recipe, labelled=labelled), output, gpu_id=gpu_id, on_step=on_step)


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


def _fingerprint(sentence: Sentence) -> bytes:
    """The same for any tokenization of one text."""
    text = "".join(surface_text(sentence).split())
    return blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
