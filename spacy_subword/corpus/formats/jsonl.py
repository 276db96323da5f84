"""The reader of JSON: a record a line, an array of records, or one tool's whole export."""

import json
import re
from collections.abc import Iterator
from typing import Any

from spacy_subword.corpus.formats.records import Record, read_records
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.formats.tools.exports import unwrap
from spacy_subword.corpus.sentence import Passage, Sentence

#: The most characters in one record.
MAX_RECORD = 300_000_000

_SPACE = re.compile(r"\s*")
_decode = json.JSONDecoder().raw_decode


def read_json(stream: Stream) -> Iterator[Sentence | Passage]:
    return read_records(stream, _records(stream))


def _records(stream: Stream) -> Iterator[tuple[int, Record]]:
    for line, value in _Values(stream):
        try:
            yield from ((line, record) for record in unwrap(stream, line, value))
        except (TypeError, KeyError, AttributeError, IndexError) as error:
            raise stream.error(line, f"a record lacks what its tool always writes ({error!r})") from None


class _Values:
    """Each value in the file and its line. An array of records gives those, so that memory stays level."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._pieces = stream, stream.pieces()
        self._text, self._at, self._line = "", 0, 1

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        while mark := self._peek():
            if (
                mark != "[" or self._peek(after=1) == '"'
            ):  # `["text", {...}]` is one record, as in spaCy's docs
                yield self._value()
                continue
            line = self._line
            self._at += 1
            while (mark := self._peek()) not in ("]", ""):
                yield self._value()
                if (mark := self._peek()) not in (",", "]", ""):
                    raise self._stream.error(self._line, "a comma is missing between two records")
                self._at += mark == ","
            if not mark:
                raise self._stream.error(line, "the JSON array that begins here never ends")
            self._at += 1

    def _peek(self, after: int = 0) -> str:
        """The next character that is not whitespace, or the one after it; `""` at the end."""
        while True:
            end = _SPACE.match(self._text, self._at + after).end()  # type: ignore[union-attr]
            if not after:
                self._move(end)
            if end < len(self._text) or not self._grow(1):
                return self._text[end : end + 1] if end < len(self._text) else ""

    def _value(self) -> tuple[int, Any]:
        line = self._line
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                size, place = len(self._text) - self._at, error.pos - self._at
                cut_short = size - place < len(r"\ud800\udc00") or error.msg.startswith("Unterminated")
                if cut_short and size > MAX_RECORD:
                    raise self._stream.error(
                        line, f"a record has {MAX_RECORD:,} characters at most"
                    ) from None
                if cut_short and self._grow(1 if self._stream.slow else size):
                    continue
                cause = f"{error.msg.removesuffix(' at')} at its character {place + 1}"
            except (ValueError, RecursionError) as error:
                cause = str(error)
            else:
                self._move(end)
                return line, value
            raise self._stream.error(line, f"each record must be one whole JSON object ({cause})")

    def _move(self, end: int) -> None:
        self._line += self._text.count("\n", self._at, end)
        self._at = end

    def _grow(self, size: int) -> bool:
        """Read at least `size` more characters, or all that are left; false if there are none."""
        pieces = []
        while size > 0 and (piece := next(self._pieces, None)) is not None:
            pieces.append(piece[:-1] + "\n" if piece.endswith("\r") else piece)
            size -= len(piece)
        if pieces:
            self._text, self._at = self._text[self._at :] + "".join(pieces), 0
        return bool(pieces)
