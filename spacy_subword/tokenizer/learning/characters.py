"""Training the character model."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from spacy_subword.layers.nn.layout import Layout
from spacy_subword.layers.nn.part import numbered, parts
from spacy_subword.layers.nn.precision import uses_bfloat16
from spacy_subword.tokenizer.characters.features import (
    LONGEST,
    N_KEYS,
    RUN,
    TAGS,
    Lexicon,
    Text,
    find,
    strength,
    word_hashes,
)
from spacy_subword.tokenizer.characters.labels import PLAIN, Labelled
from spacy_subword.tokenizer.characters.model import CharacterModel
from spacy_subword.tokenizer.characters.network import WIDTH, Network

#: A step learns from this many windows of this many characters.
_WINDOWS, _WINDOW = 16, 64
_EPOCHS, _LEAST_STEPS, _MOST_STEPS = 50, 60, 2500
_RATE, _WARM_UP = 8e-3, 20
#: Weight decay and dropout for a corpus that gets all the epochs, and for one too large to memorize.
_DECAY, _DROPOUT = (0.25, 0.05), (0.3, 0.1)
#: New text has many new words, so training hides much of what it knows. Each fold, a stretch of the corpus
#: of this many words at most, sees only the lexicon of the others, and this share of windows sees none.
_FOLD_WORDS, _LEAST_FOLDS, _LEXICON_DROPOUT = 1200, 5, 0.15
#: A key that `n` other folds have is shown `n / (n + _RARE)` of the time, before the dropout of its kind.
_RARE = 1.5
_KEY_DROPOUT = np.array([0.1, 0.25, 0.25, 0.25, 0, 0.25, 0.4, 0.4])
#: The weight of a second task, which is not kept: the part of speech of each character's word.
_TAG_LOSS = 0.3
#: How much a lemma counts as a word of the lexicon.
_LEMMA = 0.5
#: No more of a corpus is read, which bounds the memory.
_MOST_CHARACTERS = 600_000
_MOST_LABELS = 200
_IGNORED = -100
_TAG_NUMBERS = numbered(TAGS)


class Corpus:
    """Sentences as one text, with the lexicon that they give."""

    def __init__(self, sentences: Sequence[Labelled]) -> None:
        sizes = np.array([len(sentence.text) for sentence in sentences])
        self.sentences = sentences[: 1 + int(sizes.cumsum().searchsorted(_MOST_CHARACTERS))]
        self.text = Text("".join(sentence.text for sentence in self.sentences))
        self._n_folds = max(_LEAST_FOLDS, sum(len(own.words) for own in self.sentences) // _FOLD_WORDS)
        #: For each character: the number of its sentence, its fold, and its word's tag.
        self.numbers = np.arange(len(self.sentences)).repeat(sizes[: len(self.sentences)])
        self.folds = self.numbers * self._n_folds // len(self.sentences)
        self.tags = np.full(len(self.folds), _IGNORED)
        entries, at = [("0", 0, 0, _LEMMA)], 0  # so that there is one
        for sentence in self.sentences:
            for start, end, tag, lemma in sentence.words:
                word, number = sentence.text[start:end], _TAG_NUMBERS.get(tag, 0)
                self.tags[at + start : at + end] = number
                entries.append((word, int(self.folds[at]), number, 1))
                if lemma and lemma != word.lower():
                    entries.append((lemma, int(self.folds[at]), number, _LEMMA))
            at += len(sentence.text)
        words, *columns = zip(*(entry for entry in entries if len(entry[0]) <= LONGEST), strict=True)
        self._entry_folds, tags, self._weights = map(np.array, columns)
        hashes, self._entry_rows = np.unique(word_hashes(words), return_inverse=True)
        votes = np.zeros((len(hashes), len(TAGS)))
        np.add.at(votes, (self._entry_rows, tags), self._weights)
        longest = int(np.percentile([len(word) for word in set(words)], 99.5, method="higher"))
        self._matches = self.text.matches(hashes, longest)
        self._as_word, self._in_all = (
            votes.sum(axis=1),
            np.bincount(self._matches.rows, minlength=len(hashes)),
        )
        strengths = strength(self._as_word, self._in_all)
        self.lexicon = Lexicon(hashes, strengths, votes.argmax(axis=1).astype(np.uint8), longest)

    def evidence(self) -> np.ndarray:
        """As from a lexicon without each character's own fold."""
        rows = self._matches.rows
        pairs, pair = np.unique(rows * self._n_folds + self.folds[self._matches.starts], return_inverse=True)
        if not len(pairs):
            return self.lexicon.evidence(self.text)
        places = find(pairs, self._entry_rows * self._n_folds + self._entry_folds)
        as_word = self._as_word[rows] - np.bincount(places, self._weights, len(pairs) + 1)[1:][pair]
        strengths = strength(as_word, self._in_all[rows] - np.bincount(pair)[pair])
        return self.text.evidence(self._matches, strengths, self.lexicon.tags[rows])

    def keys(self) -> tuple[np.ndarray, np.ndarray]:
        """Those that several folds have, and how many. Others would only memorize sentences."""
        by_fold = list(map(np.unique, np.split(self.text.keys, np.flatnonzero(np.diff(self.folds)) + 1)))
        keys, counts = np.unique(np.concatenate(by_fold), return_counts=True)
        is_kept = counts >= min(2, int(counts.max()))
        return keys[is_kept], counts[is_kept]


class Training:
    """One run, afresh or from `base`, that can stop part of the way for its model to be judged."""

    def __init__(self, sentences: Sequence[Labelled], base: CharacterModel | None = None) -> None:
        self._base, self._corpus = base, Corpus(sentences)
        corpus, gold = self._corpus, [name for own in self._corpus.sentences for name in own.labels]
        labels = dict.fromkeys(
            [*(base.labels if base else PLAIN), *dict(Counter(sorted(gold)).most_common())]
        )
        self._labels = list(labels)[: max(_MOST_LABELS, len(base.labels) if base else 0)]
        numbers = numbered(self._labels)
        self._gold = np.where(corpus.text.spaces, _IGNORED, [numbers.get(name, _IGNORED) for name in gold])
        keys, n_folds = corpus.keys()
        self._keys = np.union1d(base.keys, keys) if base else keys
        self._shown = np.ones(len(self._keys) + 1)
        self._shown[find(self._keys, keys)] = (n_folds - 1) / (n_folds - 1 + _RARE)
        self._rows, self._evidence = find(self._keys, corpus.text.keys), corpus.evidence()
        self._runs = corpus.text.run_ends.cumsum() - corpus.text.run_ends
        self._joins = any(" " in own.text[word.start : word.end] for own in sentences for word in own.words)
        self._steps = int(np.clip(_EPOCHS * len(gold) / (_WINDOWS * _WINDOW), _LEAST_STEPS, _MOST_STEPS))
        self._done, self._rng, self._rate = 0, np.random.default_rng(0), _RATE
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            torch.manual_seed(0)
            self._network = Network(len(self._keys), len(self._labels))
            self._tagger = torch.nn.Linear(2 * WIDTH, len(TAGS))
            self._network.table[1:].normal_(0, 0.1)
            if base:
                self._start_from(base)
        epochs = self._steps * _WINDOWS * _WINDOW / len(gold)
        decay, drop = (float(np.interp(-epochs, (-_EPOCHS, 0), ends)) for ends in (_DECAY, _DROPOUT))
        for _, part in parts(self._network):
            part.drop = drop
        weights = [*self._network.parameters(), *self._tagger.parameters()]
        self._optimizer = torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=decay, fused=True)

    def run(self, share: float, without: Collection[int] = ()) -> None:
        """Train until this share of the steps is done, on all sentences but those with these numbers."""
        allowed = np.flatnonzero(~np.isin(self._corpus.numbers, list(without)))
        layout = Layout(np.full(_WINDOWS, _WINDOW))
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            torch.manual_seed(self._done)
            while self._done < share * self._steps:
                for group in self._optimizer.param_groups:
                    group["lr"] = self._rate * min((self._done + 1) / _WARM_UP, 1 - self._done / self._steps)
                starts = self._rng.integers(len(allowed), size=(_WINDOWS, 1))
                self._step(allowed.take(starts + np.arange(_WINDOW), mode="wrap").ravel(), layout)
                self._done += 1

    def model(self, sentences: Sequence[Labelled] | None = None) -> CharacterModel:
        """As it would be saved now, with the lexicon of all the sentences or else of these."""
        lexicon = (self._corpus if sentences is None else Corpus(sentences)).lexicon
        network = Network.from_arrays(self._network.arrays())
        model = CharacterModel(self._labels, self._keys, lexicon, network, self._joins)
        if base := self._base:
            lexicon = lexicon.with_words_of(base.lexicon)
            return replace(
                model, lexicon=lexicon, joins=self._joins or base.joins, corrections=base.corrections
            )
        return model

    def _step(self, places: np.ndarray, layout: Layout) -> None:
        rows, draws = self._rows[places], self._rng.random((len(places), N_KEYS))
        # A run is hidden from all its characters or from none.
        draws[:, RUN:] = draws[self._runs[places] % len(places), RUN:]
        rows *= draws < (1 - _KEY_DROPOUT) * self._shown[rows]
        has_lexicon = (self._rng.random(_WINDOWS) >= _LEXICON_DROPOUT).repeat(_WINDOW)
        with torch.autocast("cpu", torch.bfloat16, enabled=uses_bfloat16("cpu")):
            states = self._network(rows, self._evidence[places] * has_lexicon[:, None], layout)
            loss, tag_loss = (
                cross_entropy(output(states), torch.from_numpy(gold[places]), reduction="sum")
                for output, gold in ((self._network.output, self._gold), (self._tagger, self._corpus.tags))
            )
        self._optimizer.zero_grad()
        ((loss + _TAG_LOSS * tag_loss) / len(places)).backward()
        self._optimizer.step()

    def _start_from(self, base: CharacterModel) -> None:
        self._rate /= 3
        self._evidence = np.maximum(self._evidence, base.lexicon.evidence(self._corpus.text))
        weights, old = self._network.state_dict(), base.network.state_dict()
        weights["table"][find(self._keys, base.keys)] = old.pop("table")[1:]
        for name, weight in old.items():
            weights[name][: len(weight)] = weight
