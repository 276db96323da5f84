"""The reader of raw text."""

import re
from collections.abc import Iterable, Iterator

from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.sentence import Passage

#: A longer paragraph is cut, at the end of a sentence if it has one, so that memory stays level.
MAX_PARAGRAPH = 20_000
#: A longer run of characters with no space or full stop is cut too.
MAX_WORD = 500_000

#: Each matches up to the last place of its kind, from the best place to cut to the worst.
_PLACES = [
    re.compile(f".*{place}", re.DOTALL)
    for place in (r"""[.!?…।؟።]["'”’»)]?[ \r]*\n""", r"[\r\n]", r"(\w{4}[.!?…।؟።]\s|[。！？])", r"\s")
]
_SPACE = re.compile(r"\s")


def paragraphs(stream: Stream) -> Iterator[Passage]:
    """The text between blank lines or, with `--format lines` or `sentences`, each line."""
    whole_lines = stream.options.format == "sentences"
    pieces = (line for _, line in stream) if whole_lines else stream.pieces()
    at = 0
    for text in pieces if whole_lines else split_paragraphs(pieces, stream.options.format == "lines"):
        if whole_lines or text.strip():  # an empty line keeps its number, so that parallel texts stay aligned
            yield Passage(text, at)
        at += len(text)


def split_paragraphs(pieces: Iterable[str], each_line: bool = False) -> Iterator[str]:
    """Join lines into paragraphs of a bounded length. No character is lost."""
    text = ""
    for piece in pieces:
        text += piece
        ended = piece.isspace() or (each_line and piece[-1:] in "\r\n")
        if len(text) > MAX_PARAGRAPH:
            at = 0
            while len(text) - at > MAX_PARAGRAPH and (end := _cut(text, at)):
                yield text[at:end]
                at = end
            text = text[at:]
        if ended:
            yield text
            text = ""
    yield text


def _cut(text: str, start: int) -> int | None:
    """Where the part from `start` should end; `None` if more text is needed to tell."""
    for place in _PLACES:
        if match := place.match(text, start + MAX_PARAGRAPH // 2, start + MAX_PARAGRAPH):
            return match.end()
    if space := _SPACE.search(text, start + MAX_PARAGRAPH, start + MAX_WORD):
        return space.end()
    return start + MAX_WORD if len(text) > start + MAX_WORD else None
