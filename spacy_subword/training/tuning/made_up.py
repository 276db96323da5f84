"""Text made up from the words that a model knows, on which its old self can still be asked."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import accumulate

from spacy.language import Language
from spacy.tokens import Doc

from spacy_subword.layers.bridge.shim import bridges
from spacy_subword.layers.encoders.words import Words

#: Counts are raised to this power. The rarer a word, the more the model's answer drifts.
_FLATTENING = 0.7
#: The share of rare words that get another's ending, to stand for the words that training never saw.
_NOVEL = 0.6
#: The share of those that become names, with the ending of a new word. A dozen drugs in `-in` would otherwise
#: make a drug of `Franklin`.
_LOOKALIKES = 0.25
#: A word that was seen both in lower case and with capitals is taken to have them this often.
_CAPITALS = 0.15
_SENTENCE_WORDS, _DOC_SENTENCES = (4, 24), (1, 3)


class Babble:
    """Words in a random order. A saved model holds no sentence, and what the words mean does not matter."""

    def __init__(self, nlp: Language, new_words: Iterable[str] = ()) -> None:
        self._vocab = nlp.vocab
        counts = word_counts(nlp)
        self._words = list(counts)
        self._totals = list(accumulate(count**_FLATTENING for count in counts.values()))
        self._rare = [word for word, count in counts.items() if count <= 1 and len(word) > 2]
        self._is_rare = set(self._rare)
        self._new = sorted(word for word in new_words if word not in counts and len(word) > 2)
        marks = {word: count for word, count in counts.items() if word in ".。।።۔"}
        self._full_stop = [max(marks, key=marks.__getitem__)] if marks else []

    def docs(self, n_words: int, rng: random.Random) -> list[Doc]:
        docs = []
        while n_words > 0:
            sentences = [self.sentence(rng) for _ in range(rng.randint(*_DOC_SENTENCES))]
            words = [word for sentence in sentences for word in sentence]
            starts = [i == 0 for sentence in sentences for i in range(len(sentence))]
            docs.append(Doc(self._vocab, words, sent_starts=starts))  # type: ignore[arg-type]
            n_words -= len(words)
        return docs

    def sentence(self, rng: random.Random) -> list[str]:
        drawn = rng.choices(self._words, cum_weights=self._totals, k=rng.randint(*_SENTENCE_WORDS))
        first, *rest = (self._varied(word, rng) for word in drawn)
        return [first[0].title() + first[1:], *rest, *self._full_stop]

    def rare_word(self, rng: random.Random) -> str:
        """One of three characters or more."""
        return rng.choice(self._rare or ["aaa"])

    def _varied(self, word: str, rng: random.Random) -> str:
        if word not in self._is_rare or rng.random() > _NOVEL:
            return word
        if self._new and rng.random() < _LOOKALIKES:
            return spliced(word, rng.choice(self._new), rng).title()
        return spliced(word, self.rare_word(rng), rng)


def spliced(start: str, end: str, rng: random.Random) -> str:
    return start[: rng.randint(2, len(start) - 1)] + end[-rng.randint(2, min(len(end) - 1, 6)) :]


def known_words(nlp: Language) -> set[str]:
    return {word for _, pipe in nlp.pipeline for word in getattr(pipe, "known_words", ()) if word}


def word_counts(nlp: Language) -> dict[str, float]:
    """About how often training saw each form."""
    forms = sorted(known_words(nlp))
    models = [pipe.model for _, pipe in nlp.pipeline if hasattr(getattr(pipe, "model", None), "walk")]  # type: ignore[attr-defined]
    layers = (layer for model in models for bridge in bridges(model) for layer in bridge.module.modules())
    counts: Mapping[str, float] = next((x.data["counts"] for x in layers if isinstance(x, Words)), {})
    if not counts:  # the shorter a word, the more common
        counts = {form.lower(): max(4 / len(form), 1) ** 3 for form in forms}
    spellings = Counter(form.lower() for form in forms)
    return {
        form: counts.get(key, 1) * (1 if spellings[key] == 1 or form == key else _CAPITALS)
        for form in forms
        for key in [form.lower()]
    } or {"a": 1}
