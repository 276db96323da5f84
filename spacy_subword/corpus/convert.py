"""Writing a corpus in another format."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spacy_subword.corpus.annotations import ENTITIES, WORD_ANNOTATIONS
from spacy_subword.corpus.formats.stream import suffix
from spacy_subword.corpus.formats.tools import writers
from spacy_subword.corpus.formats.tools.writers import Named
from spacy_subword.corpus.notes import tally
from spacy_subword.corpus.options import ReadOptions, Report, counted
from spacy_subword.corpus.read import DEFAULTS, CorpusFile, corpus_files
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import WRITERS, writing
from spacy_subword.errors import InputError
from spacy_subword.files import Output
lazy from spacy_subword.corpus.formats.docbin import to_docbin

#: What a sentence can have, by the name that a report gives it.
_LAYERS = {own.field: own.field for own in (*WORD_ANNOTATIONS, ENTITIES)} | {"trees": "heads"}
_MULTIWORD, _START, _TAG = "multiword token", "possible sentence start", "unknown-entity mark"


class OutputFormat(NamedTuple):
    suffix: str
    #: Makes a whole file, for a format that is more than its sentences one after another.
    write: Callable[[Named], Iterator[str]] | None = None
    #: Whether it has a place for a layer, or for a kind of note.
    holds: Callable[[str], bool] = lambda kind: True


def _in_table(kind: str) -> bool:
    return kind in _LAYERS or kind in ("doc value", "misc value", _START, _TAG) or kind.startswith("column_")


OUTPUTS = {
    "conllu": OutputFormat(".conllu"),
    "jsonl": OutputFormat(".jsonl"),
    "iob2": OutputFormat(".iob2", holds={"entities", _TAG}.__contains__),
    "spacy": OutputFormat(".spacy"),
    "csv": OutputFormat(".csv", partial(writers.to_table, delimiter=","), _in_table),
    "tsv": OutputFormat(".tsv", partial(writers.to_table, delimiter="\t"), _in_table),
    "vertical": OutputFormat(
        ".vrt", writers.to_vertical, {*_LAYERS, "id", "doc value", _MULTIWORD, _TAG}.__contains__
    ),
    "label-studio": OutputFormat(
        ".json",
        writers.to_label_studio,
        lambda kind: kind == "entities" or kind not in (*_LAYERS, _MULTIWORD, _TAG),
    ),
    "webanno": OutputFormat(".tsv", writers.to_webanno, _LAYERS.__contains__),
}
_BY_SUFFIX = {own.suffix: name for name, own in reversed(OUTPUTS.items()) if name != "label-studio"}
_BY_SUFFIX |= {".vert": "vertical", ".ndjson": "jsonl", ".iob": "iob2", ".bio": "iob2"}
#: Names that promise what no writer gives.
_UNWRITTEN = (
    ".zip",
    ".tar",
    ".tgz",
    ".7z",
    ".zst",
    ".xlsx",
    ".xls",
    ".ods",
    ".parquet",
    ".xml",
    ".html",
    ".docx",
    ".pdf",
)


def output_format(target: Path, to: str | None) -> str:
    """`to`, or else what the suffix of `target` names, or else CoNLL-U."""
    if to is not None and to not in OUTPUTS:
        raise InputError(f"--to is one of {', '.join(OUTPUTS)}, not {to}")
    if (ending := suffix(target)) in _UNWRITTEN or (ending == ".spacy" and to not in (None, "spacy")):
        known = ", ".join(dict.fromkeys(own.suffix for own in OUTPUTS.values()))
        raise InputError(f"{target} would not be what its name says; write {known}, or any of them as .gz")
    if ending == ".json" and not to:
        raise InputError(f"{target} could be either of two formats; give --to jsonl or --to label-studio")
    return to or _BY_SUFFIX.get(ending, "conllu")


def render(to: str, named: Named) -> Iterator[str]:
    write = OUTPUTS[to].write
    return write(named) if write else (WRITERS[to](sentence, name) for sentence, name in named)


def input_files(source: Path, output: Output, report: Report | None) -> list[Path]:
    """The files of `source`, less the command's own earlier output, if that lies among them."""
    files = corpus_files(source, report=report)
    own = output.path.resolve() if source.is_dir() and output.is_own() else None
    return [file for file in files if file.resolve() != own] if own else files


def _structure(sentence: Sentence) -> Counter[str]:
    parts = {
        _MULTIWORD: sentence.multiwords,
        _START: sentence.unknown_starts,
        _TAG: sentence.unknown_entities,
    }
    return Counter({kind: len(own) for kind, own in parts.items()})


def convert_corpus(
    source: Path,
    target: Path,
    options: ReadOptions = DEFAULTS,
    *,
    to: str | None = None,
    force: bool = False,
    report: Report | None = None,
) -> None:
    """Write `source` in the format `to`, or as the suffix of `target` says, or as CoNLL-U to `-`."""
    if not to and str(target) != "-" and suffix(target) not in (*_BY_SUFFIX, ".json"):
        endings = ", ".join(dict.fromkeys([".spacy", *_BY_SUFFIX]))
        raise InputError(f"{target} must end in {endings}, or --to must name its format")
    to = output_format(target, to)
    holds, counts, sizes = OUTPUTS[to].holds, Counter[str](), Counter[str]()

    def sentences(files: list[Path]) -> Iterator[Sentence]:
        for path in files:
            for sentence in CorpusFile(path, options, report, notes=True).sentences():
                counts.update(name for name, field in _LAYERS.items() if getattr(sentence, field) is not None)
                if to not in ("conllu", "jsonl", "spacy"):
                    counts.update(tally(sentence) + _structure(sentence))
                sizes.update(sentence=1, word=len(sentence.words))
                yield sentence

    with Output(target, "convert", [source], force=force).claimed() as output, writing(target) as file:
        found = sentences(input_files(source, output, report))
        if to == "spacy":
            file.write(to_docbin(found))
        else:
            for text in render(to, ((sentence, str(n)) for n, sentence in enumerate(found, 1))):
                file.write(text.encode(errors="backslashreplace"))

    if report:
        kept = ", ".join(layer for layer in _LAYERS if counts[layer] and holds(layer))
        lost = [
            f"the {kind} of {counted(count, 'sentence')}" if kind in _LAYERS else counted(count, kind)
            for kind, count in counts.items()
            if not holds(kind)
        ]
        report(
            f"wrote {counted(sizes['sentence'], 'sentence')} and {counted(sizes['word'], 'word')}, "
            f"with {kept or 'no annotation'}" + (f"; left out {', '.join(lost)}" if lost else "")
        )
