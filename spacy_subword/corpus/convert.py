"""Writing a corpus again in another format."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy_subword.corpus.annotations import ENTITIES, WORD_ANNOTATIONS
from spacy_subword.corpus.formats.stream import suffix
from spacy_subword.corpus.options import ReadOptions, Report, counted
from spacy_subword.corpus.read import DEFAULTS, CorpusFile, corpus_files
from spacy_subword.corpus.sentence import Sentence
from spacy_subword.corpus.write import WRITERS, is_among, writing
from spacy_subword.errors import InputError
lazy from spacy_subword.corpus.formats.docbin import to_docbin

_LAYERS = [annotation.field for annotation in (*WORD_ANNOTATIONS, ENTITIES)] + ["heads"]


def convert_corpus(
    source: Path, target: Path, options: ReadOptions = DEFAULTS, *, report: Report | None = None
) -> None:
    """Write `source` in the format that the suffix of `target` names, or as CoNLL-U to `-`."""
    to = "conllu" if str(target) == "-" else suffix(target)[1:]
    if to != "spacy" and to not in WRITERS:
        raise InputError(f"{target} must end in .spacy, {', '.join(f'.{name}' for name in WRITERS)}")
    files = corpus_files(source, report=report)
    if is_among(target, files):
        raise InputError(f"{target} is also an input; write to another file")
    counts: Counter[str] = Counter()

    def sentences() -> Iterator[Sentence]:
        for path in files:
            file = CorpusFile(path, options, report)
            counts[file.format] += 1
            for sentence in file.sentences():
                counts.update(layer for layer in _LAYERS if getattr(sentence, layer) is not None)
                counts.update(sentences=1, words=len(sentence.words))
                yield sentence

    with writing(target) as output:
        if to == "spacy":
            output.write(to_docbin(sentences()))
        else:
            for number, sentence in enumerate(sentences(), 1):
                output.write(WRITERS[to](sentence, str(number)).encode())

    if report:
        kept = [layer for layer in _LAYERS if counts[layer] and (to != "iob2" or layer == "entities")]
        lost = [layer for layer in _LAYERS if counts[layer] and layer not in kept]
        lost += ["any comments and other notes"] * bool(counts["conllu"] or counts["spacy"])
        report(
            f"wrote {counted(counts['sentences'], 'sentence')} and {counted(counts['words'], 'word')}, "
            f"with {', '.join(kept) or 'no annotation'}" + (f"; left out {', '.join(lost)}" if lost else "")
        )
