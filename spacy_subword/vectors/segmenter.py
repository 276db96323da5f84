"""From words to the rows of a vector table."""

import io
import json
import re
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import ClassVar

import numpy as np
lazy from sentencepiece import SentencePieceNormalizer, SentencePieceProcessor, SentencePieceTrainer
lazy from tokenizers import Tokenizer

from spacy_subword.errors import InputError
from spacy_subword.vectors.ngrams import by_word, ngram_buckets

_DIGIT = re.compile(r"\d")
_SURROGATE = re.compile("[\ud800-\udfff]")
#: SentencePiece starts a thread for each batch call, which pays from about this many words.
_BATCH_WORDS = 40
#: Steps of a Hugging Face tokenizer that treat a letter the same whichever letters stand beside it.
_LETTERWISE = {
    b"Sequence",
    b"Precompiled",
    b"BertNormalizer",
    b"WhitespaceSplit",
    b"Metaspace",
    b"BertPreTokenizer",
}


class Segmenter(ABC):
    """Maps a word, on its own, to ids below `size`. A word may have no ids at all."""

    format: ClassVar[bytes]
    size: int

    @abstractmethod
    def __init__(self, model: bytes) -> None:
        self.model = model

    @abstractmethod
    def _segment(self, words: list[str]) -> list[list[int]]: ...

    def __call__(self, words: Sequence[str]) -> list[list[int]]:
        return self._segment([_encodable(word) for word in words])

    def to_bytes(self) -> bytes:
        return self.format + b"\n" + zlib.compress(self.model)

    def __reduce__(self) -> tuple[Callable[[bytes], Segmenter], tuple[bytes]]:
        return type(self), (self.model,)


class BPEmbSegmenter(Segmenter):
    """A SentencePiece model over lower-cased words with their digits zeroed."""

    format = b"bpemb.v1"

    def __init__(self, model: bytes) -> None:
        super().__init__(model)
        self._processor = SentencePieceProcessor()
        self._processor.LoadFromSerializedProto(model)
        self.size = self._processor.GetPieceSize()

    @property
    def pieces(self) -> list[str]:
        return [self._processor.IdToPiece(i) for i in range(self.size)]

    def _segment(self, words: list[str]) -> list[list[int]]:
        words = [_preprocess(word) for word in words]
        if len(words) < _BATCH_WORDS:
            return [self._processor.Encode(word) for word in words]
        return self._processor.Encode(words, num_threads=1)


class TransformerSegmenter(Segmenter):
    """A Hugging Face `tokenizer.json`, called a word at a time: its batch calls keep a pool of threads.

    Half of its time goes on normalizing and splitting, so words that those leave alone skip them.
    """

    format = b"tokenizers.v1"

    def __init__(self, model: bytes) -> None:
        super().__init__(model)
        self._tokenizer = Tokenizer.from_buffer(model)
        self.size = self._tokenizer.get_vocab_size(with_added_tokens=False)
        steps = (self._tokenizer.normalizer, self._tokenizer.pre_tokenizer)
        self._letterwise = all(
            step and _LETTERWISE.issuperset(re.findall(rb'"type":"(\w+)"', step.__getstate__()))
            for step in steps
        )
        self._mark = self._prepared("a")[0].removesuffix("a") if self._letterwise else ""
        self._is_plain = cache(self._probe)
        self._tokenize = self._tokenizer.model.tokenize

    def _prepared(self, text: str) -> list[str]:
        normalized = self._tokenizer.normalizer.normalize_str(text)
        return [part for part, _ in self._tokenizer.pre_tokenizer.pre_tokenize_str(normalized)]

    def _probe(self, letter: str) -> bool:
        return self._prepared(f"a{letter}a") == [f"{self._mark}a{letter}a"]

    def _segment(self, words: list[str]) -> list[list[int]]:
        return [self._ids(word) for word in words]

    def _ids(self, word: str) -> list[int]:
        if self._letterwise and word.isalpha() and all(map(self._is_plain, word)):
            return [token.id for token in self._tokenize(self._mark + word)]
        return self._tokenizer.encode(word, add_special_tokens=False).ids


class FastTextSegmenter(Segmenter):
    """The word's own row, if it has one, and the rows of those of its n-grams that were kept.

    The model is JSON: `words`, then `buckets`, name the rows, and `ngrams` is as for `ngram_buckets`.
    """

    format = b"fasttext.v1"

    def __init__(self, model: bytes) -> None:
        super().__init__(model)
        fields = json.loads(model)
        self._ngrams, self._lower = fields["ngrams"], fields["lower"]
        self._words = {word: row for row, word in enumerate(fields["words"])}
        self._buckets = np.array([*fields["buckets"], self._ngrams[2]])  # sorted, and ended by no bucket
        self._first_bucket = len(fields["words"])
        self.size = self._first_bucket + len(fields["buckets"])

    def _segment(self, words: list[str]) -> list[list[int]]:
        known = self._words
        words = [w.lower() if self._lower or (w not in known and w.lower() in known) else w for w in words]
        owners, buckets = ngram_buckets(words, *self._ngrams)
        places = self._buckets.searchsorted(buckets)
        kept = self._buckets[places] == buckets
        rows = by_word(owners[kept], self._first_bucket + places[kept], len(words))
        return [[known[word], *own] if word in known else own for word, own in zip(words, rows, strict=True)]


def segmenter_from_bytes(data: bytes) -> Segmenter:
    """The inverse of `Segmenter.to_bytes`."""
    name, _, model = data.partition(b"\n")
    for kind in (BPEmbSegmenter, TransformerSegmenter, FastTextSegmenter):
        if kind.format == name:
            try:
                return kind(zlib.decompress(model))
            except (zlib.error, RuntimeError, ValueError, KeyError, TypeError) as error:
                raise InputError(f"the saved segmenter is damaged: {error}") from error
    raise InputError("the saved segmenter is damaged, or from a later version of spacy-subword")


def learn_segmenter(words: Iterable[str] | Mapping[str, int], size: int) -> BPEmbSegmenter:
    """Learn at most `size` BPE pieces from running words, or from their counts, in any order alike."""
    if size < 8:
        raise InputError(f"a vocabulary needs at least 8 pieces, not {size}")
    normalizer = SentencePieceNormalizer(rule_name="nmt_nfkc")
    counts: Counter[str] = Counter()
    for word, count in sorted(Counter(words).items()):
        counts[normalizer.Normalize(_preprocess(_encodable(word)))] += count
    # Each character takes an id, so a large alphabet loses its rarest ones to leave room for merges.
    counts = _within_alphabet(counts, (size - 4) * 3 // 4)
    if not counts:
        raise InputError("there are no words to learn subwords from")
    model = io.BytesIO()
    SentencePieceTrainer.Train(
        sentence_iterator=(f"{word}\t{count}" for word, count in counts.items()),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
    )
    return BPEmbSegmenter(model.getvalue())


def character_counts(words: Mapping[str, int]) -> Counter[str]:
    characters: Counter[str] = Counter()
    for word, count in words.items():
        for character in word:
            characters[character] += count
    return characters


def _within_alphabet(words: Counter[str], n_characters: int) -> Counter[str]:
    """The stretches of `words` in the commonest characters, cut to a length that SentencePiece takes."""
    characters = character_counts(words)
    for reserved in " \0▁▅":
        del characters[reserved]
    alphabet = "".join(character for character, _ in characters.most_common(n_characters))
    stretches: Counter[str] = Counter()
    if alphabet:
        stretch = re.compile(f"[{re.escape(alphabet)}]{{1,256}}")
        for word, count in words.items():
            for found in stretch.findall(word):
                stretches[found] += count
    return stretches


def _preprocess(word: str) -> str:
    return word.lower() if word.isalpha() else _DIGIT.sub("0", word.lower())


def _encodable(word: str) -> str:
    return word if word.isascii() else _SURROGATE.sub("\ufffd", word)
