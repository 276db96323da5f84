"""Reading a corpus in any format."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from spacy_subword.corpus.folders import corpus_files
from spacy_subword.corpus.formats.conllu import read_conllu
from spacy_subword.corpus.formats.detect import BY_SUFFIX, can_start, detect_format
from spacy_subword.corpus.formats.jsonl import read_json
from spacy_subword.corpus.formats.offsets import from_offsets
from spacy_subword.corpus.formats.prose import paragraphs
from spacy_subword.corpus.formats.stream import Source, Stream, suffix
from spacy_subword.corpus.formats.tables.rows import column_rows, csv_rows
from spacy_subword.corpus.formats.tables.table import read_table
from spacy_subword.corpus.formats.tools.binary import read_excel, read_parquet
from spacy_subword.corpus.formats.tools.brat import has_annotations, read_brat
from spacy_subword.corpus.formats.tools.tagged_text import read_tagged
from spacy_subword.corpus.formats.tools.tei import read_xml
from spacy_subword.corpus.formats.tools.vertical import read_vertical
from spacy_subword.corpus.formats.tools.webanno import read_webanno
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.reshape import surface_text
from spacy_subword.corpus.sentence import Passage, Sentence
lazy from spacy_subword.corpus.formats.docbin import read_docbin

__all__ = ["CorpusFile", "ReadOptions", "Report", "corpus_files", "read", "read_texts"]

DEFAULTS = ReadOptions()

Parts = Iterator[Sentence | Passage]
#: The readers of files that are not read as lines of text, and of those that are.
_WHOLE: dict[str, Callable[[Source], Parts]] = {
    "spacy": lambda source: read_docbin(source),
    "excel": read_excel,
    "parquet": read_parquet,
    "brat": read_brat,
    "xml": lambda source: read_xml(source, source.chunks()),
}
_BY_LINE: dict[str, Callable[[Stream], Parts]] = {
    "conllu": read_conllu,
    "jsonl": read_json,
    "columns": lambda stream: read_table(stream, column_rows(stream)),
    "csv": lambda stream: read_table(stream, csv_rows(stream)),
    "webanno": read_webanno,
    "vertical": read_vertical,
    "tagged": read_tagged,
    "xml": lambda stream: read_xml(stream, stream.pieces()),
    **dict.fromkeys(("text", "lines", "sentences"), paragraphs),
}


def read(
    path: str | Path, options: ReadOptions = DEFAULTS, *, report: Report | None = None
) -> Iterator[Sentence]:
    """The sentences of a file, of every file in a folder, or of standard input for `-`."""
    for file in corpus_files(path, report=report):
        yield from CorpusFile(file, options, report).sentences()


def read_texts(
    path: str | Path, options: ReadOptions = DEFAULTS, *, report: Report | None = None
) -> Iterator[str]:
    """The paragraphs of raw text, or the text of each sentence of a corpus. A `.txt` file is prose."""
    for file in corpus_files(path, report=report):
        for item in CorpusFile(file, options, report, raw=True).items():
            yield item if isinstance(item, str) else surface_text(item)


class CorpusFile:
    """One file and its format. It can be read once. `raw` and `notes` are as for a `Source`."""

    def __init__(
        self,
        path: Path,
        options: ReadOptions,
        report: Report | None,
        *,
        raw: bool = False,
        notes: bool = False,
    ) -> None:
        named = options.format or (
            "brat" if has_annotations(path) and not raw else BY_SUFFIX.get(suffix(path))
        )
        if named in _WHOLE:
            self.source, self.format = Source(path, options, report, raw=raw, notes=notes), str(named)
        else:
            self.stream = Stream(
                path, options, report, raw=raw, notes=notes, enough=can_start if raw else None
            )
            self.source, self.format = self.stream, detect_format(self.stream, prefer_prose=raw)

    def sentences(self) -> Iterator[Sentence]:
        for part in self.parts():
            if isinstance(part, Sentence):
                yield part
            elif text := part.plain():
                sentence = from_offsets(text)
                yield replace(sentence, unknown_starts=()) if self.format == "sentences" else sentence

    def items(self) -> Iterator[Sentence | str]:
        """Sentences where the file gives words, and texts with single spaces where it does not."""
        return filter(None, (part if isinstance(part, Sentence) else part.plain() for part in self.parts()))

    def parts(self) -> Parts:
        source = self.source
        if self.format == "text" and not source.raw and not source.options.format:
            source.say("read as prose, with no annotation; for columns, give --format columns")
        yield from (
            _BY_LINE[self.format](source) if isinstance(source, Stream) else _WHOLE[self.format](source)
        )
        source.finish()
