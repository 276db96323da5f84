"""Fitting and fine-tuning the tokenizer, and choosing on held-out sentences what needs the model."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from spacy.tokenizer import Tokenizer

from spacy_subword.corpus.sentence import Sentence
from spacy_subword.tokenizer.characters.labels import label
from spacy_subword.tokenizer.characters.routes import AMBIGUOUS, KINDS, NUMBER, UNSPACED, Routes
from spacy_subword.tokenizer.chunks import classes
from spacy_subword.tokenizer.cutting import Cutter
from spacy_subword.tokenizer.learning.judge import find_routes, judge, placed_words
from spacy_subword.tokenizer.learning.material import Material, has_unspaced
from spacy_subword.tokenizer.learning.tables import fit_tables
from spacy_subword.tokenizer.overrides import Overrides, OwnRules
from spacy_subword.tokenizer.recut import cut_at, text_of
from spacy_subword.tokenizer.rules import Rules
from spacy_subword.tokenizer.saved import Learnt
lazy from spacy_subword.tokenizer.learning.characters import Training
lazy from spacy_subword.tokenizer.learning.corrections import corrected

#: Of each ten blocks of this many sentences, the one with this number is held out.
_BLOCK, _HELD = 10, 5
#: The model is trained only if the tables cut this share of held-out words wrongly between letters, or the
#: smaller share of the words that they were fitted to, where only the context can tell.
_LEAST_ERRORS, _LEAST_IN_CONTEXT = 0.012, 0.003
#: The share of its steps after which it is judged. It then learns from the held-out sentences too.
_TRIAL = 0.8
#: A kind of chunk goes to it if that mends this many words, and this many for each chunk that it must read.
_LEAST_GAIN, _LEAST_GAIN_EACH = 2, 0.01
#: A model that is being fine-tuned gives way to a new one only if that mends this many words and this share.
_LEAST_TUNED_GAIN, _LEAST_TUNED_SHARE = 20, 0.1


class Learner:
    def __init__(self, rules: Rules, affixes: Tokenizer) -> None:
        self._rules, self._own = rules, OwnRules(affixes, Overrides())

    def learn(self, material: Material) -> Learnt:
        """Guessed spacing teaches only if no file records any."""
        return self._by_character(self._fit(material.recorded or material.guessed, None), material)

    def tune(self, base: Learnt, material: Material) -> Learnt:
        """Add to `base` the cuts that a person made: in files that record spacing, and at entities' edges.

        Guessed spacing teaches only in a script without spaces, where the guess is safe.
        """
        sentences = material.recorded or list(filter(has_unspaced, material.guessed))
        learnt = self._fit(sentences, base)
        if base.model is not None and learnt.model is base.model:
            cutter, rows = self._cutter(learnt), []
            for sentence in material.by_character:
                words = placed_words(cutter, text_of(sentence))
                rows.append(cut_at(sentence, ((at, at + len(word)) for at, word in words)))
            learnt.model = corrected(base.model, list(map(label, sentences + rows)), learnt.routes)
        return self._by_character(learnt, material)

    def _fit(self, sentences: Sequence[Sentence], base: Learnt | None) -> Learnt:
        learnt = fit_tables(sentences, self._rules, base)
        n_words = sum(len(sentence.words) for sentence in sentences)
        if sum(map(_n_inner_edges, sentences)) <= _LEAST_IN_CONTEXT * n_words:
            return learnt
        found = self._by_trial if len(sentences) >= (_HELD + 1) * _BLOCK else self._without_trial
        if not (trained := found(sentences, learnt, base)):
            return learnt
        training, learnt.routes = trained
        training.run(1)
        learnt.model = training.model()
        if AMBIGUOUS in learnt.routes.kinds:
            learnt.phrases = set()
        if UNSPACED in learnt.routes.kinds:
            learnt.breaks = learnt.breaks - {"characters"}
        return learnt

    def _without_trial(
        self, sentences: Sequence[Sentence], learnt: Learnt, base: Learnt | None
    ) -> tuple[Training, Routes] | None:
        """With too few sentences to hold any out, the model takes only what nothing else can cut."""
        if learnt.model or self._cuts_unspaced(learnt):
            return None
        labelled = list(map(label, sentences))
        if judge(self._cutter(learnt), labelled, Routes()).inner_share([UNSPACED]) < _LEAST_ERRORS:
            return None
        return Training(labelled), Routes({UNSPACED})

    def _by_trial(
        self, sentences: Sequence[Sentence], learnt: Learnt, base: Learnt | None
    ) -> tuple[Training, Routes] | None:
        """Train most of the way without some sentences, and see on which kinds of their chunks it wins."""
        labelled = list(map(label, sentences))
        is_kept = [n // _BLOCK % 10 != _HELD for n in range(len(sentences))]
        kept, held = list(compress(labelled, is_kept)), list(compress(labelled, (not own for own in is_kept)))
        tables = fit_tables(list(compress(sentences, is_kept)), self._rules, base)
        routes = find_routes(kept, learnt.routes)
        before = judge(self._cutter(tables), held, routes)
        if before.inner_share(KINDS) < _LEAST_ERRORS:
            whole = judge(self._cutter(learnt), labelled, routes)
            if whole.inner_share([AMBIGUOUS, NUMBER]) < _LEAST_IN_CONTEXT:
                return None
        training = Training(labelled, learnt.model)
        training.run(_TRIAL, without=[n for n, own in enumerate(is_kept) if not own])
        asking = replace(tables, phrases=set(), routes=replace(routes, kinds=set(KINDS)))
        after = judge(self._cutter(replace(asking, model=training.model(kept))), held, routes)
        gains = {kind: before.words[kind] - after.words[kind] for kind in KINDS}
        kinds = {
            k for k, gain in gains.items() if gain >= max(_LEAST_GAIN, _LEAST_GAIN_EACH * before.chunks[k])
        }
        kinds |= learnt.routes.kinds
        least = max(_LEAST_TUNED_GAIN, _LEAST_TUNED_SHARE * sum(before.words.values())) if learnt.model else 0
        if sum(gains[kind] for kind in kinds) <= least:
            return None
        return training, find_routes(labelled, learnt.routes).only(kinds)

    def _by_character(self, learnt: Learnt, material: Material) -> Learnt:
        """Where nothing shows the words of a script without spaces, any character can be an entity's edge."""
        if not material.has_unspaced or self._cuts_unspaced(learnt):
            return learnt
        if material.by_character or not any(map(has_unspaced, material.recorded or material.guessed)):
            learnt.breaks = learnt.breaks | {"characters"}
        return learnt

    def _cuts_unspaced(self, learnt: Learnt) -> bool:
        return UNSPACED in learnt.routes.kinds or learnt.splitter.doubts.unspaced or self._rules.segments

    def _cutter(self, learnt: Learnt) -> Cutter:
        return Cutter(self._rules, learnt, self._own, str)


def _n_inner_edges(sentence: Sentence) -> int:
    """How often its words are not those that spaces and punctuation mark out."""
    words = sentence.words
    touching = (
        a[-1] + b[0]
        for a, b, space in zip(words, words[1:], sentence.spaces or (), strict=False)
        if not space
    )
    n_spaced = sum(" " in word for word in words)
    return len(sentence.multiwords) + n_spaced + sum(classes(pair).isalpha() for pair in touching)
