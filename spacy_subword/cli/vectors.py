from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli import reading


def vectors(
    texts: Annotated[list[Path], typer.Argument(help="Raw text or corpora, in any number of languages.")],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write to.")],
    size: Annotated[int, typer.Option(min=8, help="The most pieces in the vocabulary.")] = 10_000,
    width: Annotated[int, typer.Option(min=1, help="Numbers in each vector.")] = 100,
    window: Annotated[int, typer.Option(min=1, help="Pieces of context on each side.")] = 5,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the text.")] = 5,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    workers: Annotated[int, typer.Option(min=1, help="Threads. Only one gives repeatable vectors.")] = 1,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
) -> None:
    """Learn BPE pieces and their vectors from text, in BPEmb's file formats."""
    from spacy_subword.corpus.read import corpus_files, read_texts
    from spacy_subword.training.learn_vectors import learn_vectors
    from spacy_subword.vectors.bpemb import save_bpemb

    options, report = reading.read_options(format, columns, encoding), reading.Reporter()
    files = [file for path in texts for file in corpus_files(path, report=report)]
    paragraphs = (text for file in files for text in read_texts(file, options, report=report))
    table = learn_vectors(
        paragraphs, size=size, width=width, window=window, epochs=epochs, seed=seed, workers=workers
    )
    print(*save_bpemb(table, output), sep="\n")
