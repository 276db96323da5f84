"""The factories. spaCy imports this module for every pipeline, so it imports nothing heavy."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from thinc.api import Model

from spacy_subword.pipeline.default_encoder import ENCODER
lazy from spacy_subword.pipeline.encoder import SubwordEncoder
lazy from spacy_subword.pipeline.lemmatizer import SubwordLemmatizer
lazy from spacy_subword.pipeline.ner import SubwordNER
lazy from spacy_subword.pipeline.parser import SubwordParser
lazy from spacy_subword.pipeline.tagger import SubwordTagger


def _head(architecture: str, **settings: Any) -> dict[str, Any]:
    model = {"@architectures": f"spacy_subword.{architecture}", "tok2vec": ENCODER}
    return {"model": model, "confidence": False, "scorer": None, **settings}


@Language.factory("subword_encoder", assigns=["doc.tensor"], default_config={"model": ENCODER})
def make_encoder(nlp: Language, name: str, model: Model) -> Any:
    return SubwordEncoder(nlp.vocab, model, name)


@Language.factory(
    "subword_tagger",
    assigns=["token.pos", "token.tag", "token.morph", "token.is_sent_start"],
    default_config=_head("Tagger.v2", overwrite=True),
    default_score_weights={
        "pos_acc": 0.4,
        "morph_acc": 0.3,
        "tag_acc": 0.3,
        "sents_f": 0.0,
        "morph_per_feat": None,
    },
)
def make_tagger(
    nlp: Language, name: str, model: Model, confidence: bool, overwrite: bool, scorer: Callable | None
) -> Any:
    return SubwordTagger(nlp.vocab, model, name, confidence=confidence, overwrite=overwrite, scorer=scorer)


@Language.factory(
    "subword_lemmatizer",
    assigns=["token.lemma"],
    default_config=_head("ScriptLemmatizer.v2", overwrite=True),
    default_score_weights={"lemma_acc": 1.0},
)
def make_lemmatizer(
    nlp: Language, name: str, model: Model, confidence: bool, overwrite: bool, scorer: Callable | None
) -> Any:
    return SubwordLemmatizer(
        nlp.vocab, model, name, confidence=confidence, overwrite=overwrite, scorer=scorer
    )


@Language.factory(
    "subword_parser",
    assigns=["token.dep", "token.head", "token.is_sent_start", "doc.sents"],
    default_config=_head("Parser.v1"),
    default_score_weights={"dep_las": 1.0, "dep_uas": 0.0, "dep_las_per_type": None},
)
def make_parser(nlp: Language, name: str, model: Model, confidence: bool, scorer: Callable | None) -> Any:
    return SubwordParser(nlp.vocab, model, name, confidence=confidence, scorer=scorer)


@Language.factory(
    "subword_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config=_head("Entities.v1"),
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_ner(nlp: Language, name: str, model: Model, confidence: bool, scorer: Callable | None) -> Any:
    return SubwordNER(nlp.vocab, model, name, confidence=confidence, scorer=scorer)
