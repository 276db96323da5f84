"""What layers learn from: the annotation of a batch, and the corpus as a whole."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, pairwise

import numpy as np
from spacy.attrs import DEP, HEAD
from spacy.tokens import Doc

from spacy_subword.corpus.annotations import ANNOTATIONS, BEGIN
from spacy_subword.corpus.sentence import Column
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.text.entities import to_spans, to_tags


class Gold:
    """The references' annotation, one value for each of `tokens`: `None` where there is none.

    A token that is not exactly one token of the reference has none. Entities are BIOUL tags.
    """

    def __init__(self, tokens: Tokens, references: Sequence[Doc]) -> None:
        self.reference = Tokens(references)
        same = np.array_equal(tokens.orths, self.reference.orths)
        self._partners = None if same else _partners(tokens, self.reference)
        self._columns: dict[str, Column] = {}

    def __getitem__(self, layer: str) -> Column:
        if layer not in self._columns:
            column = read_column(self.reference, layer)
            if self._partners is not None:
                column = [column[i] if i >= 0 else None for i in self._partners]
            self._columns[layer] = column
        return self._columns[layer]

    @cached_property
    def starts(self) -> np.ndarray:
        """As `Tokens.starts`."""
        starts = self.reference.starts
        return starts if self._partners is None else np.append(starts, 0)[self._partners]

    @cached_property
    def heads(self) -> np.ndarray:
        """Each token's head among the tokens: itself for a root, and -1 where it is not known."""
        reference = self.reference
        offsets, relations = reference.read([HEAD, DEP])[reference.kept].T
        places = np.full(reference.edges[-1], -1)
        places[reference.kept] = np.arange(len(reference))
        heads = np.where(relations, places[reference.kept + offsets.view(np.int64)], -1)
        if self._partners is None:
            return heads
        ours = np.full(len(reference) + 1, -1)
        ours[self._partners], ours[-1] = np.arange(len(self._partners)), -1
        return ours[np.append(heads, -1)[self._partners]]


@dataclass
class FitData:
    """The training data, as layers get it once, to fit their vocabularies and labels."""

    tokens: Tokens
    lang: str = "xx"
    #: For heads: the annotation, and the width of the vectors that they will be given.
    annotation: Gold | None = None
    width: int = 0
    #: Whether this adds to what the layers have learnt, as in fine-tuning.
    keep: bool = False
    #: Labels that were given by name, as a head's `label_data` spells them.
    labels: Sequence[str] = ()
    #: The vectors start with a forward and a backward state of this width; 0 if they are of another kind.
    state_width: int = 0

    @property
    def gold(self) -> Gold:
        assert self.annotation is not None
        return self.annotation

    @cached_property
    def words(self) -> Counter[str]:
        """In sorted order, since no table in a model may show the order of the corpus."""
        return Counter(sorted(self.tokens.words))

    @property
    def n_sentences(self) -> int:
        return int((self.tokens.starts == 1).sum())


class FitDocs(list[Doc]):
    """The Docs that thinc passes down when it initializes a model. They bring our layers the whole `data`."""

    def __init__(self, data: FitData) -> None:
        super().__init__(data.tokens.docs)
        self.data = data


def read_column(tokens: Tokens, layer: str) -> Column:
    """The values that the Docs have now. A word that has no features has "" for them."""
    if layer == "entity":
        return _entity_tags(tokens)
    keys = tokens.read([ANNOTATIONS[layer].attribute])[tokens.kept, 0].tolist()
    distinct = list(set(keys) - {0})
    names = dict(zip(distinct, tokens.text(distinct), strict=True))
    if layer == "feats":
        names = {key: "" if name == "_" else name for key, name in names.items()}
    return list(map(names.get, keys))


def _entity_tags(tokens: Tokens) -> Column:
    iob, labels = tokens.entities[tokens.kept].T.tolist()
    pairs = zip(iob, tokens.text(labels), strict=True)
    tags = [f"{'B' if prefix == BEGIN else 'I'}-{label}" if label else "O" for prefix, label in pairs]
    tags = to_tags(to_spans(tags), len(tags), "bioul")
    return [tag if prefix else None for tag, prefix in zip(tags, iob, strict=True)]


def _partners(tokens: Tokens, reference: Tokens) -> list[int]:
    """For each token, the one of the reference that covers the same characters of the same Doc, or -1."""
    places = {stretch: i for i, stretch in enumerate(_stretches(reference))}
    return [places.get(stretch, -1) for stretch in _stretches(tokens)]


def _stretches(tokens: Tokens) -> Iterator[tuple[int, int, int]]:
    sizes = (len("".join(form.split())) for form in tokens.forms)
    for n, length in enumerate(tokens.lengths.tolist()):
        yield from ((n, *span) for span in pairwise(accumulate(islice(sizes, length), initial=0)))
