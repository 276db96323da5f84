"""From words to the rows of a vector table.

Every spaCy pipeline imports this module, so the tokenizing libraries are imported on first use.
Segmenters call them one word at a time: their batch calls start threads, which cost more than they
save on words and do not survive a fork.
"""

import io
import json
import re
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar

from spacy_subword.errors import InputError

_DIGIT = re.compile(r"\d")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Segmenter(ABC):
    """Maps a word, on its own, to ids below `size`. A word may have no ids at all."""

    format: ClassVar[bytes]
    size: int

    @abstractmethod
    def __init__(self, model: bytes) -> None:
        self.model = model

    @abstractmethod
    def _ids(self, word: str) -> list[int]: ...

    def __call__(self, words: Sequence[str]) -> list[list[int]]:
        return [self._ids(_encodable(word)) for word in words]

    def to_bytes(self) -> bytes:
        return self.format + b"\n" + zlib.compress(self.model)

    def __reduce__(self) -> tuple[Callable[[bytes], "Segmenter"], tuple[bytes]]:
        return type(self), (self.model,)


class BPEmbSegmenter(Segmenter):
    """A SentencePiece model over lower-cased words with their digits zeroed."""

    format = b"bpemb.v1"

    def __init__(self, model: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        super().__init__(model)
        self._processor = SentencePieceProcessor()
        self._processor.LoadFromSerializedProto(model)
        self.size = self._processor.GetPieceSize()

    @property
    def pieces(self) -> list[str]:
        return [self._processor.IdToPiece(i) for i in range(self.size)]

    def _ids(self, word: str) -> list[int]:
        return self._processor.EncodeAsIds(_preprocess(word))


class TransformerSegmenter(Segmenter):
    """A Hugging Face `tokenizer.json`."""

    format = b"tokenizers.v1"

    def __init__(self, model: bytes) -> None:
        from tokenizers import Tokenizer

        super().__init__(model)
        self._tokenizer = Tokenizer.from_buffer(model)
        self.size = self._tokenizer.get_vocab_size(with_added_tokens=False)

    def _ids(self, word: str) -> list[int]:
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
        self._buckets = {bucket: row for row, bucket in enumerate(fields["buckets"], len(fields["words"]))}
        self.size = len(fields["words"]) + len(self._buckets)

    def _ids(self, word: str) -> list[int]:
        if self._lower or (word not in self._words and word.lower() in self._words):
            word = word.lower()
        rows = [self._words.get(word), *map(self._buckets.get, ngram_buckets(word, *self._ngrams))]
        return [row for row in rows if row is not None]


def ngram_buckets(word: str, shortest: int, longest: int, n_buckets: int) -> list[int]:
    """fastText's hash of each character n-gram of `<word>`: 32-bit FNV-1a over sign-extended UTF-8."""
    chars = [memoryview(char.encode()).cast("b").tolist() for char in f"<{word}>"]
    buckets = []
    for start in range(len(chars) if n_buckets else 0):
        value = 2166136261
        for length, char in enumerate(chars[start : start + longest], 1):
            for byte in char:
                value = (value ^ byte) * 16777619 & 0xFFFFFFFF
            if length >= shortest and (length > 1 or 0 < start < len(chars) - 1):
                buckets.append(value % n_buckets)
    return buckets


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
    from sentencepiece import SentencePieceNormalizer, SentencePieceTrainer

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
    """The stretches of `words` that use only the commonest characters, cut to a length SentencePiece takes."""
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
    return _DIGIT.sub("0", word.lower())


def _encodable(word: str) -> str:
    return word if word.isascii() else _SURROGATE.sub("\ufffd", word)
