from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.options import reading
lazy from spacy_subword.corpus.read import corpus_files, read_texts
lazy from spacy_subword.training.pretrain.characters import TextSample, learn_characters
lazy from spacy_subword.training.pretrain.vectors import learn_vectors
lazy from spacy_subword.vectors.bpemb import save_bpemb


def vectors(
    texts: Annotated[list[Path], typer.Argument(help="Raw text or corpora, in any number of languages.")],
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write to.")],
    size: Annotated[int, typer.Option(min=8, help="The most pieces in the vocabulary.")] = 10_000,
    width: Annotated[int, typer.Option(min=1, help="Numbers in each vector.")] = 100,
    window: Annotated[int, typer.Option(min=1, help="Pieces of context on each side.")] = 5,
    epochs: Annotated[int, typer.Option(min=1, help="Rounds of fitting.")] = 5,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    workers: Annotated[int, typer.Option(min=1, help="Threads to fit with.")] = 1,
    characters: Annotated[
        bool, typer.Option("--characters", help="Also learn character language models, for the flair preset.")
    ] = False,
    character_width: Annotated[int, typer.Option(min=1, help="LSTM units in each of those models.")] = 256,
    character_epochs: Annotated[int, typer.Option(min=1, help="Their passes over the text.")] = 3,
    format: reading.Format = None,
    columns: reading.Columns = None,
    encoding: reading.Encoding = "utf-8",
) -> None:
    """Learn BPE pieces and their vectors from text, in BPEmb's file formats."""
    options, report = reading.read_options(format, columns, encoding), reading.Reporter()
    files = [file for path in texts for file in corpus_files(path, report=report)]
    paragraphs = (text for file in files for text in read_texts(file, options, report=report))
    sample = TextSample(seed)
    table = learn_vectors(
        sample.passing(paragraphs) if characters else paragraphs,
        size=size,
        width=width,
        window=window,
        epochs=epochs,
        seed=seed,
        workers=workers,
    )
    print(*save_bpemb(table, output), sep="\n")
    if characters:
        models = learn_characters(
            sample,
            width=character_width,
            epochs=character_epochs,
            seed=seed,
            on_epoch=lambda bits: typer.echo(f"{bits:.3f} bits a character", err=True),
        )
        print(models.save(output))
