"""Words that hold spaces, as in Vietnamese: which a corpus has, and where a text has them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, count

from spacy_subword.text.scripts import lower
from spacy_subword.tokenizer.chunks import PUNCTUATION, chunk_spelling

#: Looking for such words costs time, so they must be at least this share of a corpus.
_LEAST_SHARE = 0.01
_MOST_CHUNKS = 5


def find_phrases(sentences: Iterable[Sequence[str]]) -> set[str]:
    """The folded words with spaces that are more often one word than several."""
    sentences = [[lower(chunk_spelling(word)) for word in words] for words in sentences]
    whole = Counter(word for words in sentences for word in words if " " in word and "  " not in word)
    if whole.total() <= _LEAST_SHARE * sum(map(len, sentences)):
        return set()
    runs = (words[at : at + n] for words in sentences for n in (2, 3) for at in range(len(words) - n + 1))
    apart = Counter(filter(whole.__contains__, map(" ".join, runs)))
    return {word for word, n in whole.items() if n >= apart[word]}


class Phrases:
    def __init__(self, phrases: set[str]) -> None:
        self._phrases = phrases
        self._firsts = {phrase.partition(" ")[0] + " " for phrase in phrases}

    def join(self, chunks: list[str]) -> list[str]:
        """Run together the chunks of each phrase, taking the longest from the left."""
        joined, done = [], 0
        openings = (lower(chunk_spelling(chunk)).lstrip(PUNCTUATION) for chunk in chunks)
        for start in compress(count(), map(self._firsts.__contains__, openings)):
            if start < done:
                continue
            for end in range(min(start + _MOST_CHUNKS, len(chunks)), start + 1, -1):
                text = "".join(chunks[start:end])
                bare = lower(chunk_spelling(text)).strip(PUNCTUATION)
                if bare in self._phrases and bare.count(" ") == end - start - 1:
                    joined += [*chunks[done:start], text]
                    done = end
                    break
        return joined + chunks[done:]
