"""Morpheus (Yildiz and Tantuğ 2019): an edit for each character, learnt beside a decoder of tags."""

from functools import lru_cache

import numpy as np
import spacy
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from spacy_subword.layers.baselines.tag_decoder import TagDecoder
from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Head, HeadModel, Hidden, Labels, as_head_model
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.encoders.characters import CharacterEmbedding
from spacy_subword.layers.nn.layout import Layout
from spacy_subword.layers.nn.losses import IMPOSSIBLE
from spacy_subword.layers.nn.lstm import LSTMStack
from spacy_subword.layers.nn.part import array, numbered
from spacy_subword.text.character_edits import (
    KEEP,
    Action,
    CharacterEdit,
    apply_character_edits,
    character_edits,
)
from spacy_subword.text.morphology import Level
from spacy_subword.text.scripts import lower, needs_own_script
from spacy_subword.text.words import plain, spelt_like, straighten

_WORDS_A_PASS = 256
_NO_TARGET = -1


class Morpheus(Head):
    def __init__(
        self, characters: CharacterEmbedding, lstm: LSTMStack, tags: TagDecoder, lexicon: bool
    ) -> None:
        super().__init__()
        self.characters, self.lstm, self.tags, self.uses_lexicon = characters, lstm, tags, lexicon
        self.context = Hidden(lstm.hidden_width)

    def fit(self, corpus: FitData) -> None:
        seen = set(zip(corpus.tokens.forms, corpus.gold["lemma"], strict=True))
        pairs = sorted((plain(form), plain(lemma)) for form, lemma in seen if lemma)
        self.extend("edits", [KEEP, *(edit for pair in pairs for edit in _edits(*pair))])
        #: The lemma of each form that has only one, and "" for the others.
        lexicon = self.data.setdefault("lexicon", {})
        for form, lemma in pairs if self.uses_lexicon else ():
            lexicon[form] = lemma if lexicon.get(form, lemma) == lemma else ""

    def build(self) -> None:
        self._edits: list[CharacterEdit] = [(text, action) for text, action in self.data["edits"]]
        self._ids = numbered(self._edits)
        self._alphabet = frozenset(map(chr, self.characters.data["alphabet"]))
        self._deletes = np.array([action == Action.DELETE for _, action in self._edits])
        self.end = nn.Parameter(torch.randn(self.characters.width))
        self.lstm.resize(self.characters.width + self.context.width)
        self.output = nn.Linear(self.lstm.width, len(self._edits))

    @property
    def labels(self) -> list[str]:
        return [f"+{text}|{Action(action).name.lower()}" for text, action in self.data.get("edits", [])]

    def lacks_labels(self, tokens: Tokens, gold: Gold) -> bool:
        pairs = {(plain(a), plain(b)) for a, b in zip(tokens.forms, gold["lemma"], strict=True) if b}
        return any(set(_edits(a, b)).difference(self._ids) and needs_own_script(a) for a, b in pairs)

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        loss, lemmas = self.tags.loss(vectors, gold), gold["lemma"]
        pairs = {
            i: (plain(form), plain(lemma))
            for i, (form, lemma) in enumerate(zip(tokens.forms, lemmas, strict=True))
            if lemma
        }
        if not pairs:
            return loss
        forms = [form for form, _ in pairs.values()]
        ids = [[self._ids.get(edit, _NO_TARGET) for edit in _edits(*pair)] for pair in pairs.values()]
        scores = self._score(vectors.index_select(0, self.tensor(list(pairs))), forms)
        targets = [n for own in ids for n in own]
        return loss + cross_entropy(scores, self.tensor(targets), ignore_index=_NO_TARGET, reduction="sum")

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        forms = [plain(text) for text in tokens.forms]
        lemmas = [self.data["lexicon"].get(form, "") for form in forms]
        sure = np.ones(len(forms))
        open_rows = [i for i, lemma in enumerate(lemmas) if not lemma]
        for at in range(0, len(open_rows), _WORDS_A_PASS):
            rows = open_rows[at : at + _WORDS_A_PASS]
            found, sure[rows] = self._choose(vectors[self.tensor(rows)], [forms[i] for i in rows], confidence)
            for i, lemma in zip(rows, found, strict=True):
                lemmas[i] = lemma
        names = list(map(spelt_like, tokens.forms, forms, lemmas, strict=True))
        return {"lemma": Labels(names, np.arange(len(names)), sure if confidence else None)}

    def _choose(self, vectors: Tensor, forms: list[str], confidence: bool) -> tuple[list[str], np.ndarray]:
        """The lemmas and, if asked for, the probability of their edits. No unseen character is deleted."""
        scores = array(self._score(vectors, forms))
        unseen = np.array([char not in self._alphabet for char in straighten(lower(_spell_out(forms)))])
        scores[np.ix_(unseen, self._deletes)] = IMPOSSIBLE
        edits = [self._edits[n] for n in scores.argmax(axis=1).tolist()]
        edges = np.cumsum([0, *(len(form) + 1 for form in forms)]).tolist()
        lemmas = [
            apply_character_edits(form, edits[start:end]) or form
            for form, start, end in zip(forms, edges, edges[1:], strict=False)
        ]
        if not confidence:
            return lemmas, np.ones(len(forms))
        probs = array(torch.from_numpy(scores).softmax(dim=1).amax(dim=1))
        return lemmas, np.multiply.reduceat(probs, edges[:-1])

    def _score(self, vectors: Tensor, forms: list[str]) -> Tensor:
        """[characters and ends, edits]"""
        lengths = np.fromiter(map(len, forms), np.int64, len(forms)) + 1
        characters = self.characters(straighten(_spell_out(forms)))
        characters = characters.index_put((self.tensor(lengths.cumsum() - 1),), self.end)
        context = self.context(vectors).index_select(0, self.tensor(np.arange(len(forms)).repeat(lengths)))
        states = self.lstm(torch.cat([characters, context], dim=1), Layout(lengths), drop_scale=0.3)
        return self.output(self.dropout(states, 0.5)).float()


_edits = lru_cache(maxsize=1 << 16)(character_edits)


def _spell_out(forms: list[str]) -> str:
    """The words, each followed by a place for its end."""
    return " ".join(forms) + " "


@spacy.registry.architectures("spacy_subword.Morpheus.v1")
def build_morpheus(
    tok2vec: Tok2Vec,
    embedding_width: int = 32,
    hidden_width: int = 64,
    depth: int = 2,
    level: Level = "all",
    lexicon: bool = True,
    sentences: bool = False,
) -> HeadModel:
    """With `lexicon`, a form that had a single lemma in training gets that lemma."""
    lstm, tags = LSTMStack(hidden_width, depth), TagDecoder(level, hidden_width)
    return as_head_model(
        Morpheus(CharacterEmbedding(embedding_width), lstm, tags, lexicon), tok2vec, sentences
    )
