"""Tagging many files, each into its own, on as many workers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from spacy_subword.corpus.formats.stream import suffix
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.read import corpus_files
from spacy_subword.corpus.write import WRITERS
from spacy_subword.errors import InputError
from spacy_subword.pipeline.tagging import tag_file
from spacy_subword.workers import Job, Workers, spread


def tag_each(
    model: str,
    sources: Sequence[Path],
    folder: Path,
    options: ReadOptions,
    to: str,
    workers: Workers,
    report: Report,
) -> dict[str, str]:
    """Tag every file into `folder`, and return why any failed. A folder's layout is kept."""
    if to not in WRITERS:
        raise InputError(f"tag writes {', '.join(WRITERS)}, not {to}")
    targets = _targets(sources, folder, to, report)
    model = str(Path(model).resolve()) if Path(model).exists() else model
    jobs = {
        str(source): Job(partial(_tag, model, source.absolute(), target.absolute(), options))
        for source, target in sorted(targets.items(), key=lambda pair: -pair[0].stat().st_size)
    }
    failures = {}
    for name, lines, error in spread(jobs, workers):
        if error is None and not targets[Path(name)].exists():
            error = f"its output is not in {folder}: do the workers share that folder?"
        if error is not None:
            failures[name] = error
        for line in lines if error is None else [f"{name}: failed: {error}"]:
            report(line)
    return failures


def _targets(sources: Sequence[Path], folder: Path, to: str, report: Report) -> dict[Path, Path]:
    if not sources or Path("-") in sources:
        raise InputError(
            "--output-dir names each output after its input, so it needs files, not standard input"
        )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; --output-dir takes a folder")
    origins: dict[Path, Path] = {}
    for source in sources:
        if source.is_dir() and folder.resolve().is_relative_to(source.resolve()):
            raise InputError(f"{folder} is inside the input {source}; write to another folder")
        for file in corpus_files(source, report=report):
            end = file.name.lower().rfind(suffix(file)) if suffix(file) else None
            place = file.parent.relative_to(source) if source.is_dir() else Path()
            target = folder / place / f"{file.name[:end]}.{to}"
            if origins.setdefault(target, file) != file:
                raise InputError(f"{origins[target]} and {file} would both be written to {target}")
    inputs = {file.resolve() for file in origins.values()}
    if lost := [target for target in origins if target.resolve() in inputs]:
        raise InputError(f"{lost[0]} is also an input; write to another folder")
    return {file: target for target, file in origins.items()}


def _tag(model: str, source: Path, target: Path, options: ReadOptions, *, gpu_id: int) -> list[str]:
    lines: list[str] = []
    words = tag_file(model, source, target, options, gpu_id=gpu_id, report=lines.append)
    return [*lines, f"{target}: tagged {words:,} words"]
