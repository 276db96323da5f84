"""Distillation: trained models label raw text, and a small pipeline learns from that and any gold data."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from spacy.language import Language

from spacy_subword.corpus.read import Report, read
from spacy_subword.errors import InputError
from spacy_subword.files import Output
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.training.checkpoints import claimed, read_checkpoint
from spacy_subword.training.config import make_config
from spacy_subword.training.data.corpora import joined, load, reading_once
from spacy_subword.training.data.facts import LAYERS, Facts
from spacy_subword.training.data.sources import sources_of, without_repeats
from spacy_subword.training.distill.labelling import Labelling, only_new, raw_items, write
from spacy_subword.training.distill.scheme import in_scheme
from spacy_subword.training.distill.teachers import Teachers
from spacy_subword.training.loop import Step
from spacy_subword.training.recipe import Recipe, absolute
from spacy_subword.training.train import run

#: The teachers are timed on this many sentences.
_TIMED = 200


def distill(
    teacher: str | Path,
    raw: Sequence[str | Path],
    recipe: Recipe,
    output: Path,
    *,
    more_teachers: Sequence[str | Path] = (),
    labelled: Path | None = None,
    resume: bool = False,
    force: bool = False,
    gpu_id: int = -1,
    report: Report | None = None,
    on_step: Callable[[Step], None] | None = None,
    card: Callable[[Language], str] | None = None,
) -> dict[str, Any]:
    """Train a student as `recipe` says, in the teacher's language if it names none; return the dev scores.

    With no `recipe.train`, the student learns from the teachers alone, down to their words and sentences.
    Their labels are kept at `labelled`, if that is given. The other arguments are those of `train`.
    """
    say, names = report or (lambda line: None), [teacher, *more_teachers]
    inputs = [*map(Path, names), *map(Path, raw), *recipe.inputs]
    with reading_once(), ExitStack() as stack:
        folder = Output(Path(output), "distill", inputs, force=force, folder=True)
        checkpoints = stack.enter_context(claimed(folder, resume))
        if not (resume := resume and read_checkpoint(checkpoints.folder).get("finished") is False):
            folder.check()  # the run may have stopped while it was labelling
        if labelled:
            stack.enter_context(Output(labelled, "distill", inputs, force=force).claimed())
        beside = checkpoints.output.with_name(f"{checkpoints.output.name}.labels")
        labelling = Labelling(beside, [recipe.lang, *map(_version, names)])
        items = raw_items(raw, recipe.options.encoding, say)
        gold = [load(path, recipe.options, report) for path in absolute([*recipe.train, *recipe.dev])]
        known = [sentence for splits in gold for files in splits for sentence in joined(files)]
        teachers = Teachers(names, recipe.lang, gpu_id)
        recipe = replace(recipe, lang=teachers.lang)
        make_config(recipe, Facts(set(LAYERS), 1, 1.0))  # a bad setting should not wait for the labelling

        sentences = only_new(labelling.sentences(teachers, only_new(items, known), say), known)
        if (first := next(sentences, None)) is None:
            labelling.remove()
            raise InputError("the raw text has no sentence" + " that the gold data lacks" * bool(known))
        taught = [sentence for splits in gold[: len(recipe.train)] for sentence in joined(splits.train)]
        labelled = labelled or beside / "labelled.conllu"
        write(in_scheme(chain([first], sentences), taught, say), labelled)

        sources = [*teachers.sources(), *sources_of(absolute([*raw, *recipe.train]))]
        meta: dict[str, Any] = {"sources": without_repeats(sources)}
        if not gold:  # so the dev scores are agreement with the teachers
            speed = teachers.words_per_second(list(islice(read(labelled), _TIMED)))
            meta["teacher"] = {"name": " and ".join(teachers.names), "words_per_second": speed}
        del teachers
        recipe = (
            replace(recipe, labelled=labelled)
            if recipe.train
            else replace(recipe, train=[labelled], distilled=True)
        )
        scores = run(
            recipe, checkpoints, gpu_id=gpu_id, resume=resume, report=report, on_step=on_step, meta=meta
        )
        if card:
            checkpoints.write_card(card(load_pipeline(checkpoints.output)))
        labelling.remove()
    return scores


def _version(teacher: str | Path) -> tuple[Any, ...]:
    """What changes when a teacher in a folder is trained again."""
    files = sorted(filter(Path.is_file, Path(teacher).rglob("*")))
    return str(teacher), *((str(file), file.stat().st_mtime_ns) for file in files)
