"""Tagging many files, each into its own, on as many workers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from spacy_subword.corpus.convert import OUTPUTS
from spacy_subword.corpus.formats.stream import suffix
from spacy_subword.corpus.options import Report
from spacy_subword.corpus.read import corpus_files
from spacy_subword.errors import InputError
from spacy_subword.files import Output, locked
from spacy_subword.pipeline.tagging import Tagging, document_name, loaded, write_tagged
from spacy_subword.workers import Job, Workers, spread


def tag_each(
    model: str,
    sources: Sequence[Path],
    folder: Path,
    how: Tagging,
    workers: Workers,
    report: Report,
    *,
    force: bool = False,
) -> dict[str, str]:
    """Tag every file into `folder`, and return why any failed. A folder's layout is kept."""
    origins = _origins(sources, folder, OUTPUTS[how.to].suffix, report)
    model = str(Path(model).resolve()) if Path(model).exists() else model
    outputs = {str(file): Output(target, "tag", [file], force=force) for target, (file, _) in origins.items()}
    jobs = {
        str(file): Job(partial(_tag, model, (file.absolute(), name), target.absolute(), how))
        for target, (file, name) in sorted(origins.items(), key=lambda pair: -pair[1][0].stat().st_size)
    }
    failures = {}
    with locked(folder / "outputs"):
        for output in outputs.values():
            output.check()
        for name, lines, error in spread(jobs, workers):
            if error is None and not outputs[name].path.exists():
                error = f"its output is not in {folder}: do the workers share that folder?"
            if error is None:
                outputs[name].record()
            else:
                failures[name] = error
            for line in lines if error is None else [f"{name}: failed: {error}"]:
                report(line)
    return failures


def _origins(
    sources: Sequence[Path], folder: Path, ending: str, report: Report
) -> dict[Path, tuple[Path, str]]:
    """For each output, its input and the name of that as a document."""
    if not sources or Path("-") in sources:
        raise InputError(
            "--output-dir names each output after its input, so it needs files, not standard input"
        )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; --output-dir takes a folder")
    origins: dict[Path, tuple[Path, str]] = {}
    for source in sources:
        if source.is_dir() and folder.resolve().is_relative_to(source.resolve()):
            raise InputError(f"{folder} is inside the input {source}; write to another folder")
        for file in corpus_files(source, report=report):
            end = file.name.lower().rfind(suffix(file)) if suffix(file) else None
            place = file.parent.relative_to(source) if source.is_dir() else Path()
            target = folder / place / f"{file.name[:end]}{ending}"
            if origins.setdefault(target, (file, document_name(source, file)))[0] != file:
                raise InputError(f"{origins[target][0]} and {file} would both be written to {target}")
    inputs = {file.resolve() for file, _ in origins.values()}
    if lost := [target for target in origins if target.resolve() in inputs]:
        raise InputError(f"{lost[0]} is also an input; write to another folder")
    return origins


def _tag(model: str, file: tuple[Path, str], target: Path, how: Tagging, *, gpu_id: int) -> list[str]:
    lines: list[str] = []
    with locked(target):
        words = write_tagged(loaded(model, gpu_id), [file], target, how, report=lines.append)
    return [*lines, f"{target}: tagged {words:,} words"]
