"""Fitting the splitter to the way a corpus divides its text."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from spacy_subword.corpus.reshape import surface
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.chunks import chunk_spelling, classes, find_unspaced, runs_on
from spacy_subword.tokenizer.doubts import Doubts
from spacy_subword.tokenizer.learning.survey import Case, survey
from spacy_subword.tokenizer.rules import Rules
from spacy_subword.tokenizer.splitter import NONE, RULE_PRIOR, TOKEN, WORD, Chunk, Splitter

_MOST_ROWS = 100_000
_L2 = 0.5
_SMALLEST_WEIGHT = 0.02
_MOST_WEIGHTS = 60_000
#: How much a sentence's last word counts as a case of careless lower case after a full stop.
_CARELESS = 0.05
#: Fine-tuning learns patterns only from corrections of this many different words.
_LEAST_CORRECTED = 50


class GoldChunk(NamedTuple):
    """A chunk, its cuts as `(offset, kind)`, and the `(folded word or lemma, tag)` pairs that it shows."""

    text: str
    runs_on: bool
    cuts: tuple[tuple[int, int], ...]
    tags: tuple[tuple[str, str], ...]

    def is_phrase(self) -> bool:
        """Whether it is words run together: part of a sentence, which no table may hold."""
        kinds = classes(self.text)
        inner = sum(kind == TOKEN and kinds[at - 1 : at + 1].isalpha() for at, kind in self.cuts)
        return inner > 2 or (bool(self.cuts) and find_unspaced(self.text) is not None)


def gold_chunks(sentences: Sequence[Sentence]) -> dict[GoldChunk, int]:
    """How often each occurs, in an order that owes nothing to the corpus's."""
    golds = Counter(gold for sentence in sentences for gold in _chunks(surface(sentence)))
    return dict(
        sorted(golds.items(), key=lambda item: (zlib.crc32(item[0].text.encode(errors="replace")), item))
    )


def fit_splitter(golds: Mapping[GoldChunk, int], rules: Rules, base: Splitter | None = None) -> Splitter:
    """Afresh, or on top of `base`. A few of its errors are only remembered, so that nothing else changes."""
    cases = []
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    sources = defaultdict(set)
    for gold, count in golds.items():
        if gold.is_phrase():
            continue
        ruled = rules.cuts(gold.text)
        chunk, cuts = Chunk(gold.text, gold.runs_on, ruled), dict(gold.cuts)
        cases.append(Case(chunk, cuts, count))
        if not gold.runs_on and gold.text[-1] == "." and len(gold.text) - 1 in cuts:
            cases.append(Case(Chunk(gold.text, True, ruled), cuts, _CARELESS * count))
        for word, tag in gold.tags:
            tags[word][tag] += count
            sources[word].add(chunk.core)

    if base is None:
        base = Splitter()
    elif len({case.chunk.core for case, _ in _mistakes(base, cases)}) < _LEAST_CORRECTED:
        return _corrected(base, cases)
    splitter = Splitter(base.doubts | survey(cases))
    sites = [(case, at) for case in cases for at in _offsets(splitter, case.chunk)]
    splitter.doubts |= Doubts(exceptions=_exceptions(splitter, cases))
    splitter.answers = base.answers | _answers(splitter, cases)
    splitter.tags, splitter.weights = base.tags, base.weights
    if not sites:
        return splitter
    splitter.tags = commonest(tags) | base.tags

    def tag_without(core: str, word: str) -> str | None:
        """The weights only ever judge new words, so they must not lean on what only this one has taught."""
        return base.tags.get(word) if sources.get(word) == {core} else splitter.tags.get(word)

    rows, labels, ruled_sites, importance = [], [], [], []
    for (chunk, cuts, times), at in sites[:_MOST_ROWS]:
        rows.append(chunk.features(at, partial(tag_without, chunk.core)))
        labels.append(cuts.get(at, NONE))
        ruled_sites.append(at in chunk.ruled)
        importance.append(min(times, 1))
    splitter.weights = _regress(rows, *map(np.array, (labels, ruled_sites, importance)), start=base.weights)
    return splitter


def _mistakes(splitter: Splitter, cases: Sequence[Case]) -> Iterator[tuple[Case, int]]:
    for case in cases:
        chunk, right, times = case
        if times >= 1:  # and so not made up
            cuts = splitter.cuts(chunk.text, chunk.runs_on, sorted(chunk.ruled))
            yield from ((case, at) for at in cuts.keys() | right if cuts.get(at) != right.get(at))


def _corrected(base: Splitter, cases: Sequence[Case]) -> Splitter:
    """With the answer that the cases mostly give at each site where it errs."""
    counts: dict[str, Counter[int]] = {}
    missed: defaultdict[str, list[int]] = defaultdict(list)
    for (chunk, _, _), at in _mistakes(base, cases):
        counts[chunk.site(at)] = Counter()
        if at not in _offsets(base, chunk):
            missed[chunk.core].append(at - chunk.start)
    splitter = Splitter(base.doubts | Doubts(exceptions=missed), base.answers, base.tags, base.weights)
    for chunk, cuts, times in cases:
        for at in _offsets(splitter, chunk):
            if (site := chunk.site(at)) in counts:
                counts[site][cuts.get(at, NONE)] += int(times)
    splitter.answers = base.answers | commonest({site: own for site, own in counts.items() if own})
    return splitter


def _chunks(sentence: Sentence) -> Iterator[GoldChunk]:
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
            yield GoldChunk(text, end < len(words) and runs_on(text, words[end]), cuts, tuple(tags))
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
    answers = commonest(counts)
    for chunk, _, _ in cases:  # an abbreviation is one whatever follows it, unlike an ordinal
        last = len(chunk.text) - 1
        if chunk.classes.endswith(("a.", "A.")) and answers.get(chunk.site(last)) == NONE:
            answers.setdefault(Chunk(chunk.text, not chunk.runs_on, []).site(last), NONE)
    return answers


def commonest[Key, Value](counts: Mapping[Key, Mapping[Value, float]]) -> dict[Key, Value]:
    """A tie is settled by the values themselves, and not by which came first."""
    return {key: max(sorted(values, key=str), key=values.__getitem__) for key, values in counts.items()}


def _regress(
    rows: list[list[str]],
    labels: np.ndarray,
    ruled: np.ndarray,
    importance: np.ndarray,
    *,
    start: Mapping[str, complex],
) -> dict[str, complex]:
    """Logistic regression over NONE, TOKEN and WORD, from the rules' answer and the weights `start`."""
    index: dict[str, int] = {}
    columns = [index.setdefault(feature, len(index)) for row in rows for feature in row]
    edges = [0, *accumulate(map(len, rows))]
    matrix = csr_array((np.ones(len(columns)), columns, edges), shape=(len(rows), len(index)))
    prior = np.where(ruled[:, None], [RULE_PRIOR, 0], -RULE_PRIOR)
    old = np.array([start.get(name, 0) for name in index], complex)
    prior += matrix @ np.stack([old.real, old.imag], axis=1)
    truth = labels[:, None] == [TOKEN, WORD]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ flat.reshape(-1, 2) + prior
        total = np.logaddexp(0, np.logaddexp(scores[:, 0], scores[:, 1]))
        errors = (np.exp(scores - total[:, None]) - truth) * importance[:, None]
        value = (importance * (total - (scores * truth).sum(axis=1))).sum() + _L2 / 2 * (flat**2).sum()
        return value, (matrix.T @ errors).ravel() + _L2 * flat

    options = {"maxiter": 60, "maxcor": 5}
    fitted = minimize(loss, np.zeros(2 * len(index)), jac=True, method="L-BFGS-B", options=options).x
    weights = {**start, **dict(zip(index, (old + fitted.view(complex)).round(3).tolist(), strict=True))}
    largest = sorted(weights.items(), key=lambda item: -abs(item[1]))[:_MOST_WEIGHTS]
    return {name: weight for name, weight in largest if abs(weight) >= _SMALLEST_WEIGHT}
