"""Cross-validation as a study, which grows as more set-ups are run into the same folder."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ValidationError

from spacy_subword.corpus.options import Report
from spacy_subword.errors import InputError
from spacy_subword.experiments.plan import make_plan
from spacy_subword.experiments.results import Results
from spacy_subword.experiments.study import Study
from spacy_subword.experiments.sweep import MARK, owning, run_plan
from spacy_subword.files import replacing
from spacy_subword.workers import Workers


def cross_validate(
    study: Study, output: Path, workers: Workers, *, force: bool = False, report: Report, reading: Report
) -> tuple[Results, str]:
    """Run a study of one corpus. Returns the results of all that the folder has, and that corpus's name.

    `report` hears of the runs, and `reading` of how files are read.
    """
    saved = output / MARK / "crossval.json"
    with owning(output, force):
        whole, corpus, systems = _merged(_read(saved), study)
        plan = make_plan(whole, Path(), output, reading)
        seeds = next(iter(study.systems.values())).seeds or study.seeds
        wanted = [f"{corpus}/{system}/*/seed{seed}" for system in systems for seed in seeds]
        if problem := next(
            (why for name, why in plan.problems.items() if name.startswith(f"{corpus}/")), None
        ):
            raise InputError(problem)
        with replacing(saved) as draft:
            draft.write_text(whole.model_dump_json(by_alias=True, exclude_defaults=True), "utf-8")
        return run_plan(plan, output, workers, only=wanted, report=report), corpus


def _read(path: Path) -> Study | None:
    try:
        return Study.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError as error:
        raise InputError(f"{path} is damaged: delete it, and the finished runs are still used") from error


def _merged(earlier: Study | None, new: Study) -> tuple[Study, str, list[str]]:
    """Both studies as one, and the names that the new corpus and systems have in it."""
    whole = (earlier or new).model_copy(deep=True)
    [(name, spec)] = new.corpora.items()
    corpus = _name_among(whole.corpora, name, spec, set())
    whole.corpora[corpus] = spec
    for key, other in whole.corpora.items():
        if key != corpus and "-" in other.files:
            raise InputError("this folder has results from standard input, which cannot be read again")
    names = []
    for name, system in new.systems.items():
        names.append(_name_among(whole.systems, name, system, {"seeds", "splits", "corpora"}))
        kept = whole.systems.setdefault(names[-1], system.model_copy())
        kept.seeds = sorted({*(kept.seeds or ()), *(system.seeds or ())})
        kept.corpora = list(dict.fromkeys([*(kept.corpora or ()), corpus]))
        kept.splits = max(kept.splits, system.splits) if kept.splits and system.splits else system.splits
    whole.baseline = next(iter(whole.systems))
    return whole, corpus, names


def _name_among(taken: Mapping[str, BaseModel], name: str, item: BaseModel, ignored: set[str]) -> str:
    """The name of the item's equal, or else `name` with a number if it is taken."""
    same = (
        key
        for key, other in taken.items()
        if other.model_dump(exclude=ignored) == item.model_dump(exclude=ignored)
    )
    free = (key for n in count(1) if (key := f"{name}-{n}" if n > 1 else name) not in taken)
    return next(same, None) or next(free)
