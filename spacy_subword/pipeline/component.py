"""What the encoder and the heads share: batching, the start of training, and loading."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples

from spacy_subword.errors import InputError
from spacy_subword.layers.batch.gold import FitData, Gold
from spacy_subword.layers.batch.tokens import Tokens
from spacy_subword.layers.bridge.shim import bridges, readable
from spacy_subword.marks import AUGMENTED

#: On a CPU, larger batches fall out of the cache, and their memory is fetched from the system each time.
_WORDS_A_BATCH = 8000


class Component(TrainablePipe):
    #: `nlp.resume_training` keeps a copy of the model here, for `rehearse`.
    _rehearsal_model: Any = None

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        most_words = max([_WORDS_A_BATCH, *(b.module.a_pass(_WORDS_A_BATCH) for b in bridges(self.model))])
        batches = filter(self._annotate, _batches(stream, batch_size, most_words))
        return chain.from_iterable(_one_ahead(batches) if self._runs_ahead else batches)

    @property
    def _runs_ahead(self) -> bool:
        """Whether `predict` returns before its work is done, so that the next batch can be made meanwhile."""
        return False

    def _annotate(self, docs: list[Doc]) -> bool:
        try:
            self.set_annotations(docs, self.predict(docs))
        except Exception as error:
            self.get_error_handler()(self.name, self, docs, error)
            return False
        return True

    def from_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> Self:
        with readable(str(path)):
            super().from_disk(path, exclude=exclude)
        self._after_loading()
        return self

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        super().from_bytes(bytes_data, exclude=exclude)
        self._after_loading()
        return self

    def to_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> None:
        self._before_saving()
        super().to_disk(path, exclude=exclude)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._before_saving()
        return super().to_bytes(exclude=exclude)

    def _before_saving(self) -> None:
        raise NotImplementedError

    def _after_loading(self) -> None:
        raise NotImplementedError

    def _fit_data(
        self, get_examples: Callable[[], Iterable[Example]], nlp: Language | None, start_from: str | None
    ) -> FitData:
        """What to fit the model to, afresh or on top of a saved one, which this loads."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        if start_from is not None:
            if not (Path(start_from) / self.name).is_dir():
                raise InputError(f"{start_from} has no component {self.name} to start from")
            self.from_disk(Path(start_from) / self.name, exclude=["vocab"])
        if nlp is not None:
            _use_our_optimizer(nlp)
        examples = [example for example in get_examples() if AUGMENTED not in example.reference.user_data]
        tokens = Tokens([example.predicted for example in examples])
        gold = Gold(tokens, [example.reference for example in examples])
        return FitData(
            tokens, nlp.meta["lang"] if nlp else self.vocab.lang, gold, keep=start_from is not None
        )


def _use_our_optimizer(nlp: Language) -> None:
    """In place of spaCy's default, whose rate is an eighth of what these networks need."""
    training = nlp.config["training"]
    if training.get("optimizer") == nlp.default_config["training"]["optimizer"]:
        training["optimizer"] = {"@optimizers": "spacy_subword.Optimizer.v1"}


def _batches(docs: Iterable[Doc], most_docs: int, most_words: int) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    n_words = 0
    for doc in docs:
        batch.append(doc)
        n_words += len(doc)
        if n_words >= most_words or len(batch) >= most_docs:
            yield batch
            batch, n_words = [], 0
    if batch:
        yield batch


def _one_ahead(batches: Iterator[list[Doc]]) -> Iterator[list[Doc]]:
    """Give each batch only once the next has been started."""
    return (batch for batch, _ in pairwise(chain(batches, [[]])))
