"""Reading a corpus in any format."""

from collections.abc import Iterator
from pathlib import Path

from spacy_subword.corpus.folders import corpus_files
from spacy_subword.corpus.formats.conllu import read_conllu
from spacy_subword.corpus.formats.detect import detect_format
from spacy_subword.corpus.formats.jsonl import read_jsonl
from spacy_subword.corpus.formats.offsets import from_offsets
from spacy_subword.corpus.formats.prose import paragraphs
from spacy_subword.corpus.formats.rows import column_rows, csv_rows
from spacy_subword.corpus.formats.stream import Stream, suffix
from spacy_subword.corpus.formats.table import read_table
from spacy_subword.corpus.options import ReadOptions, Report
from spacy_subword.corpus.reshape import surface_text
from spacy_subword.corpus.sentence import Sentence
lazy from spacy_subword.corpus.formats.docbin import read_docbin

__all__ = ["CorpusFile", "ReadOptions", "Report", "corpus_files", "read", "read_texts"]

DEFAULTS = ReadOptions()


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
    """One file and its format. It can be read once.

    `raw` is for input to a pipeline: a file in doubt is prose, and text that comes without words stays text.
    """

    def __init__(self, path: Path, options: ReadOptions, report: Report | None, *, raw: bool = False) -> None:
        self._path, self._report, self._raw = path, report, raw
        if options.format == "spacy" or (options.format is None and suffix(path) == ".spacy"):
            self.format = "spacy"
        else:
            self.stream = Stream(path, options, report)
            self.format = detect_format(self.stream, prefer_prose=raw)

    def sentences(self) -> Iterator[Sentence]:
        return (from_offsets(item) if isinstance(item, str) else item for item in self.items())

    def items(self) -> Iterator[Sentence | str]:
        """Sentences where the file gives words, paragraphs where it does not."""
        match self.format:
            case "spacy":
                return read_docbin(self._path, self._report)
            case "conllu":
                return read_conllu(self.stream)
            case "jsonl":
                return read_jsonl(self.stream, raw=self._raw)
            case "columns":
                return read_table(self.stream, column_rows(self.stream))
            case "csv":
                return read_table(self.stream, csv_rows(self.stream))
        if not self._raw and not self.stream.options.format:
            self.stream.say("read as prose, with no annotation; for columns, give --format columns")
        return paragraphs(self.stream, each_line=self.format == "lines")
