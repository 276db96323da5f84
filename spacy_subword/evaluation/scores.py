"""Scoring a spaCy pipeline against gold sentences."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from spacy.language import Language

from spacy_subword.corpus.annotations import UPOS, WORD_ANNOTATIONS
from spacy_subword.corpus.reshape import without_whitespace
from spacy_subword.corpus.sentence import Column, Sentence
from spacy_subword.corpus.splits import duplicate_key
from spacy_subword.errors import InputError
from spacy_subword.evaluation.align import align, owners
from spacy_subword.evaluation.calibration import Calibration, calibrate
from spacy_subword.evaluation.flat import NO_HEAD, ROOT, FlatCorpus
from spacy_subword.evaluation.predict import PipelineOutput, predict
from spacy_subword.evaluation.tally import Tally

#: Sentences to a Doc from raw text. The edges of a Doc give sentence boundaries away, so there are few.
RAW_JOIN = 100
TAGS = [annotation.name for annotation in WORD_ANNOTATIONS if annotation.head == UPOS.head]

#: The features that UD's scorer counts.
UNIVERSAL_FEATURES = frozenset(
    {
        "Abbr",
        "Animacy",
        "Aspect",
        "Case",
        "Definite",
        "Degree",
        "Evident",
        "Foreign",
        "Gender",
        "Mood",
        "Number",
    }
    | {"NumType", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex", "Tense", "VerbForm", "Voice"}
)


class Stretch(NamedTuple):
    """A token, sentence or entity, as offsets into the text without its whitespace."""

    start: int
    end: int
    label: str = ""


def evaluate(
    nlp: Language,
    sentences: Iterable[Sentence],
    *,
    join: int | None = None,
    raw: bool = False,
    known_words: Container[str] | None = None,
    confidence: bool = False,
    gold_tags: bool = False,
    training: Container[str] = (),
) -> Evaluation:
    """Run `nlp` on the sentences, and score every layer that they annotate and it predicts.

    It gets their words, or their text if `raw`, with `join` sentences run together in each Doc.
    `known_words` are the forms seen in training; by default those of the first component that has an
    attribute of that name. With `confidence`, components are asked for theirs, and its calibration is scored.
    With `gold_tags`, every component sees the gold UPOS, XPOS and FEATS, which are then not scored.
    `training` holds the `duplicate_key` of each training sentence, to count the leaks.
    """
    if join is None:
        join = RAW_JOIN if raw else 1
    if join < 1:
        raise InputError(f"a Doc needs at least one sentence, not {join}")
    gold = [sentence for sentence in map(without_whitespace, sentences) if sentence.words]
    if not gold:
        raise InputError("there are no sentences to evaluate on")
    if gold_tags and raw:
        raise InputError("gold tags belong to gold words, so they cannot be given with raw text")
    if gold_tags and not any(s.upos or s.xpos or s.feats for s in gold):
        raise InputError("there are no gold tags to give: the corpus has no UPOS, XPOS or FEATS")
    if known_words is None:
        offered = (getattr(pipe, "known_words", None) for _, pipe in nlp.pipeline)
        known_words = next((words for words in offered if words is not None), None)
    scored = gold if raw else [replace(sentence, multiwords=[]) for sentence in gold]
    if gold_tags:
        scored = [replace(sentence, upos=None, xpos=None, feats=None) for sentence in scored]
    return Evaluation(
        FlatCorpus.of(scored),
        predict(nlp, gold, join=join, raw=raw, confidence=confidence, gold_tags=gold_tags),
        known_words,
        tokens=raw and all(s.spaces is not None and not s.guessed_cuts for s in gold),
        sentences=join > 1,
        given=TAGS * gold_tags,
        n_seen=sum(duplicate_key(s) in training for s in gold) if training else 0,
    )


class Evaluation:
    """One pipeline's results on one corpus. `scores` has the headline figures, as fractions of one."""

    def __init__(
        self,
        gold: FlatCorpus,
        prediction: PipelineOutput,
        known_words: Container[str] | None = None,
        *,
        tokens: bool = False,
        sentences: bool = False,
        brief: bool = False,
        given: Sequence[str] = (),
        n_seen: int = 0,
    ) -> None:
        """`tokens` and `sentences` ask for those scores too. `brief` asks for only one score a layer."""
        self.gold, self.found, self.labels = gold, prediction.words, prediction.labels
        #: The layers that the pipeline was given, and how many of the sentences training had.
        self.given, self.n_seen = given, n_seen
        self.tallies: dict[str, Tally] = {}
        self.calibration: dict[str, Calibration] = {}
        #: For each scored layer, what was predicted for each gold word; `None` if it has no partner.
        self.predicted: dict[str, Column] = {}
        self.scores_entities = any(gold.has_entities) and any(prediction.tokens.has_entities)
        #: Predicted entities are left out if no word of theirs has a known tag.
        self.gold_entities: list[Stretch] = []
        self.predicted_entities: list[Stretch] = []

        self._prediction = prediction
        #: For each gold word its predicted word or -1, and for each predicted word a gold word.
        self.partners = align(gold, self.found)
        self.owners = owners(gold, self.found, self.partners)
        self._n_predicted = self._count(self.owners)
        if tokens:
            self._score_tokens()
        if sentences and prediction.sentence_starts is not None:
            self._score_sentences(prediction.sentence_starts)
        for layer in gold.columns:
            self._score_layer(layer)
        if not brief:
            self._score_whole_tags()
            self._score_universal_features()
            self._score_lemmas()
        if known_words is not None:
            self._score_by_familiarity(known_words)
        self._score_trees()
        self._score_entities()
        self._score_confidence()

    @property
    def scores(self) -> dict[str, float]:
        scores: dict[str, float] = {}
        for name, tally in self.tallies.items():
            if name == "ents_f":
                scores |= {"ents_p": tally.precision, "ents_r": tally.recall}
            scores[name] = tally.f
        if self.predicted_entities and not self.gold_entities:
            scores["ents_p"] = 0.0
        return scores | {f"{name}_ece": calibration.error for name, calibration in self.calibration.items()}

    def words_at(self, stretches: Iterable[Stretch]) -> np.ndarray:
        """The gold word in which each stretch starts."""
        starts = [stretch.start for stretch in stretches]
        return np.searchsorted(self.gold.word_spans[:, 0], starts, side="right") - 1

    def _count(self, words: np.ndarray) -> np.ndarray:
        return np.bincount(words, minlength=len(self.gold.words)).astype(np.int32)

    def _keep(self, name: str, tally: Tally) -> None:
        if tally.support:
            self.tallies[name] = tally

    def _word_tally(self, right: ArrayLike, scored: np.ndarray) -> Tally:
        return Tally(np.asarray(right, dtype=bool), scored, self._n_predicted).where(scored)

    def _stretch_tally(self, gold: list[Stretch], predicted: list[Stretch]) -> Tally:
        right = set(gold).intersection(predicted)
        return Tally(*(self._count(self.words_at(stretches)) for stretches in (right, gold, predicted)))

    def _score_tokens(self) -> None:
        gold, predicted = (
            [Stretch(*span) for span in np.unique(table.token_spans, axis=0).tolist()]
            for table in (self.gold, self.found)
        )
        self._keep("token_f", self._stretch_tally(gold, predicted))
        self._keep("word_f", self._word_tally(self.partners >= 0, np.ones(len(self.gold.words), dtype=bool)))

    def _score_sentences(self, starts: list[int]) -> None:
        tokens = self._prediction.tokens
        gold = _stretches(self.gold, pairwise(self.gold.bounds))
        predicted = _stretches(tokens, pairwise([*starts, len(tokens.words)]))
        whole = np.logical_and.reduceat(np.array(self.gold.has_starts), self.gold.bounds[:-1])
        self._keep(
            "sents_f", self._stretch_tally(gold, predicted).where(whole.repeat(np.diff(self.gold.bounds)))
        )

    def _score_layer(self, layer: str) -> None:
        if not (self.gold.has(layer) and self.found.has(layer)):
            return
        gold = np.array(self.gold.columns[layer], dtype=object)
        found = np.array([*self.found.columns[layer], None], dtype=object)[self.partners]
        # Unset counts as "": stock pipelines leave the features of a word that has none unset.
        found[~found.astype(bool) & (self.partners >= 0)] = ""
        self.predicted[layer] = found.tolist()
        self._keep(layer, self._word_tally(gold == found, gold.astype(bool) | (gold == "")))

    def _score_whole_tags(self) -> None:
        if parts := [self.tallies[layer] for layer in TAGS if layer in self.tallies]:
            right = np.all([part.right | ~part.gold for part in parts], axis=0)
            self._keep("tag", self._word_tally(right, np.any([part.gold for part in parts], axis=0)))

    def _score_universal_features(self) -> None:
        if tally := self.tallies.get("feats"):
            universal = cache(_universal_features)
            pairs = zip(self.gold.columns["feats"], self.predicted["feats"], strict=True)
            self._keep(
                "ufeats", self._word_tally([universal(a) == universal(b) for a, b in pairs], tally.gold)
            )

    def _score_trees(self) -> None:
        """As UD's scorer: a head is right if it is the partner of the gold head. Punctuation counts."""
        if not (self.gold.has_trees and self.found.has_trees):
            return
        heads, paired = np.array(self.gold.heads), self.partners >= 0
        found = np.array(self.found.heads)[self.partners]
        wanted = self.partners[heads.clip(0)]
        attached = paired & np.where(heads == ROOT, found == ROOT, (wanted >= 0) & (found == wanted))
        self._keep("uas", self._word_tally(attached, heads != NO_HEAD))
        relations = np.array(self.gold.relations, dtype=object)
        labelled = relations == np.array(self.found.relations, dtype=object)[self.partners]
        self._keep("las", self._word_tally(attached & labelled, (heads != NO_HEAD) & relations.astype(bool)))

    def _score_lemmas(self) -> None:
        if not (tally := self.tallies.get("lemma")):
            return
        lemmas = self.gold.columns["lemma"]
        pairs = zip(lemmas, self.predicted["lemma"], strict=True)
        caseless = [bool(ours and theirs and ours.lower() == theirs.lower()) for ours, theirs in pairs]
        self._keep("lemma_caseless", self._word_tally(caseless, tally.gold))

        totals = tally.by_sentence(self.gold.bounds)
        starts, scored = np.array(self.gold.bounds[:-1]), totals.gold > 0
        whole, sentences = (
            self._count(starts[scored & (totals.right == totals.gold)]),
            self._count(starts[scored]),
        )
        self._keep("lemma_sentence", Tally(whole, sentences, sentences))

        changed = [lemma != word for lemma, word in zip(lemmas, self.gold.words, strict=True)]
        self._keep("lemma_changed", tally.where(np.array(changed)))

    def _score_by_familiarity(self, known_words: Container[str]) -> None:
        known = np.array([word in known_words for word in self.gold.words])
        for layer in self.predicted:
            self._keep(f"{layer}_known", self.tallies[layer].where(known))
            self._keep(f"{layer}_unknown", self.tallies[layer].where(~known))

    def _score_entities(self) -> None:
        tokens = self._prediction.tokens
        if not self.scores_entities:
            return
        found = [_stretch(tokens, *entity) for entity in tokens.entities]
        n_known = np.cumsum([0, *self.gold.has_entities])
        ends = np.searchsorted(self.gold.word_spans[:, 0], [entity.end for entity in found])
        scored = n_known[ends] > n_known[self.words_at(found)]
        self.gold_entities = [_stretch(self.gold, *entity) for entity in self.gold.entities]
        self.predicted_entities = [entity for entity, keep in zip(found, scored, strict=True) if keep]
        self._keep("ents_f", self._stretch_tally(self.gold_entities, self.predicted_entities))
        if (confidence := self._prediction.confidence.get("ents")) is not None and len(confidence) == len(
            found
        ):
            gold = set(self.gold_entities)
            self._calibrate(
                "ents", confidence[scored], np.array([e in gold for e in self.predicted_entities])
            )

    def _score_confidence(self) -> None:
        for name, confidence in self._prediction.confidence.items():
            if tally := self.tallies.get(name):
                scored = tally.gold & (self.partners >= 0)
                ends = self._prediction.tokens.word_spans[:, 1]
                tokens = np.searchsorted(ends, self.gold.word_spans[scored, 0], side="right")
                self._calibrate(name, confidence[tokens], tally.right[scored])

    def _calibrate(self, name: str, confidence: np.ndarray, right: np.ndarray) -> None:
        if calibration := calibrate(confidence, right):
            self.calibration[name] = calibration


def _universal_features(feats: str | None) -> set[str] | None:
    return (
        None if feats is None else {f for f in feats.split("|") if f.partition("=")[0] in UNIVERSAL_FEATURES}
    )


def _stretch(table: FlatCorpus, start: int, end: int, label: str = "") -> Stretch:
    return Stretch(int(table.word_spans[start, 0]), int(table.word_spans[end - 1, 1]), label)


def _stretches(table: FlatCorpus, ranges: Iterable[tuple[int, int]]) -> list[Stretch]:
    """Ranges of words as stretches of text. A range that is all whitespace has none."""
    return [stretch for start, end in ranges if (stretch := _stretch(table, start, end)).start < stretch.end]
