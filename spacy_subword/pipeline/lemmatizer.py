"""`subword_lemmatizer`: any lemmatizer model, under the user's own lexicon."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.attrs import LEMMA, POS
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.parts_of_speech import NAMES as POS_NAMES
from spacy.tokens import Doc

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.head import Labels, Prediction, head_of
from spacy_subword.layers.heads.lemmatizer.model import ScriptLemmatizer
from spacy_subword.pipeline.head import Columns, HeadComponent, set_on_tokens, spread
from spacy_subword.text.scripts import lower
from spacy_subword.text.words import model_spelling


class SubwordLemmatizer(HeadComponent):
    factory = "subword_lemmatizer"

    def add_lexicon(self, entries: Iterable[Sequence[str | None]]) -> None:
        """Add `(form, lemma)` or `(form, upos, lemma)` entries, which win over the model. They are saved.

        A lower-case form also matches the word in capitals, unless that has an entry of its own.
        """
        checked = []
        for entry in entries:
            if isinstance(entry, str) or len(entry) not in (2, 3) or not entry[0] or not entry[-1]:
                raise InputError(f"a lexicon entry is (form, lemma) or (form, upos, lemma), not {entry!r}")
            upos = (entry[1] or "") if len(entry) == 3 else ""
            if upos not in POS_IDS:
                raise InputError(f"{upos!r} in the lexicon entry {entry!r} is not a UPOS tag")
            checked.append((model_spelling(entry[0]), upos, entry[-1]))
        for form, upos, lemma in checked:
            self.cfg.setdefault("lexicon", {}).setdefault(form, {})[upos] = lemma

    def add_valid_lemmas(self, lemmas: Iterable[str]) -> None:
        """Favour these lemmas over invented ones. They are saved with the model."""
        head = head_of(self.model)
        if not isinstance(head, ScriptLemmatizer) or not head.data:
            raise InputError("a list of valid lemmas needs a trained spacy_subword.ScriptLemmatizer")
        if isinstance(lemmas, str):
            raise InputError("give the valid lemmas as a list, not as one string")
        head.add_valid_lemmas(lemmas)

    def predict(self, docs: Iterable[Doc]) -> Prediction:
        prediction = super().predict(docs)
        if self.cfg.get("lexicon") and prediction.labels:
            return prediction._replace(
                labels={"lemma": self._override(prediction.tokens, prediction.labels["lemma"])}
            )
        return prediction

    def _override(self, tokens: Tokens, found: Labels) -> Labels:
        lexicon, names = self.cfg["lexicon"], list(found.names)
        ids = found.ids.copy()
        entries = [
            [lexicon[form] for form in (word, lower(word)) if form in lexicon]
            for word in tokens.distinct_words
        ]
        index, tags = tokens.distinct[1], tokens.read([POS])[tokens.kept, 0]
        for i in np.array(list(map(bool, entries)))[index].nonzero()[0].tolist():
            choices = (by_tag.get(POS_NAMES[tags[i]]) or by_tag.get("") for by_tag in entries[index[i]])
            if lemma := next(filter(None, choices), None):
                ids[i] = len(names)
                names.append(lemma)
        sure = None if found.confidence is None else np.where(ids == found.ids, found.confidence, 1)
        return Labels(names, ids, sure)

    def _columns(self, prediction: Prediction) -> Columns:
        tokens = prediction.tokens
        names, ids, _ = prediction.labels.get("lemma", Labels([], np.zeros(0, np.int64)))
        keys = np.fromiter(map(tokens.vocab.strings.add, names), np.uint64, len(names))
        return {LEMMA: spread(tokens, keys[ids], tokens.all_orths)}

    def _set_confidence(self, prediction: Prediction) -> None:
        set_on_tokens(prediction.tokens, "lemma_confidence", prediction.labels["lemma"].confidence)
