from pathlib import Path
from typing import Annotated

import typer

from spacy_subword.cli.reading import Columns, Encoding, Format, Labels, Reporter, read_options


def tag(
    model: Annotated[str, typer.Argument(help="A spaCy pipeline: a folder or an installed package.")],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(help="Raw text, corpus files or folders.", show_default="standard input"),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", show_default="standard output")] = Path("-"),
    to: Annotated[
        str | None, typer.Option(help="conllu, iob2 or jsonl.", show_default="the output's suffix, or conllu")
    ] = None,
    processes: Annotated[int, typer.Option("--processes", "-n", min=1, help="Each loads the model.")] = 1,
    gpu_id: Annotated[int, typer.Option(help="-1 for the CPU.")] = -1,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = "utf-8",
    labels: Labels = None,
) -> None:
    """Tag raw text or a corpus. A CoNLL-U file comes back with its columns filled in."""
    options = read_options(format, columns, encoding, labels)
    from spacy_subword.pipeline.tagging import tag_files

    sources = inputs or [Path("-")]
    report = Reporter()
    words = tag_files(
        model, sources, output, options, to=to, processes=processes, gpu_id=gpu_id, report=report
    )
    if str(output) != "-":
        report(f"{output}: tagged {words:,} words")
