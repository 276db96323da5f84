"""The edit-script lemmatizer, with the training lexicon as a feature."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import spacy
import torch
from torch import Tensor, nn

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Head, HeadModel, Hidden, Labels, as_head_model
from spacy_subword.layers.bridge.tok2vec import Tok2Vec
from spacy_subword.layers.heads.lemmatizer.cuts import Cuts
from spacy_subword.layers.heads.lemmatizer.edits import Edits, fitting
from spacy_subword.layers.heads.lemmatizer.entries import Entries, Records, speller
from spacy_subword.layers.heads.lemmatizer.evidence import N_FEATURES, Evidence, find_evidence
from spacy_subword.layers.heads.lemmatizer.lexicon import Lexicon, is_capitalized, key
from spacy_subword.layers.nn.linear import Linear, linear
from spacy_subword.layers.nn.losses import IMPOSSIBLE, divergence, log_likelihood, padded
from spacy_subword.layers.nn.part import array, best_columns, numbered
from spacy_subword.memo import Memo
from spacy_subword.text.morphology import morphology_label
from spacy_subword.text.scripts import (
    IDENTITY,
    Casing,
    Edit,
    casings,
    from_regular_case,
    has_dotless_i,
    lower,
    make_script,
    needs_own_script,
    shortest_edit,
)

#: How many pairs of form and lemma keep their `_Target`.
_MOST_TARGETS = 200_000
_TOKENS_A_PASS = 1024
#: Lemmas are told apart by at most this many parts of speech; class 0 is for all others.
_N_CLASSES = 24
#: How often training hides all that the lexicon knows of a form, to learn what to do with new ones.
_HIDE_FORM = 0.3
#: What being on the user's list of valid lemmas adds to a candidate's log-odds.
_VALID_BONUS = 4.0
#: For each count of `Evidence.casings`, the starting weight of each casing. A corpus of few forms is too
#: small to teach that a lemma keeps the case that it had in training. Larger ones start from zero.
_CASING_PRIOR = [[3.0, 0, 0, 0], [0, 1.5, 1.5, 0], [1.5, 0, 0, 0], [0, 0.75, 0.75, 0]]
_FEW_FORMS = 2000
#: The weight, in `drift`, of the gates that are not probabilities.
_GATES_DRIFT = 0.05


class ScriptLemmatizer(Head):
    def __init__(self, hidden_width: int, lexicon: bool, smoothing: float, check_cuts: bool) -> None:
        super().__init__()
        self.hidden, self.uses_lexicon, self.smoothing = Hidden(hidden_width), lexicon, smoothing
        self.checks_cuts = check_cuts and lexicon

    def fit(self, corpus: FitData) -> None:
        gold = corpus.gold
        rows = Counter(zip(corpus.tokens.forms, gold["lemma"], gold["upos"], gold["xpos"], strict=True))
        if len(self.data.get("edits", ())) < 2 and has_dotless_i(form for form, lemma, *_ in rows if lemma):
            self.data["dotless"] = True
        spell = speller("dotless" in self.data)
        seen = sorted(
            (spell(form), spell(lemma), morphology_label(upos or "", "", xpos or "", "upos"), count)
            for (form, lemma, upos, xpos), count in rows.items()
            if lemma
        )
        found = {make_script(form, lemma)[0] for form, lemma, _, _ in seen}
        self.extend(
            "edits", [IDENTITY, *sorted(found.union(_parse_edit(spell(name)) for name in corpus.labels))]
        )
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
        for name in ("pairs", "lemmas"):  # in the corpus's order, they would spell out its sentences
            self.data[name] = dict(sorted(self.data[name].items()))
        self.edits = Edits(Edit(*edit) for edit in self.data["edits"])
        self.needs = nn.Buffer(torch.from_numpy(self.edits.needs), persistent=False)
        self._build_lexicon()
        self.edit = Linear(self.hidden.width, len(self.edits))
        self.gate = Linear(self.hidden.width, len(Casing) + N_FEATURES + _N_CLASSES)
        is_tiny = len(self.data["pairs"]) < _FEW_FORMS
        self.casing_evidence = nn.Parameter(torch.tensor(_CASING_PRIOR) * is_tiny)

    def add_valid_lemmas(self, lemmas: Iterable[str]) -> None:
        self.extend("valid", sorted(map(self.entries.spell, lemmas)))
        self._build_lexicon()

    def _build_lexicon(self) -> None:
        lexicon = Lexicon(self.edits, self.data["pairs"], self.data["lemmas"])
        lexicon.add_valid(self.data.get("valid", ()))
        self.entries = Entries(lexicon, self.data["alphabet"], "dotless" in self.data)
        self._targets = Memo(partial(_target, self.entries), _MOST_TARGETS)
        self.cuts = Cuts(lexicon) if self.checks_cuts else None

    @property
    def labels(self) -> list[str]:
        names = ["-{}+{}|-{}+{}".format(*edit) for edit in self.data.get("edits", [])]
        return list(map(from_regular_case, names)) if "dotless" in self.data else names

    @property
    def label_data(self) -> list[str]:
        return self.labels

    def check_label(self, label: str) -> None:
        _parse_edit(label)

    def lacks_labels(self, tokens: Tokens, gold: Gold) -> bool:
        pairs = set(zip(tokens.forms, gold["lemma"], strict=True))
        return any(b and not self._targets[a, b].edits and needs_own_script(a) for a, b in pairs)

    def loss(self, vectors: Tensor, tokens: Tokens, gold: Gold) -> Tensor:
        targets = map(self._targets.__getitem__, zip(tokens.forms, gold["lemma"], strict=True))
        edits, cases, own = zip(*targets, strict=True)
        words, right_edits = self.entries.of(tokens), padded(edits)
        right_edits[(self.edits.needs[right_edits] > words.limits[:, None]).any(axis=2)] = -1
        hide = torch.rand(len(tokens)).numpy() < _HIDE_FORM
        evidence = find_evidence(self.entries.lexicon, words, np.array(own), hide)
        hidden, right = self.hidden(vectors), self.tensor(right_edits)
        gates = self.gate(hidden).float()
        unfit = ~fitting(self.needs, self.tensor(words.limits, np.int32))
        unaided = torch.add(self.edit(hidden).float(), unfit, alpha=IMPOSSIBLE)
        loss = log_likelihood(unaided, right, self.smoothing)
        if self.uses_lexicon:  # the lexicon explains most training words, so the network is also tried alone
            loss = (loss + log_likelihood(self._add_bonus(unaided.clone(), gates, evidence), right)) / 2
        chosen = (right_edits[evidence.tokens] == evidence.edits[:, None]).any(axis=1)
        return loss + log_likelihood(self._score_casings(gates, evidence, chosen), self.tensor(padded(cases)))

    def drift(self, vectors: Tensor, tokens: Tokens, old: Self, old_vectors: Tensor) -> Tensor:
        hidden, n = self.hidden(vectors), len(Casing)
        with torch.no_grad():
            old_hidden = old.hidden(old_vectors)
            old_edits, old_gates = old.edit(old_hidden), old.gate(old_hidden).float()
        gates = self.gate(hidden).float()
        others = _GATES_DRIFT * (gates[:, n:] - old_gates[:, n:]).square().mean(dim=1).sum()
        return divergence(self.edit(hidden), old_edits) + divergence(gates[:, :n], old_gates[:, :n]) + others

    def decode(self, vectors: Tensor, tokens: Tokens, confidence: bool) -> dict[str, Labels]:
        words = self.entries.of(tokens)
        scripts, sure = words.settled.astype(np.int64), np.ones(len(tokens))
        undecided = np.arange(len(tokens)) if confidence else (scripts < 0).nonzero()[0]
        n_rows = self.a_pass(_TOKENS_A_PASS)
        for at in range(0, len(undecided), n_rows):
            rows = undecided[at : at + n_rows]
            chosen, *scores = self._choose(vectors, tokens, words, rows)
            scripts[rows] = np.where(scripts[rows] < 0, chosen, scripts[rows])
            if confidence:
                sure[rows] = self._confidence(tokens.text(tokens.orths[rows]), scripts[rows], *scores)
        names, ids = self.entries.lemmas(tokens, scripts)
        return {"lemma": Labels(names, ids, sure if confidence else None)}

    def _choose(
        self, vectors: Tensor, tokens: Tokens, words: Records, rows: np.ndarray
    ) -> tuple[np.ndarray, Tensor, Tensor]:
        """For these rows: each one's script, and the scores of the edits and of the casings."""
        words = words.take(rows)
        evidence = find_evidence(self.entries.lexicon, words)
        hidden = self.hidden(vectors.index_select(0, self.tensor(rows)))
        gates = self.gate(hidden).float()
        scores = self._add_bonus(self.edit(hidden).float(), gates, evidence)
        edits = best_columns(scores)
        # The best edit is nearly always sound, so the other edits are checked only where it is not.
        unsound, penalties = (self.edits.needs[edits] > words.limits).any(axis=1), {}
        if self.cuts is not None:
            doubtful = self.cuts.cutting[edits]
            as_in_training = (edits[evidence.tokens] == evidence.edits) & (evidence.features[:, 0] > 0)
            doubtful[evidence.tokens[as_in_training]] = False
            places = doubtful.nonzero()[0].tolist()
            for at, text in zip(places, tokens.text(tokens.orths[rows[doubtful]]), strict=True):
                if not self.cuts.are_seen(form := key(self.entries.spell(text)), int(edits[at])):
                    penalties[at], unsound[at] = self.cuts.penalties(form), True
        if len(again := unsound.nonzero()[0]):
            changes = ~fitting(self.edits.needs, words.limits[again]) * np.float32(IMPOSSIBLE)
            changes[again.searchsorted(list(penalties))] -= np.reshape(
                [*penalties.values()], (-1, len(self.edits))
            )
            scores.index_add_(0, where := self.tensor(again), self.tensor(changes, np.float32))
            edits[again] = best_columns(scores.index_select(0, where))
        casing_scores = self._score_casings(gates, evidence, edits[evidence.tokens] == evidence.edits)
        return len(Casing) * edits + best_columns(casing_scores), scores, casing_scores

    def _confidence(
        self, texts: list[str], scripts: np.ndarray, edit_scores: Tensor, casing_scores: Tensor
    ) -> np.ndarray:
        """The probability of each lemma, by whichever script."""
        choices = list(zip(texts, scripts.tolist(), strict=True))
        same = {choice: self._targets[choice[0], self.entries.lemma(*choice)] for choice in set(choices)}
        sure = np.ones(len(choices))
        edits, cases, _ = zip(*map(same.__getitem__, choices), strict=True)
        for scores, columns in ((edit_scores, edits), (casing_scores, cases)):
            right, probs = padded(columns), array(scores.softmax(dim=1))
            sure *= (np.take_along_axis(probs, right, axis=1) * (right >= 0)).sum(axis=1)
        return sure.clip(max=1)

    def _add_bonus(self, scores: Tensor, gates: Tensor, evidence: Evidence) -> Tensor:
        """In place. The gates are for the casings, then the evidence's features, then the lemmas' classes."""
        cells = np.empty((len(evidence.tokens), N_FEATURES + 1), np.int64)
        cells[:, :-1], cells[:, -1] = range(N_FEATURES), N_FEATURES + evidence.classes
        cells += (evidence.tokens * gates.shape[1] + len(Casing))[:, None]
        weights = gates.view(-1).index_select(0, self.tensor(cells.ravel())).view(cells.shape)
        bonus = (weights * self.tensor(evidence.features, np.float32)).sum(dim=1)
        if evidence.valid.any():
            bonus = bonus + _VALID_BONUS * self.tensor(evidence.valid, np.float32)
        scores.view(-1).index_add_(0, self.tensor(evidence.tokens * len(self.edits) + evidence.edits), bonus)
        return scores

    def _score_casings(self, gates: Tensor, evidence: Evidence, chosen: np.ndarray) -> Tensor:
        counts = np.zeros((len(gates), 4), dtype=np.float32)
        counts[evidence.tokens[chosen]] = evidence.casings[chosen]
        seen = self.tensor(np.log1p(counts), np.float32)
        return gates[:, : len(Casing)] + linear(seen, self.casing_evidence.T, None)


class _Target(NamedTuple):
    #: Those that give the lemma.
    edits: list[int]
    casings: list[int]
    #: The lemma's number in the lexicon, and whether it has a capital.
    own: tuple[int, bool]


def _target(entries: Entries, pair: tuple[str, str | None]) -> _Target:
    form, lemma = pair
    if not lemma:
        return _Target([], [], (-1, False))
    form, lemma, lexicon = entries.spell(form), entries.spell(lemma), entries.lexicon
    return _Target(
        *_right_scripts(lexicon.edits, form, lemma), (lexicon.number(key(lemma)), is_capitalized(lemma))
    )


def _parse_edit(label: str) -> Edit:
    if not (match := re.fullmatch(r"-(\d{1,4})\+(.*?)\|-(\d{1,4})\+(.*)", label, re.DOTALL)):
        raise InputError(f"{label!r} is not a lemmatizer's label, such as -0+|-3+y for `cities` to `city`")
    return Edit(int(match[1]), match[2], int(match[3]), match[4])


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
    check_cuts: bool = False,
) -> HeadModel:
    return as_head_model(ScriptLemmatizer(hidden_width, lexicon, smoothing, check_cuts), tok2vec, sentences)


@spacy.registry.architectures("spacy_subword.ScriptLemmatizer.v2")
def build_script_lemmatizer_v2(
    tok2vec: Tok2Vec,
    hidden_width: int = 128,
    lexicon: bool = True,
    smoothing: float = 0.03,
    sentences: bool = False,
    check_cuts: bool = True,
) -> HeadModel:
    return build_script_lemmatizer(tok2vec, hidden_width, lexicon, smoothing, sentences, check_cuts)
