"""Fitting the splitter to the way a corpus divides its text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from spacy_subword.corpus.annotations import WORD_ANNOTATIONS
from spacy_subword.corpus.reshape import Word, spells, surface
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.chunks import chunk_spelling, runs_on
from spacy_subword.tokenizer.rules import Rules
from spacy_subword.tokenizer.splitter import NONE, RULE_PRIOR, TOKEN, WORD, Chunk, Splitter
from spacy_subword.tokenizer.survey import Case, survey

_MOST_ROWS = 100_000
_L2 = 0.5
_SMALLEST_WEIGHT = 0.02
_MOST_WEIGHTS = 60_000
#: How much a sentence's last word counts as a case of careless lower case after a full stop.
_CARELESS = 0.05


class _GoldChunk(NamedTuple):
    """A chunk, its cuts as `(offset, kind)`, and the `(folded word or lemma, tag)` pairs that it shows."""

    text: str
    runs_on: bool
    cuts: tuple[tuple[int, int], ...]
    tags: tuple[tuple[str, str], ...]


def fit_splitter(sentences: Sequence[Sentence], rules: Rules) -> Splitter:
    """Learn from sentences that record their spacing."""
    golds = Counter(gold for sentence in sentences for gold in _chunks(surface(sentence)))
    if not any(gold.cuts for gold in golds):  # text that was tokenized before it was spaced
        return Splitter()
    cases = []
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    sources = defaultdict(set)
    for gold, count in golds.items():
        ruled = rules.cuts(gold.text)
        chunk, cuts = Chunk(gold.text, gold.runs_on, ruled), dict(gold.cuts)
        cases.append(Case(chunk, cuts, count))
        if not gold.runs_on and gold.text[-1] == "." and len(gold.text) - 1 in cuts:
            cases.append(Case(Chunk(gold.text, True, ruled), cuts, _CARELESS * count))
        for word, tag in gold.tags:
            tags[word][tag] += count
            sources[word].add(chunk.core)

    splitter = Splitter(survey(cases))
    sites = [(case, at) for case in cases for at in _offsets(splitter, case.chunk)]
    if not splitter.doubts.unspaced:  # there, a site is most of a sentence and never comes again
        splitter.doubts.exceptions = _exceptions(splitter, cases)
        splitter.answers = _answers(splitter, cases)
    if not sites:
        return splitter
    splitter.tags = _commonest(tags)

    def tag_without(core: str, word: str) -> str | None:
        """The weights only ever judge new words, so they must not lean on what only this one has taught."""
        return None if sources.get(word) == {core} else splitter.tags.get(word)

    rows, labels, ruled_sites, importance = [], [], [], []
    for (chunk, cuts, times), at in sites[:_MOST_ROWS]:
        rows.append(chunk.features(at, partial(tag_without, chunk.core)))
        labels.append(cuts.get(at, NONE))
        ruled_sites.append(at in chunk.ruled)
        importance.append(min(times, 1))
    splitter.weights = _regress(rows, np.array(labels), np.array(ruled_sites), np.array(importance))
    return splitter


def fit_contractions(sentences: Sequence[Sentence]) -> dict[str, Sequence[Word]]:
    """The commonest parts of each form that is usually a multiword token that its words do not spell."""
    readings: defaultdict[str, Counter[Sequence[Word]]] = defaultdict(Counter)
    for sentence in sentences:
        columns = sentence.words, *(getattr(sentence, kind.field) for kind in WORD_ANNOTATIONS)
        for token in sentence.multiwords:
            if not spells(sentence, token):
                words = range(token.start, token.end)
                parts = tuple(tuple(column[i] if column else None for column in columns) for i in words)
                readings[chunk_spelling(token.form)][parts] += 1
    if not readings:
        return {}
    seen = Counter(chunk_spelling(word) for sentence in sentences for word in surface(sentence).words)
    return _commonest({form: counts for form, counts in readings.items() if 2 * counts.total() >= seen[form]})


def _chunks(sentence: Sentence) -> Iterator[_GoldChunk]:
    words = list(map(chunk_spelling, sentence.words))
    seams = {i for token in sentence.multiwords for i in range(token.start + 1, token.end)}
    start = 0
    for end, space in enumerate(sentence.spaces or (), 1):
        if not space and end < len(words):
            continue
        text = "".join(words[start:end])
        if text.split() == [text]:
            offsets = enumerate(accumulate(map(len, words[start : end - 1])), start + 1)
            cuts = tuple((at, WORD if i in seams else TOKEN) for i, at in offsets)
            tags = []
            for i in range(start, end):
                tag = (sentence.upos and sentence.upos[i]) or "X"
                tags.append((lower(words[i]), tag))
                if lemma := sentence.lemmas and sentence.lemmas[i]:
                    tags.append((lower(chunk_spelling(lemma)), tag))
            yield _GoldChunk(text, end < len(words) and runs_on(text, words[end]), cuts, tuple(tags))
        start = end


def _offsets(splitter: Splitter, chunk: Chunk) -> list[int]:
    return sorted(set(splitter.offsets(chunk.text, chunk.runs_on, sorted(chunk.ruled))))


def _exceptions(splitter: Splitter, cases: Sequence[Case]) -> dict[str, list[int]]:
    """The rules' errors that no affix explains, so that a known word is looked up in any punctuation."""
    missed: defaultdict[str, set[int]] = defaultdict(set)
    for case in cases:
        if errors := case.errors():
            core, start = case.chunk.core, case.chunk.start
            missed[core] |= {at - start for at in errors}.difference(splitter.doubts.in_core(core))
    return {core: sorted(offsets) for core, offsets in missed.items() if offsets}


def _answers(splitter: Splitter, cases: Sequence[Case]) -> dict[str, int]:
    counts: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    for chunk, cuts, times in cases:
        for at in _offsets(splitter, chunk):
            counts[chunk.site(at)][cuts.get(at, NONE)] += times
    answers = _commonest(counts)
    for chunk, _, _ in cases:  # an abbreviation is one whatever follows it, unlike an ordinal
        last = len(chunk.text) - 1
        if chunk.classes.endswith(("a.", "A.")) and answers.get(chunk.site(last)) == NONE:
            answers.setdefault(Chunk(chunk.text, not chunk.runs_on, []).site(last), NONE)
    return answers


def _commonest[Key, Value](counts: Mapping[Key, Mapping[Value, float]]) -> dict[Key, Value]:
    return {key: max(values, key=values.__getitem__) for key, values in counts.items()}


def _regress(
    rows: list[list[str]], labels: np.ndarray, ruled: np.ndarray, importance: np.ndarray
) -> dict[str, complex]:
    """Logistic regression over NONE, TOKEN and WORD, starting from the rules' answer."""
    index: dict[str, int] = {}
    columns = [index.setdefault(feature, len(index)) for row in rows for feature in row]
    edges = [0, *accumulate(map(len, rows))]
    matrix = csr_array((np.ones(len(columns)), columns, edges), shape=(len(rows), len(index)))
    prior = np.where(ruled[:, None], [RULE_PRIOR, 0], -RULE_PRIOR)
    truth = labels[:, None] == [TOKEN, WORD]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ flat.reshape(-1, 2) + prior
        total = np.logaddexp(0, np.logaddexp(scores[:, 0], scores[:, 1]))
        errors = (np.exp(scores - total[:, None]) - truth) * importance[:, None]
        value = (importance * (total - (scores * truth).sum(axis=1))).sum() + _L2 / 2 * (flat**2).sum()
        return value, (matrix.T @ errors).ravel() + _L2 * flat

    options = {"maxiter": 60, "maxcor": 5}
    fitted = minimize(loss, np.zeros(2 * len(index)), jac=True, method="L-BFGS-B", options=options).x
    weights = [complex(*pair) for pair in fitted.reshape(-1, 2).round(3).tolist()]
    largest = sorted(zip(index, weights, strict=True), key=lambda item: -abs(item[1]))[:_MOST_WEIGHTS]
    return {name: weight for name, weight in largest if abs(weight) >= _SMALLEST_WEIGHT}
