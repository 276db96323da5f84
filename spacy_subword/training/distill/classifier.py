"""A Hugging Face token classifier, as a spaCy pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import spacy
import torch
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span
from thinc.api import get_torch_default_device

from spacy_subword.errors import InputError
from spacy_subword.layers.nn.precision import uses_bfloat16
from spacy_subword.text.entities import is_tag, to_spans
from spacy_subword.vectors.transformer import pretrained

_DOCS_A_BATCH, _ROWS_A_PASS = 256, 32
#: A longer sentence is read in several rows.
_MOST_PIECES = 256


class TokenClassifier:
    """Each word gets the label of its first piece: an entity tag, a UPOS tag, or else an XPOS tag."""

    def __init__(self, source: str) -> None:
        model, loading = pretrained("AutoModelForTokenClassification", source, output_loading_info=True)
        if loading["missing_keys"]:
            raise InputError(f"{source} is not a trained token classifier: it has no weights for its labels")
        self._model = model.to(get_torch_default_device()).eval()
        self._tokenizer = pretrained("AutoTokenizer", source, add_prefix_space=True)
        self._names = [model.config.id2label[n] for n in range(model.config.num_labels)]
        if any(name.startswith("LABEL_") for name in self._names):
            raise InputError(f"{source} does not name its labels: its config.json needs an id2label")
        self._finds_entities = "O" in self._names
        if self._finds_entities:
            self._names = [name if is_tag(name) else f"I-{name}" for name in self._names]
        self._are_universal = all(name in POS_IDS or name == "_" for name in self._names)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = _DOCS_A_BATCH) -> Iterator[Doc]:
        for batch in batched(docs, batch_size, strict=False):
            sentences = [sentence for doc in batch for sentence in doc.sents]
            labels = iter(self._classify(sentences) if sentences else ())
            for doc in batch:
                self._annotate(doc, [label for _ in doc.sents for label in next(labels)])
                yield doc

    def _classify(self, sentences: Sequence[Span]) -> list[list[str | None]]:
        """Each word's label, or `None` if it has no pieces."""
        rows = self._tokenizer(
            [[token.text for token in sentence] for sentence in sentences],
            is_split_into_words=True,
            truncation=True,
            max_length=min(self._tokenizer.model_max_length, _MOST_PIECES),
            return_overflowing_tokens=True,
        )
        ids, best = rows["input_ids"], dict[int, list[int]]()
        device = self._model.device.type
        for group in batched(sorted(range(len(ids)), key=lambda n: len(ids[n])), _ROWS_A_PASS, strict=False):
            inputs = self._tokenizer.pad(
                {"input_ids": [ids[n] for n in group]},
                padding_side="right",
                return_tensors="pt",
                verbose=False,
            )
            with torch.inference_mode(), torch.autocast(device, torch.bfloat16, uses_bfloat16(device)):
                scores = self._model(**inputs.to(self._model.device)).logits
            best |= dict(zip(group, scores.argmax(dim=-1).tolist(), strict=True))
        labels: list[list[str | None]] = [[None] * len(sentence) for sentence in sentences]
        for n, sentence in enumerate(rows["overflow_to_sample_mapping"]):
            for word, label in zip(rows.word_ids(n), best[n], strict=False):
                if word is not None and labels[sentence][word] is None:
                    labels[sentence][word] = self._names[label]
        return labels

    def _annotate(self, doc: Doc, labels: list[str | None]) -> None:
        if self._finds_entities:
            spans = to_spans([label or "O" for label in labels])
            doc.set_ents([Span(doc, start, end, label) for start, end, label in spans])
            return
        for token, label in zip(doc, labels, strict=True):
            if label and label != "_":
                setattr(token, "pos_" if self._are_universal else "tag_", label)


@Language.factory("subword_token_classifier")
def _create_classifier(nlp: Language, name: str, source: str) -> TokenClassifier:
    return TokenClassifier(source)


def classifier_pipeline(source: str, lang: str) -> Language:
    """The words and sentences are those of spaCy's rules."""
    nlp = spacy.blank(lang)
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("subword_token_classifier", config={"source": source})
    return nlp
