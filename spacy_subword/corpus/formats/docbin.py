"""spaCy's binary format, the only one whose reader and writer import spaCy."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_subword.corpus.docs import from_doc, to_doc
from spacy_subword.corpus.formats.stream import open_bytes
from spacy_subword.corpus.options import Report
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError

#: Several sentences a Doc let a pipeline learn where sentences start.
SENTENCES_PER_DOC = 10


def read_docbin(path: Path, report: Report | None = None) -> Iterator[Sentence]:
    groups: set[str] = set()
    try:
        with open_bytes(path) as file:
            docs = DocBin().from_bytes(file.read()).get_docs(Vocab())
        for doc in docs:
            groups.update(doc.spans)
            for sentence in from_doc(doc):
                if sentence.xpos and set(sentence.xpos) == {"-"}:  # what `spacy convert` puts for no tag
                    sentence.xpos = None
                yield sentence
    except Exception as error:  # a damaged file fails in zlib, msgpack, NumPy or spaCy, each in its own way
        raise InputError(f"{path} is not a whole .spacy file: {error}") from error
    if groups and report:
        report(f"{path}: left out the span groups {', '.join(sorted(groups))}; entities come from doc.ents")


def to_docbin(sentences: Iterable[Sentence]) -> bytes:
    vocab, docs = Vocab(), DocBin(store_user_data=True)
    for _, run in groupby(sentences, lambda sentence: sentence.spaces is None):
        while group := list(islice(run, SENTENCES_PER_DOC)):
            docs.add(to_doc(vocab, group))
    return docs.to_bytes()
