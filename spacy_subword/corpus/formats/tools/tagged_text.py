"""Text with a tag on each word, as in the Brown corpus: `The/DT cook/NN`, a sentence a line."""

import re
from collections.abc import Iterator, Sequence

from spacy_subword.corpus.formats.build import Builder
from spacy_subword.corpus.formats.roles import kind
from spacy_subword.corpus.formats.stream import Stream
from spacy_subword.corpus.sentence import Sentence

_MARKS = "/_|"
#: The share of tokens that have a tag, in a file of this kind.
_TAGGED_SHARE = 0.9
_NOT_A_TAG = re.compile(r"[0-9]+|.{16,}")


def tag_mark(lines: Sequence[str]) -> str | None:
    """The character between words and tags, if the lines have one. Tags repeat more than words do."""
    tokens = [token for line in lines for token in line[:10_000].split()]
    for mark in (
        _MARKS if len(tokens) > len(lines) and not any("\t" in line.strip() for line in lines) else ()
    ):
        pairs = [(word, tag) for word, _, tag in (token.rpartition(mark) for token in tokens) if word and tag]
        tags = [tag for _, tag in pairs if not _NOT_A_TAG.fullmatch(tag)]
        if len(tags) >= _TAGGED_SHARE * len(tokens) and len(set(tags)) <= len({word for word, _ in pairs}):
            return mark
    return None


def read_tagged(stream: Stream) -> Iterator[Sentence]:
    head = [line for line in stream.head[:2000] if line.strip()]
    mark = tag_mark(head) or "/"
    sample = [token.rpartition(mark)[2] for line in head for token in line.split()]
    role = found if (found := kind(sample)) in ("upos", "ner") else "xpos"
    stream.say(f"each word is followed by {mark} and its {role} tag")
    build = Builder(stream, {role: sample})
    for number, line in stream:
        if parts := [token.rpartition(mark) for token in line.split()]:
            if bad := next((own for own in parts if not own[0] or not own[2]), None):
                raise stream.error(number, f"{''.join(bad)[:40]!r} is not a word, {mark} and a tag")
            words = [word.replace("\\/", "/") for word, _, _ in parts]  # as the Penn Treebank writes 1/2
            yield build([number] * len(words), {"word": words, role: [tag for _, _, tag in parts]})
