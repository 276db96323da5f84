"""Entity types that the base model knows and the new data never uses are unknown there, not absent."""

from dataclasses import replace

from spacy_subword.corpus.docs import split_doc, to_doc
from spacy_subword.corpus.sentence import Entity, Sentence
from spacy_subword.pipeline.loading import load_pipeline
from spacy_subword.training.data.corpora import Corpora
from spacy_subword.training.data.facts import label_counts


def with_unused_types(corpora: Corpora, base: str) -> Corpora:
    """Add the base model's entities of the types that each corpus never uses, where they fit.

    A corpus that marks no entity at all says that there are none, and is left as it is.
    """
    used = {name: label_counts(sentences, "entities") for name, sentences in corpora.items()}
    if not any(used.values()):
        return corpora
    nlp, filled = load_pipeline(base), dict(corpora)
    for name in filter(used.__getitem__, corpora):
        docs = nlp.pipe(to_doc(nlp.vocab, [sentence], annotated=False) for sentence in corpora[name])
        guesses = (split_doc(doc, [0])[0].entities or [] for doc in docs)
        filled[name] = [
            _with_entities(sentence, [entity for entity in found if entity.label not in used[name]])
            for sentence, found in zip(corpora[name], guesses, strict=True)
        ]
    return filled


def _with_entities(sentence: Sentence, entities: list[Entity]) -> Sentence:
    if sentence.entities is None or not entities:
        return sentence
    taken = {i for start, end, _ in sentence.entities for i in range(start, end)}
    taken.update(sentence.unknown_entities)
    free = [entity for entity in entities if taken.isdisjoint(range(entity.start, entity.end))]
    return replace(sentence, entities=sorted([*sentence.entities, *free]))
