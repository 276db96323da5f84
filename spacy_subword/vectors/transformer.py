"""A transformer's input embeddings as a static table: pruned to one corpus, and narrowed by PCA."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
lazy from huggingface_hub import snapshot_download
lazy from safetensors import SafetensorError, safe_open
lazy from tokenizers import Tokenizer

from spacy_subword.errors import InputError
from spacy_subword.extras import require
from spacy_subword.vectors.segmenter import TransformerSegmenter, character_counts
from spacy_subword.vectors.table import Vectors, VectorTable

WIDTH = 192
N_PIECES = 100_000

_TOKENIZER, _WEIGHTS = "tokenizer.json", "model.safetensors"
_EMBEDDINGS = re.compile(r"(.+\.)?(word_embeddings|tok_embeddings|embed_tokens|wte|shared)\.weight")
#: Pieces that keep unseen text from being unknown: one Latin character, or one byte however it is written.
_FALLBACK = re.compile("[\0-\u017f]|<0x[0-9A-F]{2}>")

Json = dict[str, Any]


def load_transformer(source: str, words: Counter[str], size: int | None = None) -> VectorTable:
    """The table of the Hugging Face model with this name or folder, cut to `size` pieces."""
    folder = Path(source) if Path(source).is_dir() else _download(source)
    tokenizer = _read_tokenizer(source, folder)
    rows = _prune(tokenizer, words, size or _default_size(len(words)))
    return VectorTable(_segmenter(tokenizer), _narrow(_read_rows(source, folder, rows), WIDTH), "transformer")


def _default_size(n_words: int) -> int:
    """A large corpus's own pieces cover more new text, and its lexicon needs the room: 30 MB in all."""
    return max(N_PIECES - 6 * n_words // 10, N_PIECES // 2)


def _with_revision(source: str) -> tuple[str, str | None]:
    """A model's name may end in `@` and a branch, tag or commit."""
    name, _, revision = (source, "", "") if Path(source).exists() else source.partition("@")
    return name, revision or None


def _download(source: str) -> Path:
    name, revision = _with_revision(source)
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=[_TOKENIZER, _WEIGHTS]))
    except Exception as error:  # the hub's errors, and its HTTP client's, share no base class
        raise InputError(
            f"{source} is not a path here, and Hugging Face gave no model of that name: "
            + str(error).strip().partition("\n")[0]
        ) from error


def pretrained(loader: str, source: str, **options: Any) -> Any:
    """Go through `transformers`, for the models whose files have another layout."""
    auto = getattr(require("transformers", "transformers"), loader)
    name, revision = _with_revision(source)
    try:
        return auto.from_pretrained(name, revision=revision, trust_remote_code=False, **options)
    except Exception as error:  # the errors of the hub, torch, safetensors and tokenizers share no base class
        raise InputError(f"cannot load {source}: {error}") from error


def _read_tokenizer(source: str, folder: Path) -> Json:
    backend: Any
    if (folder / _TOKENIZER).is_file():
        try:
            backend = Tokenizer.from_buffer((folder / _TOKENIZER).read_bytes())
        except ValueError as error:
            raise InputError(f"cannot read {folder / _TOKENIZER}: {error}") from error
    else:
        backend = getattr(pretrained("AutoTokenizer", source), "backend_tokenizer", None)
    return _word_by_word(source, backend)


def word_segmenter(source: str, backend: Any) -> TransformerSegmenter:
    """A `tokenizers.Tokenizer` with its whole vocabulary, set to take one word at a time."""
    return _segmenter(_word_by_word(source, backend))


def _word_by_word(source: str, backend: Any) -> Json:
    """The tokenizer's description in its current form, set to take one word at a time."""
    tokenizer = json.loads(backend.to_str()) if backend else None
    if not tokenizer or tokenizer["model"]["type"] not in ("Unigram", "WordPiece", "BPE"):
        raise InputError(f"{source} has no Unigram, WordPiece or BPE tokenizer, so it gives no subword table")
    # Without added tokens, a word such as `<s>` is text like any other.
    tokenizer |= dict.fromkeys(["truncation", "padding", "post_processor", "decoder"]) | {"added_tokens": []}
    if _needs_space(tokenizer):
        steps = [{"type": "Prepend", "prepend": " "}, *filter(None, [tokenizer["normalizer"]])]
        tokenizer["normalizer"] = {"type": "Sequence", "normalizers": steps}
    return tokenizer


def _needs_space(tokenizer: Json) -> bool:
    """Whether a word gets the pieces that it has in running text only with a space before it."""
    both, first, bare, spaced = _segmenter(tokenizer)(["a b", "a", "b", " b"])
    return both != first + bare and both == first + spaced


def _segmenter(tokenizer: Json) -> TransformerSegmenter:
    return TransformerSegmenter(json.dumps(tokenizer, ensure_ascii=False, separators=(",", ":")).encode())


def _prune(tokenizer: Json, words: Counter[str], size: int) -> list[int]:
    """Cut the tokenizer's vocabulary in place, and return the former ids of what is left."""
    model = tokenizer["model"]
    if model["type"] == "Unigram":
        ids = {piece: i for i, (piece, _) in enumerate(model["vocab"])}
        likeliest = [piece for piece, _ in sorted(model["vocab"], key=lambda entry: -entry[1])]
        unknown = None if model["unk_id"] is None else model["vocab"][model["unk_id"]][0]
    else:
        ids = model["vocab"]
        likeliest = sorted(ids, key=ids.__getitem__)
        unknown = model["unk_token"]
    kept = _choose(tokenizer, ids, likeliest, unknown, words, size)
    if model["type"] == "BPE":
        model["merges"] = _merges_towards(kept, model["merges"], model["continuing_subword_prefix"] or "")
    pieces = sorted(kept, key=ids.__getitem__)
    if model["type"] == "Unigram":
        model["vocab"] = [model["vocab"][ids[piece]] for piece in pieces]
        model["unk_id"] = None if unknown is None else pieces.index(unknown)
    else:
        model["vocab"] = {piece: i for i, piece in enumerate(pieces)}
    return [ids[piece] for piece in pieces]


def _choose(
    tokenizer: Json,
    ids: dict[str, int],
    likeliest: list[str],
    unknown: str | None,
    words: Counter[str],
    size: int,
) -> set[str]:
    """Single characters; then the corpus's pieces, commonest first; then the likeliest in its alphabet."""
    segment, pieces = _segmenter(tokenizer), {i: piece for piece, i in ids.items()}
    used: Counter[str] = Counter()
    for count, row in zip(words.values(), segment(list(words)), strict=True):
        for i in row:
            used[pieces[i]] += count
    # The alphabet is as the tokenizer spells it: normalized, or in bytes.
    letters = [letter for char in character_counts(words) for letter in (char.lower(), char.upper())]
    spelt = {*used, *(pieces[i] for row in segment(letters) for i in row)} - {unknown}
    prefix = tokenizer["model"].get("continuing_subword_prefix") or ""
    suffix = tokenizer["model"].get("end_of_word_suffix") or ""
    bare = {piece: piece.removeprefix(prefix).removesuffix(suffix) or piece for piece in likeliest}
    alphabet = {char for piece in likeliest if piece in spelt for char in bare[piece]}
    kept = {p for p in likeliest if p == unknown or bare[p] in alphabet or _FALLBACK.fullmatch(bare[p])}
    others = [piece for piece in likeliest if alphabet.issuperset(bare[piece])]
    for piece in sorted(used, key=lambda piece: (-used[piece], ids[piece])) + others:
        if len(kept) >= size:
            break
        kept.add(piece)
    return kept


def _merges_towards(kept: set[str], merges: list[list[str]], prefix: str) -> list[list[str]]:
    """The merges that build the kept pieces. `kept` gains the pieces on the way."""
    results = [left + right.removeprefix(prefix) for left, right in merges]
    for result, parts in sorted(
        zip(results, merges, strict=True), key=lambda pair: -len(pair[0].removeprefix(prefix))
    ):
        if result in kept:
            kept.update(parts)
    return [parts for result, parts in zip(results, merges, strict=True) if result in kept]


def _read_rows(source: str, folder: Path, rows: list[int]) -> Vectors:
    matrix = None
    if (folder / _WEIGHTS).is_file():
        try:
            with safe_open(folder / _WEIGHTS, "pt") as weights:  # torch, since NumPy has no bfloat16
                if names := list(filter(_EMBEDDINGS.fullmatch, weights.keys())):
                    matrix = weights.get_tensor(names[0])
        except SafetensorError as error:
            raise InputError(f"cannot read {folder / _WEIGHTS}: {error}") from error
    if matrix is None:
        matrix = pretrained("AutoModel", source).get_input_embeddings().weight.detach()
    if max(rows) >= len(matrix):
        raise InputError(f"the tokenizer of {source} has more pieces than the model has embeddings")
    return matrix[rows].float().numpy()


def _narrow(vectors: Vectors, width: int) -> Vectors:
    """Project onto the first principal components, each signed so that its largest loading is positive."""
    vectors -= vectors.mean(axis=0, dtype=np.float64)
    axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))[1][:, ::-1][:, :width]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return vectors @ axes.astype(np.float32)
