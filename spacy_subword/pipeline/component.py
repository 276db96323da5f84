"""What the encoder and the heads share: batching, the start of training, and loading."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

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
    #: The shared encoder that the component listens to, if it is one of ours.
    encoder: Component | None = None

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        on_error = self.get_error_handler()
        most_words = max([_WORDS_A_BATCH, *(b.module.a_pass(_WORDS_A_BATCH) for b in bridges(self.model))])
        for docs in _batches(stream, batch_size, most_words):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                on_error(self.name, self, docs, error)
            else:
                yield from docs
            del docs  # or two batches would be alive at once

    def from_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> Component:
        with readable(str(path)):
            return super().from_disk(path, exclude=exclude)

    def _fit_data(
        self, get_examples: Callable[[], Iterable[Example]], nlp: Language | None, start_from: str | None
    ) -> FitData:
        """What to fit the model to, afresh or on top of a saved one, which this loads."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        if start_from is not None:
            if not (Path(start_from) / self.name).is_dir():
                raise InputError(f"{start_from} has no component {self.name} to start from")
            self.from_disk(Path(start_from) / self.name, exclude=["vocab"])
        examples = [example for example in get_examples() if AUGMENTED not in example.reference.user_data]
        examples += self._label_examples()
        tokens = Tokens([example.predicted for example in examples])
        gold = Gold(tokens, [example.reference for example in examples])
        return FitData(
            tokens, nlp.meta["lang"] if nlp else self.vocab.lang, gold, keep=start_from is not None
        )

    def _label_examples(self) -> list[Example]:
        """Examples of the labels that were added by name."""
        return []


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
