"""Whole scripts as plain class labels, for lemmatizers that tag a word with one."""

from functools import lru_cache

import numpy as np

from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Head, Labels
from spacy_subword.layers.nn.losses import IMPOSSIBLE
from spacy_subword.layers.nn.part import Part, numbered
from spacy_subword.text.scripts import IDENTITY, Casing, Edit, apply_script, make_script, needs_own_script
from spacy_subword.text.words import plain, spelt_like


class ScriptLabels(Part):
    """A label is an edit with a casing. Label 0 keeps the word as it is, and fits any."""

    def fit(self, corpus: FitData) -> None:
        pairs = set(zip(corpus.tokens.forms, corpus.gold["lemma"], strict=True))
        found = sorted({_script(form, lemma) for form, lemma in pairs if lemma})
        self.extend("scripts", [(*IDENTITY, int(Casing.KEEP)), *found])

    def build(self) -> None:
        self.ids = numbered(map(tuple, self.data["scripts"]))
        self._scripts = [(Edit(*edit), casing) for *edit, casing in self.data["scripts"]]
        needs = np.array([edit.min_length for edit, _ in self._scripts])
        fits = np.arange(needs.max() + 1)[:, None] >= needs
        self._masks = np.where(fits, 0, IMPOSSIBLE).astype(np.float32)

    @property
    def size(self) -> int:
        return len(self._scripts)

    def gold_ids(self, tokens: Tokens, gold: Gold) -> np.ndarray:
        """-1 for a token with no lemma, or with a script that is not a label."""
        pairs = zip(tokens.forms, gold["lemma"], strict=True)
        return np.array([self.ids.get(_script(form, lemma), -1) if lemma else -1 for form, lemma in pairs])

    def masks(self, forms: list[str]) -> np.ndarray:
        """[forms, labels], to add to scores: it rules out the scripts that a word is too short for."""
        return self._masks.take([len(plain(form)) for form in forms], axis=0, mode="clip")

    def lemmas(self, tokens: Tokens, ids: np.ndarray, confidence: np.ndarray | None) -> dict[str, Labels]:
        choices, firsts, index = np.unique(tokens.distinct[1] * self.size + ids, True, True)
        names = []
        for first, choice in zip(firsts.tolist(), (choices % self.size).tolist(), strict=True):
            text = tokens.forms[first]
            form = plain(text)
            names.append(spelt_like(text, form, apply_script(form, *self._scripts[choice])))
        return {"lemma": Labels(names, index, confidence)}


class ScriptHead(Head):
    scripts: ScriptLabels

    @property
    def labels(self) -> list[str]:
        scripts = self.scripts.data.get("scripts", [])
        return ["-{}+{}|-{}+{}|{}".format(*edit, Casing(casing).name.lower()) for *edit, casing in scripts]

    def lacks_labels(self, tokens: Tokens, gold: Gold) -> bool:
        pairs = set(zip(tokens.forms, gold["lemma"], strict=True))
        return any(b and _script(a, b) not in self.scripts.ids and needs_own_script(a) for a, b in pairs)


@lru_cache(maxsize=1 << 17)
def _script(form: str, lemma: str) -> tuple[int | str, ...]:
    edit, casing = make_script(plain(form), plain(lemma))
    return (*edit, int(casing))
