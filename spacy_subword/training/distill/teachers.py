"""Teachers: spaCy pipelines and Hugging Face token classifiers, alone or one after another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_subword.corpus.docs import from_doc, split_doc, to_doc
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.errors import InputError
from spacy_subword.evaluation.speed import words_per_second
from spacy_subword.pipeline.loading import load_pipeline, use_gpu
from spacy_subword.training.data.sources import Source, inherited
from spacy_subword.training.language import spacy_language
lazy from spacy_subword.training.distill.classifier import classifier_pipeline

_LAYERS = ("upos", "feats", "xpos", "lemmas", "heads", "deprels", "entities")


class Teachers:
    """The first cuts the words and the sentences. Each later one replaces the layers that it gives."""

    def __init__(self, names: Sequence[str | Path], lang: str, gpu_id: int) -> None:
        use_gpu(gpu_id)
        self.names = [Path(name).resolve().name if Path(name).exists() else str(name) for name in names]
        self.lang, self.pipelines = lang, list[Language]()
        for name in names:
            if _is_classifier(name):
                if not self.lang:
                    raise InputError(f"{name} does not say which language it is for: give --lang")
                self.pipelines.append(classifier_pipeline(str(name), spacy_language(self.lang)))
            else:
                self.pipelines.append(load_pipeline(name))
                self.lang = self.lang or self.pipelines[-1].meta["lang"]
        if not self.pipelines[0]("One is here. Two are here.").has_annotation("SENT_START"):
            self.pipelines[0].add_pipe("sentencizer", first=True)

    def sources(self) -> Iterator[Source]:
        for name, nlp in zip(self.names, self.pipelines, strict=True):
            yield {"name": f"the labels of {name}", "url": nlp.meta["url"], "license": nlp.meta["license"]}
            yield from inherited(nlp.meta, nlp.config)

    def words_per_second(self, sentences: Sequence[Sentence]) -> float:
        return 1 / sum(1 / words_per_second(nlp, sentences) for nlp in self.pipelines)

    def label(self, items: Iterable[Sentence | str]) -> list[Sentence]:
        """A corpus keeps its words and sentences and loses its labels. Prose is cut up."""
        first, *others = self.pipelines
        inputs = (item if isinstance(item, str) else _bare(first, item) for item in items)
        sentences = [sentence for doc in first.pipe(inputs) for sentence in from_doc(doc)]
        for nlp in others:
            docs = nlp.pipe(_bare(nlp, sentence) for sentence in sentences)
            sentences = list(map(_overlaid, sentences, docs, strict=True))
        return sentences


def _is_classifier(name: str | Path) -> bool:
    if Path(name).exists():
        return (Path(name) / "config.json").is_file() and not (Path(name) / "config.cfg").is_file()
    looks_like_path = Path(name).is_absolute() or str(name).startswith(".")
    return str(name).count("/") == 1 and not looks_like_path and not spacy.util.is_package(str(name))


def _bare(nlp: Language, sentence: Sentence) -> Doc:
    return to_doc(nlp.vocab, [sentence], annotated=False)


def _overlaid(sentence: Sentence, doc: Doc) -> Sentence:
    if len(doc) != len(sentence.words):
        raise InputError("a teacher that merges or splits words must be the first one")
    (labelled,) = split_doc(doc, [0])
    layers = {name: values for name in _LAYERS if (values := getattr(labelled, name)) is not None}
    return replace(sentence, **layers)
