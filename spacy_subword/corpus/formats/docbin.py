"""spaCy's binary format, the only one whose reader and writer import spaCy."""

import json
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

import numpy
from spacy.attrs import SENT_START
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_subword.corpus.annotations import INSIDE
from spacy_subword.corpus.docs import DocReader, to_doc
from spacy_subword.corpus.formats.offsets import possible_starts
from spacy_subword.corpus.formats.stream import Source, unpacked_limit
from spacy_subword.corpus.multiwords import add_multiwords
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.marks import UNTRUSTED_CUTS

#: Several sentences a Doc let a pipeline learn where sentences start.
SENTENCES_PER_DOC = 10
#: Where files from version 0.1 keep their multiword tokens.
_LISTED_MULTIWORDS: Any = ("._.", "multiwords", None, None)
#: The `Sentence.notes` of each of a Doc's sentences, as JSON.
_NOTES = "sentence_notes"


def read_docbin(source: Source) -> Iterator[Sentence]:
    groups: set[str] = set()
    data = b"".join(source.chunks())
    try:
        _check_size(source, data)
        docs, reader = DocBin().from_bytes(data), DocReader(vocab := Vocab())
        for doc, tokens in zip(docs.get_docs(vocab), docs.tokens, strict=True):
            groups.update(doc.spans)
            add_multiwords(doc, doc.user_data.get(_LISTED_MULTIWORDS, ()))
            saved = tokens[:, docs.attrs.index(SENT_START)] if SENT_START in docs.attrs else None
            sentences = _sentences(doc, saved, reader) if len(doc) else []
            if source.notes:
                _add_notes(source, doc, sentences)
            yield from sentences
    except InputError:
        raise
    except Exception as error:  # a damaged file fails in zlib, msgpack, NumPy or spaCy, each in its own way
        raise InputError(f"{source.name} is not a whole .spacy file: {error}") from error
    if groups:
        source.say(f"left out the span groups {', '.join(sorted(groups))}; entities come from doc.ents")


def _check_size(source: Source, data: bytes) -> None:
    unpacker, room = zlib.decompressobj(), unpacked_limit(len(data))
    while data and (part := unpacker.decompress(data, 2**20)):
        data, room = unpacker.unconsumed_tail, room - len(part)
        if room < 0:
            raise source.too_large()


def _add_notes(source: Source, doc: Doc, sentences: list[Sentence]) -> None:
    if len(notes := json.loads(doc.user_data.get(_NOTES, "[]"))) == len(sentences):
        for sentence, own in zip(sentences, notes, strict=True):
            sentence.notes = dict(own or {})
    source.leave_out("category score", len(doc.cats))
    source.leave_out("knowledge base id", sum(bool(entity.kb_id) for entity in doc.ents))
    others = (key for key in doc.user_data if key not in (_NOTES, UNTRUSTED_CUTS, _LISTED_MULTIWORDS))
    source.leave_out("user data value", sum("subword_" not in str(key) for key in others))


def _sentences(doc: Doc, saved_starts: Any, reader: DocReader) -> list[Sentence]:
    """spaCy derives starts from any trees, even partial ones, so those that the file has come first."""
    starts = (
        doc.to_array("SENT_START") if saved_starts is None or not saved_starts[1:].any() else saved_starts
    )
    starts = numpy.where(doc.to_array("ENT_IOB") == INSIDE, starts * (starts != 1), starts)
    edges = sorted({0, *numpy.flatnonzero(starts == 1).tolist()})
    sentences = reader.split([doc], edges)
    for at, sentence in zip(edges, sentences, strict=True):
        unknown = (numpy.flatnonzero(starts[at + 1 : at + len(sentence.words)] == 0) + 1).tolist()
        never_set = len(unknown) == len(sentence.words) - 1
        sentence.unknown_starts = possible_starts(sentence.words) if never_set else tuple(unknown)
        sentence.guessed_cuts = bool(doc.user_data.get(UNTRUSTED_CUTS))
        if sentence.xpos and set(sentence.xpos) == {"-"}:  # what `spacy convert` puts for no tag
            sentence.xpos = None
    return reader.finish([doc], sentences)[0]


def to_docbin(sentences: Iterable[Sentence]) -> bytes:
    vocab, docs = Vocab(), DocBin(store_user_data=True)
    for _, run in groupby(sentences, lambda s: (s.spaces is None, s.heads is None, s.guessed_cuts)):
        while group := list(islice(run, SENTENCES_PER_DOC)):
            doc = to_doc(vocab, group)
            if group[0].guessed_cuts:
                doc.user_data[UNTRUSTED_CUTS] = True
            if any(notes := [sentence.notes for sentence in group]):
                doc.user_data[_NOTES] = json.dumps(notes, default=str)
            docs.add(doc)
    return docs.to_bytes()
