"""The edit-script lemmatizer, with the training lexicon as a feature."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import spacy
import torch
from torch import Tensor, nn

from spacy_subword.layers.edits import Edits
from spacy_subword.layers.evidence import N_FEATURES, Evidence, find_evidence
from spacy_subword.layers.gold import Corpus, Gold
from spacy_subword.layers.head import (
    IMPOSSIBLE,
    ROWS_A_PASS,
    Head,
    HeadModel,
    Hidden,
    Labels,
    as_head_model,
    log_likelihood,
)
from spacy_subword.layers.lexicon import Lexicon, is_capitalized, key
from spacy_subword.layers.part import array, numbered
from spacy_subword.layers.tok2vec import Tok2Vec
from spacy_subword.layers.tokens import Tokens
from spacy_subword.text.morphology import morphology_label
from spacy_subword.text.scripts import (
    IDENTITY,
    Casing,
    Edit,
    apply_script,
    casings,
    lower,
    make_script,
    shortest_edit,
)
from spacy_subword.text.words import is_literal, spelt_like

_CACHED_WORDS = 65_536
#: Lemmas are told apart by at most this many parts of speech; class 0 is for all others.
_N_CLASSES = 24
#: How often training hides all that the lexicon knows of a form, to learn what to do with new ones.
_HIDE_FORM = 0.3
#: What being on the user's list of valid lemmas adds to a candidate's log-odds.
_VALID_BONUS = 4.0


class Word(NamedTuple):
    """What is worked out once for each distinct word."""

    form: str  # in NFC
    mask: int
    candidates: bytes
    #: The lemma for each script that has been chosen so far.
    lemmas: dict[int, str]


class ScriptLemmatizer(Head):
    def __init__(self, hidden_width: int, lexicon: bool, smoothing: float) -> None:
        super().__init__()
        self.hidden, self.uses_lexicon, self.smoothing = Hidden(hidden_width), lexicon, smoothing

    def fit(self, corpus: Corpus) -> None:
        gold = corpus.gold
        rows = zip(corpus.tokens.forms, gold["lemma"], gold["upos"], gold["xpos"], strict=True)
        seen = [
            (_nfc(form), _nfc(lemma), morphology_label(upos or "", "", xpos or "", "upos"), count)
            for (form, lemma, upos, xpos), count in Counter(rows).items()
            if lemma
        ]
        self.extend("edits", [IDENTITY, *(make_script(form, lemma)[0] for form, lemma, _, _ in seen)])
        self.extend("alphabet", sorted(set(key("".join(form for form, *_ in seen)))))
        self.extend("classes", ["", *(name for name, _ in Counter(row[2] for row in seen).most_common())])
        edits, classes = Edits(Edit(*edit) for edit in self.data["edits"]), numbered(self.data["classes"])
        pairs, lemmas = self.data.setdefault("pairs", {}), self.data.setdefault("lemmas", {})
        for form, lemma, name, count in sorted(seen, key=lambda row: -row[3]) if self.uses_lexicon else ():
            entry = pairs.setdefault(key(form), {}).setdefault(key(lemma), [0, 0])
            entry[:2] = entry[0] + count, entry[1] + count * is_capitalized(lemma)
            entry[2:] = dict.fromkeys([*entry[2:], *_right_scripts(edits, form, lemma)[0]])
            lemmas.setdefault(key(lemma), classes[name] if classes[name] < _N_CLASSES else 0)

    def build(self) -> None:
        self.edits = Edits(Edit(*edit) for edit in self.data["edits"])
        self._alphabet = frozenset(self.data["alphabet"])
        self._scripts: dict[tuple[str, str], tuple[list[int], list[int]]] = {}
        self._build_lexicon()
        self.edit = nn.Linear(self.hidden.width, len(self.edits))
        self.gate = nn.Linear(self.hidden.width, len(Casing) + N_FEATURES + _N_CLASSES)
        self.casing_evidence = nn.Parameter(torch.zeros(4, len(Casing)))

    def add_valid_lemmas(self, lemmas: Iterable[str]) -> None:
        self.extend("valid", map(_nfc, lemmas))
        self._build_lexicon()

    def _build_lexicon(self) -> None:
        self.lexicon = Lexicon(self.edits, self.data["pairs"], self.data["lemmas"])
        self.lexicon.add_valid(self.data.get("valid", ()))
        self._words: dict[int, Word] = {}
        self._masks: dict[int, np.ndarray] = {}

    @property
    def labels(self) -> list[str]:
        return ["-{}+{}|-{}+{}".format(*edit) for edit in self.data.get("edits", [])]

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        words, index = self._look_up(tokens), tokens.distinct[1]
        right_edits = np.zeros((len(tokens), len(self.edits)), dtype=bool)
        right_casings = np.zeros((len(tokens), len(Casing)), dtype=bool)
        own = np.full((len(tokens), 2), -1)
        cells: tuple[list[int], list[int]] = [], []
        for i, (n, lemma) in enumerate(zip(index.tolist(), gold["lemma"], strict=True)):
            if lemma:
                pair = words[n].form, _nfc(lemma)
                if pair not in self._scripts:
                    self._scripts[pair] = _right_scripts(self.edits, *pair)
                for found, numbers, table in zip(
                    cells, self._scripts[pair], (right_edits, right_casings), strict=True
                ):
                    found += [i * table.shape[1] + number for number in numbers]
                own[i] = self.lexicon.number(key(pair[1])), is_capitalized(pair[1])
        right_edits.flat[cells[0]] = right_casings.flat[cells[1]] = True

        hide = torch.rand(len(tokens)).numpy() < _HIDE_FORM
        evidence = find_evidence(self.lexicon, [word.candidates for word in words], index, own, hide)
        edits, gates, masks = self._score(vectors, words, index, evidence)
        right_edits &= masks == 0
        scores = self._score_casings(gates, evidence, right_edits[evidence.tokens, evidence.edits])
        return log_likelihood(edits, self.tensor(right_edits, bool), self.smoothing) + log_likelihood(
            scores, self.tensor(right_casings, bool)
        )

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        words, index = self._look_up(tokens), tokens.distinct[1]
        passes = [
            self._choose(vectors[at : at + ROWS_A_PASS], words, index[at : at + ROWS_A_PASS], confidence)
            for at in range(0, len(index), ROWS_A_PASS)
        ]
        scripts, sure = (np.concatenate(column) for column in zip(*passes, strict=True))
        n_scripts = len(self.edits) * len(Casing)
        choices, ids = np.unique(index * n_scripts + scripts, return_inverse=True)
        names = []
        for n, script in zip(*(part.tolist() for part in np.divmod(choices, n_scripts)), strict=True):
            form, _, _, lemmas = words[n]
            if (lemma := lemmas.get(script)) is None:
                lemma = apply_script(form, self.edits.all[script >> 2], script & 3)
                if not form.isascii():
                    lemma = spelt_like(tokens.text([tokens.distinct[0][n]])[0], form, lemma)
                lemmas[script] = lemma
            names.append(lemma)
        return {"lemma": Labels(names, ids, sure if confidence else None)}

    def _choose(
        self, vectors: Tensor, words: list[Word], index: np.ndarray, confidence: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each token's script, as `4 * edit + casing`, and if asked for, the probability of its lemma."""
        evidence = find_evidence(self.lexicon, [word.candidates for word in words], index)
        edit_scores, gates, _ = self._score(vectors, words, index, evidence)
        edits = array(edit_scores).argmax(axis=1)
        casing_scores = self._score_casings(gates, evidence, edits[evidence.tokens] == evidence.edits)
        scripts = 4 * edits + array(casing_scores).argmax(axis=1)
        if not confidence:
            return scripts, np.zeros(0)
        sure = []
        probs = zip(array(edit_scores.softmax(dim=1)), array(casing_scores.softmax(dim=1)), strict=True)
        for n, script, (of_edits, of_casings) in zip(index.tolist(), scripts.tolist(), probs, strict=True):
            form = words[n].form
            lemma = apply_script(form, self.edits.all[script >> 2], script & 3)
            same_edits, same_casings = _right_scripts(self.edits, form, lemma)
            sure.append(min(1, of_edits[same_edits].sum() * of_casings[same_casings].sum()))
        return scripts, np.array(sure)

    def _score(
        self, vectors: Tensor, words: list[Word], index: np.ndarray, evidence: Evidence
    ) -> tuple[Tensor, Tensor, np.ndarray]:
        hidden = self.hidden(vectors)
        gates = self.gate(hidden).float()
        rows = self.tensor(evidence.tokens)
        weights = gates[:, len(Casing) : len(Casing) + N_FEATURES].index_select(0, rows)
        cells = evidence.tokens * gates.shape[1] + len(Casing) + N_FEATURES + evidence.classes
        features = self.tensor(evidence.features, np.float32)
        bonus = (weights * features).sum(dim=1) + gates.view(-1).index_select(0, self.tensor(cells))
        if evidence.valid.any():
            bonus = bonus + _VALID_BONUS * self.tensor(evidence.valid, np.float32)
        kinds = numbered({word.mask for word in words})
        masks = np.array([self._masks[kind] for kind in kinds])[
            np.array([kinds[w.mask] for w in words])[index]
        ]
        scores = self.tensor(masks, np.float32) + self.edit(hidden)
        scores.view(-1).index_add_(0, self.tensor(evidence.tokens * len(self.edits) + evidence.edits), bonus)
        return scores, gates, masks

    def _score_casings(self, gates: Tensor, evidence: Evidence, chosen: np.ndarray) -> Tensor:
        counts = np.zeros((len(gates), 4), dtype=np.float32)
        counts[evidence.tokens[chosen]] = evidence.casings[chosen]
        return gates[:, : len(Casing)] + self.tensor(np.log1p(counts), np.float32) @ self.casing_evidence

    def _look_up(self, tokens: Tokens) -> list[Word]:
        if len(self._words) > _CACHED_WORDS:
            self._words = {}
        known, orths = self._words, tokens.distinct[0]
        new = [orth for orth in orths if orth not in known]
        known.update(zip(new, map(self._analyse, tokens.text(new)), strict=True))
        return list(map(known.__getitem__, orths))

    def _analyse(self, text: str) -> Word:
        form = _nfc(text)
        spelling = key(form)
        prefix = suffix = length = min(len(form), self.edits.longest)
        if not self._alphabet.issuperset(spelling):  # characters that training never saw are never cut
            strange = [i for i, char in enumerate(spelling) if char not in self._alphabet]
            prefix, suffix = min(length, strange[0]), min(length, len(form) - 1 - strange[-1])
        mask = (length << 32) + (prefix << 16) + suffix
        if mask not in self._masks:
            fitting = self.edits.fitting(length, prefix, suffix)
            self._masks[mask] = np.where(fitting, 0, IMPOSSIBLE).astype(np.float32)
        if is_literal(form) and spelling not in self.lexicon.pairs:
            return Word(form, mask, b"", _Always(text))
        return Word(form, mask, self.lexicon.candidates(spelling), {})


class _Always(dict[int, str]):
    """The same lemma for every script."""

    def __init__(self, lemma: str) -> None:
        self._lemma = lemma

    def get(self, script: int, default: object = None) -> str:  # type: ignore[override]
        return self._lemma


def _nfc(text: str) -> str:
    return normalize("NFC", text)


def _right_scripts(edits: Edits, form: str, lemma: str) -> tuple[list[int], list[int]]:
    """The edits that give the lemma, and the casings that they do it with."""
    lowered = lower(form), lower(lemma)
    if found := casings(form, shortest_edit(*lowered), lemma):
        return edits.between(*lowered), list(found)
    return edits.between(form, lemma), [Casing.KEEP]


@spacy.registry.architectures("spacy_subword.ScriptLemmatizer.v1")
def build_script_lemmatizer(
    tok2vec: Tok2Vec,
    hidden_width: int = 128,
    lexicon: bool = True,
    smoothing: float = 0.03,
    sentences: bool = False,
) -> HeadModel:
    return as_head_model(ScriptLemmatizer(hidden_width, lexicon, smoothing), tok2vec, sentences)
