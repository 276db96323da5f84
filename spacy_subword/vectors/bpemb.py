"""BPEmb's pair of files: a SentencePiece model and word2vec vectors for its pieces."""

import re
from pathlib import Path

from spacy_subword.errors import InputError
from spacy_subword.files import replacing
from spacy_subword.vectors.segmenter import BPEmbSegmenter
from spacy_subword.vectors.table import VectorTable
from spacy_subword.vectors.word2vec import read_word2vec, write_word2vec

#: `en.wiki.bpe.vs1000.d25.w2v.bin` belongs to `en.wiki.bpe.vs1000.model`.
_VECTORS_NAME = re.compile(r"(?P<stem>.+?)(\.d(?P<width>\d+))?\.w2v\.(bin|txt)(\.gz|\.tar\.gz)?")


def is_bpemb(path: Path) -> bool:
    if path.is_dir():
        return any(path.glob("*.model"))
    return path.suffix == ".model" or _VECTORS_NAME.fullmatch(path.name) is not None


def find_pair(path: Path, size: int | None = None) -> tuple[Path, Path]:
    """The model and the vectors, given either or their folder. Of several widths, the widest is taken."""
    folder = path if path.is_dir() else path.parent
    found = [match for file in sorted(folder.iterdir()) if (match := _VECTORS_NAME.fullmatch(file.name))]
    found.sort(key=lambda match: -int(match["width"] or 0))
    pairs: dict[Path, Path] = {}
    for match in found:
        model, vectors = folder / f"{match['stem']}.model", folder / match.string
        if path in (folder, model, vectors) and model.is_file():
            pairs.setdefault(model, vectors)
    if len(pairs) > 1:
        pairs = {model: pairs[model] for model in pairs if f".vs{size}." in model.name} or pairs
    if not pairs:
        raise InputError(
            f"{path}: BPEmb needs two files side by side, such as en.wiki.bpe.vs1000.model "
            "and en.wiki.bpe.vs1000.d100.w2v.bin"
        )
    if len(pairs) > 1:
        raise InputError(f"{path} holds several models; name one of {', '.join(m.name for m in pairs)}")
    return pairs.popitem()


def load_bpemb(model: Path, vectors: Path) -> VectorTable:
    try:
        segmenter = BPEmbSegmenter(model.read_bytes())
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{model} is not a SentencePiece model, or is cut short") from error
    pieces, rows = read_word2vec(vectors)
    if pieces != segmenter.pieces:
        raise InputError(f"the vectors in {vectors} are not those of the pieces in {model}")
    return VectorTable(segmenter, rows, "bpemb")


def save_bpemb(table: VectorTable, folder: Path) -> tuple[Path, Path]:
    """Write the pair into `folder`, whose other files stay, and return its paths."""
    assert isinstance(table.segmenter, BPEmbSegmenter)
    model, vectors = folder / "subwords.model", folder / "subwords.w2v.bin"
    with replacing(model) as model_draft, replacing(vectors) as vectors_draft:
        model_draft.write_bytes(table.segmenter.model)
        write_word2vec(vectors_draft, table.segmenter.pieces, table.vectors)
    return model, vectors
