"""Tagged Docs as text, with CoNLL-U made straight from their arrays."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import add
from struct import pack, unpack

import numpy
from spacy.attrs import IDS
from spacy.strings import StringStore
from spacy.tokens import Doc

from spacy_subword.corpus.docs import BEGIN, INSIDE, OUTSIDE, from_doc
from spacy_subword.corpus.labels import sort_features
from spacy_subword.corpus.reshape import Word
from spacy_subword.corpus.write import WRITERS, conllu_block, range_row, word_row

_ATTRIBUTES = [
    IDS[name]
    for name in ("ORTH", "SPACY", "LEMMA", "POS", "TAG", "MORPH", "ENT_IOB", "ENT_TYPE", "SENT_START")
]
_SPACY, _IOB, _START = 1, 6, 8
_CACHE_SIZE = 200_000

#: Where a multiword token ends, its form, and its words if they are not tokens of the Doc.
_Token = tuple[int, str, Sequence[Word]]


def render_sentences(doc: Doc, number: int, to: str) -> str:
    """The Doc's sentences in any format. They are named `number-1`, `number-2` and so on."""
    sentences = from_doc(doc)
    if sentences and sentences[-1].spaces:
        sentences[-1].spaces[-1] = True
    text = "".join(WRITERS[to](sentence, f"{number}-{i}") for i, sentence in enumerate(sentences, 1))
    return f"# newpar\n{text}" if text and to == "conllu" else text


class _Rows(dict[bytes, str]):
    """A row of CoNLL-U for the bytes of a token's attributes."""

    def __init__(self, strings: StringStore) -> None:
        self._strings = strings

    def __missing__(self, key: bytes) -> str:
        strings = self._strings
        orth, space, lemma, upos, xpos, feats, iob, label = unpack("8Q", key)
        word = (strings[orth], strings[lemma], strings[upos], strings[xpos], sort_features(strings[feats]))
        row = self[key] = word_row(word, _entity_tag(iob, strings[label]), bool(space))
        return row


class _Pieces(dict[bytes, str]):
    """A token's text and the space after it."""

    def __init__(self, strings: StringStore) -> None:
        self._strings = strings

    def __missing__(self, key: bytes) -> str:
        orth, space = unpack("2Q", key)
        piece = self[key] = self._strings[orth] + " " * space
        return piece


class ConlluRenderer:
    """Gives what `render_sentences` does, several times as fast: text repeats, so most rows are cached."""

    def __init__(self, strings: StringStore) -> None:
        self._strings = strings
        self._rows, self._pieces = _Rows(strings), _Pieces(strings)
        self._ids: list[str] = []

    def __call__(self, docs: Sequence[Doc], first: int) -> str:
        """The Docs as paragraphs, numbered from `first`."""
        if len(self._rows) > _CACHE_SIZE:
            self._rows.clear()
            self._pieces.clear()
        lengths = list(map(len, docs))
        if not any(lengths):
            return ""
        self._ids += map(str, range(len(self._ids) + 1, max(lengths) + 1))
        edges = numpy.cumsum([0, *lengths])
        table = numpy.concatenate([doc.to_array(_ATTRIBUTES) for doc in docs if len(doc)])
        table[edges[:-1][edges[:-1] < len(table)], _START] = 1
        table[edges[1:] - 1, _SPACY] = 1
        starting = table[:, _START] == 1
        table[starting & (table[:, _IOB] == INSIDE), _IOB] = BEGIN
        rows = list(map(self._rows.__getitem__, _keys(table[:, :_START])))
        pieces = list(map(self._pieces.__getitem__, _keys(table[:, : _SPACY + 1])))
        starts = [*numpy.flatnonzero(starting).tolist(), len(table)]
        firsts = numpy.searchsorted(starts, edges).tolist()
        blank = set(filter(str.isspace, set(pieces)))

        parts = []
        for n, (doc, (a, b)) in enumerate(zip(docs, pairwise(firsts), strict=True)):
            own = starts[a : b + 1]
            tokens = _multiword_tokens(doc, own, pieces) if doc.user_data else {}
            if a == b or tokens is None or (blank and not blank.isdisjoint(pieces[own[0] : own[-1]])):
                parts.append(render_sentences(doc, first + n, "conllu"))
                continue
            parts.append("# newpar\n")
            for i, (start, end) in enumerate(pairwise(own), 1):
                lines: Iterable[str] = map(add, self._ids, rows[start:end], strict=False)
                if tokens and not tokens.keys().isdisjoint(range(start, end)):
                    lines = self._expanded(table, rows, tokens, start, end)
                parts.append(conllu_block(f"{first + n}-{i}", "".join(pieces[start:end]).rstrip(), lines))
        return "".join(parts)

    def _expanded(
        self, table: numpy.ndarray, rows: list[str], tokens: dict[int, _Token], start: int, end: int
    ) -> Iterator[str]:
        """The numbered rows of a sentence that has multiword tokens."""
        count, at = 0, start
        while at < end:
            if at not in tokens:
                count += 1
                yield f"{count}{rows[at]}"
                at += 1
                continue
            stop, form, parts = tokens[at]
            values = table[at:stop, :_START].tolist()
            if parts:
                iob, label = values[0][_IOB], self._strings[values[0][_IOB + 1]]
                tags = [_entity_tag(iob, label)] + [_entity_tag(INSIDE if label else iob, label)] * len(parts)
                own = [word_row(part, tag, True) for part, tag in zip(parts, tags, strict=False)]
            else:
                own = [self._rows[pack("8Q", orth, 1, *labels)] for orth, _, *labels in values]
            yield range_row(count, count + len(own), form, bool(values[-1][_SPACY]))
            yield from (f"{count + i}{row}" for i, row in enumerate(own, 1))
            count, at = count + len(own), stop


def _multiword_tokens(doc: Doc, starts: list[int], pieces: list[str]) -> dict[int, _Token] | None:
    """The Doc's multiword tokens by their place in the batch; `None` if any is not of the usual kind."""
    at = starts[0]
    tokens: dict[int, _Token] = {
        at + i: (at + i + 1, pieces[at + i].rstrip(), p) for i, p in doc._.contractions
    }
    for start, end, form in doc._.multiwords:
        start, end = at + start, at + end
        if (
            "".join(pieces[start:end]).rstrip() != form
            or starts[bisect_right(starts, start)] < end
            or not tokens.keys().isdisjoint(range(start, end))
        ):
            return None
        tokens[start] = (end, form, ())
    return tokens


def _keys(table: numpy.ndarray) -> list[bytes]:
    """Each row as one value that hashes quickly."""
    return numpy.ascontiguousarray(table).view(f"V{8 * table.shape[1]}").ravel().tolist()


def _entity_tag(iob: int, label: str) -> str | None:
    return {OUTSIDE: "O", BEGIN: f"B-{label}", INSIDE: f"I-{label}"}.get(iob)
