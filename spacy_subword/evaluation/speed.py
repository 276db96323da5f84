"""How fast a pipeline runs."""

from collections.abc import Iterable
from time import perf_counter

from spacy.language import Language

from spacy_subword.corpus.reshape import surface_text
from spacy_subword.corpus.sentence import Sentence

_MOST_WORDS = 10_000


def words_per_second(nlp: Language, sentences: Iterable[Sentence]) -> float:
    """Time one pass of `nlp.pipe` over the text of the first sentences. Caches count, so load `nlp` anew."""
    texts, n_words = [], 0
    for sentence in sentences:
        texts.append(surface_text(sentence))
        n_words += len(sentence.words)
        if n_words >= _MOST_WORDS:
            break
    nlp("a")  # whatever is set up on the first call
    start = perf_counter()
    for _ in nlp.pipe(texts):
        pass
    return n_words / (perf_counter() - start)
